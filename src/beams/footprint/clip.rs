//! Clips a scan interval to the disk.

use crate::beams::supersampling::discontinuity::{azimuth_difference, point_difference};
use crate::kernel::{Bundle, Real};
use crate::matter::{Annulus, Hit, SurfacePoint};
use crate::trace::OptionalHit;

/// Hits that are more than this many radians apart have no line on the disk between them.
const MAX_AZIMUTH_SPAN: f64 = 1.5;

/// The middle of the part of a segment that is on one image of a sheet, how much of the segment that part is, and
/// the change across it.
#[inline(always)]
pub fn clip_to_disk<V: Real>(
    sheet: Annulus,
    a: OptionalHit<V>,
    b: OptionalHit<V>,
) -> (OptionalHit<V>, V, SurfacePoint<V>) {
    let (from, zero) = (a.hit.point, a.hit.surface.zero());
    let (first_is_on, last_is_on) =
        (a.exists & sheet.contains_lanes(from.r), b.exists & sheet.contains_lanes(b.hit.point.r));
    let change = point_difference(from, b.hit.point);
    let per_step = V::select(change.r.abs().above(1e-30), change.r, zero + 1e-30).recip();
    let enters = ((-from.r + sheet.inner) * per_step)
        .clamped(0.0, 1.0)
        .zero_unless(!(first_is_on & last_is_on));
    let leaves = V::select(
        first_is_on & last_is_on,
        zero.one(),
        ((-from.r + sheet.outer) * per_step).clamped(0.0, 1.0),
    );
    let part = (leaves - enters).abs();
    let on_line = (
        Hit { point: from.add_scaled(change, (enters + leaves) * 0.5), ..a.hit },
        part,
        change.scaled(part),
    );

    // Where halving has stopped short of the truth, each end stands for half of the segment.
    let end = a.hit.if_else(first_is_on, b.hit);
    let halves = (V::flag(first_is_on) + V::flag(last_is_on)) * 0.5;
    let at_ends = (end, halves, SurfacePoint { r: end.point.r, ..SurfacePoint::filled(zero) });

    let is_line = a.exists
        & b.exists
        & a.hit.surface.int_eq(b.hit.surface)
        & azimuth_difference(from.phi, b.hit.point.phi).abs().below(MAX_AZIMUTH_SPAN);
    let (hit, coverage, change) = on_line.if_else(is_line, at_ends);
    (OptionalHit { exists: coverage.above(0.0), hit }, coverage, change)
}
