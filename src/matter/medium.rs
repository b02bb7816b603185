//! Matter that rays pass through.

use super::Glow;
use crate::geodesic::Piece;
use crate::lanes::{Bundle, Number, Real, record};

pub trait Medium: Sync {
    /// What a short `piece` of each `live` ray does. Mark it `#[inline(always)]`.
    fn sample<V: Real>(&self, piece: &Piece<V>, live: V::Mask) -> Sample<V>;
}

record! {
    pub struct Sample<V> {
        /// The light that the piece gives off before any is absorbed, with its optical depth as the cover.
        /// Those of several media add up.
        source: Glow<V>,
        /// The length that a piece may have within the medium.
        pace: V,
        /// About the least length from this piece's middle to the medium, which is not above 0 within it.
        clearance: V,
        /// The length at its far end that the source leaves out, since the piece was too long for what it found.
        overshoot: V,
    }
}

impl<V: Number> Sample<V> {
    /// A piece with nothing in it.
    #[inline(always)]
    pub fn empty(pace: V, clearance: V) -> Self {
        Self { source: Glow::filled(pace.zero()), pace, clearance, overshoot: pace.zero() }
    }
}
