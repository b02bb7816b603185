//! Finds the pixels that need supersampling, and the quadtree cells in which their extra rays are placed.
//!
//! The *ray map* takes a point of the image to its ray's `hit`s on the equatorial plane, in order from the camera, and
//! to its `end` on the sky. A [`RayGrid`] samples it at a *lattice* of *points*, one for each pixel, which are stored
//! in *blocks* of 4 × 4. A ray's *slot* is its index in that grid. Its `optics` are the picture's geometry, with the
//! bounds of the disk and of any volume.
//!
//! A root cell is the square between the centers of four neighboring pixels, so a pixel's tent filter covers four of
//! them. Around a hole that is small in the picture, a cell is subdivided until each discontinuity of the ray map is
//! about a straight line across it. [`super::scans`] then samples it along *scan lines* that cross the discontinuity.
//!
//! Three features can be thinner than a pixel: the *core*, which is the hole and its nearest surroundings; a *layer*,
//! which is flat matter seen edge-on; and a *ring*, which is a higher-order lensed image of the disk.
//!
//! The code over `V` handles one item per SIMD lane; see [`crate::kernel`]. `live` masks the lanes in use, and `is_set`
//! tests for a nonzero flag or code. `repeat!` is a masked loop that assigns the listed variables.

use super::discontinuity::{Discontinuity, sky_discontinuity, undersamples};
use super::impact_parameters::ImpactParameters;
use crate::beams::primary::grid::RayBatch;
use crate::beams::{Lattice, PointSet, RayGrid, Sampling};
use crate::kernel::{
    BLOCK_SIZE, Bundle as _, Index, Item, Kernel, Real, SoaBuffer, Vector, inlined, record, repeat,
};
use crate::trace::{ImagePoint, TracedRay};

/// The side, in pixels, down to which cells around the hole are subdivided if there is emitting matter.
const MIN_SIDE_WITH_MATTER: f64 = 1e-9;
/// The least side for a hole without matter. Its shadow can only take light away, so a tiny one does not matter.
const MIN_SIDE_WITHOUT_MATTER: f64 = 1e-2;
/// The side, in pixels, down to which a cell is subdivided where a thin ring crosses an edge-on layer or another ring.
/// No one direction of scanning serves both lines there.
const MIN_SIDE_AT_CROSSING: f64 = 1.0 / 8.0;

/// The pairs of corners at the ends of a cell's top, bottom, left and right sides.
const SIDES: [[usize; 2]; 4] = [[0, 1], [2, 3], [0, 2], [1, 3]];

record! {
    /// A square of the image, with a ray at each corner.
    pub struct QuadtreeCell<V> {
        /// The slot at the top left corner of the root cell that this one is part of.
        root_slot: V,
        /// The top left corner, in pixels from the lattice's origin.
        corner: ImagePoint<V>,
        /// In pixels.
        side: V,
        /// The slots of the rays at the top left, top right, bottom left and bottom right corners.
        corner_slots: [V; 4],
    }
}

/// The grid's points that have a discontinuity between them and their right neighbor, and those that have one between
/// them and their neighbor below.
pub fn find_discontinuities(grid: &RayGrid) -> [PointSet; 2] {
    // Points in `continuous` need no test, but that set takes account only of a disk that is a surface, and the sky.
    let must_test_all = grid.thin_feature_tests.is_needed() || grid.optics.volume.is_some();
    let blocks = if must_test_all {
        grid.points.blocks()
    } else {
        (&grid.points - &grid.continuous).blocks()
    };
    let mut found = [(); 2].map(|()| PointSet::empty(&grid.lattice));
    let without_rays = &PointSet::all(&grid.lattice) - &grid.points;
    // `with_left` adds each member's left neighbor to a set, and likewise for the other directions.
    let has_next =
        [&grid.points - &without_rays.with_left(), &grid.points - &without_rays.with_above()];
    FindDiscontinuities { grid, blocks: &blocks, has_next: &has_next, found: &mut found }
        .launch(BLOCK_SIZE * blocks.len());
    found
}

/// The points with a discontinuity under their tent filter. Each one between two neighbors marks the six corners of
/// the two root cells that share that side.
pub fn points_to_supersample(grid: &RayGrid) -> PointSet {
    let [across, down] = find_discontinuities(grid);
    &across.with_right().with_above().with_below() | &down.with_below().with_left().with_right()
}

/// Tests each point of `blocks` against its neighbors to the right and below, and marks it in `found`.
struct FindDiscontinuities<'a> {
    grid: &'a RayGrid<'a>,
    blocks: &'a [u32],
    /// For each of the two axes, the points whose next neighbor along it has a ray.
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
        // A launch has one item for each slot of the listed blocks.
        let slot = item.in_listed_block(self.blocks);
        let ray = rays.ray(slot);
        for (axis, [_, next]) in lattice.neighbors(slot).into_iter().enumerate() {
            let live = slot.is_marked(&self.has_next[axis].marks);
            let mut is_discontinuous =
                discontinuity_tests.worst_between(&ray, &rays.ray(next), live).is_set();
            if thin_feature_tests.is_needed() {
                let (a, b) = (impact_parameters.get(slot), impact_parameters.get(next));
                if let Some(step) = thin_feature_tests.max_impact_step {
                    is_discontinuous =
                        is_discontinuous | thin_feature_tests.straddle_core(a, b, step);
                }
                if let Some(layer) = thin_feature_tests.layer {
                    is_discontinuous =
                        is_discontinuous | thin_feature_tests.straddle_layer(layer, a, b);
                }
            }
            slot.mark(&mut self.found[axis].marks, live & is_discontinuous);
        }
    }
}

/// The root cells under the tent filters of `points`.
pub fn root_cells(lattice: &Lattice, points: &PointSet) -> SoaBuffer<QuadtreeCell> {
    let roots = points.with_left().with_above();
    let (blocks, mut cells) =
        (roots.blocks(), SoaBuffer::with_capacity(roots.count() + BLOCK_SIZE));
    ListRootCells { lattice, roots: &roots, blocks: &blocks, cells: &mut cells }
        .launch(BLOCK_SIZE * blocks.len());
    cells
}

/// Queues the root cell whose top left corner is each point of `roots`.
struct ListRootCells<'a> {
    lattice: &'a Lattice,
    roots: &'a PointSet,
    blocks: &'a [u32],
    cells: &'a mut SoaBuffer<QuadtreeCell>,
}

impl Kernel for ListRootCells<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let root = item.in_listed_block(self.blocks);
        let (root_slot, point) = (root.index(), self.lattice.point(root.index()));
        let slot =
            inlined!(|step: [f64; 2]| self.lattice.slot(point + Vector::splat(root_slot, step)));
        let corner_slots = [root_slot, slot([1.0, 0.0]), slot([0.0, 1.0]), slot([1.0, 1.0])];
        let cell = QuadtreeCell {
            root_slot,
            // A whole number of pixels needs only the coarse one of an image point's two `f32` parts.
            corner: ImagePoint::from_coarse(point),
            side: root_slot.one(),
            corner_slots,
        };
        self.cells.push(root_slot, root.is_marked(&self.roots.marks), cell);
    }
}

impl<V: Real> QuadtreeCell<V> {
    /// The image point at these fractions of the cell's side from its top left corner.
    #[inline(always)]
    pub fn position_at(&self, fractions: Vector<V, 2>) -> ImagePoint<V> {
        self.corner.offset_by(fractions * self.side)
    }

    /// Queues the cell's four children, and adds their five new rays to the `batch` to be traced.
    #[inline(always)]
    pub fn subdivide(
        &self,
        mask: V::Mask,
        children: &mut SoaBuffer<QuadtreeCell>,
        batch: &mut RayBatch,
    ) {
        // The children's corners are a 3 × 3 grid, numbered row by row. The cell's own corners are 0, 2, 6 and 8.
        let position = inlined!(|index: usize| self.position_at(Vector::splat(
            self.side,
            [index % 3, index / 3].map(|at| at as f64 / 2.0)
        )));
        let [a, b, c, d] = self.corner_slots;
        let mut slots = [a, a, b, a, a, a, c, a, d];
        for index in [1, 3, 4, 5, 7] {
            slots[index] = batch.request(mask, position(index));
        }
        for first in [0, 1, 3, 4] {
            let corner_slots = [slots[first], slots[first + 1], slots[first + 3], slots[first + 4]];
            children.push(
                self.side,
                mask,
                QuadtreeCell {
                    root_slot: self.root_slot,
                    corner: position(first),
                    side: self.side * 0.5,
                    corner_slots,
                },
            );
        }
    }
}

/// What the rays at a cell's corners show of the ray map within it.
pub struct CellAnalysis<'a, V: Real> {
    pub corners: [TracedRay<'a, V, Index<V>>; 4],
    /// How strongly the map changes from left to right, and from top to bottom. Only their ratio has a meaning: scan
    /// lines run along the axis with more contrast.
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
            let parameters_at = inlined!(|corner: usize| grid
                .impact_parameters
                .get(Index(cell.corner_slots[corner])));
            let parameters: [ImpactParameters<V>; 4] =
                [parameters_at(0), parameters_at(1), parameters_at(2), parameters_at(3)];
            let has_matter = grid.optics.outer_radius() > 0.0;
            let min_side = if has_matter { MIN_SIDE_WITH_MATTER } else { MIN_SIDE_WITHOUT_MATTER };
            // A discontinuity of the sky along either diagonal shows the photon ring, or the strong lensing beside it.
            let has_ring = (sky_discontinuity(&corners[0], &corners[3])
                + sky_discontinuity(&corners[1], &corners[2]))
            .is_set();
            for [from, to] in SIDES {
                let (a, b) = (parameters[from], parameters[to]);
                if let Some(step) = grid.thin_feature_tests.max_impact_step {
                    must_subdivide = must_subdivide
                        | cell.side.above(min_side)
                            & grid.thin_feature_tests.straddle_core(a, b, step);
                }
                if let Some(layer) = grid.thin_feature_tests.layer {
                    let is_on_layer = grid.thin_feature_tests.straddle_layer(layer, a, b);
                    is_crossing = is_crossing | is_on_layer & has_ring;
                    if from == 0 {
                        // Rays on the two sides of a layer may hit just the same things, and the scan must still cross
                        // the layer. So the change of `impact[0]`, which measures the tilt of a ray's orbit to the
                        // equatorial plane, takes the place of the contrasts.
                        let tilt = inlined!(|corner: usize| (parameters[corner].impact[0]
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

    /// Returns the cell's contrasts, and whether it holds two images of the disk that are as thin as lines, of which
    /// one is nearer to horizontal and the other to vertical.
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
            let difference = (a.end.direction - b.end.direction).length();
            // The shadow's edge counts as 2, the greatest distance between unit vectors.
            let on_sky = V::select(
                Discontinuity::ShadowEdge.matches(sky_discontinuity(a, b)),
                zero + 2.0,
                difference,
            );
            contrasts[side / 2] =
                contrasts[side / 2] + on_sky + (a.end.hit_count - b.end.hit_count).abs();
            orders = orders.max(a.end.hit_count).max(b.end.hit_count);
        }

        // Over the images that are as thin as lines: the least of each component of the unit gradient of r, and how
        // many of the lines are nearer to vertical and to horizontal.
        let (mut min_gradient, mut line_counts) = (Vector([zero.one(); 2]), Vector([zero; 2]));
        repeat!(for order in orders.zero_unless(live) => [contrasts, min_gradient, line_counts] {
            let hits = [corners[0].hit(order), corners[1].hit(order), corners[2].hit(order), corners[3].hit(order)];
            let radii @ [a, b, c, d] = [hits[0].hit.point.r, hits[1].hit.point.r, hits[2].hit.point.r, hits[3].hit.point.r];
            for (side, [from, to]) in SIDES.into_iter().enumerate() {
                let difference = (radii[from] - radii[to]).abs() / radii[from].max(radii[to]);
                contrasts[side / 2] = contrasts[side / 2] + difference.zero_unless(hits[from].exists & hits[to].exists);
            }
            // `disk` is the disk's range of radii. An image is a line if the corners are too far apart to resolve that.
            if let Some(disk) = grid.discontinuity_tests.disk {
                let is_line = hits[0].exists & hits[1].exists & hits[2].exists & hits[3].exists
                    & undersamples(disk, a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
                let gradient = Vector([(b - a + d - c).abs(), (c - a + d - b).abs()]).normalized();
                min_gradient = Vector([min_gradient[0].min(gradient[0]), min_gradient[1].min(gradient[1])]).if_else(is_line, min_gradient);
                let runs_down = gradient[1].lt(gradient[0]);
                line_counts = line_counts + Vector([V::flag(is_line & runs_down), V::flag(is_line & !runs_down)]);
            }
        });
        // Scan lines must be parallel to none of those lines, so an axis counts only as far as it crosses them all.
        let overall = contrasts.normalized();
        (
            Vector([overall[0].min(min_gradient[0]), overall[1].min(min_gradient[1])]),
            line_counts[0].min(line_counts[1]).is_set(),
        )
    }
}
