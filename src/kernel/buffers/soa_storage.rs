//! The untyped memory behind an [`SoaBuffer`](crate::kernel::SoaBuffer), on the host or on a GPU.
//!
//! This file has only the data. [`soa_allocation`](super::soa_allocation) allocates and grows it.

use std::sync::OnceLock;

use crate::kernel::BLOCK_SIZE;
use crate::kernel::gpu::Allocation;

/// A structure of arrays: one column of `f32` for each component (number) of a *record* (struct), one column after
/// another. It does not know the number of columns, which the functions that need it take as `width`.
#[derive(Debug, Default)]
pub struct SoaStorage {
    /// Component c of record i is at `c * stride + i`. This is empty if only the GPU has the data, or if the data are
    /// zeros that were asked for while a GPU was active.
    pub host_data: Vec<f32>,
    /// The length of a column. As a `u32` its multiples cannot overflow, so one bounds check serves a whole record.
    pub stride: u32,
    /// The number of records. A column has at least one *block* of [`BLOCK_SIZE`] more elements, so that a SIMD vector
    /// may overrun the last.
    pub length: usize,
    /// The copy on the GPU, which is made when it is first needed there.
    pub gpu_allocation: OnceLock<Allocation>,
}

impl SoaStorage {
    /// `length` records of zeros, with a stride that fits `capacity` records, but with no memory yet.
    pub fn unallocated(capacity: usize, length: usize) -> Self {
        // One block is padding. An odd number of blocks keeps the columns from mapping to the same cache sets.
        let stride = ((capacity.div_ceil(BLOCK_SIZE) + 1) | 1) * BLOCK_SIZE;
        Self { stride: stride as u32, length, ..Self::default() }
    }

    /// Whether neither the host nor a GPU has memory for the data, which are then all zeros.
    pub fn is_unallocated(&self) -> bool {
        self.host_data.is_empty() && self.gpu_allocation.get().is_none()
    }
}
