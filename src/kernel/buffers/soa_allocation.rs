//! Allocates and grows an [`SoaStorage`] in host memory or on the GPU, whichever this thread's compute kernels run on.
//!
//! The storage is a structure of arrays, with a *column* of `stride` floats for each number in a *record* (a struct).
//! `capacity` and `length` count records, and `width` is the number of columns. Each column ends in [`BLOCK_SIZE`]
//! floats of padding, which a SIMD vector may overrun.

use crate::kernel::{BLOCK_SIZE, SoaStorage, gpu};

impl SoaStorage {
    /// `length` records of zeros. If a GPU is active, memory is allocated there on first use.
    pub fn new(capacity: usize, length: usize, width: usize) -> Self {
        let mut storage = Self::unallocated(capacity, length);
        if !gpu::is_active() {
            storage.host_data = vec![0.0; storage.stride as usize * width];
        }
        storage
    }

    /// Makes sure of a total `capacity`, and keeps the records.
    #[inline]
    pub fn reserve(&mut self, capacity: usize, width: usize) {
        if capacity + BLOCK_SIZE > self.stride as usize {
            self.grow(capacity, width);
        }
    }

    /// Grows geometrically. The factor is smaller on a GPU, which has less memory to spare and copies faster.
    #[cold]
    fn grow(&mut self, capacity: usize, width: usize) {
        let grown = if gpu::is_active() { self.stride * 9 / 8 } else { 2 * self.stride };
        *self = self.copy_with_capacity(capacity.max(grown as usize).max(4 * BLOCK_SIZE), width);
    }

    /// A copy of the records, with another capacity.
    pub fn copy_with_capacity(&self, capacity: usize, width: usize) -> Self {
        let mut storage = Self::new(capacity, self.length, width);
        if gpu::is_active() {
            // The destination is a storage and the index of its first record to overwrite.
            gpu::copy(self, 0..self.length, (&mut storage, 0), width);
        } else if self.length > 0 {
            let columns = storage
                .host_data
                .chunks_mut(storage.stride as usize)
                .zip(self.host_data.chunks(self.stride as usize));
            columns.for_each(|(new, old)| new[..self.length].copy_from_slice(&old[..self.length]));
        }
        storage
    }
}
