//! The machine's own vectors of `f32` and `f64`.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;

use super::{Mask, Real};

macro_rules! operator {
    ($type:ident: $($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for $type<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

macro_rules! operator_with_constant {
    ($type:ident: $($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait<f64> for $type<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(self.splat(other))
            }
        }
    )*};
}

macro_rules! lanes {
    ($type:ident, $mask:ident, $float:ident, $floats:ident, $masks:ident) => {
        #[derive(Clone, Copy)]
        pub struct $type<S: Simd>(S::$floats);

        #[derive(Clone, Copy)]
        pub struct $mask<S: Simd>(S::$masks);

        operator!($type: Add add, Sub sub, Mul mul, Div div);
        operator_with_constant!($type: Add add, Sub sub, Mul mul);
        operator!($mask: BitAnd bitand, BitOr bitor);

        impl<S: Simd> Neg for $type<S> {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        impl<S: Simd> Not for $mask<S> {
            type Output = Self;
            #[inline(always)]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }

        impl<S: Simd> Mask for $mask<S> {
            #[inline(always)]
            fn bits(self) -> u32 {
                self.0.to_bitmask() as u32
            }
        }

        impl<S: Simd> $type<S> {
            const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
            const BIAS: f64 = ($float::MAX_EXP - 1) as f64;
            /// Adding this moves a small whole number to the low bits of the mantissa.
            const SHIFTER: f64 = (1u64 << Self::FRACTION_BITS) as f64;

            #[inline(always)]
            pub fn new(simd: S) -> Self {
                Self(S::$floats::splat(simd, 0.0))
            }
        }

        impl<S: Simd> Real for $type<S> {
            type Mask = $mask<S>;
            const LANES: usize = S::$floats::LEN;
            const SINGLE: bool = size_of::<$float>() == 4;

            #[inline(always)]
            fn splat(self, value: f64) -> Self {
                Self(S::$floats::splat(self.0.token(), value as $float))
            }

            #[inline(always)]
            fn fill(self, mut lane: impl FnMut(usize) -> f64) -> Self {
                let mut values = [0.0; super::MAX_LANES];
                for (index, value) in values[..Self::LANES].iter_mut().enumerate() {
                    *value = lane(index) as $float;
                }
                Self(S::$floats::from_slice(self.0.token(), &values[..Self::LANES]))
            }

            #[inline(always)]
            fn lane(&self, index: usize) -> f64 {
                self.0.as_slice()[index % Self::LANES].into()
            }

            #[inline(always)]
            fn mul_add(self, factor: Self, term: Self) -> Self {
                Self(self.0.mul_add(factor.0, term.0))
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(self.0.sqrt())
            }

            #[inline(always)]
            fn abs(self) -> Self {
                Self(self.0.abs())
            }

            #[inline(always)]
            fn round(self) -> Self {
                Self(self.0.round_ties_even())
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                Self::select(self.lt(other), self, other)
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                Self::select(other.lt(self), self, other)
            }

            #[inline(always)]
            fn lt(self, other: Self) -> Self::Mask {
                $mask(self.0.simd_lt(other.0))
            }

            #[inline(always)]
            fn le(self, other: Self) -> Self::Mask {
                $mask(self.0.simd_le(other.0))
            }

            #[inline(always)]
            fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
                Self(mask.0.select(yes.0, no.0))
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
            fn power_of_two(self) -> Self {
                let shifted = (self + (Self::SHIFTER + Self::BIAS)).0.to_bits();
                Self(S::$floats::from_bits(shifted << Self::FRACTION_BITS))
            }

            /// A float's bits are nearly its logarithm, and 1/16 + 1/32 + 1/128 is nearly 1/10.
            #[inline(always)]
            fn rough_inverse_tenth_root(self) -> Self {
                let bits = self.0.abs().to_bits();
                let one = self.splat(1.0).0.to_bits();
                let offset = one + (one >> 4) + (one >> 5) + (one >> 7);
                Self(S::$floats::from_bits(offset - (bits >> 4) - (bits >> 5) - (bits >> 7)))
            }
        }
    };
}

lanes!(Singles, SingleMask, f32, f32s, mask32s);
lanes!(Doubles, DoubleMask, f64, f64s, mask64s);
