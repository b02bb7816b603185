//! Single scattering of the inner disk's light by the dust in the clouds, with approximate shadows.
//!
//! The light arrives from the center at a fixed slope. In place of a shadow ray there is one *shadow probe*: a blurred
//! sample of the clouds' density a short way toward the light. The probe reuses the coarse octaves of noise from the
//! point that it shades. This method is our own, and its numbers are chosen by eye. This runs in a [compute
//! kernel](crate::kernel), where `V` is one float per SIMD lane.
//!
//! Positions are (ln r, φ, cosθ), and heights are in *thicknesses*: the disk's local scale height over r. The *thin
//! disk* is the same gas drawn as a flat surface. A `CloudShape` makes clouds from *turbulence*, a sum of octaves of
//! noise, and an `OctaveSum` is such a sum in progress. `live` masks the lanes whose results are needed.

use super::shape::{self, CloudPoint, CloudShape};
use crate::kernel::{Real, Vector, math};
use crate::matter::disk::gas::octaves::OCTAVES;
use crate::matter::disk::gas::turbulence::{OctaveSum, SamplePoint, TurbulenceSample};

/// The slope at which the light comes down. It comes from above because the lensed image of the disk's far side arches
/// over the hole.
const LIGHT_SLOPE: f64 = 0.15;
/// The distance to the shadow probe, in thicknesses.
const SHADOW_DISTANCE: f64 = 0.45;
/// The standard deviation of the probe's extra blur, as a fraction of that distance.
const SHADOW_SOFTNESS: f64 = 0.28;
/// The weight of the optical depth at the probe, in the shadow's optical depth.
const CAST_SHADOW: f64 = 0.8;
/// The weight of the optical depth straight above the shaded point.
const SELF_SHADOW: f64 = 0.6;
/// The illumination in full shadow, relative to that of the thin disk's dust.
const AMBIENT: f64 = 0.22;
/// The direct illumination with no shadow, in the same unit and before the phase function.
const DIRECT: f64 = 3.3;
/// The mean cosine of the scattering angle. Dust scatters forward.
const ASYMMETRY: f64 = 0.42;

/// Sums the turbulence in two parts, so that a point and its shadow probe can share the first, and finds the shadows.
pub struct CloudLighting {
    /// How many coarse octaves are so nearly linear from a point to its probe that the probe can extrapolate them.
    shared_octaves: usize,
}

impl CloudLighting {
    pub fn new(shape: &CloudShape, thickness: f64) -> Self {
        Self { shared_octaves: shape.turbulence.linear_octaves(SHADOW_DISTANCE * thickness) }
    }

    /// Sums the shared octaves at a point. It stops early where no gas can form at `height`, which is in thicknesses.
    #[inline(always)]
    pub fn coarse_octaves<V: Real>(
        &self,
        shape: &CloudShape,
        at: &CloudPoint<V>,
        height: V,
        live: V::Mask,
    ) -> OctaveSum<V> {
        shape.add_octaves(OctaveSum::new(&at.point), 0..self.shared_octaves, at, height, live)
    }

    /// Adds the remaining octaves to a sum of the `coarse` ones, with the same early stop.
    #[inline(always)]
    pub fn all_octaves<V: Real>(
        &self,
        shape: &CloudShape,
        coarse: OctaveSum<V>,
        at: &CloudPoint<V>,
        height: V,
        live: V::Mask,
    ) -> TurbulenceSample<V> {
        shape.add_octaves(coarse, self.shared_octaves..OCTAVES, at, height, live).noise
    }

    /// The factor on the light that dust scatters at a point. It takes the point's `coarse` octaves, the optical depth
    /// above it, and the value of the [phase function](henyey_greenstein).
    #[inline(always)]
    pub fn illumination<V: Real>(
        &self,
        shape: &CloudShape,
        at: &CloudPoint<V>,
        coarse: OctaveSum<V>,
        [depth_above, phase]: [V; 2],
        live: V::Mask,
    ) -> V {
        let SamplePoint { cos_theta, covariance, .. } = at.point;
        let (distance, zero) = (at.thickness * SHADOW_DISTANCE, cos_theta.zero());
        let to_probe = Vector([
            -distance,
            zero,
            distance * LIGHT_SLOPE * shape::smooth_sign(cos_theta / at.thickness),
        ]);
        let blur_variance = (distance * SHADOW_SOFTNESS).square();
        // The covariance holds var(ln r) + var(cosθ), cov(ln r, φ) and var(φ), of the Gaussian that filters the noise.
        let point = SamplePoint {
            covariance: covariance + Vector([blur_variance, zero, blur_variance]),
            ..at.point
        };
        let probe = CloudPoint { point, height: at.height + SHADOW_DISTANCE * LIGHT_SLOPE, ..*at };
        let noise =
            self.all_octaves(shape, coarse.extrapolated(to_probe), &probe, probe.height, live);
        // This counts the gas that is further from the midplane than the probe, on both sides together.
        let shadow_depth = shape.optical_depth_beyond(&probe, &noise, probe.height) * CAST_SHADOW
            + depth_above * SELF_SHADOW;
        math::exp(-shadow_depth) * phase * DIRECT + AMBIENT
    }
}

/// The phase function of Henyey and Greenstein (1941) at a cosine of the scattering angle, normalized to a mean of 1.
#[inline(always)]
pub fn henyey_greenstein<V: Real>(cos: V) -> V {
    let base = cos * (-2.0 * ASYMMETRY) + (1.0 + ASYMMETRY * ASYMMETRY);
    (base * base.sqrt()).recip() * (1.0 - ASYMMETRY * ASYMMETRY)
}
