//! Matter that rays pass through.

use crate::geodesic::RaySegment;
use crate::kernel::{Bundle, Number, Real, record};
use crate::matter::Radiance;

pub trait Medium: Sync {
    /// What a short `piece` of each `live` ray does. Mark it `#[inline(always)]`.
    fn sample<V: Real>(&self, piece: &RaySegment<V>, live: V::Mask) -> MediumSample<V>;
}

record! {
    pub struct MediumSample<V> {
        /// The light that the piece gives off before any is absorbed, with its optical depth as the cover.
        /// Those of several media add up.
        source: Radiance<V>,
        /// The length that a piece may have within the medium.
        step_size: V,
        /// About the least length from this piece's middle to the medium, which is not above 0 within it.
        clearance: V,
        /// The length at its far end that the source leaves out, since the piece was too long for what it found.
        rejected_length: V,
    }
}

impl<V: Number> MediumSample<V> {
    /// A piece with nothing in it.
    #[inline(always)]
    pub fn empty(step_size: V, clearance: V) -> Self {
        Self {
            source: Radiance::filled(step_size.zero()),
            step_size,
            clearance,
            rejected_length: step_size.zero(),
        }
    }
}
