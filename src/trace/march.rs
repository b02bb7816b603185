//! Light that is gathered along a ray, from any number of media at once.
//!
//! This is the midpoint rule, in pieces whose length the media choose. Those lengths change smoothly from one
//! ray to the next, so the picture has neither noise nor bands. What a ray gathers between one hit and the
//! next is a veil in the map.

use super::map::RayPlanes;
use super::visitor::{Passing, Plane, Visitor};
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
    pub plane: Plane,
    pub media: &'a [AnyMedium],
    /// Whether the media are only [looked for](super::Tracer::scouting).
    pub scouts: bool,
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

impl<V: Real> Passage<V> {
    #[inline(always)]
    fn of<W: Number<Single = V>>(passage: Passage<W>) -> Self {
        passage.converted(passage.hits.narrow(), inlined!(|value: W| value.narrow()))
    }

    /// Leaves its veil in the map, and begins the next.
    #[inline(always)]
    fn leave_veil(mut self, slot: Index<V>, mask: V::Mask, map: &mut RayPlanes) -> Self {
        self.veil.cover = V::select(self.clear.above(OPAQUE), self.veil.cover, self.clear.one());
        map.veils.put(slot, self.hits, mask, self.veil);
        Self { hits: self.hits + 1.0, veil: Glow::filled(self.hits.zero()), ..self }
    }
}

impl March<'_> {
    /// Follows the `live` rays through a step, in which they hit something at the fraction `cut`.
    #[inline(always)]
    fn advance<V: Real>(
        &self,
        mut passage: Passage<V>,
        stride: &Stride<V>,
        mut cut: V,
        (slot, live): (Index<V>, V::Mask),
        map: &mut RayPlanes,
    ) -> Passage<V> {
        cut.apart(inlined!(move || {
        let mut fraction = cut.zero();
        let goes_on = inlined!(|passage: &Passage<V>, fraction: V, cut: V| {
            live & (fraction.below(1.0) & passage.clear.above(OPAQUE) | !cut.above(1.0))
        });
        repeat!(while goes_on(&passage, fraction, cut) => [passage, fraction, cut] {
            let running = goes_on(&passage, fraction, cut);
            let left = cut.at_most(1.0) - fraction;
            let mut part = (passage.pace / stride.length).at_least(SHORTEST).min(left);
            let is_seen = running & passage.clear.above(OPAQUE);
            when!(is_seen => [passage, part] {
                let kept;
                (passage, kept) = self.gather(passage, &stride.piece(fraction, part, passage.angle, passage.clear), is_seen);
                part = (part * kept).at_least(SHORTEST).min(left);
            });
            fraction = V::select(is_seen & part.lt(left), fraction + part, cut.at_most(1.0));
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
    type Memory<V: Number> = Passage<V>;

    #[inline(always)]
    fn begin<V: Number>(&self, zero: V) -> Passage<V> {
        Passage { clear: zero.one(), ..Passage::filled(zero) }
    }

    #[inline(always)]
    fn visit<V: Number, const N: usize>(
        &mut self,
        passage: Passage<V>,
        passing: &Passing<V, N>,
        map: &mut RayPlanes,
    ) -> Passage<V> {
        let cut = self.plane.cross(passage.hits, passing, map).fraction.narrow();
        let stride = Stride::new(passing.rays, passing.step);
        let lanes = (passing.slot, V::narrow_mask(passing.taken));
        let advanced = self.advance(Passage::of(passage), &stride, cut, lanes, map);
        advanced.converted(passage.hits, inlined!(|value| V::widen(value)))
    }

    #[inline(always)]
    fn end<V: Number>(
        &mut self,
        passage: Passage<V>,
        slot: Index<V::Single>,
        ended: V::Mask,
        map: &mut RayPlanes,
    ) -> V {
        Passage::of(passage).leave_veil(slot, V::narrow_mask(ended), map);
        passage.hits
    }
}
