//! From rays to beams: the ray map of one tile, with each ray's footprint, and with more rays
//! where the map breaks.
//!
//! A pixel is the light under a tent that reaches to its neighbors' centers. Where the map is smooth
//! under that tent, one beam stands for it all. Elsewhere the pixel sums many small beams. All of
//! this depends on geometry and never on color, so a tile can be kept and shaded again.

mod breaks;
mod grid;
mod motion;
mod refine;

use std::ops::Range;

use nalgebra::Vector3;

use crate::color::Linear;
use crate::lanes::math;
use crate::raster::{Region, Size};
use crate::trace::{Crossing, Tracer};
use grid::Grid;
pub(crate) use motion::{Drifts, STRAIGHT_DRIFT, Sweep};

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
    /// The changes of (r, φ) along the two axes of the footprint, over one standard deviation.
    pub axes: [[f32; 2]; 2],
    /// The change of (r, φ) while the shutter is open.
    pub drift: [f32; 2],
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
    /// Traces one of the sampling's passes over a region.
    pub fn trace(tracer: &Tracer, region: Region, sampling: Sampling, pass: u32) -> Self {
        Self::moving(tracer, region, sampling, pass, None, None)
    }

    /// The same, for beams that drift. A `sweep` of the tracer's own moment saves tracing them again.
    pub fn moving(
        tracer: &Tracer,
        region: Region,
        sampling: Sampling,
        pass: u32,
        sweep: Option<Sweep>,
        drifts: Option<&Drifts>,
    ) -> Self {
        let many = sampling.passes() > 1;
        let mut tile = Self {
            region,
            beams: Vec::with_capacity(region.size.area()),
            patches: Vec::new(),
            veils: Vec::new(),
            summed: vec![many; region.size.area()],
            rays: 0,
        };
        let offset = if many { lattice_point(pass, sampling.passes()) } else { [0.0; 2] };
        let traced = sweep.filter(|_| !many).map(|sweep| sweep.middle);
        let mut grid =
            traced.unwrap_or_else(|| Grid::trace(tracer, region, offset, if many { 2 } else { 1 }));
        grid.drifts = drifts;
        let scans = match sampling {
            Sampling::Fixed(_) => None,
            _ => Some(refine::plan(tracer, &grid, &mut tile.summed, sampling)),
        };

        let share = many.then(|| 1.0 / sampling.passes() as f32);
        // The tent of a shifted ray reaches into the tile from the row and the column before it.
        let first = -isize::from(many);
        let Size { width, height } = region.size;
        for (col, row) in in_blocks(first..width as isize, first..height as isize) {
            if many || !tile.summed[row as usize * width + col as usize] {
                grid.add_beam(col, row, share, &mut tile);
            }
        }
        if let Some(scans) = scans {
            scans.add_beams(tracer, &mut grid, &mut tile);
        }
        tile.rays += grid.rays.len();
        tile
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

    /// Calls `add` with each pixel that a beam lights, as an index in the tile, and its weight.
    #[inline]
    pub fn spread(&self, beam: &Beam, mut add: impl FnMut(usize, f32)) {
        let Size { width, height } = self.region.size;
        let Some(share) = beam.share else {
            let [col, row] = beam.place.map(|at| math::nearest(at) as usize);
            return add(row * width + col, 1.0);
        };
        let [columns, rows] = beam.place.map(|at| {
            let before = math::cell(at);
            let past = at - before as f32;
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

/// Point `index` of a rank-1 lattice of `count` points in the unit square, whose generator is near
/// the golden ratio so that the points are even in every direction.
fn lattice_point(index: u32, count: u32) -> [f64; 2] {
    let coprime =
        |step: &u32| (2..=*step).all(|d| !(step.is_multiple_of(d) && count.is_multiple_of(d)));
    let step = ((f64::from(count) * 0.618).round() as u32..).find(coprime).unwrap_or(1);
    [index, index * step % count].map(|place| (f64::from(place) + 0.5) / f64::from(count))
}

/// The points of a rectangle in Z order, which keeps each run of them compact.
fn in_blocks(columns: Range<isize>, rows: Range<isize>) -> impl Iterator<Item = (isize, isize)> {
    let even_bits = |index: usize| {
        let bits = index & 0x5555;
        let bits = (bits | bits >> 1) & 0x3333;
        let bits = (bits | bits >> 2) & 0x0f0f;
        ((bits | bits >> 4) & 0xff) as isize
    };
    let side = columns.len().max(rows.len()).next_power_of_two();
    (0..side * side)
        .map(move |index| (columns.start + even_bits(index), rows.start + even_bits(index >> 1)))
        .filter(move |&(col, row)| col < columns.end && row < rows.end)
}
