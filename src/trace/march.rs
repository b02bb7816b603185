//! Light that is gathered along a ray, from any number of media at once, and the objects that it passes on the way.
//!
//! This is the midpoint rule, in pieces whose length the media choose. Those lengths change smoothly from one
//! ray to the next, so the picture has neither noise nor bands. What a ray gathers between one hit and the
//! next is a veil in the map.

use super::bend::Bend;
use super::map::RayPlanes;
use super::solids::{Meeting, NEVER};
use super::visitor::{Passing, Plane, Visitor};
use super::{Clock, Encounter, Solids, Tracer};
use crate::geodesic::{Piece, Stride};
use crate::lanes::{Bundle, Index, Number, Real, inlined, math, record, repeat, when};
use crate::matter::{AnyMedium, Glow, Medium};

/// What lies behind less transmission than this is not gathered.
const OPAQUE: f64 = 2e-4;
/// A piece goes this part of the way to a medium that is ahead. It must never step over it.
const APPROACH: f64 = 0.6;
/// The least part of a step that a piece spans. A ray's first piece is this short, and learns the pace.
const SHORTEST: f64 = 1e-6;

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

record! {
    /// How far a ray has got, and what it has gathered.
    pub struct Passage<V> {
        hits: V,
        /// About the hole, since the camera.
        angle: V,
        /// The length that its next piece may have.
        pace: V,
        /// The transmission from the camera.
        clear: V,
        /// Since its last hit.
        veil: Glow<V>,
    }
}

#[inline(always)]
fn narrowed<V: Number>(memory: (Passage<V>, Trail<V>)) -> (Passage<V::Single>, Trail<V::Single>) {
    memory.converted(memory.0.hits.narrow(), inlined!(|value: V| value.narrow()))
}

impl<V: Real> Passage<V> {
    /// Leaves its veil in the map, and begins the next.
    #[inline(always)]
    fn leave_veil(mut self, slot: Index<V>, mask: V::Mask, map: &mut RayPlanes) -> Self {
        self.veil.cover = V::select(self.clear.above(OPAQUE), self.veil.cover, self.clear.one());
        map.veils.put(slot, self.hits, mask, self.veil);
        Self { hits: self.hits + 1.0, veil: Glow::filled(self.hits.zero()), ..self }
    }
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
        (mut passage, mut trail): (Passage<V>, Trail<V>),
        stride: &Stride<V>,
        cut: V,
        (slot, [live, is_near]): (Index<V>, [V::Mask; 2]),
        map: &mut RayPlanes,
    ) -> (Passage<V>, Trail<V>) {
        cut.apart(inlined!(move || {
            let (course, hits, zero) = (Bend::new(stride, trail.angle, self.horizon), passage.hits, cut.zero());
            let (mut from, mut left, mut uncut) = (zero, V::flag(is_near), cut);
            trail.meeting.at = zero - NEVER;
            // It goes around once more than there are meetings `left` to look for.
            repeat!(while live & !left.below(0.0) => [passage, trail, from, left, uncut] {
                let (running, looks) = (live & !left.below(0.0), left.above(0.0));
                let (at, encounter, count) = solids.next(&course, trail.meeting, self.lead, looks);
                let to = at.within(0.0, 1.0);
                if !self.media.is_empty() {
                    passage = self.advance(passage, stride, [from, to, uncut], (slot, running), map);
                }
                when!(count.is_set() => [trail] {
                    let encounter = Encounter { hits: hits + V::flag(cut.le(to)), veil: passage.veil, ..encounter };
                    trail.link = map.encounters.add(trail.link, count.is_set(), encounter);
                    trail.meeting = Meeting { at, object: encounter.object, angle: encounter.angle };
                });
                (from, left, uncut) = (to, count - 1.0, V::select(uncut.le(to), zero + 2.0, uncut));
            });
            (passage, trail)
        }))
    }

    /// Follows the `live` rays from one fraction of a step to another. They hit something at the fraction `cut`.
    #[inline(always)]
    fn advance<V: Real>(
        &self,
        mut passage: Passage<V>,
        stride: &Stride<V>,
        [from, to, mut cut]: [V; 3],
        (slot, live): (Index<V>, V::Mask),
        map: &mut RayPlanes,
    ) -> Passage<V> {
        cut.apart(inlined!(move || {
        let mut fraction = from;
        let goes_on = inlined!(|passage: &Passage<V>, fraction: V, cut: V| {
            live & (fraction.lt(to) & passage.clear.above(OPAQUE) | cut.le(to))
        });
        repeat!(while goes_on(&passage, fraction, cut) => [passage, fraction, cut] {
            let running = goes_on(&passage, fraction, cut);
            let left = cut.min(to) - fraction;
            let mut part = (passage.pace / stride.length).at_least(SHORTEST).min(left);
            let is_seen = running & passage.clear.above(OPAQUE);
            when!(is_seen => [passage, part] {
                let kept;
                (passage, kept) = self.gather(passage, &stride.piece(fraction, part, passage.angle, passage.clear), is_seen);
                part = (part * kept).at_least(SHORTEST).min(left);
            });
            fraction = V::select(is_seen & part.lt(left), fraction + part, cut.min(to));
            let has_hit = running & cut.le(fraction);
            when!(has_hit => [passage, cut] {
                (passage, cut) = (passage.leave_veil(slot, has_hit, map), cut.splat(2.0));
            });
        });
        passage
      }))
    }

    /// Returns too the part of the piece that has been dealt with.
    #[inline(always)]
    fn gather<V: Real>(
        &self,
        passage: Passage<V>,
        piece: &Piece<V>,
        live: V::Mask,
    ) -> (Passage<V>, V) {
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
            pace = ((sample.clearance - piece.length * 0.5) * APPROACH).max(sample.pace).min(pace);
        }
        source = source.times(kept);
        // The mean transmission from within the piece to its near end.
        let depth = source.cover;
        let series = (depth * (1.0 / 6.0) - 0.5) * depth + 1.0;
        let escaping = V::select(depth.below(0.01), series, (-math::exp(-depth) + 1.0) / depth);
        let glow = source.times(escaping);
        let passage = Passage {
            angle: (piece.length * kept).mul_add(piece.frequency, passage.angle),
            pace,
            clear: passage.clear * (-glow.cover + 1.0),
            veil: passage.veil.over(glow),
            ..passage
        };
        (passage, kept)
    }
}

impl Visitor for March<'_> {
    type Memory<V: Number> = (Passage<V>, Trail<V>);

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> Self::Memory<V> {
        let meeting = Meeting { object: zero - 1.0, ..Meeting::filled(zero) };
        (
            Passage { clear: zero.one(), ..Passage::filled(zero) },
            Trail { meeting, ..Trail::filled(zero) },
        )
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        memory @ (passage, _): Self::Memory<V>,
        passing: &Passing<V, N>,
        map: &mut RayPlanes,
    ) -> Self::Memory<V> {
        let crossed = self.plane.cross(passage.hits, passing, map);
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
        let advanced = (Passage { hits: crossed.hits.narrow(), ..gathered }, trail);
        advanced.converted(passage.hits, inlined!(|value| V::widen(value)))
    }

    #[inline(always)]
    fn end<V: Number>(
        &mut self,
        memory @ (passage, _): Self::Memory<V>,
        slot: Index<V::Single>,
        ended: V::Mask,
        map: &mut RayPlanes,
    ) -> V {
        let ((narrow, trail), ended) = (narrowed(memory), V::narrow_mask(ended));
        if !self.media.is_empty() {
            narrow.leave_veil(slot, ended, map);
        }
        if self.solids.is_some() {
            map.encounters.last.scatter(slot, ended, trail.link);
        }
        passage.hits
    }
}
