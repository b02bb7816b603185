//! What a kernel has beyond arithmetic: integers, and tables.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr};

use bytemuck::Pod;

use super::{Bundle, Number};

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

/// Planes of one length, one after another.
#[derive(Clone, Debug, Default)]
pub struct Slab {
    pub numbers: Vec<f32>,
    /// That length. As a `u32` its multiples cannot overflow, so one check of bounds serves a whole record.
    pub stride: u32,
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
    fn gather<T: Pod>(table: &[T], index: Self::Word) -> Self::Word;
    /// The four words that begin there. They cost little more than one.
    fn gather_four<T: Pod>(table: &[T], index: Self::Word) -> [Self::Word; 4];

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
    /// Several lanes may have the same index.
    fn scatter_add<B: Bundle<V = Self>>(self, record: B, planes: &mut Slab, mask: Self::Mask);

    /// Reads and sets bits in a table with a word for each block.
    fn marked(self, marks: &[u32], at: Self::Cursor) -> Self::Mask;
    fn mark(mask: Self::Mask, marks: &mut [u32], at: Self::Cursor);

    /// Makes a queue longer by the lanes of a mask. Returns where they go, and the index of each.
    fn claim(self, length: &mut usize, mask: Self::Mask) -> (Self::Cursor, Self);
    /// Writes those lanes there.
    fn pack<B: Bundle<V = Self>>(record: B, planes: &mut Slab, at: Self::Cursor, mask: Self::Mask);
}
