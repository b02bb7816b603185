//! How crowded with faint stars each part of the sky is, from 0 to 1. That follows the Milky Way's own
//! light, so they gather in its clouds and thin out in its dust lanes.

use nalgebra::Matrix3;
use rayon::prelude::*;

use super::cube::{Cube, Place};
use super::{Frame, Sight};
use crate::color::Linear;
use crate::lanes::{InstructionSet, Kernel, Real, math};
use crate::raster::Raster;
use crate::shade::texture::{Texel, Texture, place_on_lanes};

/// The Milky Way's luminance at which the stars are as crowded as they get.
const CROWDED: f32 = 0.16;
/// The cells along an edge of the cube, which are under half a degree for the lanes and 2° for the clouds.
const FINE_CELLS: usize = 256;
const SMOOTH_CELLS: usize = 48;

#[derive(Debug)]
pub struct Crowding {
    fine: Map,
    smooth: Map,
}

/// The crowding at the corners of a cube's cells, in 255ths.
#[derive(Debug)]
struct Map {
    cells: usize,
    corners: Vec<u8>,
}

impl Crowding {
    pub fn new(milky_way: &Texture, frame: Frame) -> Self {
        let turn = Frame::Galactic.panorama_from_j2000() * frame.panorama_from_j2000().transpose();
        let [fine, smooth] =
            [FINE_CELLS, SMOOTH_CELLS].map(|cells| Map::new(milky_way, turn, cells));
        Self { fine, smooth }
    }

    /// Its integral over the sphere.
    pub fn solid_angle(&self) -> f32 {
        let cube = Cube(SMOOTH_CELLS);
        let places = (0..cube.cells()).map(|index| {
            cube.place(index / cube.0.pow(2), index / cube.0 % cube.0, index % cube.0, [0.5; 2])
        });
        let sum: f32 = places.map(|place| self.smooth.at(place) * place.foreshortening()).sum();
        sum * cube.cell_width().powi(2)
    }

    /// Its value in each cell of one row of a cube, by the cell's column.
    #[inline]
    pub fn along(&self, cube: Cube, face: usize, row: usize) -> impl Fn(usize) -> f32 {
        // The nearest corner, in fixed point.
        let step = ((FINE_CELLS as u64) << 32) / cube.0 as u64;
        let corner =
            move |line: usize| ((line as u64 * step + step / 2 + (1 << 31)) >> 32) as usize;
        let corners = &self.fine.corners[Cube(FINE_CELLS + 1).index(face, corner(row), 0)..];
        move |col| f32::from(corners[corner(col)]) * (1.0 / 255.0)
    }

    /// About its mean over a sight, which loses the lanes once it is wider than they are.
    pub fn mean(&self, sight: &Sight) -> f32 {
        let place = Place::of(&sight.direction);
        let width = (sight.axes[0].norm_squared() + sight.axes[1].norm_squared()).sqrt();
        let sharpness = (2.0 - width / Cube(FINE_CELLS).cell_width()).clamp(0.0, 1.0);
        let part = |map: &Map, weight: f32| if weight > 0.0 { map.at(place) * weight } else { 0.0 };
        part(&self.fine, sharpness) + part(&self.smooth, 1.0 - sharpness)
    }
}

impl Map {
    fn new(milky_way: &Texture, galactic_from_panorama: Matrix3<f32>, cells: usize) -> Self {
        let side = cells + 1;
        let panorama = milky_way.reduced(4 * cells);
        let mut corners = vec![0; 6 * side * side];
        corners.par_chunks_mut(side).enumerate().for_each(|(index, corners)| {
            let turn = galactic_from_panorama.cast::<f64>();
            let [first, last] = [0, cells].map(|col| {
                let place = Cube(cells).place(index / side, index % side, col, [0.0; 2]);
                (turn * place.on_cube().cast()).into()
            });
            InstructionSet::best().run_single(&mut Row { panorama, first, last, corners });
        });
        Self { cells, corners }
    }

    #[inline]
    fn at(&self, Place { face, at }: Place) -> f32 {
        let [(col, across), (row, down)] = at.map(|at| {
            let scaled = (at + 1.0) * (self.cells as f32 / 2.0);
            let whole = math::cell(scaled).clamp(0, self.cells as i32 - 1);
            (whole as usize, scaled - whole as f32)
        });
        let [top, bottom] = [row, row + 1].map(|row| {
            let pair = &self.corners[Cube(self.cells + 1).index(face, row, col)..][..2];
            f32::from(pair[0]) + (f32::from(pair[1]) - f32::from(pair[0])) * across
        });
        (top + (bottom - top) * down) * (1.0 / 255.0)
    }
}

/// One row of a map's corners, from the `first` point on the cube to the `last`.
struct Row<'a> {
    panorama: &'a Raster<Texel>,
    first: [f64; 3],
    last: [f64; 3],
    corners: &'a mut [u8],
}

impl Kernel for Row<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, zero: V) {
        let size = self.panorama.size();
        let per_corner = 1.0 / (self.corners.len() - 1) as f64;
        for (chunk, corners) in self.corners.chunks_mut(V::LANES).enumerate() {
            let part = zero.fill(|lane| (chunk * V::LANES + lane) as f64 * per_corner);
            let mut point = [zero; 3];
            for (axis, value) in point.iter_mut().enumerate() {
                *value = part * (self.last[axis] - self.first[axis]) + self.first[axis];
            }
            let [u, v] = place_on_lanes(point);
            let [cols, rows] = [u * size.width as f64, v * size.height as f64];
            for (lane, corner) in corners.iter_mut().enumerate() {
                let row = self.panorama.row((rows.lane(lane) as usize).min(size.height - 1));
                let light = Linear::from(row[(cols.lane(lane) as usize).min(size.width - 1)]);
                // The galaxy's plane has about ten times the stars of its poles.
                let root = (light.luminance() / CROWDED).sqrt();
                *corner = (root * root.sqrt() * 255.0 + 0.5) as u8;
            }
        }
    }
}
