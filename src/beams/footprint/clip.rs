//! Clips an interval of a scan line to the thin accretion disk, which gives the interval its coverage at the edges.
//!
//! A *scan line* is a line of extra rays across an edge in the picture. An *interval* is its part between two adjacent
//! rays, and is shaded as one *subpixel beam*. Those two rays cross the equatorial plane at two points, their *hits*,
//! and the rays between them are taken to cross it on the line that is straight in r and φ.
//!
//! `V` is a number in each SIMD lane, and `V::flag` turns a mask into 1 or 0; see [`crate::kernel`].

use crate::beams::supersampling::discontinuity::{azimuth_difference, point_difference};
use crate::kernel::{Bundle as _, Real};
use crate::matter::{Annulus, Hit, SurfacePoint};
use crate::trace::OptionalHit;

/// Two hits are not joined by a line if their azimuths differ by more than this many radians.
const MAX_AZIMUTH_SPAN: f64 = 1.5;

/// Clips the interval between two hits of the same image order (index along their rays) to the annulus `disk`.
///
/// Returns the hit in the middle of the part that is on the disk, which does not exist if no part is; that part's
/// fraction of the interval (the coverage); and the change of the surface point across that part.
#[inline(always)]
pub fn clip_to_disk<V: Real>(
    disk: Annulus,
    a: OptionalHit<V>,
    b: OptionalHit<V>,
) -> (OptionalHit<V>, V, SurfacePoint<V>) {
    let (from, zero) = (a.hit.point, a.hit.surface.zero());
    let (first_is_on, last_is_on) =
        (a.exists & disk.contains_lanes(from.r), b.exists & disk.contains_lanes(b.hit.point.r));
    let change = point_difference(from, b.hit.point);
    // The line reaches the inner and the outer radius at the fractions `t_inner` and `t_outer` of the interval.
    let inverse_dr = V::select(change.r.abs().above(1e-30), change.r, zero + 1e-30).recip();
    let t_inner = ((-from.r + disk.inner) * inverse_dr)
        .clamped(0.0, 1.0)
        .zero_unless(!(first_is_on & last_is_on));
    let t_outer = V::select(
        first_is_on & last_is_on,
        zero.one(),
        ((-from.r + disk.outer) * inverse_dr).clamped(0.0, 1.0),
    );
    let covered = (t_outer - t_inner).abs();
    let clipped = (
        Hit { point: from.add_scaled(change, (t_inner + t_outer) * 0.5), ..a.hit },
        covered,
        change.scaled(covered),
    );

    // Where the scan line was not subdivided finely enough to join the ends, each stands for half of the interval, with
    // a change of r as large as r itself.
    let end = a.hit.if_else(first_is_on, b.hit);
    let end_coverage = (V::flag(first_is_on) + V::flag(last_is_on)) * 0.5;
    let at_ends =
        (end, end_coverage, SurfacePoint { r: end.point.r, ..SurfacePoint::filled(zero) });

    // `surface` is the index, among the scene's, of the surface that was hit.
    let is_line = a.exists
        & b.exists
        & a.hit.surface.int_eq(b.hit.surface)
        & azimuth_difference(from.phi, b.hit.point.phi).abs().below(MAX_AZIMUTH_SPAN);
    let (hit, coverage, change) = clipped.if_else(is_line, at_ends);
    (OptionalHit { exists: coverage.above(0.0), hit }, coverage, change)
}
