//! The film: exposure, white balance, glare and tone. It sees only light, and knows nothing of
//! where that came from.

mod encoding;
mod exposure;
mod glare;
mod tone;

#[cfg(feature = "terminal")]
pub(crate) use encoding::quantize;
pub(crate) use encoding::{SrgbEncoding, dither_threshold};
pub(crate) use exposure::auto_exposure;
use glare::{Glare, GlareBuffer, RenderSurroundings};
pub use tone::{Grade, ToneMap};

use std::sync::Arc;

use crate::camera::Projection;
use crate::color::Linear;
use crate::lut::Lut;
use crate::raster::{BorderMode, CropWindow, OutOfMemory, Raster, Region, Size};
use crate::spectrum::Blackbody;

/// How light becomes a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Film {
    /// In stops, or `None` to meter the scene.
    pub exposure: Option<f64>,
    /// Stops that are added to either.
    pub compensation: f64,
    /// The part of all light that the lens scatters, from 0 to 1.
    pub glare: f64,
    /// A factor on how far it scatters.
    pub glare_size: f64,
    /// The part of the glare that is drawn out into level streaks.
    pub streaks: f64,
    /// The temperature of the blackbody that is shown as white.
    pub white_balance: Option<f64>,
    /// Stops that are added to green alone.
    pub tint: f64,
    /// A factor on how far each color is from gray, on a display.
    pub saturation: f64,
    /// How light is fitted to a display.
    pub tone_map: ToneMap,
    /// Whether rounding to whole numbers is dithered.
    pub dither: bool,
    /// Whether a PNG or a PPM has 16 bits a channel, and not 8.
    pub deep: bool,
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

    pub(crate) fn grade(&self, lut: Option<Arc<Lut>>) -> Grade {
        Grade { saturation: self.saturation, tone_map: self.tone_map, lut, nits: None }
    }

    /// The part of a frame whose light [`Self::finish`] needs, to give a region of it.
    pub(crate) fn required_cutout(
        &self,
        frame: Size,
        region: Region,
        projection: Projection,
    ) -> CropWindow {
        let sides =
            if projection.goes_all_around() { BorderMode::Wrap } else { BorderMode::Mirror };
        let rows = Region { left: 0, size: Size { width: frame.width, ..region.size }, ..region };
        let cutout = CropWindow::new(
            frame,
            if self.glare * self.streaks > 0.0 { rows } else { region },
            sides,
        );
        if self.glare > 0.0 { glare::with_margin(cutout, projection) } else { cutout }
    }

    /// Spreads the glare over the exposed light in a cutout.
    pub(crate) fn add_glare<P: GlareBuffer, E: From<P::Error>>(
        &self,
        light: &mut P,
        cutout: CropWindow,
        projection: Projection,
        surroundings: RenderSurroundings<P, E>,
    ) -> Result<(), E> {
        let glare = Glare {
            fraction: self.glare as f32,
            streaks: self.streaks as f32,
            size: self.glare_size as f32,
        };
        if self.glare > 0.0 {
            glare::apply(light, cutout, projection, glare, surroundings)
        } else {
            Ok(())
        }
    }

    /// Spreads the glare over the exposed light that a region [needs](Self::required_cutout), crops it to that
    /// region, and leaves dark what the lens does not cover.
    pub(crate) fn finish<E: From<OutOfMemory>>(
        &self,
        mut light: Raster<Linear>,
        frame: Size,
        region: Region,
        projection: Projection,
        surroundings: RenderSurroundings<Raster<Linear>, E>,
    ) -> Result<Raster<Linear>, E> {
        let cutout = self.required_cutout(frame, region, projection);
        self.add_glare(&mut light, cutout, projection, surroundings)?;
        if light.size() != region.size {
            light = light.crop(cutout.to_local(region))?;
        }
        light.update_rows(|row, pixels| projection.clear_uncovered(frame, region, row, pixels));
        Ok(light)
    }
}
