//! The film: exposure, white balance, glare and tone. It sees only light, and knows nothing of
//! where that came from.

mod exposure;
mod glare;
mod tone;

pub(crate) use exposure::meter;
pub(crate) use glare::blur;
pub use tone::ToneMap;
pub(crate) use tone::{quantize, threshold};

use crate::camera::Projection;
use crate::color::Linear;
use crate::raster::{OutOfMemory, Raster, Region};
use crate::shade::Blackbody;

/// How light becomes a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Film {
    /// In stops, or `None` to meter the scene.
    pub exposure: Option<f64>,
    /// Stops that are added to either.
    pub compensation: f64,
    /// The part of all light that the lens scatters, from 0 to 1.
    pub glare: f64,
    /// The temperature of the blackbody that is shown as white.
    pub white_balance: Option<f64>,
    /// Stops that are added to green alone.
    pub tint: f64,
    /// How light is fitted to a display.
    pub tone_map: ToneMap,
    /// Whether rounding to whole numbers is dithered.
    pub dither: bool,
    /// Whether a PNG or a PPM has 16 bits a channel, and not 8.
    pub deep: bool,
}

/// Light after a [`Film::gain`]. The limit keeps the glare's sums finite.
#[inline]
pub(crate) fn expose(light: Linear, gain: Linear) -> Linear {
    (light * gain).map(|channel| channel.clamp(-1e30, 1e30))
}

impl Film {
    /// The factor on each channel, for an exposure in stops.
    pub(crate) fn gain(&self, stops: f64) -> Linear {
        let white = self
            .white_balance
            .map_or(Linear::WHITE, |kelvin| Blackbody::new(kelvin as f32).color());
        let white = white * Linear::rgb(1.0, (-self.tint).exp2() as f32, 1.0);
        (white.map(f32::recip) * (white.luminance() * stops.exp2() as f32)).with_alpha(1.0)
    }

    /// Spreads the glare over exposed light, and leaves dark what the lens does not cover.
    pub(crate) fn veil(
        &self,
        light: &mut Raster<Linear>,
        projection: Projection,
    ) -> Result<(), OutOfMemory> {
        if self.glare > 0.0 {
            glare::spread(light, self.glare as f32, projection.goes_all_around())?;
        }
        let frame = Region::whole(light.size());
        light.update_rows(|row, pixels| projection.mask(frame.size, frame.row(row), pixels));
        Ok(())
    }
}
