//! The shape of the clouds. The gas's [level](super::super::cover) falls with height, so the turbulence cuts it
//! into tops and valleys.

use std::ops::Range;

use super::super::Disk;
use super::super::cover::{Cover, Ground};
use super::super::turbulence::{Parcel, Sum, Turbulence, Weather};
use super::super::wedge::TOP;
use crate::lanes::{Bundle, Real, inlined, math};
use crate::matter::Stage;

/// The part of its thickness that the layer has at its inner edge, unless it is a narrow ring.
const INNER_THICKNESS: f64 = 0.25;
/// The level falls by this much in each thickness of height, or by its standard deviation if that is more.
const FALL: f64 = 0.38;
/// It first drops by this part of itself, within about this height, which keeps a floor under the valleys.
const FLOOR: f64 = 0.66;
const FLOOR_HEIGHT: f64 = 0.3;
/// Just under the top it falls as it would in this many more thicknesses, so that no peak is cut off.
const CEILING: f64 = 1.5;
/// The way to a cloud is taken to be this many standard deviations of the unknown weather shorter than it seems.
const CAUTION: f64 = 1.15;

pub struct Tops {
    pub turbulence: Turbulence,
    cover: Cover,
    /// The thickness at the inner edge, its growth in a unit of ln r, and the thickness at the outer edge.
    thinnest: f64,
    pub flare: f64,
    thickest: f64,
    ln_inner: f64,
    fall: f64,
}

/// A parcel among the clouds.
#[derive(Clone, Copy)]
pub struct Aloft<V> {
    pub parcel: Parcel<V>,
    /// The layer's thickness there, and the parcel's height in those.
    pub thickness: V,
    pub height: V,
    pub ground: Ground<V>,
    /// Its level in parts of that over the disk's body.
    pub fullness: V,
}

/// The gas at a parcel.
pub struct Cloud<V> {
    /// The optical depth in one thickness, and that from here straight up.
    pub density: V,
    pub depth_above: V,
    /// How far the level's shore reaches.
    pub shore: V,
    /// The standard deviations by which the weather would have to rise, for there to be any.
    pub gap: V,
}

impl Tops {
    pub fn new(disk: &Disk, stage: &Stage, thickness: f64, solidity: f64) -> Self {
        let cover = Cover::new(disk, solidity);
        let span = (disk.edges.outer / disk.edges.inner).ln();
        let flare = (1.0 - INNER_THICKNESS) * thickness / span.max(1.0);
        Self {
            turbulence: Turbulence::new(disk, stage.setting.hole, stage.setting.time),
            cover,
            thinnest: thickness - flare * span,
            flare,
            thickest: thickness,
            ln_inner: disk.edges.inner.ln(),
            fall: FALL.max(cover.spread),
        }
    }

    #[inline(always)]
    pub fn thickness<V: Real>(&self, ln_r: V) -> V {
        ((ln_r - self.ln_inner) * self.flare + self.thinnest).within(self.thinnest, self.thickest)
    }

    #[inline(always)]
    pub fn aloft<V: Real>(&self, parcel: Parcel<V>) -> Aloft<V> {
        let thickness = self.thickness(parcel.ln_r);
        let ground = self.cover.ground(parcel.ln_r, parcel.blur[0]);
        Aloft {
            parcel,
            thickness,
            height: parcel.height.abs() / thickness,
            ground,
            fullness: ground.level * (1.0 / self.cover.body),
        }
    }

    /// A ground, with the level that it has at a height.
    #[inline(always)]
    fn raised<V: Real>(&self, ground: Ground<V>, height: V) -> Ground<V> {
        let topping = (height * (1.0 / TOP)).square().square().square() * CEILING;
        let floor = height * ground.level.at_least(0.0) * FLOOR / (height + FLOOR_HEIGHT);
        Ground { level: ground.level - floor - (height + topping) * self.fall, ..ground }
    }

    /// Adds some octaves to the weather at a parcel, as far as they can make any gas at a `height` there.
    #[inline(always)]
    pub fn add<V: Real>(
        &self,
        sum: Sum<V>,
        octaves: Range<usize>,
        at: &Aloft<V>,
        height: V,
        live: V::Mask,
    ) -> Sum<V> {
        let ground = self.raised(at.ground, height);
        let prospect = inlined!(|weather: &Weather<V>| self.cover.prospect(&ground, weather));
        self.turbulence.add(sum, octaves, &at.parcel, live, prospect)
    }

    /// The optical depth of the gas that is higher than a `height`, on both sides of the plane.
    #[inline(always)]
    pub fn depth_beyond<V: Real>(&self, at: &Aloft<V>, weather: &Weather<V>, height: V) -> V {
        self.cover.depth(&self.raised(at.ground, height), weather)
    }

    /// Its density is the mean between two heights, which leaves no steps in a column's sum.
    #[inline(always)]
    pub fn cloud<V: Real>(
        &self,
        at: &Aloft<V>,
        weather: &Weather<V>,
        [low, high]: [V; 2],
        opacity: f64,
    ) -> Cloud<V> {
        let [under, depth_above] =
            [low, high].each(inlined!(|height: V| self.depth_beyond(at, weather, height) * 0.5));
        let density =
            (seen_through(under, opacity) - seen_through(depth_above, opacity)) / (high - low);
        let level = self.cover.level(&self.raised(at.ground, at.height), weather);
        let gap = level * (-1.0 / self.cover.spread.max(FALL))
            - weather.lost_density.at_least(0.0).sqrt() * CAUTION;
        Cloud {
            density,
            depth_above,
            shore: self.cover.shore(&at.ground, weather),
            gap: gap.at_least(0.0),
        }
    }
}

/// Which way is up, at a signed height: 1 over the plane and −1 under it, with no seam between.
#[inline(always)]
pub fn side<V: Real>(height: V) -> V {
    (height * (1.0 / FLOOR_HEIGHT)).within(-1.0, 1.0)
}

/// The optical depth that one side of a disk has, if that of opaque gas would be `depth`. Both sides together hide at
/// most the `opacity`, and each does so at its surface, so that a disk that fades keeps its look.
#[inline(always)]
fn seen_through<V: Real>(depth: V, opacity: f64) -> V {
    if opacity == 1.0 {
        return depth;
    }
    let clear = (1.0 - opacity).sqrt();
    -math::ln(Cover::hidden(depth * (1.0 + clear)) * (clear - 1.0) + 1.0)
}
