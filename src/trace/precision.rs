//! How precisely each ray must be traced, and whether `f32` is enough for that.

use super::{DelayConvention, Optics};
use crate::camera::{Camera, Placement};
use crate::geodesic::Photon;
use crate::geodesic::separated::{ERROR_CONTROLLED, PHOTON_SHELL_U, RayEquations};
use crate::kernel::Number;

/// The tightest tolerances that rounding leaves room for.
pub const MIN_F32_TOLERANCE: f64 = 3e-7;
const MIN_F64_TOLERANCE: f64 = 1e-14;
/// No error may be more than this part of a pixel's width on the sky.
const MAX_PIXEL_FRACTION: f64 = 0.1;
/// Near the critical curve an error grows along the ray, but just as a step across the picture does. So a picture
/// needs only this tolerance for each M of a pixel's width, which moves its rays by about a hundredth of a pixel.
const TOLERANCE_PER_PIXEL_LENGTH: f64 = 1e-3;
/// More than this would save next to nothing, since `f32` can already meet it.
const MAX_RELAXED_TOLERANCE: f64 = 1e-6;
/// Under this margin it must still shrink, or an error could take a ray across the curve.
const SAFE_CRITICAL_MARGIN: f64 = 3e-3;
/// The scene's tolerance serves a disk out to this radius, and a camera down to this one.
const REFERENCE_DISK_RADIUS: f64 = 25.0;
const NEAR_HOLE_RADIUS: f64 = 6.0;
/// The angle, over the fifth root of the tolerance, by which most rays can turn in their first step.
const FIRST_STEP_ANGLE: f64 = 4.0;

/// What `f32` can serve, as the reference tables show: a camera that is this slow and this near, a distant one whose pixels are
/// this many M wide, and this spin.
const F32_MAX_SPEED: f64 = 0.85;
const F32_MAX_RADIUS: f64 = 2000.0;
const F32_MAX_PIXEL_LENGTH: f64 = 100.0;
const F32_MAX_SPIN: f64 = 0.9995;
/// Within this r it also serves a picture whose pixels are at least this many radians wide. In the photon shell that leaves
/// out any ray with less than this energy.
const F32_NEAR_HOLE_RADIUS: f64 = 6.0;
const F32_NEAR_HOLE_MIN_PIXEL_ANGLE: f64 = 1e-4;
const F32_MIN_ENERGY: f64 = 0.1;

/// Whether `f32` can hold this camera's aberration, which cancels away digits at high speed.
pub fn speed_suits_f32(camera: &Camera) -> bool {
    camera.velocity().is_some_and(|velocity| velocity.0.norm() < F32_MAX_SPEED)
}

/// Whether `f32` can set up this camera's exact rays. It also loses too many digits near the horizon,
/// very far from it, between horizons that nearly meet, and in a travel time that is much less than r.
pub fn suits_f32(optics: &Optics, clock: DelayConvention) -> bool {
    let camera = &optics.camera;
    if clock == DelayConvention::Travel && is_near_disk(optics) {
        return false;
    }
    let placed = if camera.is_distant() {
        optics.pixel_length() < F32_MAX_PIXEL_LENGTH
    } else {
        (1.001 / PHOTON_SHELL_U..=F32_MAX_RADIUS).contains(&camera.placement().r)
    };
    speed_suits_f32(camera) && placed && camera.hole().spin().abs() < F32_MAX_SPIN
}

/// The same for the picture of a camera that is within the photon shell, or that falls fast toward it. A free fall takes no
/// digits, however fast it is past the FIDO.
pub fn suits_f32_near_hole(Optics { camera, size, .. }: &Optics) -> bool {
    let Placement { r, motion, .. } = *camera.placement();
    let keeps_digits = if motion.falls() {
        motion.relative_to_free_fall().norm() < F32_MAX_SPEED
    } else {
        speed_suits_f32(camera)
    };
    keeps_digits
        && r < F32_NEAR_HOLE_RADIUS
        && camera.pixel_width(*size) > F32_NEAR_HOLE_MIN_PIXEL_ANGLE
        && camera.hole().spin().abs() < F32_MAX_SPIN
}

/// Whether a photon has too little energy for `f32`, in which its delay is divided by that.
#[inline(always)]
pub fn energy_needs_f64<V: Number>(photon: &Photon<V>) -> V::Mask {
    photon.energy.abs().below(if photon.at_camera.u < PHOTON_SHELL_U {
        0.0
    } else {
        F32_MIN_ENERGY
    })
}

/// Whether the camera is within a tenth of its own radius of the disk.
fn is_near_disk(optics: &Optics) -> bool {
    let Placement { r, theta, .. } = *optics.camera.placement();
    optics.disk.is_some_and(|disk| (1.0 - disk.outer / r).max(0.0).hypot(theta.sin_cos().1) < 0.1)
}

/// The error allowed in one step.
pub struct Tolerance {
    /// For a ray that stays far from the critical curve.
    ordinary: f64,
    /// A pixel's width as an angle, and as a length at the hole.
    pixel_angle: f64,
    pixel_length: f64,
    /// For the rays of a picture, the most that is allowed near the critical curve, or deep in the well.
    relaxed: f64,
}

impl Tolerance {
    pub fn new(optics: &Optics, for_picture: bool) -> Self {
        // An error in angle moves a crossing in proportion to its radius.
        let ordinary = optics.tolerance
            * optics.disk.map_or(1.0, |disk| (REFERENCE_DISK_RADIUS / disk.outer).min(1.0));
        // The weights take the camera's u as the scale of the whole ray, which is too lax deep in the well.
        let r = optics.camera.placement().r;
        let in_well = (r / NEAR_HOLE_RADIUS).min(1.0).powi(2) * r.min(1.0).powi(2);
        let for_pixel = TOLERANCE_PER_PIXEL_LENGTH * optics.pixel_length() * r.min(1.0).powi(3);
        Self {
            ordinary: ordinary * in_well,
            relaxed: if for_picture { ordinary.min(for_pixel) } else { 0.0 },
            pixel_angle: if r.is_finite() { optics.camera.pixel_width(optics.size) } else { 0.0 },
            pixel_length: optics.pixel_length(),
        }
    }

    /// That of each ray, given its margin from the critical curve.
    #[inline(always)]
    pub fn for_ray<V: Number>(&self, rays: &RayEquations<V>, margin: V) -> V {
        // A pixel's width on the sky is its own angle, and the change of the deflection 4/b across it.
        let width = (rays.photon.energy / rays.sweep_rate()).square() * (4.0 * self.pixel_length)
            + self.pixel_angle;
        let near_curve = (margin * (self.relaxed / SAFE_CRITICAL_MARGIN))
            .at_most(self.relaxed.min(MAX_RELAXED_TOLERANCE));
        (margin * self.ordinary)
            .max(near_curve)
            .min(width * MAX_PIXEL_FRACTION)
            .at_least(MIN_F64_TOLERANCE)
    }
}

/// The size of a ray's first step. The error goes as the fifth power of the angle that a step turns by.
#[inline(always)]
pub fn first_step_size<V: Number>(rays: &RayEquations<V>, tolerance: V) -> V {
    (tolerance.approx_inverse_tenth_root().square() * rays.sweep_rate()).recip() * FIRST_STEP_ANGLE
}

/// One over the error allowed in each variable, from the size that it reaches along the ray. The factors
/// even out the errors that the reference tables show.
#[inline(always)]
pub fn error_weights<V: Number>(
    rays: &RayEquations<V>,
    tolerance: V,
) -> [V; ERROR_CONTROLLED.len()] {
    let period = rays.sweep_rate().recip();
    let turn = (tolerance * 3.0).recip();
    let depth = turn / (rays.photon.energy.abs() * period).at_least(rays.photon.at_camera.u);
    let rate = turn * period * 1.5;
    [depth, depth * period, rate, rate, rate, turn]
}
