//! Supersamples the cells that hold a discontinuity of the ray map, along scan lines that are bisected adaptively.
//!
//! At the scale of a [quadtree cell](super::cells), the disk's edges, its thin higher-order images (*rings*) and the
//! shadow's edge are all nearly straight lines. So one or two *scan lines* are laid across them, horizontally or
//! vertically, and each is bisected until every *interval* has no discontinuity, or is short enough. Each
//! interval then becomes a subpixel beam. A ring a hundredth of a pixel wide costs a few dozen rays in this way, where
//! a square grid would need thousands. The method and its thresholds are this project's own.
//!
//! The *ray map* takes a point of the image to its ray's hits on the disk and its `end` on the sky. A [`RayGrid`]
//! samples it at a *lattice* of one point for each pixel, and a ray's *slot* is its index in that grid. A *root cell*
//! is the square between four such points. A *beam* is a ray with a footprint and a weight. M is the hole's mass, as a
//! length, and `pixel_length` is a pixel's width at the hole, in M. A *batch* is a queue of rays to trace, whose
//! `request` adds one and returns its slot.
//!
//! The code over `V` handles one item per SIMD lane; see [`crate::kernel`]. A queue's `push` appends the masked lanes
//! and returns their indices; its first argument only selects the number type.

use super::cells::{self, CellAnalysis, QuadtreeCell};
use super::discontinuity::Discontinuity;
use crate::beams::primary::grid::RayBatch;
use crate::beams::{PointSet, RayGrid, Sampling};
use crate::kernel::{
    Bundle as _, Index, Item, Kernel, Real, SoaBuffer, Vector, inlined, record, when,
};
use crate::trace::{ImagePoint, Tracer};

/// The width, in M, of the thinnest image of the disk that carries noticeable light.
const MIN_RING_WIDTH: f64 = 0.001;
/// The bounds on [`ScanInterval::min_length`], in sides of the cell.
const MIN_LENGTH_RANGE: [f64; 2] = [1.0 / 128.0, 1.0 / 32.0];
/// The bounds with one scan line in each cell, as when motion blur averages several shutter intervals.
const MIN_LENGTH_RANGE_SINGLE_LINE: [f64; 2] = [1.0 / 64.0, 1.0 / 16.0];
/// The bounds for [`Sampling::Quick`], which is for a moving preview.
const MIN_LENGTH_RANGE_QUICK: [f64; 2] = [1.0 / 8.0; 2];
/// Bisection stops at these multiples of [`ScanInterval::min_length`] across the shadow's edge, the side wall at a
/// thick disk's rim, and a jump in the direction of escape. Radiance changes less across those than across a ring.
const SHADOW_LENGTH_FACTOR: f64 = 4.0;
const WALL_LENGTH_FACTOR: f64 = 8.0;
const SKY_LENGTH_FACTOR: f64 = 16.0;
/// The length, in sides of the cell, at which bisection stops across the sharp edge of a disk wider than a pixel. An
/// interval's coverage of the disk is computed, but its light is splatted at its own middle, so it must not be long.
const MIN_EDGE_LENGTH: f64 = 0.25;
/// The length, in sides of the cell, at which bisection stops across a [`Discontinuity::Sliver`]: a thin sheet of
/// matter, seen edge-on, that may lie between two rays and touch neither.
const MIN_SLIVER_LENGTH: f64 = 1e-5;
/// A level of the quadtree is not subdivided once it has this many cells, or as many as the lattice has slots if that
/// is more. A hole that is a point in the picture needs far fewer. The limit is reached only where a projection
/// stretches the hole into a line, as at a panorama's pole, and scan lines can resolve that.
const MAX_CELLS: usize = 8192;
/// The sky's direction does not count as linear across a cell whose sides span more than this many radians of it.
const MAX_LINEAR_SKY_SPAN: f64 = 0.5;

record! {
    /// A leaf of the quadtree, with what its intervals need for their footprints.
    pub struct ScannedCell<V> {
        /// The slot at the top left corner of its root cell.
        root_slot: V,
        /// In pixels.
        side: V,
        /// The slots of the two corners at the ends of a side that is perpendicular to the scan lines.
        transverse_slots: [V; 2],
        /// The change of the sky's direction for one pixel to the right and for one down, from the four corners.
        sky_differentials: [Vector<V>; 2],
        /// 1 if `sky_differentials` hold across the cell, and otherwise 0.
        is_sky_linear: V,
    }
}

record! {
    /// The part of a scan line between two adjacent rays.
    pub struct ScanInterval<V> {
        /// An index in [`Scans::cells`].
        cell: V,
        /// The slots of the rays at its left or top end, and at its other end.
        ends: [V; 2],
        middle: ImagePoint<V>,
        /// From the first end to the second, in pixels to the right and down. One component is 0.
        span: Vector<V, 2>,
        /// In sides of the cell.
        length: V,
        /// The length at which bisection stops across a ring ([`Discontinuity::DiskImage`]), in sides of the cell.
        min_length: V,
    }
}

/// The scanned cells of a tile (a rectangle of the picture), and the finished intervals of all their scan lines.
pub struct Scans {
    pub cells: SoaBuffer<ScannedCell>,
    pub intervals: SoaBuffer<ScanInterval>,
    /// Each scan line stands for a strip of its cell that is the cell's side over this number wide.
    pub lines_per_cell: usize,
}

/// Supersamples the cells under the pixel filters of `points`, and adds the new rays to the grid. With
/// `single_line_offset`, each cell gets only one scan line, at that fraction of the way across it.
pub fn scan_cells(
    tracer: &Tracer,
    grid: &mut RayGrid,
    points: &PointSet,
    single_line_offset: Option<f64>,
) -> Scans {
    let intervals_per_line = if grid.lattice.sampling == Sampling::Quick { 1 } else { 2 };
    let (lines_per_cell, line_offset) =
        single_line_offset.map_or((intervals_per_line, 0.5), |offset| (1, offset));
    let mut cells = cells::root_cells(&grid.lattice, points);
    let capacity = cells.len() * lines_per_cell * intervals_per_line;
    let mut scans = Scans {
        cells: SoaBuffer::with_capacity(cells.len()),
        intervals: SoaBuffer::with_capacity(2 * capacity),
        lines_per_cell,
    };
    let mut pending = SoaBuffer::with_capacity(capacity);

    // Each round handles one level of the quadtree, and each round of the next loop one level of bisection.
    while !cells.is_empty() {
        let (mut children, mut batch) = (SoaBuffer::default(), grid.new_batch());
        SubdivideCells {
            grid,
            cells: &cells,
            intervals_per_line,
            line_offset,
            children: &mut children,
            scans: &mut scans,
            pending: &mut pending,
            batch: &mut batch,
        }
        .launch(cells.len());
        grid.trace_batch(tracer, batch);
        cells = children;
    }
    let is_wide = grid.optics.disk.is_some_and(|disk| disk.width() > grid.optics.pixel_length());
    while !pending.is_empty() {
        let (mut halves, mut batch) = (SoaBuffer::default(), grid.new_batch());
        BisectIntervals {
            grid,
            pending: &pending,
            min_edge_length: if lines_per_cell > 1 && is_wide { MIN_EDGE_LENGTH } else { 1.0 },
            halves: &mut halves,
            done: &mut scans.intervals,
            batch: &mut batch,
        }
        .launch(pending.len());
        grid.trace_batch(tracer, batch);
        pending = halves;
    }
    scans
}

/// Subdivides each cell that needs it into `children`, and queues the first intervals of every other in `pending`.
struct SubdivideCells<'a> {
    grid: &'a RayGrid<'a>,
    cells: &'a SoaBuffer<QuadtreeCell>,
    /// How many intervals a scan line has before any bisection.
    intervals_per_line: usize,
    /// Where a scan line lies within its strip of the cell, from 0 to 1.
    line_offset: f64,
    children: &'a mut SoaBuffer<QuadtreeCell>,
    scans: &'a mut Scans,
    pending: &'a mut SoaBuffer<ScanInterval>,
    batch: &'a mut RayBatch,
}

impl Kernel for SubdivideCells<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let cell = self.cells.get(item);
        let analysis = CellAnalysis::new(&cell, self.grid, item.active);
        let max_cells = MAX_CELLS.max(self.grid.lattice.slot_count());
        let is_under_limit = (item.zero + self.cells.len() as f64).below(max_cells as f64);
        let is_subdivided = item.active & is_under_limit & analysis.must_subdivide;
        when!(is_subdivided => { cell.subdivide(is_subdivided, self.children, self.batch) });
        self.start_scan_lines(&cell, &analysis, item.active & !is_subdivided);
    }
}

impl SubdivideCells<'_> {
    /// Records a leaf, lays its scan lines along the axis with more contrast, and requests their first rays.
    #[inline(always)]
    fn start_scan_lines<V: Real>(
        &mut self,
        cell: &QuadtreeCell<V>,
        analysis: &CellAnalysis<V>,
        mask: V::Mask,
    ) {
        let (zero, side) = (cell.side.zero(), cell.side);
        // The lines run along the axis on which the cell's corners differ most.
        let runs_down = analysis.contrasts[0].lt(analysis.contrasts[1]);
        let (along, transverse) = (V::flag(!runs_down), V::flag(runs_down));
        let (along, transverse) = (Vector([along, transverse]), Vector([transverse, along]));

        // The top left, top right, bottom left and bottom right corners.
        let [a, b, c, d] = &analysis.corners;
        let [ab, cd] = [b.end.direction - a.end.direction, d.end.direction - c.end.direction];
        let [ac, bd] = [c.end.direction - a.end.direction, d.end.direction - b.end.direction];
        let steps = [ab + cd, ac + bd].scaled(zero + 0.5);
        let is_linear = a.is_from_sky()
            & b.is_from_sky()
            & c.is_from_sky()
            & d.is_from_sky()
            & steps[0]
                .length_squared()
                .max(steps[1].length_squared())
                .below(MAX_LINEAR_SKY_SPAN.powi(2));
        let scanned = ScannedCell {
            root_slot: cell.root_slot,
            side,
            transverse_slots: [
                cell.corner_slots[0],
                V::select(runs_down, cell.corner_slots[1], cell.corner_slots[2]),
            ],
            sky_differentials: steps.scaled(side.recip()),
            is_sky_linear: V::flag(is_linear),
        };
        let index = self.scans.cells.push(zero, mask, scanned);

        // The thinnest ring's width in sides of the cell. It is fixed in M, so a larger picture needs fewer bisections.
        let ring_width = side.recip() * (MIN_RING_WIDTH / self.grid.optics.pixel_length());
        let [low, high] = match (self.grid.lattice.sampling, self.scans.lines_per_cell) {
            (Sampling::Quick, _) => MIN_LENGTH_RANGE_QUICK,
            (_, 1) => MIN_LENGTH_RANGE_SINGLE_LINE,
            _ => MIN_LENGTH_RANGE,
        };
        let (length, lines) = (1.0 / self.intervals_per_line as f64, self.scans.lines_per_cell);
        for line in 0..lines {
            let start = transverse * (zero + (line as f64 + self.line_offset) / lines as f64);
            let position = inlined!(
                |intervals: f64| cell.position_at(start + along * (zero + intervals * length))
            );
            let mut from = self.batch.request(mask, position(0.0));
            for interval in 0..self.intervals_per_line {
                let to = self.batch.request(mask, position(interval as f64 + 1.0));
                let interval = ScanInterval {
                    cell: index,
                    ends: [from, to],
                    middle: position(interval as f64 + 0.5),
                    span: along * (side * length),
                    length: zero + length,
                    min_length: ring_width.clamped(low, high),
                };
                self.pending.push(zero, mask, interval);
                from = to;
            }
        }
    }
}

/// Splits each `pending` interval into two `halves` if it spans a discontinuity and is too long for that kind. It moves
/// the others to `done`.
struct BisectIntervals<'a> {
    grid: &'a RayGrid<'a>,
    pending: &'a SoaBuffer<ScanInterval>,
    /// The length at which bisection stops across a thin disk's edge, in sides of the cell.
    min_edge_length: f64,
    halves: &'a mut SoaBuffer<ScanInterval>,
    done: &'a mut SoaBuffer<ScanInterval>,
    batch: &'a mut RayBatch,
}

impl Kernel for BisectIntervals<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let interval = self.pending.get(item);
        let is_long = item.active & self.target_length(&interval, item.active).lt(interval.length);
        self.done.push(item.zero, item.active & !is_long, interval);
        when!(is_long => {
            let middle = self.batch.request(is_long, interval.middle);
            let span = interval.span * (item.zero + 0.5);
            for (ends, sign) in [([interval.ends[0], middle], -0.5), ([middle, interval.ends[1]], 0.5)] {
                let middle = interval.middle.offset_by(span * (item.zero + sign));
                self.halves.push(item.zero, is_long, ScanInterval { ends, middle, span, length: interval.length * 0.5, ..interval });
            }
        });
    }
}

impl BisectIntervals<'_> {
    /// The length, in sides of the cell, at which bisection stops for the worst discontinuity between an interval's
    /// ends. It is 1 if there is none.
    #[inline(always)]
    fn target_length<V: Real>(
        &self,
        &ScanInterval { ends: [a, b], min_length, .. }: &ScanInterval<V>,
        live: V::Mask,
    ) -> V {
        let RayGrid {
            optics,
            discontinuity_tests,
            thin_feature_tests,
            rays,
            impact_parameters,
            ..
        } = self.grid;
        // `worst` is the number of a `Discontinuity`. The higher it is, the more rays that kind needs.
        let mut worst =
            discontinuity_tests.worst_between(&rays.ray(Index(a)), &rays.ray(Index(b)), live);
        if let Some(layer) = thin_feature_tests.layer {
            worst = worst.max(Discontinuity::Sliver.code_where(thin_feature_tests.straddle_layer(
                layer,
                impact_parameters.get(Index(a)),
                impact_parameters.get(Index(b)),
            )));
        }
        let edge_length = if optics.volume.is_some() {
            min_length * WALL_LENGTH_FACTOR
        } else {
            min_length.splat(self.min_edge_length)
        };
        let mut target = min_length.one();
        for (kind, length) in [
            (Discontinuity::DiskEdge, edge_length),
            (Discontinuity::SkyJump, min_length * SKY_LENGTH_FACTOR),
            (Discontinuity::ShadowEdge, min_length * SHADOW_LENGTH_FACTOR),
            (Discontinuity::DiskImage, min_length),
            (Discontinuity::Sliver, min_length.splat(MIN_SLIVER_LENGTH)),
        ] {
            target = V::select(kind.matches(worst), length, target);
        }
        target
    }
}
