//! Integers and tables, written down. Where a table starts is a uniform, and so is its stride.

use std::array::from_fn;
use std::fmt::{self, Display};

use bytemuck::Pod;

use super::numbers::{Float, Truth};
use super::{Name, line, operators, uniform, value};
use crate::lanes::scalar::methods;
use crate::lanes::{BLOCK, Bundle, Real, Slab, Word};

#[derive(Clone, Copy)]
pub struct Integer(pub Name);

impl Word for Integer {}

operators!(Integer: Add add +, Mul mul *, BitOr bitor |, BitXor bitxor ^);
operators!(Integer, u32 as "u32": Add add +, Mul mul *, BitAnd bitand &, Shl shl <<, Shr shr >>);

impl Display for Integer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

fn load_float(at: impl Display) -> Float {
    Float(value!("bitcast<f32>(load({at}))"))
}

fn store_float(at: impl Display, Float(number): Float) {
    line(format_args!("store({at}, bitcast<u32>({number}));"));
}

/// The place in the heap of each number of a record.
fn places(at: Integer) -> impl Fn(usize) -> Name {
    let (start, stride) = (uniform(), uniform());
    move |plane| value!("{start} + {plane}u * {stride} + {at}")
}

fn only_if(mask: Truth, work: impl FnOnce()) {
    crate::lanes::when!(mask => { work() });
}

/// The words that begin at an element of a table.
fn words<T, const N: usize>(index: Integer) -> [Integer; N] {
    let (start, last) = (uniform(), uniform());
    let byte = value!("min({index} * {}u, {last})", size_of::<T>());
    from_fn(|word| Integer(value!("load_at_byte({start} + {word}u, {byte})")))
}

impl Real for Float {
    type Word = Integer;
    type Cursor = Integer;

    methods! { never:
        fn whole(self) -> Integer = Integer(value!("bitcast<u32>(i32({}))", self.0));
        fn from_whole(word: Integer) -> Self = Self(value!("f32(bitcast<i32>({word}))"));
        fn to_bits(self) -> Integer = Integer(value!("bitcast<u32>({})", self.0));
        fn from_bits(word: Integer) -> Self = Self(value!("bitcast<f32>({word})"));

        fn gather<T: Pod>(_: &[T], index: Integer) -> Integer = words::<T, 1>(index)[0];
        fn gather_four<T: Pod>(_: &[T], index: Integer) -> [Integer; 4] = words::<T, 4>(index);
        fn apart<T>(self, mut work: impl FnMut() -> T) -> T = work();

        fn position(self, at: Integer) -> Self = Self::from_whole(at);
        fn shared(self) -> Integer = self.whole();
        fn moved(at: Integer, offset: isize) -> Integer = at + offset as u32;
        fn in_blocks(at: Integer, _: &[u32]) -> Integer =
            Integer(value!("load({} + {at} / {BLOCK}u) * {BLOCK}u + {at} % {BLOCK}u", uniform()));

        fn load_row(self, _: &[f32], at: Integer) -> Self = load_float(value!("{} + {at}", uniform()));
        fn store_row(word: Integer, _: &mut [u32], at: Integer) =
            line(format_args!("store({} + {at}, {word});", uniform()));
        fn load_fours(self, _: &[[f32; 4]], at: Integer) -> [Self; 4] =
            words::<[f32; 4], 4>(at).map(Self::from_bits);

        fn marked(self, _: &[u32], at: Integer) -> Truth =
            Truth(value!("extractBits(load({} + {at} / {BLOCK}u), {at} % {BLOCK}u, 1u) == 1u", uniform()));
        fn mark(mask: Truth, _: &mut [u32], at: Integer) = line(format_args!(
            "atomicOr(&heap[{} + {at} / {BLOCK}u], u32({}) << ({at} % {BLOCK}u));", uniform(), mask.0
        ));
    }

    fn store_fours(values: [Self; 4], _: &mut [[f32; 4]], at: Integer) {
        let first = value!("{} + 4u * {at}", uniform());
        values.visit(|member, number| store_float(format_args!("{first} + {member}u"), number));
    }

    fn load<B: Bundle<V = Self>>(self, _: &Slab, at: Integer) -> B {
        let place = places(at);
        B::filled(self).numbered(|plane, _| load_float(place(plane)))
    }

    fn broadcast<B: Bundle<V = Self>>(self, planes: &Slab, at: Integer) -> B {
        self.load(planes, at)
    }

    fn collect<B: Bundle<V = Self>>(self, planes: &Slab) -> B {
        self.load(planes, self.whole())
    }

    fn store<B: Bundle<V = Self>>(record: B, _: &mut Slab, at: Integer) {
        let place = places(at);
        record.visit(|plane, number| store_float(place(plane), number));
    }

    fn scatter<B: Bundle<V = Self>>(self, record: B, planes: &mut Slab, mask: Truth) {
        Self::pack(record, planes, self.whole(), mask);
    }

    fn scatter_add<B: Bundle<V = Self>>(self, record: B, _: &mut Slab, mask: Truth) {
        let place = places(self.whole());
        only_if(mask, || {
            record.visit(|plane, more| {
                line(format_args!("add_float({}, {});", place(plane), more.0))
            });
        });
    }

    fn claim(self, _: &mut usize, mask: Truth) -> (Integer, Self) {
        let at = Integer(value!("atomicAdd(&heap[{}], u32({}))", uniform(), mask.0));
        (at, self.position(at))
    }

    fn pack<B: Bundle<V = Self>>(record: B, planes: &mut Slab, at: Integer, mask: Truth) {
        only_if(mask, || Self::store(record, planes, at));
    }
}
