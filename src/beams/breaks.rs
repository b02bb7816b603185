//! Whether the map is smooth between two neighboring rays.

use std::f64::consts::FRAC_PI_2;

use crate::lanes::{Address, Number, Real, Vector, inlined, math, repeat, when};
use crate::matter::{Annulus, Contact};
use crate::trace::{Nth, Traced, Tracer};

/// How the map behaves between two rays, from best to worst.
#[derive(Clone, Copy, Debug)]
pub enum Break {
    /// It is nearly linear, and an edge of the disk lies between them.
    Edge = 1,
    /// They are too far apart on the sky to interpolate.
    Sky,
    /// One is from the sky and the other from the horizon.
    Shadow,
    /// An image of the disk may lie between them, where they are too far apart to interpolate.
    Disk,
    /// A volume or an edge-on disk may lie between them, and touch neither.
    Sliver,
}

impl Break {
    /// Its number where a mask is true, and otherwise 0, which stands for a map that is nearly linear.
    #[inline(always)]
    pub fn at<V: Number>(self, mask: V::Mask) -> V {
        V::flag(mask) * f64::from(self as u8)
    }

    #[inline(always)]
    pub fn is<V: Number>(self, number: V) -> V::Mask {
        number.is(number.constant(f64::from(self as u8)))
    }
}

/// The largest steps across which the map counts as linear: on the sky in radians, and in the plane
/// in ln r and in radians.
pub const SKY_STEP: f64 = 0.3;
pub const RADIAL_STEP: f64 = 0.15;
const AZIMUTH_STEP: f64 = 0.25;

/// What is seen through less transmission than this cannot break the map.
const HIDDEN: f64 = 1e-3;

/// A volume has no coverage to tell how much of a piece is on it, so at least this many pieces cross it.
const PIECES_ACROSS: f64 = 8.0;
/// How far from a thick ring a slanting ray that meets it may cross the plane, in its heights.
const HALO: f64 = 4.0;
/// A line between two hits counts as passing over the disk from this part of the turn that a straight one would
/// need, since the hole bends it.
const BENT_LINE: f64 = 0.7;

/// What lies in the plane, and so can break the map.
#[derive(Clone, Copy, Debug)]
pub struct Breakers {
    /// The edges of the disk.
    pub disk: Option<Annulus>,
    /// See [`Tracer::bare_rim`].
    pub bare_rim: f64,
    rings: [Option<Ring>; 2],
    sheet: Option<Annulus>,
    is_veiled: bool,
}

/// Something flat, whose images can fall between two rays.
#[derive(Clone, Copy, Debug)]
struct Ring {
    edges: Annulus,
    rim: Rim,
}

#[derive(Clone, Copy, Debug)]
enum Rim {
    /// A step across it breaks the map, unless that is within the part of the radius that is `bare`.
    Sharp {
        bare: f64,
    },
    /// It is as soft as the ring is thick, but all of the ring may be narrow. It is then looked for by rays that
    /// cross the plane anywhere in a `halo`.
    Wall {
        thickness: f64,
        halo: Option<Annulus>,
    },
    Fading,
}

impl Breakers {
    pub fn new(tracer: &Tracer) -> Self {
        let (optics, bare_rim) = (tracer.optics(), tracer.bare_rim);
        let disk = optics.disk.map(|edges| {
            let wall = |thickness: f64| {
                let margin = HALO * thickness * edges.inner;
                let halo = Annulus { inner: edges.inner - margin, outer: edges.outer + margin };
                Rim::Wall { thickness, halo: (edges.width() < margin).then_some(halo) }
            };
            Ring {
                edges,
                rim: optics
                    .volume
                    .and_then(|volume| volume.walled)
                    .map_or(Rim::Sharp { bare: bare_rim }, wall),
            }
        });
        let haze = optics
            .volume
            .and_then(|volume| volume.haze)
            .map(|edges| Ring { edges, rim: Rim::Fading });
        Self {
            disk: optics.disk,
            bare_rim,
            rings: [disk, haze],
            sheet: optics.sheet(),
            is_veiled: optics.volume.is_some(),
        }
    }

    /// The worst [`Break`] between two rays, for the `live` lanes.
    #[inline(always)]
    pub fn between<V: Real>(
        &self,
        a: &Traced<V, impl Address<V>>,
        b: &Traced<V, impl Address<V>>,
        live: V::Mask,
    ) -> V {
        // Nothing shows of what is behind a veil that is opaque to both.
        let (zero, orders) = (a.end.hits.zero(), a.end.hits.max(b.end.hits));
        let (mut worst, mut clear) = (zero, Vector([zero.one(); 2]));
        let is_seen = inlined!(|clear: Vector<V, 2>| clear[0].max(clear[1]).above(HIDDEN));
        repeat!(for order in orders.only(live) => [worst, clear] {
            let images = [Image::of(a, order), Image::of(b, order)];
            for ring in self.rings.iter().flatten() {
                worst = ring.between(images, live).only(is_seen(clear)).max(worst);
            }
            if self.is_veiled {
                clear = clear - clear * Vector([a.veil(order).cover, b.veil(order).cover]);
            }
        });
        worst = on_sky(a, b).only(is_seen(clear)).max(worst);
        if let Some(sheet) = self.sheet.filter(|_| !a.encounters().is_empty()) {
            worst = worst.max(Break::Edge.at(cuts_object(sheet, a, b, live)));
        }
        worst
    }
}

/// Whether an object comes up through a sheet between two rays.
#[inline(always)]
fn cuts_object<V: Real>(
    sheet: Annulus,
    a: &Traced<V, impl Address<V>>,
    b: &Traced<V, impl Address<V>>,
    live: V::Mask,
) -> V::Mask {
    let encounters = a.encounters();
    let (mut link, mut cuts) = (encounters.last.get(a.at).only(live), a.at.zero());
    repeat!(while link.is_set() => [link, cuts] {
        let own = encounters.get(link);
        let like = b.encounters().like(b.at, &own, link.is_set() & own.impact.length().lt(own.reach));
        let hits = b.encounters().get(like).hits;
        when!(like.is_set() & !hits.is(own.hits) => [cuts] {
            cuts = cuts + V::flag(sheet.holds(a.hit(hits.min(own.hits)).hit.at.r));
        });
        link = own.before;
    });
    cuts.is_set()
}

/// Where a ray's image of some order is. One that has no such hit has gone to infinity if it is from the sky, and
/// otherwise down the hole.
#[derive(Clone, Copy)]
struct Image<V: Real> {
    nth: Nth<V>,
    r: V,
    /// The ray's direction on the sky, along x and y.
    heading: [V; 2],
}

impl<V: Real> Image<V> {
    #[inline(always)]
    fn of(ray: &Traced<V, impl Address<V>>, order: V) -> Self {
        let nth = ray.hit(order);
        let r = V::select(nth.exists, nth.hit.at.r, order.constant(1e30).only(ray.is_from_sky()));
        Self { nth, r, heading: [ray.end.direction[0], ray.end.direction[1]] }
    }
}

impl Ring {
    #[inline(always)]
    fn between<V: Real>(&self, [a, b]: [Image<V>; 2], live: V::Mask) -> V {
        let Annulus { inner, outer } = self.edges;
        // 0 inside the ring, 1 on it and 2 outside it.
        let zone = inlined!(
            |image: Image<V>| V::flag(!image.r.below(inner)) + V::flag(image.r.above(outer))
        );
        let (from, to) = (zone(a), zone(b));
        let close = are_close(a.nth, b.nth);
        let is_outside = (from + to).above(3.5);
        let mut worst: V = Break::Disk.at(!close & (from + to).is_set() & !is_outside);
        when!(live & !close & is_outside & (a.nth.exists | b.nth.exists) => [worst] {
            worst = Break::Disk.at(self.may_pass_over([a, b]));
        });

        let (crosses_rim, step) = (close & !from.is(to), (b.r - a.r).abs());
        match self.rim {
            Rim::Sharp { bare } => worst.max(Break::Edge.at(crosses_rim & (a.r * bare).le(step))),
            Rim::Fading => worst,
            Rim::Wall { thickness, halo } => {
                let mut is_sliver = crosses_rim & step.above(self.edges.width() / PIECES_ACROSS);
                if let Some(halo) = halo {
                    is_sliver = is_sliver | close & is_coarse(halo, a.r.min(b.r), a.r.max(b.r));
                }
                let is_edge = crosses_rim & (a.r * thickness).lt(step * 2.0);
                worst.max(Break::Edge.at(is_edge)).max(Break::Sliver.at(is_sliver))
            }
        }
    }

    /// Whether the line between two images outside it passes over it, as it does across the sliver of a disk that
    /// is seen edge-on.
    #[inline(always)]
    fn may_pass_over<V: Real>(&self, [a, b]: [Image<V>; 2]) -> V::Mask {
        // An image's azimuth, and the angle from there to its tangents to the outer edge.
        let view = inlined!(|Image { nth, r, heading: [x, y] }: Image<V>| {
            let cos = (r.recip() * self.edges.outer).at_most(1.0);
            let (y, x) = (
                V::select(nth.exists, cos, y),
                V::select(nth.exists, (-cos * cos + 1.0).sqrt(), x),
            );
            let angle = math::rough_atan2(y, x);
            (V::select(nth.exists, nth.hit.at.phi, angle), -angle.only(nth.exists) + FRAC_PI_2)
        });
        let ((from, behind), (to, ahead)) = (view(a), view(b));
        ((behind + ahead) * BENT_LINE).lt(turn(from, to).abs())
    }
}

/// Whether the radii from `low` to `high` reach onto a ring, and are far apart for its width.
#[inline(always)]
pub fn is_coarse<V: Number>(ring: Annulus, low: V, high: V) -> V::Mask {
    low.below(ring.outer)
        & high.above(ring.inner)
        & (high - low).above(ring.width() / PIECES_ACROSS)
}

#[inline(always)]
pub fn on_sky<V: Real>(a: &Traced<V, impl Address<V>>, b: &Traced<V, impl Address<V>>) -> V {
    let (both, either) = (a.is_from_sky() & b.is_from_sky(), a.is_from_sky() | b.is_from_sky());
    let is_far = (a.end.direction - b.end.direction).squared().above(SKY_STEP.powi(2));
    Break::Sky.at::<V>(both & is_far).max(Break::Shadow.at(either & !both))
}

/// Whether two hits exist, and the map is nearly linear between them.
#[inline(always)]
pub fn are_close<V: Real>(a: Nth<V>, b: Nth<V>) -> V::Mask {
    a.exists & b.exists & a.hit.surface.is(b.hit.surface) & is_near(a.hit.at, b.hit.at)
}

#[inline(always)]
pub fn is_near<V: Number>(a: Contact<V>, b: Contact<V>) -> V::Mask {
    (a.r - b.r).abs().lt(a.r.min(b.r) * RADIAL_STEP) & turn(a.phi, b.phi).abs().below(AZIMUTH_STEP)
}

/// The shorter turn from one azimuth to another.
#[inline(always)]
pub fn turn<V: Number>(from: V, to: V) -> V {
    math::principal_angle(to - from)
}

/// The change from one contact to another.
#[inline(always)]
pub fn step<V: Number>(from: Contact<V>, to: Contact<V>) -> Contact<V> {
    Contact {
        r: to.r - from.r,
        phi: turn(from.phi, to.phi),
        shift: to.shift - from.shift,
        delay: to.delay - from.delay,
    }
}
