//! The *film* is post-processing: it turns the radiance that shading produced into an image.
//!
//! In order, it applies exposure and white balance, veiling glare, and then a [`Grade`] for display: saturation, the
//! tone map and any LUT. Last it quantizes. It sees only pixels of linear light, and knows nothing of the scene.
//!
//! The *frame* is the whole image, and a [`Region`] is a rectangle of it. A *crop window* is such a rectangle with the
//! frame's size and its rule for the border.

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

/// The settings that turn linear light into an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Film {
    /// The exposure in stops, or `None` to meter the scene.
    pub exposure: Option<f64>,
    /// Stops that are added to the given or metered exposure.
    pub compensation: f64,
    /// The fraction of all light that the lens scatters as glare, from 0 to 1.
    pub glare: f64,
    /// A factor on the glare's radius.
    pub glare_size: f64,
    /// The fraction of the glare that goes into horizontal streaks.
    pub streaks: f64,
    /// The temperature, in kelvin, of the blackbody that is shown as white.
    pub white_balance: Option<f64>,
    /// Stops that are added to green alone.
    pub tint: f64,
    /// A factor on how far each color is from gray, on a display.
    pub saturation: f64,
    /// How light is compressed to a display's range.
    pub tone_map: ToneMap,
    /// Whether quantization is dithered.
    pub dither: bool,
    /// Whether a PNG or a PPM has 16 bits a channel, and not 8.
    pub deep: bool,
}

impl Film {
    /// The factor on each channel, for an exposure in stops. It includes the white balance and the tint.
    pub(crate) fn gain(&self, stops: f64) -> Linear {
        let white = self
            .white_balance
            .map_or(Linear::WHITE, |kelvin| Blackbody::new(kelvin as f32).color());
        let white = white * Linear::rgb(1.0, (-self.tint).exp2() as f32, 1.0);
        (white.map(f32::recip) * (white.luminance() * stops.exp2() as f32)).with_alpha(1.0)
    }

    /// The grade for a standard display, with the scene's LUT if it has one. `nits` is a display's brightness, which
    /// only HDR needs.
    pub(crate) fn grade(&self, lut: Option<Arc<Lut>>) -> Grade {
        Grade { saturation: self.saturation, tone_map: self.tone_map, lut, nits: None }
    }

    /// The crop window whose light [`Self::finish`] needs in order to produce a `region` of the frame: the region with
    /// a margin for glare, and its whole rows if there are streaks.
    pub(crate) fn required_window(
        &self,
        frame: Size,
        region: Region,
        projection: Projection,
    ) -> CropWindow {
        let side_border =
            if projection.goes_all_around() { BorderMode::Wrap } else { BorderMode::Mirror };
        let whole_rows =
            Region { left: 0, size: Size { width: frame.width, ..region.size }, ..region };
        let window = CropWindow::new(
            frame,
            if self.glare * self.streaks > 0.0 { whole_rows } else { region },
            side_border,
        );
        if self.glare > 0.0 { glare::with_margin(window, projection) } else { window }
    }

    /// Adds the glare to the exposed light in a crop window. `surroundings` renders the light outside it.
    pub(crate) fn add_glare<P: GlareBuffer, E: From<P::Error>>(
        &self,
        light: &mut P,
        window: CropWindow,
        projection: Projection,
        surroundings: RenderSurroundings<P, E>,
    ) -> Result<(), E> {
        let glare = Glare {
            fraction: self.glare as f32,
            streaks: self.streaks as f32,
            size: self.glare_size as f32,
        };
        if self.glare > 0.0 {
            glare::apply(light, window, projection, glare, surroundings)
        } else {
            Ok(())
        }
    }

    /// Adds the glare to the exposed light in a region's [crop window](Self::required_window), crops it to that region,
    /// and blacks out the pixels outside a fisheye's circle.
    pub(crate) fn finish<E: From<OutOfMemory>>(
        &self,
        mut light: Raster<Linear>,
        frame: Size,
        region: Region,
        projection: Projection,
        surroundings: RenderSurroundings<Raster<Linear>, E>,
    ) -> Result<Raster<Linear>, E> {
        let window = self.required_window(frame, region, projection);
        self.add_glare(&mut light, window, projection, surroundings)?;
        if light.size() != region.size {
            light = light.crop(window.to_local(region))?;
        }
        light.update_rows(|row, pixels| projection.clear_uncovered(frame, region, row, pixels));
        Ok(light)
    }
}
