//! Composites objects (planets and stars, which are spheres) into the foreground of each beam, a narrow bundle of rays.
//!
//! The *foreground* is all that is in front of the sky. A sphere is seen through the surface hits and volumes in front
//! of it, and hides those behind it as far as it covers the beam. The foreground is first composited without any
//! spheres, and the part in front of each sphere hit is kept. The differences between those parts are the layers
//! between the spheres, which are then attenuated. All radiance has premultiplied alpha.
//!
//! A `Kernel` is a compute kernel, and `V` has one of its items per SIMD lane; see [`crate::kernel`]. `when!` and
//! `repeat!` are a masked `if` and loop, and list what they change. `tile` holds the beams of one rectangle of the
//! picture, each with linked lists of its surface hits and sphere hits. `is_set` tests for a count or a link above 0.

use crate::beams::BeamTile;
use crate::kernel::{Bundle as _, Index, Item, Kernel, Real, SoaBuffer, repeat, when};
use crate::matter::Radiance;

/// For each sphere hit, composites its beam at one time sample, from the camera to the last surface hit in front of the
/// sphere. It adds the result to the mean in `in_front`.
pub struct CompositeInFrontOfSpheres<'a> {
    pub tile: &'a BeamTile,
    /// For each surface hit, how many time samples (parts of the shutter interval, for motion blur) it has.
    pub sample_counts: &'a SoaBuffer<f64>,
    pub sample_index: f64,
    /// For each surface hit, its radiance at this time sample.
    pub hit_radiance: &'a SoaBuffer<Radiance>,
    pub in_front: &'a mut SoaBuffer<Radiance>,
}

impl Kernel for CompositeInFrontOfSpheres<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let BeamTile {
            beams, volume_radiance, next_hit, volume_radiance_behind, sphere_hits, ..
        } = self.tile;
        // The sphere hit's place in the depth order: its beam, and how many surface hits are in front of it.
        let depth = sphere_hits.depths.get(item);
        when!(item.active & depth.hits_in_front.is_set() => {
            // `volume_radiance` lies before a beam's first surface hit, and `volume_radiance_behind` after each.
            let (mut hit, mut volume) = (beams.get(Index(depth.beam)).first_hit.at_least(0.0), volume_radiance.get(Index(depth.beam)));
            let count = self.sample_counts.get(Index(hit)).at_least(1.0);
            let mut radiance = Radiance::filled(item.zero);
            repeat!(for index in depth.hits_in_front.zero_unless(item.active & count.above(self.sample_index)) => [hit, volume, radiance] {
                radiance = radiance.over(volume).over(self.hit_radiance.get(Index(hit)));
                (hit, volume) = (next_hit.get(Index(hit)).at_least(0.0), volume_radiance_behind.get(Index(hit)));
            });
            self.in_front.set(item, self.in_front.get(item).add_scaled(radiance, count.recip()));
        });
    }
}

/// Inserts each beam's spheres into its foreground, `total`, and writes their own part of that to `objects`.
pub struct CompositeSpheres<'a> {
    pub tile: &'a BeamTile,
    /// For each sphere hit, the result of [`CompositeInFrontOfSpheres`].
    pub in_front: &'a SoaBuffer<Radiance>,
    /// For each sphere hit, the object's own radiance, with its coverage of the beam as opacity.
    pub sphere_radiance: &'a SoaBuffer<Radiance>,
    pub total: &'a mut SoaBuffer<Radiance>,
    pub objects: &'a mut SoaBuffer<Radiance>,
}

impl Kernel for CompositeSpheres<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let sphere_hits = &self.tile.sphere_hits;
        let mut link = sphere_hits.nearest.get(item).zero_unless(item.active);
        when!(link.is_set() => {
            // `previous_front` is all the matter in front of the last sphere, as it would be without spheres. `matter`
            // is what the spheres leave of it, and `transmittance` is that of the spheres so far.
            let [mut previous_front, mut matter, mut objects] = [Radiance::filled(item.zero); 3];
            let mut transmittance = item.zero.one();
            repeat!(while link.is_set() => [link, previous_front, matter, objects, transmittance] {
                // A link is an index plus 1, or 0 at the end of the list.
                let index = Index((link - 1.0).at_least(0.0));
                let (depth, sphere) = (sphere_hits.depths.get(index), self.sphere_radiance.get(index));
                // `depth.volume_radiance` lies between the last surface hit and the sphere.
                let front = self.in_front.get(index).over(depth.volume_radiance);
                matter = matter.add_scaled(front, transmittance).add_scaled(previous_front, -transmittance);
                objects = objects.add_scaled(sphere, transmittance * (-front.opacity + 1.0).at_least(0.0));
                (link, previous_front, transmittance) = (depth.next, front, transmittance * (-sphere.opacity + 1.0).at_least(0.0));
            });
            let matter = matter.add_scaled(self.total.get(item), transmittance).add_scaled(previous_front, -transmittance);
            self.total.set(item, matter.add_scaled(objects, transmittance.one()));
            self.objects.set(item, objects);
        });
    }
}
