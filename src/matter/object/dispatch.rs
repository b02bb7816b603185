//! The light of each glimpse of an object.

use super::planet::{DiskLight, PlanetShader};
use super::shader::ObjectShader;
use super::star::StarSphereShader;
use super::{Body, Object, SphereHit};
use crate::kernel::{Bundle, Index, Item, Kernel, Real, SoaBuffer, repeat, when};
use crate::matter::{Radiance, ShadingContext, TimeSample};

enum AnyObjectShader {
    Star(StarSphereShader),
    Planet(Box<PlanetShader>),
}

/// Those of all the objects in a scene.
pub struct ObjectShaders(Vec<AnyObjectShader>);

impl ObjectShaders {
    pub(in crate::matter) fn new(
        objects: &[Object],
        lamp: Option<DiskLight>,
        stage: &ShadingContext,
    ) -> Self {
        let face = |object: &Object| match &object.body {
            Body::Star(kelvin) => {
                AnyObjectShader::Star(StarSphereShader::new(object, *kelvin, stage))
            }
            Body::Planet(planet) => {
                AnyObjectShader::Planet(Box::new(PlanetShader::new(object, planet, lamp, stage)))
            }
        };
        Self(objects.iter().map(face).collect())
    }

    pub fn shade(&self, hits: &SoaBuffer<SphereHit>) -> SoaBuffer<Radiance> {
        let (count, mut all) = (hits.len(), SoaBuffer::new(hits.len()));
        for (index, face) in self.0.iter().enumerate() {
            let (object, radiances) = (index as f64, &mut all);
            match face {
                AnyObjectShader::Star(shader) => {
                    ShadeSphereHits { shader, object, hits, radiances }.launch(count)
                }
                AnyObjectShader::Planet(face) => {
                    ShadeSphereHits { shader: &**face, object, hits, radiances }.launch(count)
                }
            }
        }
        all
    }
}

struct ShadeSphereHits<'a, F> {
    shader: &'a F,
    object: f64,
    hits: &'a SoaBuffer<SphereHit>,
    radiances: &'a mut SoaBuffer<Radiance>,
}

impl<F: ObjectShader> Kernel for ShadeSphereHits<'_, F> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let live = item.active & self.hits.get(item).object.int_eq(item.zero + self.object);
        when!(live => {
            let glimpse @ SphereHit { section, motion, .. } = self.hits.get(item);
            let (taps, mut sum) = (section.time_sample_count(motion).zero_unless(live), Radiance::filled(item.zero));
            repeat!(for index in taps => [sum] {
                let tap = TimeSample::new(index, taps);
                let aperture = section.at_time_sample(motion, tap);
                sum = sum.add_scaled(self.shader.radiance(&SphereHit { section: aperture, ..glimpse }, index.lt(taps)), tap.length);
            });
            self.radiances.scatter(Index(item.index()), live, sum);
        });
    }
}
