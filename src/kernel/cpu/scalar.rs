//! The scalar back end of the [compute kernel language](crate::kernel): `f64` as a vector of one lane, and `bool` as
//! its mask.
//!
//! It is the fallback on a machine without SIMD, and it lets the host call a kernel's formulas for a single value.
//! Buffers still hold `f32`s. The index arithmetic that the SIMD back end shares is here too.
//!
//! A *cursor* is the index of a vector's first lane, and a *block* is [`BLOCK_SIZE`] consecutive items. `marks` is a
//! bit set with one word for each block. A [`Bundle`] is a struct of numbers, and an [`SoaStorage`] has a column of
//! `stride` floats for each of them. `methods!` turns each `fn … = expression;` into a method that is always inlined. A
//! *record* is a bundle in such a storage.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr};

use bytemuck::Pod;

use crate::kernel::language::inlining::methods;
use crate::kernel::{BLOCK_SIZE, Bundle, GatherSource, Mask, Number, Real, SoaStorage, Word};

impl Mask for bool {
    /// Whether a masked block of code must run.
    #[inline(always)]
    fn begin_if(self) -> bool {
        self
    }
}

impl Number for f64 {
    type Mask = bool;
    type Single = f64;
    const IS_F32: bool = false;

    methods! {
        fn splat(self, value: f64) -> f64 = value;
        // Unfused, since `f64::mul_add` is a slow library call unless the target is known to have FMA.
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
        // An `f64` has an exponent bias of 1023, and 52 bits of mantissa.
        fn exp2_int(self) -> f64 = f64::from_bits(((self + 1023.0) as u64) << 52);
        // These convert to and from `Single`, the type that is `f32` in the other back ends.
        fn narrow(self) -> f64 = self;
        fn widen(single: f64) -> f64 = single;
        fn f32_residual(self) -> f64 = self - f64::from(self as f32);
    }

    #[inline(always)]
    fn split_exponent(self) -> (f64, f64) {
        let bits = self.to_bits();
        let mantissa = bits & ((1 << 52) - 1) | 1f64.to_bits();
        ((bits >> 52) as f64 - 1023.0, f64::from_bits(mantissa))
    }

    /// A float's bits are nearly linear in its logarithm, so scaling them by −1/10 about the bits of 1 gives x^−0.1.
    #[inline(always)]
    fn approx_inverse_tenth_root(self) -> f64 {
        let one = 1f64.to_bits();
        f64::from_bits(one + one / 10 - self.abs().to_bits() / 10)
    }
}

/// The scalar back end's [`Word`]: a `u32` whose arithmetic wraps around.
#[derive(Clone, Copy)]
pub struct ScalarWord(pub u32);

impl Word for ScalarWord {}

/// Implements each operator of [`ScalarWord`] by the named method of `u32`.
macro_rules! operators {
    ($($trait:ident<$other:ty> $method:ident $u32_method:ident),*) => {$(
        impl $trait<$other> for ScalarWord {
            type Output = Self;
            methods! {
                fn $method(self, other: $other) -> Self = Self(self.0.$u32_method(u32::from(other)));
            }
        }
    )*};
}

operators! {
    Add<ScalarWord> add wrapping_add, Mul<ScalarWord> mul wrapping_mul, BitOr<ScalarWord> bitor bitor,
    BitXor<ScalarWord> bitxor bitxor, Add<u32> add wrapping_add, Mul<u32> mul wrapping_mul,
    BitAnd<u32> bitand bitand, Shl<u32> shl shl, Shr<u32> shr shr
}

impl From<ScalarWord> for u32 {
    methods! {
        fn from(word: ScalarWord) -> u32 = word.0;
    }
}

/// Reads a `U`, unaligned, from the bytes that begin at entry `index`. A read that would pass the end of the table is
/// moved back to end there, and a table that is smaller than a `U` gives zeros.
#[inline(always)]
pub fn read_clamped<T: Pod, U: Pod>(table: &[T], index: u32) -> U {
    let bytes: &[u8] = bytemuck::cast_slice(table);
    let Some(last) = bytes.len().checked_sub(size_of::<U>()) else { return U::zeroed() };
    let start = (index as usize).wrapping_mul(size_of::<T>()).min(last);
    bytemuck::pod_read_unaligned(&bytes[start..][..size_of::<U>()])
}

/// The range of `host_data` that covers every column of `count` consecutive records, for a single bounds check.
#[inline(always)]
pub fn record_span<B: Bundle>(
    storage: &SoaStorage,
    cursor: usize,
    count: usize,
) -> std::ops::Range<usize> {
    let start = cursor as u32 as usize;
    start..start.saturating_add((B::COMPONENTS - 1) * storage.stride as usize + count)
}

/// Moves an item's index from block n to the same offset in block `blocks[n]`.
#[inline(always)]
pub fn remap_index(cursor: usize, blocks: &[u32]) -> usize {
    blocks[cursor / BLOCK_SIZE] as usize * BLOCK_SIZE + cursor % BLOCK_SIZE
}

impl Real for f64 {
    type Word = ScalarWord;
    type Cursor = usize;

    methods! {
        fn to_int(self) -> ScalarWord = ScalarWord(self as i32 as u32);
        fn from_int(word: ScalarWord) -> f64 = (word.0 as i32).into();
        fn to_bits(self) -> ScalarWord = ScalarWord((self as f32).to_bits());
        fn from_bits(word: ScalarWord) -> f64 = f32::from_bits(word.0).into();

        fn gather(table: &(impl GatherSource + ?Sized), index: ScalarWord) -> ScalarWord =
            ScalarWord(read_clamped(table.entries(), index.0));
        fn gather4(table: &(impl GatherSource + ?Sized), index: ScalarWord) -> [ScalarWord; 4] =
            read_clamped::<_, [u32; 4]>(table.entries(), index.0).map(ScalarWord);

        fn lane_indices(self, cursor: usize) -> f64 = cursor as f64;
        // `self` is an index that is the same in all lanes.
        fn uniform_cursor(self) -> usize = self as usize;
        fn offset_cursor(cursor: usize, offset: isize) -> usize = cursor.wrapping_add_signed(offset);
        fn remap_cursor(cursor: usize, blocks: &[u32]) -> usize = remap_index(cursor, blocks);

        fn load_slice(self, slice: &[f32], cursor: usize) -> f64 =
            slice.get(cursor).map_or(0.0, |&value| value.into());
        fn store_slice(word: ScalarWord, slice: &mut [u32], cursor: usize) = slice[cursor] = word.0;
        fn load_vec4(self, slice: &[[f32; 4]], cursor: usize) -> [f64; 4] =
            slice.get(cursor).map_or([0.0; 4], |vec4| vec4.map(f64::from));
        fn store_vec4(values: [f64; 4], slice: &mut [[f32; 4]], cursor: usize) =
            slice[cursor] = values.map(|value| value as f32);

        fn test_bits(self, marks: &[u32], cursor: usize) -> bool =
            marks[cursor / BLOCK_SIZE] >> (cursor % BLOCK_SIZE) & 1 == 1;
        fn set_bits(mask: bool, marks: &mut [u32], cursor: usize) =
            marks[cursor / BLOCK_SIZE] |= u32::from(mask) << (cursor % BLOCK_SIZE);
    }

    #[inline(always)]
    fn load_record<B: Bundle<V = f64>>(self, storage: &SoaStorage, cursor: usize) -> B {
        let (stride, zeros) = (storage.stride as usize, B::filled(0.0));
        let Some(span) = storage.host_data.get(record_span::<B>(storage, cursor, 1)) else {
            return zeros;
        };
        zeros.map_indexed(|column, _| span[column * stride].into())
    }

    #[inline(always)]
    fn store_record<B: Bundle<V = f64>>(record: B, storage: &mut SoaStorage, cursor: usize) {
        record.for_each_indexed(|column, value| {
            storage.host_data[column * storage.stride as usize + cursor] = value as f32
        });
    }

    #[inline(always)]
    fn broadcast_record<B: Bundle<V = f64>>(self, storage: &SoaStorage, cursor: usize) -> B {
        self.load_record(storage, cursor)
    }

    #[inline(always)]
    fn gather_record<B: Bundle<V = f64>>(self, storage: &SoaStorage) -> B {
        self.load_record(storage, self.to_int().0 as usize)
    }

    #[inline(always)]
    fn scatter_record<B: Bundle<V = f64>>(self, record: B, storage: &mut SoaStorage, mask: bool) {
        if mask {
            Self::store_record(record, storage, self as usize);
        }
    }

    #[inline(always)]
    fn scatter_add_record<B: Bundle<V = f64>>(
        self,
        record: B,
        storage: &mut SoaStorage,
        mask: bool,
    ) {
        self.scatter_record(record.add_scaled(self.gather_record(storage), 1.0), storage, mask);
    }

    #[inline(never)]
    fn no_inline<T>(self, mut work: impl FnMut() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn append_record<B: Bundle<V = f64>>(
        self,
        storage: &mut SoaStorage,
        mask: bool,
        // The index that a parallel queue has just returned. One lane appends in order, and so has no need of it.
        _paired_index: Option<f64>,
        record: impl Fn(f64) -> B,
    ) -> f64 {
        let cursor = storage.length;
        if mask {
            storage.reserve(cursor + 1, B::COMPONENTS);
            Self::store_record(record(cursor as f64), storage, cursor);
            storage.length += 1;
        }
        cursor as f64
    }
}
