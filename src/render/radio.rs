//! A plasma's picture as a radio telescope has it: janskys in each pixel, and false color.

use crate::color::Linear;
use crate::film;
use crate::raster::{OutOfMemory, Raster, Region};
use crate::scene::Scene;
use crate::shade::{Passes, Plasma};

/// The full width at half maximum of a Gaussian, over its standard deviation.
const FULL_WIDTH: f64 = 2.354_820_045;

/// A plasma's flux on our sky.
#[derive(Clone, Debug)]
pub struct Radio {
    /// The flux in each pixel, in janskys, after any beam.
    pub flux: Raster<f32>,
    /// The angle across a pixel, in radians.
    pub pixel: f64,
    /// The plasma, with its frequency and its beam.
    pub plasma: Plasma,
}

impl Radio {
    /// The flux of all pixels, in janskys.
    pub fn total_flux(&self) -> f64 {
        self.flux.values().iter().map(|&flux| f64::from(flux)).sum()
    }
}

/// Blurs a frame's intensity by any telescope's beam, and returns the flux in a region. Only a distant
/// camera has one.
pub(super) fn observe(
    intensity: &mut Raster<Linear>,
    scene: &Scene,
    region: Region,
) -> Result<Option<Radio>, OutOfMemory> {
    let Some((plasma, pixel)) = scene.telescope() else { return Ok(None) };
    if plasma.beam > 0.0 {
        *intensity = film::blur(intensity, (plasma.beam / FULL_WIDTH / pixel) as f32)?;
    }
    let unit = plasma.intensity_unit() * pixel * pixel;
    let flux = Raster::from_rows(region.size, |row, fluxes| {
        for (flux, seen) in fluxes.iter_mut().zip(&intensity.row(region.top + row)[region.left..]) {
            *flux = (f64::from(seen.0[0]) * unit) as f32;
        }
    })?;
    Ok(Some(Radio { flux, pixel, plasma }))
}

/// Adds a frame's intensity to its light, and to the disk's pass of a region.
pub(super) fn add_false_color(
    mut intensity: Raster<Linear>,
    stops: f64,
    light: &mut Raster<Linear>,
    passes: Option<&mut Raster<Passes>>,
    region: Region,
) {
    let peak = intensity.values().iter().map(|pixel| pixel.0[0]).fold(f32::MIN_POSITIVE, f32::max);
    let gain = stops.exp2() / f64::from(peak);
    intensity.update_rows(|_, pixels| {
        for pixel in pixels {
            // "Inferno" (Smith and van der Walt 2015) is even to the eye, and so invents no edges.
            let color = colorous::INFERNO.eval_continuous(f64::from(pixel.0[0]) * gain);
            *pixel = color.into_array().into();
        }
    });
    light.update_rows(|row, pixels| {
        for (pixel, &color) in pixels.iter_mut().zip(intensity.row(row)) {
            *pixel += color;
        }
    });
    let Some(passes) = passes else { return };
    passes.update_rows(|row, pixels| {
        for (pixel, &color) in
            pixels.iter_mut().zip(&intensity.row(region.top + row)[region.left..])
        {
            pixel.disk += color;
        }
    });
}
