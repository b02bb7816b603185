//! A star: a blackbody whose intensity goes as (2 + 3μ)/4, as in Eddington's gray atmosphere. The mean of that over its
//! disc is 1.

use super::shading::Face;
use super::{Glimpse, Object};
use crate::lanes::{Bundle, Real, Vector, inlined};
use crate::matter::{Glow, Stage};
use crate::spectrum::{Blackbody, Radiator, Shifter};

pub struct StarFace {
    kelvin: f64,
    own: Blackbody,
    brightness: f64,
    shifter: Shifter,
}

impl StarFace {
    pub fn new(object: &Object, kelvin: f64, stage: &Stage) -> Self {
        Self {
            kelvin,
            own: Blackbody::new(kelvin as f32),
            brightness: object.brightness,
            shifter: stage.shifter,
        }
    }
}

impl Face for StarFace {
    #[inline(always)]
    fn glow<V: Real>(
        &self,
        &Glimpse { shift: g, aperture, .. }: &Glimpse<V>,
        live: V::Mask,
    ) -> Glow<V> {
        let darkened = inlined!(|point: Vector<V, 2>| {
            [g.one(), (-point.squared() + 1.0).at_least(0.0).sqrt() * 0.75 + 0.5]
        });
        let [cover, light] =
            aperture.integral(g.one(), [aperture.strips().only(live); 2], darkened);
        let color = self.shifter.blackbody(g.splat(self.kelvin), g, Radiator::splat(g, self.own));
        Glow { color: color.times(light * self.brightness), intensity: g.zero(), cover }
    }
}
