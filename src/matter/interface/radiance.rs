//! What matter does to a ray.

use crate::kernel::{Bundle, Number, Vector, record};

record! {
    /// The light that something sends toward the camera, and how much of what is behind it it hides.
    pub struct Radiance<V> {
        color: Vector<V>,
        /// In a [band](crate::matter::Band).
        intensity: V,
        opacity: V,
    }
}

impl<V: Number> Radiance<V> {
    /// That of a color and an alpha, by which the color is already multiplied.
    #[inline(always)]
    pub fn from_rgba(Vector([red, green, blue, opacity]): Vector<V, 4>) -> Self {
        Self { color: Vector([red, green, blue]), intensity: opacity.zero(), opacity }
    }

    /// This in front of another.
    #[inline(always)]
    pub fn over(self, behind: Self) -> Self {
        self.add_scaled(behind, -self.opacity + 1.0)
    }
}
