//! Beams that move while the shutter is open.
//!
//! Where the map is smooth, a beam only drifts over the sky and the disk, and shading draws that
//! drift exactly. An edge that sweeps over pixels needs several moments instead.

use nalgebra::Vector3;

use super::Region;
use super::breaks::{self, Break};
use super::grid::Grid;
use crate::trace::Tracer;

/// The longest drift over the sky, in radians, that is taken to be straight.
pub const STRAIGHT_DRIFT: f32 = 0.04;
/// How far an edge may move from one moment to the next, in pixels. The tent hides steps this long.
const EDGE_STEP: f32 = 1.5;

/// The rays of a tile in the middle of an exposure, and at its end.
pub struct Sweep {
    pub(super) middle: Grid<'static>,
    end: Grid<'static>,
}

impl Sweep {
    pub fn trace(middle: &Tracer, end: &Tracer, region: Region) -> Self {
        Self {
            middle: Grid::trace(middle, region, [0.0; 2], 1),
            end: Grid::trace(end, region, [0.0; 2], 1),
        }
    }

    /// How many rays it traced for the end.
    pub fn rays(&self) -> usize {
        self.end.rays.len()
    }

    /// Into how many moments it should be split.
    pub fn moments(&self) -> f32 {
        let size = self.middle.region.size;
        let mut slowest = f32::INFINITY;
        let mut thickest = 0;
        // The side of the largest square of swept pixels that ends at each place in a row.
        let mut squares = vec![0; size.width + 3];
        for row in -1..=size.height as isize {
            let mut diagonal = 0;
            for (index, col) in (1..).zip(-1..=size.width as isize) {
                let (now, then) = (self.middle.ray(col, row), self.end.ray(col, row));
                let swept =
                    !matches!(self.middle.edges.between(&now, &then), Break::None | Break::Sky);
                let side = if swept {
                    1 + squares[index].min(squares[index - 1]).min(diagonal)
                } else {
                    0
                };
                diagonal = std::mem::replace(&mut squares[index], side);
                thickest = thickest.max(side);
                if let Some((now, then)) = now.sky.zip(then.sky) {
                    slowest = slowest.min((then.direction - now.direction).norm_squared());
                }
            }
        }
        // The two grids are half of the exposure apart.
        let drift = if slowest.is_finite() { slowest.sqrt() / STRAIGHT_DRIFT } else { 0.0 };
        2.0 * drift.max(thickest as f32 / EDGE_STEP)
    }
}

/// How far each ray of a tile's grid moves in a moment.
pub struct Drifts {
    stride: isize,
    sky: Vec<Vector3<f32>>,
    /// The changes of (r, φ) of the first crossings. Later images are too thin to show any blur.
    disk: Vec<[[f32; 2]; 3]>,
}

impl Drifts {
    /// For each of this many moments of a sweep.
    pub fn new(Sweep { middle, end }: &Sweep, moments: usize) -> Self {
        let scale = 2.0 / moments as f32;
        let pairs = || middle.rays.rays().zip(end.rays.rays());
        let sky = pairs().map(|(now, then)| {
            now.sky
                .zip(then.sky)
                .map_or(Vector3::zeros(), |(now, then)| (then.direction - now.direction) * scale)
        });
        let disk = pairs().map(|(now, then)| {
            std::array::from_fn(|order| {
                match (now.crossings.get(order), then.crossings.get(order)) {
                    (Some(now), Some(then)) if breaks::are_close(now, then) => {
                        breaks::step(now, then).map(|step| scale * step)
                    }
                    _ => [0.0; 2],
                }
            })
        });
        Self {
            stride: middle.region.size.width as isize + 2,
            sky: sky.collect(),
            disk: disk.collect(),
        }
    }

    fn index(&self, col: isize, row: isize) -> usize {
        ((row + 1) * self.stride + col + 1) as usize
    }

    #[inline]
    pub fn on_sky(&self, col: isize, row: isize) -> Vector3<f32> {
        self.sky[self.index(col, row)]
    }

    #[inline]
    pub fn on_disk(&self, col: isize, row: isize, order: usize) -> [f32; 2] {
        self.disk[self.index(col, row)].get(order).copied().unwrap_or_default()
    }
}
