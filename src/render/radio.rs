//! A plasma's picture as a radio telescope has it: janskys in each pixel.

use super::Renderer;
use crate::camera::Projection;
use crate::raster::{OutOfMemory, Raster, Size};
use crate::scene::{Sampling, Scene};
use crate::shade::Plasma;

/// The side of the picture on which all of a plasma's flux is summed.
const SURVEY_SIDE: usize = 64;

/// A plasma's flux on our sky.
#[derive(Clone, Debug)]
pub struct Radio {
    /// The flux in each pixel's square, in janskys, after any beam.
    pub flux: Raster<f32>,
    /// The angle across a pixel, in radians.
    pub pixel: f64,
    /// The plasma, with its frequency and its beam.
    pub plasma: Plasma,
    /// The scene that it is of.
    pub scene: Scene,
}

impl Radio {
    /// The flux of a scene's intensity. Only a distant camera has one.
    pub(super) fn new(mut intensity: Raster<f32>, scene: &Scene) -> Option<Self> {
        let (plasma, pixel) = scene.telescope()?;
        let unit = plasma.intensity_unit() * pixel * pixel;
        for value in intensity.values_mut() {
            *value = (f64::from(*value) * unit).min(f32::MAX.into()) as f32;
        }
        Some(Self { flux: intensity, pixel, plasma, scene: scene.clone() })
    }

    /// The flux of all pixels, in janskys. [`Renderer::whole_flux`] includes what is outside the frame.
    pub fn total_flux(&self) -> f64 {
        self.flux.values().iter().map(|&flux| f64::from(flux)).sum()
    }
}

impl Renderer<'_> {
    /// The flux of all of a distant plasma, in the frame and outside it, in janskys.
    pub fn whole_flux(&self) -> Result<Option<f64>, OutOfMemory> {
        let Some((plasma, _)) = self.scene.telescope() else { return Ok(None) };
        let size = Size { width: SURVEY_SIDE, height: SURVEY_SIDE };
        let field = Projection::Distant(2.0 * self.scene.optics.image_radius());
        let widen = |scene: &Scene| {
            let mut wide = Scene { sampling: Sampling::Auto, ..scene.with_view(size, field) };
            wide.look.plasma = Some(Plasma { beam: 0.0, ..plasma });
            wide
        };
        self.changed(widen, |wide| {
            let intensity = wide.expose(None, wide.needed(), 0.0)?.intensity;
            Ok(intensity
                .and_then(|all| Radio::new(all, wide.scene))
                .map(|radio| radio.total_flux()))
        })
    }
}
