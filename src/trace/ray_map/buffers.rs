//! The ray map: the one boundary between tracing and shading.

use super::approaches::ClosestApproaches;
use super::per_ray_list::PerRayList;
use crate::kernel::{Address, Real, SoaBuffer, Vector, record};
use crate::matter::{Hit, Radiance, Stokes};

/// The most hits that are kept for one ray. Each image of the disk is a few times thinner than the last, so
/// later ones have no width in any picture.
pub const MAX_HITS: f64 = 48.0;

record! {
    /// Where a ray ended, even behind an opaque disk. One that was not followed is all zeros.
    pub struct RayEnd<V> {
        /// The unit direction on the celestial sphere, in the hole's frame turned so that the camera is at φ = 0.
        direction: Vector<V>,
        /// The frequency ratio g of the sky's light, or 0 for a ray from the horizon.
        shift: V,
        /// How many hits it has.
        hit_count: V,
        /// How many steps it took, rejected ones included.
        step_count: V,
    }
}

/// Traced rays, in planes.
#[derive(Clone, Debug, Default)]
pub struct RayMapBuffers {
    pub ends: SoaBuffer<RayEnd>,
    /// Nearest to the camera first.
    pub hits: PerRayList<Hit>,
    /// What the media glow and hide in front of each hit, and behind the last. It is empty without media.
    pub volume_radiance: PerRayList<Radiance>,
    pub approaches: ClosestApproaches,
    /// All that a polarimeter leaves here.
    pub stokes: SoaBuffer<Stokes>,
}

impl RayMapBuffers {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A copy that the host can read, of a map that is on the GPU.
    pub fn to_host(&self) -> Self {
        Self {
            ends: self.ends.to_host(),
            hits: self.hits.to_host(),
            volume_radiance: self.volume_radiance.to_host(),
            approaches: self.approaches.to_host(),
            stokes: self.stokes.to_host(),
        }
    }

    #[inline(always)]
    pub fn ray<V: Real, A: Address<V>>(&self, address: A) -> TracedRay<'_, V, A> {
        TracedRay { map: self, address, end: self.ends.get(address) }
    }
}

/// A ray of a map, on each lane.
#[derive(Clone, Copy)]
pub struct TracedRay<'a, V, A> {
    map: &'a RayMapBuffers,
    pub address: A,
    pub end: RayEnd<V>,
}

/// A ray's hit of some order, which is zeros where it has none.
#[derive(Clone, Copy)]
pub struct OptionalHit<V: Real> {
    pub exists: V::Mask,
    pub hit: Hit<V>,
}

impl<V: Real, A: Address<V>> TracedRay<'_, V, A> {
    /// Those of its whole map.
    pub fn approaches(&self) -> &ClosestApproaches {
        &self.map.approaches
    }

    #[inline(always)]
    pub fn is_from_sky(&self) -> V::Mask {
        self.end.shift.above(0.0)
    }

    #[inline(always)]
    pub fn hit(&self, order: V) -> OptionalHit<V> {
        let exists = order.lt(self.end.hit_count) & !order.below(0.0);
        OptionalHit { exists, hit: self.map.hits.get(self.address, order, exists) }
    }

    /// The veil in front of a hit, or for the order after its last the one behind that.
    #[inline(always)]
    pub fn volume_radiance(&self, order: V) -> Radiance<V> {
        self.map.volume_radiance.get(
            self.address,
            order,
            order.le(self.end.hit_count) & !order.below(0.0),
        )
    }
}
