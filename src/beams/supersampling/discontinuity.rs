//! Whether the map is smooth between two neighboring rays.

use std::f64::consts::FRAC_PI_2;

use crate::kernel::{Address, Number, Real, Vector, inlined, math, repeat, when};
use crate::matter::{Annulus, SurfacePoint};
use crate::trace::{OptionalHit, TracedRay, Tracer};

/// How the map behaves between two rays, from best to worst.
#[derive(Clone, Copy, Debug)]
pub enum Discontinuity {
    /// It is nearly linear, and an edge of the disk lies between them.
    DiskEdge = 1,
    /// They are too far apart on the sky to interpolate.
    SkyJump,
    /// One is from the sky and the other from the horizon.
    ShadowEdge,
    /// An image of the disk may lie between them, where they are too far apart to interpolate.
    DiskImage,
    /// A volume or an edge-on disk may lie between them, and touch neither.
    Sliver,
}

impl Discontinuity {
    /// Its number where a mask is true, and otherwise 0, which stands for a map that is nearly linear.
    #[inline(always)]
    pub fn code_where<V: Number>(self, mask: V::Mask) -> V {
        V::flag(mask) * f64::from(self as u8)
    }

    #[inline(always)]
    pub fn matches<V: Number>(self, number: V) -> V::Mask {
        number.int_eq(number.constant(f64::from(self as u8)))
    }
}

/// The largest steps across which the map counts as linear: on the sky in radians, and in the plane
/// in ln r and in radians.
pub const MAX_SKY_STEP: f64 = 0.3;
pub const MAX_RADIAL_STEP: f64 = 0.15;
const MAX_AZIMUTH_STEP: f64 = 0.25;

/// What is seen through less transmission than this cannot break the map.
const MIN_TRANSMITTANCE: f64 = 1e-3;

/// A volume has no coverage to tell how much of a piece is on it, so at least this many pieces cross it.
const MIN_INTERVALS_ACROSS: f64 = 8.0;
/// How far from a thick ring a slanting ray that meets it may cross the plane, in its heights.
const HALO_HEIGHTS: f64 = 4.0;
/// A line between two hits counts as passing over the disk from this part of the turn that a straight one would
/// need, since the hole bends it.
const BENDING_ALLOWANCE: f64 = 0.7;

/// What lies in the plane, and so can break the map.
#[derive(Clone, Copy, Debug)]
pub struct DiscontinuityTests {
    /// The edges of the disk.
    pub disk: Option<Annulus>,
    /// See [`Tracer::faded_edge`].
    faded_edge: f64,
    annuli: [Option<FlatMatter>; 2],
    thin_disk: Option<Annulus>,
    has_volume: bool,
}

/// Something flat, whose images can fall between two rays.
#[derive(Clone, Copy, Debug)]
struct FlatMatter {
    annulus: Annulus,
    edge: EdgeProfile,
}

#[derive(Clone, Copy, Debug)]
enum EdgeProfile {
    /// A step across it breaks the map, unless that is within the part of the radius that is `bare`.
    Sharp,
    /// It is as soft as the ring is thick, but all of the ring may be narrow. It is then looked for by rays that
    /// cross the plane anywhere in a `halo`.
    Wall {
        thickness: f64,
        halo: Option<Annulus>,
    },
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
        let haze = optics
            .volume
            .and_then(|volume| volume.flat_extent)
            .map(|annulus| FlatMatter { annulus, edge: EdgeProfile::Fading });
        Self {
            disk: optics.disk,
            faded_edge,
            annuli: [disk, haze],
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

    /// The worst [`Discontinuity`] between two rays, for the `live` lanes.
    #[inline(always)]
    pub fn worst_between<V: Real>(
        &self,
        a: &TracedRay<V, impl Address<V>>,
        b: &TracedRay<V, impl Address<V>>,
        live: V::Mask,
    ) -> V {
        // Nothing shows of what is behind a veil that is opaque to both.
        let (zero, orders) = (a.end.hit_count.zero(), a.end.hit_count.max(b.end.hit_count));
        let (mut worst, mut clear) = (zero, Vector([zero.one(); 2]));
        let is_seen =
            inlined!(|clear: Vector<V, 2>| clear[0].max(clear[1]).above(MIN_TRANSMITTANCE));
        repeat!(for order in orders.zero_unless(live) => [worst, clear] {
            let images = [PlaneCrossing::new(a, order), PlaneCrossing::new(b, order)];
            for ring in self.annuli.iter().flatten() {
                worst = ring.discontinuity_between(self, images, live).zero_unless(is_seen(clear)).max(worst);
            }
            if self.has_volume {
                clear = clear - clear * Vector([a.volume_radiance(order).opacity, b.volume_radiance(order).opacity]);
            }
        });
        worst = sky_discontinuity(a, b).zero_unless(is_seen(clear)).max(worst);
        if let Some(sheet) = self.thin_disk.filter(|_| !a.approaches().is_empty()) {
            worst = worst
                .max(Discontinuity::DiskEdge.code_where(object_crosses_disk(sheet, a, b, live)));
        }
        worst
    }
}

/// Whether an object comes up through a sheet between two rays.
#[inline(always)]
fn object_crosses_disk<V: Real>(
    sheet: Annulus,
    a: &TracedRay<V, impl Address<V>>,
    b: &TracedRay<V, impl Address<V>>,
    live: V::Mask,
) -> V::Mask {
    let encounters = a.approaches();
    let (mut link, mut cuts) =
        (encounters.last_link.get(a.address).zero_unless(live), a.address.zero());
    repeat!(while link.is_set() => [link, cuts] {
        let own = encounters.get(link);
        let like = b.approaches().find_same_image(b.address, &own, link.is_set() & own.impact.length().lt(own.max_impact));
        let hits = b.approaches().get(like).hits_in_front;
        when!(like.is_set() & !hits.int_eq(own.hits_in_front) => [cuts] {
            cuts = cuts + V::flag(sheet.contains_lanes(a.hit(hits.min(own.hits_in_front)).hit.point.r));
        });
        link = own.previous_link;
    });
    cuts.is_set()
}

/// Where a ray's image of some order is. One that has no such hit has gone to infinity if it is from the sky, and
/// otherwise down the hole.
#[derive(Clone, Copy)]
struct PlaneCrossing<V: Real> {
    hit: OptionalHit<V>,
    r: V,
    /// The ray's direction on the sky, along x and y.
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
    #[inline(always)]
    fn discontinuity_between<V: Real>(
        &self,
        tests: &DiscontinuityTests,
        [a, b]: [PlaneCrossing<V>; 2],
        live: V::Mask,
    ) -> V {
        let Annulus { inner, outer } = self.annulus;
        // 0 inside the ring, 1 on it and 2 outside it.
        let zone = inlined!(|image: PlaneCrossing<V>| V::flag(!image.r.below(inner))
            + V::flag(image.r.above(outer)));
        let (from, to) = (zone(a), zone(b));
        let close = are_continuous(a.hit, b.hit);
        let is_outside = (from + to).above(3.5);
        let mut worst: V =
            Discontinuity::DiskImage.code_where(!close & (from + to).is_set() & !is_outside);
        when!(live & !close & is_outside & (a.hit.exists | b.hit.exists) => [worst] {
            worst = Discontinuity::DiskImage.code_where(self.may_pass_over([a, b]));
        });

        let (crosses_rim, step) = (close & !from.int_eq(to), (b.r - a.r).abs());
        match self.edge {
            EdgeProfile::Sharp => worst.max(
                Discontinuity::DiskEdge.code_where(crosses_rim & tests.spans_faded_edge(a.r, step)),
            ),
            EdgeProfile::Fading => worst,
            EdgeProfile::Wall { thickness, halo } => {
                let mut is_sliver =
                    crosses_rim & step.above(self.annulus.width() / MIN_INTERVALS_ACROSS);
                if let Some(halo) = halo {
                    is_sliver = is_sliver | close & undersamples(halo, a.r.min(b.r), a.r.max(b.r));
                }
                let is_edge = crosses_rim & (a.r * thickness).lt(step * 2.0);
                worst
                    .max(Discontinuity::DiskEdge.code_where(is_edge))
                    .max(Discontinuity::Sliver.code_where(is_sliver))
            }
        }
    }

    /// Whether the line between two images outside it passes over it, as it does across the sliver of a disk that
    /// is seen edge-on.
    #[inline(always)]
    fn may_pass_over<V: Real>(&self, [a, b]: [PlaneCrossing<V>; 2]) -> V::Mask {
        // An image's azimuth, and the angle from there to its tangents to the outer edge.
        let view = inlined!(|PlaneCrossing { hit, r, sky_xy: [x, y] }: PlaneCrossing<V>| {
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
        let ((from, behind), (to, ahead)) = (view(a), view(b));
        ((behind + ahead) * BENDING_ALLOWANCE).lt(azimuth_difference(from, to).abs())
    }
}

/// Whether the radii from `low` to `high` reach onto a ring, and are far apart for its width.
#[inline(always)]
pub fn undersamples<V: Number>(ring: Annulus, low: V, high: V) -> V::Mask {
    low.below(ring.outer)
        & high.above(ring.inner)
        & (high - low).above(ring.width() / MIN_INTERVALS_ACROSS)
}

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

/// Whether two hits exist, and the map is nearly linear between them.
#[inline(always)]
pub fn are_continuous<V: Real>(a: OptionalHit<V>, b: OptionalHit<V>) -> V::Mask {
    a.exists
        & b.exists
        & a.hit.surface.int_eq(b.hit.surface)
        & is_small_step(a.hit.point, b.hit.point)
}

#[inline(always)]
pub fn is_small_step<V: Number>(a: SurfacePoint<V>, b: SurfacePoint<V>) -> V::Mask {
    (a.r - b.r).abs().lt(a.r.min(b.r) * MAX_RADIAL_STEP)
        & azimuth_difference(a.phi, b.phi).abs().below(MAX_AZIMUTH_STEP)
}

/// The shorter turn from one azimuth to another.
#[inline(always)]
pub fn azimuth_difference<V: Number>(from: V, to: V) -> V {
    math::principal_angle(to - from)
}

/// The change from one contact to another.
#[inline(always)]
pub fn point_difference<V: Number>(from: SurfacePoint<V>, to: SurfacePoint<V>) -> SurfacePoint<V> {
    SurfacePoint {
        r: to.r - from.r,
        phi: azimuth_difference(from.phi, to.phi),
        shift: to.shift - from.shift,
        delay: to.delay - from.delay,
    }
}
