//! The edge of the shadow (the critical curve) for a distant observer.
//!
//! No ray is integrated: each point is found by bisection on the closed-form test of a photon's [`Origin`], which is
//! the horizon or the sky. `Optics::distant` supplies a camera at infinity, and M is the hole's mass as a length.

use std::f64::consts::TAU;

use crate::angle::Degrees;
use crate::geodesic::Origin;
use crate::kernel::math::bisect;
use crate::kerr::BlackHole;
use crate::trace::Optics;

/// The outer end of the bisection, in M from the screen's center. Every shadow covers the center, and none reaches
/// this.
const SEARCH_RADIUS: f64 = 8.0;

/// Points of the shadow's edge on Bardeen's screen (the image plane at infinity), to the right and upward in M, as seen
/// at the angle `theta` from the spin axis.
///
/// The points are at equal angles, counterclockwise from the right, and the last repeats the first.
///
/// ```
/// use kerr_render::{angle::Degrees, kerr::BlackHole, trace::shadow};
///
/// let edge = shadow(BlackHole::new(0.0).unwrap(), Degrees(60.0), 9);
/// assert!(edge.iter().all(|[x, y]| (x.hypot(*y) - 27f64.sqrt()).abs() < 1e-12));
/// ```
pub fn shadow(hole: BlackHole, theta: Degrees, points: usize) -> Vec<[f64; 2]> {
    let roll = Degrees(0.0);
    let Some(Optics { camera, .. }) = Optics::distant(hole, theta, roll) else {
        return Vec::new();
    };
    let sides = points.max(2) - 1;
    let point = |index: usize| {
        let (sin, cos) = (TAU * (index % sides) as f64 / sides as f64).sin_cos();
        let radius = bisect(0.0, SEARCH_RADIUS, |b| {
            // A distant camera's view (forward, right, up) through the screen point (x, y) is (1, x, y).
            camera.photon([1.0, b * cos, b * sin]).origin() == Origin::Horizon
        });
        [radius * cos, radius * sin]
    };
    (0..points).map(point).collect()
}
