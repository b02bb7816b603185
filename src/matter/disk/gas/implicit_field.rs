//! Where the gas is, and how much it hides.
//!
//! Each place has a *level*, which is high over the body of the disk, falls to both edges, and rises and falls
//! with the turbulence. Gas lies where the level is above 0, as land does on a map. Detail that a footprint has
//! averaged away makes that shore soft, by just so much that the mean cover stays the same at any distance.

use super::turbulence::TurbulenceSample;
use crate::kernel::{Number, math};
use crate::matter::Annulus;
use crate::matter::disk::Disk;

/// The standard deviation of the level, at a turbulence of 1.
const FIELD_SIGMA: f64 = 0.55;
/// The rims, where the level falls: the outer and the inner, in parts of the disk's span in ln r and at the most.
const OUTER_RIM: f64 = 0.4;
const MAX_OUTER_RIM: f64 = 0.8;
const INNER_RIM: f64 = 0.1;
const MAX_INNER_RIM: f64 = 0.15;
/// Over this part of the inner rim's width at either edge, the gas fades to nothing. So the edge itself is no step in the picture.
const FADED_EDGE_FRACTION: f64 = 0.15;
/// The level in those deviations: over the body, where it is at least 1, and where the outer rim has only wisps left.
const INTERIOR_SIGMAS: f64 = 3.3;
const OUTER_RIM_SIGMAS: f64 = -1.5;
/// The most deviations by which the turbulence is taken to raise it.
const MAX_NOISE_SIGMAS: f64 = 3.5;
/// The shore's softness, as a standard deviation of the level: with all detail there, in a volume and in the
/// plane, where no depth softens it; and with no turbulence.
const VOLUME_SOFTNESS: f64 = 0.015;
const FLAT_SOFTNESS: f64 = 0.05;
const SMOOTH_GAS_SOFTNESS: f64 = 0.25;
/// The shore reaches this many of those to each side. With the optical depth that is gained across its inner half,
/// the cover then follows a Gaussian's integral.
const EDGE_SIGMAS: f64 = 2.4;
const DEPTH_SCALE: f64 = 3.7;
/// Further in, the density grows as this many times the square of the way.
const INTERIOR_DENSITY_GROWTH: f64 = 2.0;
/// A rim's own slope softens the shore under a footprint, up to this variance.
const MAX_RIM_VARIANCE: f64 = 0.03;
/// The optical depth at the outer edge is that of the body, over one more than this.
const RIM_THINNING: f64 = 2.0;
/// A slanting beam would see a soft shore as a thick fog, so a volume leaves out this part of the lost variance.
const VOLUME_SHARPENING: f64 = 0.3;
/// Finer weather is left out from this many reaches off the shore, and is heeded in full this many nearer.
const OCTAVE_CUTOFF: f64 = 1.1;
const OCTAVE_FADE: f64 = 0.35;

/// The widths of the inner and the outer rim, in ln r.
fn rim_widths(edges: Annulus) -> [f64; 2] {
    let span = (edges.outer / edges.inner).ln();
    [(INNER_RIM * span).min(MAX_INNER_RIM), (OUTER_RIM * span).min(MAX_OUTER_RIM)]
}

/// That stretch, as a part of the radius.
pub fn faded_edge(edges: Annulus) -> f64 {
    FADED_EDGE_FRACTION * rim_widths(edges)[0]
}

/// The gas at one radius, before the weather.
#[derive(Clone, Copy)]
pub struct MeanField<V> {
    pub value: V,
    /// That of the level over a footprint, which softens the shore.
    pub variance: V,
    /// A factor on the optical depth, which makes wisps of the rim.
    pub depth_factor: V,
}

#[derive(Clone, Copy)]
pub struct ImplicitField {
    /// ln r at the edges, and one over the widths of their rims.
    ln_edges: [f64; 2],
    inverse_rim_widths: [f64; 2],
    /// The level over the body, and its standard deviation.
    pub interior_value: f64,
    pub sigma: f64,
    /// The variance of the level that is taken to be lost with all of the density.
    max_unresolved_variance: f64,
    min_softness: f64,
}

impl ImplicitField {
    pub fn new(disk: &Disk, solidity: f64) -> Self {
        let ln_edges = [disk.edges.inner.ln(), disk.edges.outer.ln()];
        let sigma = FIELD_SIGMA * disk.gas.turbulence;
        let crisp = FLAT_SOFTNESS + (VOLUME_SOFTNESS - FLAT_SOFTNESS) * solidity;
        Self {
            ln_edges,
            inverse_rim_widths: rim_widths(disk.edges).map(f64::recip),
            interior_value: (INTERIOR_SIGMAS * sigma).max(1.0),
            sigma,
            max_unresolved_variance: sigma.powi(2) * (1.0 - VOLUME_SHARPENING * solidity),
            min_softness: SMOOTH_GAS_SOFTNESS
                + (crisp - SMOOTH_GAS_SOFTNESS) * disk.gas.stylization(),
        }
    }

    /// The lie of the gas at a radius, under a footprint with this variance in ln r.
    #[inline(always)]
    pub fn mean<V: Number>(&self, ln_r: V, blur: V) -> MeanField<V> {
        let inward =
            ((ln_r - self.ln_edges[0]) * -self.inverse_rim_widths[0] + 1.0).clamped(0.0, 2.0);
        let outward =
            ((ln_r - self.ln_edges[1]) * self.inverse_rim_widths[1] + 1.0).clamped(0.0, 2.0);
        // At the edges the level is so low that no turbulence could raise it.
        let drop =
            self.interior_value + EDGE_SIGMAS * self.min_softness + MAX_NOISE_SIGMAS * self.sigma;
        let tearing = self.interior_value - OUTER_RIM_SIGMAS * self.sigma;
        let brink = outward.square().square().square().square() * (drop - tearing);
        let slope = inward * (2.0 * drop * self.inverse_rim_widths[0])
            + outward
                * (-outward + 1.0).at_least(0.0)
                * (6.0 * tearing * self.inverse_rim_widths[1]);
        MeanField {
            value: -(inward.square() * drop + math::smoothstep(outward) * tearing + brink)
                + self.interior_value,
            variance: (slope.square() * blur).at_most(MAX_RIM_VARIANCE) + self.min_softness.powi(2),
            depth_factor: (outward.square().square() * RIM_THINNING + 1.0).recip(),
        }
    }

    /// How far the shore reaches to each side.
    #[inline(always)]
    pub fn edge_width<V: Number>(&self, ground: &MeanField<V>, weather: &TurbulenceSample<V>) -> V {
        (weather.unresolved_density * self.max_unresolved_variance + ground.variance).sqrt()
            * EDGE_SIGMAS
    }

    /// The level with the weather.
    #[inline(always)]
    pub fn value<V: Number>(&self, ground: &MeanField<V>, weather: &TurbulenceSample<V>) -> V {
        weather.density * self.sigma + ground.value
    }

    /// From 1 to 0, how likely finer weather is to raise any gas. It has no step, which would cut through the few
    /// clouds that defy it.
    #[inline(always)]
    pub fn octave_weight<V: Number>(
        &self,
        ground: &MeanField<V>,
        weather: &TurbulenceSample<V>,
    ) -> V {
        let reach = (weather.unresolved_density * self.sigma.powi(2) + ground.variance).sqrt()
            * EDGE_SIGMAS;
        ((self.value(ground, weather) * reach.recip() + OCTAVE_CUTOFF) * (1.0 / OCTAVE_FADE))
            .at_most(1.0)
    }

    /// The optical depth of a column. Its derivative by the level is a smoothstep across the shore.
    #[inline(always)]
    pub fn optical_depth<V: Number>(
        &self,
        ground: &MeanField<V>,
        weather: &TurbulenceSample<V>,
    ) -> V {
        let level = self.value(ground, weather) * self.edge_width(ground, weather).recip();
        let (ashore, inland) = ((level * 0.5 + 0.5).clamped(0.0, 1.0), (level - 1.0).at_least(0.0));
        let packed = inland.square() * (INTERIOR_DENSITY_GROWTH / 3.0) + 1.0;
        (ashore.square() * ashore * (-ashore + 2.0) + inland * packed)
            * ground.depth_factor
            * DEPTH_SCALE
    }

    /// The part of a beam that such a column hides.
    #[inline(always)]
    pub fn opacity<V: Number>(depth: V) -> V {
        -math::exp(-depth) + 1.0
    }
}
