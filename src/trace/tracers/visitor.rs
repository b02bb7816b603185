//! What looks at each step of a ray: the plane, any media, or the pen that draws its path.

use crate::geodesic::separated::{DU, N_Z, RayEquations, RayStep, U};
use crate::kernel::{Bundle, Index, Number, inlined, math, record, when};
use crate::kerr::GasFlow;
use crate::matter::{Hit, SurfacePoint};
use crate::trace::Tracer;
use crate::trace::ray_map::buffers::{MAX_HITS, RayMapBuffers};

/// One step of a ray.
pub struct StepAttempt<'a, V: Number, const N: usize> {
    pub equations: &'a RayEquations<V>,
    pub step: &'a RayStep<V, N>,
    /// The lanes that have really taken it.
    pub accepted: V::Mask,
    pub slot: Index<V::Single>,
}

impl<V: Number, const N: usize> StepAttempt<'_, V, N> {
    /// The lanes that go through the equatorial plane in it.
    #[inline(always)]
    pub fn crosses_plane(&self) -> V::Mask {
        let [before, after] = [self.step.start[N_Z], self.step.end[N_Z]];
        self.accepted
            & (before.above(0.0) & !after.above(0.0) | before.below(0.0) & !after.below(0.0))
    }

    /// The fraction of it at which they do, their state there, and whether that is a real place: a last step may overshoot
    /// the sky, or the horizon on its way in.
    #[inline(always)]
    pub fn plane_crossing(&self) -> (V, [V; N], V::Mask) {
        let fraction = self.step.interpolant(N_Z).solve(0.0);
        let y = self.step.at(fraction);
        let sunk = y[DU].above(0.0) & y[U].above(1.0 / self.equations.photon.hole.outer_horizon());
        (fraction, y, y[U].above(0.0) & !sunk)
    }
}

/// Mark its methods `#[inline(always)]`.
pub trait StepVisitor {
    /// What it keeps for a ray, from one step to the next.
    type State<V: Number>: Bundle<V = V>;

    fn begin<V: Number>(&self, zero: V) -> Self::State<V>;

    fn visit<V: Number, const N: usize>(
        &mut self,
        memory: Self::State<V>,
        passing: &StepAttempt<V, N>,
        map: &mut RayMapBuffers,
    ) -> Self::State<V>;

    /// Is told of the rays that have `ended`, and returns how many hits each has.
    fn end<V: Number>(
        &mut self,
        memory: Self::State<V>,
        slot: Index<V::Single>,
        ended: V::Mask,
        map: &mut RayMapBuffers,
    ) -> V;
}

/// Notes where rays cross the equatorial plane.
#[derive(Clone, Copy)]
pub struct CrossingRecorder {
    /// The motion of what lies there, if anything does.
    gas: Option<GasFlow>,
    timed: bool,
}

record! {
    pub struct CrossingResult<V> {
        /// How many hits a ray has so far.
        hit_count: V,
        /// The fraction of the step at which it made the last, or over 1 if that was in no part of this one.
        fraction: V,
    }
}

impl CrossingRecorder {
    pub fn new(tracer: &Tracer) -> Self {
        let optics = tracer.optics;
        let is_filled = optics.disk.is_some()
            || optics.volume.is_some_and(|volume| volume.flat_extent.is_some());
        Self { gas: is_filled.then(|| GasFlow::new(optics.camera.hole())), timed: optics.timed }
    }

    #[inline(always)]
    pub fn record_crossing<V: Number, const N: usize>(
        &self,
        hit_count: V,
        passing: &StepAttempt<V, N>,
        map: &mut RayMapBuffers,
    ) -> CrossingResult<V> {
        let mut crossed = CrossingResult { hit_count, fraction: hit_count.splat(2.0) };
        let Some(gas) = self.gas else { return crossed };
        let (&StepAttempt { equations, slot, .. }, crosses) = (passing, passing.crosses_plane());
        when!(crosses => [crossed] {
            let ((fraction, y, is_real), photon) = (passing.plane_crossing(), &equations.photon);
            let is_kept = crosses & is_real & hit_count.below(MAX_HITS);
            let at = SurfacePoint {
                r: y[U].recip(),
                phi: math::principal_angle(equations.chart.azimuth(&y)),
                shift: gas.shift(photon.energy, photon.momentum, y[U], y[DU]),
                delay: if self.timed { equations.chart.delay(&y) } else { hit_count.zero() },
            };
            store_hit(map, slot, hit_count, is_kept, at);
            crossed = CrossingResult { hit_count: hit_count + 1.0, fraction }.if_else(is_kept, crossed);
        });
        crossed
    }
}

/// Gives some rays a hit on the plane, which is the first surface, after the `hits` that they have.
#[inline(always)]
pub fn store_hit<V: Number>(
    map: &mut RayMapBuffers,
    slot: Index<V::Single>,
    hits: V,
    mask: V::Mask,
    at: SurfacePoint<V>,
) {
    let zero = slot.0.zero();
    let hit = Hit { surface: zero, point: at.map_into(zero, inlined!(|value: V| value.narrow())) };
    map.hits.put(slot, hits.narrow(), V::narrow_mask(mask), hit);
}

impl StepVisitor for CrossingRecorder {
    /// The number of hits.
    type State<V: Number> = V;

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> V {
        zero
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        hits: V,
        passing: &StepAttempt<V, N>,
        map: &mut RayMapBuffers,
    ) -> V {
        self.record_crossing(hits, passing, map).hit_count
    }

    #[inline(always)]
    fn end<V: Number>(
        &mut self,
        hits: V,
        _: Index<V::Single>,
        _: V::Mask,
        _: &mut RayMapBuffers,
    ) -> V {
        hits
    }
}
