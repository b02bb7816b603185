//! A table of records, with each of their numbers in a plane of its own, so that neighboring lanes read
//! neighboring memory. It also serves as a queue that kernels append to.

use std::marker::PhantomData;
use std::ops::Range;

use crate::kernel::{Address, Index, Item, Real, Record, SoaStorage, gpu, inlined};

/// What is read from one that is empty is zeros.
#[derive(Debug)]
pub struct SoaBuffer<R> {
    storage: SoaStorage,
    record: PhantomData<R>,
}

impl<R: Record> Default for SoaBuffer<R> {
    fn default() -> Self {
        Self::from_storage(SoaStorage::default())
    }
}

impl<R: Record> Clone for SoaBuffer<R> {
    fn clone(&self) -> Self {
        if self.is_empty() {
            Self::default()
        } else {
            Self::from_storage(self.storage.copy_with_capacity(self.len(), R::COMPONENTS))
        }
    }
}

impl<R: Record> SoaBuffer<R> {
    fn from_storage(storage: SoaStorage) -> Self {
        Self { storage, record: PhantomData }
    }

    /// This many records of zeros.
    pub fn new(length: usize) -> Self {
        Self::from_storage(SoaStorage::new(length, length, R::COMPONENTS))
    }

    /// The record of each of some things, which is given its index. They are made on the host, a plane at a time.
    #[inline]
    pub fn from_slice_with<T>(things: &[T], record: impl Fn(usize, &T) -> R) -> Self {
        let mut slab = SoaStorage::new(things.len(), things.len(), R::COMPONENTS);
        R::filled(0.0).for_each_indexed(inlined!(|plane: usize, _| {
            let numbers = &mut slab.host_data[plane * slab.stride as usize..];
            for (index, (number, thing)) in numbers.iter_mut().zip(things).enumerate() {
                record(index, thing).for_each_indexed(inlined!(|own, value| if own == plane {
                    *number = value as f32
                }));
            }
        }));
        Self::from_storage(slab)
    }

    /// An empty queue, with room for this many records before it must grow.
    pub fn with_capacity(room: usize) -> Self {
        Self::from_storage(SoaStorage::new(room, 0, R::COMPONENTS))
    }

    pub fn len(&self) -> usize {
        self.storage.length
    }

    pub fn is_empty(&self) -> bool {
        self.storage.length == 0
    }

    pub fn clear(&mut self) {
        self.storage.length = 0;
    }

    /// Makes it this long. Records that have never been written are zeros.
    pub fn resize(&mut self, length: usize) {
        self.storage.reserve(length, R::COMPONENTS);
        self.storage.length = length;
    }

    /// Gives up the room that it does not use.
    pub fn shrink_to_fit(&mut self) {
        *self = self.clone();
    }

    /// A copy that the host can read, of planes that may be on the GPU.
    pub fn to_host(&self) -> Self {
        let mut copy = gpu::on_host(|| Self::new(self.len()));
        gpu::read_back(&self.storage, &mut copy.storage, R::COMPONENTS);
        copy
    }

    /// On a GPU: a copy that no kernel can use, and that so takes none of the memory of those that one can.
    pub fn to_unbound_heap(&self) -> Self {
        let mut copy = Self::new(self.len());
        gpu::allocate_unbound(&copy.storage, R::COMPONENTS);
        copy.copy_from(0, self, 0..self.len());
        copy
    }

    /// On a GPU: replaces its records from a place on with some of another's.
    pub fn copy_from(&mut self, at: usize, other: &Self, records: Range<usize>) {
        gpu::copy(&other.storage, records, (&mut self.storage, at), R::COMPONENTS);
    }

    /// One number of all its records, for the host.
    pub fn column(&self, plane: usize) -> &[f32] {
        let stride = self.storage.stride as usize;
        &self.storage.host_data[plane * stride..][..stride]
    }

    /// One record, for the host.
    #[inline]
    pub fn host_get(&self, index: usize) -> R {
        0.0.load_record(&self.storage, index)
    }

    /// The host fills planes that it has made [for itself](gpu::on_host).
    #[inline]
    pub fn host_set(&mut self, index: usize, record: R) {
        f64::store_record(record, &mut self.storage, index);
    }

    #[inline(always)]
    pub fn get<V: Real>(&self, at: impl Address<V>) -> R::On<V> {
        at.read(&self.storage)
    }

    #[inline(always)]
    pub fn set<V: Real>(&mut self, item: Item<V>, record: R::On<V>) {
        V::store_record(record, &mut self.storage, item.cursor);
    }

    #[inline(always)]
    pub fn scatter<V: Real>(&mut self, Index(index): Index<V>, mask: V::Mask, record: R::On<V>) {
        index.scatter_record(record, &mut self.storage, mask);
    }

    /// Adds to some records. Several lanes may have the same index.
    #[inline(always)]
    pub fn scatter_add<V: Real>(
        &mut self,
        Index(index): Index<V>,
        mask: V::Mask,
        record: R::On<V>,
    ) {
        index.scatter_add_record(record, &mut self.storage, mask);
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
        lanes.append_record(&mut self.storage, mask, None, record)
    }

    /// Appends at the indices that the same lanes have just got in another queue, which was as long.
    #[inline(always)]
    pub fn push_at<V: Real>(&mut self, index: V, mask: V::Mask, record: R::On<V>) {
        index.append_record(&mut self.storage, mask, Some(index), inlined!(|_| record));
    }
}
