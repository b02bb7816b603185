//! Integers and memory access for the [recorder](super): the traits of a compute kernel's integers ([`Word`]) and
//! `f32`s ([`Real`]), on symbolic values whose operations emit WGSL.
//!
//! A value is only the number n of the statement that defines it as `vn`. In the [templates](super::recording), each
//! `#` takes the next argument, and `$` is the new statement's own number. The arrays and functions that they name are
//! in `frame.wgsl`. Every access also [binds](bind) its buffer, which places it on the GPU. Its offset and stride
//! become uniforms, so one shader serves buffers of any size.
//!
//! `emit` appends a statement, `value!` a `let`, and `uniform` a read of a word from the host, the CPU. A *cursor* is
//! the index at which an invocation accesses a buffer, and a *block* is a run of [`BLOCK_SIZE`] work items. A *record*
//! (a `Bundle` of numbers) is an element of a structure-of-arrays (SoA) buffer, with a column for each component, in
//! one of the GPU buffers called *heaps*. A *slice* is a plain host array, which is read from `upload` and written to
//! `readback`.

use std::array::from_fn;

use bytemuck::{cast_slice, cast_slice_mut};

use super::arithmetic::{WgslBool, WgslF32, WgslFloat};
use super::recording::{emit, operators, uniform, value};
use crate::kernel::gpu::bind::{self, TableLocation};
use crate::kernel::gpu::memory::heap_for;
use crate::kernel::language::inlining::methods;
use crate::kernel::{BLOCK_SIZE, Bundle, GatherSource, Mask, Real, SoaStorage, Word};

/// A symbolic `u32`.
#[derive(Clone, Copy)]
pub struct WgslU32(pub u32);

impl Word for WgslU32 {}
operators!([] WgslU32: Add add +, Mul mul *, BitOr bitor |, BitXor bitxor ^);
operators!([] WgslU32, u32, |_, word| uniform(word) => Add add +, Mul mul *, BitAnd bitand &, Shl shl <<, Shr shr >>);

impl WgslU32 {
    /// Emits the quotient and the remainder of an item's index by [`BLOCK_SIZE`].
    fn block_and_offset(self) -> [u32; 2] {
        [value!("v# / #u", self.0, BLOCK_SIZE as u32), value!("v# % #u", self.0, BLOCK_SIZE as u32)]
    }
}

/// The address of one record of an SoA buffer.
struct RecordAddress {
    /// The heap's index, which is a literal in the shader.
    heap: u32,
    /// The statement that holds the offset of the record's first component.
    first: u32,
    /// The statement that holds the distance between its components.
    stride: u32,
}

impl RecordAddress {
    /// The address to read at an index, which is clamped to the buffer's columns. `width` is their number.
    #[inline(never)]
    fn for_read(storage: &SoaStorage, width: usize, WgslU32(cursor): WgslU32) -> Self {
        let [start, stride] = bind::soa_input(storage, width);
        let first =
            value!("v# + min(v#, v#)", uniform(start), cursor, uniform(stride.saturating_sub(1)));
        Self { heap: heap_for(width) as u32, first, stride: uniform(stride) }
    }

    /// The address to write at an index. This opens an `if` that requires `mask` and an index within the buffer's
    /// columns, and the caller must close it.
    #[inline(never)]
    fn begin_write(
        storage: &mut SoaStorage,
        width: usize,
        WgslU32(cursor): WgslU32,
        mask: WgslBool,
    ) -> Self {
        let [start, stride] = bind::soa_output(storage, width).map(uniform);
        emit("if v# & (v# < v#) {", &[mask.0, cursor, stride]);
        Self { heap: heap_for(width) as u32, first: value!("v# + v#", start, cursor), stride }
    }

    #[inline(never)]
    fn load(&self, column: usize) -> WgslF32 {
        WgslFloat(value!("heap#[v# + #u * v#]", self.heap, self.first, column as u32, self.stride))
    }

    #[inline(never)]
    fn store(&self, column: usize, number: WgslF32) {
        emit(
            "heap#[v# + #u * v#] = v#;",
            &[self.heap, self.first, column as u32, self.stride, number.0],
        );
    }
}

fn write_record<B: Bundle<V = WgslF32>>(
    record: B,
    storage: &mut SoaStorage,
    cursor: WgslU32,
    mask: WgslBool,
) {
    let address = RecordAddress::begin_write(storage, B::COMPONENTS, cursor, mask);
    record.for_each_indexed(|column, number| address.store(column, number));
    mask.end_if();
}

/// Emits a read of the `N` words that begin at an entry of a table. The index is clamped to the last entry.
#[inline(never)]
fn gather_words<T: GatherSource + ?Sized, const N: usize>(
    table: &T,
    WgslU32(index): WgslU32,
) -> [WgslU32; N] {
    let (bytes, entry_bytes) = (cast_slice(table.entries()), size_of::<T::Entry>() as u32);
    let index =
        value!("min(v#, v#)", index, uniform(table.entries().len().saturating_sub(1) as u32));
    let word = if entry_bytes % 4 == 0 {
        value!("v# * #u", index, entry_bytes / 4)
    } else {
        value!("v# * #u / 4u", index, entry_bytes)
    };
    // Only a lookup table has a residency, which says where it stays on the GPU, whole or in pages. A slice has none.
    let first = match table.residency().map(|residency| bind::lookup_table(bytes, residency)) {
        None => value!("launch.slices_offset + v# + v#", uniform(bind::slice_input(bytes)), word),
        Some(TableLocation::Resident(start)) => value!("v# + v#", uniform(start), word),
        Some(TableLocation::Paged { page_table, misses }) => {
            value!("paged_address(v#, v#, v#)", uniform(page_table), uniform(misses), word)
        }
    };
    let load = |offset: usize| match table.residency() {
        Some(_) => value!("tables[v# + #u]", first, offset as u32),
        None => value!("upload[v# + #u]", first, offset as u32),
    };
    if entry_bytes % 4 == 0 {
        return from_fn(|offset| WgslU32(load(offset)));
    }
    // An entry may begin in the middle of a word, so read one word more and shift by its offset in bits.
    let (bits, loaded) =
        (value!("v# * #u % 4u * 8u", index, entry_bytes), Vec::from_iter((0..=N).map(load)));
    from_fn(|offset| {
        WgslU32(value!("funnel_shift(v#, v#, v#)", loaded[offset], loaded[offset + 1], bits))
    })
}

impl Real for WgslF32 {
    type Word = WgslU32;
    type Cursor = WgslU32;

    methods! {
        never:
        fn to_int(self) -> WgslU32 = WgslU32(value!("bitcast<u32>(i32(v#))", self.0));
        fn from_int(word: WgslU32) -> Self = Self(value!("f32(bitcast<i32>(v#))", word.0));
        fn to_bits(self) -> WgslU32 = WgslU32(value!("bitcast<u32>(v#)", self.0));
        fn from_bits(word: WgslU32) -> Self = Self(value!("bitcast<f32>(v#)", word.0));
        fn gather(table: &(impl GatherSource + ?Sized), index: WgslU32) -> WgslU32 =
            gather_words::<_, 1>(table, index)[0];
        fn gather4(table: &(impl GatherSource + ?Sized), index: WgslU32) -> [WgslU32; 4] = gather_words(table, index);
        fn no_inline<T>(self, mut work: impl FnMut() -> T) -> T = work();
        fn lane_indices(self, cursor: WgslU32) -> Self = Self::from_int(cursor);
        fn uniform_cursor(self) -> WgslU32 = self.to_int();
        fn offset_cursor(cursor: WgslU32, offset: isize) -> WgslU32 = cursor + offset as u32;
        fn load_slice(self, slice: &[f32], cursor: WgslU32) -> Self = Self::from_bits(Self::gather(slice, cursor));
        fn load_vec4(self, slice: &[[f32; 4]], cursor: WgslU32) -> [Self; 4] =
            gather_words(slice, cursor).map(Self::from_bits);
    }

    fn remap_cursor(cursor: WgslU32, blocks: &[u32]) -> WgslU32 {
        let [block, offset] = cursor.block_and_offset();
        WgslU32(value!(
            "v# * #u + v#",
            Self::gather(blocks, WgslU32(block)).0,
            BLOCK_SIZE as u32,
            offset
        ))
    }

    /// `marks` is a bit set with one word for each block.
    fn test_bits(self, marks: &[u32], cursor: WgslU32) -> WgslBool {
        let [block, offset] = cursor.block_and_offset();
        WgslBool(value!("((v# >> v#) & 1u) == 1u", Self::gather(marks, WgslU32(block)).0, offset))
    }

    fn set_bits(mask: WgslBool, marks: &mut [u32], cursor: WgslU32) {
        let [block, offset] = cursor.block_and_offset();
        emit(
            "if v# { atomicOr(&readback[v# + v#], 1u << v#); }",
            &[mask.0, uniform(bind::slice_output(marks)), block, offset],
        );
    }

    fn store_slice(word: WgslU32, slice: &mut [u32], cursor: WgslU32) {
        emit(
            "atomicStore(&readback[v# + v#], v#);",
            &[uniform(bind::slice_output(slice)), cursor.0, word.0],
        );
    }

    fn store_vec4(values: [Self; 4], slice: &mut [[f32; 4]], cursor: WgslU32) {
        let first =
            value!("v# + 4u * v#", uniform(bind::slice_output(cast_slice_mut(slice))), cursor.0);
        for (component, number) in (0..).zip(values) {
            emit("atomicStore(&readback[v# + #u], v#);", &[first, component, number.to_bits().0]);
        }
    }

    fn load_record<B: Bundle<V = Self>>(self, storage: &SoaStorage, cursor: WgslU32) -> B {
        let address = RecordAddress::for_read(storage, B::COMPONENTS, cursor);
        B::filled(self).map_indexed(|column, _| address.load(column))
    }

    fn broadcast_record<B: Bundle<V = Self>>(self, storage: &SoaStorage, cursor: WgslU32) -> B {
        self.load_record(storage, cursor)
    }

    fn gather_record<B: Bundle<V = Self>>(self, storage: &SoaStorage) -> B {
        self.load_record(storage, self.to_int())
    }

    fn store_record<B: Bundle<V = Self>>(record: B, storage: &mut SoaStorage, cursor: WgslU32) {
        write_record(record, storage, cursor, WgslBool(value!("true")));
    }

    fn scatter_record<B: Bundle<V = Self>>(
        self,
        record: B,
        storage: &mut SoaStorage,
        mask: WgslBool,
    ) {
        write_record(record, storage, self.to_int(), mask);
    }

    fn scatter_add_record<B: Bundle<V = Self>>(
        self,
        record: B,
        storage: &mut SoaStorage,
        mask: WgslBool,
    ) {
        let (cursor, width) = (self.to_int(), B::COMPONENTS as u32);
        // `add_exactly` has three words of scratch space for each sum, and returns the total to one invocation only.
        bind::exact_sums(3 * width * storage.stride);
        let address = RecordAddress::begin_write(storage, B::COMPONENTS, cursor, mask);
        record.for_each_indexed(|column, term| {
            let sum =
                value!("add_exactly(v# * #u + #u, v#)", cursor.0, width, column as u32, term.0);
            emit("if v# != 0f {", &[sum]);
            address.store(column, address.load(column) + Self(sum));
            mask.end_if();
        });
        mask.end_if();
    }

    fn append_record<B: Bundle<V = Self>>(
        self,
        storage: &mut SoaStorage,
        mask: WgslBool,
        paired_index: Option<Self>,
        record: impl Fn(Self) -> B,
    ) -> Self {
        // An atomic counter hands out the indices, unless this record must have the same index as one in another buffer
        // (`paired_index`). It also counts the records that do not fit, by which the host sees an overflow.
        let counter = uniform(bind::queue_counter(storage, B::COMPONENTS));
        let claimed = emit("var v$ = 0u;", &[]);
        emit("if v# { v# = atomicAdd(&readback[v#], 1u); }", &[mask.0, claimed, counter]);
        let cursor = paired_index
            .map_or_else(|| WgslU32(value!("v#", claimed)) + storage.length as u32, Self::to_int);
        let index = self.lane_indices(cursor);
        write_record(record(index), storage, cursor, mask);
        index
    }
}
