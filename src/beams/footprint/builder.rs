//! Writes beams into a tile.

use crate::beams::{Beam, BeamTile, ShutterRays};
use crate::kernel::{Bundle, Item, Number, Real, Vector, record};
use crate::matter::{Annulus, BeamHit, Radiance, SurfacePoint};

/// Puts a beam together, from its farthest patch to its nearest.
pub struct BeamBuilder<'a> {
    pub tile: &'a mut BeamTile,
    /// The part of the plane whose hits are patches.
    pub thin_disk: Option<Annulus>,
    pub shutter_rays: Option<&'a ShutterRays<'a>>,
}

record! {
    /// What is behind the part of a beam that has yet to be put together.
    pub struct PartialBeam<V> {
        /// The index of the nearest patch, or −1.
        first_hit: V,
        /// In front of that.
        volume_radiance: Radiance<V>,
    }
}

impl<V: Number> PartialBeam<V> {
    #[inline(always)]
    pub fn empty(zero: V) -> Self {
        Self { first_hit: zero - 1.0, volume_radiance: Radiance::filled(zero) }
    }
}

impl BeamBuilder<'_> {
    pub fn has_media(&self) -> bool {
        !self.tile.volume_radiance.is_empty()
    }

    #[inline(always)]
    pub fn add_hit<V: Real>(
        &mut self,
        mask: V::Mask,
        patch: BeamHit<V>,
        drift: SurfacePoint<V>,
        behind: PartialBeam<V>,
    ) -> PartialBeam<V> {
        let zero = behind.first_hit.zero();
        let index = self.tile.hits.hits.push(zero, mask, patch);
        if self.shutter_rays.is_some() {
            self.tile.hits.motions.push_at(index, mask, drift);
        }
        if self.has_media() {
            self.tile.volume_radiance_behind.push_at(index, mask, behind.volume_radiance);
        }
        self.tile.next_hit.push_at(index, mask, behind.first_hit);
        PartialBeam { first_hit: index, volume_radiance: Radiance::filled(zero) }
    }

    #[inline(always)]
    pub fn add_beam<V: Real>(
        &mut self,
        item: Item<V>,
        beam: Beam<V>,
        drift: Vector<V>,
        behind: PartialBeam<V>,
    ) {
        self.tile.beams.set(item, Beam { first_hit: behind.first_hit, ..beam });
        if self.shutter_rays.is_some() {
            self.tile.sky_motion.set(item, drift);
        }
        if self.has_media() {
            self.tile.volume_radiance.set(item, behind.volume_radiance);
        }
    }
}
