//! The shader of a star that is a sphere near the hole, as opposed to a point on the sky.
//!
//! It is a blackbody with the limb darkening of Eddington's gray atmosphere: the intensity goes as (2 + 3μ)/4, where μ
//! is the cosine of the angle from the normal. The mean of that over the disc is 1.
//!
//! In this [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane, `live` masks the lanes in
//! use, `splat` broadcasts a constant, and `inlined!` forces a closure inline.

use super::shader::ObjectShader;
use super::{Object, SphereHit};
use crate::kernel::{Bundle as _, Real, Vector, inlined};
use crate::matter::{Radiance, ShadingContext};
use crate::spectrum::{Blackbody, BlackbodyLanes, ShiftModel};

/// One star's shader, for one frame.
pub struct StarSphereShader {
    kelvin: f64,
    /// The star's blackbody with no frequency shift, whose luminance is the unit of radiance.
    unshifted: Blackbody,
    brightness: f64,
    /// Which effects of the shift g, the observed over the emitted frequency, are shown.
    shift_model: ShiftModel,
}

impl StarSphereShader {
    pub fn new(object: &Object, kelvin: f64, context: &ShadingContext) -> Self {
        Self {
            kelvin,
            unshifted: Blackbody::new(kelvin as f32),
            brightness: object.brightness,
            shift_model: context.shift_model,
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
        // At a point of the unit disc: 1 for the coverage, and the limb darkening.
        let integrand = inlined!(|point: Vector<V, 2>| {
            [g.one(), (-point.length_squared() + 1.0).at_least(0.0).sqrt() * 0.75 + 0.5]
        });
        // The `section` is the pixel's footprint on that disc. Its part within `radius` is integrated on a grid of
        // strips and cells.
        let (radius, strips_and_cells) = (g.one(), [section.strip_count().zero_unless(live); 2]);
        let [opacity, intensity_sum] = section.integral(radius, strips_and_cells, integrand);
        let color = self.shift_model.blackbody(
            g.splat(self.kelvin),
            g,
            BlackbodyLanes::splat(g, self.unshifted),
        );
        Radiance {
            color: color.scaled(intensity_sum * self.brightness),
            // The star emits nothing at a telescope's frequency.
            intensity: g.zero(),
            opacity,
        }
    }
}
