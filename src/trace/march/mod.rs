//! The march along a step of a ray, whatever kind of light it carries.
//!
//! This is the midpoint rule, in pieces whose length the media choose. Those lengths change smoothly from one
//! ray to the next, so the picture has neither noise nor bands.

mod propagator;
pub(super) mod radiance;
pub(super) mod stokes;

use super::ray_map::buffers::RayMapBuffers;
use crate::geodesic::{DenseStep, RaySegment};
use crate::kernel::{Bundle, Index, Number, Real, inlined, record, repeat, when};

/// What lies behind less transmission than this is not gathered.
pub const MIN_TRANSMITTANCE: f64 = 2e-4;
/// A piece goes this part of the way to a medium that is ahead. It must never step over it.
const CLEARANCE_FRACTION: f64 = 0.6;
/// The least part of a step that a piece spans. A ray's first piece is this short, and learns the pace.
const MIN_SEGMENT_FRACTION: f64 = 1e-6;

record! {
    /// How far a ray has got.
    pub struct MarchProgress<V> {
        hit_count: V,
        /// About the hole, since the camera.
        swept_angle: V,
        /// The length that its next piece may have.
        step_size: V,
        /// The transmission from the camera.
        transmittance: V,
    }
}

impl<V: Number> MarchProgress<V> {
    #[inline(always)]
    pub fn begin(zero: V) -> Self {
        Self { transmittance: zero.one(), ..Self::filled(zero) }
    }
}

/// That, and what it has gathered.
pub type Marched<T, V> = (MarchProgress<V>, <T as RadiativeTransfer>::Light<V>);

/// How one kind of light is gathered. Mark its methods `#[inline(always)]`.
pub trait RadiativeTransfer: Sized {
    type Light<V: Number>: Bundle<V = V>;

    /// Adds a piece behind what the `live` rays have, and sets their pace and their transmission. Returns too the part of
    /// the piece that has been dealt with.
    fn add_segment<V: Real>(
        &self,
        passage: Marched<Self, V>,
        piece: &RaySegment<V>,
        live: V::Mask,
    ) -> (Marched<Self, V>, V);

    /// What some rays go on with, when they reach a hit.
    #[inline(always)]
    fn on_hit<V: Real>(
        &self,
        (_, light): Marched<Self, V>,
        _rays: (Index<V>, V::Mask),
        _map: &mut RayMapBuffers,
    ) -> Self::Light<V> {
        light
    }

    /// Follows the `live` rays from one fraction of a step to another. They hit something at the fraction `cut`.
    #[inline(always)]
    fn march<V: Real>(
        &self,
        mut passage: Marched<Self, V>,
        stride: &DenseStep<V>,
        [from, to, mut cut]: [V; 3],
        (slot, live): (Index<V>, V::Mask),
        map: &mut RayMapBuffers,
    ) -> Marched<Self, V> {
        cut.no_inline(inlined!(move || {
            let mut fraction = from;
            let goes_on = inlined!(|progress: &MarchProgress<V>, fraction: V, cut: V| {
                live & (fraction.lt(to) & progress.transmittance.above(MIN_TRANSMITTANCE) | cut.le(to))
            });
            repeat!(while goes_on(&passage.0, fraction, cut) => [passage, fraction, cut] {
                let (running, progress) = (goes_on(&passage.0, fraction, cut), passage.0);
                let left = cut.min(to) - fraction;
                let mut part = (progress.step_size / stride.length).at_least(MIN_SEGMENT_FRACTION).min(left);
                let is_seen = running & progress.transmittance.above(MIN_TRANSMITTANCE);
                when!(is_seen => [passage, part] {
                    let (piece, kept);
                    piece = stride.segment(fraction, part, progress.swept_angle, progress.transmittance);
                    (passage, kept) = self.add_segment(passage, &piece, is_seen);
                    passage.0.swept_angle = (piece.length * kept).mul_add(piece.sweep_rate, progress.swept_angle);
                    part = (part * kept).at_least(MIN_SEGMENT_FRACTION).min(left);
                });
                fraction = V::select(is_seen & part.lt(left), fraction + part, cut.min(to));
                let has_hit = running & cut.le(fraction);
                when!(has_hit => [passage, cut] {
                    passage.1 = self.on_hit(passage, (slot, has_hit), map);
                    (passage.0.hit_count, cut) = (passage.0.hit_count + 1.0, cut.splat(2.0));
                });
            });
            passage
        }))
    }
}

/// The length of the piece after this one, for a medium that has a `pace` within itself and is a `clearance` away.
#[inline(always)]
pub fn next_step_size<V: Number>(piece: &RaySegment<V>, pace: V, clearance: V) -> V {
    ((clearance - piece.length * 0.5) * CLEARANCE_FRACTION).max(pace)
}
