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
//! | tables to read, write and append to | [`Planes`], [`Item`], [`Table`] |
//!
//! A function or a closure over these must be `#[inline(always)]`: only then is it compiled for the chosen
//! instructions.

mod address;
mod bundle;
pub mod cubic;
mod flow;
#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a driver starts a session"))]
pub mod gpu;
mod launch;
pub mod math;
mod number;
mod planes;
pub mod random;
mod real;
mod scalar;
mod simd;
mod slab;
mod table;
mod tabulated;
mod vector;

pub use address::{Address, BLOCK, Index, Item, Shared};
pub(crate) use bundle::record;
pub use bundle::{Bundle, Record};
pub(crate) use flow::{inlined, repeat, unrolled, when};
pub use launch::{InstructionSet, Kernel, Precision, RayKernel};
pub use number::{Mask, Number};
pub use planes::Planes;
pub use real::{Real, Word};
pub use slab::Slab;
pub use table::{Lookup, Table};
pub use tabulated::Tabulated;
pub use vector::Vector;
