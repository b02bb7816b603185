//! Moving the machine's vectors to and from tables.

use bytemuck::Pod;
use fearless_simd::prelude::*;

use super::numbers::{SingleMask, Singles, Words};
use crate::lanes::scalar::{element, in_blocks, methods};
use crate::lanes::{BLOCK, Item, Number, Real, inlined};

/// What is read past the end of a table.
static ZEROS: [f32; BLOCK] = [0.0; BLOCK];
const INDICES: [f32; BLOCK] =
    [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

impl<S: Simd> Singles<S> {
    pub const LANES: usize = S::f32s::LEN;
    const ALL: u32 = (1 << Self::LANES) - 1;

    /// A vector of this many items, from the `first` on.
    #[inline(always)]
    pub fn item(simd: S, first: usize, count: usize) -> Item<Self> {
        let zero = Self(S::f32s::splat(simd, 0.0));
        Item { at: first, zero, exists: zero.position(0).lt(Self(zero.0 + count as f32)) }
    }

    #[inline(always)]
    fn like(self, values: &[f32]) -> Self {
        Self(S::f32s::from_slice(self.0.token(), &values[..Self::LANES]))
    }

    /// Calls `visit` with the value and the index of each lane of a mask.
    #[inline(always)]
    fn for_lanes(self, index: Words<S>, mask: SingleMask<S>, mut visit: impl FnMut(f32, usize)) {
        let mut bits = mask.0.to_bitmask();
        while bits != 0 {
            let lane = bits.trailing_zeros() as usize % Self::LANES;
            visit(self.0.as_slice()[lane], index.0.as_slice()[lane] as usize);
            bits &= bits - 1;
        }
    }
}

/// From four vectors that hold fours one after another, to a vector of each of their members.
#[inline(always)]
fn by_member<S: Simd, T: SimdBase<S>>([a, b, c, d]: [T; 4]) -> [T; 4] {
    let ((even, odd), (later_even, later_odd)) = (a.deinterleave(b), c.deinterleave(d));
    let ((x, z), (y, w)) = (even.deinterleave(later_even), odd.deinterleave(later_odd));
    [x, y, z, w]
}

/// The end of a row, which is too short for the vectors that read it.
#[cold]
fn padded<const N: usize>(row: &[f32], at: usize) -> [f32; N] {
    std::array::from_fn(|index| row.get(at.wrapping_add(index)).copied().unwrap_or(0.0))
}

#[cold]
fn store_end<T: Copy>(values: &[T], row: &mut [T], at: usize) {
    row.iter_mut().skip(at).zip(values).for_each(|(place, &value)| *place = value);
}

impl<S: Simd> Real for Singles<S> {
    type Word = Words<S>;
    type Cursor = usize;

    methods! {
        fn whole(self) -> Words<S> = Words(self.0.to_int::<S::i32s>().bitcast());
        fn from_whole(word: Words<S>) -> Self = Self(word.0.bitcast::<S::i32s>().to_float());
        fn to_bits(self) -> Words<S> = Words(self.0.to_bits());
        fn from_bits(word: Words<S>) -> Self = Self(S::f32s::from_bits(word.0));

        fn position(self, at: usize) -> Self = Self(self.like(&INDICES).0 + at as i32 as f32);
        fn shared(self) -> usize = self.whole().0.as_slice()[0] as usize;
        fn moved(at: usize, offset: isize) -> usize = at.wrapping_add_signed(offset);
        fn in_blocks(at: usize, blocks: &[u32]) -> usize = in_blocks(at, blocks);

        fn load(self, table: &[f32], at: usize) -> Self =
            self.like(table.get(at..at.wrapping_add(Self::LANES)).unwrap_or(&ZEROS));
        fn store(self, table: &mut [f32], at: usize) = self.0.store_slice(&mut table[at..][..Self::LANES]);
        fn broadcast(self, table: &[f32], at: usize) -> Self =
            Self(S::f32s::splat(self.0.token(), *table.get(at).unwrap_or(&ZEROS[0])));

        fn marked(self, marks: &[u32], at: usize) -> SingleMask<S> = SingleMask(
            S::mask32s::from_bitmask(self.0.token(), (marks[at / BLOCK] >> (at % BLOCK) & Self::ALL).into())
        );
        fn mark(mask: SingleMask<S>, marks: &mut [u32], at: usize) =
            marks[at / BLOCK] |= (mask.0.to_bitmask() as u32) << (at % BLOCK);

        fn scatter_add(self, table: &mut [f32], index: Words<S>, mask: SingleMask<S>) =
            self.for_lanes(index, mask, inlined!(|value, index: usize| table[index] += value));
        fn pack(self, table: &mut [f32], at: usize, mask: SingleMask<S>) =
            Self(self.0.compress(mask.0)).store(table, at);
    }

    #[inline(always)]
    fn gather<T: Pod>(table: &[T], index: Words<S>) -> Words<S> {
        let indices = index.0.as_slice();
        Words(S::u32s::from_fn(
            index.0.token(),
            inlined!(|lane: usize| element(table, indices[lane])),
        ))
    }

    #[inline(always)]
    fn gather_four<T: Pod>(table: &[T], index: Words<S>) -> [Words<S>; 4] {
        let quarter = inlined!(|quarter: usize| {
            let mut fours = [[0u32; 4]; BLOCK / 4];
            for (lane, four) in fours[..Self::LANES / 4].iter_mut().enumerate() {
                *four = element(table, index.0.as_slice()[quarter * Self::LANES / 4 + lane]);
            }
            S::u32s::from_slice(index.0.token(), &fours.as_flattened()[..Self::LANES])
        });
        let [x, y, z, w] = by_member([quarter(0), quarter(1), quarter(2), quarter(3)]);
        [Words(x), Words(y), Words(z), Words(w)]
    }

    #[inline(always)]
    fn scatter(self, table: &mut [f32], index: Words<S>, mask: SingleMask<S>) {
        // As a rule the lanes go side by side.
        let first = index.0.as_slice()[0];
        let is_run = index.0.simd_eq(self.position(0).whole().0 + first) | !mask.0;
        if is_run.all_true() && first as usize + Self::LANES <= table.len() {
            Self::select(mask, self, self.load(table, first as usize)).store(table, first as usize);
        } else {
            self.for_lanes(index, mask, inlined!(|value, index: usize| table[index] = value));
        }
    }

    #[inline(never)]
    #[expect(
        clippy::redundant_closure,
        reason = "called as `FnOnce`, the work would not be inlined"
    )]
    fn apart<T>(self, mut work: impl FnMut() -> T) -> T {
        self.0.token().vectorize(
            #[inline(always)]
            || work(),
        )
    }

    #[inline(always)]
    fn load_row(self, row: &[f32], at: usize) -> Self {
        match row.get(at..at.wrapping_add(Self::LANES)) {
            Some(values) => self.like(values),
            None => self.like(&padded::<BLOCK>(row, at)),
        }
    }

    #[inline(always)]
    fn store_row(word: Words<S>, row: &mut [u32], at: usize) {
        match row.get_mut(at..at + Self::LANES) {
            Some(places) => word.0.store_slice(places),
            None => store_end(word.0.as_slice(), row, at),
        }
    }

    #[inline(always)]
    fn load_fours(self, row: &[[f32; 4]], at: usize) -> [Self; 4] {
        let quarter = inlined!(|index: usize| {
            self.load_row(row.as_flattened(), 4 * at + index * Self::LANES).0
        });
        let [x, y, z, w] = by_member([quarter(0), quarter(1), quarter(2), quarter(3)]);
        [Self(x), Self(y), Self(z), Self(w)]
    }

    #[inline(always)]
    fn store_fours([x, y, z, w]: [Self; 4], row: &mut [[f32; 4]], at: usize) {
        let ((even, later_even), (odd, later_odd)) = (x.0.interleave(z.0), y.0.interleave(w.0));
        let ((a, b), (c, d)) = (even.interleave(odd), later_even.interleave(later_odd));
        let row: &mut [u32] = bytemuck::cast_slice_mut(row);
        for (index, quarter) in [a, b, c, d].into_iter().enumerate() {
            Self::store_row(Words(quarter.to_bits()), row, 4 * at + index * Self::LANES);
        }
    }

    #[inline(always)]
    fn claim(self, length: &mut usize, mask: SingleMask<S>) -> (usize, Self) {
        let at = *length;
        *length += mask.0.to_bitmask().count_ones() as usize;
        (at, Self(self.position(at).0.expand(mask.0)))
    }
}
