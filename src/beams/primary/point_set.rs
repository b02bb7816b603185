//! A set of a lattice's points. Kernels are run for the blocks that hold any, and read and set its marks.

use std::ops::{BitAnd, BitOr, Sub};
use std::sync::LazyLock;

use super::lattice::{BLOCK_SIDE, Lattice};
use crate::kernel::{Index, Real};
use crate::trace::Optics;

/// The bits of a block's first column, of its first row, and of all of it.
const FIRST_COLUMN: u32 = 0x1111;
const FIRST_ROW: u32 = 0xf;
const FULL_BLOCK: u32 = 0xffff;

#[derive(Clone, Debug)]
pub struct PointSet {
    /// A word for each block, row by row.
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

    /// The pixels of the region through which rays leave.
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
                let before = |edge: usize| {
                    FIRST_ROW >> (BLOCK_SIDE * (col + 1)).saturating_sub(edge).min(BLOCK_SIDE)
                };
                *block |= (before(columns.end) & !before(columns.start))
                    << (BLOCK_SIDE * (row % BLOCK_SIDE));
            }
        }
        points
    }

    /// The points whose rays light those pixels.
    pub fn contributing(lattice: &Lattice, optics: &Optics) -> Self {
        let pixels = Self::pixels(lattice, optics);
        // The tent of a shifted ray reaches into a pixel from the row and the column before it.
        if lattice.sample_weight().is_some() { pixels.with_left().with_above() } else { pixels }
    }

    pub fn is_empty(&self) -> bool {
        self.marks.iter().all(|&marks| marks == 0)
    }

    pub fn count(&self) -> usize {
        self.marks.iter().map(|marks| marks.count_ones() as usize).sum()
    }

    /// Whether it holds the point in any slot.
    #[inline(always)]
    pub fn contains<V: Real>(&self, Index(slot): Index<V>) -> V::Mask {
        let marks = V::from_int(V::gather(&self.marks, slot.to_int() >> 4));
        let shifted = marks * (-V::from_int(slot.to_int() & 15)).exp2_int();
        V::from_int(shifted.to_int() & 1).is_set()
    }

    /// The blocks that hold any. Those of a CPU's tile are in Z order, which keeps each run of them compact.
    pub fn blocks(&self) -> Vec<u32> {
        const MOST: usize = Lattice::MAX_CPU_SIDE / BLOCK_SIDE + 2;
        static ORDER: LazyLock<Vec<[usize; 2]>> = LazyLock::new(|| {
            let mut order: Vec<_> =
                (0..MOST * MOST).map(|index| [index % MOST, index / MOST]).collect();
            // The region's own first block is the corner of the Z.
            let spread =
                |at: usize| (0..5).map(|bit| (at.wrapping_sub(1) & 1 << bit) << bit).sum::<usize>();
            order.sort_by_key(|&[col, row]| spread(col) + 2 * spread(row));
            order
        });
        if self.blocks_across > MOST || self.marks.len() > MOST * self.blocks_across {
            return (0..)
                .zip(&self.marks)
                .filter_map(|(block, &marks)| (marks != 0).then_some(block))
                .collect();
        }
        let within = ORDER.iter().filter(|[col, _]| *col < self.blocks_across);
        let blocks = within.map(|[col, row]| row * self.blocks_across + col);
        blocks.filter(|&block| self.block_marks(block) != 0).map(|block| block as u32).collect()
    }

    /// These points, and those that are one to the left of them.
    pub fn with_left(&self) -> Self {
        self.union_shifted(1, |own, next| {
            own >> 1 & !(FIRST_COLUMN << 3) | (next & FIRST_COLUMN) << 3
        })
    }

    pub fn with_right(&self) -> Self {
        self.union_shifted(-1, |own, last| own << 1 & !FIRST_COLUMN | last >> 3 & FIRST_COLUMN)
    }

    pub fn with_above(&self) -> Self {
        self.union_shifted(self.blocks_across as isize, |own, next| {
            own >> 4 | (next & FIRST_ROW) << 12
        })
    }

    pub fn with_below(&self) -> Self {
        self.union_shifted(-(self.blocks_across as isize), |own, last| own << 4 | last >> 12)
    }

    /// These points and all their neighbors.
    pub fn dilated(&self) -> Self {
        self.with_left().with_right().with_above().with_below()
    }

    /// Adds to each block what is `moved` into it from itself and from the one at an offset.
    fn union_shifted(&self, offset: isize, moved: impl Fn(u32, u32) -> u32) -> Self {
        let marks = self.marks.iter().enumerate().map(|(index, &own)| {
            own | moved(own, self.block_marks(index.wrapping_add_signed(offset))) & FULL_BLOCK
        });
        Self { marks: marks.collect(), blocks_across: self.blocks_across }
    }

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
    BitOr bitor |(own, other)| own | other;
    BitAnd bitand |(own, other)| own & other;
    Sub sub |(own, other)| own & !other;
}
