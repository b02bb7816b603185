//! What a kernel has beyond arithmetic: integers, and tables.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr};

use super::{Bundle, Lookup, Number, Slab};

/// One 32-bit integer for each lane, for hashes, packed texels and places in large tables. Sums and
/// products wrap around. Counts and flags are kept as floats.
pub trait Word:
    Copy
    + Add<Output = Self>
    + Mul<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Add<u32, Output = Self>
    + Mul<u32, Output = Self>
    + BitAnd<u32, Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
}

/// The lanes of a kernel.
///
/// A read past the end of a table gives some value and does no harm, so a lane that is idle may hold any
/// index. Most of the methods on tables serve [`Planes`](super::Planes) and [`Item`](super::Item), which
/// are what kernels use.
pub trait Real: Number<Single = Self> {
    type Word: Word;
    /// A place in a table. Neighboring lanes read on from it, or all read at it.
    type Cursor: Copy;

    /// The whole part of a number within ±2³¹.
    fn whole(self) -> Self::Word;
    /// A word as a signed whole number.
    fn from_whole(word: Self::Word) -> Self;
    /// The bits of an `f32`.
    fn to_bits(self) -> Self::Word;
    fn from_bits(word: Self::Word) -> Self;

    /// The word that begins at an element of a table.
    fn gather(table: &(impl Lookup + ?Sized), index: Self::Word) -> Self::Word;
    /// The four words that begin there. They cost little more than one.
    fn gather_four(table: &(impl Lookup + ?Sized), index: Self::Word) -> [Self::Word; 4];

    /// Runs a large piece of a kernel out of line, so that it is compiled once for all who call it.
    fn apart<T>(self, work: impl FnMut() -> T) -> T;

    /// The index that each lane has, from a cursor.
    fn position(self, at: Self::Cursor) -> Self;
    /// The cursor at an index that all lanes have.
    fn shared(self) -> Self::Cursor;
    fn moved(at: Self::Cursor, offset: isize) -> Self::Cursor;
    /// The same place in another [block](super::BLOCK): the one that a list gives for its own.
    fn in_blocks(at: Self::Cursor, blocks: &[u32]) -> Self::Cursor;

    /// Reads and writes the row of a picture, which need not end with a whole vector.
    fn load_row(self, row: &[f32], at: Self::Cursor) -> Self;
    fn store_row(word: Self::Word, row: &mut [u32], at: Self::Cursor);
    fn load_fours(self, row: &[[f32; 4]], at: Self::Cursor) -> [Self; 4];
    fn store_fours(values: [Self; 4], row: &mut [[f32; 4]], at: Self::Cursor);

    /// Reads and writes records, each of whose numbers has a plane of its own.
    fn load<B: Bundle<V = Self>>(self, planes: &Slab, at: Self::Cursor) -> B;
    fn broadcast<B: Bundle<V = Self>>(self, planes: &Slab, at: Self::Cursor) -> B;
    /// Here and in the two that scatter, `self` is the index.
    fn collect<B: Bundle<V = Self>>(self, planes: &Slab) -> B;
    fn store<B: Bundle<V = Self>>(record: B, planes: &mut Slab, at: Self::Cursor);
    fn scatter<B: Bundle<V = Self>>(self, record: B, planes: &mut Slab, mask: Self::Mask);
    /// Several lanes may have the same index. A kernel that does this must do nothing else, since a GPU runs it thrice.
    fn scatter_add<B: Bundle<V = Self>>(self, record: B, planes: &mut Slab, mask: Self::Mask);

    /// Reads and sets bits in a table with a word for each block.
    fn marked(self, marks: &[u32], at: Self::Cursor) -> Self::Mask;
    fn mark(mask: Self::Mask, marks: &mut [u32], at: Self::Cursor);

    /// Adds a record to a queue for each lane of a mask, given its index, and returns that. A GPU's lanes come in any
    /// order, and must be told if they are to go `beside` the indices that they have in another queue.
    fn append<B: Bundle<V = Self>>(
        self,
        planes: &mut Slab,
        mask: Self::Mask,
        beside: Option<Self>,
        record: impl Fn(Self) -> B,
    ) -> Self;
}
