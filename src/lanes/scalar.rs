//! `f64` as a vector of one lane.

use super::{Mask, Real};

impl Mask for bool {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.into()
    }
}

impl Real for f64 {
    type Mask = bool;
    const LANES: usize = 1;
    const SINGLE: bool = false;

    #[inline(always)]
    fn splat(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn fill(self, mut lane: impl FnMut(usize) -> f64) -> Self {
        lane(0)
    }

    #[inline(always)]
    fn lane(&self, _: usize) -> f64 {
        *self
    }

    /// Not `f64::mul_add`, which is a library call unless the target is known to fuse.
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn round(self) -> Self {
        self.round_ties_even()
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn lt(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn le(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn split_exponent(self) -> (Self, Self) {
        let bits = self.to_bits();
        let mantissa = bits & ((1 << 52) - 1) | 1f64.to_bits();
        ((bits >> 52) as f64 - 1023.0, f64::from_bits(mantissa))
    }

    #[inline(always)]
    fn power_of_two(self) -> Self {
        f64::from_bits(((self + 1023.0) as u64) << 52)
    }

    #[inline(always)]
    fn rough_inverse_tenth_root(self) -> Self {
        let one = 1f64.to_bits();
        f64::from_bits(one + one / 10 - self.abs().to_bits() / 10)
    }
}
