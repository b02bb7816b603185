//! Which pixels need more rays, and the cells that those rays go in.
//!
//! A cell is the square between four neighboring pixels' centers. Around a hole that is small in the
//! picture it is quartered again and again, until whatever breaks the map is a line across it.

use super::bearing::Bearing;
use super::breaks::{self, is_coarse};
use super::grid::More;
use super::{Grid, Lattice, Points, Sampling};
use crate::lanes::{
    BLOCK, Bundle, Index, Item, Kernel, Planes, Real, Vector, inlined, record, repeat,
};
use crate::trace::{Place, Traced};

/// The side of the smallest cell, in pixels: for what glows, and for a shadow, which can only take away.
const SMALLEST_LIT: f64 = 1e-9;
const SMALLEST_DARK: f64 = 1e-2;
/// The same where a ring crosses a layer or another ring, and no one direction of scanning serves both.
const SMALLEST_AT_CROSSING: f64 = 1.0 / 8.0;

/// The corners at the ends of a cell's top and its bottom, and of its left and its right side.
const SIDES: [[usize; 2]; 4] = [[0, 1], [2, 3], [0, 2], [1, 3]];

record! {
    pub struct Cell<V> {
        /// The slot at the top left corner of the whole cell that it is part of.
        home: V,
        /// Its own top left corner, and its side.
        corner: Place<V>,
        side: V,
        /// The slots of the rays at its corners, row by row.
        rays: [V; 4],
    }
}

/// The points of a grid from which the map breaks to the next on the right, and to the next below.
pub fn breaks(grid: &Grid) -> [Points; 2] {
    let may_hide = grid.lookout.is_needed() || grid.optics.volume.is_some();
    let blocks = if may_hide { grid.points.blocks() } else { (&grid.points - &grid.calm).blocks() };
    let mut found = [(); 2].map(|()| Points::none(&grid.lattice));
    let lacking = &Points::all(&grid.lattice) - &grid.points;
    let has_next = [&grid.points - &lacking.with_left(), &grid.points - &lacking.with_above()];
    FindBreaks { grid, blocks: &blocks, has_next: &has_next, found: &mut found }
        .launch(BLOCK * blocks.len());
    found
}

/// The points whose tents hold a break: the six that have its side in them.
pub fn broken(grid: &Grid) -> Points {
    let [across, down] = breaks(grid);
    &across.with_right().with_above().with_below() | &down.with_below().with_left().with_right()
}

struct FindBreaks<'a> {
    grid: &'a Grid<'a>,
    blocks: &'a [u32],
    has_next: &'a [Points; 2],
    found: &'a mut [Points; 2],
}

impl Kernel for FindBreaks<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let Grid { lattice, breakers, lookout, rays, bearings, .. } = self.grid;
        let at = item.in_blocks(self.blocks);
        let here = rays.ray(at);
        for (axis, [_, next]) in lattice.neighbors(at).into_iter().enumerate() {
            let live = at.is_marked(&self.has_next[axis].marks);
            let mut is_break = breakers.between(&here, &rays.ray(next), live).is_set();
            if lookout.is_needed() {
                let (a, b) = (bearings.get(at), bearings.get(next));
                if let Some(step) = lookout.step {
                    is_break = is_break | lookout.straddle_core(a, b, step);
                }
                if let Some(layer) = lookout.layer {
                    is_break = is_break | lookout.straddle_layer(layer, a, b);
                }
            }
            at.mark(&mut self.found[axis].marks, live & is_break);
        }
    }
}

/// The cells under the tents of some points.
pub fn under(lattice: &Lattice, points: &Points) -> Planes<Cell> {
    let homes = points.with_left().with_above();
    let (blocks, mut cells) = (homes.blocks(), Planes::with_room(homes.count() + BLOCK));
    ListCells { lattice, homes: &homes, blocks: &blocks, cells: &mut cells }
        .launch(BLOCK * blocks.len());
    cells
}

struct ListCells<'a> {
    lattice: &'a Lattice,
    homes: &'a Points,
    blocks: &'a [u32],
    cells: &'a mut Planes<Cell>,
}

impl Kernel for ListCells<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let at = item.in_blocks(self.blocks);
        let (home, point) = (at.index(), self.lattice.point(at.index()));
        let slot = inlined!(|step: [f64; 2]| self.lattice.slot(point + Vector::splat(home, step)));
        let rays = [home, slot([1.0, 0.0]), slot([0.0, 1.0]), slot([1.0, 1.0])];
        let cell = Cell { home, corner: Place::whole(point), side: home.one(), rays };
        self.cells.push(home, at.is_marked(&self.homes.marks), cell);
    }
}

impl<V: Real> Cell<V> {
    /// The place that is these parts of the way across it and down it.
    #[inline(always)]
    pub fn place(&self, parts: Vector<V, 2>) -> Place<V> {
        self.corner.moved(parts * self.side)
    }

    /// Queues its quarters, and asks for the rays that they add.
    #[inline(always)]
    pub fn quarter(&self, mask: V::Mask, quarters: &mut Planes<Cell>, more: &mut More) {
        let place = inlined!(|index: usize| self
            .place(Vector::splat(self.side, [index % 3, index / 3].map(|at| at as f64 / 2.0))));
        let [a, b, c, d] = self.rays;
        let mut rays = [a, a, b, a, a, a, c, a, d];
        for index in [1, 3, 4, 5, 7] {
            rays[index] = more.ask(mask, place(index));
        }
        for first in [0, 1, 3, 4] {
            let rays = [rays[first], rays[first + 1], rays[first + 3], rays[first + 4]];
            quarters.push(
                self.side,
                mask,
                Cell { home: self.home, corner: place(first), side: self.side * 0.5, rays },
            );
        }
    }
}

/// What a cell's corners show of the map within it.
pub struct Survey<'a, V: Real> {
    pub corners: [Traced<'a, V, Index<V>>; 4],
    /// How strongly it changes across the cell and down it, in any unit.
    pub contrasts: Vector<V, 2>,
    pub must_be_quartered: V::Mask,
}

impl<'a, V: Real> Survey<'a, V> {
    #[inline(always)]
    pub fn new(cell: &Cell<V>, grid: &'a Grid, live: V::Mask) -> Self {
        let ray = inlined!(|corner: usize| grid.rays.ray(Index(cell.rays[corner])));
        let corners = [ray(0), ray(1), ray(2), ray(3)];
        let (mut contrasts, has_crossed_lines) = Self::lines(&corners, grid, live);
        let is_quick = cell.side.splat((grid.lattice.sampling == Sampling::Quick).into()).is_set();
        let mut is_crossing = has_crossed_lines & !is_quick;
        let mut must_be_quartered = live & !live;

        if grid.lookout.is_needed() {
            let bearing = inlined!(|corner: usize| grid.bearings.get(Index(cell.rays[corner])));
            let bearings: [Bearing<V>; 4] = [bearing(0), bearing(1), bearing(2), bearing(3)];
            let smallest = if grid.optics.outermost() > 0.0 { SMALLEST_LIT } else { SMALLEST_DARK };
            // The photon ring, or the sky that is wound up beside it.
            let has_ring = (breaks::on_sky(&corners[0], &corners[3])
                + breaks::on_sky(&corners[1], &corners[2]))
            .is_set();
            for [from, to] in SIDES {
                let (a, b) = (bearings[from], bearings[to]);
                if let Some(step) = grid.lookout.step {
                    must_be_quartered = must_be_quartered
                        | cell.side.above(smallest) & grid.lookout.straddle_core(a, b, step);
                }
                if let Some(layer) = grid.lookout.layer {
                    let is_on_layer = grid.lookout.straddle_layer(layer, a, b);
                    is_crossing = is_crossing | is_on_layer & has_ring;
                    if from == 0 {
                        // The rays on both sides of a layer may be just alike, and it must still be scanned across.
                        let tilt = inlined!(|corner: usize| (bearings[corner].impact[0]
                            - a.impact[0])
                            .abs());
                        contrasts = Vector([tilt(1), tilt(2)]).or_else(is_on_layer, contrasts);
                    }
                }
            }
        }
        must_be_quartered = must_be_quartered | cell.side.above(SMALLEST_AT_CROSSING) & is_crossing;
        Self { corners, contrasts, must_be_quartered }
    }

    /// The contrasts, and whether two images of the disk are lines in the cell of which one runs across and the
    /// other down.
    #[inline(always)]
    fn lines(
        corners: &[Traced<V, Index<V>>; 4],
        grid: &Grid,
        live: V::Mask,
    ) -> (Vector<V, 2>, V::Mask) {
        let zero = corners[0].end.hits.zero();
        let (mut contrasts, mut orders) = (Vector([zero; 2]), zero);
        for (side, [from, to]) in SIDES.into_iter().enumerate() {
            let (a, b) = (&corners[from], &corners[to]);
            let apart = (a.end.direction - b.end.direction).length();
            let on_sky =
                V::select(breaks::Break::Shadow.is(breaks::on_sky(a, b)), zero + 2.0, apart);
            contrasts[side / 2] = contrasts[side / 2] + on_sky + (a.end.hits - b.end.hits).abs();
            orders = orders.max(a.end.hits).max(b.end.hits);
        }

        // Of the images that are little more than lines: the least that each part of a unit slope is, and how
        // many run down and across.
        let (mut least, mut counts) = (Vector([zero.one(); 2]), Vector([zero; 2]));
        repeat!(for order in orders.only(live) => [contrasts, least, counts] {
            let hits = [corners[0].hit(order), corners[1].hit(order), corners[2].hit(order), corners[3].hit(order)];
            let radii @ [a, b, c, d] = [hits[0].hit.at.r, hits[1].hit.at.r, hits[2].hit.at.r, hits[3].hit.at.r];
            for (side, [from, to]) in SIDES.into_iter().enumerate() {
                let apart = (radii[from] - radii[to]).abs() / radii[from].max(radii[to]);
                contrasts[side / 2] = contrasts[side / 2] + apart.only(hits[from].exists & hits[to].exists);
            }
            if let Some(disk) = grid.breakers.disk {
                let is_line = hits[0].exists & hits[1].exists & hits[2].exists & hits[3].exists
                    & is_coarse(disk, a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
                let slope = Vector([(b - a + d - c).abs(), (c - a + d - b).abs()]).unit();
                least = Vector([least[0].min(slope[0]), least[1].min(slope[1])]).or_else(is_line, least);
                let runs_down = slope[1].lt(slope[0]);
                counts = counts + Vector([V::flag(is_line & runs_down), V::flag(is_line & !runs_down)]);
            }
        });
        // Where two lines meet, the scans must run along neither.
        let all = contrasts.unit();
        (Vector([all[0].min(least[0]), all[1].min(least[1])]), counts[0].min(counts[1]).is_set())
    }
}
