//! The light of the panorama.

use std::f64::consts::PI;
use std::sync::Arc;

use crate::beams::{Beam, BeamTile, Sampling, SkyRotation};
use crate::kernel::{Bundle, Item, Kernel, Real, SoaBuffer, Vector, repeat, when};
use crate::look::Look;
use crate::matter::{Radiance, TimeSample};
use crate::spectrum::RgbShift;
use crate::texture::{Footprint, Texture};

/// A streak is taken in parts of about this many standard deviations of the footprint or of a texel,
/// whichever is wider, and in at most this many parts. One Gaussian for all of it would have no ends.
const SIGMAS_PER_TIME_SAMPLE: f64 = 8.0;
const MAX_TIME_SAMPLES: f64 = 16.0;
/// A sky of which less than this part is seen can do with rounder footprints, down to this many texels.
const DIM_TRANSMITTANCE: f64 = 1.0 / 3.0;
const MAX_ANISOTROPY_IF_DIM: f64 = 3.0;
/// So can one that is blurred, one in a picture that is moving, and the Milky Way, which has no sharp detail.
const MAX_ANISOTROPY_IF_SOFT: f64 = 6.0;
/// The Milky Way in a blurred picture is both. It also has parts that are twice as long.
const MAX_ANISOTROPY_IF_BLURRED_AND_SOFT: f64 = 3.0;

pub struct SkyShader {
    texture: Option<Arc<Texture>>,
    is_soft: bool,
    shift: RgbShift,
    brightness: f64,
    star_brightness: f64,
}

impl SkyShader {
    pub fn new(look: &Look, texture: Option<Arc<Texture>>) -> Self {
        Self {
            texture: texture.filter(|_| look.sky.brightness > 0.0),
            is_soft: look.sky.texture.is_soft(),
            shift: RgbShift::new(look.shift_model()),
            brightness: look.sky.brightness,
            star_brightness: look.stars.brightness,
        }
    }

    /// Its light in each beam past what is in `front`, with how much of it is seen as alpha. Then the factor on each
    /// beam's stars.
    pub fn shade(
        &self,
        foreground: &SoaBuffer<Radiance>,
        tile: &BeamTile,
        rotation: &SkyRotation,
    ) -> (SoaBuffer<Vector<f64, 4>>, SoaBuffer<f64>) {
        let count = tile.beams.len();
        let (mut light, mut gains) = (SoaBuffer::new(count), SoaBuffer::new(count));
        let (max_anisotropy, sigmas_per_sample) = match (self.is_soft, rotation.is_moving()) {
            (true, true) => (MAX_ANISOTROPY_IF_BLURRED_AND_SOFT, 2.0 * SIGMAS_PER_TIME_SAMPLE),
            (false, false) if tile.lattice.sampling != Sampling::Quick => {
                (f32::MAX.into(), SIGMAS_PER_TIME_SAMPLE)
            }
            _ => (MAX_ANISOTROPY_IF_SOFT, SIGMAS_PER_TIME_SAMPLE),
        };
        ShadeSky {
            shader: self,
            foreground,
            tile,
            rotation,
            max_anisotropy,
            sigmas_per_sample,
            radiance: &mut light,
            star_gains: &mut gains,
        }
        .launch(count);
        (light, gains)
    }
}

struct ShadeSky<'a> {
    shader: &'a SkyShader,
    foreground: &'a SoaBuffer<Radiance>,
    tile: &'a BeamTile,
    rotation: &'a SkyRotation,
    max_anisotropy: f64,
    sigmas_per_sample: f64,
    radiance: &'a mut SoaBuffer<Vector<f64, 4>>,
    star_gains: &'a mut SoaBuffer<f64>,
}

impl Kernel for ShadeSky<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let SkyShader { texture, shift, brightness, star_brightness, .. } = self.shader;
        let beam = self.tile.beams.get(item);
        let clear = (-self.foreground.get(item).opacity + 1.0)
            .at_least(0.0)
            .zero_unless(beam.sky.shift.above(0.0));
        let mut color = Vector::filled(item.zero);
        if let Some(texture) = texture {
            when!(clear.above(0.0) => [color] {
                let Vector([red, green, blue, _]) = self.filtered(texture, &beam, item, clear);
                color = Vector([red, green, blue]) * shift.factor(beam.sky.shift) * (clear * *brightness);
            });
        }
        self.radiance.set(item, Vector([color[0], color[1], color[2], clear]));
        self.star_gains.set(item, clear * *star_brightness);
    }
}

impl ShadeSky<'_> {
    /// The mean of a texture over a beam, and along its streak.
    #[inline(always)]
    fn filtered<V: Real>(
        &self,
        texture: &Texture,
        beam: &Beam<V>,
        item: Item<V>,
        clear: V,
    ) -> Vector<V, 4> {
        let (patch, drift) = self.rotation.to_panorama(beam.sky, self.tile.sky_motion.get(item));
        let axes = [patch.differentials[0] * beam.sigma[0], patch.differentials[1] * beam.sigma[1]];
        let longest = (beam.max_anisotropy() * (clear * (1.0 / DIM_TRANSMITTANCE)).at_most(1.0))
            .clamped(MAX_ANISOTROPY_IF_DIM, self.max_anisotropy);
        let Some(drift) = drift else {
            return texture.sample(
                &Footprint::on_sphere(patch.direction, axes, None, longest),
                clear.above(0.0),
            );
        };

        // Small beams average each other, and can do with fewer parts.
        let texel = PI / texture.size().height as f64;
        let variance =
            axes[0].length_squared().min(axes[1].length_squared()) + (0.5 * texel).powi(2);
        let parts = ((beam.weight * drift.length_squared() / variance).sqrt()
            * (1.0 / self.sigmas_per_sample))
            .at_most(MAX_TIME_SAMPLES - 1.0)
            .floor()
            + 1.0;
        let (parts, mut sum) = (parts.zero_unless(clear.above(0.0)), Vector::filled(item.zero));
        repeat!(for part in parts => [sum] {
            let tap = TimeSample::new(part, parts);
            let direction = patch.direction.add_scaled(drift, tap.offset).normalized();
            let footprint = Footprint::on_sphere(direction, axes, Some(drift * tap.length), longest);
            sum = sum.add_scaled(texture.sample(&footprint, part.lt(parts)), tap.length);
        });
        sum
    }
}
