//! The inner disk's light on the dust, and the shadows that clouds cast in it.

use super::shape::{self, CloudPoint, CloudShape};
use crate::kernel::{Real, Vector, math};
use crate::matter::disk::gas::octaves::OCTAVES;
use crate::matter::disk::gas::turbulence::{OctaveSum, SamplePoint, TurbulenceSample};

/// It comes down at this slope, since the far side's image stands over the hole.
const LIGHT_SLOPE: f64 = 0.15;
/// What shades a parcel is looked for this many thicknesses toward the light, with the weather filtered over this part
/// of the way.
const SHADOW_DISTANCE: f64 = 0.45;
const SHADOW_SOFTNESS: f64 = 0.28;
/// The parts of the optical depth that dim the light: there, and over the parcel itself.
const CAST_SHADOW: f64 = 0.8;
const SELF_SHADOW: f64 = 0.6;
/// The light in a shadow and what is added out of one, over that on a thin disk's dust.
const AMBIENT: f64 = 0.22;
const DIRECT: f64 = 3.3;
/// Dust scatters forward with this mean cosine.
const ASYMMETRY: f64 = 0.42;

pub struct CloudLighting {
    /// How many octaves a parcel has in common with the place that shades it, which need not find them again.
    shared_octaves: usize,
}

impl CloudLighting {
    pub fn new(tops: &CloudShape, thickness: f64) -> Self {
        Self { shared_octaves: tops.turbulence.linear_octaves(SHADOW_DISTANCE * thickness) }
    }

    /// Those octaves of a parcel's weather, as far as they can make any gas at a `height` there.
    #[inline(always)]
    pub fn coarse_octaves<V: Real>(
        &self,
        tops: &CloudShape,
        at: &CloudPoint<V>,
        height: V,
        live: V::Mask,
    ) -> OctaveSum<V> {
        tops.add_octaves(OctaveSum::new(&at.point), 0..self.shared_octaves, at, height, live)
    }

    /// The weather with all the rest.
    #[inline(always)]
    pub fn all_octaves<V: Real>(
        &self,
        tops: &CloudShape,
        shared: OctaveSum<V>,
        at: &CloudPoint<V>,
        height: V,
        live: V::Mask,
    ) -> TurbulenceSample<V> {
        tops.add_octaves(shared, self.shared_octaves..OCTAVES, at, height, live).noise
    }

    /// The light on a parcel that has some optical depth above it, and scatters by some [`phase`].
    #[inline(always)]
    pub fn illumination<V: Real>(
        &self,
        tops: &CloudShape,
        at: &CloudPoint<V>,
        shared: OctaveSum<V>,
        [above, phase]: [V; 2],
        live: V::Mask,
    ) -> V {
        let SamplePoint { cos_theta, covariance, .. } = at.point;
        let (distance, zero) = (at.thickness * SHADOW_DISTANCE, cos_theta.zero());
        let step = Vector([
            -distance,
            zero,
            distance * LIGHT_SLOPE * shape::smooth_sign(cos_theta / at.thickness),
        ]);
        let round = (distance * SHADOW_SOFTNESS).square();
        let point =
            SamplePoint { covariance: covariance + Vector([round, zero, round]), ..at.point };
        let there = CloudPoint { point, height: at.height + SHADOW_DISTANCE * LIGHT_SLOPE, ..*at };
        let weather = self.all_octaves(tops, shared.extrapolated(step), &there, there.height, live);
        let depth = tops.optical_depth_beyond(&there, &weather, there.height) * CAST_SHADOW
            + above * SELF_SHADOW;
        math::exp(-depth) * phase * DIRECT + AMBIENT
    }
}

/// Henyey and Greenstein's (1941) phase function, over its mean, for the cosine of the angle of scattering.
#[inline(always)]
pub fn henyey_greenstein<V: Real>(cos: V) -> V {
    let base = cos * (-2.0 * ASYMMETRY) + (1.0 + ASYMMETRY * ASYMMETRY);
    (base * base.sqrt()).recip() * (1.0 - ASYMMETRY * ASYMMETRY)
}
