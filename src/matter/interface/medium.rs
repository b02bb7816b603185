//! Participating media: matter that emits and absorbs along a ray.
//!
//! The tracer's ray marcher cuts each ray into segments and asks every medium about the midpoint of each. The media
//! also choose the next segment's length. All lengths here are in Mino time, the parameter in which a ray's equations
//! separate. In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, and `record!`
//! declares a struct of `V`s.

use crate::geodesic::RaySegment;
use crate::kernel::{Bundle as _, Number, Real, record};
use crate::matter::Radiance;

/// A medium that the ray marcher can sample.
pub trait Medium: Sync {
    /// Samples the medium for one `segment` of each ray whose lane is set in the mask `live`. The clearance must be
    /// right in the other lanes too. Mark this `#[inline(always)]`.
    fn sample<V: Real>(&self, segment: &RaySegment<V>, live: V::Mask) -> MediumSample<V>;
}

record! {
    /// What a medium contributes to one segment, and how the march should go on.
    pub struct MediumSample<V> {
        /// The segment's emission before any absorption, with its optical depth in the field `opacity`. Both are linear
        /// in the density, so this source term adds up over several media.
        source: Radiance<V>,
        /// The longest segment that resolves the medium here.
        step_size: V,
        /// An estimate of the least length from the segment's midpoint to the medium, for empty-space skipping. It is 0
        /// or less inside the medium.
        clearance: V,
        /// The length at the segment's far end that `source` leaves out and that must be marched again, because the
        /// segment was too long for what it found.
        rejected_length: V,
    }
}

impl<V: Number> MediumSample<V> {
    /// The sample of a segment that has no matter in it.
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
