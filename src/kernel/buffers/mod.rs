//! The memory that compute kernels read and write, on the host or on a GPU.
//!
//! | type | holds |
//! | --- | --- |
//! | [`SoaBuffer`](super::SoaBuffer) | records that kernels read, write or append, as a structure of arrays (SoA) |
//! | [`LookupTable`](super::LookupTable) | large read-only data, such as a texture |
//! | [`TabulatedFunction`](super::TabulatedFunction) | a function of one variable, as a piecewise cubic |
//!
//! An `SoaBuffer` is a typed view of the plain floats in [`soa_storage`], which [`soa_allocation`] allocates and grows.

pub(super) mod lookup_table;
mod soa_allocation;
pub(super) mod soa_buffer;
pub(super) mod soa_storage;
pub(super) mod tabulated;
