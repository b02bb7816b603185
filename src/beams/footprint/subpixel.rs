//! The small beam that each segment of a scan stands for.

use super::builder::{BeamBuilder, PartialBeam};
use super::clip::clip_to_disk;
use super::differentials::SHADOW_EDGE_DIFFERENTIALS;
use crate::beams::supersampling::discontinuity::{are_continuous, point_difference};
use crate::beams::supersampling::scans::{ScannedCell, Scans};
use crate::beams::{Beam, RayGrid, SkyHit};
use crate::kernel::{Bundle, Index, Item, Kernel, Real, Vector, repeat, when};
use crate::matter::{BeamHit, SurfacePoint};
use crate::raster::PIXEL_FILTER_SIGMA;
use crate::trace::TracedRay;

/// Adds a beam for each segment, from the index `first` on.
pub fn add_subpixel_beams(
    grid: &RayGrid,
    scans: &Scans,
    first_beam: usize,
    builder: &mut BeamBuilder,
) {
    BuildSubpixelBeams { grid, scans, first_beam, builder }.launch(scans.intervals.len());
}

struct BuildSubpixelBeams<'a, 'b> {
    grid: &'a RayGrid<'a>,
    scans: &'a Scans,
    first_beam: usize,
    builder: &'a mut BeamBuilder<'b>,
}

impl Kernel for BuildSubpixelBeams<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (zero, rays, per_line) =
            (item.zero, &self.grid.rays, 1.0 / self.scans.lines_per_cell as f64);
        let segment = self.scans.intervals.get(item);
        let cell = self.scans.cells.get(Index(segment.cell));
        let (a, b) = (rays.ray(Index(segment.ends[0])), rays.ray(Index(segment.ends[1])));
        let runs_down = segment.span[1].above(0.0);
        let (length, width) = (segment.span[0] + segment.span[1], cell.side * per_line);
        let mut beam = Beam {
            position: segment.middle.to_f32(),
            weight: (length * width).zero_unless(item.active),
            sigma: Vector([width, length]).if_else(runs_down, Vector([length, width]))
                * (zero + PIXEL_FILTER_SIGMA),
            first_hit: zero,
            sky: interval_sky_hit(&cell, [&a, &b], length, runs_down),
        };
        beam.sky.shift = beam.sky.shift.zero_unless(item.active);

        // The segments of a cell take turns, along each scan and then across them.
        let home = self.grid.lattice.point(cell.root_slot);
        let Vector([right, down]) = segment.middle.coarse - home + segment.middle.fine;
        let [along, across] = [down, right].if_else(runs_down, [right, down]);
        let turn = (along / length).floor() + (across / width).floor() * 2.0;
        let time_jitter = self.grid.lattice.time_jitter(home, turn.clamped(0.0, 1e6));
        let builder = &mut *self.builder;
        let mut behind = PartialBeam::empty(zero);
        let orders = a.end.hit_count.max(b.end.hit_count) + f64::from(builder.has_media());
        repeat!(for back in orders.zero_unless(item.active) => [behind] {
            let order = orders - back - 1.0;
            if let Some(sheet) = builder.thin_disk {
                let (middle, coverage, along) = clip_to_disk(sheet, a.hit(order), b.hit(order));
                let is_on = item.active & middle.exists;
                when!(is_on => [behind] {
                    let (left, right) = (rays.ray(Index(cell.transverse_slots[0])).hit(order), rays.ray(Index(cell.transverse_slots[1])).hit(order));
                    let aside = point_difference(left.hit.point, right.hit.point).if_else(are_continuous(left, right), SurfacePoint::filled(zero));
                    let patch = BeamHit {
                        hit: middle.hit,
                        coverage,
                        axes: [along, aside.scaled(zero + per_line)].scaled(zero + PIXEL_FILTER_SIGMA),
                        weight: beam.weight,
                        max_anisotropy: beam.max_anisotropy(),
                        time_jitter,
                    };
                    let mut drift = SurfacePoint::filled(zero);
                    if let Some(sweep) = builder.shutter_rays {
                        drift = sweep.surface_motion(Index(cell.root_slot), order, middle);
                    }
                    behind = builder.add_hit(is_on, patch, drift, behind);
                });
            }
            if builder.has_media() {
                behind.volume_radiance = a.volume_radiance(order).mix(b.volume_radiance(order), zero + 0.5).over(behind.volume_radiance);
            }
        });
        let drift = match builder.shutter_rays {
            Some(sweep) => sweep.sky_motion(Index(cell.root_slot)),
            None => Vector::filled(zero),
        };
        builder.add_beam(item.offset(self.first_beam as isize), beam, drift, behind);
    }
}

/// The sky between the ends of a segment that is this many pixels long. One that the shadow's rim still cuts
/// counts as sky if its first end does, which is right on average.
#[inline(always)]
fn interval_sky_hit<V: Real>(
    cell: &ScannedCell<V>,
    [a, b]: [&TracedRay<V, Index<V>>; 2],
    length: V,
    runs_down: V::Mask,
) -> SkyHit<V> {
    let (first, last) = (a.end, b.end.if_else(b.is_from_sky(), a.end));
    let (sum, change) = (first.direction + last.direction, last.direction - first.direction);
    let direction = sum.normalized().if_else(sum.length_squared().above(1e-6), first.direction);

    let heading = change
        .normalized()
        .if_else(change.length_squared().above(1e-18), Vector::splat(length, [1.0, 0.0, 0.0]));
    let along = heading * (change.length() / length).at_least(SHADOW_EDGE_DIFFERENTIALS[0]);
    let aside = direction.cross(heading).normalized() * length.splat(SHADOW_EDGE_DIFFERENTIALS[1]);
    let wound = [aside, along].if_else(runs_down, [along, aside]);
    SkyHit {
        direction,
        shift: ((first.shift + last.shift) * 0.5).zero_unless(a.is_from_sky()),
        differentials: cell.sky_differentials.if_else(cell.is_sky_linear.is_set(), wound),
    }
}
