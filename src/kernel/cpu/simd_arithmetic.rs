//! Arithmetic on the machine's vectors of `f32`, `f64` and `u32`.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use fearless_simd::prelude::*;

use crate::kernel::language::inlining::methods;
use crate::kernel::{Mask, Number, Word};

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

#[derive(Clone, Copy)]
pub struct SimdU32<S: Simd>(pub(super) S::u32s);

impl<S: Simd> Word for SimdU32<S> {}

operators!(SimdU32: Add add, Mul mul, BitOr bitor, BitXor bitxor);
operators!(SimdU32 with u32 as u32: Add add, Mul mul, BitAnd bitand, Shl shl, Shr shr);

macro_rules! numbers {
    ($type:ident, $mask:ident, $float:ident, $floats:ident, $masks:ident, { $($conversions:tt)* }) => {
        #[derive(Clone, Copy)]
        pub struct $type<S: Simd>(pub(super) S::$floats);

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
            methods! { fn begin_if(self) -> bool = self.0.any_true(); }
        }

        impl<S: Simd> $type<S> {
            const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
            const BIAS: f64 = ($float::MAX_EXP - 1) as f64;
            /// Adding this moves a small whole number to the low bits of the mantissa.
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
            fn flag(mask: Self::Mask) -> Self {
                Self(S::$floats::splat(mask.0.token(), 1.0)).zero_unless(mask)
            }

            #[inline(always)]
            fn split_exponent(self) -> (Self, Self) {
                let bits = self.0.to_bits();
                let shifted = (bits >> Self::FRACTION_BITS) | self.splat(Self::SHIFTER).0.to_bits();
                let mantissa = bits & ((1 << Self::FRACTION_BITS) - 1) | $float::to_bits(1.0);
                (
                    Self(S::$floats::from_bits(shifted)) - (Self::SHIFTER + Self::BIAS),
                    Self(S::$floats::from_bits(mantissa)),
                )
            }

            #[inline(always)]
            fn exp2_int(self) -> Self {
                let shifted = (self + (Self::SHIFTER + Self::BIAS)).0.to_bits();
                Self(S::$floats::from_bits(shifted << Self::FRACTION_BITS))
            }

            /// A float's bits are nearly its logarithm, and 1/16 + 1/32 + 1/128 is nearly 1/10.
            #[inline(always)]
            fn approx_inverse_tenth_root(self) -> Self {
                let bits = self.0.abs().to_bits();
                let one = self.one().0.to_bits();
                let offset = one + (one >> 4) + (one >> 5) + (one >> 7);
                Self(S::$floats::from_bits(offset - (bits >> 4) - (bits >> 5) - (bits >> 7)))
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

// They are half as many, and are the first half of the singles. The rest of those are zeros.
numbers!(SimdF64, SimdMask64, f64, f64s, mask64s, {
    fn narrow(self) -> SimdF32<S> = SimdF32(self.0.narrow(self.zero().0));
    fn widen(single: SimdF32<S>) -> Self = Self(single.0.widen().0);
});
