//! Arithmetic that reads the same for one number and for a SIMD vector of them.
//!
//! A formula is written once, over [`Real`], and runs on `f64` or on any instruction set. Such a
//! function must be `#[inline(always)]`: only then is it compiled for the chosen instructions.
//! This module knows nothing of physics.

pub mod math;
mod scalar;
mod vector;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};
use std::sync::LazyLock;

use fearless_simd::{Level, dispatch};

use vector::{Doubles, Singles};

/// The most lanes that any [`Real`] has.
pub const MAX_LANES: usize = 16;

/// One truth value for each lane.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// Lane `i` in bit `i`.
    fn bits(self) -> u32;

    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }

    /// The indices of the lanes that are true.
    #[inline(always)]
    fn lanes(self) -> impl Iterator<Item = usize> {
        let mut bits = self.bits();
        std::iter::from_fn(move || {
            let lane = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(lane)
        })
    }
}

/// One floating-point number for each lane.
///
/// Constructors take `self` because a vector is the proof that the machine can make another.
pub trait Real:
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
    const LANES: usize;
    /// Whether a lane is an `f32`, and not an `f64`.
    const SINGLE: bool;

    fn splat(self, value: f64) -> Self;
    fn fill(self, lane: impl FnMut(usize) -> f64) -> Self;
    fn lane(&self, index: usize) -> f64;
    /// `self * factor + term`, fused where the machine can.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn round(self) -> Self;
    /// The smaller value, or `other` where `self` is NaN.
    fn min(self, other: Self) -> Self;
    /// The larger value, or `other` where `self` is NaN.
    fn max(self, other: Self) -> Self;
    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// The exponent and the mantissa, in [1, 2), of a positive number.
    fn split_exponent(self) -> (Self, Self);
    /// 2 to the power of a whole number.
    fn power_of_two(self) -> Self;
    /// About x^−0.1 for a positive x: within 8%, continuous and nearly free.
    fn rough_inverse_tenth_root(self) -> Self;

    #[inline(always)]
    fn zero(self) -> Self {
        self.splat(0.0)
    }

    #[inline(always)]
    fn recip(self) -> Self {
        self.splat(1.0) / self
    }

    #[inline(always)]
    fn square(self) -> Self {
        self * self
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
}

/// Work that can run on lanes of any width.
pub trait Kernel {
    /// Does the work on lanes like `zero`. Mark it `#[inline(always)]`.
    fn run<V: Real>(&mut self, zero: V);
}

/// An instruction set that this machine has.
///
/// ```
/// let sets = kerr_render::InstructionSet::available();
/// assert_eq!(sets.last().unwrap().name(), "scalar");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    name: &'static str,
    level: Option<Level>,
}

impl InstructionSet {
    /// Plain `f64` arithmetic, one ray at a time.
    pub const SCALAR: Self = Self { name: "scalar", level: None };

    /// The widest set that the machine has.
    pub fn best() -> Self {
        static BEST: LazyLock<InstructionSet> = LazyLock::new(|| InstructionSet::available()[0]);
        *BEST
    }

    /// Every set that the machine has, from the widest down to the scalar fallback.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("AVX-512", best.as_avx512().map(Level::Avx512)),
            ("AVX2", best.as_avx2().map(Level::Avx2)),
            ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("SSE2", best.as_sse2().map(Level::Sse2)),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [("128-bit SIMD", (!best.is_fallback()).then_some(best))];

        let present = levels.into_iter().filter(|(_, level)| level.is_some());
        present.map(|(name, level)| Self { name, level }).chain([Self::SCALAR]).collect()
    }

    /// The usual name, such as "AVX2".
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Runs a kernel on `f32` lanes, or on `f64` where there is no SIMD.
    pub(crate) fn run_single(self, kernel: &mut impl Kernel) {
        match self.level {
            Some(level) => dispatch!(level, simd => kernel.run(Singles::new(simd))),
            None => kernel.run(0.0),
        }
    }

    /// Runs a kernel on `f64` lanes.
    pub(crate) fn run_double(self, kernel: &mut impl Kernel) {
        match self.level {
            Some(level) => dispatch!(level, simd => kernel.run(Doubles::new(simd))),
            None => kernel.run(0.0),
        }
    }
}
