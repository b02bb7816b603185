//! Where the rays of one pass over a tile are: one to a pixel, all offset alike.

use super::Sampling;
use crate::raster::{Pixel, Region};

/// A column and a row, counted from a tile's first pixel.
pub type Point = [i32; 2];

/// How far beyond its region a lattice reaches: a shifted ray lights the tile from one pixel outside
/// it, and needs its own neighbors.
const APRON: i32 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    pub region: Region,
    pub sampling: Sampling,
    /// From the pixels' centers.
    pub offset: [f64; 2],
}

impl Lattice {
    /// The lattice of one of a sampling's passes.
    pub fn new(region: Region, sampling: Sampling, pass: u32) -> Self {
        let passes = sampling.passes();
        Self { region, sampling, offset: if passes > 1 { offset(pass, passes) } else { [0.0; 2] } }
    }

    /// The part of a pixel that each ray stands for, if that is not the whole.
    pub fn share(&self) -> Option<f32> {
        let passes = self.sampling.passes();
        (passes > 1).then(|| 1.0 / passes as f32)
    }

    /// The points that light the tile, in Z order, which keeps each run of them compact.
    pub fn points(&self) -> Vec<Point> {
        // The tent of a shifted ray reaches into the tile from the row and the column before it.
        let first = -i32::from(self.share().is_some());
        let [width, height] = self.sides();
        let even_bits = |index: u32| {
            let bits = index & 0x5555;
            let bits = (bits | bits >> 1) & 0x3333;
            let bits = (bits | bits >> 2) & 0x0f0f;
            ((bits | bits >> 4) & 0xff) as i32
        };
        let side = ((width.max(height) - first) as u32).next_power_of_two();
        (0..side * side)
            .map(|index| [first + even_bits(index), first + even_bits(index >> 1)])
            .filter(|&[col, row]| col < width && row < height)
            .collect()
    }

    /// Some points and all their neighbors, row by row.
    pub fn surround(&self, points: &[Point]) -> Vec<Point> {
        let mut is_wanted = self.table(false);
        for &[col, row] in points {
            for row in row - 1..=row + 1 {
                is_wanted[self.index([col - 1, row])..][..3].fill(true);
            }
        }
        let rows = (-APRON..).zip(is_wanted.chunks(self.stride()));
        let mut wanted = Vec::with_capacity(is_wanted.len());
        for (row, marks) in rows {
            wanted.extend(
                (-APRON..).zip(marks).filter(|(_, mark)| **mark).map(|(col, _)| [col, row]),
            );
        }
        wanted
    }

    /// A value for each point, to be found by [`Self::index`].
    pub fn table<T: Clone>(&self, value: T) -> Vec<T> {
        vec![value; self.stride() * (self.sides()[1] + 2 * APRON) as usize]
    }

    #[inline]
    pub fn index(&self, [col, row]: Point) -> usize {
        (row + APRON) as usize * self.stride() + (col + APRON) as usize
    }

    /// The place in the picture of a place on the lattice.
    #[inline]
    pub fn pixel(&self, [col, row]: [f64; 2]) -> Pixel {
        let Region { left, top, .. } = self.region;
        [left as f64 + self.offset[0] + col, top as f64 + self.offset[1] + row]
    }

    #[inline]
    fn stride(&self) -> usize {
        (self.sides()[0] + 2 * APRON) as usize
    }

    #[inline]
    fn sides(&self) -> [i32; 2] {
        [self.region.size.width as i32, self.region.size.height as i32]
    }
}

/// Point `index` of a rank-1 lattice of `count` points in the unit square, whose generator is near
/// the golden ratio so that the points are even in every direction.
fn offset(index: u32, count: u32) -> [f64; 2] {
    let coprime =
        |step: &u32| (2..=*step).all(|d| !(step.is_multiple_of(d) && count.is_multiple_of(d)));
    let step = ((f64::from(count) * 0.618).round() as u32..).find(coprime).unwrap_or(1);
    [index, index * step % count].map(|place| (f64::from(place) + 0.5) / f64::from(count))
}
