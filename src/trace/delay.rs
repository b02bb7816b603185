//! Where the delays and azimuths of traced rays are counted from. A *delay* is how long ago the light left a point,
//! such as a *crossing* of the equatorial plane. Rays are traced backward, so they *start* at the camera.
//!
//! The camera's clock is ingoing Kerr–Schild time, which is regular at the horizon, and a falling camera's azimuth is
//! the ingoing one too. The *picture's time* is that clock less the [`lookback_time`], so that it is about the time at
//! which the light left the hole's vicinity. Times and azimuths on the disk are Boyer–Lindquist's.
//!
//! The hole's `ingoing_*_offset` functions give the ingoing coordinate less the Boyer–Lindquist one, at u = 1/r. A
//! *distant* camera is at infinity. Times and lengths are in M, the hole's mass, and azimuths in radians. `Optics` are
//! the settings of tracing, whose `method` may be flat space, and a camera's `placement` is its position and motion.

use super::{Method, Optics};
use crate::camera::Camera;
use crate::geodesic::separated::StartOffsets;
use crate::kerr::BlackHole;

/// Beyond this radius, an `f32` that held the whole travel time could not resolve hundredths of M.
const FAR_CAMERA_RADIUS: f64 = 1e5;

/// What the delay of a crossing measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DelayConvention {
    /// How long before the picture's time the light left. This is for shading.
    Picture,
    /// The Boyer–Lindquist time that the light took to reach the camera, less any [`shared_delay`].
    Travel,
}

/// About the time that light takes from the hole to a camera at radius `r`, on the camera's ingoing clock.
pub fn lookback_time(r: f64) -> f64 {
    r + 4.0 * r.ln()
}

/// The Boyer–Lindquist time at a camera at radius `r`, less the picture's time. The camera must be outside the horizon.
pub fn camera_time_offset(hole: BlackHole, r: f64) -> f64 {
    lookback_time(r) - hole.ingoing_time_offset(1.0 / r)
}

/// The part of the travel time that all rays of a far camera share, and that their delays leave out to keep their
/// precision. It is r + 2 ln r beyond r = 10⁵, and 0 within that.
pub fn shared_delay(camera: &Camera) -> f64 {
    let r = camera.placement().r;
    if r > FAR_CAMERA_RADIUS { r + 2.0 * r.ln() } else { 0.0 }
}

/// The Boyer–Lindquist azimuth and the delay that a crossing would have if it were at the camera itself.
pub fn boyer_lindquist_offsets(optics: &Optics, convention: DelayConvention) -> StartOffsets {
    let camera = &optics.camera;
    let (hole, r) = (camera.hole(), camera.placement().r);
    let falling = camera.placement().motion.falls();
    let delay = match convention {
        _ if camera.is_distant() => return StartOffsets::default(),
        DelayConvention::Travel => -shared_delay(camera),
        DelayConvention::Picture if optics.method == Method::Flat => -r,
        DelayConvention::Picture => -camera_time_offset(hole, r),
    };
    StartOffsets {
        azimuth: if falling { -hole.ingoing_azimuth_offset(1.0 / r) } else { 0.0 },
        delay,
    }
}

/// The initial azimuth and delay for the [separated](crate::geodesic::separated) equations, on a ray's first *leg* (its
/// stretch before any radial turning point): first for a ray that starts outward, in ingoing coordinates, and then for
/// one that starts inward, in outgoing ones.
pub fn leg_offsets(optics: &Optics, convention: DelayConvention) -> [StartOffsets; 2] {
    let camera = &optics.camera;
    if camera.is_distant() {
        return Default::default();
    }
    let (hole, r) = (camera.hole(), camera.placement().r);
    let falling = camera.placement().motion.falls();
    let (azimuth_offset, time_offset) =
        (hole.ingoing_azimuth_offset(1.0 / r), hole.ingoing_time_offset(1.0 / r));
    let left_out = if convention == DelayConvention::Travel {
        shared_delay(camera) + time_offset
    } else {
        lookback_time(r)
    };
    let outward =
        StartOffsets { azimuth: if falling { 0.0 } else { azimuth_offset }, delay: r - left_out };
    let inward = StartOffsets {
        azimuth: outward.azimuth - 2.0 * azimuth_offset,
        delay: outward.delay + 2.0 * time_offset,
    };
    [outward, inward]
}
