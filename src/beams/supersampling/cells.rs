//! Which pixels need more rays, and the cells that those rays go in.
//!
//! A cell is the square between four neighboring pixels' centers. Around a hole that is small in the
//! picture it is quartered again and again, until whatever breaks the map is a line across it.

use super::discontinuity::{self, undersamples};
use super::impact_parameters::ImpactParameters;
use crate::beams::primary::grid::RayBatch;
use crate::beams::{Lattice, PointSet, RayGrid, Sampling};
use crate::kernel::{
    BLOCK_SIZE, Bundle, Index, Item, Kernel, Real, SoaBuffer, Vector, inlined, record, repeat,
};
use crate::trace::{ImagePoint, TracedRay};

/// The side of the smallest cell, in pixels: for what glows, and for a shadow, which can only take away.
const MIN_SIDE_WITH_MATTER: f64 = 1e-9;
const MIN_SIDE_WITHOUT_MATTER: f64 = 1e-2;
/// The same where a ring crosses a layer or another ring, and no one direction of scanning serves both.
const MIN_SIDE_AT_CROSSING: f64 = 1.0 / 8.0;

/// The corners at the ends of a cell's top and its bottom, and of its left and its right side.
const SIDES: [[usize; 2]; 4] = [[0, 1], [2, 3], [0, 2], [1, 3]];

record! {
    pub struct QuadtreeCell<V> {
        /// The slot at the top left corner of the whole cell that it is part of.
        root_slot: V,
        /// Its own top left corner, and its side.
        corner: ImagePoint<V>,
        side: V,
        /// The slots of the rays at its corners, row by row.
        corner_slots: [V; 4],
    }
}

/// The points of a grid from which the map breaks to the next on the right, and to the next below.
pub fn find_discontinuities(grid: &RayGrid) -> [PointSet; 2] {
    let may_hide = grid.thin_feature_tests.is_needed() || grid.optics.volume.is_some();
    let blocks =
        if may_hide { grid.points.blocks() } else { (&grid.points - &grid.continuous).blocks() };
    let mut found = [(); 2].map(|()| PointSet::empty(&grid.lattice));
    let lacking = &PointSet::all(&grid.lattice) - &grid.points;
    let has_next = [&grid.points - &lacking.with_left(), &grid.points - &lacking.with_above()];
    FindDiscontinuities { grid, blocks: &blocks, has_next: &has_next, found: &mut found }
        .launch(BLOCK_SIZE * blocks.len());
    found
}

/// The points whose tents hold a break: the six that have its side in them.
pub fn points_to_supersample(grid: &RayGrid) -> PointSet {
    let [across, down] = find_discontinuities(grid);
    &across.with_right().with_above().with_below() | &down.with_below().with_left().with_right()
}

struct FindDiscontinuities<'a> {
    grid: &'a RayGrid<'a>,
    blocks: &'a [u32],
    has_next: &'a [PointSet; 2],
    found: &'a mut [PointSet; 2],
}

impl Kernel for FindDiscontinuities<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let RayGrid {
            lattice,
            discontinuity_tests,
            thin_feature_tests,
            rays,
            impact_parameters,
            ..
        } = self.grid;
        let at = item.in_listed_block(self.blocks);
        let here = rays.ray(at);
        for (axis, [_, next]) in lattice.neighbors(at).into_iter().enumerate() {
            let live = at.is_marked(&self.has_next[axis].marks);
            let mut is_break =
                discontinuity_tests.worst_between(&here, &rays.ray(next), live).is_set();
            if thin_feature_tests.is_needed() {
                let (a, b) = (impact_parameters.get(at), impact_parameters.get(next));
                if let Some(step) = thin_feature_tests.max_impact_step {
                    is_break = is_break | thin_feature_tests.straddle_core(a, b, step);
                }
                if let Some(layer) = thin_feature_tests.layer {
                    is_break = is_break | thin_feature_tests.straddle_layer(layer, a, b);
                }
            }
            at.mark(&mut self.found[axis].marks, live & is_break);
        }
    }
}

/// The cells under the tents of some points.
pub fn root_cells(lattice: &Lattice, points: &PointSet) -> SoaBuffer<QuadtreeCell> {
    let homes = points.with_left().with_above();
    let (blocks, mut cells) =
        (homes.blocks(), SoaBuffer::with_capacity(homes.count() + BLOCK_SIZE));
    ListRootCells { lattice, roots: &homes, blocks: &blocks, cells: &mut cells }
        .launch(BLOCK_SIZE * blocks.len());
    cells
}

struct ListRootCells<'a> {
    lattice: &'a Lattice,
    roots: &'a PointSet,
    blocks: &'a [u32],
    cells: &'a mut SoaBuffer<QuadtreeCell>,
}

impl Kernel for ListRootCells<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let at = item.in_listed_block(self.blocks);
        let (root_slot, point) = (at.index(), self.lattice.point(at.index()));
        let slot =
            inlined!(|step: [f64; 2]| self.lattice.slot(point + Vector::splat(root_slot, step)));
        let corner_slots = [root_slot, slot([1.0, 0.0]), slot([0.0, 1.0]), slot([1.0, 1.0])];
        let cell = QuadtreeCell {
            root_slot,
            corner: ImagePoint::from_coarse(point),
            side: root_slot.one(),
            corner_slots,
        };
        self.cells.push(root_slot, at.is_marked(&self.roots.marks), cell);
    }
}

impl<V: Real> QuadtreeCell<V> {
    /// The place that is these parts of the way across it and down it.
    #[inline(always)]
    pub fn position_at(&self, parts: Vector<V, 2>) -> ImagePoint<V> {
        self.corner.offset_by(parts * self.side)
    }

    /// Queues its quarters, and asks for the rays that they add.
    #[inline(always)]
    pub fn subdivide(
        &self,
        mask: V::Mask,
        quarters: &mut SoaBuffer<QuadtreeCell>,
        more: &mut RayBatch,
    ) {
        let place = inlined!(|index: usize| self.position_at(Vector::splat(
            self.side,
            [index % 3, index / 3].map(|at| at as f64 / 2.0)
        )));
        let [a, b, c, d] = self.corner_slots;
        let mut rays = [a, a, b, a, a, a, c, a, d];
        for index in [1, 3, 4, 5, 7] {
            rays[index] = more.request(mask, place(index));
        }
        for first in [0, 1, 3, 4] {
            let corner_slots = [rays[first], rays[first + 1], rays[first + 3], rays[first + 4]];
            quarters.push(
                self.side,
                mask,
                QuadtreeCell {
                    root_slot: self.root_slot,
                    corner: place(first),
                    side: self.side * 0.5,
                    corner_slots,
                },
            );
        }
    }
}

/// What a cell's corners show of the map within it.
pub struct CellAnalysis<'a, V: Real> {
    pub corners: [TracedRay<'a, V, Index<V>>; 4],
    /// How strongly it changes across the cell and down it, in any unit.
    pub contrasts: Vector<V, 2>,
    pub must_subdivide: V::Mask,
}

impl<'a, V: Real> CellAnalysis<'a, V> {
    #[inline(always)]
    pub fn new(cell: &QuadtreeCell<V>, grid: &'a RayGrid, live: V::Mask) -> Self {
        let ray = inlined!(|corner: usize| grid.rays.ray(Index(cell.corner_slots[corner])));
        let corners = [ray(0), ray(1), ray(2), ray(3)];
        let (mut contrasts, has_crossed_lines) = Self::contrasts_and_crossing(&corners, grid, live);
        let is_quick = cell.side.splat((grid.lattice.sampling == Sampling::Quick).into()).is_set();
        let mut is_crossing = has_crossed_lines & !is_quick;
        let mut must_subdivide = live & !live;

        if grid.thin_feature_tests.is_needed() {
            let bearing = inlined!(|corner: usize| grid
                .impact_parameters
                .get(Index(cell.corner_slots[corner])));
            let bearings: [ImpactParameters<V>; 4] =
                [bearing(0), bearing(1), bearing(2), bearing(3)];
            let smallest = if grid.optics.outer_radius() > 0.0 {
                MIN_SIDE_WITH_MATTER
            } else {
                MIN_SIDE_WITHOUT_MATTER
            };
            // The photon ring, or the sky that is wound up beside it.
            let has_ring = (discontinuity::sky_discontinuity(&corners[0], &corners[3])
                + discontinuity::sky_discontinuity(&corners[1], &corners[2]))
            .is_set();
            for [from, to] in SIDES {
                let (a, b) = (bearings[from], bearings[to]);
                if let Some(step) = grid.thin_feature_tests.max_impact_step {
                    must_subdivide = must_subdivide
                        | cell.side.above(smallest)
                            & grid.thin_feature_tests.straddle_core(a, b, step);
                }
                if let Some(layer) = grid.thin_feature_tests.layer {
                    let is_on_layer = grid.thin_feature_tests.straddle_layer(layer, a, b);
                    is_crossing = is_crossing | is_on_layer & has_ring;
                    if from == 0 {
                        // The rays on both sides of a layer may be just alike, and it must still be scanned across.
                        let tilt = inlined!(|corner: usize| (bearings[corner].impact[0]
                            - a.impact[0])
                            .abs());
                        contrasts = Vector([tilt(1), tilt(2)]).if_else(is_on_layer, contrasts);
                    }
                }
            }
        }
        must_subdivide = must_subdivide | cell.side.above(MIN_SIDE_AT_CROSSING) & is_crossing;
        Self { corners, contrasts, must_subdivide }
    }

    /// The contrasts, and whether two images of the disk are lines in the cell of which one runs across and the
    /// other down.
    #[inline(always)]
    fn contrasts_and_crossing(
        corners: &[TracedRay<V, Index<V>>; 4],
        grid: &RayGrid,
        live: V::Mask,
    ) -> (Vector<V, 2>, V::Mask) {
        let zero = corners[0].end.hit_count.zero();
        let (mut contrasts, mut orders) = (Vector([zero; 2]), zero);
        for (side, [from, to]) in SIDES.into_iter().enumerate() {
            let (a, b) = (&corners[from], &corners[to]);
            let apart = (a.end.direction - b.end.direction).length();
            let on_sky = V::select(
                discontinuity::Discontinuity::ShadowEdge
                    .matches(discontinuity::sky_discontinuity(a, b)),
                zero + 2.0,
                apart,
            );
            contrasts[side / 2] =
                contrasts[side / 2] + on_sky + (a.end.hit_count - b.end.hit_count).abs();
            orders = orders.max(a.end.hit_count).max(b.end.hit_count);
        }

        // Of the images that are little more than lines: the least that each part of a unit slope is, and how
        // many run down and across.
        let (mut least, mut counts) = (Vector([zero.one(); 2]), Vector([zero; 2]));
        repeat!(for order in orders.zero_unless(live) => [contrasts, least, counts] {
            let hits = [corners[0].hit(order), corners[1].hit(order), corners[2].hit(order), corners[3].hit(order)];
            let radii @ [a, b, c, d] = [hits[0].hit.point.r, hits[1].hit.point.r, hits[2].hit.point.r, hits[3].hit.point.r];
            for (side, [from, to]) in SIDES.into_iter().enumerate() {
                let apart = (radii[from] - radii[to]).abs() / radii[from].max(radii[to]);
                contrasts[side / 2] = contrasts[side / 2] + apart.zero_unless(hits[from].exists & hits[to].exists);
            }
            if let Some(disk) = grid.discontinuity_tests.disk {
                let is_line = hits[0].exists & hits[1].exists & hits[2].exists & hits[3].exists
                    & undersamples(disk, a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
                let slope = Vector([(b - a + d - c).abs(), (c - a + d - b).abs()]).normalized();
                least = Vector([least[0].min(slope[0]), least[1].min(slope[1])]).if_else(is_line, least);
                let runs_down = slope[1].lt(slope[0]);
                counts = counts + Vector([V::flag(is_line & runs_down), V::flag(is_line & !runs_down)]);
            }
        });
        // Where two lines meet, the scans must run along neither.
        let all = contrasts.normalized();
        (Vector([all[0].min(least[0]), all[1].min(least[1])]), counts[0].min(counts[1]).is_set())
    }
}
