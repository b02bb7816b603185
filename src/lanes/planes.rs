//! A table of records, with each of their numbers in a plane of its own, so that neighboring lanes read
//! neighboring memory. It also serves as a queue that kernels append to.

use std::marker::PhantomData;

use super::{Address, BLOCK, Bundle, Index, Item, Real, Record, inlined};

#[derive(Clone, Debug)]
pub struct Planes<R> {
    numbers: Vec<f32>,
    /// The length of one plane, which leaves a block's room after the last record.
    stride: usize,
    length: usize,
    record: PhantomData<R>,
}

impl<R: Record> Default for Planes<R> {
    fn default() -> Self {
        Self { numbers: Vec::new(), stride: 0, length: 0, record: PhantomData }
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
        Self { numbers: vec![0.0; stride * R::NUMBERS], stride, length: 0, record: PhantomData }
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
        if length + BLOCK > self.stride {
            self.grow(length);
        }
        self.length = length;
    }

    /// Gives up the room that it does not use.
    pub fn shrink(&mut self) {
        self.move_to(Self::with_room(self.length));
    }

    #[cold]
    fn grow(&mut self, room: usize) {
        self.move_to(Self::with_room(room.max(2 * self.stride).max(4 * BLOCK)));
    }

    fn move_to(&mut self, mut other: Self) {
        for plane in 0..R::NUMBERS {
            other.plane_mut(plane)[..self.length]
                .copy_from_slice(&self.plane(plane)[..self.length]);
        }
        *self = Self { length: self.length, ..other };
    }

    #[inline(always)]
    pub fn plane(&self, plane: usize) -> &[f32] {
        &self.numbers[plane * self.stride..][..self.stride]
    }

    #[inline(always)]
    fn plane_mut(&mut self, plane: usize) -> &mut [f32] {
        &mut self.numbers[plane * self.stride..][..self.stride]
    }

    /// One record, for the host.
    #[inline(always)]
    pub fn at(&self, index: usize) -> R {
        Self::number_by_number(R::filled(0.0), |plane, _| self.plane(plane)[index].into())
    }

    pub fn set_at(&mut self, index: usize, record: R) {
        Self::number_by_number(record, |plane, value| {
            self.plane_mut(plane)[index] = value as f32;
            value
        });
    }

    #[inline(always)]
    pub fn get<V: Real>(&self, at: impl Address<V>) -> R::On<V> {
        let zeros = R::On::<V>::filled(at.zero());
        Self::number_by_number(zeros, inlined!(|plane, _| at.read(self.plane(plane))))
    }

    #[inline(always)]
    pub fn set<V: Real>(&mut self, item: Item<V>, record: R::On<V>) {
        self.write(record, inlined!(|value: V, plane: &mut [f32]| value.store(plane, item.at)));
    }

    #[inline(always)]
    pub fn scatter<V: Real>(&mut self, Index(index): Index<V>, mask: V::Mask, record: R::On<V>) {
        let index = index.whole();
        self.write(
            record,
            inlined!(|value: V, plane: &mut [f32]| value.scatter(plane, index, mask)),
        );
    }

    /// Adds to some records. Several lanes may have the same index.
    #[inline(always)]
    pub fn scatter_add<V: Real>(
        &mut self,
        Index(index): Index<V>,
        mask: V::Mask,
        record: R::On<V>,
    ) {
        let index = index.whole();
        self.write(
            record,
            inlined!(|value: V, plane: &mut [f32]| value.scatter_add(plane, index, mask)),
        );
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
        if self.length + 2 * BLOCK > self.stride {
            self.grow(self.length + BLOCK);
        }
        let (at, index) = lanes.claim(&mut self.length, mask);
        self.write(
            record(index),
            inlined!(|value: V, plane: &mut [f32]| value.pack(plane, at, mask)),
        );
        index
    }

    #[inline(always)]
    fn write<B: Bundle>(&mut self, record: B, mut write: impl FnMut(B::V, &mut [f32])) {
        Self::number_by_number(
            record,
            inlined!(|plane, value| {
                write(value, self.plane_mut(plane));
                value
            }),
        );
    }

    #[inline(always)]
    fn number_by_number<B: Bundle>(record: B, mut change: impl FnMut(usize, B::V) -> B::V) -> B {
        let mut next = 0;
        record.each(inlined!(|value| {
            next += 1;
            change(next - 1, value)
        }))
    }
}
