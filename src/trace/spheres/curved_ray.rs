//! One step of an exact ray, as a course past the objects.

use super::{ParametricRay, Sphere};
use crate::geodesic::{DenseStep, RayPoint};
use crate::kernel::{Real, math};

/// A course begins this part of a step early, so that rounding cannot drop a meeting between two.
const OVERLAP: f64 = 0.005;
/// A pose is right out to this many times a ball's r, and in to this many times the horizon's.
const MAX_RADIUS_RATIO: f64 = 20.0;
const MIN_HORIZON_RATIO: f64 = 1.03;

/// Its parameter is the fraction of the step.
pub struct CurvedRay<'a, V> {
    step: &'a DenseStep<V>,
    /// How far the ray had turned about the hole before it, and how far it turns.
    start_angle: V,
    pub step_angle: V,
    bounds: [[V; 2]; 2],
    horizon: f64,
}

impl<'a, V: Real> CurvedRay<'a, V> {
    #[inline(always)]
    pub fn new(step: &'a DenseStep<V>, start_angle: V, horizon: f64) -> Self {
        Self {
            step,
            start_angle,
            step_angle: step.sweep_rate * step.length,
            bounds: step.bounds(),
            horizon,
        }
    }
}

impl<V: Real> ParametricRay<V> for CurvedRay<'_, V> {
    #[inline(always)]
    fn span(&self) -> [V; 2] {
        [V::flag(self.start_angle.above(0.0)) * -OVERLAP, self.start_angle.one()]
    }

    #[inline(always)]
    fn energy_and_momentum(&self) -> [V; 2] {
        [self.step.energy, self.step.angular_momentum]
    }

    #[inline(always)]
    fn may_pass_within(&self, ball: &Sphere<V>, distance: V) -> V::Mask {
        let [[outermost, innermost], [lowest, highest]] = self.bounds;
        // A stride that begins just past a meeting may still have to note it.
        let distance = distance + ball.r * (OVERLAP * 2.0);
        let is_at_radius = (outermost * (ball.r - distance)).at_least(0.0).below(1.0)
            & (innermost * (ball.r + distance)).above(1.0);
        is_at_radius
            & (lowest * ball.r - ball.height).max(ball.height - highest * ball.r).lt(distance * 2.0)
    }

    #[inline(always)]
    fn initial_guess(&self, ball: &Sphere<V>) -> V {
        let [from, to] = self.step.u_at_ends();
        (ball.r.recip() - from) / math::copy_sign((to - from).abs().at_least(1e-20), to - from)
    }

    #[inline(always)]
    fn point(&self, at: V, ball: &Sphere<V>) -> RayPoint<V> {
        self.step.point(
            at,
            [
                (ball.r * MAX_RADIUS_RATIO).recip(),
                at.splat(1.0 / (MIN_HORIZON_RATIO * self.horizon)),
            ],
        )
    }

    /// In flat space a pose is a sinusoid of Mino time, and this is exact.
    #[inline(always)]
    fn step_to_root(&self, value: V, rate: V) -> V {
        math::approx_atan2(-value * self.step.sweep_rate, rate) / self.step_angle.at_least(1e-20)
    }

    #[inline(always)]
    fn winding(&self, at: V) -> [V; 2] {
        [
            self.step_angle.mul_add(at, self.start_angle),
            self.step.energy.abs() / self.step.sweep_rate,
        ]
    }
}
