//! From rays to beams: the ray map of one tile, with each ray's footprint, and with more rays
//! where the map breaks.
//!
//! A pixel is the light under a tent that reaches to its neighbors' centers. Where the map is smooth
//! under that tent, one beam stands for it all. Elsewhere the pixel sums many small beams. All of
//! this depends on geometry and never on color, so a tile can be kept and shaded again.

mod bearing;
mod breaks;
mod cells;
mod grid;
mod lattice;
mod motion;
mod refine;

use std::ops::Range;

use nalgebra::Vector3;

use crate::color::Linear;
use crate::lanes::math;
use crate::raster::{Pixel, Region, Size};
use crate::trace::{Crossing, Tracer};
pub(crate) use grid::Grid;
pub(crate) use lattice::{Lattice, Point};
pub(crate) use motion::{STRAIGHT_DRIFT, Sweep};
use refine::Scans;

/// The standard deviation of the tent, in pixels.
pub const PIXEL_SPREAD: f32 = 0.408_248_3;

/// How many rays a pixel gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// One, and as many more as edges and the photon ring need.
    Auto,
    /// As `Auto`, but with few rays on edges: for a picture that is moving.
    Quick,
    /// Exactly this many.
    Fixed(u32),
}

impl Sampling {
    /// How many tiles of beams add up to one tile of pixels.
    pub(crate) fn passes(self) -> u32 {
        if let Self::Fixed(count) = self { count } else { 1 }
    }
}

/// Where a beam meets the celestial sphere.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SkyPatch {
    pub direction: Vector3<f32>,
    pub shift: f32,
    /// The change of direction for one pixel to the right, and for one pixel down.
    pub slopes: [Vector3<f32>; 2],
    /// The change of direction while the shutter is open.
    pub drift: Vector3<f32>,
}

/// Where a beam meets one image of the disk.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DiskPatch {
    pub crossing: Crossing,
    /// The part of the beam that is between the disk's edges.
    pub coverage: f32,
    /// Its changes along the two axes of the footprint, over one standard deviation.
    pub axes: [Crossing; 2],
    /// Its change while the shutter is open.
    pub drift: Crossing,
}

/// A bundle of rays that is narrow enough for the map to be linear across it.
#[derive(Clone, Debug)]
pub(crate) struct Beam {
    /// Its place, in pixels from the tile's first.
    pub place: [f32; 2],
    /// The part of a pixel's area that it stands for, or `None` if it is the whole pixel at `place`.
    pub share: Option<f32>,
    /// The standard deviations of its profile, in pixels to the right and down.
    pub spread: [f32; 2],
    pub sky: Option<SkyPatch>,
    patches: Range<u32>,
}

/// The beams of one tile. Neighbors in the list are close in the picture.
#[derive(Clone, Debug)]
pub(crate) struct Tile {
    pub region: Region,
    pub beams: Vec<Beam>,
    patches: Vec<DiskPatch>,
    /// What a medium glows and hides in front of each patch, and behind each beam's last.
    veils: Vec<Linear>,
    /// For each pixel, whether it sums small beams.
    summed: Vec<bool>,
    /// How many rays were traced for it.
    pub rays: usize,
}

impl Tile {
    /// Traces the beams of a whole lattice.
    pub fn trace(tracer: &Tracer, lattice: Lattice) -> Self {
        let points = lattice.points();
        Self::new(tracer, &mut Grid::trace(tracer, lattice, &points), &points, None)
    }

    /// The beams of some of a grid's points, which drift as any `sweep` says. Rays that they need are
    /// added to the grid.
    pub fn new(tracer: &Tracer, grid: &mut Grid, points: &[Point], sweep: Option<&Sweep>) -> Self {
        let lattice = grid.lattice;
        let Lattice { region, sampling, .. } = lattice;
        let is_shared = lattice.share().is_some();
        let mut tile = Self {
            region,
            beams: Vec::with_capacity(points.len()),
            patches: Vec::new(),
            veils: Vec::new(),
            summed: vec![is_shared; region.size.area()],
            rays: 0,
        };
        let broken = match sampling {
            Sampling::Fixed(_) => Vec::new(),
            Sampling::Auto | Sampling::Quick => cells::broken(grid, points),
        };
        let index = |[col, row]: Point| row as usize * region.size.width + col as usize;
        broken.iter().for_each(|&point| tile.summed[index(point)] = true);
        for &point in points {
            if is_shared || !tile.summed[index(point)] {
                grid.add_beam(point, sweep, &mut tile);
            }
        }
        if !broken.is_empty() {
            let cells = cells::under(tracer, grid, &broken);
            Scans::new(cells, grid, sweep.and_then(Sweep::single_scan))
                .add_beams(tracer, grid, sweep, &mut tile);
        }
        tile.rays = grid.traced();
        tile
    }

    /// Where a beam is in the picture.
    #[inline]
    pub fn pixel(&self, beam: &Beam) -> Pixel {
        let [col, row] = beam.place.map(f64::from);
        [self.region.left as f64 + col, self.region.top as f64 + row]
    }

    /// The images of the disk in a beam, nearest first.
    #[inline]
    pub fn patches(&self, beam: &Beam) -> &[DiskPatch] {
        &self.patches[beam.patches.start as usize..beam.patches.end as usize]
    }

    /// What a medium leaves in front of each of the patches of the beam with this index, and behind
    /// the last. It is empty without a medium.
    #[inline]
    pub fn veils(&self, index: usize) -> &[Linear] {
        // Each beam has one more veil than it has patches, so each earlier beam moves these on by one.
        let Range { start, end } = self.beams[index].patches;
        self.veils.get(start as usize + index..=end as usize + index).unwrap_or_default()
    }

    /// Adds a beam's veils, given those of its rays and the orders of the crossings that it has
    /// patches for.
    fn add_veils(&mut self, rays: &[&[Linear]], has_patch: impl Fn(usize) -> bool) {
        let mut veil = Linear::NONE;
        let orders = rays.iter().map(|veils| veils.len()).max().unwrap_or(0);
        for order in 0..orders {
            let sum: Linear = rays.iter().filter_map(|veils| veils.get(order)).copied().sum();
            veil = veil.over(sum * (1.0 / rays.len() as f32));
            if has_patch(order) {
                self.veils.push(std::mem::take(&mut veil));
            }
        }
        self.veils.push(veil);
    }

    /// Calls `add` with each pixel that a beam lights, as an index in the tile, and its weight under
    /// that pixel's tent.
    #[inline]
    pub fn spread(&self, beam: &Beam, add: impl FnMut(usize, f32)) {
        self.share_out(beam, |past| past, add);
    }

    /// The same for pixels that are squares, as a telescope's are.
    #[inline]
    pub fn bin(&self, beam: &Beam, add: impl FnMut(usize, f32)) {
        // A beam that is right on the border of two gives half to each.
        self.share_out(beam, |past| (0.5 + (past - 0.5) * 1e9).clamp(0.0, 1.0), add);
    }

    /// `onward` is the part of a beam that goes to the next pixel, given how far it is past a center.
    #[inline]
    fn share_out(&self, beam: &Beam, onward: impl Fn(f32) -> f32, mut add: impl FnMut(usize, f32)) {
        let Size { width, height } = self.region.size;
        let Some(share) = beam.share else {
            let [col, row] = beam.place.map(|at| math::nearest(at) as usize);
            return add(row * width + col, 1.0);
        };
        let [columns, rows] = beam.place.map(|at| {
            let before = math::cell(at);
            let past = onward(at - before as f32);
            [(before as usize, 1.0 - past), ((before + 1) as usize, past)]
        });
        for (row, down) in rows {
            for (col, across) in columns {
                if col < width && row < height && self.summed[row * width + col] {
                    add(row * width + col, share * across * down);
                }
            }
        }
    }
}
