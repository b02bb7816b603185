//! Allocates and grows an [`SoaStorage`] in host memory or on the GPU, whichever this thread's launches go to.
//!
//! As in [`SoaStorage`], `capacity` and `length` count records, and `width` is the number of columns.

use crate::kernel::{BLOCK_SIZE, SoaStorage, gpu};

impl SoaStorage {
    /// The same, wherever kernels are launched.
    pub fn new(room: usize, length: usize, width: usize) -> Self {
        let mut slab = Self::unallocated(room, length);
        if !gpu::is_active() {
            slab.host_data = vec![0.0; slab.stride as usize * width];
        }
        slab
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
