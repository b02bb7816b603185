//! The light of each glimpse of an object.

use super::planet::{Lamp, PlanetFace};
use super::star::StarFace;
use super::{Aperture, Body, Glimpse, Object};
use crate::lanes::{Bundle, Index, Item, Kernel, Planes, Real, repeat, when};
use crate::matter::{Glow, Stage, Tap};

/// The taps along a glimpse's drift, to the size of its aperture: where an edge may pass through it, and elsewhere.
const EDGE_TAPS: f64 = 3.0;
const INNER_TAPS: f64 = 1.2;
const MOST_TAPS: f64 = 48.0;

/// How an object looks. Mark its method `#[inline(always)]`.
pub(super) trait Face {
    /// Its light in a glimpse that stands still, for the `live` lanes.
    fn glow<V: Real>(&self, glimpse: &Glimpse<V>, live: V::Mask) -> Glow<V>;
}

enum AnyFace {
    Star(StarFace),
    Planet(PlanetFace),
}

/// Those of all the objects in a scene.
pub struct Faces(Vec<AnyFace>);

impl Faces {
    pub(in crate::matter) fn new(objects: &[Object], lamp: Option<Lamp>, stage: &Stage) -> Self {
        let face = |object: &Object| match &object.body {
            Body::Star(kelvin) => AnyFace::Star(StarFace::new(object, *kelvin, stage)),
            Body::Planet(planet) => AnyFace::Planet(PlanetFace::new(object, planet, lamp, stage)),
        };
        Self(objects.iter().map(face).collect())
    }

    pub fn shade(&self, glimpses: &Planes<Glimpse>) -> Planes<Glow> {
        let (count, mut all) = (glimpses.len(), Planes::new(glimpses.len()));
        for (index, face) in self.0.iter().enumerate() {
            let (index, glows) = (index as f64, &mut all);
            match face {
                AnyFace::Star(face) => ShadeGlimpses { face, index, glimpses, glows }.launch(count),
                AnyFace::Planet(face) => {
                    ShadeGlimpses { face, index, glimpses, glows }.launch(count)
                }
            }
        }
        all
    }
}

struct ShadeGlimpses<'a, F> {
    face: &'a F,
    index: f64,
    glimpses: &'a Planes<Glimpse>,
    glows: &'a mut Planes<Glow>,
}

impl<F: Face> Kernel for ShadeGlimpses<'_, F> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let live = item.exists & self.glimpses.get(item).object.is(item.zero + self.index);
        when!(live => {
            let glimpse @ Glimpse { aperture, drift, .. } = self.glimpses.get(item);
            let is_inner = (aperture.center.length() + drift.length() + aperture.size()).below(1.0);
            let rate = V::select(is_inner, item.zero + INNER_TAPS, item.zero + EDGE_TAPS);
            let taps = (drift.length() * rate / aperture.size().at_least(1e-12)).at_most(MOST_TAPS - 1.0).floor() + 1.0;
            let (taps, mut sum) = (taps.only(live), Glow::filled(item.zero));
            repeat!(for index in taps => [sum] {
                let tap = Tap::new(index, taps);
                let aperture = Aperture { center: aperture.center.plus(drift, tap.offset), ..aperture };
                sum = sum.plus(self.face.glow(&Glimpse { aperture, ..glimpse }, index.lt(taps)), tap.length);
            });
            self.glows.scatter(Index(item.index()), live, sum);
        });
    }
}
