//! Where a ray map's azimuths and delays are counted from.
//!
//! The camera's clock is the ingoing one, which is regular at the horizon, and so is a falling
//! camera's azimuth. The disk's are Boyer–Lindquist's.

use super::{Method, Optics};
use crate::camera::Camera;
use crate::geodesic::separated::StartOffsets;
use crate::kerr::BlackHole;

/// Beyond this radius, an `f32` that held the whole travel time would not tell hundredths of M apart.
const FAR_CAMERA_RADIUS: f64 = 1e5;

/// What the delay of a crossing is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DelayConvention {
    /// How long before the picture's time the light left. That leaves out the [`lookback`].
    Picture,
    /// The Boyer–Lindquist time that it took to reach the camera, less any [`shared_delay`].
    Travel,
}

/// About the time that light takes from the hole to a camera at this radius, on the camera's ingoing
/// clock.
pub fn lookback_time(r: f64) -> f64 {
    r + 4.0 * r.ln()
}

/// The Boyer–Lindquist time at a camera that is outside the horizon, less its picture's time.
pub fn camera_time_offset(hole: BlackHole, r: f64) -> f64 {
    lookback_time(r) - hole.ingoing_time_offset(1.0 / r)
}

/// The part of the travel time that all rays of a far camera share, and that their delays leave out so
/// as to keep their digits. It is r + 2 ln r beyond r = 10⁵, and 0 within that.
pub fn shared_delay(camera: &Camera) -> f64 {
    let r = camera.placement().r;
    if r > FAR_CAMERA_RADIUS { r + 2.0 * r.ln() } else { 0.0 }
}

/// The azimuth and the delay of the camera itself, in the terms of a crossing.
pub fn boyer_lindquist_offsets(optics: &Optics, clock: DelayConvention) -> StartOffsets {
    let camera = &optics.camera;
    let (hole, r) = (camera.hole(), camera.placement().r);
    let falling = camera.placement().motion.falls();
    let delay = match clock {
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

/// The same in the coordinates of a ray that starts outward, which are finite at the horizon, and
/// in those of one that starts inward.
pub fn leg_offsets(optics: &Optics, clock: DelayConvention) -> [StartOffsets; 2] {
    let camera = &optics.camera;
    if camera.is_distant() {
        return Default::default();
    }
    let (hole, r) = (camera.hole(), camera.placement().r);
    let falling = camera.placement().motion.falls();
    let (twist, lag) = (hole.ingoing_azimuth_offset(1.0 / r), hole.ingoing_time_offset(1.0 / r));
    let left_out = if clock == DelayConvention::Travel {
        shared_delay(camera) + lag
    } else {
        lookback_time(r)
    };
    let outward = StartOffsets { azimuth: if falling { 0.0 } else { twist }, delay: r - left_out };
    let inward =
        StartOffsets { azimuth: outward.azimuth - 2.0 * twist, delay: outward.delay + 2.0 * lag };
    [outward, inward]
}
