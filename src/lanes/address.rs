//! The ways in which a kernel says where to read. From cheapest to dearest: at its own item or a fixed
//! way from it, at one place for all lanes, and at any place for each.

use super::{Bundle, Lookup, Real, Slab, Vector};

/// How many items make a block. No vector has more lanes, and none holds items of two blocks.
pub const BLOCK: usize = 16;

/// A place in any table.
pub trait Address<V: Real>: Copy {
    fn zero(self) -> V;
    fn read<B: Bundle<V = V>>(self, planes: &Slab) -> B;
}

/// What a kernel is run for: one of a number of items, counted from 0.
#[derive(Clone, Copy)]
pub struct Item<V: Real> {
    pub(super) at: V::Cursor,
    pub zero: V,
    /// False for the lanes that fill up the last vector.
    pub exists: V::Mask,
}

impl<V: Real> Item<V> {
    #[inline(always)]
    pub fn index(self) -> V {
        self.zero.position(self.at)
    }

    #[inline(always)]
    pub fn moved(self, offset: isize) -> Self {
        Self { at: V::moved(self.at, offset), ..self }
    }

    /// The item that it stands for, in a kernel that is run for the items of a list of blocks.
    #[inline(always)]
    pub fn in_blocks(self, blocks: &[u32]) -> Self {
        Self { at: V::in_blocks(self.at, blocks), ..self }
    }

    /// Whether its bit is set, among marks that have a word for each block.
    #[inline(always)]
    pub fn is_marked(self, marks: &[u32]) -> V::Mask {
        self.zero.marked(marks, self.at)
    }

    #[inline(always)]
    pub fn mark(self, marks: &mut [u32], mask: V::Mask) {
        V::mark(mask, marks, self.at);
    }

    /// Its own number in a row of any length.
    #[inline(always)]
    pub fn load(self, row: &[f32]) -> V {
        self.zero.load_row(row, self.at)
    }

    #[inline(always)]
    pub fn store(self, row: &mut [u32], word: V::Word) {
        V::store_row(word, row, self.at);
    }

    /// Its own four numbers, as those of a pixel are.
    #[inline(always)]
    pub fn load_four(self, row: &[[f32; 4]]) -> Vector<V, 4> {
        Vector(self.zero.load_fours(row, self.at))
    }

    #[inline(always)]
    pub fn store_four(self, row: &mut [[f32; 4]], values: Vector<V, 4>) {
        V::store_fours(values.0, row, self.at);
    }
}

impl<V: Real> Address<V> for Item<V> {
    #[inline(always)]
    fn zero(self) -> V {
        self.zero
    }

    #[inline(always)]
    fn read<B: Bundle<V = V>>(self, planes: &Slab) -> B {
        self.zero.load(planes, self.at)
    }
}

/// An index that is the same for all the items of a block.
#[derive(Clone, Copy)]
pub struct Shared<V: Real>(V::Cursor, V);

impl<V: Real> Shared<V> {
    #[inline(always)]
    pub fn new(index: V) -> Self {
        Self(index.shared(), index.zero())
    }

    #[inline(always)]
    pub fn moved(self, offset: isize) -> Self {
        Self(V::moved(self.0, offset), self.1)
    }
}

impl<V: Real> Address<V> for Shared<V> {
    #[inline(always)]
    fn zero(self) -> V {
        self.1
    }

    #[inline(always)]
    fn read<B: Bundle<V = V>>(self, planes: &Slab) -> B {
        self.1.broadcast(planes, self.0)
    }
}

/// Any index under 2²⁴.
#[derive(Clone, Copy)]
pub struct Index<V>(pub V);

impl<V: Real> Index<V> {
    /// The four numbers there, in a table of `f32`s or of fours of them.
    #[inline(always)]
    pub fn read_four(self, table: &(impl Lookup + ?Sized)) -> Vector<V, 4> {
        Vector::from_bits(V::gather_four(table, self.0.whole()))
    }
}

impl<V: Real> Address<V> for Index<V> {
    #[inline(always)]
    fn zero(self) -> V {
        self.0.zero()
    }

    #[inline(always)]
    fn read<B: Bundle<V = V>>(self, planes: &Slab) -> B {
        self.0.collect(planes)
    }
}
