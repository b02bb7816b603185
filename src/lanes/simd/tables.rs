//! Moving the machine's vectors to and from tables.

use fearless_simd::prelude::*;

use super::numbers::{SingleMask, Singles, Words};
use crate::lanes::scalar::{element, in_blocks, methods, span_of};
use crate::lanes::{BLOCK, Bundle, Item, Lookup, Number, Real, Slab, inlined};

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

    /// Joins each number of some lanes' records with the one at this index, one lane after another.
    #[inline(always)]
    fn join_lanes<B: Bundle<V = Self>>(
        self,
        record: B,
        planes: &mut Slab,
        mask: SingleMask<S>,
        join: impl Fn(f32, f32) -> f32,
    ) {
        let (index, stride) = (self.whole().0, planes.stride as usize);
        let mut bits = mask.0.to_bitmask();
        while bits != 0 {
            let lane = bits.trailing_zeros() as usize % Self::LANES;
            let span = span_of::<B>(planes, index.as_slice()[lane] as usize, 1);
            let span = &mut planes.numbers[span];
            record.visit(inlined!(|plane: usize, value: Self| {
                span[plane * stride] = join(span[plane * stride], value.0.as_slice()[lane]);
            }));
            bits &= bits - 1;
        }
    }

    /// The index of the first lane, if those of a mask follow on from it, as they often do. An idle lane's −1 is the greatest
    /// `usize` of WebAssembly, so no sum with an index may wrap.
    #[inline(always)]
    fn as_run(self, planes: &Slab, mask: SingleMask<S>) -> Option<usize> {
        let first = self.shared();
        let is_run = self.0.simd_eq(self.position(first).0) | !mask.0;
        (is_run.all_true() && first.saturating_add(Self::LANES) <= planes.stride as usize)
            .then_some(first)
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

        fn marked(self, marks: &[u32], at: usize) -> SingleMask<S> = SingleMask(
            S::mask32s::from_bitmask(self.0.token(), (marks[at / BLOCK] >> (at % BLOCK) & Self::ALL).into())
        );
        fn mark(mask: SingleMask<S>, marks: &mut [u32], at: usize) =
            marks[at / BLOCK] |= (mask.0.to_bitmask() as u32) << (at % BLOCK);
    }

    #[inline(always)]
    fn gather(table: &(impl Lookup + ?Sized), index: Words<S>) -> Words<S> {
        let indices = index.0.as_slice();
        Words(S::u32s::from_fn(
            index.0.token(),
            inlined!(|lane: usize| element(table.entries(), indices[lane])),
        ))
    }

    #[inline(always)]
    fn gather_four(table: &(impl Lookup + ?Sized), index: Words<S>) -> [Words<S>; 4] {
        let quarter = inlined!(|quarter: usize| {
            let mut fours = [[0u32; 4]; BLOCK / 4];
            for (lane, four) in fours[..Self::LANES / 4].iter_mut().enumerate() {
                *four =
                    element(table.entries(), index.0.as_slice()[quarter * Self::LANES / 4 + lane]);
            }
            S::u32s::from_slice(index.0.token(), &fours.as_flattened()[..Self::LANES])
        });
        let [x, y, z, w] = by_member([quarter(0), quarter(1), quarter(2), quarter(3)]);
        [Words(x), Words(y), Words(z), Words(w)]
    }

    #[inline(always)]
    fn load<B: Bundle<V = Self>>(self, planes: &Slab, at: usize) -> B {
        let (stride, zeros) = (planes.stride as usize, B::filled(self.zero()));
        let Some(span) = planes.numbers.get(span_of::<B>(planes, at, Self::LANES)) else {
            return zeros;
        };
        zeros.numbered(inlined!(|plane: usize, _| self.like(&span[plane * stride..])))
    }

    #[inline(always)]
    fn broadcast<B: Bundle<V = Self>>(self, planes: &Slab, at: usize) -> B {
        let (stride, zeros) = (planes.stride as usize, B::filled(self.zero()));
        let Some(span) = planes.numbers.get(span_of::<B>(planes, at, 1)) else { return zeros };
        zeros.numbered(inlined!(|plane: usize, _| Self(S::f32s::splat(
            self.0.token(),
            span[plane * stride]
        ))))
    }

    #[inline(always)]
    fn collect<B: Bundle<V = Self>>(self, planes: &Slab) -> B {
        let (stride, zeros) = (planes.stride as usize, B::filled(self.zero()));
        let first = self.shared();
        if self.0.simd_eq(self.position(first).0).all_true()
            && first.saturating_add(Self::LANES) <= stride
        {
            return self.load(planes, first);
        }
        let (Some(last), Some(all)) =
            (stride.checked_sub(1), planes.numbers.get(..B::NUMBERS * stride))
        else {
            return zeros;
        };
        let index = self.whole().0;
        zeros.numbered(inlined!(|plane: usize, _| {
            let plane = &all[plane * stride..][..stride];
            Self(S::f32s::from_fn(
                self.0.token(),
                inlined!(|lane: usize| plane[(index.as_slice()[lane] as usize).min(last)]),
            ))
        }))
    }

    #[inline(always)]
    fn store<B: Bundle<V = Self>>(record: B, planes: &mut Slab, at: usize) {
        let (stride, span) = (planes.stride as usize, span_of::<B>(planes, at, Self::LANES));
        let span = &mut planes.numbers[span];
        record.visit(inlined!(|plane: usize, value: Self| value
            .0
            .store_slice(&mut span[plane * stride..][..Self::LANES])));
    }

    #[inline(always)]
    fn scatter<B: Bundle<V = Self>>(self, record: B, planes: &mut Slab, mask: SingleMask<S>) {
        match self.as_run(planes, mask) {
            Some(first) => {
                Self::store(record.or_else(mask, self.load(planes, first)), planes, first)
            }
            None => self.join_lanes(record, planes, mask, |_, new| new),
        }
    }

    #[inline(always)]
    fn scatter_add<B: Bundle<V = Self>>(self, record: B, planes: &mut Slab, mask: SingleMask<S>) {
        self.join_lanes(record, planes, mask, |old, more| old + more);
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
    fn append<B: Bundle<V = Self>>(
        self,
        planes: &mut Slab,
        mask: SingleMask<S>,
        _: Option<Self>,
        record: impl Fn(Self) -> B,
    ) -> Self {
        let at = planes.length;
        planes.reserve(at + BLOCK, B::NUMBERS);
        planes.length += mask.0.to_bitmask().count_ones() as usize;
        let index = Self(self.position(at).0.expand(mask.0));
        Self::store(
            record(index).each(inlined!(|value: Self| Self(value.0.compress(mask.0)))),
            planes,
            at,
        );
        index
    }
}
