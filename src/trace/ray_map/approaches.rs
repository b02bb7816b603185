//! The objects that each ray of a map passes. Few rays have any, so they are in a linked list, from the farthest on.

use crate::kernel::{Address, Index, Real, SoaBuffer, Vector, record, repeat};
use crate::matter::Radiance;

/// Two rays pass the same image of an object if they have turned about the hole by the same angle, within this.
const SAME_IMAGE_ANGLE: f64 = 1.0;

record! {
    /// Where a ray passes an object.
    pub struct ClosestApproach<V> {
        /// Its index in the scene.
        object: V,
        /// From its center to the nearest point of the ray in its radii, and away from the camera. The frame has it at φ = 0.
        impact: Vector<V>,
        direction: Vector<V>,
        /// The frequency ratio g, seen over emitted, and the delay, as a hit has them.
        shift: V,
        delay: V,
        /// How far the ray has turned about the hole.
        swept_angle: V,
        /// The greatest impact at which the object has any light.
        max_impact: V,
        /// How far it is from the hole, in its radii.
        hole_distance: V,
        /// How many hits are in front of it, and what the media glow and hide between the last of those and it.
        hits_in_front: V,
        volume_radiance: Radiance<V>,
        /// The link to the one in front of it.
        previous_link: V,
    }
}

impl<V: Real> ClosestApproach<V> {
    /// Whether another ray's is with the same image.
    #[inline(always)]
    pub fn is_same_image(&self, other: &Self) -> V::Mask {
        self.object.int_eq(other.object)
            & (self.swept_angle - other.swept_angle).abs().below(SAME_IMAGE_ANGLE)
    }
}

/// A link is 1 more than an index in the list, or 0 for none.
#[derive(Clone, Debug, Default)]
pub struct ClosestApproaches {
    pub list: SoaBuffer<ClosestApproach>,
    /// For each ray, the link to its farthest. It is empty without objects.
    pub last_link: SoaBuffer<f64>,
}

impl ClosestApproaches {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn to_host(&self) -> Self {
        Self { list: self.list.to_host(), last_link: self.last_link.to_host() }
    }

    #[inline(always)]
    pub fn get<V: Real>(&self, link: V) -> ClosestApproach<V> {
        self.list.get(Index((link - 1.0).at_least(0.0)))
    }

    /// Puts one behind that with a link, and returns the link to the farthest.
    #[inline(always)]
    pub fn add<V: Real>(
        &mut self,
        previous_link: V,
        mask: V::Mask,
        encounter: ClosestApproach<V>,
    ) -> V {
        V::select(
            mask,
            self.list.push(previous_link, mask, ClosestApproach { previous_link, ..encounter })
                + 1.0,
            previous_link,
        )
    }

    /// The link to where a ray passes the same image as another does.
    #[inline(always)]
    pub fn find_same_image<V: Real>(
        &self,
        ray: impl Address<V>,
        other: &ClosestApproach<V>,
        live: V::Mask,
    ) -> V {
        let (mut link, mut found) = (self.last_link.get(ray).zero_unless(live), ray.zero());
        repeat!(while link.is_set() => [link, found] {
            let own = self.get(link);
            let is_like = own.is_same_image(other);
            (link, found) = (own.previous_link.zero_unless(!is_like), link.zero_unless(is_like));
        });
        found
    }

    /// Those of one ray, for the host, from the farthest to the nearest.
    pub fn of_ray(&self, ray: usize) -> impl Iterator<Item = ClosestApproach> {
        let at = |link: f64| (link > 0.0).then(|| self.list.host_get(link as usize - 1));
        let last = if self.is_empty() { None } else { at(self.last_link.host_get(ray)) };
        std::iter::successors(last, move |encounter| at(encounter.previous_link))
    }
}
