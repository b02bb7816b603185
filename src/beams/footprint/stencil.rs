//! A ray and its four neighbors, and the footprint that they give it.

use crate::beams::RayGrid;
use crate::beams::primary::lattice::NeighborAddress;
use crate::beams::supersampling::discontinuity::{are_continuous, point_difference};
use crate::kernel::{Bundle, Item, Real, Vector, inlined};
use crate::matter::SurfacePoint;
use crate::trace::{OptionalHit, TracedRay};

/// The slope of a direction that nothing is known about: a good part of the sky to a pixel.
const FALLBACK_DIFFERENTIAL: f64 = 1.0;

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
