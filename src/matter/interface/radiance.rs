//! Premultiplied radiance with its opacity: what a surface, a planet, a star or a stretch of a medium contributes to a
//! pixel's sample. In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, and `record!`
//! declares a struct of `V`s.

use crate::kernel::{Bundle as _, Number, Vector, record};

record! {
    /// The radiance that something sends to the camera, already multiplied by its opacity.
    pub struct Radiance<V> {
        /// Linear RGB.
        color: Vector<V>,
        /// The specific intensity at a telescope's frequency, in a [unit](crate::matter::Band) that the emitter
        /// chooses.
        intensity: V,
        /// The fraction of the light from behind that is blocked: 1 − transmittance.
        opacity: V,
    }
}

impl<V: Number> Radiance<V> {
    /// Converts from RGBA with premultiplied alpha.
    #[inline(always)]
    pub fn from_rgba(Vector([red, green, blue, opacity]): Vector<V, 4>) -> Self {
        Self { color: Vector([red, green, blue]), intensity: opacity.zero(), opacity }
    }

    /// Composites this in front of `behind`, by Porter and Duff's "over".
    #[inline(always)]
    pub fn over(self, behind: Self) -> Self {
        self.add_scaled(behind, -self.opacity + 1.0)
    }
}
