//! Where a ray map's azimuths and delays are counted from.
//!
//! The camera's clock is the ingoing one, which is regular at the horizon, and so is a falling
//! camera's azimuth. The disk's are Boyer–Lindquist's.

use super::{Method, Optics};
use crate::camera::Camera;
use crate::geodesic::separated::Offsets;
use crate::kerr::BlackHole;

/// Beyond this radius, an `f32` that held the whole travel time would not tell hundredths of M apart.
const FAR: f64 = 1e5;

/// What the delay of a crossing is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Clock {
    /// How long before the picture's time the light left. That leaves out the [`lookback`].
    Picture,
    /// The Boyer–Lindquist time that it took to reach the camera, less any [`shared_delay`].
    Travel,
}

/// About the time that light takes from the hole to a camera at this radius, on the camera's ingoing
/// clock.
pub fn lookback(r: f64) -> f64 {
    r + 4.0 * r.ln()
}

/// The Boyer–Lindquist time at a camera that is outside the horizon, less its picture's time.
pub fn camera_lead(hole: BlackHole, r: f64) -> f64 {
    lookback(r) - hole.time_offset(1.0 / r)
}

/// The part of the travel time that all rays of a far camera share, and that their delays leave out so
/// as to keep their digits. It is r + 2 ln r beyond r = 10⁵, and 0 within that.
pub fn shared_delay(camera: &Camera) -> f64 {
    let r = camera.placement().r;
    if r > FAR { r + 2.0 * r.ln() } else { 0.0 }
}

/// The azimuth and the delay of the camera itself, in the terms of a crossing.
pub fn boyer_lindquist(optics: &Optics, clock: Clock) -> Offsets {
    let camera = &optics.camera;
    let (hole, r) = (camera.hole(), camera.placement().r);
    let falling = camera.placement().motion.falls();
    let delay = match clock {
        _ if camera.is_distant() => return Offsets::default(),
        Clock::Travel => -shared_delay(camera),
        Clock::Picture if optics.method == Method::Flat => -r,
        Clock::Picture => -camera_lead(hole, r),
    };
    Offsets { azimuth: if falling { -hole.azimuth_offset(1.0 / r) } else { 0.0 }, delay }
}

/// The same in the coordinates of a ray that starts outward, which are finite at the horizon, and
/// in those of one that starts inward.
pub fn of_legs(optics: &Optics, clock: Clock) -> [Offsets; 2] {
    let camera = &optics.camera;
    if camera.is_distant() {
        return Default::default();
    }
    let (hole, r) = (camera.hole(), camera.placement().r);
    let falling = camera.placement().motion.falls();
    let (twist, lag) = (hole.azimuth_offset(1.0 / r), hole.time_offset(1.0 / r));
    let left_out = if clock == Clock::Travel { shared_delay(camera) + lag } else { lookback(r) };
    let outward = Offsets { azimuth: if falling { 0.0 } else { twist }, delay: r - left_out };
    let inward =
        Offsets { azimuth: outward.azimuth - 2.0 * twist, delay: outward.delay + 2.0 * lag };
    [outward, inward]
}
