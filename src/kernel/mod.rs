//! An embedded SPMD (single program, multiple data) language for compute kernels, in the style of ISPC and Dr.Jit, and
//! the back ends that run it. It knows nothing of physics.
//!
//! All per-ray and per-pixel work is a [`Kernel`]: a struct that holds its buffers and parameters, with a `run` method
//! that is written for one work [`Item`] and is generic over the number type `V`. The type selects the back end: a SIMD
//! vector with one item per lane, a plain `f64`, or a symbolic value that records a WGSL compute shader for a [`gpu`].
//! A kernel cannot extract a lane, so no item's result depends on the others in its vector. The *host* is the ordinary
//! Rust code that sizes buffers and launches kernels.
//!
//! | a kernel needs | and uses |
//! | --- | --- |
//! | arithmetic, with any `f64` from the host as a uniform | [`Number`], [`Vector`], [`math`] |
//! | 32-bit integers | [`Word`] |
//! | structs and tuples of numbers | [`Bundle`], [`record!`] |
//! | a masked `if` and a masked loop | [`when!`], [`repeat!`] |
//! | buffers to read, write and append to | [`SoaBuffer`], [`LookupTable`], addressed by [`Item`] or [`Index`] |
//!
//! Every function over `V` must be `#[inline(always)]`, and every closure [`inlined!`]. Only code that is inlined into
//! the loop over items is compiled for the chosen instruction set; the rest is many times as slow.

mod block;
mod buffers;
mod cpu;
pub mod cubic;
#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a driver opens a GPU"))]
pub mod gpu;
mod language;
mod launch;
pub mod math;
pub mod random;

pub use block::BLOCK_SIZE;
pub use buffers::lookup_table::{GatherSource, LookupTable};
pub use buffers::soa_buffer::SoaBuffer;
pub use buffers::soa_storage::SoaStorage;
pub use buffers::tabulated::TabulatedFunction;
pub use language::address::{Address, Index, Item, UniformIndex};
pub(crate) use language::bundle::record;
pub use language::bundle::{Bundle, Record};
pub(crate) use language::control_flow::{repeat, when};
pub(crate) use language::inlining::{inlined, unrolled};
pub use language::real::{Real, Word};
pub use language::vector::Vector;
pub use language::{Mask, Number};
pub use launch::{InstructionSet, Kernel, Precision, RayKernel};
