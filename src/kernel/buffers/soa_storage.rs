//! The numbers of some [`SoaBuffer`](crate::kernel::SoaBuffer), on the host or on a GPU.

use std::sync::OnceLock;

use crate::kernel::BLOCK_SIZE;
use crate::kernel::gpu::Allocation;

/// Planes of one length, one after another. Its methods are told how many there are, as its `width`.
#[derive(Debug, Default)]
pub struct SoaStorage {
    /// It is empty if only a GPU has them, or if they are zeros that were asked for on one.
    pub host_data: Vec<f32>,
    /// That length. As a `u32` its multiples cannot overflow, so one check of bounds serves a whole record.
    pub stride: u32,
    /// How many records it holds. Each plane has a block's room after the last.
    pub length: usize,
    /// Where a GPU has them.
    pub gpu_allocation: OnceLock<Allocation>,
}

impl SoaStorage {
    /// Zeros that take no memory yet, with room for some records.
    pub fn unallocated(room: usize, length: usize) -> Self {
        // An odd number of blocks keeps the planes out of one another's places in the cache.
        let stride = ((room.div_ceil(BLOCK_SIZE) + 1) | 1) * BLOCK_SIZE;
        Self { stride: stride as u32, length, ..Self::default() }
    }

    pub fn is_unallocated(&self) -> bool {
        self.host_data.is_empty() && self.gpu_allocation.get().is_none()
    }
}
