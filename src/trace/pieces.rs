//! The march along a step of a ray, whatever kind of light it carries.
//!
//! This is the midpoint rule, in pieces whose length the media choose. Those lengths change smoothly from one
//! ray to the next, so the picture has neither noise nor bands.

use super::map::RayPlanes;
use crate::geodesic::{Piece, Stride};
use crate::lanes::{Bundle, Index, Number, Real, inlined, record, repeat, when};

/// What lies behind less transmission than this is not gathered.
pub const OPAQUE: f64 = 2e-4;
/// A piece goes this part of the way to a medium that is ahead. It must never step over it.
const APPROACH: f64 = 0.6;
/// The least part of a step that a piece spans. A ray's first piece is this short, and learns the pace.
const SHORTEST: f64 = 1e-6;

record! {
    /// How far a ray has got.
    pub struct Progress<V> {
        hits: V,
        /// About the hole, since the camera.
        angle: V,
        /// The length that its next piece may have.
        pace: V,
        /// The transmission from the camera.
        clear: V,
    }
}

impl<V: Number> Progress<V> {
    #[inline(always)]
    pub fn begin(zero: V) -> Self {
        Self { clear: zero.one(), ..Self::filled(zero) }
    }
}

/// That, and what it has gathered.
pub type Carried<T, V> = (Progress<V>, <T as Transfer>::Light<V>);

/// How one kind of light is gathered. Mark its methods `#[inline(always)]`.
pub trait Transfer: Sized {
    type Light<V: Number>: Bundle<V = V>;

    /// Adds a piece behind what the `live` rays have, and sets their pace and their transmission. Returns too the part of
    /// the piece that has been dealt with.
    fn gather<V: Real>(
        &self,
        passage: Carried<Self, V>,
        piece: &Piece<V>,
        live: V::Mask,
    ) -> (Carried<Self, V>, V);

    /// What some rays go on with, when they reach a hit.
    #[inline(always)]
    fn reach_hit<V: Real>(
        &self,
        (_, light): Carried<Self, V>,
        _rays: (Index<V>, V::Mask),
        _map: &mut RayPlanes,
    ) -> Self::Light<V> {
        light
    }

    /// Follows the `live` rays from one fraction of a step to another. They hit something at the fraction `cut`.
    #[inline(always)]
    fn advance<V: Real>(
        &self,
        mut passage: Carried<Self, V>,
        stride: &Stride<V>,
        [from, to, mut cut]: [V; 3],
        (slot, live): (Index<V>, V::Mask),
        map: &mut RayPlanes,
    ) -> Carried<Self, V> {
        cut.apart(inlined!(move || {
            let mut fraction = from;
            let goes_on = inlined!(|progress: &Progress<V>, fraction: V, cut: V| {
                live & (fraction.lt(to) & progress.clear.above(OPAQUE) | cut.le(to))
            });
            repeat!(while goes_on(&passage.0, fraction, cut) => [passage, fraction, cut] {
                let (running, progress) = (goes_on(&passage.0, fraction, cut), passage.0);
                let left = cut.min(to) - fraction;
                let mut part = (progress.pace / stride.length).at_least(SHORTEST).min(left);
                let is_seen = running & progress.clear.above(OPAQUE);
                when!(is_seen => [passage, part] {
                    let (piece, kept);
                    piece = stride.piece(fraction, part, progress.angle, progress.clear);
                    (passage, kept) = self.gather(passage, &piece, is_seen);
                    passage.0.angle = (piece.length * kept).mul_add(piece.frequency, progress.angle);
                    part = (part * kept).at_least(SHORTEST).min(left);
                });
                fraction = V::select(is_seen & part.lt(left), fraction + part, cut.min(to));
                let has_hit = running & cut.le(fraction);
                when!(has_hit => [passage, cut] {
                    passage.1 = self.reach_hit(passage, (slot, has_hit), map);
                    (passage.0.hits, cut) = (passage.0.hits + 1.0, cut.splat(2.0));
                });
            });
            passage
        }))
    }
}

/// The length of the piece after this one, for a medium that has a `pace` within itself and is a `clearance` away.
#[inline(always)]
pub fn next_length<V: Number>(piece: &Piece<V>, pace: V, clearance: V) -> V {
    ((clearance - piece.length * 0.5) * APPROACH).max(pace)
}
