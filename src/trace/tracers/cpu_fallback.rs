//! Rays that a GPU cannot trace, for want of `f64`. The CPU does, and they are copied into the GPU's map.

use std::thread;

use crate::kernel::{Index, Item, Kernel, Real, SoaBuffer, gpu, repeat};
use crate::trace::ray_map::buffers::RayMapBuffers;
use crate::trace::{ClosestApproach, RayRequests, Tracer};

/// A thread gets at least this many.
const MIN_RAYS_PER_THREAD: usize = 256;

pub fn trace(tracer: &Tracer, requests: &RayRequests, map: &mut RayMapBuffers) {
    let (count, fetched) = (requests.queue.len(), requests.to_host());
    let share = count.div_ceil(rayon::current_num_threads()).max(MIN_RAYS_PER_THREAD);
    let trace_from = |first: usize| {
        let (aims, mut rays) =
            (fetched.renumbered(first..count.min(first + share)), RayMapBuffers::default());
        tracer.allocate_slots(aims.queue.len(), &mut rays);
        tracer.trace_requests(&aims, &mut rays);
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
            let (link_offset, more) = (map.approaches.list.len(), rays.approaches.list.len());
            CopyRays {
                traced: rays,
                requests,
                first,
                has_volume_radiance: tracer.has_media(),
                link_offset,
                map,
            }
            .launch_on_gpu(rays.len());
            if more > 0 {
                map.approaches.list.resize(link_offset + more);
                AppendApproaches {
                    source: &rays.approaches.list,
                    link_offset,
                    destination: &mut map.approaches.list,
                }
                .launch_on_gpu(more);
            }
        }
    });
}

/// Copies the rays of some aims, from the `first` on, into their slots.
struct CopyRays<'a> {
    traced: &'a RayMapBuffers,
    requests: &'a RayRequests,
    first: usize,
    has_volume_radiance: bool,
    /// How many encounters the map had.
    link_offset: usize,
    map: &'a mut RayMapBuffers,
}

impl Kernel for CopyRays<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (ray, slot) = (
            self.traced.ray(item),
            Index(self.requests.queue.get(item.offset(self.first as isize)).slot),
        );
        self.map.ends.scatter(slot, item.active, ray.end);
        if !self.traced.stokes.is_empty() {
            return self.map.stokes.scatter(slot, item.active, self.traced.stokes.get(item));
        }
        if !self.traced.approaches.is_empty() {
            self.map.approaches.last_link.scatter(
                slot,
                item.active,
                offset_link(self.traced.approaches.last_link.get(item), self.link_offset),
            );
        }
        repeat!(for order in ray.end.hit_count + 1.0 => [] {
            let nth = ray.hit(order);
            self.map.hits.put(slot, order, item.active & nth.exists, nth.hit);
            if self.has_volume_radiance {
                self.map.volume_radiance.put(slot, order, item.active & order.le(ray.end.hit_count), ray.volume_radiance(order));
            }
        });
    }
}

/// Copies their encounters to the end of a list.
struct AppendApproaches<'a> {
    source: &'a SoaBuffer<ClosestApproach>,
    link_offset: usize,
    destination: &'a mut SoaBuffer<ClosestApproach>,
}

impl Kernel for AppendApproaches<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let encounter = self.source.get(item);
        let encounter = ClosestApproach {
            previous_link: offset_link(encounter.previous_link, self.link_offset),
            ..encounter
        };
        self.destination.scatter(
            Index(item.index() + self.link_offset as f64),
            item.active,
            encounter,
        );
    }
}

#[inline(always)]
fn offset_link<V: Real>(link: V, known: usize) -> V {
    (link + known as f64).zero_unless(link.is_set())
}
