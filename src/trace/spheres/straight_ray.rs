//! A ray of flat space, as a [`ParametricRay`] along which to search for objects, which are spheres.
//!
//! An *approach* is where the ray enters a sphere, or passes nearest to it. A *delay* is how long ago the light left a
//! point. `V` has one ray per SIMD lane (see [`crate::kernel`]), `repeat!` is its `while`, and a `flag` is 1 or 0.

use super::candidate_mask::CandidateMask;
use super::{ApproachKey, NO_APPROACH, ParametricRay, Sphere, Spheres};
use crate::geodesic::RayPoint;
use crate::kernel::{Bundle as _, Real, Vector, record, repeat};
use crate::trace::ClosestApproach;
use crate::trace::ray_map::buffers::RayMapBuffers;

record! {
    /// A straight ray, in the hole's frame. Its parameter is the signed distance from `nearest`, in M.
    pub struct StraightRay<V> {
        /// The point of the line that is nearest to the hole.
        nearest: Vector<V>,
        /// The unit direction, away from the camera.
        direction: Vector<V>,
        /// The parameter at the camera, and at the ray's end.
        span: [V; 2],
        /// How long ago the light passed `nearest`.
        delay_at_nearest: V,
        /// The photon's energy E and its angular momentum L about the spin axis.
        energy_and_momentum: [V; 2],
    }
}

impl<V: Real> StraightRay<V> {
    /// Adds the ray's approaches to its linked list in the results, `map`, nearest first. Returns the link to the
    /// farthest, or 0.
    ///
    /// `crossing` is the parameter of the ray's hit on the equatorial plane, or [`NO_APPROACH`] if it has none.
    /// `delay_offset` is how much greater its delays are than those from the picture's time.
    #[inline(always)]
    pub fn record_approaches(
        &self,
        spheres: &Spheres,
        delay_offset: f64,
        crossing: V,
        active: V::Mask,
        map: &mut RayMapBuffers,
    ) -> V {
        let zero = crossing.zero();
        let (mut link, mut remaining) = (zero, V::flag(active));
        // Each search resumes after the `last` approach, and gives the `count` and the set of spheres still ahead.
        let mut last =
            ApproachKey { parameter: zero - NO_APPROACH, object: zero - 1.0, swept_angle: zero };
        let mut candidates = CandidateMask::all(zero);
        repeat!(while remaining.above(0.0) => [link, remaining, last, candidates] {
            let (parameter, approach, count, approached) =
                spheres.next_approach(self, (last, candidates), delay_offset, remaining.above(0.0));
            candidates = approached;
            let hits_in_front = V::flag(crossing.lt(parameter));
            link = map.approaches.add(link, count.is_set(), ClosestApproach { hits_in_front, ..approach });
            remaining = count - 1.0;
            last = ApproachKey { parameter, object: approach.object, swept_angle: approach.swept_angle };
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
    fn may_pass_within(&self, sphere: &Sphere<V>, distance: V) -> V::Mask {
        self.nearest.length().lt(sphere.r + distance)
    }

    #[inline(always)]
    fn initial_guess(&self, sphere: &Sphere<V>) -> V {
        sphere.r.zero()
    }

    #[inline(always)]
    fn point(&self, parameter: V, _: &Sphere<V>) -> RayPoint<V> {
        let (position, zero, one) =
            (self.nearest.add_scaled(self.direction, parameter), parameter.zero(), parameter.one());
        // The homogeneous weight `u` is a constant 1, and there is no `twist` about the spin axis.
        RayPoint {
            position,
            u: one,
            twist: zero,
            velocity: self.direction,
            du: zero,
            delay: parameter + self.delay_at_nearest,
            scaled_delay_rate: one,
        }
    }

    #[inline(always)]
    fn step_to_root(&self, value: V, rate: V) -> V {
        -value / rate
    }

    /// The angle swept around the hole, and 1/b for the bending, which is 0. The angle is a constant 2: the search
    /// takes it as a chord of the unit circle to bound its distance from the camera, and none is longer.
    #[inline(always)]
    fn winding(&self, parameter: V) -> [V; 2] {
        [parameter.splat(2.0), parameter.zero()]
    }
}
