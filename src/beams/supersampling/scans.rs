//! More rays where the map breaks.
//!
//! Edges, rings and the shadow's rim are all lines at the scale of a cell, so it is scanned across them,
//! and each scan is halved until the map is linear on every segment. A ring a hundredth of a pixel wide
//! costs a few dozen rays that way, where a square grid would need thousands.

use super::cells::{self, CellAnalysis, QuadtreeCell};
use super::discontinuity::Discontinuity;
use crate::beams::primary::grid::RayBatch;
use crate::beams::{PointSet, RayGrid, Sampling};
use crate::kernel::{Bundle, Index, Item, Kernel, Real, SoaBuffer, Vector, inlined, record, when};
use crate::trace::{ImagePoint, Tracer};

/// The width, in M, of the thinnest image of the disk that has any light to speak of.
const MIN_RING_WIDTH: f64 = 0.001;
/// The shortest segment that is halved for the sake of such an image, in sides of its cell, at the least and at the
/// most. Then the same for one of several moments, and in a picture that is moving.
const MIN_LENGTH_RANGE: [f64; 2] = [1.0 / 128.0, 1.0 / 32.0];
const MIN_LENGTH_RANGE_SINGLE_LINE: [f64; 2] = [1.0 / 64.0, 1.0 / 16.0];
const MIN_LENGTH_RANGE_QUICK: [f64; 2] = [1.0 / 8.0; 2];
/// The same for the other breaks, as multiples of that. The light changes less across them.
const SHADOW_LENGTH_FACTOR: f64 = 4.0;
const WALL_LENGTH_FACTOR: f64 = 8.0;
const SKY_LENGTH_FACTOR: f64 = 16.0;
/// The same for the sharp edge of a disk that is wider than a pixel, in sides of its cell. A segment knows how much of it is on the disk, but puts that light
/// at its own middle.
const MIN_EDGE_LENGTH: f64 = 0.25;
/// The same for a sliver, in sides of its cell.
const MIN_SLIVER_LENGTH: f64 = 1e-5;
/// A point has far fewer cells of one size around it than this, or than a large tile has slots. More are made only where a map draws the
/// hole out into a line, as at a pole, and scans serve there.
const MAX_CELLS: usize = 8192;
/// Across a cell whose sides span more than this on the sky, in radians, the sky has no slope to speak of.
const MAX_LINEAR_SKY_SPAN: f64 = 0.5;

record! {
    /// A cell that is scanned.
    pub struct ScannedCell<V> {
        root_slot: V,
        side: V,
        /// The slots of two corners that are a side apart, at right angles to the scans.
        transverse_slots: [V; 2],
        /// The slopes of the direction on the sky, and a flag for whether it is linear across the cell.
        sky_differentials: [Vector<V>; 2],
        is_sky_linear: V,
    }
}

record! {
    /// A part of a scan, between two rays.
    pub struct ScanInterval<V> {
        /// The index of its cell, and the slots of its ends.
        cell: V,
        ends: [V; 2],
        middle: ImagePoint<V>,
        /// From one end to the other, in pixels to the right or down.
        span: Vector<V, 2>,
        /// Its length, and the shortest that is halved for an image of the disk, in sides of its cell.
        length: V,
        min_length: V,
    }
}

pub struct Scans {
    pub cells: SoaBuffer<ScannedCell>,
    pub intervals: SoaBuffer<ScanInterval>,
    /// How many a cell has.
    pub lines_per_cell: usize,
}

/// Scans the cells under some points, and adds the rays to the grid. There may be a `single` scan to a cell,
/// at this place across it.
pub fn scan_cells(
    tracer: &Tracer,
    grid: &mut RayGrid,
    points: &PointSet,
    single: Option<f64>,
) -> Scans {
    let intervals_per_line = if grid.lattice.sampling == Sampling::Quick { 1 } else { 2 };
    let (lines_per_cell, line_offset) =
        single.map_or((intervals_per_line, 0.5), |offset| (1, offset));
    let mut cells = cells::root_cells(&grid.lattice, points);
    let room = cells.len() * lines_per_cell * intervals_per_line;
    let mut scans = Scans {
        cells: SoaBuffer::with_capacity(cells.len()),
        intervals: SoaBuffer::with_capacity(2 * room),
        lines_per_cell,
    };
    let mut open = SoaBuffer::with_capacity(room);

    while !cells.is_empty() {
        let (mut quarters, mut more) = (SoaBuffer::default(), grid.new_batch());
        SubdivideCells {
            grid,
            cells: &cells,
            intervals_per_line,
            line_offset,
            children: &mut quarters,
            scans: &mut scans,
            pending: &mut open,
            batch: &mut more,
        }
        .launch(cells.len());
        grid.trace_batch(tracer, more);
        cells = quarters;
    }
    let is_wide = grid.optics.disk.is_some_and(|disk| disk.width() > grid.optics.pixel_length());
    while !open.is_empty() {
        let (mut halves, mut more) = (SoaBuffer::default(), grid.new_batch());
        BisectIntervals {
            grid,
            pending: &open,
            min_edge_length: if lines_per_cell > 1 && is_wide { MIN_EDGE_LENGTH } else { 1.0 },
            halves: &mut halves,
            done: &mut scans.intervals,
            batch: &mut more,
        }
        .launch(open.len());
        grid.trace_batch(tracer, more);
        open = halves;
    }
    scans
}

/// Quarters a cell, or else lays its scans.
struct SubdivideCells<'a> {
    grid: &'a RayGrid<'a>,
    cells: &'a SoaBuffer<QuadtreeCell>,
    /// How many a scan starts with, and where it runs across its strip of the cell, from 0 to 1.
    intervals_per_line: usize,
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
        let survey = CellAnalysis::new(&cell, self.grid, item.active);
        let most = MAX_CELLS.max(self.grid.lattice.slot_count());
        let has_room = (item.zero + self.cells.len() as f64).below(most as f64);
        let is_quartered = item.active & has_room & survey.must_subdivide;
        when!(is_quartered => { cell.subdivide(is_quartered, self.children, self.batch) });
        self.start_scan_lines(&cell, &survey, item.active & !is_quartered);
    }
}

impl SubdivideCells<'_> {
    #[inline(always)]
    fn start_scan_lines<V: Real>(
        &mut self,
        cell: &QuadtreeCell<V>,
        survey: &CellAnalysis<V>,
        mask: V::Mask,
    ) {
        let (zero, side) = (cell.side.zero(), cell.side);
        let runs_down = survey.contrasts[0].lt(survey.contrasts[1]);
        let (along, aside) = (V::flag(!runs_down), V::flag(runs_down));
        let (along, aside) = (Vector([along, aside]), Vector([aside, along]));

        let [a, b, c, d] = &survey.corners;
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

        // The rings have their widths in M, so a large picture needs less of its pixels' width.
        let ring = side.recip() * (MIN_RING_WIDTH / self.grid.optics.pixel_length());
        let [least, most] = match (self.grid.lattice.sampling, self.scans.lines_per_cell) {
            (Sampling::Quick, _) => MIN_LENGTH_RANGE_QUICK,
            (_, 1) => MIN_LENGTH_RANGE_SINGLE_LINE,
            _ => MIN_LENGTH_RANGE,
        };
        let (length, lines) = (1.0 / self.intervals_per_line as f64, self.scans.lines_per_cell);
        for line in 0..lines {
            let start = aside * (zero + (line as f64 + self.line_offset) / lines as f64);
            let place = inlined!(
                |segments: f64| cell.position_at(start + along * (zero + segments * length))
            );
            let mut from = self.batch.request(mask, place(0.0));
            for segment in 0..self.intervals_per_line {
                let to = self.batch.request(mask, place(segment as f64 + 1.0));
                let segment = ScanInterval {
                    cell: index,
                    ends: [from, to],
                    middle: place(segment as f64 + 0.5),
                    span: along * (side * length),
                    length: zero + length,
                    min_length: ring.clamped(least, most),
                };
                self.pending.push(zero, mask, segment);
                from = to;
            }
        }
    }
}

/// Halves a segment on which the map breaks, unless it is short enough.
struct BisectIntervals<'a> {
    grid: &'a RayGrid<'a>,
    pending: &'a SoaBuffer<ScanInterval>,
    min_edge_length: f64,
    halves: &'a mut SoaBuffer<ScanInterval>,
    done: &'a mut SoaBuffer<ScanInterval>,
    batch: &'a mut RayBatch,
}

impl Kernel for BisectIntervals<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let segment = self.pending.get(item);
        let is_long = item.active & self.target_length(&segment, item.active).lt(segment.length);
        self.done.push(item.zero, item.active & !is_long, segment);
        when!(is_long => {
            let middle = self.batch.request(is_long, segment.middle);
            let span = segment.span * (item.zero + 0.5);
            for (ends, way) in [([segment.ends[0], middle], -0.5), ([middle, segment.ends[1]], 0.5)] {
                let middle = segment.middle.offset_by(span * (item.zero + way));
                self.halves.push(item.zero, is_long, ScanInterval { ends, middle, span, length: segment.length * 0.5, ..segment });
            }
        });
    }
}

impl BisectIntervals<'_> {
    /// The length down to which a segment like this is halved.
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
        let mut worst =
            discontinuity_tests.worst_between(&rays.ray(Index(a)), &rays.ray(Index(b)), live);
        if let Some(layer) = thin_feature_tests.layer {
            worst = worst.max(Discontinuity::Sliver.code_where(thin_feature_tests.straddle_layer(
                layer,
                impact_parameters.get(Index(a)),
                impact_parameters.get(Index(b)),
            )));
        }
        let for_edge = if optics.volume.is_some() {
            min_length * WALL_LENGTH_FACTOR
        } else {
            min_length.splat(self.min_edge_length)
        };
        let mut shortest = min_length.one();
        for (kind, length) in [
            (Discontinuity::DiskEdge, for_edge),
            (Discontinuity::SkyJump, min_length * SKY_LENGTH_FACTOR),
            (Discontinuity::ShadowEdge, min_length * SHADOW_LENGTH_FACTOR),
            (Discontinuity::DiskImage, min_length),
            (Discontinuity::Sliver, min_length.splat(MIN_SLIVER_LENGTH)),
        ] {
            shortest = V::select(kind.matches(worst), length, shortest);
        }
        shortest
    }
}
