//! The CPU back ends of the [compute kernel language](crate::kernel): SIMD vectors through `fearless_simd`, and plain
//! `f64` as a vector of one lane. No other code accesses an individual lane.

mod scalar;
mod simd_arithmetic;
mod simd_memory;

pub use simd_arithmetic::{SimdF32, SimdF64};
