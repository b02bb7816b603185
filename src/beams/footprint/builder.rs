//! Writes beams and their lists of hits into a [`BeamTile`], the buffers of one rectangle of the picture.
//!
//! A *beam* is a ray with a footprint, which stands for a pixel or a part of one. Its *hits* are where it meets the
//! thin disk. Between them is *volume radiance*: the premultiplied radiance and opacity of any participating media.
//!
//! A beam is built from back to front. Start from [`PartialBeam::empty`], composite each stretch of volume radiance
//! over it, call [`BeamBuilder::add_hit`] for each hit on the way, and finish with [`BeamBuilder::add_beam`].
//!
//! `V` is a number in each SIMD lane, an `Item` is the lanes' indices in a compute kernel's launch, and `record!`
//! declares a struct of such numbers; see [`crate::kernel`].

use crate::beams::{Beam, BeamTile, ShutterRays};
use crate::kernel::{Bundle as _, Item, Number, Real, Vector, record};
use crate::matter::{Annulus, BeamHit, Radiance, SurfacePoint};

/// Adds beams to a tile whose buffers have been sized for them.
pub struct BeamBuilder<'a> {
    pub tile: &'a mut BeamTile,
    /// The part of the equatorial plane in which a ray's crossing is a hit to be shaded.
    pub thin_disk: Option<Annulus>,
    /// The rays at the two ends of the shutter interval. It is `None` if the rays do not move during it.
    pub shutter_rays: Option<&'a ShutterRays<'a>>,
}

record! {
    /// The far part of a beam, as far as it has been built.
    pub struct PartialBeam<V> {
        /// The index of the nearest hit so far, or −1.
        first_hit: V,
        /// The volume radiance so far in front of that hit.
        volume_radiance: Radiance<V>,
    }
}

impl<V: Number> PartialBeam<V> {
    /// A beam with no hit and no radiance. `zero` is 0 in every lane.
    #[inline(always)]
    pub fn empty(zero: V) -> Self {
        Self { first_hit: zero - 1.0, volume_radiance: Radiance::filled(zero) }
    }
}

impl BeamBuilder<'_> {
    pub fn has_media(&self) -> bool {
        !self.tile.volume_radiance.is_empty()
    }

    /// Puts a hit in front of `behind` in the lanes of `mask`, and returns the longer beam for those lanes. `motion` is
    /// the change of the hit's point over the shutter interval.
    #[inline(always)]
    pub fn add_hit<V: Real>(
        &mut self,
        mask: V::Mask,
        hit: BeamHit<V>,
        motion: SurfacePoint<V>,
        behind: PartialBeam<V>,
    ) -> PartialBeam<V> {
        let zero = behind.first_hit.zero();
        let index = self.tile.hits.hits.push(zero, mask, hit);
        if self.shutter_rays.is_some() {
            self.tile.hits.motions.push_at(index, mask, motion);
        }
        if self.has_media() {
            self.tile.volume_radiance_behind.push_at(index, mask, behind.volume_radiance);
        }
        self.tile.next_hit.push_at(index, mask, behind.first_hit);
        PartialBeam { first_hit: index, volume_radiance: Radiance::filled(zero) }
    }

    /// Stores `beam` at the index `item`, with the hits and the volume radiance of `behind`. `motion` is the change of
    /// its sky direction over the shutter interval.
    #[inline(always)]
    pub fn add_beam<V: Real>(
        &mut self,
        item: Item<V>,
        beam: Beam<V>,
        motion: Vector<V>,
        behind: PartialBeam<V>,
    ) {
        self.tile.beams.set(item, Beam { first_hit: behind.first_hit, ..beam });
        if self.shutter_rays.is_some() {
            self.tile.sky_motion.set(item, motion);
        }
        if self.has_media() {
            self.tile.volume_radiance.set(item, behind.volume_radiance);
        }
    }
}
