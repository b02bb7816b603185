//! How wide a beam has grown where it meets a medium. Its neighbors cannot say, since it is still being traced.

use std::f64::consts::{LOG2_E, PI};

use crate::geodesic::RaySegment;
use crate::kernel::{Real, math};

/// Rays that are bent by α part by α²/4 for each M between them, and once they go around the hole by this
/// part of e^α times more.
const WINDING_GROWTH: f64 = 1.0 / 18.0;

/// How the rays of a picture spread out.
#[derive(Clone, Copy)]
pub struct RayCone {
    pub camera_r: f64,
    /// About how wide a pixel is at the hole, and a beam in pixels.
    pub pixel_length: f64,
    pub width_in_pixels: f64,
}

impl RayCone {
    /// About how far a piece is from the camera.
    #[inline(always)]
    pub fn camera_distance<V: Real>(&self, piece: &RaySegment<V>, r: V) -> V {
        let (angle, camera_r) = (piece.swept_angle.at_most(PI), self.camera_r.min(1e15));
        let chord = angle * math::polynomial(angle.square(), &[1.0, -1.0 / 24.0, 1.0 / 1920.0]);
        ((r - camera_r).square() + chord.square() * r * camera_r).sqrt()
    }

    /// About how wide a beam is here: across the plane of its orbit, and in that plane, where
    /// lensing has fanned it out.
    #[inline(always)]
    pub fn widths<V: Real>(&self, piece: &RaySegment<V>, r: V) -> [V; 2] {
        // Light that reaches the camera blueshifted has been squeezed into fewer pixels.
        let width = piece.energy.abs().clamped(0.05, 5.0).recip()
            * (self.pixel_length * self.width_in_pixels);
        let straight = if self.camera_r.is_infinite() {
            width
        } else {
            self.camera_distance(piece, r) * width * (1.0 / self.camera_r)
        };
        // A straight ray's slope to the circles around the hole changes by just the angle that it sweeps.
        let sideways = (piece.sweep_rate / piece.energy.abs() * (1.0 / self.camera_r)).at_most(1.0);
        let first = math::approx_atan2((-sideways.square() + 1.0).sqrt(), sideways);
        let slope = math::approx_atan2(piece.du * r, piece.sweep_rate);
        let bent = (piece.swept_angle - (first - slope)).at_least(0.0).at_most(20.0);
        [straight, (lensing_divergence(bent) * r).mul_add(width, straight)]
    }
}

/// The angle by which rays have parted, for each M that was between them, once they are bent by this angle.
#[inline(always)]
pub fn lensing_divergence<V: Real>(bent: V) -> V {
    bent.square() * 0.25 * (math::approx_exp2(bent * LOG2_E) * WINDING_GROWTH + 1.0)
}
