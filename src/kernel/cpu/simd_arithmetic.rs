//! The arithmetic of the [compute kernel language](crate::kernel)'s SIMD back end: [`Number`], [`Mask`] and [`Word`] on
//! `fearless_simd`'s native-width vectors.
//!
//! The parameter `S` is the instruction set. A value of it is a *token*: proof that the machine has those instructions.
//! A [`Word`] is a 32-bit integer in each lane. `methods!` turns each `fn … = expression;` into a method that is always
//! inlined.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use fearless_simd::prelude::*;

use crate::kernel::language::inlining::methods;
use crate::kernel::{Mask, Number, Word};

/// Forwards operators to the wrapped vector: between two wrappers, or `with` a scalar that is cast to the lane type.
macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for $type<S> {
            type Output = Self;
            methods! { fn $method(self, other: Self) -> Self = Self(self.0.$method(other.0)); }
        }
    )*};
    ($type:ident with $other:ty as $lane:ty: $($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait<$other> for $type<S> {
            type Output = Self;
            methods! { fn $method(self, other: $other) -> Self = Self(self.0.$method(other as $lane)); }
        }
    )*};
}

/// A SIMD vector of `u32`.
#[derive(Clone, Copy)]
pub struct SimdU32<S: Simd>(pub(super) S::u32s);

impl<S: Simd> Word for SimdU32<S> {}

operators!(SimdU32: Add add, Mul mul, BitOr bitor, BitXor bitxor);
operators!(SimdU32 with u32 as u32: Add add, Mul mul, BitAnd bitand, Shl shl, Shr shr);

/// Defines a float vector and its mask, given the lane type, `fearless_simd`'s names for the two, and the conversions
/// to and from single precision.
macro_rules! numbers {
    ($type:ident, $mask:ident, $float:ident, $floats:ident, $masks:ident, { $($conversions:tt)* }) => {
        /// A SIMD vector of floats.
        #[derive(Clone, Copy)]
        pub struct $type<S: Simd>(pub(super) S::$floats);

        /// The result of comparing two such vectors.
        #[derive(Clone, Copy)]
        pub struct $mask<S: Simd>(pub(super) S::$masks);

        operators!($type: Add add, Sub sub, Mul mul, Div div);
        operators!($type with f64 as $float: Add add, Sub sub, Mul mul);
        operators!($mask: BitAnd bitand, BitOr bitor);

        impl<S: Simd> Neg for $type<S> {
            type Output = Self;
            methods! { fn neg(self) -> Self = Self(-self.0); }
        }

        impl<S: Simd> Not for $mask<S> {
            type Output = Self;
            methods! { fn not(self) -> Self = Self(!self.0); }
        }

        impl<S: Simd> Mask for $mask<S> {
            // A masked block of code must run if any lane needs it.
            methods! { fn begin_if(self) -> bool = self.0.any_true(); }
        }

        impl<S: Simd> $type<S> {
            const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
            /// The bias of the IEEE 754 exponent.
            const BIAS: f64 = ($float::MAX_EXP - 1) as f64;
            /// Adding this number moves a small non-negative integer into the low bits of the mantissa. So integers and
            /// floats are converted without an instruction that some sets lack for 64 bits.
            const SHIFTER: f64 = (1u64 << Self::FRACTION_BITS) as f64;
        }

        impl<S: Simd> Number for $type<S> {
            type Mask = $mask<S>;
            type Single = SimdF32<S>;
            const IS_F32: bool = size_of::<$float>() == 4;

            methods! {
                fn splat(self, value: f64) -> Self = Self(S::$floats::splat(self.0.token(), value as $float));
                fn mul_add(self, factor: Self, term: Self) -> Self = Self(self.0.mul_add(factor.0, term.0));
                fn sqrt(self) -> Self = Self(self.0.sqrt());
                fn abs(self) -> Self = Self(self.0.abs());
                fn round(self) -> Self = Self(self.0.round_ties_even());
                fn floor(self) -> Self = Self(self.0.floor());
                fn min(self, other: Self) -> Self = Self::select(self.lt(other), self, other);
                fn max(self, other: Self) -> Self = Self::select(other.lt(self), self, other);
                fn lt(self, other: Self) -> Self::Mask = $mask(self.0.simd_lt(other.0));
                fn le(self, other: Self) -> Self::Mask = $mask(self.0.simd_le(other.0));
                fn select(mask: Self::Mask, yes: Self, no: Self) -> Self = Self(mask.0.select(yes.0, no.0));
                $($conversions)*
            }

            #[inline(always)]
            // 1 where the mask is true, and 0 elsewhere.
            fn flag(mask: Self::Mask) -> Self {
                Self(S::$floats::splat(mask.0.token(), 1.0)).zero_unless(mask)
            }

            #[inline(always)]
            fn split_exponent(self) -> (Self, Self) {
                let bits = self.0.to_bits();
                let shifted = (bits >> Self::FRACTION_BITS) | self.splat(Self::SHIFTER).0.to_bits();
                let mantissa = bits & ((1 << Self::FRACTION_BITS) - 1) | $float::to_bits(1.0);
                (
                    Self(shifted.bitcast()) - (Self::SHIFTER + Self::BIAS),
                    Self(mantissa.bitcast()),
                )
            }

            #[inline(always)]
            fn exp2_int(self) -> Self {
                let shifted = (self + (Self::SHIFTER + Self::BIAS)).0.to_bits();
                Self((shifted << Self::FRACTION_BITS).bitcast())
            }

            /// A float's bits are nearly linear in its logarithm, so scaling them by −1/10 about the bits of 1 gives
            /// x^−0.1. The shifts multiply by 1/16 + 1/32 + 1/128, which is nearly 1/10.
            #[inline(always)]
            fn approx_inverse_tenth_root(self) -> Self {
                let bits = self.0.abs().to_bits();
                let one = self.one().0.to_bits();
                let offset = one + (one >> 4) + (one >> 5) + (one >> 7);
                Self((offset - (bits >> 4) - (bits >> 5) - (bits >> 7)).bitcast())
            }
        }
    };
}

numbers!(SimdF32, SimdMask32, f32, f32s, mask32s, {
    fn narrow(self) -> Self = self;
    fn widen(single: Self) -> Self = single;
    fn widen_mask(mask: SimdMask32<S>) -> SimdMask32<S> = mask;
    fn narrow_mask(mask: SimdMask32<S>) -> SimdMask32<S> = mask;
});

// A vector of `f64` has half as many lanes. They match the low half of a vector of `f32`, and `narrow` zeroes the high
// half.
numbers!(SimdF64, SimdMask64, f64, f64s, mask64s, {
    fn narrow(self) -> SimdF32<S> = SimdF32(self.0.narrow(self.zero().0));
    fn widen(single: SimdF32<S>) -> Self = Self(single.0.widen().0);
});
