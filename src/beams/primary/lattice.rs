//! Where the rays of one pass over a tile are: one to a pixel, all offset alike.
//!
//! Its points are kept in blocks of 4 × 4, so that the lanes of a vector are close together in the picture
//! and do much the same. A point's place in that order is its slot.

use crate::beams::Sampling;
use crate::kernel::{
    Address, BLOCK_SIZE, Bundle, Item, Number, Real, SoaStorage, Vector, cubic, inlined, math,
    random,
};
use crate::raster::{Pixel, Region, Size};

/// The side of a block. A lattice reaches one block beyond its region, for the neighbors of its pixels.
pub const BLOCK_SIDE: usize = BLOCK_SIZE.isqrt();

#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    pub region: Region,
    pub sampling: Sampling,
    /// From the pixels' centers.
    pub offset: [f64; 2],
    /// How many blocks it has.
    pub(crate) blocks_across: usize,
    pub(crate) blocks_down: usize,
}

impl Lattice {
    /// That of a block, for those who lay regions out.
    pub const BLOCK_SIDE: usize = BLOCK_SIDE;
    /// The longest side of a region on the CPU.
    pub const MAX_CPU_SIDE: usize = 64;

    /// The lattice of one of a sampling's passes.
    pub fn new(region: Region, sampling: Sampling, pass: u32) -> Self {
        let passes = sampling.pass_count();
        let [blocks_across, blocks_down] =
            [region.size.width, region.size.height].map(|side| side.div_ceil(BLOCK_SIDE) + 2);
        Self {
            region,
            sampling,
            offset: if passes > 1 { rank1_offset(pass, passes) } else { [0.0; 2] },
            blocks_across,
            blocks_down,
        }
    }

    /// The part of a pixel that each ray stands for, if that is not the whole.
    pub fn sample_weight(&self) -> Option<f64> {
        let passes = self.sampling.pass_count();
        (passes > 1).then(|| 1.0 / f64::from(passes))
    }

    pub fn slot_count(&self) -> usize {
        self.blocks_across * self.blocks_down * BLOCK_SIZE
    }

    /// Of a value for each slot, those of the region's pixels row by row.
    pub fn to_row_major<T: Copy>(&self, slots: &[T]) -> Vec<T> {
        let Size { width, height } = self.region.size;
        let (runs, mut values) =
            (slots.as_chunks::<BLOCK_SIDE>().0, Vec::with_capacity(width * height + BLOCK_SIDE));
        for row in 0..height {
            let first =
                ((row / BLOCK_SIDE + 1) * self.blocks_across + 1) * BLOCK_SIDE + row % BLOCK_SIDE;
            runs[first..]
                .iter()
                .step_by(BLOCK_SIDE)
                .take(self.blocks_across - 2)
                .for_each(|run| values.extend_from_slice(run));
            values.truncate((row + 1) * width);
        }
        values
    }

    /// The cubic's weights on four nodes at the corners of blocks, for the center of the column or row with this index
    /// (0 to 3) in the block between the middle two.
    #[inline(always)]
    pub fn cubic_weights<V: Number>(index_in_block: V) -> [V; cubic::NODES] {
        cubic::weights((index_in_block + 0.5) * (1.0 / BLOCK_SIDE as f64))
    }

    /// The place in the picture of the point (0, 0).
    pub(crate) fn origin(&self) -> Pixel {
        [self.region.left as f64 + self.offset[0], self.region.top as f64 + self.offset[1]]
    }

    /// The column and the row of a slot's block, and its own within that block.
    #[inline(always)]
    pub(crate) fn locate<V: Real>(&self, slot: V) -> [Vector<V, 2>; 2] {
        let word = slot.to_int();
        let (col, row) =
            math::rem_div(V::from_int(word >> 4), slot.splat(self.blocks_across as f64));
        [Vector([col, row]), Vector([V::from_int(word & 3), V::from_int((word >> 2) & 3)])]
    }

    /// A number from −½ to ½ for a point, and for a `turn` that is counted there. Those of neighboring points and of
    /// consecutive turns are spread evenly.
    #[inline(always)]
    pub(crate) fn time_jitter<V: Real>(&self, Vector([col, row]): Vector<V, 2>, turn: V) -> V {
        let key =
            random::r2_sequence([col + self.region.left as f64, row + self.region.top as f64]);
        random::uniform::<V>(key + turn.to_int() * random::KEY_MULTIPLIERS[0]) - 0.5
    }

    /// The column and the row of a slot, counted from the region's first pixel.
    #[inline(always)]
    pub(crate) fn point<V: Real>(&self, slot: V) -> Vector<V, 2> {
        let [block, within] = self.locate(slot);
        (block - Vector([slot.one(); 2])) * slot.constant(BLOCK_SIDE as f64) + within
    }

    #[inline(always)]
    pub fn slot<V: Real>(&self, Vector([col, row]): Vector<V, 2>) -> V {
        let split = inlined!(|at: V| {
            let block = (at * (1.0 / BLOCK_SIDE as f64)).floor();
            (block + 1.0, at - block * BLOCK_SIDE as f64)
        });
        let ((across, col), (down, row)) = (split(col), split(row));
        (down * self.blocks_across as f64 + across) * BLOCK_SIZE as f64
            + row * BLOCK_SIDE as f64
            + col
    }

    /// The points to the left and the right of a slot's, and those above and below it.
    #[inline(always)]
    pub(crate) fn neighbors<V: Real>(&self, slot: Item<V>) -> [[NeighborAddress<V>; 2]; 2] {
        let [_, within] = self.locate(slot.index());
        let along = inlined!(|axis: usize, step: usize, block: usize| {
            let [step, jump] =
                [step, block - (BLOCK_SIDE - 1) * step].map(|offset| offset as isize);
            let beside = inlined!(|sign: isize, is_outside| NeighborAddress {
                inside: slot.offset(sign * step),
                outside: slot.offset(sign * jump),
                is_outside,
            });
            [
                beside(-1, within[axis].below(0.5)),
                beside(1, within[axis].above(BLOCK_SIDE as f64 - 1.5)),
            ]
        });
        [along(0, 1, BLOCK_SIZE), along(1, BLOCK_SIDE, BLOCK_SIZE * self.blocks_across)]
    }
}

/// A neighboring point, which is in the same block or in the next.
#[derive(Clone, Copy)]
pub struct NeighborAddress<V: Real> {
    inside: Item<V>,
    outside: Item<V>,
    is_outside: V::Mask,
}

impl<V: Real> Address<V> for NeighborAddress<V> {
    #[inline(always)]
    fn zero(self) -> V {
        self.inside.zero
    }

    #[inline(always)]
    fn read<B: Bundle<V = V>>(self, planes: &SoaStorage) -> B {
        self.outside.read::<B>(planes).if_else(self.is_outside, self.inside.read(planes))
    }
}

/// Point `index` of a rank-1 lattice of `count` points in the unit square, whose generator is near
/// the golden ratio so that the points are even in every direction.
fn rank1_offset(index: u32, count: u32) -> [f64; 2] {
    let coprime =
        |step: &u32| (2..=*step).all(|d| !(step.is_multiple_of(d) && count.is_multiple_of(d)));
    let step = ((f64::from(count) * math::INVERSE_GOLDEN_RATIO).round() as u32..)
        .find(coprime)
        .unwrap_or(1);
    [index, index * step % count].map(|place| (f64::from(place) + 0.5) / f64::from(count))
}
