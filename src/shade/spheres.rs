//! Objects among the rest of the foreground. Each is seen through what is in front of it, and hides what is behind.

use crate::beams::BeamTile;
use crate::kernel::{Bundle, Index, Item, Kernel, Real, SoaBuffer, repeat, when};
use crate::matter::Radiance;

/// Adds one tap to the mean of what is in front of each glimpse, as far as its last patch there.
pub struct CompositeInFrontOfSpheres<'a> {
    pub tile: &'a BeamTile,
    pub sample_counts: &'a SoaBuffer<f64>,
    pub sample_index: f64,
    pub hit_radiance: &'a SoaBuffer<Radiance>,
    pub in_front: &'a mut SoaBuffer<Radiance>,
}

impl Kernel for CompositeInFrontOfSpheres<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let BeamTile {
            beams, volume_radiance, next_hit, volume_radiance_behind, sphere_hits, ..
        } = self.tile;
        let depth = sphere_hits.depths.get(item);
        when!(item.active & depth.hits_in_front.is_set() => {
            let (mut patch, mut veil) = (beams.get(Index(depth.beam)).first_hit.at_least(0.0), volume_radiance.get(Index(depth.beam)));
            let count = self.sample_counts.get(Index(patch)).at_least(1.0);
            let mut glow = Radiance::filled(item.zero);
            repeat!(for index in depth.hits_in_front.zero_unless(item.active & count.above(self.sample_index)) => [patch, veil, glow] {
                glow = glow.over(veil).over(self.hit_radiance.get(Index(patch)));
                (patch, veil) = (next_hit.get(Index(patch)).at_least(0.0), volume_radiance_behind.get(Index(patch)));
            });
            self.in_front.set(item, self.in_front.get(item).add_scaled(glow, count.recip()));
        });
    }
}

/// Puts the objects into each beam's foreground, and notes how much of that they are.
pub struct CompositeSpheres<'a> {
    pub tile: &'a BeamTile,
    /// For each glimpse: what [`CompositeInFrontOfSpheres`] has found, and the object's own light.
    pub in_front: &'a SoaBuffer<Radiance>,
    pub sphere_radiance: &'a SoaBuffer<Radiance>,
    pub total: &'a mut SoaBuffer<Radiance>,
    pub objects: &'a mut SoaBuffer<Radiance>,
}

impl Kernel for CompositeSpheres<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let glimpses = &self.tile.sphere_hits;
        let mut link = glimpses.nearest.get(item).zero_unless(item.active);
        when!(link.is_set() => {
            // `passed` is the foreground so far as it would be without objects, and `matter` is what they leave of it.
            let [mut passed, mut matter, mut objects] = [Radiance::filled(item.zero); 3];
            let mut clear = item.zero.one();
            repeat!(while link.is_set() => [link, passed, matter, objects, clear] {
                let at = Index((link - 1.0).at_least(0.0));
                let (depth, face) = (glimpses.depths.get(at), self.sphere_radiance.get(at));
                let front = self.in_front.get(at).over(depth.volume_radiance);
                matter = matter.add_scaled(front, clear).add_scaled(passed, -clear);
                objects = objects.add_scaled(face, clear * (-front.opacity + 1.0).at_least(0.0));
                (link, passed, clear) = (depth.next, front, clear * (-face.opacity + 1.0).at_least(0.0));
            });
            let matter = matter.add_scaled(self.total.get(item), clear).add_scaled(passed, -clear);
            self.total.set(item, matter.add_scaled(objects, clear.one()));
            self.objects.set(item, objects);
        });
    }
}
