//! One ray a pixel over a tile and its apron, and each ray's footprint from its neighbors.

use nalgebra::Vector3;

use super::breaks::{self, Edges};
use super::motion::Drifts;
use super::{Beam, DiskPatch, PIXEL_SPREAD, Region, SkyPatch, Tile};
use crate::raster::Pixel;
use crate::trace::{Crossing, Escape, Ray, RayMap, Tracer};

/// The slope of a direction that nothing is known about: a good part of the sky to a pixel.
const UNKNOWN_SLOPE: f32 = 1.0;

pub struct Grid<'a> {
    /// The grid's rays row by row, and after them any that refinement adds.
    pub rays: RayMap,
    pub region: Region,
    pub edges: Edges,
    pub drifts: Option<&'a Drifts>,
    pub has_volume: bool,
    offset: [f64; 2],
    apron: isize,
    stride: isize,
}

impl Grid<'_> {
    /// Traces rays that are `offset` from the pixels' centers, `apron` pixels beyond the region.
    pub fn trace(tracer: &Tracer, region: Region, offset: [f64; 2], apron: isize) -> Self {
        let (width, height) = (region.size.width as isize, region.size.height as isize);
        let edges = Edges::new(tracer.optics().disk);
        let stride = width + 2 * apron;
        let mut grid = Self {
            rays: RayMap::default(),
            region,
            edges,
            drifts: None,
            has_volume: tracer.optics().volume.is_some(),
            offset,
            apron,
            stride,
        };
        let mut pixels = Vec::with_capacity((stride * (height + 2 * apron)) as usize);
        for row in -apron..height + apron {
            pixels.extend((-apron..width + apron).map(|col| grid.pixel([col as f32, row as f32])));
        }
        tracer.trace(&pixels, &mut grid.rays);
        grid
    }

    /// The place in the picture of a place on the grid.
    #[inline]
    pub fn pixel(&self, [col, row]: [f32; 2]) -> Pixel {
        let Region { left, top, .. } = self.region;
        [
            left as f64 + self.offset[0] + f64::from(col),
            top as f64 + self.offset[1] + f64::from(row),
        ]
    }

    #[inline]
    pub fn ray(&self, col: isize, row: isize) -> Ray<'_> {
        self.rays.ray(self.index(col, row))
    }

    #[inline]
    fn index(&self, col: isize, row: isize) -> usize {
        ((row + self.apron) * self.stride + col + self.apron) as usize
    }

    #[inline]
    pub fn sky_drift(&self, col: isize, row: isize) -> Vector3<f32> {
        self.drifts.as_ref().map_or(Vector3::zeros(), |drifts| drifts.on_sky(col, row))
    }

    #[inline]
    pub fn disk_drift(&self, col: isize, row: isize, order: usize) -> [f32; 2] {
        self.drifts.as_ref().map_or([0.0; 2], |drifts| drifts.on_disk(col, row, order))
    }

    /// Adds the beam around one ray: a whole pixel, or this share of one.
    #[inline]
    pub fn add_beam(&self, col: isize, row: isize, share: Option<f32>, tile: &mut Tile) {
        let index = self.index(col, row);
        let stride = self.stride as usize;
        let ray = self.rays.ray(index);
        let spread = PIXEL_SPREAD * share.map_or(1.0, f32::sqrt);
        let first = tile.patches.len() as u32;
        for (order, crossing) in ray.crossings.iter().enumerate() {
            if self.edges.contains(crossing.r) {
                let axis = |step: usize| {
                    let neighbor = |index: usize| self.rays.ray(index).crossings.get(order);
                    let [dr, dphi] =
                        disk_slope(neighbor(index - step), crossing, neighbor(index + step));
                    [dr * spread, dphi * spread]
                };
                let axes = [axis(1), axis(stride)];
                let drift = self.disk_drift(col, row, order);
                tile.patches.push(DiskPatch { crossing: *crossing, coverage: 1.0, axes, drift });
            }
        }
        let sky = self.rays.escape(index).map(|&Escape { direction, shift }| {
            let slope = |step: usize| {
                sky_slope(self.rays.escape(index - step), direction, self.rays.escape(index + step))
            };
            SkyPatch {
                direction,
                shift,
                slopes: [slope(1), slope(stride)],
                drift: self.sky_drift(col, row),
            }
        });
        if self.has_volume {
            let has_patch = |order: usize| {
                ray.crossings.get(order).is_some_and(|crossing| self.edges.contains(crossing.r))
            };
            tile.add_veils(&[self.rays.veils(index)], has_patch);
        }
        tile.beams.push(Beam {
            place: [col as f32 + self.offset[0] as f32, row as f32 + self.offset[1] as f32],
            share,
            spread: [spread; 2],
            sky,
            patches: first..tile.patches.len() as u32,
        });
    }
}

/// A central difference, or a one-sided one beside the shadow.
#[inline]
fn sky_slope(before: Option<&Escape>, here: Vector3<f32>, after: Option<&Escape>) -> Vector3<f32> {
    match (before, after) {
        (Some(before), Some(after)) => (after.direction - before.direction) * 0.5,
        (Some(before), None) => here - before.direction,
        (None, Some(after)) => after.direction - here,
        (None, None) => Vector3::repeat(UNKNOWN_SLOPE),
    }
}

/// A central difference, or a one-sided one if a neighbor's crossing is missing or far away.
#[inline]
fn disk_slope(before: Option<&Crossing>, here: &Crossing, after: Option<&Crossing>) -> [f32; 2] {
    let back = before.map(|before| (breaks::are_close(before, here), breaks::step(before, here)));
    let on = after.map(|after| (breaks::are_close(here, after), breaks::step(here, after)));
    match (back, on) {
        (Some((true, a)), Some((true, b))) => [(a[0] + b[0]) * 0.5, (a[1] + b[1]) * 0.5],
        (Some((_, a)), Some((_, b))) => {
            if a[0].abs() < b[0].abs() {
                a
            } else {
                b
            }
        }
        (Some((_, step)), None) | (None, Some((_, step))) => step,
        (None, None) => [here.r, 0.0],
    }
}
