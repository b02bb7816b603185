//! A straight ray, as a course past the objects.

use super::map::RayPlanes;
use super::roster::Roster;
use super::solids::{Ball, Course, Meeting, NEVER};
use super::{Encounter, Solids};
use crate::geodesic::Pose;
use crate::lanes::{Bundle, Real, Vector, record, repeat};

record! {
    /// Its parameter is the length from its point that is nearest to the hole.
    pub struct Line<V> {
        nearest: Vector<V>,
        direction: Vector<V>,
        span: [V; 2],
        /// The delay at that point.
        passed: V,
        constants: [V; 2],
    }
}

impl<V: Real> Line<V> {
    /// Notes the objects that it passes, of which those beyond a `crossing` are behind a hit. Returns the link to the last.
    #[inline(always)]
    pub fn pass(
        &self,
        solids: &Solids,
        lead: f64,
        crossing: V,
        live: V::Mask,
        map: &mut RayPlanes,
    ) -> V {
        let zero = crossing.zero();
        let (mut link, mut left) = (zero, V::flag(live));
        let mut last = Meeting { at: zero - NEVER, object: zero - 1.0, angle: zero };
        let mut among = Roster::all(zero);
        repeat!(while left.above(0.0) => [link, left, last, among] {
            let (at, encounter, count, met) = solids.next(self, (last, among), lead, left.above(0.0));
            among = met;
            link = map.encounters.add(link, count.is_set(), Encounter { hits: V::flag(crossing.lt(at)), ..encounter });
            (left, last) = (count - 1.0, Meeting { at, object: encounter.object, angle: encounter.angle });
        });
        link
    }
}

impl<V: Real> Course<V> for Line<V> {
    #[inline(always)]
    fn span(&self) -> [V; 2] {
        self.span
    }

    #[inline(always)]
    fn constants(&self) -> [V; 2] {
        self.constants
    }

    #[inline(always)]
    fn may_near(&self, ball: &Ball<V>, distance: V) -> V::Mask {
        self.nearest.length().lt(ball.r + distance)
    }

    #[inline(always)]
    fn guess(&self, ball: &Ball<V>) -> V {
        ball.r.zero()
    }

    #[inline(always)]
    fn pose(&self, at: V, _: &Ball<V>) -> Pose<V> {
        let (place, zero, one) = (self.nearest.plus(self.direction, at), at.zero(), at.one());
        Pose {
            place,
            u: one,
            turn: zero,
            velocity: self.direction,
            du: zero,
            delay: at + self.passed,
            lag: one,
        }
    }

    #[inline(always)]
    fn to_root(&self, value: V, rate: V) -> V {
        -value / rate
    }

    /// It sweeps no more than the diameter that this is the chord of.
    #[inline(always)]
    fn winding(&self, at: V) -> [V; 2] {
        [at.splat(2.0), at.zero()]
    }
}
