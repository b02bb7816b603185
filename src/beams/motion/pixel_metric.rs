//! Measures a displacement on the sky, on the disk or on an object in pixels of the image.
//!
//! A ray's two differentials are the columns of the Jacobian J from the image to a surface. A step s along the surface
//! is then √(sᵀ (J Jᵀ + ε I)⁻¹ s) pixels long, where ε is a small regularizer.
//!
//! `V` is a float in each SIMD lane, and a `Vector` is three of them; see [`crate::kernel`].

use crate::kernel::{Number, Vector};

/// The metric that the image's pixels induce on a surface, at one ray.
pub struct PixelMetric<V> {
    /// The steps along the surface for one pixel to the right, and for one down.
    differentials: [Vector<V>; 2],
    /// ε, the square of the least width of a pixel's footprint on the surface. It keeps lengths finite on a caustic,
    /// where J is singular, and keeps the rays' rounding errors from counting as motion.
    regularizer: V,
    /// 1 / det(J Jᵀ + ε I), within the surface's tangent plane.
    inverse_determinant: V,
}

impl<V: Number> PixelMetric<V> {
    /// Takes the two differentials, as vectors that are tangent to the surface.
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

    /// The length in pixels of a step that is tangent to the surface.
    #[inline(always)]
    pub fn length(&self, step: Vector<V>) -> V {
        let areas_squared = step.cross(self.differentials[0]).length_squared()
            + step.cross(self.differentials[1]).length_squared();
        ((areas_squared + self.regularizer * step.length_squared()) * self.inverse_determinant)
            .sqrt()
    }
}
