//! The rays at the ends of a shutter interval.

use crate::beams::RayGrid;
use crate::beams::footprint::differentials::impact_difference;
use crate::beams::supersampling::discontinuity::{are_continuous, point_difference};
use crate::kernel::{Address, Bundle, Index, Real, Vector};
use crate::matter::SurfacePoint;
use crate::trace::{ClosestApproach, OptionalHit};

/// There are many once the exposure has been halved this often.
pub const DEEP_SUBDIVISION: u32 = 3;
/// A picture with fewer pixels than this is small.
pub const SMALL_IMAGE_AREA: f64 = 1e6;
/// A drift over the sky of more than this many radians is too far to follow.
const MAX_SKY_MOTION: f64 = 0.5;

/// The rays at the start and at the end of a moment.
pub struct ShutterRays<'a> {
    pub open: &'a RayGrid<'a>,
    pub close: &'a RayGrid<'a>,
    /// How often the exposure was halved to make it, and a place from 0 to 1 that differs from those of the moments
    /// beside it.
    pub depth: u32,
    pub scan_offset: f64,
}

impl ShutterRays<'_> {
    /// How far a point's ray moves over the sky, or nothing if that is too far to follow.
    #[inline(always)]
    pub fn sky_motion<V: Real>(&self, at: impl Address<V>) -> Vector<V> {
        let (open, close) = (self.open.rays.ray(at), self.close.rays.ray(at));
        let drift = close.end.direction - open.end.direction;
        let is_known = open.is_from_sky()
            & close.is_from_sky()
            & drift.length_squared().below(MAX_SKY_MOTION.powi(2));
        drift.if_else(is_known, Vector::filled(at.zero()))
    }

    /// The same for a hit that is at a point, or is like the one there.
    #[inline(always)]
    pub fn surface_motion<V: Real>(
        &self,
        at: impl Address<V>,
        order: V,
        now: OptionalHit<V>,
    ) -> SurfacePoint<V> {
        let (open, close) = (self.open.rays.ray(at).hit(order), self.close.rays.ray(at).hit(order));
        point_difference(open.hit.point, close.hit.point).if_else(
            are_continuous(open, now) & are_continuous(now, close),
            SurfacePoint::filled(at.zero()),
        )
    }

    /// The same for the impact on an object, with how many of the moment's ends pass that.
    #[inline(always)]
    pub fn impact_motion<V: Real>(
        &self,
        at: Index<V>,
        now: &ClosestApproach<V>,
        live: V::Mask,
    ) -> (Vector<V>, V) {
        impact_difference(
            [(&self.open.rays.approaches, at), (&self.close.rays.approaches, at)],
            now,
            live,
        )
    }

    /// Where across each cell to scan it, if one scan is enough since other moments scan it elsewhere. In a small
    /// picture edges count for too much, unless they are those of a volume, which are soft.
    pub fn single_scan_offset(&self) -> Option<f64> {
        let optics = self.open.optics;
        let is_large = 2.0 * optics.size.area() as f64 > SMALL_IMAGE_AREA;
        (is_large && self.depth > 0 || optics.volume.is_some() && self.depth >= DEEP_SUBDIVISION)
            .then_some(self.scan_offset)
    }
}
