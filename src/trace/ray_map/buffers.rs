//! The storage of a ray map: what each traced ray met. It is the one interface between tracing and shading.
//!
//! It is a structure of arrays, with a *slot* for each ray. A *hit* is a crossing of the equatorial plane, on the disk
//! or off it, and its *order* counts from 0 at the camera. `V` has one ray per SIMD lane (see [`crate::kernel`]), and
//! `record!` declares a struct of such numbers.

use super::approaches::ClosestApproaches;
use super::per_ray_list::PerRayList;
use crate::kernel::{Address, Real, SoaBuffer, Vector, record};
use crate::matter::{Hit, Radiance, Stokes};

/// The most hits that are kept for one ray. Each lensed image of the disk is a few times thinner than the last, so
/// later ones have no width in any picture.
pub const MAX_HITS: f64 = 48.0;

record! {
    /// Where a ray ended, even behind an opaque disk. It is all zeros for a ray from the horizon that needed no
    /// integration.
    pub struct RayEnd<V> {
        /// The unit direction on the celestial sphere, in the hole's frame rotated so that the camera is at φ = 0.
        direction: Vector<V>,
        /// The frequency ratio g of the sky's light, seen over emitted, or 0 for a ray from the horizon.
        shift: V,
        hit_count: V,
        /// How many integrator steps the ray took, rejected ones included.
        step_count: V,
    }
}

/// The results of tracing a set of rays, on the CPU or on the GPU.
#[derive(Clone, Debug, Default)]
pub struct RayMapBuffers {
    pub ends: SoaBuffer<RayEnd>,
    /// Each ray's hits, nearest to the camera first.
    pub hits: PerRayList<Hit>,
    /// The radiance and opacity of the participating media in front of each hit, back to the hit before it. One more
    /// entry covers what is behind the last hit. Empty without media.
    pub volume_radiance: PerRayList<Radiance>,
    /// Where rays pass planets and stars.
    pub approaches: ClosestApproaches,
    /// Each ray's Stokes parameters. Only a polarized trace writes them, and it writes no hits or radiance.
    pub stokes: SoaBuffer<Stokes>,
}

impl RayMapBuffers {
    /// The number of slots.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A copy that the CPU can read, of a map that may be on the GPU.
    pub fn to_host(&self) -> Self {
        Self {
            ends: self.ends.to_host(),
            hits: self.hits.to_host(),
            volume_radiance: self.volume_radiance.to_host(),
            approaches: self.approaches.to_host(),
            stokes: self.stokes.to_host(),
        }
    }

    /// The ray in the slot at `address`, for each lane.
    #[inline(always)]
    pub fn ray<V: Real, A: Address<V>>(&self, address: A) -> TracedRay<'_, V, A> {
        TracedRay { map: self, address, end: self.ends.get(address) }
    }
}

/// A compute kernel's view of one ray of a map on each lane.
#[derive(Clone, Copy)]
pub struct TracedRay<'a, V, A> {
    map: &'a RayMapBuffers,
    /// The ray's slot.
    pub address: A,
    pub end: RayEnd<V>,
}

/// A ray's hit of some order. `hit` is zeros in the lanes where none `exists`.
#[derive(Clone, Copy)]
pub struct OptionalHit<V: Real> {
    pub exists: V::Mask,
    pub hit: Hit<V>,
}

impl<V: Real, A: Address<V>> TracedRay<'_, V, A> {
    /// The closest approaches of the whole map, in which [`Self::address`] finds this ray's.
    pub fn approaches(&self) -> &ClosestApproaches {
        &self.map.approaches
    }

    #[inline(always)]
    pub fn is_from_sky(&self) -> V::Mask {
        self.end.shift.above(0.0)
    }

    /// The ray's hit of this `order`, which may be out of range.
    #[inline(always)]
    pub fn hit(&self, order: V) -> OptionalHit<V> {
        let exists = order.lt(self.end.hit_count) & !order.below(0.0);
        OptionalHit { exists, hit: self.map.hits.get(self.address, order, exists) }
    }

    /// The radiance and opacity of the media in front of the hit of this `order`. The order after the last hit gives
    /// what is behind that, and any other gives zeros.
    #[inline(always)]
    pub fn volume_radiance(&self, order: V) -> Radiance<V> {
        self.map.volume_radiance.get(
            self.address,
            order,
            order.le(self.end.hit_count) & !order.below(0.0),
        )
    }
}
