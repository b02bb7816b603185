//! Which pixels need more rays, and the cells that those rays go in.
//!
//! A cell is the square between four neighboring pixels' centers. Around a hole that is small in the
//! picture it is quartered again and again, until whatever breaks the map is a line across it.

use super::Sampling;
use super::bearing::{BEARING_STEP, Bearing, Layer, ROUGH_BEARING_STEP};
use super::breaks::{self, Break};
use super::grid::Grid;
use super::lattice::Point;
use crate::trace::Tracer;

/// The side of the smallest cell, in pixels: for what glows, and for a shadow, which can only take away.
const SMALLEST_LIT: f64 = 1e-9;
const SMALLEST_DARK: f64 = 1e-2;
/// The same where a ring crosses a layer or another ring, and no one direction of scanning serves both.
const SMALLEST_AT_CROSSING: f64 = 1.0 / 8.0;
/// A point has far fewer cells of one size around it than this. More are made only where a map draws the
/// hole out into a line, as at a pole, and scans serve there.
const MOST_CELLS: usize = 8192;

#[derive(Clone, Copy)]
pub struct Cell {
    /// The top left corner of the whole cell that it is part of.
    pub home: Point,
    /// Its own top left corner, and its side.
    pub corner: [f64; 2],
    pub side: f64,
    /// The rays at its corners, row by row.
    pub rays: [usize; 4],
}

/// The largest change of bearing across a cell.
fn bearing_step(sampling: Sampling) -> f64 {
    if sampling == Sampling::Quick { ROUGH_BEARING_STEP } else { BEARING_STEP }
}

/// Of some points, those whose tents hold a break.
pub fn broken(grid: &Grid, points: &[Point]) -> Vec<Point> {
    let lattice = grid.lattice;
    let step = bearing_step(lattice.sampling);
    let layer = Layer::of(grid);
    let mut bearings = Vec::new();
    if layer.is_some() || Bearing::may_be_coarse(grid.optics, step) {
        bearings.extend(grid.points.iter().map(|point| grid.bearing(point.map(f64::from))));
    }
    let is_break = |a: usize, b: usize| {
        grid.plane.between(&grid.rays.ray(a), &grid.rays.ray(b)) != Break::None
            || bearings.get(a).zip(bearings.get(b)).is_some_and(|(a, b)| {
                a.straddles_core(b, grid.optics, step)
                    || layer.is_some_and(|layer| layer.is_between(grid.optics, a, b))
            })
    };
    let mut is_broken = lattice.table(false);
    for (slot, &[col, row]) in grid.points.iter().enumerate() {
        for [right, down] in [[1, 0], [0, 1]] {
            if grid.find([col + right, row + down]).is_some_and(|next| is_break(slot, next)) {
                // The six pixels whose tents have this side in them.
                for row in row - right..=row + 1 {
                    let first = lattice.index([col - down, row]);
                    is_broken[first..=lattice.index([col + 1, row])].fill(true);
                }
            }
        }
    }
    points.iter().copied().filter(|&point| is_broken[lattice.index(point)]).collect()
}

/// The cells under the tents of some points.
pub fn under(tracer: &Tracer, grid: &mut Grid, points: &[Point]) -> Vec<Cell> {
    let mut is_listed = grid.lattice.table(false);
    let corners =
        |[col, row]: Point| [[col, row], [col + 1, row], [col, row + 1], [col + 1, row + 1]];
    let homes = points.iter().flat_map(|&[col, row]| corners([col - 1, row - 1]));
    let homes =
        homes.filter(|&home| !std::mem::replace(&mut is_listed[grid.lattice.index(home)], true));
    let cells = homes.map(|home| Cell {
        home,
        corner: home.map(f64::from),
        side: 1.0,
        rays: corners(home).map(|point| grid.slot(point)),
    });
    let cells: Vec<_> = cells.collect();
    let step = bearing_step(grid.lattice.sampling);
    if Layer::of(grid).is_some()
        || Bearing::may_be_coarse(grid.optics, step)
        || cells.iter().any(|cell| cell.has_crossed_lines(grid))
    {
        quarter(tracer, grid, cells, step)
    } else {
        cells
    }
}

/// Quarters the cells that are too large for how near the center they are, until none is.
fn quarter(tracer: &Tracer, grid: &mut Grid, mut cells: Vec<Cell>, step: f64) -> Vec<Cell> {
    let smallest = if grid.optics.outermost() > 0.0 { SMALLEST_LIT } else { SMALLEST_DARK };
    let layer = Layer::of(grid);
    let mut done = Vec::new();
    while (1..MOST_CELLS).contains(&cells.len()) {
        let mut pixels = Vec::new();
        for cell in std::mem::take(&mut cells) {
            let [a, b, c, d] =
                [[0., 0.], [1., 0.], [0., 1.], [1., 1.]].map(|at| grid.bearing(cell.place(at)));
            let sides = [(a, b), (c, d), (a, c), (b, d)];
            let is_on_layer = layer.is_some_and(|layer| {
                sides.iter().any(|(a, b)| layer.is_between(grid.optics, a, b))
            });
            if cell.side > smallest
                && sides.iter().any(|(a, b)| a.straddles_core(b, grid.optics, step))
                || cell.side > SMALLEST_AT_CROSSING
                    && (is_on_layer && cell.has_ring(grid) || cell.has_crossed_lines(grid))
            {
                cells.extend(cell.quarters(grid.rays.len() + pixels.len()));
                pixels.extend(Cell::BETWEEN.map(|at| grid.lattice.pixel(cell.place(at))));
            } else {
                done.push(cell);
            }
        }
        tracer.trace(&pixels, &mut grid.rays);
    }
    done.extend(cells);
    done
}

impl Cell {
    /// The corners that its quarters add to its own.
    const BETWEEN: [[f64; 2]; 5] = [[0.5, 0.0], [0.0, 0.5], [0.5, 0.5], [1.0, 0.5], [0.5, 1.0]];

    /// The place on the lattice that is these parts of the way across it and down it.
    #[inline]
    pub fn place(&self, [across, down]: [f64; 2]) -> [f64; 2] {
        [self.corner[0] + across * self.side, self.corner[1] + down * self.side]
    }

    /// Whether the photon ring, or the sky that is wound up beside it, runs through it.
    fn has_ring(&self, grid: &Grid) -> bool {
        let [a, b, c, d] = self.rays.map(|slot| grid.rays.ray(slot));
        [(a, d), (b, c)].iter().any(|(from, to)| breaks::on_sky(from, to) != Break::None)
    }

    /// Whether two images of the disk are lines in it, of which one runs across and the other down.
    fn has_crossed_lines(&self, grid: &Grid) -> bool {
        if grid.lattice.sampling == Sampling::Quick {
            return false;
        }
        let corners = self.rays.map(|slot| grid.rays.ray(slot));
        let mut are_upright =
            grid.plane.disk.slopes_within(&corners).map(|[across, down]| across > down);
        are_upright.next().is_some_and(|first| are_upright.any(|other| other != first))
    }

    /// Its quarters, if the rays [between](Self::BETWEEN) its corners begin at `first`.
    fn quarters(&self, first: usize) -> [Self; 4] {
        let [a, b, c, d] = self.rays;
        let [top, left, center, right, bottom] = std::array::from_fn(|index| first + index);
        [
            ([0.0, 0.0], [a, top, left, center]),
            ([0.5, 0.0], [top, b, center, right]),
            ([0.0, 0.5], [left, center, c, bottom]),
            ([0.5, 0.5], [center, right, bottom, d]),
        ]
        .map(|(at, rays)| Self {
            corner: self.place(at),
            side: self.side / 2.0,
            rays,
            ..*self
        })
    }
}
