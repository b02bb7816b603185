//! Tests for a discontinuity of the ray map between two neighboring rays, from what the two have hit.
//!
//! The ray map takes a point of the image to its ray's crossings of the equatorial plane and its direction on the sky.
//! A ray's first crossing has *order* 0, its next order 1, and so on: each order is another lensed image of the disk.
//! "Discontinuity" here means any place where the map is too far from linear for one beam to stand for it. Adaptive
//! supersampling traces more rays there. The tests and their thresholds are this project's own.
//!
//! A *hit* is such a crossing, and a ray's `end` has its number of hits and its direction on the sky. A *thin* disk is
//! a surface, a *thick* one a volume. An *object* is a sphere, such as a planet. A *beam* is a ray with a footprint.
//! The tracer's `optics` are the picture's geometry, with the bounds of the disk and of any volume.
//!
//! The code over `V` handles one item per SIMD lane; see [`crate::kernel`]. An `Address` is a ray's index in its
//! buffers, and `is_set` tests for nonzero. `when!` and `repeat!` are a masked `if` and loop that assign the listed
//! variables.

use std::f64::consts::FRAC_PI_2;

use crate::kernel::{Address, Number, Real, Vector, inlined, math, repeat, when};
use crate::matter::{Annulus, SurfacePoint};
use crate::trace::{OptionalHit, TracedRay, Tracer};

/// The kinds of discontinuity between two rays, from the mildest to the one that needs most rays. In a lane a kind is
/// held as its number, or *code*, and 0 stands for none.
#[derive(Clone, Copy, Debug)]
pub enum Discontinuity {
    /// The map is nearly linear, but an edge of the disk, or a line where an object cuts it, lies between the rays.
    DiskEdge = 1,
    /// The rays' directions on the sky are too far apart to interpolate.
    SkyJump,
    /// One ray is from the sky and the other from the horizon.
    ShadowEdge,
    /// An image of the disk may lie between the rays, and their crossings are too far apart to interpolate.
    DiskImage,
    /// A thin volume or an edge-on disk may lie between the rays, and touch neither.
    Sliver,
}

impl Discontinuity {
    /// This kind's code in the lanes of `mask`, and 0 in the others.
    #[inline(always)]
    pub fn code_where<V: Number>(self, mask: V::Mask) -> V {
        V::flag(mask) * f64::from(self as u8)
    }

    /// Whether `code` is this kind's.
    #[inline(always)]
    pub fn matches<V: Number>(self, code: V) -> V::Mask {
        code.int_eq(code.constant(f64::from(self as u8)))
    }
}

/// The largest change of direction on the sky across which the ray map counts as linear, in radians.
pub const MAX_SKY_STEP: f64 = 0.3;
/// The largest change of ln r in the equatorial plane across which the ray map counts as linear.
pub const MAX_RADIAL_STEP: f64 = 0.15;
/// The largest change of azimuth in the equatorial plane across which the ray map counts as linear, in radians.
const MAX_AZIMUTH_STEP: f64 = 0.25;

/// A discontinuity is ignored if both rays see it through a transmittance below this.
const MIN_TRANSMITTANCE: f64 = 1e-3;

/// The fewest intervals between rays across the radial width of a narrow annulus. A volume needs them, since the
/// fraction of an interval that it covers cannot be computed as it can for a surface.
const MIN_INTERVALS_ACROSS: f64 = 8.0;
/// A slanting ray that meets a thick disk may cross the plane up to this many of the disk's heights beyond its edges.
const HALO_HEIGHTS: f64 = 4.0;
/// The line between two crossings counts as passing over the disk once their azimuths differ by this fraction of what
/// a straight line would need. The margin allows for the bending of light.
const BENDING_ALLOWANCE: f64 = 0.7;

/// Tests pairs of rays for discontinuities, given the matter that lies in the equatorial plane.
#[derive(Clone, Copy, Debug)]
pub struct DiscontinuityTests {
    /// The radii of the disk, thin or thick.
    pub disk: Option<Annulus>,
    /// The fraction of the radius over which the disk's gas fades out at each edge. See [`Tracer::faded_edge`].
    faded_edge: f64,
    /// The disk, and the volumes that are flat enough to have lensed images like a disk's.
    annuli: [Option<FlatMatter>; 2],
    /// The radii of the disk if it is a surface, and not a volume.
    thin_disk: Option<Annulus>,
    has_volume: bool,
}

/// Matter near the equatorial plane, whose lensed images can fall between two rays.
#[derive(Clone, Copy, Debug)]
struct FlatMatter {
    annulus: Annulus,
    edge: EdgeProfile,
}

/// How flat matter ends at its inner and its outer radius.
#[derive(Clone, Copy, Debug)]
enum EdgeProfile {
    /// The edge of a thin disk. A step across it is a discontinuity, unless the step is shorter than the faded edge.
    Sharp,
    /// The edge of a thick disk, which is blurred over about the disk's height, `thickness` × r. If the annulus is
    /// narrow for that height, rays that cross the plane anywhere in the wider annulus `halo` may meet it.
    Wall { thickness: f64, halo: Option<Annulus> },
    /// A volume that fades out smoothly, and has no edge.
    Fading,
}

impl DiscontinuityTests {
    pub fn new(tracer: &Tracer) -> Self {
        let (optics, faded_edge) = (tracer.optics(), tracer.faded_edge);
        let disk = optics.disk.map(|annulus| {
            let wall = |thickness: f64| {
                let margin = HALO_HEIGHTS * thickness * annulus.inner;
                let halo = Annulus { inner: annulus.inner - margin, outer: annulus.outer + margin };
                EdgeProfile::Wall { thickness, halo: (annulus.width() < margin).then_some(halo) }
            };
            FlatMatter {
                annulus,
                edge: optics
                    .volume
                    .and_then(|volume| volume.disk_thickness)
                    .map_or(EdgeProfile::Sharp, wall),
            }
        });
        let flat_volume = optics
            .volume
            .and_then(|volume| volume.flat_extent)
            .map(|annulus| FlatMatter { annulus, edge: EdgeProfile::Fading });
        Self {
            disk: optics.disk,
            faded_edge,
            annuli: [disk, flat_volume],
            thin_disk: optics.thin_disk(),
            has_volume: optics.volume.is_some(),
        }
    }

    /// Whether a radial step from the radius `r` is at least as long as the zone over which the disk's gas fades out
    /// at its edges. Only then does an edge look sharp.
    #[inline(always)]
    pub fn spans_faded_edge<V: Number>(&self, r: V, radial_step: V) -> V::Mask {
        (r * self.faded_edge).le(radial_step)
    }

    /// The code of the worst [`Discontinuity`] between two rays, or 0 for none. Only the `live` lanes are valid.
    #[inline(always)]
    pub fn worst_between<V: Real>(
        &self,
        a: &TracedRay<V, impl Address<V>>,
        b: &TracedRay<V, impl Address<V>>,
        live: V::Mask,
    ) -> V {
        // Each ray's transmittance is tracked from front to back, since what a volume hides from both cannot show.
        let (zero, orders) = (a.end.hit_count.zero(), a.end.hit_count.max(b.end.hit_count));
        let (mut worst, mut transmittance) = (zero, Vector([zero.one(); 2]));
        let is_visible = inlined!(|transmittance: Vector<V, 2>| transmittance[0]
            .max(transmittance[1])
            .above(MIN_TRANSMITTANCE));
        repeat!(for order in orders.zero_unless(live) => [worst, transmittance] {
            let crossings = [PlaneCrossing::new(a, order), PlaneCrossing::new(b, order)];
            for matter in self.annuli.iter().flatten() {
                worst = matter.discontinuity_between(self, crossings, live).zero_unless(is_visible(transmittance)).max(worst);
            }
            if self.has_volume {
                // This is the opacity of the volumes between this crossing and the next.
                transmittance = transmittance - transmittance * Vector([a.volume_radiance(order).opacity, b.volume_radiance(order).opacity]);
            }
        });
        worst = sky_discontinuity(a, b).zero_unless(is_visible(transmittance)).max(worst);
        if let Some(thin_disk) = self.thin_disk.filter(|_| !a.approaches().is_empty()) {
            worst = worst.max(
                Discontinuity::DiskEdge.code_where(object_crosses_disk(thin_disk, a, b, live)),
            );
        }
        worst
    }
}

/// Whether the line along which an object pierces the thin disk lies between two rays. It does if both pass the same
/// image of the object, and a hit on the disk is in front of the object for only one of them.
///
/// Each ray has a linked list of its closest *approaches* to objects, in which the link 0 means none. An approach's
/// `impact` is its offset from the object's center, and beyond `max_impact` the object gives no light.
#[inline(always)]
fn object_crosses_disk<V: Real>(
    thin_disk: Annulus,
    a: &TracedRay<V, impl Address<V>>,
    b: &TracedRay<V, impl Address<V>>,
    live: V::Mask,
) -> V::Mask {
    let approaches = a.approaches();
    let (mut link, mut crossings) =
        (approaches.last_link.get(a.address).zero_unless(live), a.address.zero());
    repeat!(while link.is_set() => [link, crossings] {
        let approach = approaches.get(link);
        let other_link = b.approaches().find_same_image(b.address, &approach, link.is_set() & approach.impact.length().lt(approach.max_impact));
        let other_hits_in_front = b.approaches().get(other_link).hits_in_front;
        when!(other_link.is_set() & !other_hits_in_front.int_eq(approach.hits_in_front) => [crossings] {
            crossings = crossings + V::flag(thin_disk.contains_lanes(a.hit(other_hits_in_front.min(approach.hits_in_front)).hit.point.r));
        });
        link = approach.previous_link;
    });
    crossings.is_set()
}

/// A ray's crossing of the equatorial plane, of one order.
#[derive(Clone, Copy)]
struct PlaneCrossing<V: Real> {
    hit: OptionalHit<V>,
    /// The crossing's radius. A ray without one counts as crossing at infinity if it is from the sky, and otherwise at
    /// 0.
    r: V,
    /// The x and y of the ray's direction on the sky, which give the azimuth of a crossing at infinity.
    sky_xy: [V; 2],
}

impl<V: Real> PlaneCrossing<V> {
    #[inline(always)]
    fn new(ray: &TracedRay<V, impl Address<V>>, order: V) -> Self {
        let hit = ray.hit(order);
        let r = V::select(
            hit.exists,
            hit.hit.point.r,
            order.constant(1e30).zero_unless(ray.is_from_sky()),
        );
        Self { hit, r, sky_xy: [ray.end.direction[0], ray.end.direction[1]] }
    }
}

impl FlatMatter {
    /// The code of the worst discontinuity that this matter causes between two crossings of the same order.
    #[inline(always)]
    fn discontinuity_between<V: Real>(
        &self,
        tests: &DiscontinuityTests,
        [a, b]: [PlaneCrossing<V>; 2],
        live: V::Mask,
    ) -> V {
        let Annulus { inner, outer } = self.annulus;
        // A crossing's zone is 0 within the inner radius, 1 on the annulus, and 2 beyond the outer radius.
        let zone = inlined!(|crossing: PlaneCrossing<V>| V::flag(!crossing.r.below(inner))
            + V::flag(crossing.r.above(outer)));
        let (from, to) = (zone(a), zone(b));
        let is_continuous = are_continuous(a.hit, b.hit);
        let (is_outside, is_either_past_inner) = ((from + to).above(3.5), (from + to).is_set());
        let mut worst: V = Discontinuity::DiskImage
            .code_where(!is_continuous & is_either_past_inner & !is_outside);
        when!(live & !is_continuous & is_outside & (a.hit.exists | b.hit.exists) => [worst] {
            worst = Discontinuity::DiskImage.code_where(self.may_pass_over([a, b]));
        });

        let (crosses_edge, radial_step) = (is_continuous & !from.int_eq(to), (b.r - a.r).abs());
        match self.edge {
            EdgeProfile::Sharp => worst.max(
                Discontinuity::DiskEdge
                    .code_where(crosses_edge & tests.spans_faded_edge(a.r, radial_step)),
            ),
            EdgeProfile::Fading => worst,
            EdgeProfile::Wall { thickness, halo } => {
                let mut is_sliver =
                    crosses_edge & radial_step.above(self.annulus.width() / MIN_INTERVALS_ACROSS);
                if let Some(halo) = halo {
                    is_sliver =
                        is_sliver | is_continuous & undersamples(halo, a.r.min(b.r), a.r.max(b.r));
                }
                let is_edge = crosses_edge & (a.r * thickness).lt(radial_step * 2.0);
                worst
                    .max(Discontinuity::DiskEdge.code_where(is_edge))
                    .max(Discontinuity::Sliver.code_where(is_sliver))
            }
        }
    }

    /// Whether the line between two crossings beyond the outer radius may pass over the annulus, as it does across a
    /// disk that is seen edge-on.
    #[inline(always)]
    fn may_pass_over<V: Real>(&self, [a, b]: [PlaneCrossing<V>; 2]) -> V::Mask {
        // A crossing's azimuth, and the difference in azimuth from there to where its tangents touch the outer circle:
        // acos(outer / r), which is π/2 at infinity. One arctangent serves either for that or for the sky's azimuth.
        let azimuth_and_half_angle =
            inlined!(|PlaneCrossing { hit, r, sky_xy: [x, y] }: PlaneCrossing<V>| {
                let cos = (r.recip() * self.annulus.outer).at_most(1.0);
                let (y, x) = (
                    V::select(hit.exists, cos, y),
                    V::select(hit.exists, (-cos * cos + 1.0).sqrt(), x),
                );
                let angle = math::approx_atan2(y, x);
                (
                    V::select(hit.exists, hit.hit.point.phi, angle),
                    -angle.zero_unless(hit.exists) + FRAC_PI_2,
                )
            });
        let ((from, from_half_angle), (to, to_half_angle)) =
            (azimuth_and_half_angle(a), azimuth_and_half_angle(b));
        ((from_half_angle + to_half_angle) * BENDING_ALLOWANCE)
            .lt(azimuth_difference(from, to).abs())
    }
}

/// Whether the radii from `low` to `high` overlap an annulus, and are too far apart to resolve its width.
#[inline(always)]
pub fn undersamples<V: Number>(annulus: Annulus, low: V, high: V) -> V::Mask {
    low.below(annulus.outer)
        & high.above(annulus.inner)
        & (high - low).above(annulus.width() / MIN_INTERVALS_ACROSS)
}

/// The code of any discontinuity between two rays' ends: a jump on the sky, or the shadow's edge.
#[inline(always)]
pub fn sky_discontinuity<V: Real>(
    a: &TracedRay<V, impl Address<V>>,
    b: &TracedRay<V, impl Address<V>>,
) -> V {
    let (both, either) = (a.is_from_sky() & b.is_from_sky(), a.is_from_sky() | b.is_from_sky());
    let is_far = (a.end.direction - b.end.direction).length_squared().above(MAX_SKY_STEP.powi(2));
    Discontinuity::SkyJump
        .code_where::<V>(both & is_far)
        .max(Discontinuity::ShadowEdge.code_where(either & !both))
}

/// Whether two hits both exist, are on one surface, and are so close that the ray map is nearly linear between them.
#[inline(always)]
pub fn are_continuous<V: Real>(a: OptionalHit<V>, b: OptionalHit<V>) -> V::Mask {
    a.exists
        & b.exists
        & a.hit.surface.int_eq(b.hit.surface)
        & is_small_step(a.hit.point, b.hit.point)
}

/// Whether two points of the plane are within [`MAX_RADIAL_STEP`] and [`MAX_AZIMUTH_STEP`] of each other.
#[inline(always)]
pub fn is_small_step<V: Number>(a: SurfacePoint<V>, b: SurfacePoint<V>) -> V::Mask {
    (a.r - b.r).abs().lt(a.r.min(b.r) * MAX_RADIAL_STEP)
        & azimuth_difference(a.phi, b.phi).abs().below(MAX_AZIMUTH_STEP)
}

/// The signed angle from one azimuth to another by the shorter way, from −π to π.
#[inline(always)]
pub fn azimuth_difference<V: Number>(from: V, to: V) -> V {
    math::principal_angle(to - from)
}

/// The change from one surface point to another: in radius, in azimuth by the shorter way, in the frequency shift g,
/// and in the light's travel time.
#[inline(always)]
pub fn point_difference<V: Number>(from: SurfacePoint<V>, to: SurfacePoint<V>) -> SurfacePoint<V> {
    SurfacePoint {
        r: to.r - from.r,
        phi: azimuth_difference(from.phi, to.phi),
        shift: to.shift - from.shift,
        delay: to.delay - from.delay,
    }
}
