//! The ray map: the one boundary between tracing and shading.

use super::encounters::Encounters;
use super::series::Series;
use crate::lanes::{Address, Planes, Real, Vector, record};
use crate::matter::{Glow, Hit, Stokes};

/// The most hits that are kept for one ray. Each image of the disk is a few times thinner than the last, so
/// later ones have no width in any picture.
pub const MOST_HITS: f64 = 48.0;

record! {
    /// Where a ray ended, even behind an opaque disk. One that was not followed is all zeros.
    pub struct End<V> {
        /// The unit direction on the celestial sphere, in the hole's frame turned so that the camera is at φ = 0.
        direction: Vector<V>,
        /// The frequency ratio g of the sky's light, or 0 for a ray from the horizon.
        shift: V,
        /// How many hits it has.
        hits: V,
        /// How many steps it took, rejected ones included.
        steps: V,
    }
}

/// Traced rays, in planes.
#[derive(Clone, Debug, Default)]
pub struct RayPlanes {
    pub ends: Planes<End>,
    /// Nearest to the camera first.
    pub hits: Series<Hit>,
    /// What the media glow and hide in front of each hit, and behind the last. It is empty without media.
    pub veils: Series<Glow>,
    pub encounters: Encounters,
    /// All that a polarimeter leaves here.
    pub stokes: Planes<Stokes>,
}

impl RayPlanes {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A copy that the host can read, of a map that is on the GPU.
    pub fn fetched(&self) -> Self {
        Self {
            ends: self.ends.fetched(),
            hits: self.hits.fetched(),
            veils: self.veils.fetched(),
            encounters: self.encounters.fetched(),
            stokes: self.stokes.fetched(),
        }
    }

    #[inline(always)]
    pub fn ray<V: Real, A: Address<V>>(&self, at: A) -> Traced<'_, V, A> {
        Traced { map: self, at, end: self.ends.get(at) }
    }
}

/// A ray of a map, on each lane.
#[derive(Clone, Copy)]
pub struct Traced<'a, V, A> {
    map: &'a RayPlanes,
    pub at: A,
    pub end: End<V>,
}

/// A ray's hit of some order, which is zeros where it has none.
#[derive(Clone, Copy)]
pub struct Nth<V: Real> {
    pub exists: V::Mask,
    pub hit: Hit<V>,
}

impl<V: Real, A: Address<V>> Traced<'_, V, A> {
    /// Those of its whole map.
    pub fn encounters(&self) -> &Encounters {
        &self.map.encounters
    }

    #[inline(always)]
    pub fn is_from_sky(&self) -> V::Mask {
        self.end.shift.above(0.0)
    }

    #[inline(always)]
    pub fn hit(&self, order: V) -> Nth<V> {
        let exists = order.lt(self.end.hits) & !order.below(0.0);
        Nth { exists, hit: self.map.hits.get(self.at, order, exists) }
    }

    /// The veil in front of a hit, or for the order after its last the one behind that.
    #[inline(always)]
    pub fn veil(&self, order: V) -> Glow<V> {
        self.map.veils.get(self.at, order, order.le(self.end.hits) & !order.below(0.0))
    }
}
