//! How crowded with faint stars each part of the sky is. That follows the Milky Way's own light, so they
//! gather in its clouds and thin out in its dust lanes.

use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;

use super::cube::{Cube, Place};
use super::{Frame, Sight};
use crate::color::Linear;
use crate::lanes::math;
use crate::raster::{OutOfMemory, Raster};
use crate::shade::texture::{Footprint, Texture, place_on_panorama};

/// The Milky Way's luminance at which the stars are as crowded as they get.
const CROWDED: f32 = 0.16;
/// The lanes are read from a map this wide, whose texels are a third of a degree.
const MAP_WIDTH: usize = 1024;
/// The smooth crowding is kept at the corners of this many cells along each edge of the cube.
const CELLS: usize = 64;
/// How much more crowded than the smooth value a place may be.
const HEADROOM: f32 = 1.4;

/// Crowding runs from 0 to 1.
#[derive(Debug)]
pub struct Crowding {
    smooth: Vec<f32>,
    luminance: Raster<f32>,
    galactic_from_panorama: Matrix3<f32>,
}

/// The galaxy's plane has about ten times the stars of its poles.
#[inline]
fn crowding_at(luminance: f32) -> f32 {
    let root = (luminance / CROWDED).clamp(0.0, 1.0).sqrt();
    root * root.sqrt()
}

impl Crowding {
    pub fn new(milky_way: &Texture, frame: Frame) -> Result<Self, OutOfMemory> {
        let galactic_from_panorama =
            Frame::Galactic.panorama_from_j2000() * frame.panorama_from_j2000().transpose();
        let side = CELLS + 1;
        let corners = (0..6 * side * side).into_par_iter().map(|index| {
            let at =
                [index % side, index / side % side].map(|i| 2.0 * i as f32 / CELLS as f32 - 1.0);
            let direction =
                galactic_from_panorama * Place { face: index / (side * side), at }.direction();
            let east = direction.cross(&Vector3::new(0.01, 0.02, 1.0)).normalize() * 0.009;
            let footprint =
                Footprint::on_sphere(direction, [east, direction.cross(&east)], None, 2.0);
            crowding_at(milky_way.sample(&footprint).luminance())
        });
        let luminance =
            milky_way.reduced(MAP_WIDTH).map(|texel| Linear::from(texel).luminance())?;
        Ok(Self { smooth: corners.collect(), luminance, galactic_from_panorama })
    }

    /// Its integral over the sphere.
    pub fn solid_angle(&self) -> f32 {
        let cube = Cube(CELLS);
        let places = (0..cube.cells()).map(|index| {
            cube.place(index / CELLS.pow(2), index / CELLS % CELLS, index % CELLS, [0.5; 2])
        });
        let sum: f32 = places.map(|place| self.smooth(place) * place.foreshortening()).sum();
        sum * cube.cell_width().powi(2)
    }

    /// The most that it is near a place, which is cheap to know.
    #[inline]
    pub fn most(&self, place: Place) -> f32 {
        (HEADROOM * self.smooth(place)).min(1.0)
    }

    /// Its value in one direction.
    #[inline]
    pub fn at(&self, direction: &Vector3<f32>) -> f32 {
        let size = self.luminance.size();
        let [u, v] = place_on_panorama(self.galactic_from_panorama * direction);
        let texel = |at: f32, length: usize| ((at * length as f32) as usize).min(length - 1);
        crowding_at(self.luminance.row(texel(v, size.height))[texel(u, size.width)])
    }

    /// About its mean over a sight, which loses the lanes once it is wider than they are.
    pub fn mean(&self, sight: &Sight) -> f32 {
        let smooth = self.smooth(Place::of(&sight.direction));
        let texel = std::f32::consts::TAU / MAP_WIDTH as f32;
        let width = (sight.axes[0].norm_squared() + sight.axes[1].norm_squared()).sqrt();
        let sharpness = (2.0 - width / texel).min(1.0);
        if sharpness > 0.0 {
            smooth + (self.at(&sight.direction) - smooth) * sharpness
        } else {
            smooth
        }
    }

    #[inline]
    fn smooth(&self, Place { face, at }: Place) -> f32 {
        let [(col, across), (row, down)] = at.map(|at| {
            let scaled = (at + 1.0) * (CELLS as f32 / 2.0);
            let whole = math::cell(scaled).clamp(0, CELLS as i32 - 1);
            (whole as usize, scaled - whole as f32)
        });
        let [top, bottom] = [row, row + 1].map(|row| {
            let pair = &self.smooth[Cube(CELLS + 1).index(face, row, col)..][..2];
            pair[0] + (pair[1] - pair[0]) * across
        });
        top + (bottom - top) * down
    }
}
