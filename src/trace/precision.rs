//! How precisely each ray must be traced, and whether `f32` is enough for that.

use super::{Clock, Optics};
use crate::camera::{Camera, Placement};
use crate::geodesic::separated::{CONTROLLED, PHOTON_SHELL, Separated};
use crate::lanes::Real;

/// The tightest tolerances that rounding leaves room for.
pub const SINGLE_TOLERANCE: f64 = 3e-7;
const DOUBLE_TOLERANCE: f64 = 1e-14;

/// Whether `f32` can hold this camera's aberration, which cancels away digits at high speed.
pub fn is_slow(camera: &Camera) -> bool {
    camera.velocity().is_some_and(|velocity| velocity.0.norm() < 0.85)
}

/// Whether `f32` can set up this camera's exact rays. It also loses too many digits near the horizon,
/// very far from it, between horizons that nearly meet, and in a travel time that is much less than r.
pub fn suits_single(optics: &Optics, clock: Clock) -> bool {
    let camera = &optics.camera;
    if clock == Clock::Travel && is_near_disk(optics) {
        return false;
    }
    let placed = if camera.is_distant() {
        optics.pixel_length() < 100.0
    } else {
        (1.001 / PHOTON_SHELL..=2000.0).contains(&camera.placement().r)
    };
    is_slow(camera) && placed && camera.hole().spin().abs() < 0.9995
}

/// Whether the camera is within a tenth of its own radius of the disk.
fn is_near_disk(optics: &Optics) -> bool {
    let Placement { r, theta, .. } = *optics.camera.placement();
    optics.disk.is_some_and(|disk| (1.0 - disk.outer / r).max(0.0).hypot(theta.sin_cos().1) < 0.1)
}

/// The error allowed in one step of each ray, given its margin from the critical curve.
#[inline(always)]
pub fn tolerance<V: Real>(optics: &Optics, rays: &Separated<V>, margin: V) -> V {
    // An error in angle moves a crossing in proportion to its radius.
    let ordinary = optics.tolerance * optics.disk.map_or(1.0, |disk| (25.0 / disk.outer).min(1.0));
    // The weights take the camera's u as the scale of the whole ray, which is too lax deep in the well.
    let r = optics.camera.placement().r;
    let ordinary = ordinary * (r / 6.0).min(1.0).powi(2) * r.min(1.0).powi(2);
    // No error may near a pixel's width on the sky: its own angle, and the change of the deflection 4/b across it.
    let angle = if r.is_finite() { optics.camera.pixel_width(optics.size) } else { 0.0 };
    let bending = (rays.photon.energy / rays.frequency()).square() * (4.0 * optics.pixel_length());
    (margin * ordinary).min((bending + angle) * 0.1).at_least(DOUBLE_TOLERANCE)
}

/// One over the error allowed in each variable, from the size that it reaches along the ray. The factors
/// even out the errors that the reference tables show.
#[inline(always)]
pub fn error_weights<V: Real>(rays: &Separated<V>, tolerance: V) -> [V; CONTROLLED.len()] {
    let period = rays.frequency().recip();
    let turn = (tolerance * 3.0).recip();
    let depth = turn / (rays.photon.energy.abs() * period).at_least(rays.photon.arrival.u);
    let rate = turn * period * 1.5;
    [depth, depth * period, rate, rate, rate, turn]
}
