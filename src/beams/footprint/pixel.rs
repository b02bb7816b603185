//! Makes a beam around each primary ray, for the pixels that need no adaptive supersampling.
//!
//! A beam is a ray with a footprint. Its footprints on the sky and on the disk are its ray differentials, scaled by the
//! standard deviation of the pixel filter. A fixed count of n rays to a pixel is traced as n *passes*, each on a
//! shifted *lattice* of one point for each pixel. Each beam then has 1/n of a pixel's weight and area.
//!
//! A point's *slot* is its index in the lattice, and a *block* is the slots of 4 × 4 points. A *hit* is a crossing of
//! the equatorial plane, and its *order* is its index along the ray. *Volume radiance* is the light of any
//! participating media between hits. A *tile* is a rectangle of the picture.
//!
//! `V` is a number in each SIMD lane. `when!` and `repeat!` are a masked `if` and loop, which may assign the variables
//! in their brackets; see [`crate::kernel`].

use super::builder::{BeamBuilder, PartialBeam};
use super::differentials::RayStencil;
use crate::beams::{Beam, PointSet, RayGrid, SkyHit};
use crate::kernel::{BLOCK_SIZE, Bundle as _, Item, Kernel, Real, Vector, repeat, when};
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

/// Builds the beam of each slot of `blocks`.
struct BuildPixelBeams<'a, 'b> {
    grid: &'a RayGrid<'a>,
    points: &'a PointSet,
    blocks: &'a [u32],
    builder: &'a mut BeamBuilder<'b>,
}

impl Kernel for BuildPixelBeams<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (slot, zero, lattice) =
            (item.in_listed_block(self.blocks), item.zero, &self.grid.lattice);
        let (live, stencil) =
            (slot.is_marked(&self.points.marks), RayStencil::new(self.grid, slot));
        let (ray, weight) = (&stencil.center, lattice.sample_weight().unwrap_or(1.0));
        let sigma = zero + PIXEL_FILTER_SIGMA * weight.sqrt();
        let beam = Beam {
            position: lattice.point(slot.index()) + Vector::splat(zero, lattice.offset),
            weight: (zero + weight).zero_unless(live),
            sigma: Vector([sigma; 2]),
            first_hit: zero, // `add_beam` sets this.
            sky: SkyHit {
                direction: ray.end.direction,
                // The frequency ratio g, seen over emitted. A 0 means that no sky is seen.
                shift: ray.end.shift.zero_unless(live),
                differentials: stencil.sky_differentials(),
            },
        };

        let mut time_jitter = zero;
        // Several passes stratify the times within the shutter interval. A pass's index is recovered from its
        // horizontal offset.
        if weight < 1.0 {
            time_jitter = lattice.time_jitter(
                lattice.point(slot.index()),
                zero + (lattice.offset[0] / weight).floor(),
            );
        }
        let builder = &mut *self.builder;
        let mut behind = PartialBeam::empty(zero);
        // Volume radiance has one more order than the hits: the stretch behind the last.
        let orders = ray.end.hit_count + f64::from(builder.has_media());
        repeat!(for from_back in orders.zero_unless(live) => [behind] {
            let order = orders - from_back - 1.0;
            if let Some(thin_disk) = builder.thin_disk {
                let crossing = ray.hit(order);
                let is_on_disk = live & crossing.exists & thin_disk.contains_lanes(crossing.hit.point.r);
                when!(is_on_disk => [behind] {
                    let hit = BeamHit {
                        hit: crossing.hit,
                        coverage: zero.one(),
                        axes: stencil.hit_differentials(order, crossing).scaled(sigma),
                        weight: beam.weight,
                        max_anisotropy: beam.max_anisotropy(),
                        time_jitter,
                    };
                    let mut motion = SurfacePoint::filled(zero);
                    if let Some(shutter_rays) = builder.shutter_rays {
                        motion = shutter_rays.surface_motion(slot, order, crossing);
                    }
                    behind = builder.add_hit(is_on_disk, hit, motion, behind);
                });
            }
            if builder.has_media() {
                behind.volume_radiance = ray.volume_radiance(order).over(behind.volume_radiance);
            }
        });
        let motion = match builder.shutter_rays {
            Some(shutter_rays) => shutter_rays.sky_motion(slot),
            None => Vector::filled(zero),
        };
        builder.add_beam(item, beam, motion, behind);
    }
}
