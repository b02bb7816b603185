//! Light that is gathered along a ray, from any number of media at once, and the objects that it passes on the way.
//!
//! What a ray gathers between one hit and the next is a veil in the map.

use super::{MIN_TRANSMITTANCE, MarchProgress, Marched, RadiativeTransfer, next_step_size};
use crate::geodesic::{DenseStep, RaySegment};
use crate::kernel::{Bundle, Index, Number, Real, inlined, math, record, repeat, when};
use crate::matter::{AnyMedium, Medium, Radiance};
use crate::trace::ray_map::buffers::RayMapBuffers;
use crate::trace::spheres::candidate_mask::CandidateMask;
use crate::trace::spheres::curved_ray::CurvedRay;
use crate::trace::spheres::{ApproachKey, NO_APPROACH};
use crate::trace::tracers::visitor::{CrossingRecorder, StepAttempt, StepVisitor};
use crate::trace::{ClosestApproach, DelayConvention, Spheres, Tracer};

pub struct RadianceMarcher<'a> {
    crossings: CrossingRecorder,
    media: &'a [AnyMedium],
    /// Whether the media are only [looked for](crate::trace::Tracer::with_media_bounds_only).
    bounds_only: bool,
    spheres: Option<&'a Spheres>,
    /// How much greater its delays are than the picture's.
    delay_offset: f64,
    horizon: f64,
}

record! {
    /// What a ray knows of the objects that it has passed.
    pub struct ApproachHistory<V> {
        /// About the hole, since the camera. It goes on behind what is opaque.
        swept_angle: V,
        /// The last that it met, and the link to that encounter.
        last: ApproachKey<V>,
        link: V,
    }
}

/// A ray's progress, its veil since its last hit, and its trail.
type RadianceState<V> = ((MarchProgress<V>, Radiance<V>), ApproachHistory<V>);

#[inline(always)]
fn narrowed<V: Number>(memory: RadianceState<V>) -> RadianceState<V::Single> {
    memory.map_into(memory.1.swept_angle.narrow(), inlined!(|value: V| value.narrow()))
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

    /// Follows the `live` rays through a step from one object to the next, so that each has the veil in front of it.
    /// Only those that are near any look for them.
    #[inline(always)]
    fn march_past_spheres<V: Real>(
        &self,
        solids: &Spheres,
        (mut passage, mut trail): RadianceState<V>,
        stride: &DenseStep<V>,
        cut: V,
        (slot, [live, is_near]): (Index<V>, [V::Mask; 2]),
        map: &mut RayMapBuffers,
    ) -> RadianceState<V> {
        cut.no_inline(inlined!(move || {
            let (course, hits, zero) = (CurvedRay::new(stride, trail.swept_angle, self.horizon), passage.0.hit_count, cut.zero());
            let (mut from, mut left, mut uncut) = (zero, V::flag(is_near), cut);
            let mut among = CandidateMask::all(zero);
            trail.last.parameter = zero - NO_APPROACH;
            // It goes around once more than there are meetings `left` to look for.
            repeat!(while live & !left.below(0.0) => [passage, trail, from, left, uncut, among] {
                let (running, looks) = (live & !left.below(0.0), left.above(0.0));
                let (parameter, encounter, count, met) = solids.next_approach(&course, (trail.last, among), self.delay_offset, looks);
                among = met;
                let to = parameter.clamped(0.0, 1.0);
                if !self.media.is_empty() {
                    passage = self.march(passage, stride, [from, to, uncut], (slot, running), map);
                }
                when!(count.is_set() => [trail] {
                    let encounter = ClosestApproach { hits_in_front: hits + V::flag(cut.le(to)), volume_radiance: passage.1, ..encounter };
                    trail.link = map.approaches.add(trail.link, count.is_set(), encounter);
                    trail.last = ApproachKey { parameter, object: encounter.object, swept_angle: encounter.swept_angle };
                });
                (from, left, uncut) = (to, count - 1.0, V::select(uncut.le(to), zero + 2.0, uncut));
            });
            (passage, trail)
        }))
    }
}

impl RadiativeTransfer for RadianceMarcher<'_> {
    type Light<V: Number> = Radiance<V>;

    /// Leaves the veil in the map, and begins the next.
    #[inline(always)]
    fn on_hit<V: Real>(
        &self,
        (progress, mut veil): Marched<Self, V>,
        (slot, mask): (Index<V>, V::Mask),
        map: &mut RayMapBuffers,
    ) -> Radiance<V> {
        veil.opacity = V::select(
            progress.transmittance.above(MIN_TRANSMITTANCE),
            veil.opacity,
            progress.transmittance.one(),
        );
        map.volume_radiance.put(slot, progress.hit_count, mask, veil);
        Radiance::filled(progress.hit_count.zero())
    }

    #[inline(always)]
    fn add_segment<V: Real>(
        &self,
        (progress, veil): Marched<Self, V>,
        piece: &RaySegment<V>,
        live: V::Mask,
    ) -> (Marched<Self, V>, V) {
        let (zero, length) = (piece.length.zero(), piece.length.at_least(1e-30));
        let (mut source, mut step_size, mut kept) =
            (Radiance::filled(zero), zero + 1e30, zero.one());
        for medium in self.media {
            let mut sample =
                medium.sample(piece, if self.bounds_only { live & !live } else { live });
            if self.bounds_only {
                sample.source = Radiance {
                    opacity: (zero + 1e3).zero_unless(sample.clearance.below(0.0)),
                    ..Radiance::filled(zero)
                };
            }
            let own = -(sample.rejected_length / length) + 1.0;
            (source, kept) =
                (source.add_scaled(sample.source, own.at_least(1e-6).recip()), own.min(kept));
            step_size = next_step_size(piece, sample.step_size, sample.clearance).min(step_size);
        }
        source = source.scaled(kept);
        let glow =
            source.scaled(math::mean_transmittance(source.opacity, math::exp(-source.opacity)));
        (
            (
                MarchProgress {
                    step_size,
                    transmittance: progress.transmittance * (-glow.opacity + 1.0),
                    ..progress
                },
                veil.over(glow),
            ),
            kept,
        )
    }
}

impl StepVisitor for RadianceMarcher<'_> {
    type State<V: Number> = RadianceState<V>;

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> Self::State<V> {
        let last = ApproachKey { object: zero - 1.0, ..ApproachKey::filled(zero) };
        (
            (MarchProgress::begin(zero), Radiance::filled(zero)),
            ApproachHistory { last, ..ApproachHistory::filled(zero) },
        )
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        memory @ ((progress, _), _): Self::State<V>,
        passing: &StepAttempt<V, N>,
        map: &mut RayMapBuffers,
    ) -> Self::State<V> {
        let crossed = self.crossings.record_crossing(progress.hit_count, passing, map);
        let (cut, live) = (crossed.fraction.narrow(), V::narrow_mask(passing.accepted));
        let (mut gathered, mut trail) = narrowed(memory);
        // Only what is used of a stride is worked out, so most steps need little of it.
        let stride = inlined!(|| DenseStep::new(passing.equations, passing.step));
        if let Some(solids) = self.spheres {
            let outline = stride();
            let course = CurvedRay::new(&outline, trail.swept_angle, self.horizon);
            let is_near = solids.may_approach(&course, live);
            let has_work = if self.media.is_empty() { is_near } else { live };
            when!(has_work => [gathered, trail] {
                (gathered, trail) = self.march_past_spheres(solids, (gathered, trail), &stride(), cut, (passing.slot, [has_work, is_near]), map);
            });
            trail.swept_angle = trail.swept_angle + course.step_angle.zero_unless(live);
        } else {
            gathered = self.march(
                gathered,
                &stride(),
                [cut.zero(), cut.one(), cut],
                (passing.slot, live),
                map,
            );
        }
        gathered.0.hit_count = crossed.hit_count.narrow();
        (gathered, trail).map_into(progress.hit_count, inlined!(|value| V::widen(value)))
    }

    #[inline(always)]
    fn end<V: Number>(
        &mut self,
        memory @ ((progress, _), _): Self::State<V>,
        slot: Index<V::Single>,
        ended: V::Mask,
        map: &mut RayMapBuffers,
    ) -> V {
        let ((narrow, trail), ended) = (narrowed(memory), V::narrow_mask(ended));
        if !self.media.is_empty() {
            self.on_hit(narrow, (slot, ended), map);
        }
        if self.spheres.is_some() {
            map.approaches.last_link.scatter(slot, ended, trail.link);
        }
        progress.hit_count
    }
}
