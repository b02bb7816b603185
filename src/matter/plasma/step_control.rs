//! The step sizes for ray marching through a plasma.
//!
//! Each thing that must be resolved gives a *rate*, in steps per unit of Mino time (the ray's parameter), and the step
//! is one over the combined rate. This module has the rate for the ray's own geometry. The *gap* is 1 − r₊/r, the
//! relative distance from the horizon. A segment is one step. Its `u` is 1/r, `du` is its derivative along the ray from
//! the camera, and `sweep_rate` is the ray's angular speed about the hole. In this [compute-kernel](crate::kernel)
//! code, the type `V` is one float per SIMD lane.

use crate::geodesic::RaySegment;
use crate::kernel::{Number, Vector};

/// The steps per unit of optical depth.
pub const STEPS_PER_OPTICAL_DEPTH: f64 = 3.0;

/// How finely one model of plasma needs a ray's geometry to be resolved.
pub struct PlasmaStepControl {
    /// The steps per unit of ln r.
    pub per_ln_r: f64,
    /// The steps per unit of the gap's logarithm.
    pub per_ln_gap: f64,
    /// The steps per radian that the ray sweeps about the hole.
    pub per_radian: f64,
    /// The gap at which the plasma ends.
    pub min_gap: f64,
}

impl PlasmaStepControl {
    /// The steps per unit of Mino time that the ray's geometry needs.
    #[inline(always)]
    pub fn step_rate<V: Number>(&self, segment: &RaySegment<V>, r: V, gap: V) -> V {
        let radial = r * self.per_ln_r + gap.at_least(self.min_gap).recip() * self.per_ln_gap;
        Vector([segment.du * radial, segment.sweep_rate * self.per_radian]).length()
    }

    /// Whether the ray, traced from the camera, is moving inward within the least gap.
    #[inline(always)]
    pub fn has_reached_horizon<V: Number>(&self, segment: &RaySegment<V>, gap: V) -> V::Mask {
        gap.below(self.min_gap) & segment.du.above(0.0)
    }

    /// The next step in Mino time, given the combined `rate`. A ray that has reached the horizon, or is leaving beyond
    /// `max_radius`, meets no more plasma and goes on a radian at a time.
    #[inline(always)]
    pub fn step_size<V: Number>(
        &self,
        segment: &RaySegment<V>,
        [rate, gap]: [V; 2],
        max_radius: f64,
    ) -> V {
        let has_left = segment.u.below(1.0 / max_radius) & segment.du.below(0.0);
        V::select(self.has_reached_horizon(segment, gap) | has_left, segment.sweep_rate, rate)
            .recip()
    }
}
