//! How long the pieces of a ray are in a plasma.

use crate::geodesic::RaySegment;
use crate::kernel::{Number, Vector};

/// The pieces to a unit of optical depth.
pub const STEPS_PER_OPTICAL_DEPTH: f64 = 3.0;

/// The pieces to a unit of ln r, of the logarithm of the height over the horizon, and of the angle about the hole.
pub struct PlasmaStepControl {
    pub per_ln_r: f64,
    pub per_ln_gap: f64,
    pub per_radian: f64,
    /// The path ends this near the horizon. A gap is in parts of r.
    pub min_gap: f64,
}

impl PlasmaStepControl {
    /// How many pieces a unit of Mino time needs for the ray's course.
    #[inline(always)]
    pub fn step_rate<V: Number>(&self, piece: &RaySegment<V>, r: V, gap: V) -> V {
        let radial = r * self.per_ln_r + gap.at_least(self.min_gap).recip() * self.per_ln_gap;
        Vector([piece.du * radial, piece.sweep_rate * self.per_radian]).length()
    }

    #[inline(always)]
    pub fn has_reached_horizon<V: Number>(&self, piece: &RaySegment<V>, gap: V) -> V::Mask {
        gap.below(self.min_gap) & piece.du.above(0.0)
    }

    /// The length of the next piece, given their `rate`. A ray that has sunk, or that has left the `outermost` radius
    /// behind, meets no more plasma and goes on a radian at a time.
    #[inline(always)]
    pub fn step_size<V: Number>(
        &self,
        piece: &RaySegment<V>,
        [rate, gap]: [V; 2],
        outermost: f64,
    ) -> V {
        let has_left = piece.u.below(1.0 / outermost) & piece.du.below(0.0);
        V::select(self.has_reached_horizon(piece, gap) | has_left, piece.sweep_rate, rate).recip()
    }
}
