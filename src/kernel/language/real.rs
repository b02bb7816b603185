//! What a [compute kernel](crate::kernel) has beyond the floating-point arithmetic of `Number`: 32-bit integers, and
//! loads, stores, gathers and scatters.
//!
//! A *record* is a [`Bundle`] of numbers (a struct, tuple or array) in a structure-of-arrays buffer ([`SoaStorage`]),
//! which has one column for each component. A *block* is a run of [`BLOCK_SIZE`](crate::kernel::BLOCK_SIZE) work items.
//! A *table* ([`GatherSource`]) is any read-only array.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr};

use crate::kernel::{Bundle, GatherSource, Number, SoaStorage};

/// One `u32` per SIMD lane, for hashes, packed texels and indices into large tables. Sums and products wrap around.
/// Counts and flags are held as floats instead.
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

/// The single-precision number type `V` of a kernel, with one work item per lane.
///
/// A read past the end of a buffer is harmless and gives an arbitrary value, so an inactive lane may hold any index.
/// Most of the memory methods implement those of [`SoaBuffer`](crate::kernel::SoaBuffer) and
/// [`Item`](crate::kernel::Item), which kernels call instead. Unless a method says otherwise, `self` serves only to
/// construct the result.
pub trait Real: Number<Single = Self> {
    type Word: Word;
    /// An index that needs no gather: consecutive lanes read on from it, or all lanes read at it. On the CPU it is the
    /// first lane's index.
    type Cursor: Copy;

    /// Truncates a number within ±2³¹ to a two's-complement integer.
    fn to_int(self) -> Self::Word;
    /// Converts a two's-complement integer to a float.
    fn from_int(word: Self::Word) -> Self;
    /// The bits of the number as an `f32`.
    fn to_bits(self) -> Self::Word;
    fn from_bits(word: Self::Word) -> Self;

    /// Reads the 32-bit word that begins at entry `index` of a table. Entries may be of any size.
    fn gather(table: &(impl GatherSource + ?Sized), index: Self::Word) -> Self::Word;
    /// Reads the four consecutive words that begin at entry `index`, for little more than the cost of one.
    fn gather4(table: &(impl GatherSource + ?Sized), index: Self::Word) -> [Self::Word; 4];

    /// Runs a large part of a kernel as a call that is not inlined, so that it is compiled once for all of its callers.
    /// `work` must itself be [`inlined!`](crate::kernel::inlined).
    fn no_inline<T>(self, work: impl FnMut() -> T) -> T;

    /// Each lane's index, as a float, when the lanes run on from a cursor.
    fn lane_indices(self, cursor: Self::Cursor) -> Self;
    /// The cursor at the index `self`, which must be the same in all lanes.
    fn uniform_cursor(self) -> Self::Cursor;
    fn offset_cursor(cursor: Self::Cursor, offset: isize) -> Self::Cursor;
    /// Moves a cursor from block n to the same offset in block `blocks[n]`.
    fn remap_cursor(cursor: Self::Cursor, blocks: &[u32]) -> Self::Cursor;

    /// Reads consecutive elements of a plain slice. Unlike a column, a slice need not be padded to whole vectors.
    fn load_slice(self, slice: &[f32], cursor: Self::Cursor) -> Self;
    /// Writes consecutive elements of a plain slice. On a GPU they must be 0 beforehand.
    fn store_slice(word: Self::Word, slice: &mut [u32], cursor: Self::Cursor);
    /// Reads consecutive elements of four components each, such as RGBA pixels, and returns a vector for each
    /// component.
    fn load_vec4(self, slice: &[[f32; 4]], cursor: Self::Cursor) -> [Self; 4];
    /// The inverse of [`load_vec4`](Self::load_vec4). On a GPU the elements must be 0 beforehand.
    fn store_vec4(values: [Self; 4], slice: &mut [[f32; 4]], cursor: Self::Cursor);

    /// Reads consecutive records, one for each lane.
    fn load_record<B: Bundle<V = Self>>(self, storage: &SoaStorage, cursor: Self::Cursor) -> B;
    /// Reads one record into every lane.
    fn broadcast_record<B: Bundle<V = Self>>(self, storage: &SoaStorage, cursor: Self::Cursor)
    -> B;
    /// Reads each lane's record at the index `self`.
    fn gather_record<B: Bundle<V = Self>>(self, storage: &SoaStorage) -> B;
    /// Writes consecutive records from all lanes, with no mask.
    fn store_record<B: Bundle<V = Self>>(record: B, storage: &mut SoaStorage, cursor: Self::Cursor);
    /// Writes the record of each lane in `mask` at the index `self`.
    fn scatter_record<B: Bundle<V = Self>>(
        self,
        record: B,
        storage: &mut SoaStorage,
        mask: Self::Mask,
    );
    /// Adds the record of each lane in `mask` to the one at the index `self`. Several lanes may have the same index. A
    /// kernel that calls this must write nothing else, since a GPU runs it three times to make the sum independent of
    /// order.
    fn scatter_add_record<B: Bundle<V = Self>>(
        self,
        record: B,
        storage: &mut SoaStorage,
        mask: Self::Mask,
    );

    /// Reads each lane's bit in a bit set that has one word for each block.
    fn test_bits(self, marks: &[u32], cursor: Self::Cursor) -> Self::Mask;
    /// Sets the bits of the lanes in `mask`, in a bit set that has one word for each block.
    fn set_bits(mask: Self::Mask, marks: &mut [u32], cursor: Self::Cursor);

    /// Appends a record to a work queue (a growing buffer) for each lane in `mask`, and returns the new records'
    /// indices, which `record` is also given.
    ///
    /// A GPU appends in any order. So to give two queues the same order, pass the indices that the first returned as
    /// the `paired_index` of the second. The CPU appends in lane order, and ignores it.
    fn append_record<B: Bundle<V = Self>>(
        self,
        storage: &mut SoaStorage,
        mask: Self::Mask,
        paired_index: Option<Self>,
        record: impl Fn(Self) -> B,
    ) -> Self;
}
