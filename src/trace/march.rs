//! Light that is gathered along a ray, from any number of media at once, and the objects that it passes on the way.
//!
//! What a ray gathers between one hit and the next is a veil in the map.

use super::bend::Bend;
use super::map::RayPlanes;
use super::pieces::{Carried, OPAQUE, Progress, Transfer, next_length};
use super::roster::Roster;
use super::solids::{Meeting, NEVER};
use super::visitor::{Passing, Plane, Visitor};
use super::{Clock, Encounter, Solids, Tracer};
use crate::geodesic::{Piece, Stride};
use crate::lanes::{Bundle, Index, Number, Real, inlined, math, record, repeat, when};
use crate::matter::{AnyMedium, Glow, Medium};

pub struct March<'a> {
    plane: Plane,
    media: &'a [AnyMedium],
    /// Whether the media are only [looked for](super::Tracer::scouting).
    scouts: bool,
    solids: Option<&'a Solids>,
    /// How much greater its delays are than the picture's.
    lead: f64,
    horizon: f64,
}

record! {
    /// What a ray knows of the objects that it has passed.
    pub struct Trail<V> {
        /// About the hole, since the camera. It goes on behind what is opaque.
        angle: V,
        /// The last that it met, and the link to that encounter.
        meeting: Meeting<V>,
        link: V,
    }
}

/// A ray's progress, its veil since its last hit, and its trail.
type Memory<V> = ((Progress<V>, Glow<V>), Trail<V>);

#[inline(always)]
fn narrowed<V: Number>(memory: Memory<V>) -> Memory<V::Single> {
    memory.converted(memory.1.angle.narrow(), inlined!(|value: V| value.narrow()))
}

impl<'a> March<'a> {
    pub fn new(tracer: &Tracer<'a>) -> Self {
        let &Tracer { media, scouts, solids, .. } = tracer;
        let (lead, horizon) =
            (tracer.lead(Clock::Picture), tracer.optics.camera.hole().outer_horizon());
        Self { plane: Plane::new(tracer), media, scouts, solids, lead, horizon }
    }

    /// Follows the `live` rays through a step from one object to the next, so that each has the veil in front of it.
    /// Only those that are near any look for them.
    #[inline(always)]
    fn pass<V: Real>(
        &self,
        solids: &Solids,
        (mut passage, mut trail): Memory<V>,
        stride: &Stride<V>,
        cut: V,
        (slot, [live, is_near]): (Index<V>, [V::Mask; 2]),
        map: &mut RayPlanes,
    ) -> Memory<V> {
        cut.apart(inlined!(move || {
            let (course, hits, zero) = (Bend::new(stride, trail.angle, self.horizon), passage.0.hits, cut.zero());
            let (mut from, mut left, mut uncut) = (zero, V::flag(is_near), cut);
            let mut among = Roster::all(zero);
            trail.meeting.at = zero - NEVER;
            // It goes around once more than there are meetings `left` to look for.
            repeat!(while live & !left.below(0.0) => [passage, trail, from, left, uncut, among] {
                let (running, looks) = (live & !left.below(0.0), left.above(0.0));
                let (at, encounter, count, met) = solids.next(&course, (trail.meeting, among), self.lead, looks);
                among = met;
                let to = at.within(0.0, 1.0);
                if !self.media.is_empty() {
                    passage = self.advance(passage, stride, [from, to, uncut], (slot, running), map);
                }
                when!(count.is_set() => [trail] {
                    let encounter = Encounter { hits: hits + V::flag(cut.le(to)), veil: passage.1, ..encounter };
                    trail.link = map.encounters.add(trail.link, count.is_set(), encounter);
                    trail.meeting = Meeting { at, object: encounter.object, angle: encounter.angle };
                });
                (from, left, uncut) = (to, count - 1.0, V::select(uncut.le(to), zero + 2.0, uncut));
            });
            (passage, trail)
        }))
    }
}

impl Transfer for March<'_> {
    type Light<V: Number> = Glow<V>;

    /// Leaves the veil in the map, and begins the next.
    #[inline(always)]
    fn reach_hit<V: Real>(
        &self,
        (progress, mut veil): Carried<Self, V>,
        (slot, mask): (Index<V>, V::Mask),
        map: &mut RayPlanes,
    ) -> Glow<V> {
        veil.cover = V::select(progress.clear.above(OPAQUE), veil.cover, progress.clear.one());
        map.veils.put(slot, progress.hits, mask, veil);
        Glow::filled(progress.hits.zero())
    }

    #[inline(always)]
    fn gather<V: Real>(
        &self,
        (progress, veil): Carried<Self, V>,
        piece: &Piece<V>,
        live: V::Mask,
    ) -> (Carried<Self, V>, V) {
        let (zero, length) = (piece.length.zero(), piece.length.at_least(1e-30));
        let (mut source, mut pace, mut kept) = (Glow::filled(zero), zero + 1e30, zero.one());
        for medium in self.media {
            let mut sample = medium.sample(piece, if self.scouts { live & !live } else { live });
            if self.scouts {
                sample.source = Glow {
                    cover: (zero + 1e3).only(sample.clearance.below(0.0)),
                    ..Glow::filled(zero)
                };
            }
            let own = -(sample.overshoot / length) + 1.0;
            (source, kept) =
                (source.plus(sample.source, own.at_least(1e-6).recip()), own.min(kept));
            pace = next_length(piece, sample.pace, sample.clearance).min(pace);
        }
        source = source.times(kept);
        let glow = source.times(math::mean_decay(source.cover, math::exp(-source.cover)));
        (
            (
                Progress { pace, clear: progress.clear * (-glow.cover + 1.0), ..progress },
                veil.over(glow),
            ),
            kept,
        )
    }
}

impl Visitor for March<'_> {
    type Memory<V: Number> = Memory<V>;

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> Self::Memory<V> {
        let meeting = Meeting { object: zero - 1.0, ..Meeting::filled(zero) };
        ((Progress::begin(zero), Glow::filled(zero)), Trail { meeting, ..Trail::filled(zero) })
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        memory @ ((progress, _), _): Self::Memory<V>,
        passing: &Passing<V, N>,
        map: &mut RayPlanes,
    ) -> Self::Memory<V> {
        let crossed = self.plane.cross(progress.hits, passing, map);
        let (cut, live) = (crossed.fraction.narrow(), V::narrow_mask(passing.taken));
        let (mut gathered, mut trail) = narrowed(memory);
        // Only what is used of a stride is worked out, so most steps need little of it.
        let stride = inlined!(|| Stride::new(passing.rays, passing.step));
        if let Some(solids) = self.solids {
            let outline = stride();
            let course = Bend::new(&outline, trail.angle, self.horizon);
            let is_near = solids.may_meet(&course, live);
            let has_work = if self.media.is_empty() { is_near } else { live };
            when!(has_work => [gathered, trail] {
                (gathered, trail) = self.pass(solids, (gathered, trail), &stride(), cut, (passing.slot, [has_work, is_near]), map);
            });
            trail.angle = trail.angle + course.turn.only(live);
        } else {
            gathered = self.advance(
                gathered,
                &stride(),
                [cut.zero(), cut.one(), cut],
                (passing.slot, live),
                map,
            );
        }
        gathered.0.hits = crossed.hits.narrow();
        (gathered, trail).converted(progress.hits, inlined!(|value| V::widen(value)))
    }

    #[inline(always)]
    fn end<V: Number>(
        &mut self,
        memory @ ((progress, _), _): Self::Memory<V>,
        slot: Index<V::Single>,
        ended: V::Mask,
        map: &mut RayPlanes,
    ) -> V {
        let ((narrow, trail), ended) = (narrowed(memory), V::narrow_mask(ended));
        if !self.media.is_empty() {
            self.reach_hit(narrow, (slot, ended), map);
        }
        if self.solids.is_some() {
            map.encounters.last.scatter(slot, ended, trail.link);
        }
        progress.hits
    }
}
