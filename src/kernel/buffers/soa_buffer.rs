//! The read-write buffer of [compute kernels](crate::kernel): an array of records in structure-of-arrays (SoA) layout.
//!
//! Each component of the record has a *column* of its own, so that consecutive SIMD lanes access consecutive memory.
//! Kernels can also append to a buffer, which makes it the work queue between two stages of a wavefront renderer. The
//! methods that are generic over `V` are for kernels, and the others are for the host.
//!
//! A record `R` is a struct of numbers as the host sees it, and `R::On<V>` is that struct with a `V` for each number.
//! An [`Item`] addresses the lanes' own work items, and an [`Index`] any record for each lane. `inlined!` forces a
//! closure inline.

use std::marker::PhantomData;
use std::ops::Range;

use crate::kernel::{Address, Index, Item, Real, Record, SoaStorage, gpu, inlined};

/// An array of records `R`, stored as `f32`s. A kernel that reads a buffer with no capacity gets zeros.
///
/// A buffer that is created while a [GPU is active](gpu::is_active), or that a kernel writes there, lives on that GPU.
/// The host then reads it through [`to_host`](Self::to_host).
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

    /// A buffer of `length` records of zeros.
    pub fn new(length: usize) -> Self {
        Self::from_storage(SoaStorage::new(length, length, R::COMPONENTS))
    }

    /// Builds a buffer on the host, with `record(index, element)` for each element. It fills one column at a time, so
    /// `record` is called once for each component and should be cheap. No GPU may be active.
    #[inline]
    pub fn from_slice_with<T>(elements: &[T], record: impl Fn(usize, &T) -> R) -> Self {
        let mut storage = SoaStorage::new(elements.len(), elements.len(), R::COMPONENTS);
        R::filled(0.0).for_each_indexed(inlined!(|column: usize, _| {
            let slots = &mut storage.host_data[column * storage.stride as usize..];
            for (index, (slot, element)) in slots.iter_mut().zip(elements).enumerate() {
                record(index, element).for_each_indexed(inlined!(|component, value| if component
                    == column
                {
                    *slot = value as f32
                }));
            }
        }));
        Self::from_storage(storage)
    }

    /// An empty work queue, which can take `capacity` records before it must grow.
    pub fn with_capacity(capacity: usize) -> Self {
        Self::from_storage(SoaStorage::new(capacity, 0, R::COMPONENTS))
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

    /// Sets the length. Records that have never been written are zeros, but those that were cleared may reappear.
    pub fn resize(&mut self, length: usize) {
        self.storage.reserve(length, R::COMPONENTS);
        self.storage.length = length;
    }

    /// Frees the unused capacity.
    pub fn shrink_to_fit(&mut self) {
        *self = self.clone();
    }

    /// On a GPU: waits for the buffer's contents, and reads them back into a copy in host memory.
    pub fn to_host(&self) -> Self {
        let mut copy = gpu::on_host(|| Self::new(self.len()));
        gpu::read_back(&self.storage, &mut copy.storage, R::COMPONENTS);
        copy
    }

    /// On a GPU: a copy in a heap (one large GPU buffer) that is not bound to shaders. No kernel can access it, and it
    /// leaves the limited bound heaps free.
    pub fn to_unbound_heap(&self) -> Self {
        let mut copy = Self::new(self.len());
        gpu::allocate_unbound(&copy.storage, R::COMPONENTS);
        copy.copy_from(0, self, 0..self.len());
        copy
    }

    /// On a GPU: overwrites the records from `start` on with a range of `other`'s.
    pub fn copy_from(&mut self, start: usize, other: &Self, records: Range<usize>) {
        gpu::copy(&other.storage, records, (&mut self.storage, start), R::COMPONENTS);
    }

    /// One component of every record, in host memory. The slice includes the unused capacity after them.
    pub fn column(&self, column: usize) -> &[f32] {
        let stride = self.storage.stride as usize;
        &self.storage.host_data[column * stride..][..stride]
    }

    /// Reads one record in host memory.
    #[inline]
    pub fn host_get(&self, index: usize) -> R {
        // The `0.0` only selects the back end: plain `f64`.
        0.0.load_record(&self.storage, index)
    }

    /// Writes one record in host memory. The buffer must have been [created on the host](gpu::on_host).
    #[inline]
    pub fn host_set(&mut self, index: usize, record: R) {
        f64::store_record(record, &mut self.storage, index);
    }

    /// Reads each lane's record.
    #[inline(always)]
    pub fn get<V: Real>(&self, address: impl Address<V>) -> R::On<V> {
        address.read(&self.storage)
    }

    /// Writes each item's own record. No mask applies, even inside a masked `if` or loop.
    #[inline(always)]
    pub fn set<V: Real>(&mut self, item: Item<V>, record: R::On<V>) {
        // The cursor is the index of the first lane's item.
        V::store_record(record, &mut self.storage, item.cursor);
    }

    /// Writes the record of each lane in `mask` at that lane's index.
    #[inline(always)]
    pub fn scatter<V: Real>(&mut self, Index(index): Index<V>, mask: V::Mask, record: R::On<V>) {
        index.scatter_record(record, &mut self.storage, mask);
    }

    /// Adds the record of each lane in `mask` to the one at that lane's index. Several lanes may have the same index. A
    /// kernel that calls this must write nothing else, since a GPU runs it three times, to make the sums independent of
    /// the threads' order.
    #[inline(always)]
    pub fn scatter_add<V: Real>(
        &mut self,
        Index(index): Index<V>,
        mask: V::Mask,
        record: R::On<V>,
    ) {
        index.scatter_add_record(record, &mut self.storage, mask);
    }

    /// Appends the record of each lane in `mask`, and returns their indices. `lanes` is any value of the number type. A
    /// GPU appends in no fixed order.
    #[inline(always)]
    pub fn push<V: Real>(&mut self, lanes: V, mask: V::Mask, record: R::On<V>) -> V {
        self.push_with(lanes, mask, inlined!(|_| record))
    }

    /// Like [`push`](Self::push), for records that depend on their own indices.
    #[inline(always)]
    pub fn push_with<V: Real>(
        &mut self,
        lanes: V,
        mask: V::Mask,
        record: impl Fn(V) -> R::On<V>,
    ) -> V {
        let paired_index = None;
        lanes.append_record(&mut self.storage, mask, paired_index, record)
    }

    /// Appends to a queue that runs parallel to another. `index` is what a push with the same `mask` has just returned
    /// for that other queue, and the two were equally long before.
    #[inline(always)]
    pub fn push_at<V: Real>(&mut self, index: V, mask: V::Mask, record: R::On<V>) {
        index.append_record(&mut self.storage, mask, Some(index), inlined!(|_| record));
    }
}
