//! What matter does to a ray.

use crate::lanes::{Bundle, Number, Vector, record};

record! {
    /// The light that something sends toward the camera, and how much of what is behind it it hides.
    pub struct Glow<V> {
        color: Vector<V>,
        /// In a [band](super::Band).
        intensity: V,
        cover: V,
    }
}

impl<V: Number> Glow<V> {
    /// That of a color and an alpha, by which the color is already multiplied.
    #[inline(always)]
    pub fn of(Vector([red, green, blue, cover]): Vector<V, 4>) -> Self {
        Self { color: Vector([red, green, blue]), intensity: cover.zero(), cover }
    }

    /// This in front of another.
    #[inline(always)]
    pub fn over(self, behind: Self) -> Self {
        self.plus(behind, -self.cover + 1.0)
    }
}
