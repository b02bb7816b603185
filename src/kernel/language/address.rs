//! The three ways in which a [compute kernel](crate::kernel) indexes a buffer, from the cheapest to the dearest.
//!
//! | address | each SIMD lane reads | by |
//! | --- | --- | --- |
//! | [`Item`] | its own record, or one at a fixed offset from it | a vector load |
//! | [`UniformIndex`] | the same record | a broadcast |
//! | [`Index`] | any record | a gather |
//!
//! A *record* is an element of a structure-of-arrays buffer (`SoaBuffer`, whose untyped memory is a `SoaStorage`), and
//! is read as a [`Bundle`]: a struct, tuple or array of numbers. `V` is one float per lane, whose trait [`Real`] has the
//! loads and stores of each back end. `V::Mask` is a boolean and `V::Word` a `u32`. A *block* is a run
//! of [`BLOCK_SIZE`](crate::kernel::BLOCK_SIZE) consecutive work items, and a *launch* is one run of a kernel over all
//! its items.

use crate::kernel::{Bundle, GatherSource, Real, SoaStorage, Vector};

/// An index into any [`SoaBuffer`](crate::kernel::SoaBuffer), for each lane.
pub trait Address<V: Real>: Copy {
    /// 0 in every lane, from which other numbers can be constructed.
    fn zero(self) -> V;
    /// Reads the record at this address.
    fn read<B: Bundle<V = V>>(self, storage: &SoaStorage) -> B;
}

/// The work items that one call of a kernel handles, one per lane. A launch numbers its items from 0.
#[derive(Clone, Copy)]
pub struct Item<V: Real> {
    /// The items' position in a buffer: on the CPU, the index of the first lane's item; on a GPU, a WGSL variable.
    pub(crate) cursor: V::Cursor,
    /// 0 in every lane. Other numbers are made from it, since a SIMD value carries the proof of its instruction set.
    pub zero: V,
    /// False in the lanes that only pad the last vector of a launch.
    pub active: V::Mask,
}

impl<V: Real> Item<V> {
    /// Each item's number, as a float.
    #[inline(always)]
    pub fn index(self) -> V {
        self.zero.lane_indices(self.cursor)
    }

    /// The items `offset` places further on, such as each pixel's neighbor.
    #[inline(always)]
    pub fn offset(self, offset: isize) -> Self {
        Self { cursor: V::offset_cursor(self.cursor, offset), ..self }
    }

    /// For a sparse launch, which has a block of items for each entry of `blocks`: the items' true positions, in the
    /// blocks that the list names.
    #[inline(always)]
    pub fn in_listed_block(self, blocks: &[u32]) -> Self {
        Self { cursor: V::remap_cursor(self.cursor, blocks), ..self }
    }

    /// Whether each item's bit is set in `marks`, a bit set with one word for each block.
    #[inline(always)]
    pub fn is_marked(self, marks: &[u32]) -> V::Mask {
        self.zero.test_bits(marks, self.cursor)
    }

    /// Sets the bits in `marks` of the items in `mask`.
    #[inline(always)]
    pub fn mark(self, marks: &mut [u32], mask: V::Mask) {
        V::set_bits(mask, marks, self.cursor);
    }

    /// Reads each item's element of a slice, which needs no padding.
    #[inline(always)]
    pub fn load(self, slice: &[f32]) -> V {
        self.zero.load_slice(slice, self.cursor)
    }

    /// Writes each item's `u32` element of a slice. On a GPU the element must be 0 beforehand.
    #[inline(always)]
    pub fn store(self, slice: &mut [u32], word: V::Word) {
        V::store_slice(word, slice, self.cursor);
    }

    /// Reads each item's element of four components, such as an RGBA pixel.
    #[inline(always)]
    pub fn load_vec4(self, slice: &[[f32; 4]]) -> Vector<V, 4> {
        Vector(self.zero.load_vec4(slice, self.cursor))
    }

    /// Writes each item's element of four components. On a GPU the element must be 0 beforehand.
    #[inline(always)]
    pub fn store_vec4(self, slice: &mut [[f32; 4]], values: Vector<V, 4>) {
        V::store_vec4(values.0, slice, self.cursor);
    }
}

impl<V: Real> Address<V> for Item<V> {
    #[inline(always)]
    fn zero(self) -> V {
        self.zero
    }

    #[inline(always)]
    fn read<B: Bundle<V = V>>(self, storage: &SoaStorage) -> B {
        self.zero.load_record(storage, self.cursor)
    }
}

/// An index that is the same for all the items of a block, so that a read is a broadcast. The second field is 0.
#[derive(Clone, Copy)]
pub struct UniformIndex<V: Real>(V::Cursor, V);

impl<V: Real> UniformIndex<V> {
    #[inline(always)]
    pub fn new(index: V) -> Self {
        Self(index.uniform_cursor(), index.zero())
    }

    #[inline(always)]
    pub fn offset(self, offset: isize) -> Self {
        Self(V::offset_cursor(self.0, offset), self.1)
    }
}

impl<V: Real> Address<V> for UniformIndex<V> {
    #[inline(always)]
    fn zero(self) -> V {
        self.1
    }

    #[inline(always)]
    fn read<B: Bundle<V = V>>(self, storage: &SoaStorage) -> B {
        self.1.broadcast_record(storage, self.0)
    }
}

/// An arbitrary index for each lane. It is held as a float, and so must be under 2²⁴.
#[derive(Clone, Copy)]
pub struct Index<V>(pub V);

impl<V: Real> Index<V> {
    /// Reads the four consecutive `f32`s that begin at this entry of a read-only array of `f32` or of `[f32; 4]`.
    #[inline(always)]
    pub fn gather_vec4(self, table: &(impl GatherSource + ?Sized)) -> Vector<V, 4> {
        Vector::from_bits(V::gather4(table, self.0.to_int()))
    }
}

impl<V: Real> Address<V> for Index<V> {
    #[inline(always)]
    fn zero(self) -> V {
        self.0.zero()
    }

    #[inline(always)]
    fn read<B: Bundle<V = V>>(self, storage: &SoaStorage) -> B {
        self.0.gather_record(storage)
    }
}
