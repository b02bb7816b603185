//! A ray and its four neighbors, and the footprint that they give it.

use super::Grid;
use super::breaks::{are_close, step};
use super::lattice::Beside;
use crate::lanes::{Bundle, Item, Real, Vector, inlined};
use crate::matter::Contact;
use crate::trace::{Nth, Traced};

/// The slope of a direction that nothing is known about: a good part of the sky to a pixel.
const UNKNOWN_SLOPE: f64 = 1.0;

pub struct Stencil<'a, V: Real> {
    pub here: Traced<'a, V, Item<V>>,
    /// To the left and the right, and above and below.
    pub around: [[Traced<'a, V, Beside<V>>; 2]; 2],
}

impl<'a, V: Real> Stencil<'a, V> {
    #[inline(always)]
    pub fn new(grid: &'a Grid, at: Item<V>) -> Self {
        let ([[left, right], [above, below]], rays) = (grid.lattice.neighbors(at), &grid.rays);
        Self {
            here: rays.ray(at),
            around: [[rays.ray(left), rays.ray(right)], [rays.ray(above), rays.ray(below)]],
        }
    }

    /// The change of its direction on the sky for one pixel to the right, and for one down. Each is a central
    /// difference, or a one-sided one beside the shadow.
    #[inline(always)]
    pub fn sky_slopes(&self) -> [Vector<V>; 2] {
        let here = self.here.end.direction;
        let slope = inlined!(|[before, after]: &[Traced<V, Beside<V>>; 2]| {
            let (has_before, has_after) = (before.is_from_sky(), after.is_from_sky());
            let change = after.end.direction.or_else(has_after, here)
                - before.end.direction.or_else(has_before, here);
            let per_pixel = V::select(has_before & has_after, here[0].constant(0.5), here[0].one());
            (change * per_pixel)
                .or_else(has_before | has_after, Vector::filled(here[0].splat(UNKNOWN_SLOPE)))
        });
        [slope(&self.around[0]), slope(&self.around[1])]
    }

    /// The same for its hit of some order. It is one-sided if a neighbor's is missing or far away.
    #[inline(always)]
    pub fn hit_slopes(&self, order: V, here: Nth<V>) -> [Contact<V>; 2] {
        let slope = inlined!(|[before, after]: &[Traced<V, Beside<V>>; 2]| {
            let (before, after) = (before.hit(order), after.hit(order));
            let (back, on) = (step(before.hit.at, here.hit.at), step(here.hit.at, after.hit.at));
            let looks_back = before.exists & (!after.exists | back.r.abs().lt(on.r.abs()));
            let unknown = Contact { r: here.hit.at.r, ..Contact::filled(order.zero()) };
            let one_sided = back.or_else(looks_back, on.or_else(after.exists, unknown));
            back.mix(on, order.constant(0.5))
                .or_else(are_close(before, here) & are_close(here, after), one_sided)
        });
        [slope(&self.around[0]), slope(&self.around[1])]
    }
}
