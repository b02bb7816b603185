//! The step visitor of pictures with volumes or objects: the integrator calls it at each step that it attempts. It
//! marches each ray through any number of media at once, and records its closest *approach* to each object (a planet or
//! a star, which is a sphere) that it passes.
//!
//! The model is emission and absorption. A *hit* is a crossing of the equatorial plane. What a ray gathers between one
//! hit and the next is stored as *volume radiance*, premultiplied and with its opacity, so that shading can composite
//! surfaces in between. The *ray map* holds the results of all rays, each at its index, or *slot*. A *delay* is how
//! long ago the light left a point. `V` has one ray per SIMD lane (see [`crate::kernel`]). `when!` and `repeat!` are a
//! masked `if` and loop, and list what they change. `flag` turns a mask into 1 or 0, and `is_set` tests for a count
//! above 0. A *segment* is one step of the march.

use super::{MIN_TRANSMITTANCE, MarchProgress, Marched, RadiativeTransfer, next_step_size};
use crate::geodesic::{DenseStep, RaySegment};
use crate::kernel::{Bundle as _, Index, Number, Real, inlined, math, record, repeat, when};
use crate::matter::{AnyMedium, Medium, Radiance};
use crate::trace::ray_map::buffers::RayMapBuffers;
use crate::trace::spheres::candidate_mask::CandidateMask;
use crate::trace::spheres::curved_ray::CurvedRay;
use crate::trace::spheres::{ApproachKey, NO_APPROACH};
use crate::trace::tracers::visitor::{CrossingRecorder, NO_CROSSING, StepAttempt, StepVisitor};
use crate::trace::{ClosestApproach, DelayConvention, Spheres, Tracer};

/// The optical depth that a segment has within a medium's bounds, when only those are traced. It is fully opaque.
const OPAQUE_DEPTH: f64 = 1e3;

/// Records a ray's hits, its volume radiance and its closest approaches to objects.
pub struct RadianceMarcher<'a> {
    /// Stores the hits.
    crossings: CrossingRecorder,
    media: &'a [AnyMedium],
    /// Whether the media are [black and opaque throughout their bounds](Tracer::with_media_bounds_only).
    bounds_only: bool,
    spheres: Option<&'a Spheres>,
    /// How much greater the tracer's delays are than those from the picture's time, which shading uses.
    delay_offset: f64,
    /// The event horizon's radius.
    horizon: f64,
}

record! {
    /// What a ray remembers of the objects that it has passed.
    pub struct ApproachHistory<V> {
        /// About how many radians the ray has swept around the hole. Unlike the march's own, this keeps counting behind
        /// opaque media.
        swept_angle: V,
        /// The ray's latest closest approach.
        last: ApproachKey<V>,
        /// That approach's index in the ray map's list plus 1, or 0 for none.
        link: V,
    }
}

/// A ray's march progress, its volume radiance since its last hit, and its history of approaches.
type RadianceState<V> = ((MarchProgress<V>, Radiance<V>), ApproachHistory<V>);

/// Converts a state to `f32` lanes, on which all marching is done. `map_into` maps each component, and takes its first
/// argument only as a sample of the new type.
#[inline(always)]
fn narrowed<V: Number>(state: RadianceState<V>) -> RadianceState<V::Single> {
    state.map_into(state.1.swept_angle.narrow(), inlined!(|value: V| value.narrow()))
}

impl<'a> RadianceMarcher<'a> {
    pub fn new(tracer: &Tracer<'a>) -> Self {
        let &Tracer { media, bounds_only, spheres, .. } = tracer;
        let (delay_offset, horizon) = (
            tracer.delay_offset_from(DelayConvention::Picture),
            tracer.optics.camera.hole().outer_horizon(),
        );
        Self {
            crossings: CrossingRecorder::new(tracer),
            media,
            bounds_only,
            spheres,
            delay_offset,
            horizon,
        }
    }

    /// Marches the `active` rays through a step from one object to the next, so that each closest approach is stored
    /// with the volume radiance in front of it. Only the lanes that are `is_near` an object search for any.
    ///
    /// `hit_at` is the fraction of the step at which it has a hit, or [`NO_CROSSING`].
    #[inline(always)]
    fn march_past_spheres<V: Real>(
        &self,
        spheres: &Spheres,
        (mut marched, mut history): RadianceState<V>,
        dense_step: &DenseStep<V>,
        hit_at: V,
        (slot, [active, is_near]): (Index<V>, [V::Mask; 2]),
        map: &mut RayMapBuffers,
    ) -> RadianceState<V> {
        hit_at.no_inline(inlined!(move || {
            // The step as a curve in space, against which the spheres are tested.
            let ray = CurvedRay::new(dense_step, history.swept_angle, self.horizon);
            let (hits_before, zero) = (marched.0.hit_count, hit_at.zero());
            let (mut from, mut remaining, mut pending_hit) = (zero, V::flag(is_near), hit_at);
            let mut candidates = CandidateMask::all(zero);
            // An approach's `parameter` is its fraction of the step. The search begins before any in this step.
            history.last.parameter = zero - NO_APPROACH;
            // Each iteration marches up to one approach. One more, with none `remaining`, marches to the step's end.
            repeat!(while active & !remaining.below(0.0) => [marched, history, from, remaining, pending_hit, candidates] {
                let (running, searches) = (active & !remaining.below(0.0), remaining.above(0.0));
                // `count` is how many spheres are still to be approached, with this one, and `approached` is their set.
                let (parameter, approach, count, approached) =
                    spheres.next_approach(&ray, (history.last, candidates), self.delay_offset, searches);
                candidates = approached;
                let to = parameter.clamped(0.0, 1.0);
                if !self.media.is_empty() {
                    marched = self.march(marched, dense_step, [from, to, pending_hit], (slot, running), map);
                }
                when!(count.is_set() => [history] {
                    let hits_in_front = hits_before + V::flag(hit_at.le(to));
                    let approach = ClosestApproach { hits_in_front, volume_radiance: marched.1, ..approach };
                    history.link = map.approaches.add(history.link, count.is_set(), approach);
                    history.last = ApproachKey { parameter, object: approach.object, swept_angle: approach.swept_angle };
                });
                (from, remaining) = (to, count - 1.0);
                pending_hit = V::select(pending_hit.le(to), zero + NO_CROSSING, pending_hit);
            });
            (marched, history)
        }))
    }
}

impl RadiativeTransfer for RadianceMarcher<'_> {
    type Light<V: Number> = Radiance<V>;

    /// Stores the volume radiance in front of the hit, and starts afresh. A ray that has terminated early counts as
    /// fully opaque.
    #[inline(always)]
    fn on_hit<V: Real>(
        &self,
        (progress, mut radiance): Marched<Self, V>,
        (slot, mask): (Index<V>, V::Mask),
        map: &mut RayMapBuffers,
    ) -> Radiance<V> {
        radiance.opacity = V::select(
            progress.transmittance.above(MIN_TRANSMITTANCE),
            radiance.opacity,
            progress.transmittance.one(),
        );
        map.volume_radiance.put(slot, progress.hit_count, mask, radiance);
        Radiance::filled(progress.hit_count.zero())
    }

    #[inline(always)]
    fn add_segment<V: Real>(
        &self,
        (progress, radiance): Marched<Self, V>,
        segment: &RaySegment<V>,
        active: V::Mask,
    ) -> (Marched<Self, V>, V) {
        let (zero, length) = (segment.length.zero(), segment.length.at_least(1e-30));
        let (mut source, mut step_size, mut used) =
            (Radiance::filled(zero), zero + 1e30, zero.one());
        for medium in self.media {
            // With no active lane, a medium skips its shading and still gives its clearance: the distance to it, which
            // is negative within its bounds.
            let mut sample =
                medium.sample(segment, if self.bounds_only { active & !active } else { active });
            if self.bounds_only {
                sample.source = Radiance {
                    opacity: (zero + OPAQUE_DEPTH).zero_unless(sample.clearance.below(0.0)),
                    ..Radiance::filled(zero)
                };
            }
            // A medium may reject the segment's far end. Each source is scaled up to the whole length here, and the sum
            // is cut down below to the part that all media accept.
            let medium_used = -(sample.rejected_length / length) + 1.0;
            (source, used) = (
                source.add_scaled(sample.source, medium_used.at_least(1e-6).recip()),
                medium_used.min(used),
            );
            step_size = next_step_size(segment, sample.step_size, sample.clearance).min(step_size);
        }
        source = source.scaled(used);
        // `source` holds the emission before absorption, and the optical depth τ as its opacity. Multiplying by
        // (1 − e^−τ)/τ gives the exact radiance and opacity of a uniform segment.
        let segment_radiance =
            source.scaled(math::mean_transmittance(source.opacity, math::exp(-source.opacity)));
        let transmittance = progress.transmittance * (-segment_radiance.opacity + 1.0);
        let progress = MarchProgress { step_size, transmittance, ..progress };
        ((progress, radiance.over(segment_radiance)), used)
    }
}

impl StepVisitor for RadianceMarcher<'_> {
    type State<V: Number> = RadianceState<V>;

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> Self::State<V> {
        // An object index of −1 stands for none.
        let last = ApproachKey { object: zero - 1.0, ..ApproachKey::filled(zero) };
        (
            (MarchProgress::begin(zero), Radiance::filled(zero)),
            ApproachHistory { last, ..ApproachHistory::filled(zero) },
        )
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        state @ ((progress, _), _): Self::State<V>,
        attempt: &StepAttempt<V, N>,
        map: &mut RayMapBuffers,
    ) -> Self::State<V> {
        let crossed = self.crossings.record_crossing(progress.hit_count, attempt, map);
        let (hit_at, active) = (crossed.fraction.narrow(), V::narrow_mask(attempt.accepted));
        let (mut marched, mut history) = narrowed(state);
        // The dense output is built at each use, so that the compiler computes only what that use needs. The test for
        // nearness needs little of it, and most steps go no further.
        let dense_step = inlined!(|| DenseStep::new(attempt.equations, attempt.step));
        if let Some(spheres) = self.spheres {
            let step_for_bounds = dense_step();
            let ray = CurvedRay::new(&step_for_bounds, history.swept_angle, self.horizon);
            let is_near = spheres.may_approach(&ray, active);
            let has_work = if self.media.is_empty() { is_near } else { active };
            when!(has_work => [marched, history] {
                let rays = (attempt.slot, [has_work, is_near]);
                (marched, history) =
                    self.march_past_spheres(spheres, (marched, history), &dense_step(), hit_at, rays, map);
            });
            history.swept_angle = history.swept_angle + ray.step_angle.zero_unless(active);
        } else {
            marched = self.march(
                marched,
                &dense_step(),
                [hit_at.zero(), hit_at.one(), hit_at],
                (attempt.slot, active),
                map,
            );
        }
        marched.0.hit_count = crossed.hit_count.narrow();
        (marched, history).map_into(progress.hit_count, inlined!(|value| V::widen(value)))
    }

    #[inline(always)]
    fn end<V: Number>(
        &mut self,
        state @ ((progress, _), _): Self::State<V>,
        slot: Index<V::Single>,
        ended: V::Mask,
        map: &mut RayMapBuffers,
    ) -> V {
        let ((marched, history), ended) = (narrowed(state), V::narrow_mask(ended));
        if !self.media.is_empty() {
            self.on_hit(marched, (slot, ended), map);
        }
        if self.spheres.is_some() {
            map.approaches.last_link.scatter(slot, ended, history.link);
        }
        progress.hit_count
    }
}
