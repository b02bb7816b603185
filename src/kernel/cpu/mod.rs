//! The machine's own vectors. This is the only place where anything reaches into a lane.

mod scalar;
mod simd_arithmetic;
mod simd_memory;

pub use simd_arithmetic::{SimdF32, SimdF64};
