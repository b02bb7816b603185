//! `tracer = "kerr"`: exact null geodesics, from the [separated] equations. Pictures use this by default.
//!
//! Each ray gets the tolerance that it needs, which is tighter near the shadow's edge and in a narrow field of view. A
//! first launch of the compute kernel traces the rays whose tolerance `f32` can meet, and a second traces the rest in
//! `f64`. Its `V` has one ray, or `Item`, per SIMD lane (see [`crate::kernel`]), and `V::Single` is the same in `f32`.
//!
//! A *visitor* sees each integrator step, and records what the ray meets: crossings of the equatorial plane (*hits*),
//! the light of participating media, or *objects* (planets and stars). A *delay* is how long ago the light left a
//! point, and the `delay_convention` says from when it counts. The `optics` are the camera and the settings of tracing,
//! and `timed` ones ask for delays. A ray's *slot* is its index in the map of results.

use super::cpu_fallback;
use super::integration::RayIntegration;
use super::visitor::{CrossingRecorder, StepAttempt, StepVisitor};
use crate::geodesic::separated::{self, STATE_WITH_DELAY, STATE_WITHOUT_DELAY, StartOffsets};
use crate::kernel::{Bundle, Index, Item, Number, RayKernel, SoaBuffer, gpu, inlined};
use crate::trace::march::radiance::RadianceMarcher;
use crate::trace::precision::Tolerance;
use crate::trace::ray_map::buffers::{RayEnd, RayMapBuffers};
use crate::trace::{Optics, RayRequest, RayRequests, Tracer, delay};

/// Traces `requests` into their slots of `map`, with the cheapest visitor that records all that the tracer asks for.
pub fn trace(tracer: &Tracer, requests: &RayRequests, map: &mut RayMapBuffers) {
    let crossings = CrossingRecorder::new(tracer);
    if let Some(mut stokes_marcher) = tracer.stokes_marcher {
        trace_with_visitor::<_, STATE_WITH_DELAY>(tracer, requests, map, &mut stokes_marcher);
    } else if tracer.has_media() || tracer.spheres.is_some() {
        trace_with_visitor::<_, STATE_WITH_DELAY>(
            tracer,
            requests,
            map,
            &mut RadianceMarcher::new(tracer),
        );
    } else if tracer.optics.timed {
        trace_with_visitor::<_, STATE_WITH_DELAY>(tracer, requests, map, &mut { crossings });
    } else {
        trace_with_visitor::<_, STATE_WITHOUT_DELAY>(tracer, requests, map, &mut { crossings });
    }
}

/// Traces each ray in the precision that it needs. The state has `N` variables in `f32`. In `f64` it always has the
/// delay, so that only one such kernel is compiled for each visitor.
fn trace_with_visitor<S: StepVisitor, const N: usize>(
    tracer: &Tracer,
    requests: &RayRequests,
    map: &mut RayMapBuffers,
    visitor: &mut S,
) {
    let mut deferred = None;
    if tracer.suits_f32() {
        let mut kernel = TraceGeodesics::<S, N>::new(tracer, requests, map, visitor);
        kernel.launch_f32(requests.queue.len(), tracer.instructions);
        // `origin` is the point in the picture from which the requests' points are measured.
        deferred = Some(RayRequests { origin: requests.origin, queue: kernel.deferred });
    }
    let requests = deferred.as_ref().unwrap_or(requests);
    if gpu::lacks_f64() {
        cpu_fallback::trace(tracer, requests, map);
    } else if !requests.queue.is_empty() {
        TraceGeodesics::<S, STATE_WITH_DELAY>::new(tracer, requests, map, visitor)
            .launch_f64(requests.queue.len(), tracer.instructions);
    }
}

/// Integrates each requested ray to its end with a state of `N` variables, and shows each step to a visitor.
pub struct TraceGeodesics<'a, S, const N: usize> {
    optics: &'a Optics,
    requests: &'a RayRequests,
    map: &'a mut RayMapBuffers,
    visitor: &'a mut S,
    /// Output: the requests that `f32` lanes skipped because they need `f64`.
    deferred: SoaBuffer<RayRequest>,
    /// The initial azimuth and delay, for a ray whose first leg is outward and for one whose first leg is inward.
    offsets: [StartOffsets; 2],
    tolerance: Tolerance,
    /// 1/r of the innermost matter or object, down to which a ray from the horizon is followed. `None` in an empty
    /// scene.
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
                .map(|annulus| annulus.inner)
                .into_iter()
                .chain(tracer.spheres.map(|spheres| spheres.min_radius))
                .reduce(f64::min)
                .map(f64::recip),
        }
    }
}

impl<S: StepVisitor, const N: usize> RayKernel for TraceGeodesics<'_, S, N> {
    /// Rays that march through media are slow enough that a GPU must get them in small dispatches.
    fn is_long_running(&self) -> bool {
        self.optics.volume.is_some()
    }

    #[inline(always)]
    fn run<V: Number>(&mut self, item: Item<V::Single>) {
        let request = self.requests.queue.get(item);
        let photon = self.optics.camera.photon(self.requests.view::<V>(self.optics, request.point));
        let integration =
            RayIntegration::new(photon, &self.tolerance, (item, request), &mut self.deferred);
        let (slot, from_sky, zero) =
            (Index(request.slot), integration.from_sky, photon.energy.zero());
        // A ray from the horizon needs no integration, unless matter or an object may be in its way. `from_outside`
        // excludes only the rays that never were outside the horizon.
        let needs_integration =
            if self.max_u.is_some() { integration.from_outside } else { from_sky };
        let state = self.visitor.begin(zero);
        integration.restricted_to(needs_integration).integrate::<N, _, _>(
            (self.offsets, self.max_u.unwrap_or(0.0)),
            (self, state),
            inlined!(|kernel: &mut Self, state, attempt: &StepAttempt<V, N>| {
                kernel.visitor.visit(state, attempt, kernel.map)
            }),
            inlined!(|kernel: &mut Self, state, ended, y: &[V; N], step_count| {
                let end = RayEnd {
                    direction: separated::sky_direction(y).if_else(from_sky, Bundle::filled(zero)),
                    // The sky's frequency ratio g, seen over emitted. The photon's energy at the camera is 1.
                    shift: photon.energy.recip().zero_unless(from_sky),
                    hit_count: kernel.visitor.end(state, slot, ended, kernel.map),
                    step_count,
                };
                // Round each field to `f32`. `slot.0` serves only as a sample of that type.
                let end = end.map_into(slot.0, inlined!(|value: V| value.narrow()));
                kernel.map.ends.scatter(slot, V::narrow_mask(ended), end);
            }),
        );
    }
}
