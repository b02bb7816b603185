//! How a ray sets out toward the hole, which is known without tracing it.
//!
//! Something that is smaller than a pixel can lie between two rays and touch neither. But all that
//! glows is gathered toward the center or toward the plane, and two bearings show when either of those
//! is between their rays.

use nalgebra::Vector3;

use super::{Grid, Sampling};
use crate::raster::Pixel;
use crate::trace::Optics;

/// About the radius of the shadow, in M. Nothing is gathered more tightly toward the center than that.
const CORE: f64 = 5.0;
/// The largest change of a bearing across which the light counts as linear. Rays that miss the center
/// by b are then at most an eighth of b apart.
pub const BEARING_STEP: f64 = 0.125;
/// The same where it is enough that the center is not missed.
pub const ROUGH_BEARING_STEP: f64 = 0.5;

/// Within this many thicknesses of a layer its light is smooth, and rays can be evenly spaced.
const EVEN_THICKNESSES: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
pub struct Bearing {
    /// The unit vector along (the impact parameter toward θ, the same toward φ, [`CORE`]). It turns
    /// through half a circle between rays that pass the hole on opposite sides.
    pub impact: Vector3<f64>,
    is_inward: bool,
}

impl Bearing {
    pub fn at(optics: &Optics, pixel: Pixel) -> Self {
        let arrival = optics.camera.photon_at(optics.size, pixel).arrival;
        let impact = Vector3::new(arrival.p_theta, arrival.ell, CORE * arrival.energy).normalize();
        Self { impact, is_inward: arrival.du > 0.0 }
    }

    /// Whether any neighboring pixels' bearings may differ by more than a step.
    pub fn may_be_coarse(optics: &Optics, step: f64) -> bool {
        optics.pixel_length() * optics.camera.aberration() > step * CORE
    }

    /// Whether two rays are too far apart for how near they pass the center.
    #[inline]
    pub fn straddles_core(&self, other: &Self, optics: &Optics, step: f64) -> bool {
        let squared = (self.impact - other.impact).norm_squared();
        squared > step * step
            && (self.is_inward || other.is_inward)
            && (squared > ROUGH_BEARING_STEP.powi(2)
                || self.may_meet(optics)
                || other.may_meet(optics))
    }

    /// Whether the ray may come near anything that glows.
    pub fn may_meet(&self, optics: &Optics) -> bool {
        let is_aimed = CORE * self.impact.xy().norm() < optics.image_radius() * self.impact.z.abs();
        optics.camera.placement().r < optics.outermost() || self.is_inward && is_aimed
    }
}

/// Something flat that may be seen nearly edge-on, as a line that is thinner than a pixel.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    thickness: f64,
    sin_cos_theta: (f64, f64),
}

impl Layer {
    /// The layer that a grid's rays must look out for, if any.
    pub fn of(grid: &Grid) -> Option<Self> {
        let optics = Some(grid.optics).filter(|_| grid.lattice.sampling != Sampling::Quick)?;
        let sin_cos_theta = optics.camera.placement().theta.sin_cos();
        let opening = optics.outermost() * sin_cos_theta.1.abs();
        let is_sliver = opening > 0.0 && opening < 0.25 * optics.pixel_length();
        let thickness = optics.volume.map(|volume| volume.thickness).or(is_sliver.then_some(0.0))?;
        Some(Self { thickness, sin_cos_theta })
    }

    /// Whether two rays' orbits differ too much in their tilt to the plane, for how flat both lie. The
    /// tilt is about the length of (cosθ, sinθ × the impact toward θ).
    #[inline]
    pub fn is_between(&self, optics: &Optics, a: &Bearing, b: &Bearing) -> bool {
        let (sin, cos) = self.sin_cos_theta;
        let [from, to] = [a, b].map(|bearing| sin * bearing.impact.x);
        let flattest =
            from.abs().min(to.abs()).max(cos.abs()).max(EVEN_THICKNESSES * self.thickness);
        (to - from).abs() > BEARING_STEP * flattest && (a.may_meet(optics) || b.may_meet(optics))
    }
}
