//! Makes a subpixel beam from each interval of a [scan line](crate::beams::supersampling::scans).
//!
//! A *scan line* is a horizontal or vertical line of extra rays across an edge in a quadtree *cell*, and an *interval*
//! is its part between two adjacent rays. A *root cell* is the square between four pixels' centers. A ray's *slot* is
//! its index in the grid. Its *hits* are its crossings of the equatorial plane, and a hit's *order* is its index among
//! them. *Volume radiance* is the light of any participating media between hits. A *beam* is a ray with a footprint.
//!
//! The beam is a rectangle of the image: as long as its interval, and as wide as the strip of its cell that the scan
//! line stands for. Its weight is that area. Its footprint comes from the rays at the interval's two ends along the
//! line, and from two corners of the cell across it. It takes its motion from the primary ray of its root cell.
//!
//! `V` is a number in each SIMD lane. `when!` and `repeat!` are a masked `if` and loop, which may assign the variables
//! in their brackets; see [`crate::kernel`].

use super::builder::{BeamBuilder, PartialBeam};
use super::clip::clip_to_disk;
use super::differentials::SHADOW_EDGE_DIFFERENTIALS;
use crate::beams::supersampling::discontinuity::{are_continuous, point_difference};
use crate::beams::supersampling::scans::{ScannedCell, Scans};
use crate::beams::{Beam, RayGrid, SkyHit};
use crate::kernel::{Bundle as _, Index, Item, Kernel, Real, Vector, repeat, when};
use crate::matter::{BeamHit, SurfacePoint};
use crate::raster::PIXEL_FILTER_SIGMA;
use crate::trace::TracedRay;

/// Writes a beam for each interval of `scans`, from the index `first_beam` on in the builder's list.
pub fn add_subpixel_beams(
    grid: &RayGrid,
    scans: &Scans,
    first_beam: usize,
    builder: &mut BeamBuilder,
) {
    BuildSubpixelBeams { grid, scans, first_beam, builder }.launch(scans.intervals.len());
}

/// Builds the beam of each scan interval.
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
        let interval = self.scans.intervals.get(item);
        let cell = self.scans.cells.get(Index(interval.cell));
        let (a, b) = (rays.ray(Index(interval.ends[0])), rays.ray(Index(interval.ends[1])));
        // `span` leads from one end to the other, in pixels to the right and down. One of the two is 0.
        let runs_down = interval.span[1].above(0.0);
        let (length, width) = (interval.span[0] + interval.span[1], cell.side * per_line);
        let mut beam = Beam {
            position: interval.middle.to_f32(),
            weight: (length * width).zero_unless(item.active),
            sigma: Vector([width, length]).if_else(runs_down, Vector([length, width]))
                * (zero + PIXEL_FILTER_SIGMA),
            first_hit: zero, // `add_beam` sets this.
            sky: interval_sky_hit(&cell, [&a, &b], length, runs_down),
        };
        // `shift` is the frequency ratio g, seen over emitted. A 0 means that no sky is seen.
        beam.sky.shift = beam.sky.shift.zero_unless(item.active);

        // Number the cell's intervals along each scan line and then across the lines, to stratify them in time.
        let root = self.grid.lattice.point(cell.root_slot);
        // A point of the image is the sum of a coarse and a fine part, for precision.
        let Vector([right, down]) = interval.middle.coarse - root + interval.middle.fine;
        let [along, across] = [down, right].if_else(runs_down, [right, down]);
        let sequence_index = (along / length).floor() + (across / width).floor() * 2.0;
        let time_jitter = self.grid.lattice.time_jitter(root, sequence_index.clamped(0.0, 1e6));
        let builder = &mut *self.builder;
        let mut behind = PartialBeam::empty(zero);
        // Volume radiance has one more order than the hits: the stretch behind the last.
        let orders = a.end.hit_count.max(b.end.hit_count) + f64::from(builder.has_media());
        repeat!(for from_back in orders.zero_unless(item.active) => [behind] {
            let order = orders - from_back - 1.0;
            if let Some(thin_disk) = builder.thin_disk {
                let (middle, coverage, along) = clip_to_disk(thin_disk, a.hit(order), b.hit(order));
                let is_on_disk = item.active & middle.exists;
                when!(is_on_disk => [behind] {
                    let (left, right) = (rays.ray(Index(cell.transverse_slots[0])).hit(order), rays.ray(Index(cell.transverse_slots[1])).hit(order));
                    let transverse = point_difference(left.hit.point, right.hit.point).if_else(are_continuous(left, right), SurfacePoint::filled(zero));
                    let hit = BeamHit {
                        hit: middle.hit,
                        coverage,
                        axes: [along, transverse.scaled(zero + per_line)].scaled(zero + PIXEL_FILTER_SIGMA),
                        weight: beam.weight,
                        max_anisotropy: beam.max_anisotropy(),
                        time_jitter,
                    };
                    let mut motion = SurfacePoint::filled(zero);
                    if let Some(shutter_rays) = builder.shutter_rays {
                        motion = shutter_rays.surface_motion(Index(cell.root_slot), order, middle);
                    }
                    behind = builder.add_hit(is_on_disk, hit, motion, behind);
                });
            }
            if builder.has_media() {
                behind.volume_radiance = a.volume_radiance(order).mix(b.volume_radiance(order), zero + 0.5).over(behind.volume_radiance);
            }
        });
        let motion = match builder.shutter_rays {
            Some(shutter_rays) => shutter_rays.sky_motion(Index(cell.root_slot)),
            None => Vector::filled(zero),
        };
        builder.add_beam(item.offset(self.first_beam as isize), beam, motion, behind);
    }
}

/// The sky hit of the interval between the rays `a` and `b`, which is `length` pixels long. An interval that the
/// shadow's edge still cuts counts as sky if its first end does, which is right on average.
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

    // Where the sky is not linear across the cell, assume the long, narrow footprint that is typical beside the shadow.
    let tangent = change
        .normalized()
        .if_else(change.length_squared().above(1e-18), Vector::splat(length, [1.0, 0.0, 0.0]));
    let along = tangent * (change.length() / length).at_least(SHADOW_EDGE_DIFFERENTIALS[0]);
    let transverse =
        direction.cross(tangent).normalized() * length.splat(SHADOW_EDGE_DIFFERENTIALS[1]);
    let fallback = [transverse, along].if_else(runs_down, [along, transverse]);
    SkyHit {
        direction,
        shift: ((first.shift + last.shift) * 0.5).zero_unless(a.is_from_sky()),
        differentials: cell.sky_differentials.if_else(cell.is_sky_linear.is_set(), fallback),
    }
}
