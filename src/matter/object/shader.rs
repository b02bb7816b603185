//! The trait that the shaders of stars and of planets implement.

use super::beam_section::SphereHit;
use crate::kernel::Real;
use crate::matter::Radiance;

/// Shades one spherical object, with one hit per SIMD lane: `V` is one float per lane (see [`crate::kernel`]).
pub trait ObjectShader {
    /// The radiance that the object gives each hit in the mask `live`, with the fraction of the ray's footprint that it
    /// covers as the opacity. The caller samples motion blur, so `hit.motion` is ignored. Mark this
    /// `#[inline(always)]`.
    fn radiance<V: Real>(&self, hit: &SphereHit<V>, live: V::Mask) -> Radiance<V>;
}
