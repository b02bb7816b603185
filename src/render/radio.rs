//! A plasma's picture as a radio telescope has it: janskys in each pixel, and false color.

use super::Picture;
use crate::color::{Display, Linear};
use crate::film;
use crate::raster::{OutOfMemory, Raster};
use crate::scene::Scene;
use crate::shade::Plasma;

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

/// Adds the gathered intensity, which is in the first channel, to a whole frame's picture as false
/// color. For a distant camera it also adds the flux.
pub(super) fn develop(
    mut intensity: Raster<Linear>,
    scene: &Scene,
    picture: &mut Picture,
) -> Result<(), OutOfMemory> {
    let region = picture.region;
    if let Some((plasma, pixel)) = scene.telescope() {
        if plasma.beam > 0.0 {
            intensity = film::blur(&intensity, (plasma.beam / FULL_WIDTH / pixel) as f32)?;
        }
        let seen = intensity.crop(region)?;
        let unit = plasma.intensity_unit() * pixel * pixel;
        let flux = Raster::from_rows(region.size, |row, flux| {
            flux.iter_mut()
                .zip(seen.row(row))
                .for_each(|(flux, seen)| *flux = (f64::from(seen.0[0]) * unit) as f32);
        })?;
        picture.radio = Some(Radio { flux, pixel, plasma });
    }

    // "Inferno" (Smith and van der Walt 2015) is even to the eye, and so invents no edges.
    let peak = intensity.values().iter().map(|pixel| pixel.0[0]).fold(f32::MIN_POSITIVE, f32::max);
    let gain = picture.exposure.exp2() / f64::from(peak);
    intensity.update_rows(|_, pixels| {
        for pixel in pixels {
            *pixel = Display::from_bytes(
                colorous::INFERNO.eval_continuous(f64::from(pixel.0[0]) * gain).into_array(),
            )
            .linear();
        }
    });
    picture.light.update_rows(|row, pixels| {
        pixels.iter_mut().zip(intensity.row(row)).for_each(|(pixel, &color)| *pixel += color)
    });
    if let Some(passes) = &mut picture.passes {
        passes.update_rows(|row, pixels| {
            let colors = &intensity.row(region.top + row)[region.left..];
            pixels.iter_mut().zip(colors).for_each(|(pixel, &color)| pixel.disk += color);
        });
    }
    Ok(())
}
