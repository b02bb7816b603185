//! The rays through some points of a lattice and their neighbors, and the footprints that those give.

use nalgebra::Vector3;

use super::bearing::Bearing;
use super::breaks::{self, Plane};
use super::lattice::{Lattice, Point};
use super::motion::Sweep;
use super::{Beam, DiskPatch, PIXEL_SPREAD, SkyPatch, Tile};
use crate::trace::{Crossing, Escape, Optics, Ray, RayMap, Tracer};

/// The slope of a direction that nothing is known about: a good part of the sky to a pixel.
const UNKNOWN_SLOPE: f32 = 1.0;
/// The slot of a point that has no ray.
const UNTRACED: u32 = u32::MAX;

pub struct Grid<'a> {
    pub(super) optics: &'a Optics,
    pub(super) lattice: Lattice,
    pub(super) plane: Plane,
    /// The points that have rays.
    pub(super) points: Vec<Point>,
    /// Their rays in the same order, and after them any that refinement adds.
    pub(super) rays: RayMap,
    /// For each point of the lattice, the index of its ray.
    slots: Vec<u32>,
}

impl<'a> Grid<'a> {
    /// Traces the rays that the beams at these points need.
    pub fn trace(tracer: &Tracer<'a>, lattice: Lattice, points: &[Point]) -> Self {
        let points = lattice.surround(points);
        let mut slots = lattice.table(UNTRACED);
        for (slot, &point) in (0..).zip(&points) {
            slots[lattice.index(point)] = slot;
        }
        let pixels: Vec<_> = points.iter().map(|at| lattice.pixel(at.map(f64::from))).collect();
        let optics = tracer.optics();
        Self {
            optics,
            lattice,
            plane: Plane::new(optics),
            points,
            rays: tracer.map(&pixels),
            slots,
        }
    }

    /// How many rays were traced for it.
    pub fn traced(&self) -> usize {
        self.rays.len()
    }

    /// The index of a point's ray, if it has one.
    #[inline]
    pub(super) fn find(&self, point: Point) -> Option<usize> {
        Some(self.slot(point)).filter(|&slot| slot != UNTRACED as usize)
    }

    #[inline]
    pub(super) fn slot(&self, point: Point) -> usize {
        self.slots[self.lattice.index(point)] as usize
    }

    #[inline]
    pub(super) fn ray(&self, point: Point) -> Ray<'_> {
        self.rays.ray(self.slot(point))
    }

    #[inline]
    pub(super) fn bearing(&self, place: [f64; 2]) -> Bearing {
        Bearing::at(self.optics, self.lattice.pixel(place))
    }

    /// The change of a point's direction on the sky for one pixel to the right, and for one down.
    #[inline]
    pub(super) fn sky_slopes(&self, point: Point, direction: Vector3<f32>) -> [Vector3<f32>; 2] {
        let slope = |[before, after]: [usize; 2]| {
            sky_slope(self.rays.escape(before), direction, self.rays.escape(after))
        };
        let [across, down] = self.neighbors(point);
        [slope(across), slope(down)]
    }

    /// The same for one of its crossings.
    #[inline]
    pub(super) fn disk_slopes(&self, point: Point, order: usize, here: &Crossing) -> [Crossing; 2] {
        let crossing = |slot: usize| self.rays.ray(slot).crossings.get(order);
        let slope =
            |[before, after]: [usize; 2]| disk_slope(crossing(before), here, crossing(after));
        let [across, down] = self.neighbors(point);
        [slope(across), slope(down)]
    }

    /// The rays to the left and the right of a point, and those above and below it.
    #[inline]
    fn neighbors(&self, [col, row]: Point) -> [[usize; 2]; 2] {
        [
            [self.slot([col - 1, row]), self.slot([col + 1, row])],
            [self.slot([col, row - 1]), self.slot([col, row + 1])],
        ]
    }

    /// Adds the beam around one point's ray.
    #[inline]
    pub(super) fn add_beam(&self, point: Point, sweep: Option<&Sweep>, tile: &mut Tile) {
        let slot = self.slot(point);
        let ray = self.rays.ray(slot);
        let share = self.lattice.share();
        let spread = PIXEL_SPREAD * share.map_or(1.0, f32::sqrt);
        let first = tile.patches.len() as u32;
        for (order, crossing) in ray.crossings.iter().enumerate() {
            if self.plane.disk.contains(crossing.r) {
                let [across, down] = self.disk_slopes(point, order, crossing);
                tile.patches.push(DiskPatch {
                    crossing: *crossing,
                    coverage: 1.0,
                    axes: [across.times(spread), down.times(spread)],
                    drift: sweep
                        .map(|sweep| sweep.on_disk(point, order, crossing))
                        .unwrap_or_default(),
                });
            }
        }
        let sky = self.rays.escape(slot).map(|&Escape { direction, shift }| SkyPatch {
            direction,
            shift,
            slopes: self.sky_slopes(point, direction),
            drift: sweep.map(|sweep| sweep.on_sky(point)).unwrap_or_default(),
        });
        if self.optics.volume.is_some() {
            let has_patch = |order: usize| {
                ray.crossings
                    .get(order)
                    .is_some_and(|crossing| self.plane.disk.contains(crossing.r))
            };
            tile.add_veils(&[self.rays.veils(slot)], has_patch);
        }
        let [across, down] = self.lattice.offset;
        tile.beams.push(Beam {
            place: [point[0] as f32 + across as f32, point[1] as f32 + down as f32],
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
fn disk_slope(before: Option<&Crossing>, here: &Crossing, after: Option<&Crossing>) -> Crossing {
    let back = before.map(|before| (breaks::are_close(before, here), breaks::step(before, here)));
    let on = after.map(|after| (breaks::are_close(here, after), breaks::step(here, after)));
    match (back, on) {
        (Some((true, a)), Some((true, b))) => a.times(0.5).plus(b, 0.5),
        (Some((_, a)), Some((_, b))) if a.r.abs() < b.r.abs() => a,
        (_, Some((_, step))) | (Some((_, step)), None) => step,
        (None, None) => Crossing { r: here.r, ..Crossing::default() },
    }
}
