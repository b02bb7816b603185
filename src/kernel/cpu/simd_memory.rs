//! Loads, stores, gathers and scatters for the CPU's SIMD vectors: the memory half of [`Real`], the trait of a compute
//! kernel's floats. `token()` is `fearless_simd`'s proof of the instruction set; `methods!` and `inlined!` force
//! methods and closures inline.
//!
//! A [`SoaStorage`] keeps records as a structure of arrays. Each number of a record (a [`Bundle`]) has a column of
//! `f32`, and the columns lie `stride` apart in one allocation, so a record's *span* runs from its number in the first
//! column to its number in the last. A cursor, `at`, is the index of the first lane's record; the other lanes follow on
//! from it. Columns are padded to whole *blocks* of [`BLOCK_SIZE`] records, which is the widest vector, and a set of
//! records is a bit mask (`marks`) of one word for each block. Reads out of range give harmless values, since an
//! inactive lane may hold any index.

use fearless_simd::prelude::*;

use super::scalar::{read_clamped, record_span, remap_index};
use super::simd_arithmetic::{SimdF32, SimdMask32, SimdU32};
use crate::kernel::language::inlining::methods;
use crate::kernel::{BLOCK_SIZE, Bundle, GatherSource, Item, Number, Real, SoaStorage, inlined};

/// Each lane's distance from the first.
const LANE_OFFSETS: [f32; BLOCK_SIZE] =
    [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

impl<S: Simd> SimdF32<S> {
    pub const LANES: usize = S::f32s::LEN;
    const ALL_LANES: u32 = (1 << Self::LANES) - 1;

    /// The vector of work items that begins at index `first`, with its first `count` lanes active.
    #[inline(always)]
    pub fn item(simd: S, first: usize, count: usize) -> Item<Self> {
        let zero = Self(S::f32s::splat(simd, 0.0));
        Item { cursor: first, zero, active: zero.lane_indices(0).lt(Self(zero.0 + count as f32)) }
    }

    #[inline(always)]
    fn load_lanes(self, values: &[f32]) -> Self {
        Self(S::f32s::from_slice(self.0.token(), &values[..Self::LANES]))
    }

    /// Loads one vector from `offset` on in a buffer's memory.
    ///
    /// Kernels hold thousands of copies of this function and of [`Self::gather_column`]. LLVM pastes in all that is
    /// `#[inline(always)]` before it simplifies any of it, but it optimizes a body within `vectorize` once, and inlines
    /// it afterward. That saves much of the build's time.
    #[inline(always)]
    fn load_column(self, values: &[f32], offset: usize) -> Self {
        self.0.token().vectorize(
            #[inline(always)]
            move || self.load_lanes(&values[offset..]),
        )
    }

    /// Reads each lane's value from one column of a buffer. An index past the end reads the last value.
    #[inline(always)]
    fn gather_column(column: &[f32], index: SimdU32<S>) -> Self {
        let simd = index.0.token();
        simd.vectorize(
            #[inline(always)]
            move || {
                let Some(last) = column.len().checked_sub(1) else {
                    return Self(S::f32s::splat(simd, 0.0));
                };
                let indices = index.0.as_slice();
                Self(S::f32s::from_fn(
                    simd,
                    inlined!(|lane: usize| column[(indices[lane] as usize).min(last)]),
                ))
            },
        )
    }

    /// For each lane of `mask` in turn, stores `join(old, new)` for each number of the record that `self` indexes.
    #[inline(always)]
    fn scatter_with<B: Bundle<V = Self>>(
        self,
        record: B,
        storage: &mut SoaStorage,
        mask: SimdMask32<S>,
        join: impl Fn(f32, f32) -> f32,
    ) {
        let (index, stride) = (self.to_int().0, storage.stride as usize);
        let mut bits = mask.0.to_bitmask();
        while bits != 0 {
            let lane = bits.trailing_zeros() as usize % Self::LANES;
            let span = record_span::<B>(storage, index.as_slice()[lane] as usize, 1);
            let span = &mut storage.host_data[span];
            record.for_each_indexed(inlined!(|column: usize, value: Self| {
                span[column * stride] = join(span[column * stride], value.0.as_slice()[lane]);
            }));
            bits &= bits - 1;
        }
    }

    /// The first lane's index, if the lanes of `mask` hold consecutive indices from it, so one store can serve them. An
    /// inactive lane's −1 is the greatest `usize` of WebAssembly, so no sum with an index may wrap.
    #[inline(always)]
    fn contiguous_start(self, storage: &SoaStorage, mask: SimdMask32<S>) -> Option<usize> {
        let first = self.uniform_cursor();
        let is_run = self.0.simd_eq(self.lane_indices(first).0) | !mask.0;
        (is_run.all_true() && first.saturating_add(Self::LANES) <= storage.stride as usize)
            .then_some(first)
    }
}

/// Transposes four vectors that hold x, y, z, w, x, y, … into a vector of each of x, y, z and w.
#[inline(always)]
fn deinterleave4<S: Simd, T: SimdBase<S>>([a, b, c, d]: [T; 4]) -> [T; 4] {
    let ((even, odd), (later_even, later_odd)) = (a.deinterleave(b), c.deinterleave(d));
    let ((x, z), (y, w)) = (even.deinterleave(later_even), odd.deinterleave(later_odd));
    [x, y, z, w]
}

/// Reads past the last whole vector of a slice, and fills up with zeros.
#[cold]
fn load_tail<const N: usize>(row: &[f32], at: usize) -> [f32; N] {
    std::array::from_fn(|index| row.get(at.wrapping_add(index)).copied().unwrap_or(0.0))
}

/// Writes as many of `values` as fit before the end of a slice.
#[cold]
fn store_tail<T: Copy>(values: &[T], row: &mut [T], at: usize) {
    row.iter_mut().skip(at).zip(values).for_each(|(place, &value)| *place = value);
}

impl<S: Simd> Real for SimdF32<S> {
    type Word = SimdU32<S>;
    type Cursor = usize;

    methods! {
        fn to_int(self) -> SimdU32<S> = SimdU32(self.0.to_int::<S::i32s>().bitcast());
        fn from_int(word: SimdU32<S>) -> Self = Self(word.0.bitcast::<S::i32s>().to_float());
        fn to_bits(self) -> SimdU32<S> = SimdU32(self.0.bitcast());
        fn from_bits(word: SimdU32<S>) -> Self = Self(word.0.bitcast());

        fn lane_indices(self, at: usize) -> Self = Self(self.load_lanes(&LANE_OFFSETS).0 + at as i32 as f32);
        fn uniform_cursor(self) -> usize = self.to_int().0.as_slice()[0] as usize;
        fn offset_cursor(at: usize, offset: isize) -> usize = at.wrapping_add_signed(offset);
        fn remap_cursor(at: usize, blocks: &[u32]) -> usize = remap_index(at, blocks);

        fn test_bits(self, marks: &[u32], at: usize) -> SimdMask32<S> = SimdMask32(
            S::mask32s::from_bitmask(self.0.token(), (marks[at / BLOCK_SIZE] >> (at % BLOCK_SIZE) & Self::ALL_LANES).into())
        );
        fn set_bits(mask: SimdMask32<S>, marks: &mut [u32], at: usize) =
            marks[at / BLOCK_SIZE] |= (mask.0.to_bitmask() as u32) << (at % BLOCK_SIZE);
    }

    #[inline(always)]
    fn gather(table: &(impl GatherSource + ?Sized), index: SimdU32<S>) -> SimdU32<S> {
        let indices = index.0.as_slice();
        SimdU32(S::u32s::from_fn(
            index.0.token(),
            inlined!(|lane: usize| read_clamped(table.entries(), indices[lane])),
        ))
    }

    #[inline(always)]
    fn gather4(table: &(impl GatherSource + ?Sized), index: SimdU32<S>) -> [SimdU32<S>; 4] {
        let quarter = inlined!(|quarter: usize| {
            // A quarter of the lanes each read four words, which together fill one vector.
            let mut words = [0u32; BLOCK_SIZE];
            for lane in 0..Self::LANES / 4 {
                let entry = index.0.as_slice()[quarter * Self::LANES / 4 + lane];
                let four: [u32; 4] = read_clamped(table.entries(), entry);
                words[4 * lane..][..4].copy_from_slice(&four);
            }
            S::u32s::from_slice(index.0.token(), &words[..Self::LANES])
        });
        let [x, y, z, w] = deinterleave4([quarter(0), quarter(1), quarter(2), quarter(3)]);
        [SimdU32(x), SimdU32(y), SimdU32(z), SimdU32(w)]
    }

    #[inline(always)]
    fn load_record<B: Bundle<V = Self>>(self, storage: &SoaStorage, at: usize) -> B {
        let (stride, zeros) = (storage.stride as usize, B::filled(self.zero()));
        let Some(span) = storage.host_data.get(record_span::<B>(storage, at, Self::LANES)) else {
            return zeros;
        };
        zeros.map_indexed(inlined!(|column: usize, _| self.load_column(span, column * stride)))
    }

    #[inline(always)]
    fn broadcast_record<B: Bundle<V = Self>>(self, storage: &SoaStorage, at: usize) -> B {
        let (stride, zeros) = (storage.stride as usize, B::filled(self.zero()));
        let Some(span) = storage.host_data.get(record_span::<B>(storage, at, 1)) else {
            return zeros;
        };
        zeros.map_indexed(inlined!(|column: usize, _| Self(S::f32s::splat(
            self.0.token(),
            span[column * stride]
        ))))
    }

    #[inline(always)]
    fn gather_record<B: Bundle<V = Self>>(self, storage: &SoaStorage) -> B {
        let (stride, zeros) = (storage.stride as usize, B::filled(self.zero()));
        let first = self.uniform_cursor();
        if self.0.simd_eq(self.lane_indices(first).0).all_true()
            && first.saturating_add(Self::LANES) <= stride
        {
            return self.load_record(storage, first);
        }
        let Some(all) = storage.host_data.get(..B::COMPONENTS * stride) else { return zeros };
        let index = self.to_int();
        zeros.map_indexed(inlined!(|column: usize, _| {
            Self::gather_column(&all[column * stride..][..stride], index)
        }))
    }

    #[inline(always)]
    fn store_record<B: Bundle<V = Self>>(record: B, storage: &mut SoaStorage, at: usize) {
        let (stride, span) = (storage.stride as usize, record_span::<B>(storage, at, Self::LANES));
        let span = &mut storage.host_data[span];
        record.for_each_indexed(inlined!(|column: usize, value: Self| value
            .0
            .store_slice(&mut span[column * stride..][..Self::LANES])));
    }

    #[inline(always)]
    fn scatter_record<B: Bundle<V = Self>>(
        self,
        record: B,
        storage: &mut SoaStorage,
        mask: SimdMask32<S>,
    ) {
        match self.contiguous_start(storage, mask) {
            Some(first) => Self::store_record(
                record.if_else(mask, self.load_record(storage, first)),
                storage,
                first,
            ),
            None => self.scatter_with(record, storage, mask, |_, new| new),
        }
    }

    #[inline(always)]
    fn scatter_add_record<B: Bundle<V = Self>>(
        self,
        record: B,
        storage: &mut SoaStorage,
        mask: SimdMask32<S>,
    ) {
        self.scatter_with(record, storage, mask, |old, more| old + more);
    }

    #[inline(never)]
    #[expect(
        clippy::redundant_closure,
        reason = "called as `FnOnce`, the work would not be inlined"
    )]
    fn no_inline<T>(self, mut work: impl FnMut() -> T) -> T {
        self.0.token().vectorize(
            #[inline(always)]
            || work(),
        )
    }

    #[inline(always)]
    fn load_slice(self, row: &[f32], at: usize) -> Self {
        match row.get(at..at.wrapping_add(Self::LANES)) {
            Some(values) => self.load_lanes(values),
            None => self.load_lanes(&load_tail::<BLOCK_SIZE>(row, at)),
        }
    }

    #[inline(always)]
    fn store_slice(word: SimdU32<S>, row: &mut [u32], at: usize) {
        match row.get_mut(at..at + Self::LANES) {
            Some(places) => word.0.store_slice(places),
            None => store_tail(word.0.as_slice(), row, at),
        }
    }

    #[inline(always)]
    fn load_vec4(self, row: &[[f32; 4]], at: usize) -> [Self; 4] {
        let quarter = inlined!(|index: usize| {
            self.load_slice(row.as_flattened(), 4 * at + index * Self::LANES).0
        });
        let [x, y, z, w] = deinterleave4([quarter(0), quarter(1), quarter(2), quarter(3)]);
        [Self(x), Self(y), Self(z), Self(w)]
    }

    #[inline(always)]
    fn store_vec4([x, y, z, w]: [Self; 4], row: &mut [[f32; 4]], at: usize) {
        let ((even, later_even), (odd, later_odd)) = (x.0.interleave(z.0), y.0.interleave(w.0));
        let ((a, b), (c, d)) = (even.interleave(odd), later_even.interleave(later_odd));
        let row: &mut [u32] = bytemuck::cast_slice_mut(row);
        for (index, quarter) in [a, b, c, d].into_iter().enumerate() {
            Self::store_slice(SimdU32(quarter.bitcast()), row, 4 * at + index * Self::LANES);
        }
    }

    #[inline(always)]
    fn append_record<B: Bundle<V = Self>>(
        self,
        storage: &mut SoaStorage,
        mask: SimdMask32<S>,
        _: Option<Self>,
        record: impl Fn(Self) -> B,
    ) -> Self {
        let at = storage.length;
        storage.reserve(at + BLOCK_SIZE, B::COMPONENTS);
        storage.length += mask.0.to_bitmask().count_ones() as usize;
        // Stream compaction: the lanes of the mask get the next free indices, and their records are packed together.
        let index = Self(self.lane_indices(at).0.expand(mask.0));
        Self::store_record(
            record(index).map_each(inlined!(|value: Self| Self(value.0.compress(mask.0)))),
            storage,
            at,
        );
        index
    }
}
