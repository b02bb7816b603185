//! The beams of whole pixels.

use super::builder::{BeamBuilder, PartialBeam};
use super::differentials::RayStencil;
use crate::beams::{Beam, PointSet, RayGrid, SkyHit};
use crate::kernel::{BLOCK_SIZE, Bundle, Item, Kernel, Real, Vector, repeat, when};
use crate::matter::{BeamHit, SurfacePoint};
use crate::raster::PIXEL_FILTER_SIGMA;

/// Writes a tile's first beams: one for each slot of `blocks`, with a weight of 0 where it is not among `points`.
pub fn add_pixel_beams(
    grid: &RayGrid,
    points: &PointSet,
    blocks: &[u32],
    builder: &mut BeamBuilder,
) {
    BuildPixelBeams { grid, points, blocks, builder }.launch(BLOCK_SIZE * blocks.len());
}

/// The beam around each point's own ray.
struct BuildPixelBeams<'a, 'b> {
    grid: &'a RayGrid<'a>,
    points: &'a PointSet,
    blocks: &'a [u32],
    builder: &'a mut BeamBuilder<'b>,
}

impl Kernel for BuildPixelBeams<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (at, zero, lattice) =
            (item.in_listed_block(self.blocks), item.zero, &self.grid.lattice);
        let (live, stencil) = (at.is_marked(&self.points.marks), RayStencil::new(self.grid, at));
        let (ray, share) = (&stencil.center, lattice.sample_weight().unwrap_or(1.0));
        let spread = zero + PIXEL_FILTER_SIGMA * share.sqrt();
        let beam = Beam {
            position: lattice.point(at.index()) + Vector::splat(zero, lattice.offset),
            weight: (zero + share).zero_unless(live),
            sigma: Vector([spread; 2]),
            first_hit: zero,
            sky: SkyHit {
                direction: ray.end.direction,
                shift: ray.end.shift.zero_unless(live),
                differentials: stencil.sky_differentials(),
            },
        };

        let mut time_jitter = zero;
        if share < 1.0 {
            time_jitter = lattice
                .time_jitter(lattice.point(at.index()), zero + (lattice.offset[0] / share).floor());
        }
        let builder = &mut *self.builder;
        let mut behind = PartialBeam::empty(zero);
        let orders = ray.end.hit_count + f64::from(builder.has_media());
        repeat!(for back in orders.zero_unless(live) => [behind] {
            let order = orders - back - 1.0;
            if let Some(sheet) = builder.thin_disk {
                let nth = ray.hit(order);
                let is_on = live & nth.exists & sheet.contains_lanes(nth.hit.point.r);
                when!(is_on => [behind] {
                    let patch = BeamHit {
                        hit: nth.hit,
                        coverage: zero.one(),
                        axes: stencil.hit_differentials(order, nth).scaled(spread),
                        weight: beam.weight,
                        max_anisotropy: beam.max_anisotropy(),
                        time_jitter,
                    };
                    let mut drift = SurfacePoint::filled(zero);
                    if let Some(sweep) = builder.shutter_rays {
                        drift = sweep.surface_motion(at, order, nth);
                    }
                    behind = builder.add_hit(is_on, patch, drift, behind);
                });
            }
            if builder.has_media() {
                behind.volume_radiance = ray.volume_radiance(order).over(behind.volume_radiance);
            }
        });
        let drift = match builder.shutter_rays {
            Some(sweep) => sweep.sky_motion(at),
            None => Vector::filled(zero),
        };
        builder.add_beam(item, beam, drift, behind);
    }
}
