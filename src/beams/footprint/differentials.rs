//! A ray and its four neighbors, and the footprint that they give it.

use crate::beams::RayGrid;
use crate::beams::primary::lattice::NeighborAddress;
use crate::beams::supersampling::discontinuity::{are_continuous, point_difference};
use crate::kernel::{Bundle, Index, Item, Real, Vector, inlined};
use crate::matter::SurfacePoint;
use crate::trace::{ClosestApproach, ClosestApproaches, OptionalHit, TracedRay};

/// The slope of a direction that nothing is known about: a good part of the sky to a pixel.
const FALLBACK_DIFFERENTIAL: f64 = 1.0;
/// Beside the shadow the sky is stretched along the scan by at least the first of these, in radians to a pixel, and
/// across it by about the second.
pub const SHADOW_EDGE_DIFFERENTIALS: [f64; 2] = [0.5, 0.02];

pub struct RayStencil<'a, V: Real> {
    pub center: TracedRay<'a, V, Item<V>>,
    /// To the left and the right, and above and below.
    pub neighbors: [[TracedRay<'a, V, NeighborAddress<V>>; 2]; 2],
}

impl<'a, V: Real> RayStencil<'a, V> {
    #[inline(always)]
    pub fn new(grid: &'a RayGrid, at: Item<V>) -> Self {
        let ([[left, right], [above, below]], rays) = (grid.lattice.neighbors(at), &grid.rays);
        Self {
            center: rays.ray(at),
            neighbors: [[rays.ray(left), rays.ray(right)], [rays.ray(above), rays.ray(below)]],
        }
    }

    /// The change of its direction on the sky for one pixel to the right, and for one down. Each is a central
    /// difference, or a one-sided one beside the shadow.
    #[inline(always)]
    pub fn sky_differentials(&self) -> [Vector<V>; 2] {
        let here = self.center.end.direction;
        let slope = inlined!(|[before, after]: &[TracedRay<V, NeighborAddress<V>>; 2]| {
            let (has_before, has_after) = (before.is_from_sky(), after.is_from_sky());
            let change = after.end.direction.if_else(has_after, here)
                - before.end.direction.if_else(has_before, here);
            let per_pixel = V::select(has_before & has_after, here[0].constant(0.5), here[0].one());
            (change * per_pixel).if_else(
                has_before | has_after,
                Vector::filled(here[0].splat(FALLBACK_DIFFERENTIAL)),
            )
        });
        [slope(&self.neighbors[0]), slope(&self.neighbors[1])]
    }

    /// The same for its hit of some order. It is one-sided if a neighbor's is missing or far away.
    #[inline(always)]
    pub fn hit_differentials(&self, order: V, here: OptionalHit<V>) -> [SurfacePoint<V>; 2] {
        let slope = inlined!(|[before, after]: &[TracedRay<V, NeighborAddress<V>>; 2]| {
            let (before, after) = (before.hit(order), after.hit(order));
            let (back, on) = (
                point_difference(before.hit.point, here.hit.point),
                point_difference(here.hit.point, after.hit.point),
            );
            let looks_back = before.exists & (!after.exists | back.r.abs().lt(on.r.abs()));
            let unknown =
                SurfacePoint { r: here.hit.point.r, ..SurfacePoint::filled(order.zero()) };
            let one_sided = back.if_else(looks_back, on.if_else(after.exists, unknown));
            back.mix(on, order.constant(0.5))
                .if_else(are_continuous(before, here) & are_continuous(here, after), one_sided)
        });
        [slope(&self.neighbors[0]), slope(&self.neighbors[1])]
    }
}

/// The change of an encounter's impact between two rays, and how many of those pass the same image. One that does not
/// stands where the encounter is.
#[inline(always)]
pub fn impact_difference<V: Real>(
    [(first, from), (second, to)]: [(&ClosestApproaches, Index<V>); 2],
    own: &ClosestApproach<V>,
    live: V::Mask,
) -> (Vector<V>, V) {
    let [from, to] =
        [first.find_same_image(from, own, live), second.find_same_image(to, own, live)];
    let step = second.get(to).impact.if_else(to.is_set(), own.impact)
        - first.get(from).impact.if_else(from.is_set(), own.impact);
    (step - own.direction * step.dot(own.direction), V::flag(from.is_set()) + V::flag(to.is_set()))
}

/// The change of the impact of a point's ray for one pixel to the right, and for one down.
#[inline(always)]
pub fn impact_differentials<V: Real>(
    grid: &RayGrid,
    slot: V,
    own: &ClosestApproach<V>,
    live: V::Mask,
) -> [Vector<V>; 2] {
    let (point, encounters) = (grid.lattice.point(slot), &grid.rays.approaches);
    let slope = inlined!(|step: [f64; 2]| {
        let step = Vector::splat(slot, step);
        let [from, to] =
            [Index(grid.lattice.slot(point - step)), Index(grid.lattice.slot(point + step))];
        let (change, pixels) = impact_difference([(encounters, from), (encounters, to)], own, live);
        change * pixels.at_least(1.0).recip()
    });
    [slope([1.0, 0.0]), slope([0.0, 1.0])]
}
