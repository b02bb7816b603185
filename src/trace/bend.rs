//! One step of an exact ray, as a course past the objects.

use super::solids::{Ball, Course};
use crate::geodesic::{Pose, Stride};
use crate::lanes::{Real, math};

/// A course begins this part of a step early, so that rounding cannot drop a meeting between two.
const OVERLAP: f64 = 0.005;
/// A pose is right out to this many times a ball's r, and in to this many times the horizon's.
const FARTHEST: f64 = 20.0;
const DEEPEST: f64 = 1.03;

/// Its parameter is the fraction of the step.
pub struct Bend<'a, V> {
    stride: &'a Stride<V>,
    /// How far the ray had turned about the hole before it, and how far it turns.
    angle: V,
    pub turn: V,
    ranges: [[V; 2]; 2],
    horizon: f64,
}

impl<'a, V: Real> Bend<'a, V> {
    #[inline(always)]
    pub fn new(stride: &'a Stride<V>, angle: V, horizon: f64) -> Self {
        Self {
            stride,
            angle,
            turn: stride.frequency * stride.length,
            ranges: stride.ranges(),
            horizon,
        }
    }
}

impl<V: Real> Course<V> for Bend<'_, V> {
    #[inline(always)]
    fn span(&self) -> [V; 2] {
        [V::flag(self.angle.above(0.0)) * -OVERLAP, self.angle.one()]
    }

    #[inline(always)]
    fn constants(&self) -> [V; 2] {
        [self.stride.energy, self.stride.momentum]
    }

    #[inline(always)]
    fn may_near(&self, ball: &Ball<V>, distance: V) -> V::Mask {
        let [[outermost, innermost], [lowest, highest]] = self.ranges;
        // A stride that begins just past a meeting may still have to note it.
        let distance = distance + ball.r * (OVERLAP * 2.0);
        let is_at_radius = (outermost * (ball.r - distance)).at_least(0.0).below(1.0)
            & (innermost * (ball.r + distance)).above(1.0);
        is_at_radius
            & (lowest * ball.r - ball.height).max(ball.height - highest * ball.r).lt(distance * 2.0)
    }

    #[inline(always)]
    fn guess(&self, ball: &Ball<V>) -> V {
        let [from, to] = self.stride.ends();
        (ball.r.recip() - from) / math::signed((to - from).abs().at_least(1e-20), to - from)
    }

    #[inline(always)]
    fn pose(&self, at: V, ball: &Ball<V>) -> Pose<V> {
        self.stride
            .pose(at, [(ball.r * FARTHEST).recip(), at.splat(1.0 / (DEEPEST * self.horizon))])
    }

    /// In flat space a pose is a sinusoid of Mino time, and this is exact.
    #[inline(always)]
    fn to_root(&self, value: V, rate: V) -> V {
        math::rough_atan2(-value * self.stride.frequency, rate) / self.turn.at_least(1e-20)
    }

    #[inline(always)]
    fn winding(&self, at: V) -> [V; 2] {
        [self.turn.mul_add(at, self.angle), self.stride.energy.abs() / self.stride.frequency]
    }
}
