//! The CPU fallback for rays that a GPU cannot trace, mostly because it lacks `f64`.
//!
//! The requests are read back, traced on CPU threads, and copied into the GPU's *ray map* (the buffers of results, with
//! a *slot* for each ray) by two compute kernels, whose `Item` is the invocation's index (see [`crate::kernel`]). A
//! *hit* is a crossing of the equatorial plane, and its *order* counts from the camera. A *link* refers to an entry in
//! a map's list of closest approaches to planets and stars: it is 1 more than the index, or 0 for none.
//! `gpu::on_host` keeps work on the CPU, and a polarized trace has `stokes` parameters in place of hits.

use std::thread;

use crate::kernel::{Index, Item, Kernel, Real, SoaBuffer, gpu, repeat};
use crate::trace::ray_map::buffers::RayMapBuffers;
use crate::trace::{ClosestApproach, RayRequests, Tracer};

/// Fewer rays than this are not worth a thread.
const MIN_RAYS_PER_THREAD: usize = 256;

/// Traces `requests` on the CPU, and stores the results in their slots of `map`, which is on the GPU.
pub fn trace(tracer: &Tracer, requests: &RayRequests, map: &mut RayMapBuffers) {
    let (count, on_host) = (requests.queue.len(), requests.to_host());
    let rays_per_thread = count.div_ceil(rayon::current_num_threads()).max(MIN_RAYS_PER_THREAD);
    let trace_from = |first: usize| {
        let (chunk, mut rays) = (
            on_host.renumbered(first..count.min(first + rays_per_thread)),
            RayMapBuffers::default(),
        );
        tracer.allocate_slots(chunk.queue.len(), &mut rays);
        tracer.trace_requests(&chunk, &mut rays);
        rays
    };
    // Rayon's threads may all be waiting for their turn at the GPU, so this spawns threads of its own. A chunk whose
    // thread cannot start, or fails, is traced on this one.
    thread::scope(|scope| {
        let start = |first: usize| {
            (first, thread::Builder::new().spawn_scoped(scope, move || trace_from(first)))
        };
        for (first, started) in Vec::from_iter((0..count).step_by(rays_per_thread).map(start)) {
            let traced = started.ok().and_then(|thread| thread.join().ok());
            let rays = &traced.unwrap_or_else(|| gpu::on_host(|| trace_from(first)));
            let (link_offset, new_approaches) =
                (map.approaches.list.len(), rays.approaches.list.len());
            CopyRays {
                traced: rays,
                requests,
                first,
                has_volume_radiance: tracer.has_media(),
                link_offset,
                map,
            }
            .launch_on_gpu(rays.len());
            if new_approaches > 0 {
                map.approaches.list.resize(link_offset + new_approaches);
                AppendApproaches {
                    source: &rays.approaches.list,
                    link_offset,
                    destination: &mut map.approaches.list,
                }
                .launch_on_gpu(new_approaches);
            }
        }
    });
}

/// Copies a chunk of rays that the CPU traced into the slots that their requests name.
struct CopyRays<'a> {
    traced: &'a RayMapBuffers,
    requests: &'a RayRequests,
    /// The index in `requests` of the chunk's first ray.
    first: usize,
    /// Whether each ray also has the radiance of participating media: in front of each hit, and behind the last.
    has_volume_radiance: bool,
    /// How many closest approaches `map` held before this chunk, whose own go after those.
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
            let hit = ray.hit(order);
            self.map.hits.put(slot, order, item.active & hit.exists, hit.hit);
            if self.has_volume_radiance {
                let exists = item.active & order.le(ray.end.hit_count);
                self.map.volume_radiance.put(slot, order, exists, ray.volume_radiance(order));
            }
        });
    }
}

/// Copies a chunk's closest approaches into `destination` from the index `link_offset` on, and adjusts their links.
struct AppendApproaches<'a> {
    source: &'a SoaBuffer<ClosestApproach>,
    link_offset: usize,
    destination: &'a mut SoaBuffer<ClosestApproach>,
}

impl Kernel for AppendApproaches<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let approach = self.source.get(item);
        let approach = ClosestApproach {
            previous_link: offset_link(approach.previous_link, self.link_offset),
            ..approach
        };
        self.destination.scatter(
            Index(item.index() + self.link_offset as f64),
            item.active,
            approach,
        );
    }
}

/// Adds `offset` to a link, unless it is 0 for none.
#[inline(always)]
fn offset_link<V: Real>(link: V, offset: usize) -> V {
    (link + offset as f64).zero_unless(link.is_set())
}
