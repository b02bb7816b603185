//! What a kernel has beyond arithmetic: integers, and tables.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr};

use crate::kernel::{Bundle, GatherSource, Number, SoaStorage};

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
/// index. Most of the methods on tables serve [`SoaBuffer`](crate::kernel::SoaBuffer) and [`Item`](crate::kernel::Item), which
/// are what kernels use.
pub trait Real: Number<Single = Self> {
    type Word: Word;
    /// A place in a table. Neighboring lanes read on from it, or all read at it.
    type Cursor: Copy;

    /// The whole part of a number within ±2³¹.
    fn to_int(self) -> Self::Word;
    /// A word as a signed whole number.
    fn from_int(word: Self::Word) -> Self;
    /// The bits of an `f32`.
    fn to_bits(self) -> Self::Word;
    fn from_bits(word: Self::Word) -> Self;

    /// The word that begins at an element of a table.
    fn gather(table: &(impl GatherSource + ?Sized), index: Self::Word) -> Self::Word;
    /// The four words that begin there. They cost little more than one.
    fn gather4(table: &(impl GatherSource + ?Sized), index: Self::Word) -> [Self::Word; 4];

    /// Runs a large piece of a kernel out of line, so that it is compiled once for all who call it.
    fn no_inline<T>(self, work: impl FnMut() -> T) -> T;

    /// The index that each lane has, from a cursor.
    fn lane_indices(self, at: Self::Cursor) -> Self;
    /// The cursor at an index that all lanes have.
    fn uniform_cursor(self) -> Self::Cursor;
    fn offset_cursor(at: Self::Cursor, offset: isize) -> Self::Cursor;
    /// The same place in another [block](crate::kernel::BLOCK_SIZE): the one that a list gives for its own.
    fn remap_cursor(at: Self::Cursor, blocks: &[u32]) -> Self::Cursor;

    /// Reads and writes the row of a picture, which need not end with a whole vector.
    fn load_slice(self, row: &[f32], at: Self::Cursor) -> Self;
    fn store_slice(word: Self::Word, row: &mut [u32], at: Self::Cursor);
    fn load_vec4(self, row: &[[f32; 4]], at: Self::Cursor) -> [Self; 4];
    fn store_vec4(values: [Self; 4], row: &mut [[f32; 4]], at: Self::Cursor);

    /// Reads and writes records, each of whose numbers has a plane of its own.
    fn load_record<B: Bundle<V = Self>>(self, planes: &SoaStorage, at: Self::Cursor) -> B;
    fn broadcast_record<B: Bundle<V = Self>>(self, planes: &SoaStorage, at: Self::Cursor) -> B;
    /// Here and in the two that scatter, `self` is the index.
    fn gather_record<B: Bundle<V = Self>>(self, planes: &SoaStorage) -> B;
    fn store_record<B: Bundle<V = Self>>(record: B, planes: &mut SoaStorage, at: Self::Cursor);
    fn scatter_record<B: Bundle<V = Self>>(
        self,
        record: B,
        planes: &mut SoaStorage,
        mask: Self::Mask,
    );
    /// Several lanes may have the same index. A kernel that does this must do nothing else, since a GPU runs it thrice.
    fn scatter_add_record<B: Bundle<V = Self>>(
        self,
        record: B,
        planes: &mut SoaStorage,
        mask: Self::Mask,
    );

    /// Reads and sets bits in a table with a word for each block.
    fn test_bits(self, marks: &[u32], at: Self::Cursor) -> Self::Mask;
    fn set_bits(mask: Self::Mask, marks: &mut [u32], at: Self::Cursor);

    /// Adds a record to a queue for each lane of a mask, given its index, and returns that. A GPU's lanes come in any
    /// order, and must be told if they are to go `beside` the indices that they have in another queue.
    fn append_record<B: Bundle<V = Self>>(
        self,
        planes: &mut SoaStorage,
        mask: Self::Mask,
        beside: Option<Self>,
        record: impl Fn(Self) -> B,
    ) -> Self;
}
