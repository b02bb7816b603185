//! `tracer = "kerr"`: the separated equations.
//!
//! Each ray gets the tolerance that it needs, which is tighter near the critical curve and in a
//! narrow field. Those whose tolerance `f32` can meet are traced in it, and the rest again in `f64`.

use super::cpu_fallback;
use super::integration::RayIntegration;
use super::visitor::{CrossingRecorder, StepAttempt, StepVisitor};
use crate::geodesic::separated::{self, STATE_WITH_DELAY, STATE_WITHOUT_DELAY, StartOffsets};
use crate::kernel::{Bundle, Index, Item, Number, RayKernel, SoaBuffer, gpu, inlined};
use crate::trace::march::radiance::RadianceMarcher;
use crate::trace::precision::Tolerance;
use crate::trace::ray_map::buffers::{RayEnd, RayMapBuffers};
use crate::trace::{Optics, RayRequest, RayRequests, Tracer, delay};

pub fn trace(tracer: &Tracer, aims: &RayRequests, map: &mut RayMapBuffers) {
    let plane = CrossingRecorder::new(tracer);
    if let Some(mut polarimeter) = tracer.stokes_marcher {
        trace_with_visitor::<_, STATE_WITH_DELAY>(tracer, aims, map, &mut polarimeter);
    } else if tracer.has_media() || tracer.spheres.is_some() {
        trace_with_visitor::<_, STATE_WITH_DELAY>(
            tracer,
            aims,
            map,
            &mut RadianceMarcher::new(tracer),
        );
    } else if tracer.optics.timed {
        trace_with_visitor::<_, STATE_WITH_DELAY>(tracer, aims, map, &mut { plane });
    } else {
        trace_with_visitor::<_, STATE_WITHOUT_DELAY>(tracer, aims, map, &mut { plane });
    }
}

/// Follows each ray in the precision that it needs, and in `f32` with `N` variables.
fn trace_with_visitor<S: StepVisitor, const N: usize>(
    tracer: &Tracer,
    aims: &RayRequests,
    map: &mut RayMapBuffers,
    visitor: &mut S,
) {
    let mut deferred = None;
    if tracer.suits_f32() {
        let mut follow = TraceGeodesics::<S, N>::new(tracer, aims, map, visitor);
        follow.launch_f32(aims.queue.len(), tracer.instructions);
        deferred = Some(RayRequests { origin: aims.origin, queue: follow.deferred });
    }
    let aims = deferred.as_ref().unwrap_or(aims);
    if gpu::lacks_f64() {
        cpu_fallback::trace(tracer, aims, map);
    } else if !aims.queue.is_empty() {
        TraceGeodesics::<S, STATE_WITH_DELAY>::new(tracer, aims, map, visitor)
            .launch_f64(aims.queue.len(), tracer.instructions);
    }
}

/// Follows a ray to its end with `N` variables, and shows each step to a visitor.
pub struct TraceGeodesics<'a, S, const N: usize> {
    optics: &'a Optics,
    requests: &'a RayRequests,
    map: &'a mut RayMapBuffers,
    visitor: &'a mut S,
    /// The rays that need more precision than the lanes have.
    deferred: SoaBuffer<RayRequest>,
    offsets: [StartOffsets; 2],
    tolerance: Tolerance,
    /// The u of the deepest thing that may glow in the way of a ray from the horizon.
    pub max_u: Option<f64>,
}

impl<'a, S: StepVisitor, const N: usize> TraceGeodesics<'a, S, N> {
    pub fn new(
        tracer: &Tracer<'a>,
        requests: &'a RayRequests,
        map: &'a mut RayMapBuffers,
        visitor: &'a mut S,
    ) -> Self {
        let optics = tracer.optics;
        Self {
            optics,
            requests,
            map,
            visitor,
            deferred: SoaBuffer::default(),
            offsets: delay::leg_offsets(optics, tracer.delay_convention),
            tolerance: Tolerance::new(optics, tracer.for_picture),
            max_u: optics
                .emitting_annulus()
                .map(|extent| extent.inner)
                .into_iter()
                .chain(tracer.spheres.map(|solids| solids.min_radius))
                .reduce(f64::min)
                .map(f64::recip),
        }
    }
}

impl<S: StepVisitor, const N: usize> RayKernel for TraceGeodesics<'_, S, N> {
    fn is_long_running(&self) -> bool {
        self.optics.volume.is_some()
    }

    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let aim = self.requests.queue.get(item);
        let photon = self.optics.camera.photon(self.requests.view::<V>(self.optics, aim.point));
        let run = RayIntegration::new(photon, &self.tolerance, (item, aim), &mut self.deferred);
        let (slot, from_sky, zero) = (Index(aim.slot), run.from_sky, photon.energy.zero());
        // The verdict settles a ray from the horizon, unless something may glow in its way.
        let open = if self.max_u.is_some() { run.from_outside } else { from_sky };
        let memory = self.visitor.begin(zero);
        run.restricted_to(open).integrate::<N, _, _>(
            (self.offsets, self.max_u.unwrap_or(0.0)),
            (self, memory),
            inlined!(|follow: &mut Self, memory, passing: &StepAttempt<V, N>| {
                follow.visitor.visit(memory, passing, follow.map)
            }),
            inlined!(|follow: &mut Self, memory, ended, y: &[V; N], step_count| {
                let end = RayEnd {
                    direction: separated::sky_direction(y).if_else(from_sky, Bundle::filled(zero)),
                    shift: photon.energy.recip().zero_unless(from_sky),
                    hit_count: follow.visitor.end(memory, slot, ended, follow.map),
                    step_count,
                };
                let end = end.map_into(slot.0, inlined!(|value: V| value.narrow()));
                follow.map.ends.scatter(slot, V::narrow_mask(ended), end);
            }),
        );
    }
}
