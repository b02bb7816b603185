//! An intensity as a radio telescope has it: janskys in each pixel.

use super::beam;
use crate::camera::Projection;
use crate::matter::Band;
use crate::raster::{Raster, Region, Size};
use crate::render::{RenderError, Renderer};
use crate::scene::{Sampling, Scene};

/// The side of the picture on which all of the flux is summed.
const FLUX_PROBE_SIDE: usize = 64;

/// A source's flux on our sky.
#[derive(Clone, Debug)]
pub struct Radio {
    /// The flux in each pixel's square, in janskys, after any beam.
    pub flux: Raster<f32>,
    /// The same for Q, U and V, if the light is polarized. They are the IAU's: +Q is north and south, +U is from the
    /// northeast to the southwest, and +V is right-handed.
    pub polarization: Option<[Raster<f32>; 3]>,
    /// That of any snapshot, in grams.
    pub mass_unit: Option<f64>,
    /// The angle across a pixel, in radians.
    pub pixel: f64,
    /// Its frequency and its beam.
    pub band: Band,
    /// The scene that it is of.
    pub scene: Scene,
}

impl Radio {
    /// The flux of all pixels, in janskys. [`Renderer::whole_flux`] includes what is outside the frame.
    pub fn total_flux(&self) -> f64 {
        sum_pixels(&self.flux)
    }

    /// I, and then Q, U and V if the light is polarized.
    pub fn planes(&self) -> impl Iterator<Item = &Raster<f32>> {
        [&self.flux].into_iter().chain(self.polarization.iter().flatten())
    }

    /// I, Q, U and V of all pixels.
    pub fn total_stokes(&self) -> [f64; 4] {
        let [q, u, v] =
            self.polarization.as_ref().map_or([0.0; 3], |planes| planes.each_ref().map(sum_pixels));
        [self.total_flux(), q, u, v]
    }
}

fn sum_pixels(plane: &Raster<f32>) -> f64 {
    plane.values().iter().map(|&flux| f64::from(flux)).sum()
}

impl Renderer<'_> {
    /// The flux of an intensity and of any polarization. Only a distant camera has one.
    pub(crate) fn radio_image(&self, mut planes: Vec<Raster<f32>>) -> Option<Radio> {
        let (band, pixel) = self.scene.telescope()?;
        let unit = band.intensity_unit * pixel * pixel;
        for value in planes.iter_mut().flat_map(Raster::values_mut) {
            *value = ((f64::from(*value) * unit) as f32).clamp(f32::MIN, f32::MAX);
        }
        let mut planes = planes.into_iter();
        let (flux, polarization) = (planes.next()?, Vec::from_iter(planes).try_into().ok());
        Some(Radio {
            flux,
            polarization,
            mass_unit: self.assets.mass_unit(),
            pixel,
            band,
            scene: self.scene.clone(),
        })
    }

    /// The flux of all of a distant source, in the frame and outside it, in janskys.
    pub fn whole_flux(&self) -> Result<Option<f64>, RenderError> {
        if self.scene.telescope().is_none() {
            return Ok(None);
        }
        let size = Size { width: FLUX_PROBE_SIDE, height: FLUX_PROBE_SIDE };
        let field = Projection::Distant(2.0 * self.scene.optics.image_radius());
        let wide =
            self.with_changed_scene(move |scene| scene.with_view(size, field, Sampling::Auto));
        let planes = wide.unconvolved_image(wide.traced_cutout(), &wide.options)?.planes;
        Ok(wide.radio_image(planes).map(|radio| radio.total_flux()))
    }

    /// The same, given the flux `inside` a region of the frame, which need not be found again.
    pub fn whole_flux_around(
        &self,
        region: Region,
        inside: f64,
    ) -> Result<Option<f64>, RenderError> {
        let is_sharp =
            self.scene.uses_polarized_observer() && beam::sigma_in_pixels(&self.scene).is_none();
        match is_sharp.then(|| self.polarized_observer(&self.scene, &self.scene.optics)).flatten() {
            Some(observer) => Ok(Some(inside + observer.totals(Some(region))?.stokes[0])),
            None => self.whole_flux(),
        }
    }
}
