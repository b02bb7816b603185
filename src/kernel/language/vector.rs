//! Small vectors for [compute kernels](crate::kernel), like GLSL's `vec2` to `vec4`: positions, directions and colors.
//!
//! A vector is a [`Bundle`], which a kernel can select and interpolate as a whole, and a [`Record`], which a buffer can
//! hold. The *host* is the ordinary Rust code that launches kernels, `unrolled!` is an unrolled `for`, and `inlined!`
//! forces a closure inline.

use std::ops::{Add, Index, IndexMut, Mul, Neg, Sub};

use crate::kernel::{Bundle, Number, Real, Record, inlined, math, unrolled};

/// A vector of `N` components, each a [`Number`]: one float per SIMD lane. Its operators work component by component.
#[derive(Clone, Copy, Debug)]
pub struct Vector<V, const N: usize = 3>(pub [V; N]);

impl<V: Number, const N: usize> Vector<V, N> {
    /// Broadcasts a vector from the host to every lane. `lanes` is any value of the number type.
    #[inline(always)]
    pub fn splat(lanes: V, values: [f64; N]) -> Self {
        let mut vector = [lanes; N];
        unrolled!(axis < N => { vector[axis] = lanes.splat(values[axis]) });
        Self(vector)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> V {
        let mut sum = self[0] * other[0];
        unrolled!(axis < N => {
            if axis > 0 {
                sum = self[axis].mul_add(other[axis], sum);
            }
        });
        sum
    }

    #[inline(always)]
    pub fn length_squared(self) -> V {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> V {
        self.length_squared().sqrt()
    }

    /// The unit vector in this direction. A zero vector stays zero.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * self.length_squared().at_least(1e-36).sqrt().recip()
    }

    /// The product of a row-major matrix from the host and this vector.
    #[inline(always)]
    pub fn transformed(self, matrix: &[[f64; N]; N]) -> Self {
        Self(math::transform(matrix, self.0))
    }
}

impl<V: Real> Vector<V, 4> {
    /// Reinterprets four 32-bit words as `f32`s. A `Real` is a single-precision `Number`.
    #[inline(always)]
    pub fn from_bits([x, y, z, w]: [V::Word; 4]) -> Self {
        Self([V::from_bits(x), V::from_bits(y), V::from_bits(z), V::from_bits(w)])
    }
}

impl<V: Number> Vector<V, 3> {
    #[inline(always)]
    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        Self([self[1] * z - self[2] * y, self[2] * x - self[0] * z, self[0] * y - self[1] * x])
    }
}

impl<V: Number> Vector<V, 2> {
    /// The product of two complex numbers, each (real, imaginary). A unit factor is a rotation.
    #[inline(always)]
    pub fn complex_mul(self, Self([x, y]): Self) -> Self {
        Self([self[0] * x - self[1] * y, self[0] * y + self[1] * x])
    }

    /// The 2D cross product: the signed area of the parallelogram that the two vectors span.
    #[inline(always)]
    pub fn perp_dot(self, other: Self) -> V {
        self[0] * other[1] - self[1] * other[0]
    }
}

impl<V: Number, const N: usize> Bundle for Vector<V, N> {
    type V = V;

    #[inline(always)]
    fn zip_with(self, other: Self, join: &mut impl FnMut(V, V) -> V) -> Self {
        Self(self.0.zip_with(other.0, join))
    }

    #[inline(always)]
    fn filled(value: V) -> Self {
        Self([value; N])
    }
}

impl<const N: usize> Record for Vector<f64, N> {
    type On<V: Number> = Vector<V, N>;
}

impl<V, const N: usize> Index<usize> for Vector<V, N> {
    type Output = V;

    #[inline(always)]
    fn index(&self, axis: usize) -> &V {
        &self.0[axis]
    }
}

impl<V, const N: usize> IndexMut<usize> for Vector<V, N> {
    #[inline(always)]
    fn index_mut(&mut self, axis: usize) -> &mut V {
        &mut self.0[axis]
    }
}

/// Implements binary operators component by component.
macro_rules! by_component {
    ($($trait:ident $method:ident),*) => {$(
        impl<V: Number, const N: usize> $trait for Vector<V, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip_with(other, &mut inlined!(|a: V, b: V| a.$method(b)))
            }
        }
    )*};
}

by_component!(Add add, Sub sub, Mul mul);

impl<V: Number, const N: usize> Mul<V> for Vector<V, N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: V) -> Self {
        self.scaled(factor)
    }
}

impl<V: Number, const N: usize> Neg for Vector<V, N> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.map_each(inlined!(|value: V| -value))
    }
}
