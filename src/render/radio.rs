//! An intensity as a radio telescope has it: janskys in each pixel.

use super::job::Painting;
use super::{RenderError, Renderer};
use crate::camera::Projection;
use crate::matter::Band;
use crate::raster::{Raster, Size};
use crate::scene::{Sampling, Scene};

/// The side of the picture on which all of the flux is summed.
const SURVEY_SIDE: usize = 64;

/// A source's flux on our sky.
#[derive(Clone, Debug)]
pub struct Radio {
    /// The flux in each pixel's square, in janskys, after any beam.
    pub flux: Raster<f32>,
    /// The angle across a pixel, in radians.
    pub pixel: f64,
    /// Its frequency and its beam.
    pub band: Band,
    /// The scene that it is of.
    pub scene: Scene,
}

impl Radio {
    /// The flux of a scene's intensity. Only a distant camera has one.
    pub(super) fn new(mut intensity: Raster<f32>, scene: &Scene) -> Option<Self> {
        let (band, pixel) = scene.telescope()?;
        let unit = band.unit * pixel * pixel;
        for value in intensity.values_mut() {
            *value = (f64::from(*value) * unit).min(f32::MAX.into()) as f32;
        }
        Some(Self { flux: intensity, pixel, band, scene: scene.clone() })
    }

    /// The flux of all pixels, in janskys. [`Renderer::whole_flux`] includes what is outside the frame.
    pub fn total_flux(&self) -> f64 {
        self.flux.values().iter().map(|&flux| f64::from(flux)).sum()
    }
}

impl Renderer<'_> {
    /// The flux of all of a distant source, in the frame and outside it, in janskys.
    pub fn whole_flux(&self) -> Result<Option<f64>, RenderError> {
        if self.scene.telescope().is_none() {
            return Ok(None);
        }
        let size = Size { width: SURVEY_SIDE, height: SURVEY_SIDE };
        let field = Projection::Distant(2.0 * self.scene.optics.image_radius());
        let wide = self.changed(move |scene| scene.with_view(size, field, Sampling::Auto));
        let intensity = Painting::new(&wide, wide.needed(), 0.0)?.run(&wide.options)?.intensity;
        Ok(intensity.and_then(|all| Radio::new(all, &wide.scene)).map(|radio| radio.total_flux()))
    }
}
