//! Rays that a GPU cannot trace, for want of `f64`. The CPU does, and they are copied into the GPU's map.

use std::thread;

use super::map::RayPlanes;
use super::{Aims, Encounter, Tracer};
use crate::lanes::{Index, Item, Kernel, Planes, Real, gpu, repeat};

/// A thread gets at least this many.
const FEWEST: usize = 256;

pub fn trace(tracer: &Tracer, aims: &Aims, map: &mut RayPlanes) {
    let (count, fetched) = (aims.queue.len(), aims.fetched());
    let share = count.div_ceil(rayon::current_num_threads()).max(FEWEST);
    let trace_from = |first: usize| {
        let (aims, mut rays) =
            (fetched.renumbered(first..count.min(first + share)), RayPlanes::default());
        tracer.make_room(aims.queue.len(), &mut rays);
        tracer.fill(&aims, &mut rays);
        rays
    };
    // Rayon's threads may be waiting for their turn at the GPU, so these are threads of its own.
    thread::scope(|scope| {
        let start = |first: usize| {
            (first, thread::Builder::new().spawn_scoped(scope, move || trace_from(first)))
        };
        for (first, started) in Vec::from_iter((0..count).step_by(share).map(start)) {
            let traced = started.ok().and_then(|thread| thread.join().ok());
            let rays = &traced.unwrap_or_else(|| gpu::on_host(|| trace_from(first)));
            let (known, more) = (map.encounters.list.len(), rays.encounters.list.len());
            Adopt { rays, aims, first, is_veiled: tracer.marches(), known, map }
                .launch_on_gpu(rays.len());
            if more > 0 {
                map.encounters.list.resize(known + more);
                AdoptEncounters {
                    more: &rays.encounters.list,
                    known,
                    all: &mut map.encounters.list,
                }
                .launch_on_gpu(more);
            }
        }
    });
}

/// Copies the rays of some aims, from the `first` on, into their slots.
struct Adopt<'a> {
    rays: &'a RayPlanes,
    aims: &'a Aims,
    first: usize,
    is_veiled: bool,
    /// How many encounters the map had.
    known: usize,
    map: &'a mut RayPlanes,
}

impl Kernel for Adopt<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (ray, slot) =
            (self.rays.ray(item), Index(self.aims.queue.get(item.moved(self.first as isize)).slot));
        self.map.ends.scatter(slot, item.exists, ray.end);
        if !self.rays.stokes.is_empty() {
            return self.map.stokes.scatter(slot, item.exists, self.rays.stokes.get(item));
        }
        if !self.rays.encounters.is_empty() {
            self.map.encounters.last.scatter(
                slot,
                item.exists,
                relinked(self.rays.encounters.last.get(item), self.known),
            );
        }
        repeat!(for order in ray.end.hits + 1.0 => [] {
            let nth = ray.hit(order);
            self.map.hits.put(slot, order, item.exists & nth.exists, nth.hit);
            if self.is_veiled {
                self.map.veils.put(slot, order, item.exists & order.le(ray.end.hits), ray.veil(order));
            }
        });
    }
}

/// Copies their encounters to the end of a list.
struct AdoptEncounters<'a> {
    more: &'a Planes<Encounter>,
    known: usize,
    all: &'a mut Planes<Encounter>,
}

impl Kernel for AdoptEncounters<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let encounter = self.more.get(item);
        let encounter = Encounter { before: relinked(encounter.before, self.known), ..encounter };
        self.all.scatter(Index(item.index() + self.known as f64), item.exists, encounter);
    }
}

#[inline(always)]
fn relinked<V: Real>(link: V, known: usize) -> V {
    (link + known as f64).only(link.is_set())
}
