//! The language that kernels are written in. It knows nothing of physics.
//!
//! All that is done for a ray or a pixel is a [`Kernel`]: it is written once, as if for one item, over
//! the trait [`Real`]. The same text then runs on `f64`, on the lanes of any SIMD instruction set, or
//! is recorded as a shader and run on a [`gpu`]. It cannot look into a lane, so no item's result depends on its neighbors
//! in a vector.
//!
//! | a kernel has | from |
//! | --- | --- |
//! | arithmetic, with any `f64` from the host as a uniform | [`Number`], [`Vector`], [`math`] |
//! | 32-bit integers | [`Word`] |
//! | a conditional block and a loop | [`when!`], [`repeat!`] |
//! | tables to read, write and append to | [`SoaBuffer`], [`Item`], [`LookupTable`] |
//!
//! A function or a closure over these must be `#[inline(always)]`: only then is it compiled for the chosen
//! instructions.

mod block;
mod buffers;
mod cpu;
pub mod cubic;
#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a driver starts a session"))]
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
