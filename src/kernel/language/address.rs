//! The ways in which a kernel says where to read. From cheapest to dearest: at its own item or a fixed
//! way from it, at one place for all lanes, and at any place for each.

use crate::kernel::{Bundle, GatherSource, Real, SoaStorage, Vector};

/// A place in any table.
pub trait Address<V: Real>: Copy {
    fn zero(self) -> V;
    fn read<B: Bundle<V = V>>(self, planes: &SoaStorage) -> B;
}

/// What a kernel is run for: one of a number of items, counted from 0.
#[derive(Clone, Copy)]
pub struct Item<V: Real> {
    pub(crate) cursor: V::Cursor,
    pub zero: V,
    /// False for the lanes that fill up the last vector.
    pub active: V::Mask,
}

impl<V: Real> Item<V> {
    #[inline(always)]
    pub fn index(self) -> V {
        self.zero.lane_indices(self.cursor)
    }

    #[inline(always)]
    pub fn offset(self, offset: isize) -> Self {
        Self { cursor: V::offset_cursor(self.cursor, offset), ..self }
    }

    /// The item that it stands for, in a kernel that is run for the items of a list of blocks.
    #[inline(always)]
    pub fn in_listed_block(self, blocks: &[u32]) -> Self {
        Self { cursor: V::remap_cursor(self.cursor, blocks), ..self }
    }

    /// Whether its bit is set, among marks that have a word for each block.
    #[inline(always)]
    pub fn is_marked(self, marks: &[u32]) -> V::Mask {
        self.zero.test_bits(marks, self.cursor)
    }

    #[inline(always)]
    pub fn mark(self, marks: &mut [u32], mask: V::Mask) {
        V::set_bits(mask, marks, self.cursor);
    }

    /// Its own number in a row of any length.
    #[inline(always)]
    pub fn load(self, row: &[f32]) -> V {
        self.zero.load_slice(row, self.cursor)
    }

    #[inline(always)]
    pub fn store(self, row: &mut [u32], word: V::Word) {
        V::store_slice(word, row, self.cursor);
    }

    /// Its own four numbers, as those of a pixel are.
    #[inline(always)]
    pub fn load_vec4(self, row: &[[f32; 4]]) -> Vector<V, 4> {
        Vector(self.zero.load_vec4(row, self.cursor))
    }

    #[inline(always)]
    pub fn store_vec4(self, row: &mut [[f32; 4]], values: Vector<V, 4>) {
        V::store_vec4(values.0, row, self.cursor);
    }
}

impl<V: Real> Address<V> for Item<V> {
    #[inline(always)]
    fn zero(self) -> V {
        self.zero
    }

    #[inline(always)]
    fn read<B: Bundle<V = V>>(self, planes: &SoaStorage) -> B {
        self.zero.load_record(planes, self.cursor)
    }
}

/// An index that is the same for all the items of a block.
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
    fn read<B: Bundle<V = V>>(self, planes: &SoaStorage) -> B {
        self.1.broadcast_record(planes, self.0)
    }
}

/// Any index under 2²⁴.
#[derive(Clone, Copy)]
pub struct Index<V>(pub V);

impl<V: Real> Index<V> {
    /// The four numbers there, in a table of `f32`s or of fours of them.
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
    fn read<B: Bundle<V = V>>(self, planes: &SoaStorage) -> B {
        self.0.gather_record(planes)
    }
}
