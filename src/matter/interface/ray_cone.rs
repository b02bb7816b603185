//! An estimate of the width of a *beam*, a ray with its pixel's footprint, for a medium's level of detail.
//!
//! Surfaces take their footprints from the differentials of neighboring rays. A medium is shaded while its ray is still
//! being traced, so it has no neighbors to ask. It uses a ray cone, widened by our own approximation of how lensing
//! spreads rays. In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane.

use std::f64::consts::{LOG2_E, PI};

use crate::geodesic::RaySegment;
use crate::kernel::{Real, math};

/// The weight of the exponential term in [`lensing_divergence`], which takes over once rays wind around the hole.
const WINDING_GROWTH: f64 = 1.0 / 18.0;

/// The cone of one frame's beams.
#[derive(Clone, Copy)]
pub struct RayCone {
    /// The camera's radius, in units of the hole's mass M. It is infinite for a distant observer.
    pub camera_r: f64,
    /// The approximate width of a pixel at the hole's distance, in M.
    pub pixel_length: f64,
    /// The width of the finest detail that media should show, in pixels.
    pub width_in_pixels: f64,
}

impl RayCone {
    /// The approximate distance in M from the camera to a ray-marching step at radius `r`, by the law of cosines in
    /// flat space.
    #[inline(always)]
    pub fn camera_distance<V: Real>(&self, segment: &RaySegment<V>, r: V) -> V {
        let (angle, camera_r) = (segment.swept_angle.at_most(PI), self.camera_r.min(1e15));
        // The series for 2 sin(angle/2).
        let chord = angle * math::polynomial(angle.square(), &[1.0, -1.0 / 24.0, 1.0 / 1920.0]);
        ((r - camera_r).square() + chord.square() * r * camera_r).sqrt()
    }

    /// The beam's approximate full widths at a ray-marching segment, in M: normal to the ray's orbital plane, and
    /// within that plane, where lensing has widened it.
    #[inline(always)]
    pub fn widths<V: Real>(&self, segment: &RaySegment<V>, r: V) -> [V; 2] {
        // `energy` is the photon's at infinity, and is 1 at the camera. Light that reaches the camera blueshifted is
        // squeezed by aberration into fewer pixels.
        let width_at_hole = segment.energy.abs().clamped(0.05, 5.0).recip()
            * (self.pixel_length * self.width_in_pixels);
        let unlensed = if self.camera_r.is_infinite() {
            width_at_hole
        } else {
            self.camera_distance(segment, r) * width_at_hole * (1.0 / self.camera_r)
        };
        // A ray's slope is its angle to the circles around the hole. For a straight ray that changes by just the angle
        // that the ray has swept about the hole since the camera, so any more sweep is deflection. `sweep_rate` and
        // `du` are the rates of that angle and of 1/r, in Mino time, the parameter along a ray.
        let camera_sine =
            (segment.sweep_rate / segment.energy.abs() * (1.0 / self.camera_r)).at_most(1.0);
        let camera_slope = math::approx_atan2((-camera_sine.square() + 1.0).sqrt(), camera_sine);
        let slope = math::approx_atan2(segment.du * r, segment.sweep_rate);
        let deflection = (segment.swept_angle - (camera_slope - slope)).at_least(0.0).at_most(20.0);
        [unlensed, (lensing_divergence(deflection) * r).mul_add(width_at_hole, unlensed)]
    }
}

/// The angle by which two rays diverge, per M between them, once they have been deflected by α radians.
///
/// In the weak field α = 4/b for an impact parameter b, so this is α²/4. Near the photon orbit it grows as e^α.
#[inline(always)]
pub fn lensing_divergence<V: Real>(deflection: V) -> V {
    deflection.square() * 0.25 * (math::approx_exp2(deflection * LOG2_E) * WINDING_GROWTH + 1.0)
}
