//! Develops a canvas (the frame buffer that a render fills, tile by tile) into a [`Picture`].
//!
//! The canvas holds exposed color, and for a radio source an unexposed monochromatic *intensity*. Here the intensity is
//! normalized by its peak and added to the color, both as gray and as false color. Then glare is added, the margin that
//! the glare needed is cropped away, and any AOVs (arbitrary output variables) and the image in janskys are attached.
//!
//! A scene has a radio source if its matter has a `band`: an observing frequency, with an `intensity_unit` in janskys
//! per steradian. `scene.film` holds the settings of exposure, glare (bloom) and tone mapping, and a canvas's `passes`
//! are its AOVs of light. A *crop* is a part of the *frame*, the whole picture.

use super::tiles::canvas::Canvas;
use super::{Exposure, Picture, RenderError, Renderer};
use crate::color::Linear;
use crate::raster::{CropWindow, Raster};
use crate::scene::Scene;
use crate::shade::credits;

/// A crop is normalized by the whole frame's peak intensity, which is measured on at most about this many pixels.
const PEAK_PROBE_PIXELS: usize = 1 << 19;

/// Maps an exposed intensity, which is 1 at the peak at 0 stops, to linear RGB.
type Colormap = fn(f32) -> Linear;

const GRAY: Colormap = |intensity| Linear::rgb(intensity, intensity, intensity);
/// "Inferno" (Smith and van der Walt 2015), which is perceptually uniform, and so adds no false edges.
const FALSE_COLOR: Colormap =
    |intensity| colorous::INFERNO.eval_continuous(intensity.into()).into_array().into();

/// The limit on an exposed intensity, which keeps the glare's `f32` sums finite.
const MAX_EXPOSED_INTENSITY: f64 = 1e30;

impl Renderer<'_> {
    /// Develops a canvas, which must cover [`Self::traced_window`]: the output region and its margin for glare.
    pub(super) fn develop_canvas(
        &self,
        canvas: Canvas,
        Exposure { stops, peak }: Exposure,
    ) -> Result<Picture, RenderError> {
        let (scene, region) = (&self.scene, self.output_region());
        let band = scene.look.matter.band();
        let peak = match (peak, band) {
            (_, None) => None,
            (None, _) if canvas.window.is_whole() => Some(peak_on_canvas(&canvas, scene)),
            (None, _) => Some(self.peak_intensity(PEAK_PROBE_PIXELS)?),
            (given, _) => given,
        };
        let normalization = band.zip(peak).map(|(band, peak)| band.intensity_unit / peak);
        // A peak of 0 makes the normalization infinite, but then there is nothing to scale.
        let gain = normalization.filter(|gain| gain.is_finite()).unwrap_or(0.0) * stops.exp2();
        let develop = |light: Raster<Linear>,
                       intensity: Option<&Raster<f32>>,
                       colormap: Colormap| {
            // A crop's glare gets the light from outside the crop by rendering that at lower resolutions.
            let surroundings = |window: CropWindow| {
                let shrink = move |scene: &Scene| scene.with_size(window.frame());
                let canvas = self.with_changed_scene(shrink).render_canvas(window, stops)?;
                Ok::<_, RenderError>(add_intensity(
                    canvas.light,
                    canvas.intensity.as_ref(),
                    gain,
                    colormap,
                ))
            };
            let light = add_intensity(light, intensity, gain, colormap);
            // `finish` adds the glare, crops to `region`, and clears what is outside a fisheye's circle.
            scene.film.finish(light, scene.optics.size, region, self.projection(), &surroundings)
        };

        let Canvas { window, light, intensity, polarization, passes, rays, .. } = canvas;
        let polarization = polarization.iter().map(|plane| plane.crop(window.to_local(region)));
        let cropped_intensity =
            intensity.as_ref().map(|plane| plane.crop(window.to_local(region))).transpose()?;
        let in_false_color = |intensity| {
            let copy_of_light = light.map(|light| light)?;
            develop(copy_of_light, Some(intensity), FALSE_COLOR)
        };
        let false_color = intensity.as_ref().map(in_false_color).transpose()?;
        // The disk's AOV includes the intensity, so that the AOVs still add up to the picture.
        let passes = passes.map(|(_region, mut passes)| {
            let intensities = cropped_intensity.iter().flat_map(Raster::values);
            for (pixel, &intensity) in passes.values_mut().iter_mut().zip(intensities) {
                pixel.disk += GRAY(exposed_intensity(intensity, gain));
            }
            passes
        });
        // This fails if motion blur has sampled a time at which the scene is invalid.
        self.check_shutter()?;
        Ok(Picture {
            false_color,
            layers: self.options.layers.then(|| self.layers(passes)).transpose()?,
            radio: self.radio_image(
                cropped_intensity
                    .into_iter()
                    .map(Ok)
                    .chain(polarization)
                    .collect::<Result<_, _>>()?,
            ),
            ..self.plain_picture(
                develop(light, intensity.as_ref(), GRAY)?,
                Exposure { stops, peak },
                rays,
            )
        })
    }

    /// Returns a picture with the given light and the scene's metadata, and none of the optional outputs.
    pub(super) fn plain_picture(
        &self,
        light: Raster<Linear>,
        Exposure { stops, peak }: Exposure,
        rays: usize,
    ) -> Picture {
        let scene = &self.scene;
        Picture {
            light,
            codes: None,
            false_color: None,
            layers: None,
            radio: None,
            region: self.output_region(),
            frame: scene.optics.size,
            projection: self.projection(),
            film: scene.film,
            output: scene.output,
            grade: scene.film.grade(self.assets.lut()),
            exposure: stops,
            peak,
            credits: credits(&scene.look),
            rays,
        }
    }

    /// Renders the whole frame with at most about `pixels` pixels, and returns its greatest intensity in janskys per
    /// steradian.
    pub(super) fn peak_intensity(&self, pixels: usize) -> Result<f64, RenderError> {
        let is_small = self.scene.optics.size.area() <= pixels;
        let small = self.with_changed_scene(move |scene| {
            if is_small { scene.clone() } else { scene.with_pixel_count(pixels) }
        });
        let stops = 0.0;
        Ok(peak_on_canvas(&small.render_canvas(small.traced_window(), stops)?, &small.scene))
    }
}

/// The greatest intensity on a canvas, in janskys per steradian, or 0 if it has no intensity.
fn peak_on_canvas(canvas: &Canvas, scene: &Scene) -> f64 {
    let peak = canvas.intensity.iter().flat_map(Raster::values).copied().fold(0.0, f32::max);
    scene.look.matter.band().map_or(0.0, |band| band.intensity_unit * f64::from(peak))
}

fn exposed_intensity(intensity: f32, gain: f64) -> f32 {
    (f64::from(intensity) * gain).min(MAX_EXPOSED_INTENSITY) as f32
}

/// Adds `colormap(gain × intensity)` to each pixel of `light`, if there is an intensity.
fn add_intensity(
    mut light: Raster<Linear>,
    intensity: Option<&Raster<f32>>,
    gain: f64,
    colormap: Colormap,
) -> Raster<Linear> {
    if let Some(intensity) = intensity {
        light.update_rows(|row, pixels| {
            for (pixel, &intensity) in pixels.iter_mut().zip(intensity.row(row)) {
                *pixel += colormap(exposed_intensity(intensity, gain));
            }
        });
    }
    light
}
