//! The shape of the clouds: the gas's [implicit field](crate::matter::disk::gas::implicit_field), extended off the
//! plane.
//!
//! The field is a mean plus noise, and there is gas where it is above 0. Its mean falls with height, so the noise, or
//! *turbulence*, carves the layer into peaks and valleys. The optical depth above any height is what a whole column of
//! the flat disk would have at the field's value there ([`ImplicitField::optical_depth`]), and extinction is the
//! derivative of that.
//!
//! The *thickness* is the local scale height over r, and heights are |cosθ| in thicknesses, up to [`MAX_HEIGHT`] at the
//! top of the *bounding wedge*, the region that holds the clouds. The numbers are chosen by eye. This runs in a
//! [compute kernel](crate::kernel): `V` is one float per SIMD lane, and `live` masks the lanes in use. `inlined!`
//! inlines a closure.

use std::ops::Range;

use crate::kernel::{Bundle as _, Real, inlined, math};
use crate::matter::ShadingContext;
use crate::matter::disk::Disk;
use crate::matter::disk::gas::implicit_field::{ImplicitField, MeanField};
use crate::matter::disk::gas::turbulence::{OctaveSum, SamplePoint, Turbulence, TurbulenceSample};
use crate::matter::disk::wedge::MAX_HEIGHT;

/// The thickness at the inner edge, as a fraction of that at the outer edge. A narrow annulus flares less.
const INNER_THICKNESS: f64 = 0.25;
/// The fall of the field per thickness of height. The field's standard deviation is used if that is greater.
const FALLOFF_PER_HEIGHT: f64 = 0.38;
/// Near the midplane the field first drops by this fraction of its mean, which leaves a dense floor under the valleys.
const FLOOR_DROP: f64 = 0.66;
/// The height at which half of that drop is reached.
const FLOOR_HEIGHT: f64 = 0.3;
/// Just under the top of the bounding wedge the field drops as it would over this many more thicknesses, so that the
/// bound cuts off no peak.
const CEILING_DROP: f64 = 1.5;
/// Empty-space skipping allows for this many standard deviations of the noise that has not been summed.
const SKIP_MARGIN_SIGMAS: f64 = 1.15;

/// The density field of the clouds, for one frame.
pub struct CloudShape {
    pub turbulence: Turbulence,
    field: ImplicitField,
    /// The thickness at the inner edge.
    inner_thickness: f64,
    /// The growth of the thickness per unit of ln r.
    pub flare: f64,
    outer_thickness: f64,
    /// ln r at the inner edge.
    ln_inner: f64,
    /// The fall of the field per thickness of height.
    falloff: f64,
}

/// A sample point, with what is known of the clouds there before any noise is summed.
#[derive(Clone, Copy)]
pub struct CloudPoint<V> {
    pub point: SamplePoint<V>,
    /// The local thickness.
    pub thickness: V,
    /// The point's distance from the midplane, in thicknesses.
    pub height: V,
    /// The field's mean in the midplane, at the point's radius.
    pub mean: MeanField<V>,
    /// The mean field over its value in the disk's interior: 1 there, and negative at the edges.
    pub relative_mean: V,
}

/// The cloud at a sample point.
pub struct CloudSample<V> {
    /// The optical depth per thickness of path.
    pub extinction: V,
    /// The optical depth from the top of the sampled span of heights, straight up.
    pub optical_depth_above: V,
    /// The half-width of the cloud's soft edge, in units of the field.
    pub edge_width: V,
    /// How far the noise would have to rise for gas to form here, in its standard deviations and less a safety margin.
    /// It is 0 in or near a cloud, and sets the length of a skip through empty space.
    pub empty_margin: V,
}

impl CloudShape {
    /// `thickness` is that at the outer edge. The `volume_blend` runs from 0 for a flat disk to 1 for a full volume.
    pub fn new(disk: &Disk, context: &ShadingContext, thickness: f64, volume_blend: f64) -> Self {
        let field = ImplicitField::new(disk, volume_blend);
        let span = (disk.edges.outer / disk.edges.inner).ln();
        let flare = (1.0 - INNER_THICKNESS) * thickness / span.max(1.0);
        Self {
            turbulence: Turbulence::new(disk, context.view.hole, context.view.time),
            field,
            inner_thickness: thickness - flare * span,
            flare,
            outer_thickness: thickness,
            ln_inner: disk.edges.inner.ln(),
            falloff: FALLOFF_PER_HEIGHT.max(field.sigma),
        }
    }

    /// The local thickness at a radius.
    #[inline(always)]
    pub fn thickness<V: Real>(&self, ln_r: V) -> V {
        ((ln_r - self.ln_inner) * self.flare + self.inner_thickness)
            .clamped(self.inner_thickness, self.outer_thickness)
    }

    /// Finds a sample point's height and mean field.
    #[inline(always)]
    pub fn locate<V: Real>(&self, point: SamplePoint<V>) -> CloudPoint<V> {
        let thickness = self.thickness(point.ln_r);
        // The variance in ln r of the Gaussian that filters the noise, with that in cosθ added.
        let ln_r_variance = point.covariance[0];
        let mean = self.field.mean(point.ln_r, ln_r_variance);
        CloudPoint {
            point,
            thickness,
            height: point.cos_theta.abs() / thickness,
            mean,
            relative_mean: mean.value * (1.0 / self.field.interior_value),
        }
    }

    /// The mean field at a height, given the `mean` in the midplane.
    #[inline(always)]
    fn mean_at_height<V: Real>(&self, mean: MeanField<V>, height: V) -> MeanField<V> {
        let ceiling_drop = (height * (1.0 / MAX_HEIGHT)).square().square().square() * CEILING_DROP;
        let floor_drop = height * mean.value.at_least(0.0) * FLOOR_DROP / (height + FLOOR_HEIGHT);
        MeanField {
            value: mean.value - floor_drop - (height + ceiling_drop) * self.falloff,
            ..mean
        }
    }

    /// Adds a range of octaves to a running `sum` of the noise at a point. It stops early where no gas can form at
    /// `height`.
    #[inline(always)]
    pub fn add_octaves<V: Real>(
        &self,
        sum: OctaveSum<V>,
        octaves: Range<usize>,
        at: &CloudPoint<V>,
        height: V,
        live: V::Mask,
    ) -> OctaveSum<V> {
        let mean = self.mean_at_height(at.mean, height);
        let octave_weight =
            inlined!(|noise: &TurbulenceSample<V>| self.field.octave_weight(&mean, noise));
        self.turbulence.add_octaves(sum, octaves, &at.point, live, octave_weight)
    }

    /// The optical depth of the gas that is further than `height` from the midplane, on both sides together.
    #[inline(always)]
    pub fn optical_depth_beyond<V: Real>(
        &self,
        at: &CloudPoint<V>,
        noise: &TurbulenceSample<V>,
        height: V,
    ) -> V {
        self.field.optical_depth(&self.mean_at_height(at.mean, height), noise)
    }

    /// The cloud at a point, for a disk of some `opacity`. Its extinction is the mean between the heights `low` and
    /// `high`, so the steps of a vertical ray add up to the column's optical depth with no banding.
    #[inline(always)]
    pub fn sample<V: Real>(
        &self,
        at: &CloudPoint<V>,
        noise: &TurbulenceSample<V>,
        [low, high]: [V; 2],
        opacity: f64,
    ) -> CloudSample<V> {
        let [optical_depth_at_low, optical_depth_above] = [low, high]
            .map_each(inlined!(|height: V| self.optical_depth_beyond(at, noise, height) * 0.5));
        let extinction = (limit_opacity(optical_depth_at_low, opacity)
            - limit_opacity(optical_depth_above, opacity))
            / (high - low);
        let value = self.field.value(&self.mean_at_height(at.mean, at.height), noise);
        // `noise.unresolved_density_variance` is the variance, from 0 to 1, of the octaves that were not summed.
        let margin = value * (-1.0 / self.field.sigma.max(FALLOFF_PER_HEIGHT))
            - noise.unresolved_density_variance.at_least(0.0).sqrt() * SKIP_MARGIN_SIGMAS;
        CloudSample {
            extinction,
            optical_depth_above,
            edge_width: self.field.edge_width(&at.mean, noise),
            empty_margin: margin.at_least(0.0),
        }
    }
}

/// The sign of a height in thicknesses: 1 above the midplane and −1 below it, with a ramp between that leaves no seam.
#[inline(always)]
pub fn smooth_sign<V: Real>(height: V) -> V {
    (height * (1.0 / FLOOR_HEIGHT)).clamped(-1.0, 1.0)
}

/// The optical depth of one side of a translucent disk, where opaque gas would have `depth`.
///
/// The two sides together reach at most `opacity`. Each reaches its limit at its surface, so a disk keeps its look as
/// it fades out.
#[inline(always)]
fn limit_opacity<V: Real>(depth: V, opacity: f64) -> V {
    if opacity == 1.0 {
        return depth;
    }
    let min_transmittance = (1.0 - opacity).sqrt();
    -math::ln(
        ImplicitField::opacity(depth * (1.0 + min_transmittance)) * (min_transmittance - 1.0) + 1.0,
    )
}
