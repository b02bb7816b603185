//! A set of a lattice's points. Kernels are run for the blocks that hold any, and read and set its marks.

use std::ops::{BitAnd, BitOr, Sub};
use std::sync::LazyLock;

use super::lattice::{Lattice, SIDE};
use crate::lanes::{Index, Real};
use crate::trace::Optics;

/// The bits of a block's first column, of its first row, and of all of it.
const COLUMN: u32 = 0x1111;
const ROW: u32 = 0xf;
const WHOLE: u32 = 0xffff;

#[derive(Clone, Debug)]
pub struct Points {
    /// A word for each block, row by row.
    pub marks: Vec<u32>,
    across: usize,
}

impl Points {
    pub fn none(lattice: &Lattice) -> Self {
        Self { marks: vec![0; lattice.across * lattice.down], across: lattice.across }
    }

    pub fn all(lattice: &Lattice) -> Self {
        Self { marks: vec![WHOLE; lattice.across * lattice.down], across: lattice.across }
    }

    /// The pixels of the region through which rays leave.
    pub fn pixels(lattice: &Lattice, optics: &Optics) -> Self {
        let mut points = Self::none(lattice);
        for row in 0..lattice.region.size.height {
            let columns =
                optics.camera.placement().projection.covered(optics.size, lattice.region, row);
            let blocks =
                &mut points.marks[(row / SIDE + 1) * lattice.across + 1..][..lattice.across - 2];
            for (col, block) in blocks.iter_mut().enumerate() {
                let before = |edge: usize| ROW >> (SIDE * (col + 1)).saturating_sub(edge).min(SIDE);
                *block |= (before(columns.end) & !before(columns.start)) << (SIDE * (row % SIDE));
            }
        }
        points
    }

    /// The points whose rays light those pixels.
    pub fn lighting(lattice: &Lattice, optics: &Optics) -> Self {
        let pixels = Self::pixels(lattice, optics);
        // The tent of a shifted ray reaches into a pixel from the row and the column before it.
        if lattice.share().is_some() { pixels.with_left().with_above() } else { pixels }
    }

    pub fn is_empty(&self) -> bool {
        self.marks.iter().all(|&marks| marks == 0)
    }

    pub fn count(&self) -> usize {
        self.marks.iter().map(|marks| marks.count_ones() as usize).sum()
    }

    /// Whether it holds the point in any slot.
    #[inline(always)]
    pub fn holds<V: Real>(&self, Index(slot): Index<V>) -> V::Mask {
        let marks = V::from_whole(V::gather(&self.marks, slot.whole() >> 4));
        let shifted = marks * (-V::from_whole(slot.whole() & 15)).power_of_two();
        V::from_whole(shifted.whole() & 1).is_set()
    }

    /// The blocks that hold any. Those of a CPU's tile are in Z order, which keeps each run of them compact.
    pub fn blocks(&self) -> Vec<u32> {
        const MOST: usize = Lattice::LARGEST / SIDE + 2;
        static ORDER: LazyLock<Vec<[usize; 2]>> = LazyLock::new(|| {
            let mut order: Vec<_> =
                (0..MOST * MOST).map(|index| [index % MOST, index / MOST]).collect();
            // The region's own first block is the corner of the Z.
            let spread =
                |at: usize| (0..5).map(|bit| (at.wrapping_sub(1) & 1 << bit) << bit).sum::<usize>();
            order.sort_by_key(|&[col, row]| spread(col) + 2 * spread(row));
            order
        });
        if self.across > MOST || self.marks.len() > MOST * self.across {
            return (0..)
                .zip(&self.marks)
                .filter_map(|(block, &marks)| (marks != 0).then_some(block))
                .collect();
        }
        let within = ORDER.iter().filter(|[col, _]| *col < self.across);
        let blocks = within.map(|[col, row]| row * self.across + col);
        blocks.filter(|&block| self.block(block) != 0).map(|block| block as u32).collect()
    }

    /// These points, and those that are one to the left of them.
    pub fn with_left(&self) -> Self {
        self.joined(1, |own, next| own >> 1 & !(COLUMN << 3) | (next & COLUMN) << 3)
    }

    pub fn with_right(&self) -> Self {
        self.joined(-1, |own, last| own << 1 & !COLUMN | last >> 3 & COLUMN)
    }

    pub fn with_above(&self) -> Self {
        self.joined(self.across as isize, |own, next| own >> 4 | (next & ROW) << 12)
    }

    pub fn with_below(&self) -> Self {
        self.joined(-(self.across as isize), |own, last| own << 4 | last >> 12)
    }

    /// These points and all their neighbors.
    pub fn grown(&self) -> Self {
        self.with_left().with_right().with_above().with_below()
    }

    /// Adds to each block what is `moved` into it from itself and from the one at an offset.
    fn joined(&self, offset: isize, moved: impl Fn(u32, u32) -> u32) -> Self {
        let marks = self.marks.iter().enumerate().map(|(index, &own)| {
            own | moved(own, self.block(index.wrapping_add_signed(offset))) & WHOLE
        });
        Self { marks: marks.collect(), across: self.across }
    }

    fn block(&self, index: usize) -> u32 {
        self.marks.get(index).copied().unwrap_or(0)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $join:expr;)*) => {$(
        impl $trait for &Points {
            type Output = Points;

            fn $method(self, other: Self) -> Points {
                Points { marks: self.marks.iter().zip(&other.marks).map($join).collect(), across: self.across }
            }
        }
    )*};
}

operators! {
    BitOr bitor |(own, other)| own | other;
    BitAnd bitand |(own, other)| own & other;
    Sub sub |(own, other)| own & !other;
}
