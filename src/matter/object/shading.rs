//! The light of each glimpse of an object.

use super::planet::{Lamp, PlanetFace};
use super::star::StarFace;
use super::{Body, Glimpse, Object};
use crate::lanes::{Bundle, Index, Item, Kernel, Planes, Real, repeat, when};
use crate::matter::{Glow, Stage, Tap};

/// How an object looks. Mark its method `#[inline(always)]`.
pub(super) trait Face {
    /// Its light in a glimpse that stands still, for the `live` lanes.
    fn glow<V: Real>(&self, glimpse: &Glimpse<V>, live: V::Mask) -> Glow<V>;
}

enum AnyFace {
    Star(StarFace),
    Planet(Box<PlanetFace>),
}

/// Those of all the objects in a scene.
pub struct Faces(Vec<AnyFace>);

impl Faces {
    pub(in crate::matter) fn new(objects: &[Object], lamp: Option<Lamp>, stage: &Stage) -> Self {
        let face = |object: &Object| match &object.body {
            Body::Star(kelvin) => AnyFace::Star(StarFace::new(object, *kelvin, stage)),
            Body::Planet(planet) => {
                AnyFace::Planet(Box::new(PlanetFace::new(object, planet, lamp, stage)))
            }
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
                    ShadeGlimpses { face: &**face, index, glimpses, glows }.launch(count)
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
            let (taps, mut sum) = (aperture.taps(drift).only(live), Glow::filled(item.zero));
            repeat!(for index in taps => [sum] {
                let tap = Tap::new(index, taps);
                let aperture = aperture.at_tap(drift, tap);
                sum = sum.plus(self.face.glow(&Glimpse { aperture, ..glimpse }, index.lt(taps)), tap.length);
            });
            self.glows.scatter(Index(item.index()), live, sum);
        });
    }
}
