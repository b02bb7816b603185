//! A table of records, with each of their numbers in a plane of its own, so that neighboring lanes read
//! neighboring memory. It also serves as a queue that kernels append to.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Address, Index, Item, Real, Record, Slab, gpu, inlined};

/// What is read from one that is empty is zeros.
#[derive(Debug)]
pub struct Planes<R> {
    slab: Slab,
    record: PhantomData<R>,
}

impl<R: Record> Default for Planes<R> {
    fn default() -> Self {
        Self::of(Slab::default())
    }
}

impl<R: Record> Clone for Planes<R> {
    fn clone(&self) -> Self {
        if self.is_empty() {
            Self::default()
        } else {
            Self::of(self.slab.copied(self.len(), R::NUMBERS))
        }
    }
}

impl<R: Record> Planes<R> {
    fn of(slab: Slab) -> Self {
        Self { slab, record: PhantomData }
    }

    /// This many records of zeros.
    pub fn new(length: usize) -> Self {
        Self::of(Slab::new(length, length, R::NUMBERS))
    }

    /// The record of each of some things, which is given its index. They are made on the host, a plane at a time.
    #[inline]
    pub fn of_each<T>(things: &[T], record: impl Fn(usize, &T) -> R) -> Self {
        let mut slab = Slab::new(things.len(), things.len(), R::NUMBERS);
        R::filled(0.0).visit(inlined!(|plane: usize, _| {
            let numbers = &mut slab.numbers[plane * slab.stride as usize..];
            for (index, (number, thing)) in numbers.iter_mut().zip(things).enumerate() {
                record(index, thing).visit(inlined!(|own, value| if own == plane {
                    *number = value as f32
                }));
            }
        }));
        Self::of(slab)
    }

    /// An empty queue, with room for this many records before it must grow.
    pub fn with_room(room: usize) -> Self {
        Self::of(Slab::new(room, 0, R::NUMBERS))
    }

    pub fn len(&self) -> usize {
        self.slab.length
    }

    pub fn is_empty(&self) -> bool {
        self.slab.length == 0
    }

    pub fn clear(&mut self) {
        self.slab.length = 0;
    }

    /// Makes it this long. Records that have never been written are zeros.
    pub fn resize(&mut self, length: usize) {
        self.slab.reserve(length, R::NUMBERS);
        self.slab.length = length;
    }

    /// Gives up the room that it does not use.
    pub fn shrink(&mut self) {
        *self = self.clone();
    }

    /// A copy that the host can read, of planes that may be on the GPU.
    pub fn fetched(&self) -> Self {
        let mut copy = gpu::on_host(|| Self::new(self.len()));
        gpu::fetch(&self.slab, &mut copy.slab, R::NUMBERS);
        copy
    }

    /// On a GPU: a copy that no kernel can use, and that so takes none of the memory of those that one can.
    pub fn shelved(&self) -> Self {
        let mut copy = Self::new(self.len());
        gpu::shelve(&copy.slab, R::NUMBERS);
        copy.copy_from(0, self, 0..self.len());
        copy
    }

    /// On a GPU: replaces its records from a place on with some of another's.
    pub fn copy_from(&mut self, at: usize, other: &Self, records: Range<usize>) {
        gpu::copy(&other.slab, records, (&mut self.slab, at), R::NUMBERS);
    }

    /// One number of all its records, for the host.
    pub fn plane(&self, plane: usize) -> &[f32] {
        let stride = self.slab.stride as usize;
        &self.slab.numbers[plane * stride..][..stride]
    }

    /// One record, for the host.
    #[inline]
    pub fn at(&self, index: usize) -> R {
        0.0.load(&self.slab, index)
    }

    /// The host fills planes that it has made [for itself](gpu::on_host).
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
        lanes.append(&mut self.slab, mask, None, record)
    }

    /// Appends at the indices that the same lanes have just got in another queue, which was as long.
    #[inline(always)]
    pub fn push_beside<V: Real>(&mut self, index: V, mask: V::Mask, record: R::On<V>) {
        index.append(&mut self.slab, mask, Some(index), inlined!(|_| record));
    }
}
