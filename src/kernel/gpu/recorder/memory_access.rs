//! Integers and tables, written down. Where a table starts is a uniform, and so is its stride.

use std::array::from_fn;

use bytemuck::{cast_slice, cast_slice_mut};

use super::arithmetic::{WgslBool, WgslF32, WgslFloat};
use super::recording::{emit, operators, uniform, value};
use crate::kernel::gpu::bind::{self, TableLocation};
use crate::kernel::gpu::memory::heap_for;
use crate::kernel::language::inlining::methods;
use crate::kernel::{BLOCK_SIZE, Bundle, GatherSource, Mask, Real, SoaStorage, Word};

#[derive(Clone, Copy)]
pub struct WgslU32(pub u32);

impl Word for WgslU32 {}
operators!([] WgslU32: Add add +, Mul mul *, BitOr bitor |, BitXor bitxor ^);
operators!([] WgslU32, u32, |_, word| uniform(word) => Add add +, Mul mul *, BitAnd bitand &, Shl shl <<, Shr shr >>);

impl WgslU32 {
    /// Which block it is in, and its place there.
    fn block_and_offset(self) -> [u32; 2] {
        [value!("v# / #u", self.0, BLOCK_SIZE as u32), value!("v# % #u", self.0, BLOCK_SIZE as u32)]
    }
}

/// One record of some planes.
struct RecordAddress {
    heap: u32,
    first: u32,
    stride: u32,
}

impl RecordAddress {
    /// The nearest to an index, for reading.
    #[inline(never)]
    fn for_read(planes: &SoaStorage, width: usize, WgslU32(at): WgslU32) -> Self {
        let [start, stride] = bind::soa_input(planes, width);
        let first =
            value!("v# + min(v#, v#)", uniform(start), at, uniform(stride.saturating_sub(1)));
        Self { heap: heap_for(width) as u32, first, stride: uniform(stride) }
    }

    /// Begins a block for the lanes of a mask whose record is there to be written.
    #[inline(never)]
    fn begin_write(
        planes: &mut SoaStorage,
        width: usize,
        WgslU32(at): WgslU32,
        mask: WgslBool,
    ) -> Self {
        let [start, stride] = bind::soa_output(planes, width).map(uniform);
        emit("if v# & (v# < v#) {", &[mask.0, at, stride]);
        Self { heap: heap_for(width) as u32, first: value!("v# + v#", start, at), stride }
    }

    #[inline(never)]
    fn load(&self, plane: usize) -> WgslF32 {
        WgslFloat(value!("bank#[v# + #u * v#]", self.heap, self.first, plane as u32, self.stride))
    }

    #[inline(never)]
    fn store(&self, plane: usize, number: WgslF32) {
        emit(
            "bank#[v# + #u * v#] = v#;",
            &[self.heap, self.first, plane as u32, self.stride, number.0],
        );
    }
}

fn write_record<B: Bundle<V = WgslF32>>(
    record: B,
    planes: &mut SoaStorage,
    at: WgslU32,
    mask: WgslBool,
) {
    let place = RecordAddress::begin_write(planes, B::COMPONENTS, at, mask);
    record.for_each_indexed(|plane, number| place.store(plane, number));
    mask.end_if();
}

/// The words that begin at an entry of a table.
#[inline(never)]
fn gather_words<T: GatherSource + ?Sized, const N: usize>(
    table: &T,
    WgslU32(index): WgslU32,
) -> [WgslU32; N] {
    let (bytes, size) = (cast_slice(table.entries()), size_of::<T::Entry>() as u32);
    let index =
        value!("min(v#, v#)", index, uniform(table.entries().len().saturating_sub(1) as u32));
    let word = if size % 4 == 0 {
        value!("v# * #u", index, size / 4)
    } else {
        value!("v# * #u / 4u", index, size)
    };
    let first = match table.residency().map(|residence| bind::lookup_table(bytes, residence)) {
        None => value!("launch.sent + v# + v#", uniform(bind::slice_input(bytes)), word),
        Some(TableLocation::Resident(start)) => value!("v# + v#", uniform(start), word),
        Some(TableLocation::Paged { places, misses }) => {
            value!("paged(v#, v#, v#)", uniform(places), uniform(misses), word)
        }
    };
    let load = |offset: usize| match table.residency() {
        Some(_) => value!("assets[v# + #u]", first, offset as u32),
        None => value!("mail[v# + #u]", first, offset as u32),
    };
    if size % 4 == 0 {
        return from_fn(|offset| WgslU32(load(offset)));
    }
    let (bits, loaded) =
        (value!("v# * #u % 4u * 8u", index, size), Vec::from_iter((0..=N).map(load)));
    from_fn(|offset| {
        WgslU32(value!("joined(v#, v#, v#)", loaded[offset], loaded[offset + 1], bits))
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
        fn gather(table: &(impl GatherSource + ?Sized), index: WgslU32) -> WgslU32 = gather_words::<_, 1>(table, index)[0];
        fn gather4(table: &(impl GatherSource + ?Sized), index: WgslU32) -> [WgslU32; 4] = gather_words(table, index);
        fn no_inline<T>(self, mut work: impl FnMut() -> T) -> T = work();
        fn lane_indices(self, at: WgslU32) -> Self = Self::from_int(at);
        fn uniform_cursor(self) -> WgslU32 = self.to_int();
        fn offset_cursor(at: WgslU32, offset: isize) -> WgslU32 = at + offset as u32;
        fn load_slice(self, row: &[f32], at: WgslU32) -> Self = Self::from_bits(Self::gather(row, at));
        fn load_vec4(self, row: &[[f32; 4]], at: WgslU32) -> [Self; 4] = gather_words(row, at).map(Self::from_bits);
    }

    fn remap_cursor(at: WgslU32, blocks: &[u32]) -> WgslU32 {
        let [block, within] = at.block_and_offset();
        WgslU32(value!(
            "v# * #u + v#",
            Self::gather(blocks, WgslU32(block)).0,
            BLOCK_SIZE as u32,
            within
        ))
    }

    fn test_bits(self, marks: &[u32], at: WgslU32) -> WgslBool {
        let [block, within] = at.block_and_offset();
        WgslBool(value!("((v# >> v#) & 1u) == 1u", Self::gather(marks, WgslU32(block)).0, within))
    }

    fn set_bits(mask: WgslBool, marks: &mut [u32], at: WgslU32) {
        let [block, within] = at.block_and_offset();
        emit(
            "if v# { atomicOr(&replies[v# + v#], 1u << v#); }",
            &[mask.0, uniform(bind::slice_output(marks)), block, within],
        );
    }

    fn store_slice(word: WgslU32, row: &mut [u32], at: WgslU32) {
        emit(
            "atomicStore(&replies[v# + v#], v#);",
            &[uniform(bind::slice_output(row)), at.0, word.0],
        );
    }

    fn store_vec4(values: [Self; 4], row: &mut [[f32; 4]], at: WgslU32) {
        let first = value!("v# + 4u * v#", uniform(bind::slice_output(cast_slice_mut(row))), at.0);
        for (member, number) in (0..).zip(values) {
            emit("atomicStore(&replies[v# + #u], v#);", &[first, member, number.to_bits().0]);
        }
    }

    fn load_record<B: Bundle<V = Self>>(self, planes: &SoaStorage, at: WgslU32) -> B {
        let place = RecordAddress::for_read(planes, B::COMPONENTS, at);
        B::filled(self).map_indexed(|plane, _| place.load(plane))
    }

    fn broadcast_record<B: Bundle<V = Self>>(self, planes: &SoaStorage, at: WgslU32) -> B {
        self.load_record(planes, at)
    }

    fn gather_record<B: Bundle<V = Self>>(self, planes: &SoaStorage) -> B {
        self.load_record(planes, self.to_int())
    }

    fn store_record<B: Bundle<V = Self>>(record: B, planes: &mut SoaStorage, at: WgslU32) {
        write_record(record, planes, at, WgslBool(value!("true")));
    }

    fn scatter_record<B: Bundle<V = Self>>(
        self,
        record: B,
        planes: &mut SoaStorage,
        mask: WgslBool,
    ) {
        write_record(record, planes, self.to_int(), mask);
    }

    fn scatter_add_record<B: Bundle<V = Self>>(
        self,
        record: B,
        planes: &mut SoaStorage,
        mask: WgslBool,
    ) {
        let (at, width) = (self.to_int(), B::COMPONENTS as u32);
        bind::exact_sums(3 * width * planes.stride);
        let place = RecordAddress::begin_write(planes, B::COMPONENTS, at, mask);
        record.for_each_indexed(|plane, term| {
            let sum = value!("add_exactly(v# * #u + #u, v#)", at.0, width, plane as u32, term.0);
            emit("if v# != 0f {", &[sum]);
            place.store(plane, place.load(plane) + Self(sum));
            mask.end_if();
        });
        mask.end_if();
    }

    fn append_record<B: Bundle<V = Self>>(
        self,
        planes: &mut SoaStorage,
        mask: WgslBool,
        beside: Option<Self>,
        record: impl Fn(Self) -> B,
    ) -> Self {
        let counter = uniform(bind::queue_counter(planes, B::COMPONENTS));
        let claimed = emit("var v$ = 0u;", &[]);
        emit("if v# { v# = atomicAdd(&replies[v#], 1u); }", &[mask.0, claimed, counter]);
        let at = beside
            .map_or_else(|| WgslU32(value!("v#", claimed)) + planes.length as u32, Self::to_int);
        let index = self.lane_indices(at);
        write_record(record(index), planes, at, mask);
        index
    }
}
