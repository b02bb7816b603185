//! The shape of the clouds. The gas's [level](crate::matter::disk::gas::implicit_field) falls with height, so the turbulence cuts it
//! into tops and valleys.

use std::ops::Range;

use crate::kernel::{Bundle, Real, inlined, math};
use crate::matter::ShadingContext;
use crate::matter::disk::Disk;
use crate::matter::disk::gas::implicit_field::{ImplicitField, MeanField};
use crate::matter::disk::gas::turbulence::{OctaveSum, SamplePoint, Turbulence, TurbulenceSample};
use crate::matter::disk::wedge::MAX_HEIGHT;

/// The part of its thickness that the layer has at its inner edge, unless it is a narrow ring.
const INNER_THICKNESS: f64 = 0.25;
/// The level falls by this much in each thickness of height, or by its standard deviation if that is more.
const FALLOFF_PER_HEIGHT: f64 = 0.38;
/// It first drops by this part of itself, within about this height, which keeps a floor under the valleys.
const FLOOR_DROP: f64 = 0.66;
const FLOOR_HEIGHT: f64 = 0.3;
/// Just under the top it falls as it would in this many more thicknesses, so that no peak is cut off.
const CEILING_DROP: f64 = 1.5;
/// The way to a cloud is taken to be this many standard deviations of the unknown weather shorter than it seems.
const SKIP_MARGIN_SIGMAS: f64 = 1.15;

pub struct CloudShape {
    pub turbulence: Turbulence,
    field: ImplicitField,
    /// The thickness at the inner edge, its growth in a unit of ln r, and the thickness at the outer edge.
    inner_thickness: f64,
    pub flare: f64,
    outer_thickness: f64,
    ln_inner: f64,
    falloff: f64,
}

/// A parcel among the clouds.
#[derive(Clone, Copy)]
pub struct CloudPoint<V> {
    pub point: SamplePoint<V>,
    /// The layer's thickness there, and the parcel's height in those.
    pub thickness: V,
    pub height: V,
    pub mean: MeanField<V>,
    /// Its level in parts of that over the disk's body.
    pub relative_mean: V,
}

/// The gas at a parcel.
pub struct CloudSample<V> {
    /// The optical depth in one thickness, and that from here straight up.
    pub extinction: V,
    pub optical_depth_above: V,
    /// How far the level's shore reaches.
    pub edge_width: V,
    /// The standard deviations by which the weather would have to rise, for there to be any.
    pub empty_margin: V,
}

impl CloudShape {
    pub fn new(disk: &Disk, stage: &ShadingContext, thickness: f64, solidity: f64) -> Self {
        let field = ImplicitField::new(disk, solidity);
        let span = (disk.edges.outer / disk.edges.inner).ln();
        let flare = (1.0 - INNER_THICKNESS) * thickness / span.max(1.0);
        Self {
            turbulence: Turbulence::new(disk, stage.view.hole, stage.view.time),
            field,
            inner_thickness: thickness - flare * span,
            flare,
            outer_thickness: thickness,
            ln_inner: disk.edges.inner.ln(),
            falloff: FALLOFF_PER_HEIGHT.max(field.sigma),
        }
    }

    #[inline(always)]
    pub fn thickness<V: Real>(&self, ln_r: V) -> V {
        ((ln_r - self.ln_inner) * self.flare + self.inner_thickness)
            .clamped(self.inner_thickness, self.outer_thickness)
    }

    #[inline(always)]
    pub fn locate<V: Real>(&self, point: SamplePoint<V>) -> CloudPoint<V> {
        let thickness = self.thickness(point.ln_r);
        let mean = self.field.mean(point.ln_r, point.covariance[0]);
        CloudPoint {
            point,
            thickness,
            height: point.cos_theta.abs() / thickness,
            mean,
            relative_mean: mean.value * (1.0 / self.field.interior_value),
        }
    }

    /// A ground, with the level that it has at a height.
    #[inline(always)]
    fn mean_at_height<V: Real>(&self, ground: MeanField<V>, height: V) -> MeanField<V> {
        let topping = (height * (1.0 / MAX_HEIGHT)).square().square().square() * CEILING_DROP;
        let floor = height * ground.value.at_least(0.0) * FLOOR_DROP / (height + FLOOR_HEIGHT);
        MeanField { value: ground.value - floor - (height + topping) * self.falloff, ..ground }
    }

    /// Adds some octaves to the weather at a parcel, as far as they can make any gas at a `height` there.
    #[inline(always)]
    pub fn add_octaves<V: Real>(
        &self,
        sum: OctaveSum<V>,
        octaves: Range<usize>,
        at: &CloudPoint<V>,
        height: V,
        live: V::Mask,
    ) -> OctaveSum<V> {
        let ground = self.mean_at_height(at.mean, height);
        let prospect =
            inlined!(|weather: &TurbulenceSample<V>| self.field.octave_weight(&ground, weather));
        self.turbulence.add_octaves(sum, octaves, &at.point, live, prospect)
    }

    /// The optical depth of the gas that is higher than a `height`, on both sides of the plane.
    #[inline(always)]
    pub fn optical_depth_beyond<V: Real>(
        &self,
        at: &CloudPoint<V>,
        weather: &TurbulenceSample<V>,
        height: V,
    ) -> V {
        self.field.optical_depth(&self.mean_at_height(at.mean, height), weather)
    }

    /// Its density is the mean between two heights, which leaves no steps in a column's sum.
    #[inline(always)]
    pub fn sample<V: Real>(
        &self,
        at: &CloudPoint<V>,
        weather: &TurbulenceSample<V>,
        [low, high]: [V; 2],
        opacity: f64,
    ) -> CloudSample<V> {
        let [under, optical_depth_above] = [low, high]
            .map_each(inlined!(|height: V| self.optical_depth_beyond(at, weather, height) * 0.5));
        let extinction = (limit_opacity(under, opacity)
            - limit_opacity(optical_depth_above, opacity))
            / (high - low);
        let level = self.field.value(&self.mean_at_height(at.mean, at.height), weather);
        let gap = level * (-1.0 / self.field.sigma.max(FALLOFF_PER_HEIGHT))
            - weather.unresolved_density.at_least(0.0).sqrt() * SKIP_MARGIN_SIGMAS;
        CloudSample {
            extinction,
            optical_depth_above,
            edge_width: self.field.edge_width(&at.mean, weather),
            empty_margin: gap.at_least(0.0),
        }
    }
}

/// Which way is up, at a signed height: 1 over the plane and −1 under it, with no seam between.
#[inline(always)]
pub fn smooth_sign<V: Real>(height: V) -> V {
    (height * (1.0 / FLOOR_HEIGHT)).clamped(-1.0, 1.0)
}

/// The optical depth that one side of a disk has, if that of opaque gas would be `depth`. Both sides together hide at
/// most the `opacity`, and each does so at its surface, so that a disk that fades keeps its look.
#[inline(always)]
fn limit_opacity<V: Real>(depth: V, opacity: f64) -> V {
    if opacity == 1.0 {
        return depth;
    }
    let clear = (1.0 - opacity).sqrt();
    -math::ln(ImplicitField::opacity(depth * (1.0 + clear)) * (clear - 1.0) + 1.0)
}
