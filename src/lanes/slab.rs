//! The numbers of some [`Planes`](super::Planes), on the host or on a GPU.

use std::sync::OnceLock;

use super::{BLOCK, gpu};

/// Planes of one length, one after another. Its methods are told how many there are, as its `width`.
#[derive(Debug, Default)]
pub struct Slab {
    /// It is empty if only a GPU has them, or if they are zeros that were asked for on one.
    pub numbers: Vec<f32>,
    /// That length. As a `u32` its multiples cannot overflow, so one check of bounds serves a whole record.
    pub stride: u32,
    /// How many records it holds. Each plane has a block's room after the last.
    pub length: usize,
    /// Where a GPU has them.
    pub room: OnceLock<gpu::Room>,
}

impl Slab {
    /// Zeros that take no memory yet, with room for some records.
    pub fn blank(room: usize, length: usize) -> Self {
        // An odd number of blocks keeps the planes out of one another's places in the cache.
        let stride = ((room.div_ceil(BLOCK) + 1) | 1) * BLOCK;
        Self { stride: stride as u32, length, ..Self::default() }
    }

    /// The same, wherever kernels are launched.
    pub fn new(room: usize, length: usize, width: usize) -> Self {
        let mut slab = Self::blank(room, length);
        if !gpu::is_active() {
            slab.numbers = vec![0.0; slab.stride as usize * width];
        }
        slab
    }

    pub fn is_blank(&self) -> bool {
        self.numbers.is_empty() && self.room.get().is_none()
    }

    #[inline]
    pub fn reserve(&mut self, room: usize, width: usize) {
        if room + BLOCK > self.stride as usize {
            self.grow(room, width);
        }
    }

    /// A GPU has less memory to spare, and copies faster.
    #[cold]
    fn grow(&mut self, room: usize, width: usize) {
        let ample = if gpu::is_active() { self.stride * 9 / 8 } else { 2 * self.stride };
        *self = self.copied(room.max(ample as usize).max(4 * BLOCK), width);
    }

    /// The same records, with another amount of room.
    pub fn copied(&self, room: usize, width: usize) -> Self {
        let mut slab = Self::new(room, self.length, width);
        if gpu::is_active() {
            gpu::copy(self, 0..self.length, (&mut slab, 0), width);
        } else if self.length > 0 {
            let planes = slab
                .numbers
                .chunks_mut(slab.stride as usize)
                .zip(self.numbers.chunks(self.stride as usize));
            planes.for_each(|(new, old)| new[..self.length].copy_from_slice(&old[..self.length]));
        }
        slab
    }
}
