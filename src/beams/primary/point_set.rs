//! A set of a [`Lattice`]'s points, as a bit mask with 16 bits for each block of 4 × 4 points.
//!
//! A lattice has a point for each pixel of a *region*, or tile, of the picture, and a margin of one block on each side.
//! A point's *slot* is 16 times its block's index, plus its bit.
//!
//! Compute kernels are launched only over the blocks that hold any point of a set, and read and write its bits, or
//! *marks*, one point per SIMD lane of `V` (see [`crate::kernel`]). On references to sets, `|`, `&` and `-` are union,
//! intersection and difference.

use std::ops::{BitAnd, BitOr, Sub};
use std::sync::LazyLock;

use super::lattice::{BLOCK_SIDE, Lattice};
use crate::kernel::{Index, Real};
use crate::trace::Optics;

/// The marks of a block's first column. The two constants after it are those of its first row, and of all its points.
const FIRST_COLUMN: u32 = 0x1111;
const FIRST_ROW: u32 = 0xf;
const FULL_BLOCK: u32 = 0xffff;

/// A subset of the points of one lattice.
#[derive(Clone, Debug)]
pub struct PointSet {
    /// A word for each block, row by row. Bit `4 * row + col` is set if the point there in the block is in the set.
    pub marks: Vec<u32>,
    blocks_across: usize,
}

impl PointSet {
    pub fn empty(lattice: &Lattice) -> Self {
        Self {
            marks: vec![0; lattice.blocks_across * lattice.blocks_down],
            blocks_across: lattice.blocks_across,
        }
    }

    pub fn all(lattice: &Lattice) -> Self {
        Self {
            marks: vec![FULL_BLOCK; lattice.blocks_across * lattice.blocks_down],
            blocks_across: lattice.blocks_across,
        }
    }

    /// The region's pixels that the camera's projection covers. A fisheye, for one, leaves the corners out. `optics`
    /// has the picture's size and the camera, whose `placement` is its position, motion and view.
    pub fn pixels(lattice: &Lattice, optics: &Optics) -> Self {
        let mut points = Self::empty(lattice);
        for row in 0..lattice.region.size.height {
            let columns = optics.camera.placement().projection.covered_columns(
                optics.size,
                lattice.region,
                row,
            );
            let blocks = &mut points.marks[(row / BLOCK_SIDE + 1) * lattice.blocks_across + 1..]
                [..lattice.blocks_across - 2];
            for (col, block) in blocks.iter_mut().enumerate() {
                // Of one row of this block, the marks that are to the left of the column `edge`.
                let bits_before = |edge: usize| {
                    FIRST_ROW >> (BLOCK_SIDE * (col + 1)).saturating_sub(edge).min(BLOCK_SIDE)
                };
                *block |= (bits_before(columns.end) & !bits_before(columns.start))
                    << (BLOCK_SIDE * (row % BLOCK_SIDE));
            }
        }
        points
    }

    /// The points whose rays contribute to the [covered pixels](Self::pixels).
    pub fn contributing(lattice: &Lattice, optics: &Optics) -> Self {
        let pixels = Self::pixels(lattice, optics);
        // `sample_weight` is `Some(1/n)` only with n > 1 rays to a pixel, which are to the right of its center and
        // below it. Such a ray is also under the tent filters of the next column and row.
        if lattice.sample_weight().is_some() { pixels.with_left().with_above() } else { pixels }
    }

    pub fn is_empty(&self) -> bool {
        self.marks.iter().all(|&marks| marks == 0)
    }

    pub fn count(&self) -> usize {
        self.marks.iter().map(|marks| marks.count_ones() as usize).sum()
    }

    /// Whether the set holds the point in a slot, which may be a different one in each lane.
    #[inline(always)]
    pub fn contains<V: Real>(&self, Index(slot): Index<V>) -> V::Mask {
        let marks = V::from_int(V::gather(&self.marks, slot.to_int() >> 4));
        // Integer lanes have no shift by a variable count, so the word is multiplied by 2^−bit as a float.
        let shifted = marks * (-V::from_int(slot.to_int() & 15)).exp2_int();
        V::from_int(shifted.to_int() & 1).is_set()
    }

    /// The indices of the blocks that hold any point. For a tile of the CPU's size they are in Z (Morton) order, so
    /// that consecutive blocks are close together in the picture. For a larger tile they are in row-major order.
    pub fn blocks(&self) -> Vec<u32> {
        const MAX_BLOCKS: usize = Lattice::MAX_CPU_SIDE / BLOCK_SIDE + 2;
        static Z_ORDER: LazyLock<Vec<[usize; 2]>> = LazyLock::new(|| {
            let mut order: Vec<_> = (0..MAX_BLOCKS * MAX_BLOCKS)
                .map(|index| [index % MAX_BLOCKS, index / MAX_BLOCKS])
                .collect();
            // Subtracting 1 skips the margin, so that the Z curve starts at the region's first block.
            let interleaved = |coordinate: usize| {
                (0..5).map(|bit| (coordinate.wrapping_sub(1) & 1 << bit) << bit).sum::<usize>()
            };
            order.sort_by_key(|&[col, row]| interleaved(col) + 2 * interleaved(row));
            order
        });
        if self.blocks_across > MAX_BLOCKS || self.marks.len() > MAX_BLOCKS * self.blocks_across {
            return (0..)
                .zip(&self.marks)
                .filter_map(|(block, &marks)| (marks != 0).then_some(block))
                .collect();
        }
        let in_lattice = Z_ORDER.iter().filter(|[col, _]| *col < self.blocks_across);
        let blocks = in_lattice.map(|[col, row]| row * self.blocks_across + col);
        blocks.filter(|&block| self.block_marks(block) != 0).map(|block| block as u32).collect()
    }

    /// The set and the left neighbor of each of its points. The next three methods add the other neighbors.
    pub fn with_left(&self) -> Self {
        self.union_shifted(1, |marks, next| {
            marks >> 1 & !(FIRST_COLUMN << 3) | (next & FIRST_COLUMN) << 3
        })
    }

    pub fn with_right(&self) -> Self {
        self.union_shifted(-1, |marks, previous| {
            marks << 1 & !FIRST_COLUMN | previous >> 3 & FIRST_COLUMN
        })
    }

    pub fn with_above(&self) -> Self {
        self.union_shifted(self.blocks_across as isize, |marks, next| {
            marks >> 4 | (next & FIRST_ROW) << 12
        })
    }

    pub fn with_below(&self) -> Self {
        self.union_shifted(-(self.blocks_across as isize), |marks, previous| {
            marks << 4 | previous >> 12
        })
    }

    /// The set and all eight neighbors of each of its points.
    pub fn dilated(&self) -> Self {
        self.with_left().with_right().with_above().with_below()
    }

    /// The union of the set and a shifted copy of it. `moved` takes the marks of a block and of the block `offset`
    /// further on, and returns the marks that the shift moves into the former.
    ///
    /// A sideways shift wraps the margin's outermost column around to the other side. That is harmless, since no point
    /// so far from the region has a ray.
    fn union_shifted(&self, offset: isize, moved: impl Fn(u32, u32) -> u32) -> Self {
        let marks = self.marks.iter().enumerate().map(|(index, &marks)| {
            marks | moved(marks, self.block_marks(index.wrapping_add_signed(offset))) & FULL_BLOCK
        });
        Self { marks: marks.collect(), blocks_across: self.blocks_across }
    }

    /// The marks of a block, which are 0 outside the lattice.
    fn block_marks(&self, index: usize) -> u32 {
        self.marks.get(index).copied().unwrap_or(0)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $join:expr;)*) => {$(
        impl $trait for &PointSet {
            type Output = PointSet;

            fn $method(self, other: Self) -> PointSet {
                PointSet { marks: self.marks.iter().zip(&other.marks).map($join).collect(), blocks_across: self.blocks_across }
            }
        }
    )*};
}

operators! {
    BitOr bitor |(marks, other)| marks | other;
    BitAnd bitand |(marks, other)| marks & other;
    Sub sub |(marks, other)| marks & !other;
}
