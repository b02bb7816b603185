//! Where a ray map's azimuths and delays are counted from.
//!
//! The camera's clock is the ingoing one, which is regular at the horizon, and so is a falling
//! camera's azimuth. The disk's are Boyer–Lindquist's.

use super::{Method, Optics};
use crate::camera::Motion;
use crate::geodesic::separated::Offsets;

/// What a crossing's delay leaves out: about the time that light takes from the hole to a camera at
/// this radius, on the camera's ingoing clock.
pub fn lookback(r: f64) -> f64 {
    r + 4.0 * r.ln()
}

/// The azimuth and the delay of the camera itself, in the terms of a crossing.
pub fn boyer_lindquist(optics: &Optics) -> Offsets {
    let hole = optics.camera.hole();
    let r = optics.camera.placement().r;
    let falling = optics.camera.placement().motion == Motion::FreeFall;
    match optics.method {
        _ if optics.camera.is_distant() => Offsets::default(),
        Method::Flat => Offsets { azimuth: 0.0, delay: -r },
        _ => Offsets {
            azimuth: if falling { -hole.azimuth_offset(1.0 / r) } else { 0.0 },
            delay: hole.time_offset(1.0 / r) - lookback(r),
        },
    }
}

/// The same in the coordinates of a ray that starts outward, which are finite at the horizon, and
/// in those of one that starts inward.
pub fn of_legs(optics: &Optics) -> [Offsets; 2] {
    if optics.camera.is_distant() {
        return Default::default();
    }
    let hole = optics.camera.hole();
    let r = optics.camera.placement().r;
    let falling = optics.camera.placement().motion == Motion::FreeFall;
    let (twist, lag) = (hole.azimuth_offset(1.0 / r), hole.time_offset(1.0 / r));
    let outward = Offsets { azimuth: if falling { 0.0 } else { twist }, delay: r - lookback(r) };
    let inward =
        Offsets { azimuth: outward.azimuth - 2.0 * twist, delay: outward.delay + 2.0 * lag };
    [outward, inward]
}
