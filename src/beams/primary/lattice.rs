//! Where the primary rays of one pass over a tile (a rectangle of the picture) are, and the order of their storage.
//!
//! A lattice has one *point* for each pixel, all at the same subpixel offset, and a margin of one block on each side so
//! that every pixel has neighbors. Points are stored in *blocks* of 4 × 4: row by row within a block, and the blocks
//! row by row. The SIMD lanes of a vector are then close together in the picture, and their rays are coherent. A
//! point's index in that order is its *slot*.
//!
//! Adaptive sampling takes one *pass*. A fixed count of n rays to a pixel takes n passes, each with its own offset.
//!
//! `V` is a number in each SIMD lane, an `Item` is the lanes' indices in a compute kernel's launch, and a `Bundle` is a
//! struct of such numbers; see [`crate::kernel`].

use crate::beams::Sampling;
use crate::kernel::{
    Address, BLOCK_SIZE, Bundle, Item, Number, Real, SoaStorage, Vector, cubic, inlined, math,
    random,
};
use crate::raster::{Pixel, Region, Size};

/// The side of a block, in points.
pub const BLOCK_SIDE: usize = BLOCK_SIZE.isqrt();

/// The layout of one pass's primary rays over a region of the picture.
#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    pub region: Region,
    pub sampling: Sampling,
    /// The offset of every point from its pixel's center, in pixels to the right and down, from 0 to 1.
    pub offset: [f64; 2],
    /// The lattice's size in blocks, with its margin.
    pub(crate) blocks_across: usize,
    pub(crate) blocks_down: usize,
}

impl Lattice {
    /// The side of a block, in pixels. Tiles are aligned to it, so that a pixel's block is the same in any tiling.
    pub const BLOCK_SIDE: usize = BLOCK_SIDE;
    /// The longest side of a tile on the CPU, in pixels.
    pub const MAX_CPU_SIDE: usize = 64;

    /// The lattice of pass number `pass`, which is below [`Sampling::pass_count`].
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

    /// The weight of each ray in a pixel, 1 / passes, or `None` if there is only one pass.
    pub fn sample_weight(&self) -> Option<f64> {
        let passes = self.sampling.pass_count();
        (passes > 1).then(|| 1.0 / f64::from(passes))
    }

    pub fn slot_count(&self) -> usize {
        self.blocks_across * self.blocks_down * BLOCK_SIZE
    }

    /// Takes a value for each slot, and returns those of the region's pixels in row-major order, without the margin.
    pub fn to_row_major<T: Copy>(self, slots: &[T]) -> Vec<T> {
        let Size { width, height } = self.region.size;
        // A run is one row of one block.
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

    /// The weights of a cubic through four samples at block corners, at a pixel's center. `index_in_block`, from 0 to
    /// 3, is the pixel's column or row in the block that lies between the middle two samples.
    #[inline(always)]
    pub fn cubic_weights<V: Number>(index_in_block: V) -> [V; cubic::NODES] {
        cubic::weights((index_in_block + 0.5) * (1.0 / BLOCK_SIDE as f64))
    }

    /// The position in the picture of the point (0, 0), which belongs to the region's first pixel.
    pub(crate) fn origin(&self) -> Pixel {
        [self.region.left as f64 + self.offset[0], self.region.top as f64 + self.offset[1]]
    }

    /// Splits a slot into the column and row of its block, counted with the margin, and its column and row within that.
    #[inline(always)]
    pub(crate) fn locate<V: Real>(&self, slot: V) -> [Vector<V, 2>; 2] {
        // From the lowest, a slot's bits are 2 of the column, 2 of the row, and then the block's index.
        let word = slot.to_int();
        let (col, row) =
            math::rem_div(V::from_int(word >> 4), slot.splat(self.blocks_across as f64));
        [Vector([col, row]), Vector([V::from_int(word & 3), V::from_int((word >> 2) & 3)])]
    }

    /// An offset in time for motion blur, from −½ to ½ of the time samples' spacing, for the beam (a ray with a
    /// footprint) with `sequence_index` among those at a point. The offsets are a low-discrepancy sequence, both over
    /// neighboring points and over consecutive indices.
    #[inline(always)]
    pub(crate) fn time_jitter<V: Real>(
        &self,
        Vector([col, row]): Vector<V, 2>,
        sequence_index: V,
    ) -> V {
        let key =
            random::r2_sequence([col + self.region.left as f64, row + self.region.top as f64]);
        random::uniform::<V>(key + sequence_index.to_int() * random::KEY_MULTIPLIERS[0]) - 0.5
    }

    /// The column and the row of a slot's point, counted from the region's first pixel. The margin has negative ones.
    #[inline(always)]
    pub(crate) fn point<V: Real>(&self, slot: V) -> Vector<V, 2> {
        let [block, within] = self.locate(slot);
        (block - Vector([slot.one(); 2])) * slot.constant(BLOCK_SIDE as f64) + within
    }

    /// The slot of the point at a column and a row: the inverse of [`Self::point`].
    #[inline(always)]
    pub fn slot<V: Real>(&self, Vector([col, row]): Vector<V, 2>) -> V {
        let split = inlined!(|coordinate: V| {
            let block = (coordinate * (1.0 / BLOCK_SIDE as f64)).floor();
            (block + 1.0, coordinate - block * BLOCK_SIDE as f64)
        });
        let ((block_col, col), (block_row, row)) = (split(col), split(row));
        (block_row * self.blocks_across as f64 + block_col) * BLOCK_SIZE as f64
            + row * BLOCK_SIDE as f64
            + col
    }

    /// The addresses of a slot's four neighbors, as `[[left, right], [above, below]]`.
    #[inline(always)]
    pub(crate) fn neighbors<V: Real>(&self, slot: Item<V>) -> [[NeighborAddress<V>; 2]; 2] {
        let [_, within] = self.locate(slot.index());
        // Along an axis, points are `step` slots apart and blocks `block_stride`. A `jump` leads into the next block.
        let along = inlined!(|axis: usize, step: usize, block_stride: usize| {
            let [step, jump] =
                [step, block_stride - (BLOCK_SIDE - 1) * step].map(|offset| offset as isize);
            let neighbor = inlined!(|sign: isize, is_outside| NeighborAddress {
                inside: slot.offset(sign * step),
                outside: slot.offset(sign * jump),
                is_outside,
            });
            [
                neighbor(-1, within[axis].below(0.5)),
                neighbor(1, within[axis].above(BLOCK_SIDE as f64 - 1.5)),
            ]
        });
        [along(0, 1, BLOCK_SIZE), along(1, BLOCK_SIDE, BLOCK_SIZE * self.blocks_across)]
    }
}

/// The address of a neighboring point, which is in the same block (`inside`) or in the adjacent one (`outside`).
/// Both are at fixed offsets from the kernel's item, so two loads and a select take the place of a gather.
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
    fn read<B: Bundle<V = V>>(self, storage: &SoaStorage) -> B {
        self.outside.read::<B>(storage).if_else(self.is_outside, self.inside.read(storage))
    }
}

/// Point `index` of a rank-1 lattice of `count` points in the unit square. The generator is the first integer from
/// `count` over the golden ratio that is coprime to `count`, so that the points are evenly spread in every direction.
fn rank1_offset(index: u32, count: u32) -> [f64; 2] {
    let coprime = |generator: &u32| {
        (2..=*generator).all(|d| !(generator.is_multiple_of(d) && count.is_multiple_of(d)))
    };
    let generator = ((f64::from(count) * math::INVERSE_GOLDEN_RATIO).round() as u32..)
        .find(coprime)
        .unwrap_or(1);
    [index, index * generator % count].map(|index| (f64::from(index) + 0.5) / f64::from(count))
}
