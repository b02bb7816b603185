//! `tracer = "kerr"`: the separated equations.
//!
//! Each ray gets the tolerance that it needs, which is tighter near the critical curve and in a
//! narrow field. Those whose tolerance `f32` can meet are traced in it, and the rest again in `f64`.

use super::map::{End, RayPlanes};
use super::march::March;
use super::precision::Tolerance;
use super::run::Run;
use super::visitor::{Passing, Plane, Visitor};
use super::{Aim, Aims, Optics, Tracer, aside, clock};
use crate::geodesic::separated::{self, Offsets, TIMED, UNTIMED};
use crate::lanes::{Bundle, Index, Item, Number, Planes, RayKernel, gpu, inlined};

pub fn trace(tracer: &Tracer, aims: &Aims, map: &mut RayPlanes) {
    let plane = Plane::new(tracer);
    if let Some(mut polarimeter) = tracer.polarimeter {
        follow_all::<_, TIMED>(tracer, aims, map, &mut polarimeter);
    } else if tracer.marches() || tracer.solids.is_some() {
        follow_all::<_, TIMED>(tracer, aims, map, &mut March::new(tracer));
    } else if tracer.optics.timed {
        follow_all::<_, TIMED>(tracer, aims, map, &mut { plane });
    } else {
        follow_all::<_, UNTIMED>(tracer, aims, map, &mut { plane });
    }
}

/// Follows each ray in the precision that it needs, and in `f32` with `N` variables.
fn follow_all<S: Visitor, const N: usize>(
    tracer: &Tracer,
    aims: &Aims,
    map: &mut RayPlanes,
    visitor: &mut S,
) {
    let mut deferred = None;
    if tracer.suits_single() {
        let mut follow = Follow::<S, N>::new(tracer, aims, map, visitor);
        follow.launch_single(aims.queue.len(), tracer.instructions);
        deferred = Some(Aims { origin: aims.origin, queue: follow.deferred });
    }
    let aims = deferred.as_ref().unwrap_or(aims);
    if gpu::lacks_doubles() {
        aside::trace(tracer, aims, map);
    } else if !aims.queue.is_empty() {
        Follow::<S, TIMED>::new(tracer, aims, map, visitor)
            .launch_double(aims.queue.len(), tracer.instructions);
    }
}

/// Follows a ray to its end with `N` variables, and shows each step to a visitor.
pub struct Follow<'a, S, const N: usize> {
    optics: &'a Optics,
    aims: &'a Aims,
    map: &'a mut RayPlanes,
    visitor: &'a mut S,
    /// The rays that need more precision than the lanes have.
    deferred: Planes<Aim>,
    offsets: [Offsets; 2],
    tolerance: Tolerance,
    /// The u of the deepest thing that may glow in the way of a ray from the horizon.
    pub deepest: Option<f64>,
}

impl<'a, S: Visitor, const N: usize> Follow<'a, S, N> {
    pub fn new(
        tracer: &Tracer<'a>,
        aims: &'a Aims,
        map: &'a mut RayPlanes,
        visitor: &'a mut S,
    ) -> Self {
        let optics = tracer.optics;
        Self {
            optics,
            aims,
            map,
            visitor,
            deferred: Planes::default(),
            offsets: clock::of_legs(optics, tracer.clock),
            tolerance: Tolerance::new(optics, tracer.for_picture),
            deepest: optics
                .extent()
                .map(|extent| extent.inner)
                .into_iter()
                .chain(tracer.solids.map(|solids| solids.innermost))
                .reduce(f64::min)
                .map(f64::recip),
        }
    }
}

impl<S: Visitor, const N: usize> RayKernel for Follow<'_, S, N> {
    fn is_slow(&self) -> bool {
        self.optics.volume.is_some()
    }

    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let aim = self.aims.queue.get(item);
        let photon = self.optics.camera.photon(self.aims.view::<V>(self.optics, aim.place));
        let run = Run::new(photon, &self.tolerance, (item, aim), &mut self.deferred);
        let (slot, from_sky, zero) = (Index(aim.slot), run.from_sky, photon.energy.zero());
        // The verdict settles a ray from the horizon, unless something may glow in its way.
        let open = if self.deepest.is_some() { run.from_outside } else { from_sky };
        let memory = self.visitor.begin(zero);
        run.only(open).integrate::<N, _, _>(
            (self.offsets, self.deepest.unwrap_or(0.0)),
            (self, memory),
            inlined!(|follow: &mut Self, memory, passing: &Passing<V, N>| {
                follow.visitor.visit(memory, passing, follow.map)
            }),
            inlined!(|follow: &mut Self, memory, ended, y: &[V; N], steps| {
                let end = End {
                    direction: separated::sky_direction(y).or_else(from_sky, Bundle::filled(zero)),
                    shift: photon.energy.recip().only(from_sky),
                    hits: follow.visitor.end(memory, slot, ended, follow.map),
                    steps,
                };
                let end = end.converted(slot.0, inlined!(|value: V| value.narrow()));
                follow.map.ends.scatter(slot, V::narrow_mask(ended), end);
            }),
        );
    }
}
