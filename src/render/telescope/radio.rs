//! A radio source's image in physical units, janskys per pixel, and the source's total flux density.
//!
//! A render gives the specific intensity of each pixel. For a distant camera (a telescope at infinity), the hole's mass
//! and distance fix the solid angle of a pixel on our sky, and the intensity times that angle is a flux density. A
//! telescope's *beam* is its point spread function. The *frame* is the whole picture, and the *source* is all the
//! emitting matter. A `Band` is the observing frequency, with the unit of intensity and the source's scale on the sky.

use super::beam;
use crate::camera::Projection;
use crate::matter::Band;
use crate::raster::{Raster, Region, Size};
use crate::render::{RenderError, Renderer};
use crate::scene::{Sampling, Scene};

/// The side, in pixels, of the image of the whole source over which [`Renderer::whole_flux`] sums.
const FLUX_PROBE_SIDE: usize = 64;

/// The modified Julian date of the time 0. It is 1 January 2000, which eht-imaging gives to an image that has no date.
const EPOCH_MJD: f64 = 51544.0;
const SECONDS_PER_DAY: f64 = 86400.0;

/// A radio image: the flux density in each pixel of a source on our sky.
#[derive(Clone, Debug)]
pub struct Radio {
    /// Stokes I in janskys per pixel, convolved with the telescope's beam if the scene has one.
    pub flux: Raster<f32>,
    /// Stokes Q, U and V in janskys per pixel, if the light is polarized. The signs are the IAU's: +Q is north–south,
    /// +U is northeast–southwest, and +V is right-handed.
    pub polarization: Option<[Raster<f32>; 3]>,
    /// The mass unit that scales a GRMHD snapshot's density, in grams, if the scene has a snapshot.
    pub mass_unit: Option<f64>,
    /// The time in M. It is the scene's, counted from a GRMHD dump's own time. In a sequence of dumps it is the dump's.
    pub time: f64,
    /// The angular width of a pixel on our sky, in radians.
    pub pixel: f64,
    /// The observing frequency, the telescope's beam, and the hole's mass and distance.
    pub band: Band,
    /// The scene that was rendered.
    pub scene: Scene,
}

impl Radio {
    /// The image's [time](Self::time) as a modified Julian date, in days. The time 0 is at 51544.
    pub fn mjd(&self) -> f64 {
        EPOCH_MJD + self.time * self.band.time_scale() / SECONDS_PER_DAY
    }

    /// The sum of all pixels' flux, in janskys. [`Renderer::whole_flux`] also includes what is outside the frame.
    pub fn total_flux(&self) -> f64 {
        sum_pixels(&self.flux)
    }

    /// The images of Stokes I, and then of Q, U and V if the light is polarized.
    pub fn planes(&self) -> impl Iterator<Item = &Raster<f32>> {
        [&self.flux].into_iter().chain(self.polarization.iter().flatten())
    }

    /// Stokes I, Q, U and V summed over all pixels, in janskys. The last three are 0 for unpolarized light.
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
    /// The [time](Radio::time) of this renderer's picture, in M.
    pub(super) fn time(&self) -> f64 {
        match self.assets.snapshot().and_then(|dump| dump.cells.header.time) {
            Some(dump_time) if self.is_in_dump_sequence => dump_time,
            dump_time => dump_time.unwrap_or(0.0) + self.scene.look.time,
        }
    }

    /// Converts images of Stokes I, and of any Q, U and V, to janskys per pixel. They come in units of the band's
    /// `intensity_unit`, which is in janskys per steradian. Returns `None` unless the scene has a radio source and a
    /// distant camera.
    pub(in crate::render) fn radio_image(&self, mut planes: Vec<Raster<f32>>) -> Option<Radio> {
        let (band, pixel) = self.scene.telescope()?;
        let to_janskys = band.intensity_unit * pixel * pixel;
        for value in planes.iter_mut().flat_map(Raster::values_mut) {
            *value = ((f64::from(*value) * to_janskys) as f32).clamp(f32::MIN, f32::MAX);
        }
        let mut planes = planes.into_iter();
        let (flux, polarization) = (planes.next()?, Vec::from_iter(planes).try_into().ok());
        Some(Radio {
            flux,
            polarization,
            mass_unit: self.assets.mass_unit(),
            time: self.time(),
            pixel,
            band,
            scene: self.scene.clone(),
        })
    }

    /// Returns the flux of the whole source, inside the frame and outside it, in janskys. It is `None` unless the scene
    /// has a radio source and a distant camera.
    pub fn whole_flux(&self) -> Result<Option<f64>, RenderError> {
        if self.scene.telescope().is_none() {
            return Ok(None);
        }
        if self.scene.uses_polarized_observer() {
            return Ok(Some(self.totals()?.stokes[0]));
        }
        let size = Size { width: FLUX_PROBE_SIDE, height: FLUX_PROBE_SIDE };
        // The field of view, in M (the hole's mass), spans the greatest impact parameter that can meet the source.
        let field = Projection::Distant(2.0 * self.scene.optics.image_radius());
        let wide =
            self.with_changed_scene(move |scene| scene.with_view(size, field, Sampling::Auto));
        // These are the Stokes images before the beam is applied. The window of pixels to trace is all of that field.
        let image = || wide.unconvolved_image(wide.traced_window(), &wide.options);
        Ok(wide
            .radio_image(self.device.with_cpu_fallback(image)?.planes)
            .map(|radio| radio.total_flux()))
    }

    /// Like [`whole_flux`](Self::whole_flux), given the flux in janskys that a render found `inside` a region of the
    /// frame. Where it can, it traces only what is outside that region.
    pub fn whole_flux_around(
        &self,
        region: Region,
        inside: f64,
    ) -> Result<Option<f64>, RenderError> {
        // A beam moves flux across the region's edge, so with one `inside` is of no use. Only the sampler of
        // polarized light, in `polarimetry`, can leave a region out.
        if !self.scene.uses_polarized_observer() || beam::sigma_in_pixels(&self.scene).is_some() {
            return self.whole_flux();
        }
        let outside = self.totals_through(&self.scene.optics, Some(region))?;
        Ok(Some(inside + outside.stokes[0]))
    }
}
