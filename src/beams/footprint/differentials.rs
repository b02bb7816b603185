//! Ray differentials: how what a ray finds changes for a step of one pixel to the right, and of one pixel down.
//!
//! They are finite differences between neighboring rays of a [`RayGrid`], so they cost no further tracing. There are
//! differentials of the direction on the sky, of each hit on the disk, and of the *impact vector* on an object (a
//! sphere): the vector from the object's center to the ray's closest point, in the object's radii.
//!
//! The grid has a *primary ray* for each pixel, and a ray's *slot* is its index there. A *hit* is a crossing of the
//! equatorial plane, and its *image order* is its index along the ray. `live` masks the lanes that are in use.
//!
//! `V` is a number in each SIMD lane, and an `Item` or an `Index` is a slot in each. `V::flag` turns a mask into 1 or
//! 0, and `inlined!` forces a closure inline; see [`crate::kernel`].

use crate::beams::RayGrid;
use crate::beams::primary::lattice::NeighborAddress;
use crate::beams::supersampling::discontinuity::{are_continuous, point_difference};
use crate::kernel::{Bundle as _, Index, Item, Real, Vector, inlined};
use crate::matter::SurfacePoint;
use crate::trace::{ClosestApproach, ClosestApproaches, OptionalHit, TracedRay};

/// Each component of a sky differential along an axis on which neither neighbor is from the sky. It spreads the pixel
/// over a large part of the sky.
const FALLBACK_DIFFERENTIAL: f64 = 1.0;
/// The sky differentials beside the shadow's edge, where lensing is too strong to measure them, in radians per pixel:
/// the least along a scan line, which is a line of extra rays across that edge, and the typical one across the line.
pub const SHADOW_EDGE_DIFFERENTIALS: [f64; 2] = [0.5, 0.02];

/// A primary ray and its four neighbors: the five-point stencil of a finite difference.
pub struct RayStencil<'a, V: Real> {
    pub center: TracedRay<'a, V, Item<V>>,
    /// `[[left, right], [above, below]]`.
    pub neighbors: [[TracedRay<'a, V, NeighborAddress<V>>; 2]; 2],
}

impl<'a, V: Real> RayStencil<'a, V> {
    #[inline(always)]
    pub fn new(grid: &'a RayGrid, slot: Item<V>) -> Self {
        let ([[left, right], [above, below]], rays) = (grid.lattice.neighbors(slot), &grid.rays);
        Self {
            center: rays.ray(slot),
            neighbors: [[rays.ray(left), rays.ray(right)], [rays.ray(above), rays.ray(below)]],
        }
    }

    /// The change of the center ray's sky direction for one pixel to the right, and for one down. Each is a central
    /// difference, or a one-sided one if a neighbor is in the hole's shadow.
    #[inline(always)]
    pub fn sky_differentials(&self) -> [Vector<V>; 2] {
        let center = self.center.end.direction;
        let differential = inlined!(|[before, after]: &[TracedRay<V, NeighborAddress<V>>; 2]| {
            let (has_before, has_after) = (before.is_from_sky(), after.is_from_sky());
            let change = after.end.direction.if_else(has_after, center)
                - before.end.direction.if_else(has_before, center);
            let per_pixel =
                V::select(has_before & has_after, center[0].constant(0.5), center[0].one());
            (change * per_pixel).if_else(
                has_before | has_after,
                Vector::filled(center[0].splat(FALLBACK_DIFFERENTIAL)),
            )
        });
        [differential(&self.neighbors[0]), differential(&self.neighbors[1])]
    }

    /// The change of `center`, the center ray's hit of image order `order`, for one pixel to the right and for one
    /// down. Each is a central difference if the hits are continuous. Otherwise it is the one-sided difference with the
    /// smaller change of r, and if neither neighbor has such a hit, a change of r by r itself.
    #[inline(always)]
    pub fn hit_differentials(&self, order: V, center: OptionalHit<V>) -> [SurfacePoint<V>; 2] {
        let differential = inlined!(|[before, after]: &[TracedRay<V, NeighborAddress<V>>; 2]| {
            let (before, after) = (before.hit(order), after.hit(order));
            let (backward, forward) = (
                point_difference(before.hit.point, center.hit.point),
                point_difference(center.hit.point, after.hit.point),
            );
            let uses_backward =
                before.exists & (!after.exists | backward.r.abs().lt(forward.r.abs()));
            let fallback =
                SurfacePoint { r: center.hit.point.r, ..SurfacePoint::filled(order.zero()) };
            let one_sided =
                backward.if_else(uses_backward, forward.if_else(after.exists, fallback));
            backward
                .mix(forward, order.constant(0.5))
                .if_else(are_continuous(before, center) & are_continuous(center, after), one_sided)
        });
        [differential(&self.neighbors[0]), differential(&self.neighbors[1])]
    }
}

/// The change of the impact vector from one ray to another, on the lensed image of an object that `reference` passes.
///
/// Each ray is given as a list of closest approaches and its slot there. A ray that does not pass that image takes the
/// impact vector of `reference`. Returns the part of the change that is perpendicular to the reference ray, and how
/// many of the two rays pass the image.
#[inline(always)]
pub fn impact_difference<V: Real>(
    [(first, from), (second, to)]: [(&ClosestApproaches, Index<V>); 2],
    reference: &ClosestApproach<V>,
    live: V::Mask,
) -> (Vector<V>, V) {
    // Each becomes a link to the ray's approach to that image: its index plus 1, or 0 (not set) if it has none.
    let [from, to] =
        [first.find_same_image(from, reference, live), second.find_same_image(to, reference, live)];
    let step = second.get(to).impact.if_else(to.is_set(), reference.impact)
        - first.get(from).impact.if_else(from.is_set(), reference.impact);
    (
        step - reference.direction * step.dot(reference.direction),
        V::flag(from.is_set()) + V::flag(to.is_set()),
    )
}

/// The change of the impact vector of `reference`, a closest approach of the primary ray in `slot`, for one pixel to
/// the right and for one down. It is 0 along an axis on which neither neighbor passes the same image.
#[inline(always)]
pub fn impact_differentials<V: Real>(
    grid: &RayGrid,
    slot: V,
    reference: &ClosestApproach<V>,
    live: V::Mask,
) -> [Vector<V>; 2] {
    let (point, approaches) = (grid.lattice.point(slot), &grid.rays.approaches);
    let differential = inlined!(|step: [f64; 2]| {
        let step = Vector::splat(slot, step);
        let [from, to] =
            [Index(grid.lattice.slot(point - step)), Index(grid.lattice.slot(point + step))];
        let (change, ray_count) =
            impact_difference([(approaches, from), (approaches, to)], reference, live);
        change * ray_count.at_least(1.0).recip()
    });
    [differential([1.0, 0.0]), differential([0.0, 1.0])]
}
