//! Shades a work queue of hits on planets and stars, with one compute-kernel launch per object, and samples their
//! motion blur.
//!
//! A hit's `section` is its pixel's footprint on the sphere's silhouette, and `motion` is how far that moves over the
//! shutter interval.
//!
//! In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, `SoaBuffer` is a structure of
//! arrays, `Item` is the lanes' work items, and `when!` and `repeat!` are a masked `if` and loop that assign the listed
//! variables.

use super::planet::{DiskLight, PlanetShader};
use super::shader::ObjectShader;
use super::star::StarSphereShader;
use super::{Body, Object, SphereHit};
use crate::kernel::{Bundle as _, Index, Item, Kernel, Real, SoaBuffer, repeat, when};
use crate::matter::{Radiance, ShadingContext, TimeSample};

/// The shader of either kind of object.
enum AnyObjectShader {
    Star(StarSphereShader),
    Planet(Box<PlanetShader>),
}

/// The shaders of all the objects in a scene, in their order, for one frame.
pub struct ObjectShaders(Vec<AnyObjectShader>);

impl ObjectShaders {
    /// Planets are lit by `light_source`, the accretion disk, and are dark if there is none.
    pub(in crate::matter) fn new(
        objects: &[Object],
        light_source: Option<DiskLight>,
        context: &ShadingContext,
    ) -> Self {
        let shader = |object: &Object| match &object.body {
            Body::Star(kelvin) => {
                AnyObjectShader::Star(StarSphereShader::new(object, *kelvin, context))
            }
            Body::Planet(planet) => AnyObjectShader::Planet(Box::new(PlanetShader::new(
                object,
                planet,
                light_source,
                context,
            ))),
        };
        Self(objects.iter().map(shader).collect())
    }

    /// The radiance of each hit, averaged over the shutter interval.
    pub fn shade(&self, hits: &SoaBuffer<SphereHit>) -> SoaBuffer<Radiance> {
        let (count, mut output) = (hits.len(), SoaBuffer::new(hits.len()));
        for (index, shader) in self.0.iter().enumerate() {
            let (object, radiances) = (index as f64, &mut output);
            match shader {
                AnyObjectShader::Star(shader) => {
                    ShadeSphereHits { shader, object, hits, radiances }.launch(count)
                }
                AnyObjectShader::Planet(shader) => {
                    ShadeSphereHits { shader: &**shader, object, hits, radiances }.launch(count)
                }
            }
        }
        output
    }
}

/// The kernel that shades the hits on one object and skips the rest, with one item per hit. An item is `active` unless
/// its lane is padding.
struct ShadeSphereHits<'a, F> {
    shader: &'a F,
    /// The object's index in the scene.
    object: f64,
    hits: &'a SoaBuffer<SphereHit>,
    radiances: &'a mut SoaBuffer<Radiance>,
}

impl<F: ObjectShader> Kernel for ShadeSphereHits<'_, F> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let live = item.active & self.hits.get(item).object.int_eq(item.zero + self.object);
        when!(live => {
            let hit @ SphereHit { section, motion, .. } = self.hits.get(item);
            let sample_count = section.time_sample_count(motion).zero_unless(live);
            let mut sum = Radiance::filled(item.zero);
            repeat!(for index in sample_count => [sum] {
                // One of the equal parts of the shutter interval. Its `length` is its fraction of the whole.
                let time_sample = TimeSample::new(index, sample_count);
                let moved = SphereHit { section: section.at_time_sample(motion, time_sample), ..hit };
                sum = sum.add_scaled(self.shader.radiance(&moved, index.lt(sample_count)), time_sample.length);
            });
            self.radiances.scatter(Index(item.index()), live, sum);
        });
    }
}
