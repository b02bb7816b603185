//! A straight ray, as a course past the objects.

use super::candidate_mask::CandidateMask;
use super::{ApproachKey, NO_APPROACH, ParametricRay, Sphere};
use crate::geodesic::RayPoint;
use crate::kernel::{Bundle, Real, Vector, record, repeat};
use crate::trace::ray_map::buffers::RayMapBuffers;
use crate::trace::{ClosestApproach, Spheres};

record! {
    /// Its parameter is the length from its point that is nearest to the hole.
    pub struct StraightRay<V> {
        nearest: Vector<V>,
        direction: Vector<V>,
        span: [V; 2],
        /// The delay at that point.
        delay_at_nearest: V,
        energy_and_momentum: [V; 2],
    }
}

impl<V: Real> StraightRay<V> {
    /// Notes the objects that it passes, of which those beyond a `crossing` are behind a hit. Returns the link to the last.
    #[inline(always)]
    pub fn record_approaches(
        &self,
        solids: &Spheres,
        lead: f64,
        crossing: V,
        live: V::Mask,
        map: &mut RayMapBuffers,
    ) -> V {
        let zero = crossing.zero();
        let (mut link, mut left) = (zero, V::flag(live));
        let mut last =
            ApproachKey { parameter: zero - NO_APPROACH, object: zero - 1.0, swept_angle: zero };
        let mut among = CandidateMask::all(zero);
        repeat!(while left.above(0.0) => [link, left, last, among] {
            let (parameter, encounter, count, met) = solids.next_approach(self, (last, among), lead, left.above(0.0));
            among = met;
            link = map.approaches.add(link, count.is_set(), ClosestApproach { hits_in_front: V::flag(crossing.lt(parameter)), ..encounter });
            (left, last) = (count - 1.0, ApproachKey { parameter, object: encounter.object, swept_angle: encounter.swept_angle });
        });
        link
    }
}

impl<V: Real> ParametricRay<V> for StraightRay<V> {
    #[inline(always)]
    fn span(&self) -> [V; 2] {
        self.span
    }

    #[inline(always)]
    fn energy_and_momentum(&self) -> [V; 2] {
        self.energy_and_momentum
    }

    #[inline(always)]
    fn may_pass_within(&self, ball: &Sphere<V>, distance: V) -> V::Mask {
        self.nearest.length().lt(ball.r + distance)
    }

    #[inline(always)]
    fn initial_guess(&self, ball: &Sphere<V>) -> V {
        ball.r.zero()
    }

    #[inline(always)]
    fn point(&self, at: V, _: &Sphere<V>) -> RayPoint<V> {
        let (position, zero, one) =
            (self.nearest.add_scaled(self.direction, at), at.zero(), at.one());
        RayPoint {
            position,
            u: one,
            twist: zero,
            velocity: self.direction,
            du: zero,
            delay: at + self.delay_at_nearest,
            scaled_delay_rate: one,
        }
    }

    #[inline(always)]
    fn step_to_root(&self, value: V, rate: V) -> V {
        -value / rate
    }

    /// It sweeps no more than the diameter that this is the chord of.
    #[inline(always)]
    fn winding(&self, at: V) -> [V; 2] {
        [at.splat(2.0), at.zero()]
    }
}
