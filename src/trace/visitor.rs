//! What looks at each step of a ray: the plane, any media, or the pen that draws its path.

use super::Tracer;
use super::map::{MOST_HITS, RayPlanes};
use crate::geodesic::separated::{DU, N_Z, RayStep, Separated, U};
use crate::kerr::GasFlow;
use crate::lanes::{Bundle, Index, Number, inlined, math, record, when};
use crate::matter::{Contact, Hit};

/// One step of a ray.
pub struct Passing<'a, V: Number, const N: usize> {
    pub rays: &'a Separated<V>,
    pub step: &'a RayStep<V, N>,
    /// The lanes that have really taken it.
    pub taken: V::Mask,
    pub slot: Index<V::Single>,
}

impl<V: Number, const N: usize> Passing<'_, V, N> {
    /// The lanes that go through the equatorial plane in it.
    #[inline(always)]
    pub fn crosses(&self) -> V::Mask {
        let [before, after] = [self.step.start[N_Z], self.step.end[N_Z]];
        self.taken & (before.above(0.0) & !after.above(0.0) | before.below(0.0) & !after.below(0.0))
    }

    /// The fraction of it at which they do, their state there, and whether that is a real place: a last step may overshoot
    /// the sky, or the horizon on its way in.
    #[inline(always)]
    pub fn crossing(&self) -> (V, [V; N], V::Mask) {
        let fraction = self.step.curve(N_Z).solve(0.0);
        let y = self.step.at(fraction);
        let sunk = y[DU].above(0.0) & y[U].above(1.0 / self.rays.photon.hole.outer_horizon());
        (fraction, y, y[U].above(0.0) & !sunk)
    }
}

/// Mark its methods `#[inline(always)]`.
pub trait Visitor {
    /// What it keeps for a ray, from one step to the next.
    type Memory<V: Number>: Bundle<V = V>;

    fn begin<V: Number>(&self, zero: V) -> Self::Memory<V>;

    fn visit<V: Number, const N: usize>(
        &mut self,
        memory: Self::Memory<V>,
        passing: &Passing<V, N>,
        map: &mut RayPlanes,
    ) -> Self::Memory<V>;

    /// Is told of the rays that have `ended`, and returns how many hits each has.
    fn end<V: Number>(
        &mut self,
        memory: Self::Memory<V>,
        slot: Index<V::Single>,
        ended: V::Mask,
        map: &mut RayPlanes,
    ) -> V;
}

/// Notes where rays cross the equatorial plane.
#[derive(Clone, Copy)]
pub struct Plane {
    /// The motion of what lies there, if anything does.
    gas: Option<GasFlow>,
    timed: bool,
}

record! {
    pub struct Crossed<V> {
        /// How many hits a ray has so far.
        hits: V,
        /// The fraction of the step at which it made the last, or over 1 if that was in no part of this one.
        fraction: V,
    }
}

impl Plane {
    pub fn new(tracer: &Tracer) -> Self {
        let optics = tracer.optics;
        let is_filled =
            optics.disk.is_some() || optics.volume.is_some_and(|volume| volume.haze.is_some());
        Self { gas: is_filled.then(|| GasFlow::new(optics.camera.hole())), timed: optics.timed }
    }

    #[inline(always)]
    pub fn cross<V: Number, const N: usize>(
        &self,
        hits: V,
        passing: &Passing<V, N>,
        map: &mut RayPlanes,
    ) -> Crossed<V> {
        let mut crossed = Crossed { hits, fraction: hits.splat(2.0) };
        let Some(gas) = self.gas else { return crossed };
        let (&Passing { rays, slot, .. }, crosses) = (passing, passing.crosses());
        when!(crosses => [crossed] {
            let ((fraction, y, is_real), photon) = (passing.crossing(), &rays.photon);
            let is_kept = crosses & is_real & hits.below(MOST_HITS);
            let at = Contact {
                r: y[U].recip(),
                phi: math::principal_angle(rays.chart.azimuth(&y)),
                shift: gas.shift(photon.energy, photon.momentum, y[U], y[DU]),
                delay: if self.timed { rays.chart.delay(&y) } else { hits.zero() },
            };
            put_hit(map, slot, hits, is_kept, at);
            crossed = Crossed { hits: hits + 1.0, fraction }.or_else(is_kept, crossed);
        });
        crossed
    }
}

/// Gives some rays a hit on the plane, which is the first surface, after the `hits` that they have.
#[inline(always)]
pub fn put_hit<V: Number>(
    map: &mut RayPlanes,
    slot: Index<V::Single>,
    hits: V,
    mask: V::Mask,
    at: Contact<V>,
) {
    let zero = slot.0.zero();
    let hit = Hit { surface: zero, at: at.converted(zero, inlined!(|value: V| value.narrow())) };
    map.hits.put(slot, hits.narrow(), V::narrow_mask(mask), hit);
}

impl Visitor for Plane {
    /// The number of hits.
    type Memory<V: Number> = V;

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> V {
        zero
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        hits: V,
        passing: &Passing<V, N>,
        map: &mut RayPlanes,
    ) -> V {
        self.cross(hits, passing, map).hits
    }

    #[inline(always)]
    fn end<V: Number>(&mut self, hits: V, _: Index<V::Single>, _: V::Mask, _: &mut RayPlanes) -> V {
        hits
    }
}
