//! A star: a blackbody whose intensity goes as (2 + 3μ)/4, as in Eddington's gray atmosphere. The mean of that over its
//! disc is 1.

use super::shader::ObjectShader;
use super::{Object, SphereHit};
use crate::kernel::{Bundle, Real, Vector, inlined};
use crate::matter::{Radiance, ShadingContext};
use crate::spectrum::{Blackbody, BlackbodyLanes, ShiftModel};

pub struct StarSphereShader {
    kelvin: f64,
    unshifted: Blackbody,
    brightness: f64,
    shift_model: ShiftModel,
}

impl StarSphereShader {
    pub fn new(object: &Object, kelvin: f64, stage: &ShadingContext) -> Self {
        Self {
            kelvin,
            unshifted: Blackbody::new(kelvin as f32),
            brightness: object.brightness,
            shift_model: stage.shift_model,
        }
    }
}

impl ObjectShader for StarSphereShader {
    #[inline(always)]
    fn radiance<V: Real>(
        &self,
        &SphereHit { shift: g, section, .. }: &SphereHit<V>,
        live: V::Mask,
    ) -> Radiance<V> {
        let darkened = inlined!(|point: Vector<V, 2>| {
            [g.one(), (-point.length_squared() + 1.0).at_least(0.0).sqrt() * 0.75 + 0.5]
        });
        let [opacity, light] =
            section.integral(g.one(), [section.strip_count().zero_unless(live); 2], darkened);
        let color = self.shift_model.blackbody(
            g.splat(self.kelvin),
            g,
            BlackbodyLanes::splat(g, self.unshifted),
        );
        Radiance { color: color.scaled(light * self.brightness), intensity: g.zero(), opacity }
    }
}
