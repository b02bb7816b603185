//! The motion of a beam over a shutter interval: the difference between its rays at the interval's two ends.
//!
//! A beam is a ray with a footprint, and shading blurs it along that motion. An interval is the whole exposure, or a
//! part of it that was made by halving. A *tile* is a rectangle of the picture, with a *primary ray* for each pixel. A
//! ray's *slot* is its index in the tile's grid, which is the same at both ends. Where a pixel is supersampled, *scan
//! lines* of extra rays cross the edges in its quadtree *cells*.
//!
//! `V` is a number in each SIMD lane, and an `Address` or an `Index` is a slot in each; see [`crate::kernel`].

use crate::beams::RayGrid;
use crate::beams::footprint::differentials::impact_difference;
use crate::beams::supersampling::discontinuity::{are_continuous, point_difference};
use crate::kernel::{Address, Bundle as _, Index, Real, Vector};
use crate::matter::SurfacePoint;
use crate::trace::{ClosestApproach, OptionalHit};

/// From this [depth](ShutterRays::depth) on, a pixel averages so many intervals that each may sample a volume coarsely.
pub const DEEP_SUBDIVISION: u32 = 3;
/// The number of pixels under which a picture counts as small. Edges are a larger part of a small picture, so their
/// motion is sampled more finely.
pub const SMALL_IMAGE_AREA: f64 = 1e6;
/// A change of direction on the sky by more than this many radians is too large to treat as a motion.
const MAX_SKY_MOTION: f64 = 0.5;

/// The primary rays of a tile at the start (`open`) and at the end (`close`) of a shutter interval.
pub struct ShutterRays<'a> {
    pub open: &'a RayGrid<'a>,
    pub close: &'a RayGrid<'a>,
    /// How many times the exposure was halved to make the interval.
    pub depth: u32,
    /// Where a single scan line crosses each cell, from 0 to 1. It is stratified over the intervals of one depth.
    pub scan_offset: f64,
}

impl ShutterRays<'_> {
    /// The change of a primary ray's direction on the sky. It is 0 if it is too large, or if either end is in the
    /// hole's shadow.
    #[inline(always)]
    pub fn sky_motion<V: Real>(&self, slot: impl Address<V>) -> Vector<V> {
        let (open, close) = (self.open.rays.ray(slot), self.close.rays.ray(slot));
        let motion = close.end.direction - open.end.direction;
        let is_known = open.is_from_sky()
            & close.is_from_sky()
            & motion.length_squared().below(MAX_SKY_MOTION.powi(2));
        motion.if_else(is_known, Vector::filled(slot.zero()))
    }

    /// The change of a primary ray's hit of image order `order`, which is its crossing of the equatorial plane with
    /// that index. It is 0 unless the hits at both ends are continuous with (near, and on the same surface as)
    /// `middle`, the beam's own hit at mid-interval.
    #[inline(always)]
    pub fn surface_motion<V: Real>(
        &self,
        slot: impl Address<V>,
        order: V,
        middle: OptionalHit<V>,
    ) -> SurfacePoint<V> {
        let (open, close) =
            (self.open.rays.ray(slot).hit(order), self.close.rays.ray(slot).hit(order));
        point_difference(open.hit.point, close.hit.point).if_else(
            are_continuous(open, middle) & are_continuous(middle, close),
            SurfacePoint::filled(slot.zero()),
        )
    }

    /// The change of a primary ray's impact vector (from an object's center to the ray's nearest point) on the lensed
    /// image that `middle` passes, and at how many of the interval's two ends the ray passes that image. See
    /// [`impact_difference`].
    #[inline(always)]
    pub fn impact_motion<V: Real>(
        &self,
        slot: Index<V>,
        middle: &ClosestApproach<V>,
        live: V::Mask,
    ) -> (Vector<V>, V) {
        impact_difference(
            [(&self.open.rays.approaches, slot), (&self.close.rays.approaches, slot)],
            middle,
            live,
        )
    }

    /// The offset of each cell's scan line, if one line is enough because other intervals scan the cell elsewhere. In a
    /// small picture one is not enough, unless it has a volume (participating media), whose edges are soft.
    pub fn single_scan_offset(&self) -> Option<f64> {
        let optics = self.open.optics;
        let is_large = 2.0 * optics.size.area() as f64 > SMALL_IMAGE_AREA;
        (is_large && self.depth > 0 || optics.volume.is_some() && self.depth >= DEEP_SUBDIVISION)
            .then_some(self.scan_offset)
    }
}
