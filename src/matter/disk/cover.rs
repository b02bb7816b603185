//! Where the gas is, and how much it hides.
//!
//! Each place has a *level*, which is high over the body of the disk, falls to both edges, and rises and falls
//! with the turbulence. Gas lies where the level is above 0, as land does on a map. Detail that a footprint has
//! averaged away makes that shore soft, by just so much that the mean cover stays the same at any distance.

use super::Disk;
use super::turbulence::Weather;
use crate::lanes::{Number, math};
use crate::matter::Annulus;

/// The standard deviation of the level, at a turbulence of 1.
const ROUGHNESS: f64 = 0.55;
/// The rims, where the level falls: the outer and the inner, in parts of the disk's span in ln r and at the most.
const OUTER_RIM: f64 = 0.4;
const WIDEST_OUTER_RIM: f64 = 0.8;
const INNER_RIM: f64 = 0.1;
const WIDEST_INNER_RIM: f64 = 0.15;
/// Over this part of the inner rim's width at either edge, the gas fades to nothing. So the edge itself is no step in the picture.
const BARE: f64 = 0.15;
/// The level in those deviations: over the body, where it is at least 1, and where the outer rim has only wisps left.
const BODY: f64 = 3.3;
const WISPS: f64 = -1.5;
/// The most deviations by which the turbulence is taken to raise it.
const HIGHEST_PEAK: f64 = 3.5;
/// The shore's softness, as a standard deviation of the level: with all detail there, in a volume and in the
/// plane, where no depth softens it; and with no turbulence.
const CRISP: f64 = 0.015;
const CRISP_IF_FLAT: f64 = 0.05;
const SMOOTH: f64 = 0.25;
/// The shore reaches this many of those to each side. With the optical depth that is gained across its inner half,
/// the cover then follows a Gaussian's integral.
const REACH: f64 = 2.4;
const DEPTH: f64 = 3.7;
/// Further in, the density grows as this many times the square of the way.
const PACKING: f64 = 2.0;
/// A rim's own slope softens the shore under a footprint, up to this variance.
const BLURRIEST: f64 = 0.03;
/// The optical depth at the outer edge is that of the body, over one more than this.
const THINNING: f64 = 2.0;
/// A slanting beam would see a soft shore as a thick fog, so a volume leaves out this part of the lost variance.
const CRISPING: f64 = 0.3;
/// Finer weather is left out from this many reaches off the shore, and is heeded in full this many nearer.
const HOPELESS: f64 = 1.1;
const DOUBT: f64 = 0.35;

/// The widths of the inner and the outer rim, in ln r.
fn rims(edges: Annulus) -> [f64; 2] {
    let span = (edges.outer / edges.inner).ln();
    [(INNER_RIM * span).min(WIDEST_INNER_RIM), (OUTER_RIM * span).min(WIDEST_OUTER_RIM)]
}

/// That stretch, as a part of the radius.
pub fn bare_rim(edges: Annulus) -> f64 {
    BARE * rims(edges)[0]
}

/// The gas at one radius, before the weather.
#[derive(Clone, Copy)]
pub struct Ground<V> {
    pub level: V,
    /// That of the level over a footprint, which softens the shore.
    pub variance: V,
    /// A factor on the optical depth, which makes wisps of the rim.
    pub thinness: V,
}

#[derive(Clone, Copy)]
pub struct Cover {
    /// ln r at the edges, and one over the widths of their rims.
    ends: [f64; 2],
    per_rims: [f64; 2],
    /// The level over the body, and its standard deviation.
    pub body: f64,
    pub spread: f64,
    /// The variance of the level that is taken to be lost with all of the density.
    lost_variance: f64,
    least_softness: f64,
}

impl Cover {
    pub fn new(disk: &Disk, solidity: f64) -> Self {
        let ends = [disk.edges.inner.ln(), disk.edges.outer.ln()];
        let spread = ROUGHNESS * disk.gas.turbulence;
        let crisp = CRISP_IF_FLAT + (CRISP - CRISP_IF_FLAT) * solidity;
        Self {
            ends,
            per_rims: rims(disk.edges).map(f64::recip),
            body: (BODY * spread).max(1.0),
            spread,
            lost_variance: spread.powi(2) * (1.0 - CRISPING * solidity),
            least_softness: SMOOTH + (crisp - SMOOTH) * disk.gas.artfulness(),
        }
    }

    /// The lie of the gas at a radius, under a footprint with this variance in ln r.
    #[inline(always)]
    pub fn ground<V: Number>(&self, ln_r: V, blur: V) -> Ground<V> {
        let inward = ((ln_r - self.ends[0]) * -self.per_rims[0] + 1.0).within(0.0, 2.0);
        let outward = ((ln_r - self.ends[1]) * self.per_rims[1] + 1.0).within(0.0, 2.0);
        // At the edges the level is so low that no turbulence could raise it.
        let drop = self.body + REACH * self.least_softness + HIGHEST_PEAK * self.spread;
        let tearing = self.body - WISPS * self.spread;
        let brink = outward.square().square().square().square() * (drop - tearing);
        let slope = inward * (2.0 * drop * self.per_rims[0])
            + outward * (-outward + 1.0).at_least(0.0) * (6.0 * tearing * self.per_rims[1]);
        Ground {
            level: -(inward.square() * drop + math::smoothstep(outward) * tearing + brink)
                + self.body,
            variance: (slope.square() * blur).at_most(BLURRIEST) + self.least_softness.powi(2),
            thinness: (outward.square().square() * THINNING + 1.0).recip(),
        }
    }

    /// How far the shore reaches to each side.
    #[inline(always)]
    pub fn shore<V: Number>(&self, ground: &Ground<V>, weather: &Weather<V>) -> V {
        (weather.lost_density * self.lost_variance + ground.variance).sqrt() * REACH
    }

    /// The level with the weather.
    #[inline(always)]
    pub fn level<V: Number>(&self, ground: &Ground<V>, weather: &Weather<V>) -> V {
        weather.density * self.spread + ground.level
    }

    /// From 1 to 0, how likely finer weather is to raise any gas. It has no step, which would cut through the few
    /// clouds that defy it.
    #[inline(always)]
    pub fn prospect<V: Number>(&self, ground: &Ground<V>, weather: &Weather<V>) -> V {
        let reach = (weather.lost_density * self.spread.powi(2) + ground.variance).sqrt() * REACH;
        ((self.level(ground, weather) * reach.recip() + HOPELESS) * (1.0 / DOUBT)).at_most(1.0)
    }

    /// The optical depth of a column. Its derivative by the level is a smoothstep across the shore.
    #[inline(always)]
    pub fn depth<V: Number>(&self, ground: &Ground<V>, weather: &Weather<V>) -> V {
        let level = self.level(ground, weather) * self.shore(ground, weather).recip();
        let (ashore, inland) = ((level * 0.5 + 0.5).within(0.0, 1.0), (level - 1.0).at_least(0.0));
        let packed = inland.square() * (PACKING / 3.0) + 1.0;
        (ashore.square() * ashore * (-ashore + 2.0) + inland * packed) * ground.thinness * DEPTH
    }

    /// The part of a beam that such a column hides.
    #[inline(always)]
    pub fn hidden<V: Number>(depth: V) -> V {
        -math::exp(-depth) + 1.0
    }
}
