//! The numbers of some [`SoaBuffer`](crate::kernel::SoaBuffer), on the host or on a GPU.

use std::sync::OnceLock;

use crate::kernel::{BLOCK_SIZE, gpu};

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
    pub gpu_allocation: OnceLock<gpu::Allocation>,
}

impl SoaStorage {
    /// Zeros that take no memory yet, with room for some records.
    pub fn unallocated(room: usize, length: usize) -> Self {
        // An odd number of blocks keeps the planes out of one another's places in the cache.
        let stride = ((room.div_ceil(BLOCK_SIZE) + 1) | 1) * BLOCK_SIZE;
        Self { stride: stride as u32, length, ..Self::default() }
    }

    /// The same, wherever kernels are launched.
    pub fn new(room: usize, length: usize, width: usize) -> Self {
        let mut slab = Self::unallocated(room, length);
        if !gpu::is_active() {
            slab.host_data = vec![0.0; slab.stride as usize * width];
        }
        slab
    }

    pub fn is_unallocated(&self) -> bool {
        self.host_data.is_empty() && self.gpu_allocation.get().is_none()
    }

    #[inline]
    pub fn reserve(&mut self, room: usize, width: usize) {
        if room + BLOCK_SIZE > self.stride as usize {
            self.grow(room, width);
        }
    }

    /// A GPU has less memory to spare, and copies faster.
    #[cold]
    fn grow(&mut self, room: usize, width: usize) {
        let ample = if gpu::is_active() { self.stride * 9 / 8 } else { 2 * self.stride };
        *self = self.copy_with_capacity(room.max(ample as usize).max(4 * BLOCK_SIZE), width);
    }

    /// The same records, with another amount of room.
    pub fn copy_with_capacity(&self, room: usize, width: usize) -> Self {
        let mut slab = Self::new(room, self.length, width);
        if gpu::is_active() {
            gpu::copy(self, 0..self.length, (&mut slab, 0), width);
        } else if self.length > 0 {
            let planes = slab
                .host_data
                .chunks_mut(slab.stride as usize)
                .zip(self.host_data.chunks(self.stride as usize));
            planes.for_each(|(new, old)| new[..self.length].copy_from_slice(&old[..self.length]));
        }
        slab
    }
}
