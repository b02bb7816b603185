//! Shades the sky's panorama behind the foreground (all matter and objects) of each beam, a narrow bundle of rays.
//!
//! The texture is filtered over the beam's elliptical footprint (EWA), and with motion blur along the *streak* that the
//! footprint sweeps. An *anisotropy* limit is the most texels that one standard deviation of a footprint may span
//! before a coarser MIP level is read. A lower limit is faster and blurrier, so it is lowered where blur cannot show.
//!
//! A `Kernel` is a compute kernel, and `V` has one of its items per SIMD lane; see [`crate::kernel`]. `when!` and
//! `repeat!` are a masked `if` and loop, and list what they change. A *tile* is a rectangle of the picture, and a
//! `Look` is the settings of shading.

use std::f64::consts::PI;
use std::sync::Arc;

use crate::beams::{Beam, BeamTile, Sampling, SkyRotation};
use crate::kernel::{Bundle as _, Item, Kernel, Real, SoaBuffer, Vector, repeat, when};
use crate::look::Look;
use crate::matter::{Radiance, TimeSample};
use crate::spectrum::RgbShift;
use crate::texture::{Footprint, Texture};

/// A streak is cut into time samples (equal parts of the shutter interval), since one Gaussian for all of it would have
/// no sharp ends. Each is about this many standard deviations long, of the footprint's narrower axis combined with half
/// a texel.
const SIGMAS_PER_TIME_SAMPLE: f64 = 8.0;
const MAX_TIME_SAMPLES: f64 = 16.0;
/// Below this transmittance the anisotropy limit falls in proportion, down to [`MAX_ANISOTROPY_IF_DIM`].
const DIM_TRANSMITTANCE: f64 = 1.0 / 3.0;
const MAX_ANISOTROPY_IF_DIM: f64 = 3.0;
/// The anisotropy limit with motion blur, in a preview ([`Sampling::Quick`]), or for a texture with no sharp detail.
const MAX_ANISOTROPY_IF_SOFT: f64 = 6.0;
/// The anisotropy limit for a texture with no sharp detail under motion blur. Its time samples are also twice as long.
const MAX_ANISOTROPY_IF_BLURRED_AND_SOFT: f64 = 3.0;

/// Shades the panorama, and finds how much starlight reaches each beam.
pub struct SkyShader {
    /// `None` for a black sky.
    texture: Option<Arc<Texture>>,
    /// Whether the texture has no sharp detail.
    is_soft: bool,
    /// Turns a frequency shift g, seen over emitted, into a factor on each channel.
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

    /// Returns two values for each beam. The first is the panorama's color as seen through `foreground`, with the
    /// transmittance to the sky as alpha. The second is the gain of its stars: that transmittance times their
    /// brightness.
    pub fn shade(
        &self,
        foreground: &SoaBuffer<Radiance>,
        tile: &BeamTile,
        rotation: &SkyRotation,
    ) -> (SoaBuffer<Vector<f64, 4>>, SoaBuffer<f64>) {
        let count = tile.beams.len();
        let (mut radiance, mut star_gains) = (SoaBuffer::new(count), SoaBuffer::new(count));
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
            radiance: &mut radiance,
            star_gains: &mut star_gains,
        }
        .launch(count);
        (radiance, star_gains)
    }
}

/// Shades the sky of each beam. See [`SkyShader::shade`] for its two outputs.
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
        // A beam from the horizon has a frequency shift of 0, and sees no sky.
        let transmittance = (-self.foreground.get(item).opacity + 1.0)
            .at_least(0.0)
            .zero_unless(beam.sky.shift.above(0.0));
        let mut color = Vector::filled(item.zero);
        if let Some(texture) = texture {
            when!(transmittance.above(0.0) => [color] {
                let Vector([red, green, blue, _]) = self.filtered(texture, &beam, item, transmittance);
                color = Vector([red, green, blue]) * shift.factor(beam.sky.shift) * (transmittance * *brightness);
            });
        }
        self.radiance.set(item, Vector([color[0], color[1], color[2], transmittance]));
        self.star_gains.set(item, transmittance * *star_brightness);
    }
}

impl ShadeSky<'_> {
    /// The mean of the texture over a beam's footprint, and along its streak.
    #[inline(always)]
    fn filtered<V: Real>(
        &self,
        texture: &Texture,
        beam: &Beam<V>,
        item: Item<V>,
        transmittance: V,
    ) -> Vector<V, 4> {
        // Where the beam meets the sky, and with motion blur how far that moves, in the panorama's coordinates.
        let (hit, motion) = self.rotation.to_panorama(beam.sky, self.tile.sky_motion.get(item));
        // The differentials are for one pixel right and down, and `sigma` is the beam's standard deviation in pixels.
        let axes = [hit.differentials[0] * beam.sigma[0], hit.differentials[1] * beam.sigma[1]];
        let max_anisotropy = (beam.max_anisotropy()
            * (transmittance * (1.0 / DIM_TRANSMITTANCE)).at_most(1.0))
        .clamped(MAX_ANISOTROPY_IF_DIM, self.max_anisotropy);
        let Some(motion) = motion else {
            return texture.sample(
                &Footprint::on_sphere(hit.direction, axes, None, max_anisotropy),
                transmittance.above(0.0),
            );
        };

        // A supersampled pixel averages many beams, so a beam with a small `weight`, its fraction of a pixel, needs
        // fewer time samples.
        let texel_angle = PI / texture.size().height as f64;
        let variance =
            axes[0].length_squared().min(axes[1].length_squared()) + (0.5 * texel_angle).powi(2);
        let sample_count = ((beam.weight * motion.length_squared() / variance).sqrt()
            * (1.0 / self.sigmas_per_sample))
            .at_most(MAX_TIME_SAMPLES - 1.0)
            .floor()
            + 1.0;
        let (sample_count, mut sum) =
            (sample_count.zero_unless(transmittance.above(0.0)), Vector::filled(item.zero));
        repeat!(for sample_index in sample_count => [sum] {
            // `offset` is the sample's time, from −½ to ½ of the shutter interval, and `length` its fraction of that.
            let sample = TimeSample::new(sample_index, sample_count);
            let direction = hit.direction.add_scaled(motion, sample.offset).normalized();
            let footprint = Footprint::on_sphere(direction, axes, Some(motion * sample.length), max_anisotropy);
            sum = sum.add_scaled(texture.sample(&footprint, sample_index.lt(sample_count)), sample.length);
        });
        sum
    }
}
