//! The edge of the shadow for a distant observer, from the classifier alone.

use std::f64::consts::TAU;

use crate::angle::Degrees;
use crate::geodesic::Origin;
use crate::kernel::math::bisect;
use crate::kerr::BlackHole;
use crate::trace::Optics;

/// No shadow reaches this far from the middle of the screen, in M. Every one covers that middle.
const SEARCH_RADIUS: f64 = 8.0;

/// Points of the shadow's edge on Bardeen's screen, to the right and upward in M. They are at even angles, counterclockwise
/// from the right, and the last is the first again.
///
/// ```
/// use kerr_render::{angle::Degrees, kerr::BlackHole, trace::shadow};
///
/// let edge = shadow(BlackHole::new(0.0).unwrap(), Degrees(60.0), 9);
/// assert!(edge.iter().all(|[x, y]| (x.hypot(*y) - 27f64.sqrt()).abs() < 1e-12));
/// ```
pub fn shadow(hole: BlackHole, theta: Degrees, points: usize) -> Vec<[f64; 2]> {
    let Some(Optics { camera, .. }) = Optics::distant(hole, theta, Degrees(0.0)) else {
        return Vec::new();
    };
    let sides = points.max(2) - 1;
    let point = |index: usize| {
        let (sin, cos) = (TAU * (index % sides) as f64 / sides as f64).sin_cos();
        let radius = bisect(0.0, SEARCH_RADIUS, |b| {
            camera.photon([1.0, b * cos, b * sin]).origin() == Origin::Horizon
        });
        [radius * cos, radius * sin]
    };
    (0..points).map(point).collect()
}
