//! Integers and tables, written down. Where a table starts is a uniform, and so is its stride.

use std::array::from_fn;

use bytemuck::{cast_slice, cast_slice_mut};

use super::numbers::{Float, Recorded, Truth};
use super::{line, operators, uniform, value};
use crate::lanes::gpu::bind::{self, Found};
use crate::lanes::gpu::memory::bank_of;
use crate::lanes::scalar::methods;
use crate::lanes::{BLOCK, Bundle, Lookup, Mask, Real, Slab, Word};

#[derive(Clone, Copy)]
pub struct Integer(pub u32);

impl Word for Integer {}
operators!([] Integer: Add add +, Mul mul *, BitOr bitor |, BitXor bitxor ^);
operators!([] Integer, u32, |_, word| uniform(word) => Add add +, Mul mul *, BitAnd bitand &, Shl shl <<, Shr shr >>);

impl Integer {
    /// Which block it is in, and its place there.
    fn in_block(self) -> [u32; 2] {
        [value!("v# / #u", self.0, BLOCK as u32), value!("v# % #u", self.0, BLOCK as u32)]
    }
}

/// One record of some planes.
struct Located {
    bank: u32,
    first: u32,
    stride: u32,
}

impl Located {
    /// The nearest to an index, for reading.
    #[inline(never)]
    fn near(planes: &Slab, width: usize, Integer(at): Integer) -> Self {
        let [start, stride] = bind::planes(planes, width);
        let first =
            value!("v# + min(v#, v#)", uniform(start), at, uniform(stride.saturating_sub(1)));
        Self { bank: bank_of(width) as u32, first, stride: uniform(stride) }
    }

    /// Begins a block for the lanes of a mask whose record is there to be written.
    #[inline(never)]
    fn enter(planes: &mut Slab, width: usize, Integer(at): Integer, mask: Truth) -> Self {
        let [start, stride] = bind::written(planes, width).map(uniform);
        line("if v# & (v# < v#) {", &[mask.0, at, stride]);
        Self { bank: bank_of(width) as u32, first: value!("v# + v#", start, at), stride }
    }

    #[inline(never)]
    fn load(&self, plane: usize) -> Float {
        Recorded(value!("bank#[v# + #u * v#]", self.bank, self.first, plane as u32, self.stride))
    }

    #[inline(never)]
    fn store(&self, plane: usize, number: Float) {
        line(
            "bank#[v# + #u * v#] = v#;",
            &[self.bank, self.first, plane as u32, self.stride, number.0],
        );
    }
}

fn write<B: Bundle<V = Float>>(record: B, planes: &mut Slab, at: Integer, mask: Truth) {
    let place = Located::enter(planes, B::NUMBERS, at, mask);
    record.visit(|plane, number| place.store(plane, number));
    mask.leave();
}

/// The words that begin at an entry of a table.
#[inline(never)]
fn words<T: Lookup + ?Sized, const N: usize>(table: &T, Integer(index): Integer) -> [Integer; N] {
    let (bytes, size) = (cast_slice(table.entries()), size_of::<T::Entry>() as u32);
    let index =
        value!("min(v#, v#)", index, uniform(table.entries().len().saturating_sub(1) as u32));
    let word = if size % 4 == 0 {
        value!("v# * #u", index, size / 4)
    } else {
        value!("v# * #u / 4u", index, size)
    };
    let first = match table.residence().map(|residence| bind::table(bytes, residence)) {
        None => value!("launch.sent + v# + v#", uniform(bind::sent(bytes)), word),
        Some(Found::Whole(start)) => value!("v# + v#", uniform(start), word),
        Some(Found::Paged { places, misses }) => {
            value!("paged(v#, v#, v#)", uniform(places), uniform(misses), word)
        }
    };
    let load = |offset: usize| match table.residence() {
        Some(_) => value!("assets[v# + #u]", first, offset as u32),
        None => value!("mail[v# + #u]", first, offset as u32),
    };
    if size % 4 == 0 {
        return from_fn(|offset| Integer(load(offset)));
    }
    let (bits, loaded) =
        (value!("v# * #u % 4u * 8u", index, size), Vec::from_iter((0..=N).map(load)));
    from_fn(|offset| {
        Integer(value!("joined(v#, v#, v#)", loaded[offset], loaded[offset + 1], bits))
    })
}

impl Real for Float {
    type Word = Integer;
    type Cursor = Integer;

    methods! {
        never:
        fn whole(self) -> Integer = Integer(value!("bitcast<u32>(i32(v#))", self.0));
        fn from_whole(word: Integer) -> Self = Self(value!("f32(bitcast<i32>(v#))", word.0));
        fn to_bits(self) -> Integer = Integer(value!("bitcast<u32>(v#)", self.0));
        fn from_bits(word: Integer) -> Self = Self(value!("bitcast<f32>(v#)", word.0));
        fn gather(table: &(impl Lookup + ?Sized), index: Integer) -> Integer = words::<_, 1>(table, index)[0];
        fn gather_four(table: &(impl Lookup + ?Sized), index: Integer) -> [Integer; 4] = words(table, index);
        fn apart<T>(self, mut work: impl FnMut() -> T) -> T = work();
        fn position(self, at: Integer) -> Self = Self::from_whole(at);
        fn shared(self) -> Integer = self.whole();
        fn moved(at: Integer, offset: isize) -> Integer = at + offset as u32;
        fn load_row(self, row: &[f32], at: Integer) -> Self = Self::from_bits(Self::gather(row, at));
        fn load_fours(self, row: &[[f32; 4]], at: Integer) -> [Self; 4] = words(row, at).map(Self::from_bits);
    }

    fn in_blocks(at: Integer, blocks: &[u32]) -> Integer {
        let [block, within] = at.in_block();
        Integer(value!(
            "v# * #u + v#",
            Self::gather(blocks, Integer(block)).0,
            BLOCK as u32,
            within
        ))
    }

    fn marked(self, marks: &[u32], at: Integer) -> Truth {
        let [block, within] = at.in_block();
        Truth(value!("((v# >> v#) & 1u) == 1u", Self::gather(marks, Integer(block)).0, within))
    }

    fn mark(mask: Truth, marks: &mut [u32], at: Integer) {
        let [block, within] = at.in_block();
        line(
            "if v# { atomicOr(&replies[v# + v#], 1u << v#); }",
            &[mask.0, uniform(bind::results(marks)), block, within],
        );
    }

    fn store_row(word: Integer, row: &mut [u32], at: Integer) {
        line("atomicStore(&replies[v# + v#], v#);", &[uniform(bind::results(row)), at.0, word.0]);
    }

    fn store_fours(values: [Self; 4], row: &mut [[f32; 4]], at: Integer) {
        let first = value!("v# + 4u * v#", uniform(bind::results(cast_slice_mut(row))), at.0);
        for (member, number) in (0..).zip(values) {
            line("atomicStore(&replies[v# + #u], v#);", &[first, member, number.to_bits().0]);
        }
    }

    fn load<B: Bundle<V = Self>>(self, planes: &Slab, at: Integer) -> B {
        let place = Located::near(planes, B::NUMBERS, at);
        B::filled(self).numbered(|plane, _| place.load(plane))
    }

    fn broadcast<B: Bundle<V = Self>>(self, planes: &Slab, at: Integer) -> B {
        self.load(planes, at)
    }

    fn collect<B: Bundle<V = Self>>(self, planes: &Slab) -> B {
        self.load(planes, self.whole())
    }

    fn store<B: Bundle<V = Self>>(record: B, planes: &mut Slab, at: Integer) {
        write(record, planes, at, Truth(value!("true")));
    }

    fn scatter<B: Bundle<V = Self>>(self, record: B, planes: &mut Slab, mask: Truth) {
        write(record, planes, self.whole(), mask);
    }

    fn scatter_add<B: Bundle<V = Self>>(self, record: B, planes: &mut Slab, mask: Truth) {
        let (at, width) = (self.whole(), B::NUMBERS as u32);
        bind::sums(3 * width * planes.stride);
        let place = Located::enter(planes, B::NUMBERS, at, mask);
        record.visit(|plane, term| {
            let sum = value!("add_exactly(v# * #u + #u, v#)", at.0, width, plane as u32, term.0);
            line("if v# != 0f {", &[sum]);
            place.store(plane, place.load(plane) + Self(sum));
            mask.leave();
        });
        mask.leave();
    }

    fn append<B: Bundle<V = Self>>(
        self,
        planes: &mut Slab,
        mask: Truth,
        beside: Option<Self>,
        record: impl Fn(Self) -> B,
    ) -> Self {
        let counter = uniform(bind::counter(planes, B::NUMBERS));
        let claimed = line("var v$ = 0u;", &[]);
        line("if v# { v# = atomicAdd(&replies[v#], 1u); }", &[mask.0, claimed, counter]);
        let at = beside
            .map_or_else(|| Integer(value!("v#", claimed)) + planes.length as u32, Self::whole);
        let index = self.position(at);
        write(record(index), planes, at, mask);
        index
    }
}
