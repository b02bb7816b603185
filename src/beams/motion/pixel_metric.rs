//! Lengths in pixels.

use crate::kernel::{Number, Vector};

/// What one pixel to the right and one down are on some surface, as a measure of lengths there.
pub struct PixelMetric<V> {
    differentials: [Vector<V>; 2],
    /// The square of a least width, which keeps the measure finite where the map folds, and above the
    /// rounding of the rays.
    regularizer: V,
    inverse_determinant: V,
}

impl<V: Number> PixelMetric<V> {
    #[inline(always)]
    pub fn new([a, b]: [Vector<V>; 2]) -> Self {
        let trace = a.length_squared() + b.length_squared();
        let regularizer = trace * 1e-4 + 1e-12;
        Self {
            differentials: [a, b],
            regularizer,
            inverse_determinant: (a.cross(b).length_squared()
                + regularizer * (trace + regularizer))
                .recip(),
        }
    }

    /// The length in pixels of a step along the surface.
    #[inline(always)]
    pub fn length(&self, step: Vector<V>) -> V {
        let across = step.cross(self.differentials[0]).length_squared()
            + step.cross(self.differentials[1]).length_squared();
        ((across + self.regularizer * step.length_squared()) * self.inverse_determinant).sqrt()
    }
}
