//! A table of records, with each of their numbers in a plane of its own, so that neighboring lanes read
//! neighboring memory. It also serves as a queue that kernels append to.

use std::marker::PhantomData;

use super::{Address, BLOCK, Index, Item, Real, Record, Slab, inlined};

/// What is read from one that is empty is zeros.
#[derive(Clone, Debug)]
pub struct Planes<R> {
    /// Each plane has a block's room after the last record.
    slab: Slab,
    length: usize,
    record: PhantomData<R>,
}

impl<R: Record> Default for Planes<R> {
    fn default() -> Self {
        Self { slab: Slab::default(), length: 0, record: PhantomData }
    }
}

impl<R: Record> Planes<R> {
    /// This many records of zeros.
    pub fn new(length: usize) -> Self {
        Self { length, ..Self::with_room(length) }
    }

    /// An empty queue, with room for this many records before it must grow.
    pub fn with_room(room: usize) -> Self {
        // An odd number of blocks keeps the planes out of one another's places in the cache.
        let stride = ((room.div_ceil(BLOCK) + 1) | 1) * BLOCK;
        Self {
            slab: Slab { numbers: vec![0.0; stride * R::NUMBERS], stride: stride as u32 },
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Makes it this long. Records that have never been written are zeros.
    pub fn resize(&mut self, length: usize) {
        self.reserve(length);
        self.length = length;
    }

    /// Gives up the room that it does not use.
    pub fn shrink(&mut self) {
        self.move_to(self.length);
    }

    #[inline(always)]
    fn reserve(&mut self, room: usize) {
        let stride = self.slab.stride as usize;
        if room + BLOCK > stride {
            self.move_to(room.max(2 * stride).max(4 * BLOCK));
        }
    }

    #[cold]
    fn move_to(&mut self, room: usize) {
        let mut slab = Self::with_room(room).slab;
        for (plane, numbers) in slab.numbers.chunks_exact_mut(slab.stride as usize).enumerate() {
            numbers[..self.length].copy_from_slice(&self.plane(plane)[..self.length]);
        }
        self.slab = slab;
    }

    #[inline(always)]
    pub fn plane(&self, plane: usize) -> &[f32] {
        let stride = self.slab.stride as usize;
        &self.slab.numbers[plane * stride..][..stride]
    }

    /// One record, for the host.
    #[inline]
    pub fn at(&self, index: usize) -> R {
        0.0.load(&self.slab, index)
    }

    #[inline]
    pub fn set_at(&mut self, index: usize, record: R) {
        f64::store(record, &mut self.slab, index);
    }

    #[inline(always)]
    pub fn get<V: Real>(&self, at: impl Address<V>) -> R::On<V> {
        at.read(&self.slab)
    }

    #[inline(always)]
    pub fn set<V: Real>(&mut self, item: Item<V>, record: R::On<V>) {
        V::store(record, &mut self.slab, item.at);
    }

    #[inline(always)]
    pub fn scatter<V: Real>(&mut self, Index(index): Index<V>, mask: V::Mask, record: R::On<V>) {
        index.scatter(record, &mut self.slab, mask);
    }

    /// Adds to some records. Several lanes may have the same index.
    #[inline(always)]
    pub fn scatter_add<V: Real>(
        &mut self,
        Index(index): Index<V>,
        mask: V::Mask,
        record: R::On<V>,
    ) {
        index.scatter_add(record, &mut self.slab, mask);
    }

    /// Appends a record for each lane of a mask, and returns their indices.
    #[inline(always)]
    pub fn push<V: Real>(&mut self, lanes: V, mask: V::Mask, record: R::On<V>) -> V {
        self.push_with(lanes, mask, inlined!(|_| record))
    }

    /// The same for records that depend on their own indices.
    #[inline(always)]
    pub fn push_with<V: Real>(
        &mut self,
        lanes: V,
        mask: V::Mask,
        record: impl Fn(V) -> R::On<V>,
    ) -> V {
        self.reserve(self.length + BLOCK);
        let (at, index) = lanes.claim(&mut self.length, mask);
        V::pack(record(index), &mut self.slab, at, mask);
        index
    }
}
