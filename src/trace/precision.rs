//! How precisely each ray must be integrated, and whether `f32` is enough for that.
//!
//! The rules are our own, and their numbers are tuned against the tests' tables of reference rays. The *critical curve*
//! is the shadow's edge. A ray's *margin* from it is 0 on the curve and at most 1, and errors along the ray grow as its
//! inverse. `V` has one ray per SIMD lane (see [`crate::kernel`]).
//!
//! u is 1/r, and `PHOTON_SHELL_U` is its value at the outer bound of the *photon shell*, where light can orbit. n is
//! the unit vector of a point's angles, the *twist* is a further rotation about the spin axis, and ′ is d/ds in Mino
//! time s. The *sweep rate* is about how many radians a ray goes around the hole in a unit of s. A *distant* camera is
//! at infinity. A *crossing* is of the equatorial plane, and its *delay* is how long ago the light left there.

use super::{DelayConvention, Optics};
use crate::camera::{Camera, Placement};
use crate::geodesic::Photon;
use crate::geodesic::separated::{ERROR_CONTROLLED, PHOTON_SHELL_U, RayEquations};
use crate::kernel::Number;

/// The tightest tolerance that the rounding of `f32` leaves room for. A ray that needs less is traced in `f64`.
pub const MIN_F32_TOLERANCE: f64 = 3e-7;
/// The tightest tolerance that the rounding of `f64` leaves room for.
const MIN_F64_TOLERANCE: f64 = 1e-14;
/// No tolerance may exceed this fraction of a pixel's angular width on the sky.
const MAX_PIXEL_FRACTION: f64 = 0.1;
/// The tolerance that a picture needs near the critical curve, for each M of a pixel's width. An error grows along such
/// a ray, but so does the pixel's footprint, so this moves a ray by about a hundredth of a pixel.
const TOLERANCE_PER_PIXEL_LENGTH: f64 = 1e-3;
/// The cap on that relaxed tolerance. More would save next to nothing, since `f32` can already meet it.
const MAX_RELAXED_TOLERANCE: f64 = 1e-6;
/// Under this margin the relaxed tolerance shrinks too, or an error could take a ray across the critical curve.
const SAFE_CRITICAL_MARGIN: f64 = 3e-3;
/// The tolerance tightens for a disk whose outer radius is greater than this.
const REFERENCE_DISK_RADIUS: f64 = 25.0;
/// The tolerance tightens for a camera whose radius is less than this.
const NEAR_HOLE_RADIUS: f64 = 6.0;
/// The angle that a ray sweeps in its first step, over the fifth root of its tolerance. Most rays can accept that step.
const FIRST_STEP_ANGLE: f64 = 4.0;

/// The fastest camera that `f32` can serve, in units of c.
const F32_MAX_SPEED: f64 = 0.85;
/// The farthest camera at a finite distance that `f32` can serve.
const F32_MAX_RADIUS: f64 = 2000.0;
/// The widest pixel of a distant camera that `f32` can serve, in M.
const F32_MAX_PIXEL_LENGTH: f64 = 100.0;
/// The greatest |a| that `f32` can serve. Beyond it the horizons nearly meet.
const F32_MAX_SPIN: f64 = 0.9995;
/// The camera radius under which [`suits_f32_near_hole`] applies.
const F32_NEAR_HOLE_RADIUS: f64 = 6.0;
/// The narrowest pixel that `f32` can serve near the hole, in radians.
const F32_NEAR_HOLE_MIN_PIXEL_ANGLE: f64 = 1e-4;
/// For a camera inside the photon shell, a ray whose |E| is less than this needs `f64`.
const F32_MIN_ENERGY: f64 = 0.1;

/// Whether the camera is slow enough for `f32`, relative to the FIDO (the zero-angular-momentum observer). Aberration
/// cancels digits at speed.
pub fn speed_suits_f32(camera: &Camera) -> bool {
    camera.velocity().is_some_and(|velocity| velocity.0.norm() < F32_MAX_SPEED)
}

/// Whether `f32` can set up this camera's rays. It loses too many digits at high speed, near the horizon, very far from
/// it, at extreme spin, and in a travel time that is much less than r, if the `convention` makes delays travel times.
pub fn suits_f32(optics: &Optics, convention: DelayConvention) -> bool {
    let camera = &optics.camera;
    if convention == DelayConvention::Travel && is_near_disk(optics) {
        return false;
    }
    let distance_suits = if camera.is_distant() {
        optics.pixel_length() < F32_MAX_PIXEL_LENGTH
    } else {
        (1.001 / PHOTON_SHELL_U..=F32_MAX_RADIUS).contains(&camera.placement().r)
    };
    speed_suits_f32(camera) && distance_suits && camera.hole().spin().abs() < F32_MAX_SPIN
}

/// The laxer form of [`suits_f32`] that is enough for a picture, for a camera that is inside the photon shell or falls
/// fast toward it. A free fall loses no digits, however fast it is relative to the FIDO.
pub fn suits_f32_near_hole(Optics { camera, size, .. }: &Optics) -> bool {
    let Placement { r, motion, .. } = *camera.placement();
    let speed_suits = if motion.falls() {
        motion.relative_to_free_fall().norm() < F32_MAX_SPEED
    } else {
        speed_suits_f32(camera)
    };
    speed_suits
        && r < F32_NEAR_HOLE_RADIUS
        && camera.pixel_width(*size) > F32_NEAR_HOLE_MIN_PIXEL_ANGLE
        && camera.hole().spin().abs() < F32_MAX_SPIN
}

/// The lanes whose photon has too little energy E for `f32`, since the equation of the light's delay divides by E.
#[inline(always)]
pub fn energy_needs_f64<V: Number>(photon: &Photon<V>) -> V::Mask {
    let is_outside_shell = photon.at_camera.u < PHOTON_SHELL_U;
    photon.energy.abs().below(if is_outside_shell { 0.0 } else { F32_MIN_ENERGY })
}

/// Whether the camera's distance from the disk is less than about a tenth of its own radius r.
fn is_near_disk(optics: &Optics) -> bool {
    let Placement { r, theta, .. } = *optics.camera.placement();
    let (_, cos_theta) = theta.sin_cos();
    optics.disk.is_some_and(|disk| (1.0 - disk.outer / r).max(0.0).hypot(cos_theta) < 0.1)
}

/// The rule that gives each ray of a picture the error that it may make in one step.
pub struct Tolerance {
    /// The tolerance of a ray that stays far from the critical curve.
    ordinary: f64,
    /// A pixel's width in radians, or 0 for a distant camera.
    pixel_angle: f64,
    /// A pixel's width at the hole, in M.
    pixel_length: f64,
    /// The looser tolerance that a picture's rays may keep near the critical curve or with a camera near the hole. It
    /// is 0 for rays that are measured.
    relaxed: f64,
}

impl Tolerance {
    /// If `for_picture`, rays need only be accurate to a small fraction of a pixel.
    pub fn new(optics: &Optics, for_picture: bool) -> Self {
        // An error in angle moves a crossing in proportion to its radius.
        let ordinary = optics.tolerance
            * optics.disk.map_or(1.0, |disk| (REFERENCE_DISK_RADIUS / disk.outer).min(1.0));
        // The error weights take the camera's u = 1/r as the scale of the whole ray, which is too lax near the hole.
        let r = optics.camera.placement().r;
        let near_hole_factor = (r / NEAR_HOLE_RADIUS).min(1.0).powi(2) * r.min(1.0).powi(2);
        let for_pixel = TOLERANCE_PER_PIXEL_LENGTH * optics.pixel_length() * r.min(1.0).powi(3);
        Self {
            ordinary: ordinary * near_hole_factor,
            relaxed: if for_picture { ordinary.min(for_pixel) } else { 0.0 },
            pixel_angle: if r.is_finite() { optics.camera.pixel_width(optics.size) } else { 0.0 },
            pixel_length: optics.pixel_length(),
        }
    }

    /// The tolerance of each ray, given its `margin` from the critical curve.
    #[inline(always)]
    pub fn for_ray<V: Number>(&self, equations: &RayEquations<V>, margin: V) -> V {
        // A pixel's width on the sky is its own angle, plus the change of the deflection 4/b across it. E over the
        // sweep rate is about 1/b, where b is the impact parameter.
        let pixel_on_sky = (equations.photon.energy / equations.sweep_rate()).square()
            * (4.0 * self.pixel_length)
            + self.pixel_angle;
        let near_curve = (margin * (self.relaxed / SAFE_CRITICAL_MARGIN))
            .at_most(self.relaxed.min(MAX_RELAXED_TOLERANCE));
        (margin * self.ordinary)
            .max(near_curve)
            .min(pixel_on_sky * MAX_PIXEL_FRACTION)
            .at_least(MIN_F64_TOLERANCE)
    }
}

/// The size of a ray's first step, in Mino time. The error goes as the fifth power of the angle that a step sweeps.
#[inline(always)]
pub fn first_step_size<V: Number>(equations: &RayEquations<V>, tolerance: V) -> V {
    (tolerance.approx_inverse_tenth_root().square() * equations.sweep_rate()).recip()
        * FIRST_STEP_ANGLE
}

/// The reciprocal of the error allowed in each variable of [`ERROR_CONTROLLED`]: u, u′, the three of n′, and the twist.
///
/// Each is relative to the size that the variable reaches along the ray. The factors 3 and 1.5 even out the errors that
/// the reference rays show.
#[inline(always)]
pub fn error_weights<V: Number>(
    equations: &RayEquations<V>,
    tolerance: V,
) -> [V; ERROR_CONTROLLED.len()] {
    let time_per_radian = equations.sweep_rate().recip();
    let angle_weight = (tolerance * 3.0).recip();
    let u_weight = angle_weight
        / (equations.photon.energy.abs() * time_per_radian).at_least(equations.photon.at_camera.u);
    let dn_weight = angle_weight * time_per_radian * 1.5;
    [u_weight, u_weight * time_per_radian, dn_weight, dn_weight, dn_weight, angle_weight]
}
