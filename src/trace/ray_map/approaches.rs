//! The part of a ray map (the results of tracing) that says where each ray passes the objects: planets and stars.
//!
//! Near misses are recorded as well as hits, so that shading can antialias an object without more rays. Few rays have
//! any, so each ray's are a linked list, from the farthest to the nearest. A *link* is 1 more than an index in
//! [`ClosestApproaches::list`], or 0 for none. `V` has one ray per SIMD lane (see [`crate::kernel`]). `repeat!` is
//! `while` for lanes, `is_set` tests for a link that is not 0, and an `Address` is an index for each lane.

use crate::kernel::{Address, Index, Real, SoaBuffer, Vector, record, repeat};
use crate::matter::Radiance;

/// Two rays see the same lensed image of an object if their swept angles differ by less than this many radians.
const SAME_IMAGE_ANGLE: f64 = 1.0;

record! {
    /// Where a ray enters an object, or passes nearest to it. Vectors are in a frame that has the object at φ = 0.
    pub struct ClosestApproach<V> {
        /// The object's index in the scene.
        object: V,
        /// From the object's center to the nearest point of the ray, in the object's radii. A length under 1 is a hit.
        impact: Vector<V>,
        /// The ray's unit direction, away from the camera.
        direction: Vector<V>,
        /// The frequency ratio g, seen over emitted.
        shift: V,
        /// How long ago the light left, in M.
        delay: V,
        /// About how many radians the ray has swept around the hole since the camera.
        swept_angle: V,
        /// The greatest length of `impact` at which the object gives any light.
        max_impact: V,
        /// The distance from the hole, in the object's radii.
        hole_distance: V,
        /// How many of the ray's hits, its crossings of the equatorial plane, are nearer to the camera.
        hits_in_front: V,
        /// The radiance and opacity of the media between the last of those hits, or the camera, and the object.
        volume_radiance: Radiance<V>,
        /// The link to the ray's next nearer approach.
        previous_link: V,
    }
}

impl<V: Real> ClosestApproach<V> {
    /// Whether this and another ray's approach are to the same lensed image of the same object.
    #[inline(always)]
    pub fn is_same_image(&self, other: &Self) -> V::Mask {
        self.object.int_eq(other.object)
            & (self.swept_angle - other.swept_angle).abs().below(SAME_IMAGE_ANGLE)
    }
}

/// The closest approaches of all the rays of a map.
#[derive(Clone, Debug, Default)]
pub struct ClosestApproaches {
    /// The nodes of all the rays' linked lists, in no particular order.
    pub list: SoaBuffer<ClosestApproach>,
    /// For each ray, the link to its farthest approach. Empty in a scene without objects.
    pub last_link: SoaBuffer<f64>,
}

impl ClosestApproaches {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// A copy that the CPU can read, of buffers that may be on the GPU.
    pub fn to_host(&self) -> Self {
        Self { list: self.list.to_host(), last_link: self.last_link.to_host() }
    }

    /// The approach that a link refers to. A link of 0 gives an arbitrary one.
    #[inline(always)]
    pub fn get<V: Real>(&self, link: V) -> ClosestApproach<V> {
        self.list.get(Index((link - 1.0).at_least(0.0)))
    }

    /// Adds an approach behind the one at `previous_link`, for the lanes of `mask`. Returns each lane's link to its
    /// farthest approach, which in the other lanes is still `previous_link`.
    #[inline(always)]
    pub fn add<V: Real>(
        &mut self,
        previous_link: V,
        mask: V::Mask,
        approach: ClosestApproach<V>,
    ) -> V {
        // `push` returns the new index. Its first argument only gives it the type of the lanes.
        V::select(
            mask,
            self.list.push(previous_link, mask, ClosestApproach { previous_link, ..approach })
                + 1.0,
            previous_link,
        )
    }

    /// The link to the approach of `ray` that sees the same image as `other` does, or 0 if it has none.
    #[inline(always)]
    pub fn find_same_image<V: Real>(
        &self,
        ray: impl Address<V>,
        other: &ClosestApproach<V>,
        active: V::Mask,
    ) -> V {
        let (mut link, mut found) = (self.last_link.get(ray).zero_unless(active), ray.zero());
        repeat!(while link.is_set() => [link, found] {
            let candidate = self.get(link);
            let is_match = candidate.is_same_image(other);
            (link, found) = (candidate.previous_link.zero_unless(!is_match), link.zero_unless(is_match));
        });
        found
    }

    /// The approaches of one ray, from the farthest to the nearest. This is for use outside compute kernels.
    pub fn of_ray(&self, ray: usize) -> impl Iterator<Item = ClosestApproach> {
        let follow = |link: f64| (link > 0.0).then(|| self.list.host_get(link as usize - 1));
        let last = if self.is_empty() { None } else { follow(self.last_link.host_get(ray)) };
        std::iter::successors(last, move |approach| follow(approach.previous_link))
    }
}
