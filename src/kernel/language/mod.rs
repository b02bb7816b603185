//! The kernel language: the traits and macros that a [compute kernel](crate::kernel) is written in, and that each back
//! end (scalar, SIMD and GPU) implements.
//!
//! This file defines floating-point arithmetic ([`Number`]) and comparison results ([`Mask`]). A value of either has
//! one element per SIMD lane, and each lane belongs to one work item. [`Real`] is a `Number` of `f32` that also has
//! integers and memory access. A [`bundle`] is a struct, tuple or array of numbers, and a [`vector`] is an array with
//! arithmetic. [`address`] indexes buffers, [`control_flow`] has the masked `if` and loop, and [`inlining`] forces code
//! inline, so that it is compiled for the kernel's instruction set. The *host* is the ordinary Rust code that launches
//! kernels. For a GPU, a kernel is *recorded*: it is called on symbolic numbers, whose operations emit WGSL.

pub(super) mod address;
pub(super) mod bundle;
pub(super) mod control_flow;
pub(super) mod inlining;
pub(super) mod real;
pub(super) mod vector;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use real::Real;

/// One boolean per lane.
///
/// Kernels use only its operators. Its methods are hooks for [`when!`](crate::kernel::when) and
/// [`repeat!`](crate::kernel::repeat): on the CPU they test whether any lane is true, and for a GPU they emit WGSL's
/// braces.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// Opens a conditional block for the true lanes. Returns false if the block can be skipped.
    fn begin_if(self) -> bool;

    /// Closes the block that [`begin_if`](Self::begin_if) opened.
    #[inline(always)]
    fn end_if(self) {}

    /// Opens a loop, before its condition is first evaluated.
    #[inline(always)]
    fn begin_loop() {}

    /// Opens an iteration for the true lanes. Returns false if the loop is over.
    #[inline(always)]
    fn begin_iteration(self) -> bool {
        self.begin_if()
    }

    /// Closes an iteration. Returns whether the Rust loop goes on, which is false when a shader is being recorded,
    /// since that needs the body only once.
    #[inline(always)]
    fn end_iteration(self) -> bool {
        true
    }
}

/// One floating-point number per lane: an `f32`, or an `f64` for the rays that need double precision.
///
/// Constructors such as [`splat`](Self::splat) take `self` and ignore its value: an existing SIMD vector is the proof
/// that the machine has the instructions to make another. Counts, indices and flags are usually held in a `Number` too.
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
    /// The matching single-precision type, in which shading is done and buffers are accessed.
    type Single: Real;
    /// Whether a lane is an `f32` rather than an `f64`.
    const IS_F32: bool;

    /// Broadcasts a number from the host to every lane, as the operators do with an `f64` operand. On a GPU the value
    /// is a uniform and not a literal, so one shader serves every frame of an animation.
    fn splat(self, value: f64) -> Self;
    /// `self * factor + term`, fused where the machine can.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    /// Rounds to the nearest integer, with ties to even.
    fn round(self) -> Self;
    fn floor(self) -> Self;
    /// The smaller value, or `other` where `self` is NaN.
    fn min(self, other: Self) -> Self;
    /// The larger value, or `other` where `self` is NaN.
    fn max(self, other: Self) -> Self;
    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    /// `yes` in the lanes where `mask` is true, and `no` in the others.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Converts a mask to a *flag*, 1 or 0, which a buffer or a loop variable can hold. [`is_set`](Self::is_set)
    /// converts it back.
    fn flag(mask: Self::Mask) -> Self;
    /// Splits a positive number into its binary exponent and its mantissa, which is in [1, 2).
    fn split_exponent(self) -> (Self, Self);
    /// 2ⁿ, for an integer n within the exponent range of the type.
    fn exp2_int(self) -> Self;
    /// x^−0.1 within 8%, for a positive x, by arithmetic on its bits. It is continuous and nearly free, and serves the
    /// geodesic integrator's step-size control.
    fn approx_inverse_tenth_root(self) -> Self;
    /// Converts to single precision.
    fn narrow(self) -> Self::Single;
    /// Converts from single precision.
    fn widen(single: Self::Single) -> Self;

    /// Broadcasts a number that is the same in every scene. Unlike [`splat`](Self::splat), it is a literal in the
    /// shader.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        self.splat(value)
    }

    /// Declares a mutable variable with this value, which outlives a masked block: WGSL's `var`. Only `when!` and
    /// `repeat!` use variables.
    #[inline(always)]
    fn declare_var(self) -> Self {
        self
    }

    /// Assigns `value` to a [variable](Self::declare_var) in the lanes that `ran` the block, and returns the variable.
    #[inline(always)]
    fn assign_var(self, ran: Self::Mask, value: Self) -> Self {
        Self::select(ran, value, self)
    }

    /// The current value of a [variable](Self::declare_var).
    #[inline(always)]
    fn read_var(self) -> Self {
        self
    }

    /// The rounding error of storing the number as an `f32`. That `f32` plus this one holds most of an `f64`.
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

    /// Whether two integers that are held as floats are equal.
    #[inline(always)]
    fn int_eq(self, other: Self) -> Self::Mask {
        (self - other).abs().lt(self.constant(0.5))
    }

    /// `self` in the lanes where `mask` is true, and 0 in the others, even if they hold NaN.
    #[inline(always)]
    fn zero_unless(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, self.zero())
    }

    /// `self < limit`, which is false for NaN.
    #[inline(always)]
    fn below(self, limit: f64) -> Self::Mask {
        self.lt(self.splat(limit))
    }

    /// `self > limit`, which is false for NaN.
    #[inline(always)]
    fn above(self, limit: f64) -> Self::Mask {
        self.splat(limit).lt(self)
    }

    /// `max(self, limit)`. NaN becomes `limit`.
    #[inline(always)]
    fn at_least(self, limit: f64) -> Self {
        self.max(self.splat(limit))
    }

    /// `min(self, limit)`. NaN becomes `limit`.
    #[inline(always)]
    fn at_most(self, limit: f64) -> Self {
        self.min(self.splat(limit))
    }

    /// Clamps to a range. Unlike in `f64::clamp`, NaN becomes `low`.
    #[inline(always)]
    fn clamped(self, low: f64, high: f64) -> Self {
        self.at_least(low).at_most(high)
    }
}
