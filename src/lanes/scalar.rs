//! `f64` as a vector of one lane. It is the fallback where there is no SIMD, and it lets the host call a
//! kernel's formulas for one value.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr};

use bytemuck::Pod;

use super::{BLOCK, Bundle, Lookup, Mask, Number, Real, Slab, Word};

impl Mask for bool {
    #[inline(always)]
    fn enter(self) -> bool {
        self
    }
}

/// Implements methods that are each one expression. They are always inlined, unless they begin with `never:`.
macro_rules! methods {
    ($how:ident: $(fn $name:ident $(<$generic:ident $(: $bound:path)?>)? ($($arguments:tt)*) $(-> $result:ty)? = $body:expr;)*) => {$(
        #[inline($how)]
        fn $name $(<$generic $(: $bound)?>)? ($($arguments)*) $(-> $result)? {
            $body
        }
    )*};
    ($($methods:tt)*) => {
        $crate::lanes::scalar::methods!(always: $($methods)*);
    };
}
pub(super) use methods;

impl Number for f64 {
    type Mask = bool;
    type Single = f64;
    const SINGLE: bool = false;

    methods! {
        fn splat(self, value: f64) -> f64 = value;
        // Not `f64::mul_add`, which is a library call unless the target is known to fuse.
        fn mul_add(self, factor: f64, term: f64) -> f64 = self * factor + term;
        fn sqrt(self) -> f64 = self.sqrt();
        fn abs(self) -> f64 = self.abs();
        fn round(self) -> f64 = self.round_ties_even();
        fn floor(self) -> f64 = self.floor();
        fn min(self, other: f64) -> f64 = if self < other { self } else { other };
        fn max(self, other: f64) -> f64 = if self > other { self } else { other };
        fn lt(self, other: f64) -> bool = self < other;
        fn le(self, other: f64) -> bool = self <= other;
        fn select(mask: bool, yes: f64, no: f64) -> f64 = if mask { yes } else { no };
        fn flag(mask: bool) -> f64 = mask.into();
        fn power_of_two(self) -> f64 = f64::from_bits(((self + 1023.0) as u64) << 52);
        fn narrow(self) -> f64 = self;
        fn widen(single: f64) -> f64 = single;
        fn beyond_single(self) -> f64 = self - f64::from(self as f32);
    }

    #[inline(always)]
    fn split_exponent(self) -> (f64, f64) {
        let bits = self.to_bits();
        let mantissa = bits & ((1 << 52) - 1) | 1f64.to_bits();
        ((bits >> 52) as f64 - 1023.0, f64::from_bits(mantissa))
    }

    #[inline(always)]
    fn rough_inverse_tenth_root(self) -> f64 {
        let one = 1f64.to_bits();
        f64::from_bits(one + one / 10 - self.abs().to_bits() / 10)
    }
}

#[derive(Clone, Copy)]
pub struct OneWord(pub u32);

impl Word for OneWord {}

macro_rules! operators {
    ($($trait:ident<$other:ty> $method:ident $on_words:ident),*) => {$(
        impl $trait<$other> for OneWord {
            type Output = Self;
            methods! {
                fn $method(self, other: $other) -> Self = Self(self.0.$on_words(u32::from(other)));
            }
        }
    )*};
}

operators! {
    Add<OneWord> add wrapping_add, Mul<OneWord> mul wrapping_mul, BitOr<OneWord> bitor bitor,
    BitXor<OneWord> bitxor bitxor, Add<u32> add wrapping_add, Mul<u32> mul wrapping_mul,
    BitAnd<u32> bitand bitand, Shl<u32> shl shl, Shr<u32> shr shr
}

impl From<OneWord> for u32 {
    methods! {
        fn from(word: OneWord) -> u32 = word.0;
    }
}

/// What begins at an element of a table, or the last such thing if the index is past that.
#[inline(always)]
pub fn element<T: Pod, U: Pod>(table: &[T], index: u32) -> U {
    let bytes: &[u8] = bytemuck::cast_slice(table);
    let Some(last) = bytes.len().checked_sub(size_of::<U>()) else { return U::zeroed() };
    let start = (index as usize).wrapping_mul(size_of::<T>()).min(last);
    bytemuck::pod_read_unaligned(&bytes[start..][..size_of::<U>()])
}

/// From the first number of some records side by side to their last.
#[inline(always)]
pub fn span_of<B: Bundle>(planes: &Slab, at: usize, count: usize) -> std::ops::Range<usize> {
    let start = at as u32 as usize;
    start..start.saturating_add((B::NUMBERS - 1) * planes.stride as usize + count)
}

#[inline(always)]
pub fn in_blocks(at: usize, blocks: &[u32]) -> usize {
    blocks[at / BLOCK] as usize * BLOCK + at % BLOCK
}

impl Real for f64 {
    type Word = OneWord;
    type Cursor = usize;

    methods! {
        fn whole(self) -> OneWord = OneWord(self as i32 as u32);
        fn from_whole(word: OneWord) -> f64 = (word.0 as i32).into();
        fn to_bits(self) -> OneWord = OneWord((self as f32).to_bits());
        fn from_bits(word: OneWord) -> f64 = f32::from_bits(word.0).into();

        fn gather(table: &(impl Lookup + ?Sized), index: OneWord) -> OneWord = OneWord(element(table.entries(), index.0));
        fn gather_four(table: &(impl Lookup + ?Sized), index: OneWord) -> [OneWord; 4] =
            element::<_, [u32; 4]>(table.entries(), index.0).map(OneWord);

        fn position(self, at: usize) -> f64 = at as f64;
        fn shared(self) -> usize = self as usize;
        fn moved(at: usize, offset: isize) -> usize = at.wrapping_add_signed(offset);
        fn in_blocks(at: usize, blocks: &[u32]) -> usize = in_blocks(at, blocks);

        fn load_row(self, row: &[f32], at: usize) -> f64 = row.get(at).map_or(0.0, |&value| value.into());
        fn store_row(word: OneWord, row: &mut [u32], at: usize) = row[at] = word.0;
        fn load_fours(self, row: &[[f32; 4]], at: usize) -> [f64; 4] =
            row.get(at).map_or([0.0; 4], |four| four.map(f64::from));
        fn store_fours(values: [f64; 4], row: &mut [[f32; 4]], at: usize) =
            row[at] = values.map(|value| value as f32);

        fn marked(self, marks: &[u32], at: usize) -> bool = marks[at / BLOCK] >> (at % BLOCK) & 1 == 1;
        fn mark(mask: bool, marks: &mut [u32], at: usize) = marks[at / BLOCK] |= u32::from(mask) << (at % BLOCK);
    }

    #[inline(always)]
    fn load<B: Bundle<V = f64>>(self, planes: &Slab, at: usize) -> B {
        let (stride, zeros) = (planes.stride as usize, B::filled(0.0));
        let Some(span) = planes.numbers.get(span_of::<B>(planes, at, 1)) else { return zeros };
        zeros.numbered(|plane, _| span[plane * stride].into())
    }

    #[inline(always)]
    fn store<B: Bundle<V = f64>>(record: B, planes: &mut Slab, at: usize) {
        record.visit(|plane, value| {
            planes.numbers[plane * planes.stride as usize + at] = value as f32
        });
    }

    #[inline(always)]
    fn broadcast<B: Bundle<V = f64>>(self, planes: &Slab, at: usize) -> B {
        self.load(planes, at)
    }

    #[inline(always)]
    fn collect<B: Bundle<V = f64>>(self, planes: &Slab) -> B {
        self.load(planes, self.whole().0 as usize)
    }

    #[inline(always)]
    fn scatter<B: Bundle<V = f64>>(self, record: B, planes: &mut Slab, mask: bool) {
        if mask {
            Self::store(record, planes, self as usize);
        }
    }

    #[inline(always)]
    fn scatter_add<B: Bundle<V = f64>>(self, record: B, planes: &mut Slab, mask: bool) {
        self.scatter(record.plus(self.collect(planes), 1.0), planes, mask);
    }

    #[inline(never)]
    fn apart<T>(self, mut work: impl FnMut() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn append<B: Bundle<V = f64>>(
        self,
        planes: &mut Slab,
        mask: bool,
        _: Option<f64>,
        record: impl Fn(f64) -> B,
    ) -> f64 {
        let at = planes.length;
        if mask {
            planes.reserve(at + 1, B::NUMBERS);
            Self::store(record(at as f64), planes, at);
            planes.length += 1;
        }
        at as f64
    }
}
