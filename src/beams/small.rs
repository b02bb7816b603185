//! The small beam that each segment of a scan stands for.

use super::Grid;
use super::breaks::{are_close, step, turn};
use super::scans::{Scanned, Scans};
use super::tile::{Beam, Behind, Builder, SkyPatch};
use crate::lanes::{Bundle, Index, Item, Kernel, Real, Vector, repeat, when};
use crate::matter::{Annulus, Contact, Hit, Patch};
use crate::raster::PIXEL_SPREAD;
use crate::trace::{Nth, Traced};

/// Hits that are more than this many radians apart have no line on the disk between them.
const WIDEST_TURN: f64 = 1.5;
/// Beside the shadow the sky is stretched along the scan by at least the first of these, in radians to a pixel, and
/// across it by about the second.
pub const WOUND_SLOPES: [f64; 2] = [0.5, 0.02];

/// Adds a beam for each segment, from the index `first` on.
pub fn add_small_beams(grid: &Grid, scans: &Scans, first: usize, builder: &mut Builder) {
    SmallBeams { grid, scans, first, builder }.launch(scans.segments.len());
}

struct SmallBeams<'a, 'b> {
    grid: &'a Grid<'a>,
    scans: &'a Scans,
    first: usize,
    builder: &'a mut Builder<'b>,
}

impl Kernel for SmallBeams<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (zero, rays, per_line) = (item.zero, &self.grid.rays, 1.0 / self.scans.lines as f64);
        let segment = self.scans.segments.get(item);
        let cell = self.scans.cells.get(Index(segment.cell));
        let (a, b) = (rays.ray(Index(segment.ends[0])), rays.ray(Index(segment.ends[1])));
        let runs_down = segment.span[1].above(0.0);
        let (length, width) = (segment.span[0] + segment.span[1], cell.side * per_line);
        let mut beam = Beam {
            place: segment.middle.rounded(),
            share: (length * width).only(item.exists),
            spread: Vector([width, length]).or_else(runs_down, Vector([length, width]))
                * (zero + PIXEL_SPREAD),
            patch: zero,
            sky: sky_patch(&cell, [&a, &b], length, runs_down),
        };
        beam.sky.shift = beam.sky.shift.only(item.exists);

        // The segments of a cell take turns, along each scan and then across them.
        let home = self.grid.lattice.point(cell.home);
        let Vector([right, down]) = segment.middle.coarse - home + segment.middle.fine;
        let [along, across] = [down, right].or_else(runs_down, [right, down]);
        let turn = (along / length).floor() + (across / width).floor() * 2.0;
        let stagger = self.grid.lattice.stagger(home, turn.within(0.0, 1e6));
        let builder = &mut *self.builder;
        let mut behind = Behind::nothing(zero);
        let orders = a.end.hits.max(b.end.hits) + f64::from(builder.has_veils());
        repeat!(for back in orders.only(item.exists) => [behind] {
            let order = orders - back - 1.0;
            if let Some(sheet) = builder.sheet {
                let (middle, coverage, along) = cover(sheet, a.hit(order), b.hit(order));
                let is_on = item.exists & middle.exists;
                when!(is_on => [behind] {
                    let (left, right) = (rays.ray(Index(cell.abreast[0])).hit(order), rays.ray(Index(cell.abreast[1])).hit(order));
                    let aside = step(left.hit.at, right.hit.at).or_else(are_close(left, right), Contact::filled(zero));
                    let patch = Patch {
                        hit: middle.hit,
                        coverage,
                        axes: [along, aside.times(zero + per_line)].times(zero + PIXEL_SPREAD),
                        share: beam.share,
                        longest: beam.longest(),
                        stagger,
                    };
                    let mut drift = Contact::filled(zero);
                    if let Some(sweep) = builder.sweep {
                        drift = sweep.on_surface(Index(cell.home), order, middle);
                    }
                    behind = builder.add_patch(is_on, patch, drift, behind);
                });
            }
            if builder.has_veils() {
                behind.veil = a.veil(order).mix(b.veil(order), zero + 0.5).over(behind.veil);
            }
        });
        let drift = match builder.sweep {
            Some(sweep) => sweep.on_sky(Index(cell.home)),
            None => Vector::filled(zero),
        };
        builder.add_beam(item.moved(self.first as isize), beam, drift, behind);
    }
}

/// The middle of the part of a segment that is on one image of a sheet, how much of the segment that part is, and
/// the change across it.
#[inline(always)]
pub fn cover<V: Real>(sheet: Annulus, a: Nth<V>, b: Nth<V>) -> (Nth<V>, V, Contact<V>) {
    let (from, zero) = (a.hit.at, a.hit.surface.zero());
    let (first_is_on, last_is_on) =
        (a.exists & sheet.holds(from.r), b.exists & sheet.holds(b.hit.at.r));
    let change = step(from, b.hit.at);
    let per_step = V::select(change.r.abs().above(1e-30), change.r, zero + 1e-30).recip();
    let enters =
        ((-from.r + sheet.inner) * per_step).within(0.0, 1.0).only(!(first_is_on & last_is_on));
    let leaves = V::select(
        first_is_on & last_is_on,
        zero.one(),
        ((-from.r + sheet.outer) * per_step).within(0.0, 1.0),
    );
    let part = (leaves - enters).abs();
    let on_line =
        (Hit { at: from.plus(change, (enters + leaves) * 0.5), ..a.hit }, part, change.times(part));

    // Where halving has stopped short of the truth, each end stands for half of the segment.
    let end = a.hit.or_else(first_is_on, b.hit);
    let halves = (V::flag(first_is_on) + V::flag(last_is_on)) * 0.5;
    let at_ends = (end, halves, Contact { r: end.at.r, ..Contact::filled(zero) });

    let is_line = a.exists
        & b.exists
        & a.hit.surface.is(b.hit.surface)
        & turn(from.phi, b.hit.at.phi).abs().below(WIDEST_TURN);
    let (hit, coverage, change) = on_line.or_else(is_line, at_ends);
    (Nth { exists: coverage.above(0.0), hit }, coverage, change)
}

/// The sky between the ends of a segment that is this many pixels long. One that the shadow's rim still cuts
/// counts as sky if its first end does, which is right on average.
#[inline(always)]
fn sky_patch<V: Real>(
    cell: &Scanned<V>,
    [a, b]: [&Traced<V, Index<V>>; 2],
    length: V,
    runs_down: V::Mask,
) -> SkyPatch<V> {
    let (first, last) = (a.end, b.end.or_else(b.is_from_sky(), a.end));
    let (sum, change) = (first.direction + last.direction, last.direction - first.direction);
    let direction = sum.unit().or_else(sum.squared().above(1e-6), first.direction);

    let heading = change
        .unit()
        .or_else(change.squared().above(1e-18), Vector::splat(length, [1.0, 0.0, 0.0]));
    let along = heading * (change.length() / length).at_least(WOUND_SLOPES[0]);
    let aside = direction.cross(heading).unit() * length.splat(WOUND_SLOPES[1]);
    let wound = [aside, along].or_else(runs_down, [along, aside]);
    SkyPatch {
        direction,
        shift: ((first.shift + last.shift) * 0.5).only(a.is_from_sky()),
        slopes: cell.sky_slopes.or_else(cell.is_linear.is_set(), wound),
    }
}
