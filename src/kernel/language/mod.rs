//! Arithmetic that reads the same for one number and for a vector of them.

pub(super) mod address;
pub(super) mod bundle;
pub(super) mod control_flow;
pub(super) mod inlining;
pub(super) mod real;
pub(super) mod vector;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use real::Real;

/// One truth value for each lane.
///
/// Its methods serve [`when!`](crate::kernel::when) and [`repeat!`](crate::kernel::repeat), and nothing else calls them.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// Begins a block for the lanes that are true, unless it can be skipped.
    fn begin_if(self) -> bool;

    #[inline(always)]
    fn end_if(self) {}

    #[inline(always)]
    fn begin_loop() {}

    /// Begins a round of a loop for the lanes that are true, unless the loop is over.
    #[inline(always)]
    fn begin_iteration(self) -> bool {
        self.begin_if()
    }

    /// Ends that round, and says whether to come back for another.
    #[inline(always)]
    fn end_iteration(self) -> bool {
        true
    }
}

/// One floating-point number for each lane: an `f32`, or for the rays that need it an `f64`.
///
/// Constructors take `self` because a vector is the proof that the machine can make another.
pub trait Number:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    type Mask: Mask;
    /// The same lanes at the precision of light and of tables.
    type Single: Real;
    /// Whether a lane is an `f32`, and not an `f64`.
    const IS_F32: bool;

    /// A number from the host, in every lane. An `f64` in an operation is one too. It is a uniform and
    /// not part of a recorded kernel's text, so one shader serves every frame of a film.
    fn splat(self, value: f64) -> Self;
    /// `self * factor + term`, fused where the machine can.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn round(self) -> Self;
    fn floor(self) -> Self;
    /// The smaller value, or `other` where `self` is NaN.
    fn min(self, other: Self) -> Self;
    /// The larger value, or `other` where `self` is NaN.
    fn max(self, other: Self) -> Self;
    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// 1 where a mask is true, and otherwise 0.
    fn flag(mask: Self::Mask) -> Self;
    /// The exponent and the mantissa, in [1, 2), of a positive number.
    fn split_exponent(self) -> (Self, Self);
    /// 2 to the power of a whole number.
    fn exp2_int(self) -> Self;
    /// About x^−0.1 for a positive x: within 8%, continuous and nearly free.
    fn approx_inverse_tenth_root(self) -> Self;
    fn narrow(self) -> Self::Single;
    fn widen(single: Self::Single) -> Self;

    /// A number that is the same in every scene, which a recorded kernel has in its text.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        self.splat(value)
    }

    /// A variable with this value, which outlasts a block or a round of a loop.
    #[inline(always)]
    fn declare_var(self) -> Self {
        self
    }

    /// That variable, once the lanes that ran the block have given it a value.
    #[inline(always)]
    fn assign_var(self, ran: Self::Mask, value: Self) -> Self {
        Self::select(ran, value, self)
    }

    /// The value that it has now.
    #[inline(always)]
    fn read_var(self) -> Self {
        self
    }

    /// What is lost of it when it is stored as an `f32`.
    #[inline(always)]
    fn f32_residual(self) -> Self {
        self - Self::widen(self.narrow())
    }

    #[inline(always)]
    fn narrow_mask(mask: Self::Mask) -> <Self::Single as Number>::Mask {
        Self::flag(mask).narrow().is_set()
    }

    #[inline(always)]
    fn widen_mask(mask: <Self::Single as Number>::Mask) -> Self::Mask {
        Self::widen(Self::Single::flag(mask)).is_set()
    }

    #[inline(always)]
    fn zero(self) -> Self {
        self.constant(0.0)
    }

    #[inline(always)]
    fn one(self) -> Self {
        self.constant(1.0)
    }

    #[inline(always)]
    fn recip(self) -> Self {
        self.one() / self
    }

    #[inline(always)]
    fn square(self) -> Self {
        self * self
    }

    #[inline(always)]
    fn ceil(self) -> Self {
        -(-self).floor()
    }

    /// Whether a [flag](Self::flag) is 1.
    #[inline(always)]
    fn is_set(self) -> Self::Mask {
        self.constant(0.5).lt(self)
    }

    /// Whether two whole numbers are the same.
    #[inline(always)]
    fn int_eq(self, other: Self) -> Self::Mask {
        (self - other).abs().lt(self.constant(0.5))
    }

    /// Itself where a mask is true, and otherwise 0.
    #[inline(always)]
    fn zero_unless(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, self.zero())
    }

    #[inline(always)]
    fn below(self, limit: f64) -> Self::Mask {
        self.lt(self.splat(limit))
    }

    #[inline(always)]
    fn above(self, limit: f64) -> Self::Mask {
        self.splat(limit).lt(self)
    }

    #[inline(always)]
    fn at_least(self, limit: f64) -> Self {
        self.max(self.splat(limit))
    }

    #[inline(always)]
    fn at_most(self, limit: f64) -> Self {
        self.min(self.splat(limit))
    }

    #[inline(always)]
    fn clamped(self, least: f64, most: f64) -> Self {
        self.at_least(least).at_most(most)
    }
}
