//! More rays where the map breaks.
//!
//! Edges, rings and the shadow's rim are all lines at the scale of a cell, so it is scanned across them,
//! and each scan is halved until the map is linear on every segment. A ring a hundredth of a pixel wide
//! costs a few dozen rays that way, where a square grid would need thousands.

use super::breaks::Break;
use super::cells::{self, Cell, Survey};
use super::grid::More;
use super::{Grid, Points, Sampling};
use crate::lanes::{Bundle, Index, Item, Kernel, Planes, Real, Vector, inlined, record, when};
use crate::trace::{Place, Tracer};

/// The width, in M, of the thinnest image of the disk that has any light to speak of.
const THINNEST_RING: f64 = 0.001;
/// The shortest segment that is halved for the sake of such an image, in sides of its cell, at the least and at the
/// most. Then the same for one of several moments, and in a picture that is moving.
const FINEST: [f64; 2] = [1.0 / 128.0, 1.0 / 32.0];
const FINEST_IF_SINGLE: [f64; 2] = [1.0 / 64.0, 1.0 / 16.0];
const FINEST_IF_QUICK: [f64; 2] = [1.0 / 8.0; 2];
/// The same for the other breaks, as multiples of that. The light changes less across them.
const FOR_SHADOW: f64 = 4.0;
const FOR_WALL: f64 = 8.0;
const FOR_SKY: f64 = 16.0;
/// The same for the sharp edge of a disk that is wider than a pixel, in sides of its cell. A segment knows how much of it is on the disk, but puts that light
/// at its own middle.
const FOR_EDGE: f64 = 0.25;
/// The same for a sliver, in sides of its cell.
const THINNEST_SLIVER: f64 = 1e-5;
/// A point has far fewer cells of one size around it than this, or than a large tile has slots. More are made only where a map draws the
/// hole out into a line, as at a pole, and scans serve there.
const MOST_CELLS: usize = 8192;
/// Across a cell whose sides span more than this on the sky, in radians, the sky has no slope to speak of.
const WIDEST_SKY: f64 = 0.5;

record! {
    /// A cell that is scanned.
    pub struct Scanned<V> {
        home: V,
        side: V,
        /// The slots of two corners that are a side apart, at right angles to the scans.
        abreast: [V; 2],
        /// The slopes of the direction on the sky, and a flag for whether it is linear across the cell.
        sky_slopes: [Vector<V>; 2],
        is_linear: V,
    }
}

record! {
    /// A part of a scan, between two rays.
    pub struct Segment<V> {
        /// The index of its cell, and the slots of its ends.
        cell: V,
        ends: [V; 2],
        middle: Place<V>,
        /// From one end to the other, in pixels to the right or down.
        span: Vector<V, 2>,
        /// Its length, and the shortest that is halved for an image of the disk, in sides of its cell.
        length: V,
        finest: V,
    }
}

pub struct Scans {
    pub cells: Planes<Scanned>,
    pub segments: Planes<Segment>,
    /// How many a cell has.
    pub lines: usize,
}

/// Scans the cells under some points, and adds the rays to the grid. There may be a `single` scan to a cell,
/// at this place across it.
pub fn scan(tracer: &Tracer, grid: &mut Grid, points: &Points, single: Option<f64>) -> Scans {
    let segments = if grid.lattice.sampling == Sampling::Quick { 1 } else { 2 };
    let (lines, offset) = single.map_or((segments, 0.5), |offset| (1, offset));
    let mut cells = cells::under(&grid.lattice, points);
    let room = cells.len() * lines * segments;
    let mut scans = Scans {
        cells: Planes::with_room(cells.len()),
        segments: Planes::with_room(2 * room),
        lines,
    };
    let mut open = Planes::with_room(room);

    while !cells.is_empty() {
        let (mut quarters, mut more) = (Planes::default(), grid.more());
        Divide {
            grid,
            cells: &cells,
            segments,
            offset,
            quarters: &mut quarters,
            scans: &mut scans,
            open: &mut open,
            more: &mut more,
        }
        .launch(cells.len());
        grid.add(tracer, more);
        cells = quarters;
    }
    let is_wide = grid.optics.disk.is_some_and(|disk| disk.width() > grid.optics.pixel_length());
    while !open.is_empty() {
        let (mut halves, mut more) = (Planes::default(), grid.more());
        Halve {
            grid,
            open: &open,
            for_edge: if lines > 1 && is_wide { FOR_EDGE } else { 1.0 },
            halves: &mut halves,
            done: &mut scans.segments,
            more: &mut more,
        }
        .launch(open.len());
        grid.add(tracer, more);
        open = halves;
    }
    scans
}

/// Quarters a cell, or else lays its scans.
struct Divide<'a> {
    grid: &'a Grid<'a>,
    cells: &'a Planes<Cell>,
    /// How many a scan starts with, and where it runs across its strip of the cell, from 0 to 1.
    segments: usize,
    offset: f64,
    quarters: &'a mut Planes<Cell>,
    scans: &'a mut Scans,
    open: &'a mut Planes<Segment>,
    more: &'a mut More,
}

impl Kernel for Divide<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let cell = self.cells.get(item);
        let survey = Survey::new(&cell, self.grid, item.exists);
        let most = MOST_CELLS.max(self.grid.lattice.slots());
        let has_room = (item.zero + self.cells.len() as f64).below(most as f64);
        let is_quartered = item.exists & has_room & survey.must_be_quartered;
        when!(is_quartered => { cell.quarter(is_quartered, self.quarters, self.more) });
        self.lay_scans(&cell, &survey, item.exists & !is_quartered);
    }
}

impl Divide<'_> {
    #[inline(always)]
    fn lay_scans<V: Real>(&mut self, cell: &Cell<V>, survey: &Survey<V>, mask: V::Mask) {
        let (zero, side) = (cell.side.zero(), cell.side);
        let runs_down = survey.contrasts[0].lt(survey.contrasts[1]);
        let (along, aside) = (V::flag(!runs_down), V::flag(runs_down));
        let (along, aside) = (Vector([along, aside]), Vector([aside, along]));

        let [a, b, c, d] = &survey.corners;
        let [ab, cd] = [b.end.direction - a.end.direction, d.end.direction - c.end.direction];
        let [ac, bd] = [c.end.direction - a.end.direction, d.end.direction - b.end.direction];
        let steps = [ab + cd, ac + bd].times(zero + 0.5);
        let is_linear = a.is_from_sky()
            & b.is_from_sky()
            & c.is_from_sky()
            & d.is_from_sky()
            & steps[0].squared().max(steps[1].squared()).below(WIDEST_SKY.powi(2));
        let scanned = Scanned {
            home: cell.home,
            side,
            abreast: [cell.rays[0], V::select(runs_down, cell.rays[1], cell.rays[2])],
            sky_slopes: steps.times(side.recip()),
            is_linear: V::flag(is_linear),
        };
        let index = self.scans.cells.push(zero, mask, scanned);

        // The rings have their widths in M, so a large picture needs less of its pixels' width.
        let ring = side.recip() * (THINNEST_RING / self.grid.optics.pixel_length());
        let [least, most] = match (self.grid.lattice.sampling, self.scans.lines) {
            (Sampling::Quick, _) => FINEST_IF_QUICK,
            (_, 1) => FINEST_IF_SINGLE,
            _ => FINEST,
        };
        let (length, lines) = (1.0 / self.segments as f64, self.scans.lines);
        for line in 0..lines {
            let start = aside * (zero + (line as f64 + self.offset) / lines as f64);
            let place =
                inlined!(|segments: f64| cell.place(start + along * (zero + segments * length)));
            let mut from = self.more.ask(mask, place(0.0));
            for segment in 0..self.segments {
                let to = self.more.ask(mask, place(segment as f64 + 1.0));
                let segment = Segment {
                    cell: index,
                    ends: [from, to],
                    middle: place(segment as f64 + 0.5),
                    span: along * (side * length),
                    length: zero + length,
                    finest: ring.within(least, most),
                };
                self.open.push(zero, mask, segment);
                from = to;
            }
        }
    }
}

/// Halves a segment on which the map breaks, unless it is short enough.
struct Halve<'a> {
    grid: &'a Grid<'a>,
    open: &'a Planes<Segment>,
    for_edge: f64,
    halves: &'a mut Planes<Segment>,
    done: &'a mut Planes<Segment>,
    more: &'a mut More,
}

impl Kernel for Halve<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let segment = self.open.get(item);
        let is_long = item.exists & self.shortest(&segment, item.exists).lt(segment.length);
        self.done.push(item.zero, item.exists & !is_long, segment);
        when!(is_long => {
            let middle = self.more.ask(is_long, segment.middle);
            let span = segment.span * (item.zero + 0.5);
            for (ends, way) in [([segment.ends[0], middle], -0.5), ([middle, segment.ends[1]], 0.5)] {
                let middle = segment.middle.moved(span * (item.zero + way));
                self.halves.push(item.zero, is_long, Segment { ends, middle, span, length: segment.length * 0.5, ..segment });
            }
        });
    }
}

impl Halve<'_> {
    /// The length down to which a segment like this is halved.
    #[inline(always)]
    fn shortest<V: Real>(
        &self,
        &Segment { ends: [a, b], finest, .. }: &Segment<V>,
        live: V::Mask,
    ) -> V {
        let Grid { optics, breakers, lookout, rays, bearings, .. } = self.grid;
        let mut worst = breakers.between(&rays.ray(Index(a)), &rays.ray(Index(b)), live);
        if let Some(layer) = lookout.layer {
            worst = worst.max(Break::Sliver.at(lookout.straddle_layer(
                layer,
                bearings.get(Index(a)),
                bearings.get(Index(b)),
            )));
        }
        let for_edge =
            if optics.volume.is_some() { finest * FOR_WALL } else { finest.splat(self.for_edge) };
        let mut shortest = finest.one();
        for (kind, length) in [
            (Break::Edge, for_edge),
            (Break::Sky, finest * FOR_SKY),
            (Break::Shadow, finest * FOR_SHADOW),
            (Break::Disk, finest),
            (Break::Sliver, finest.splat(THINNEST_SLIVER)),
        ] {
            shortest = V::select(kind.is(worst), length, shortest);
        }
        shortest
    }
}
