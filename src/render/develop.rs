//! From a canvas to a picture: the light of any intensity, the glare and the crop.

use super::tiles::canvas::Canvas;
use super::{Exposure, Picture, RenderError, Renderer};
use crate::color::Linear;
use crate::raster::{CropWindow, Raster};
use crate::scene::Scene;
use crate::shade::credits;

/// A crop of an intensity has the scale of the whole picture at no more than this many pixels.
const PEAK_PROBE_PIXELS: usize = 1 << 19;

/// The light of an intensity, over the one that is shown as the brightest.
type Colormap = fn(f32) -> Linear;

const GRAY: Colormap = |intensity| Linear::rgb(intensity, intensity, intensity);
/// "Inferno" (Smith and van der Walt 2015) is even to the eye, and so invents no edges.
const FALSE_COLOR: Colormap =
    |intensity| colorous::INFERNO.eval_continuous(intensity.into()).into_array().into();

impl Renderer<'_> {
    /// Makes the picture from the canvas that it needs.
    pub(super) fn develop_canvas(
        &self,
        canvas: Canvas,
        Exposure { stops, peak }: Exposure,
    ) -> Result<Picture, RenderError> {
        let (scene, region) = (&self.scene, self.output_region());
        let band = scene.look.matter.band();
        let peak = match (peak, band) {
            (_, None) => None,
            (None, _) if canvas.cutout.is_whole() => Some(peak_on_canvas(&canvas, scene)),
            (None, _) => Some(self.peak_intensity(PEAK_PROBE_PIXELS)?),
            (given, _) => given,
        };
        let per_peak = band.zip(peak).map(|(band, peak)| band.intensity_unit / peak);
        // With no intensity to be seen, there is nothing to scale.
        let gain = per_peak.filter(|gain| gain.is_finite()).unwrap_or(0.0) * stops.exp2();
        let develop = |light: Raster<Linear>, intensity: Option<&Raster<f32>>, paint: Colormap| {
            let surroundings = |cutout: CropWindow| {
                let shrink = move |scene: &Scene| scene.with_size(cutout.frame());
                let canvas = self.with_changed_scene(shrink).render_canvas(cutout, stops)?;
                Ok::<_, RenderError>(add_intensity(
                    canvas.light,
                    canvas.intensity.as_ref(),
                    gain,
                    paint,
                ))
            };
            let light = add_intensity(light, intensity, gain, paint);
            scene.film.finish(light, scene.optics.size, region, self.projection(), &surroundings)
        };

        let Canvas { cutout, light, intensity, polarization, passes, rays, .. } = canvas;
        let polarization = polarization.iter().map(|all| all.crop(cutout.to_local(region)));
        let own = intensity.as_ref().map(|all| all.crop(cutout.to_local(region))).transpose()?;
        let colored = |intensity| develop(light.map(|light| light)?, Some(intensity), FALSE_COLOR);
        let false_color = intensity.as_ref().map(colored).transpose()?;
        let passes = passes.map(|(_, mut passes)| {
            for (pixel, &own) in
                passes.values_mut().iter_mut().zip(own.iter().flat_map(Raster::values))
            {
                pixel.disk += GRAY(exposed_intensity(own, gain));
            }
            passes
        });
        self.check_shutter()?;
        Ok(Picture {
            false_color,
            layers: self.options.layers.then(|| self.layers(passes)).transpose()?,
            radio: self.radio_image(
                own.into_iter().map(Ok).chain(polarization).collect::<Result<_, _>>()?,
            ),
            ..self.plain_picture(
                develop(light, intensity.as_ref(), GRAY)?,
                Exposure { stops, peak },
                rays,
            )
        })
    }

    /// A picture that has only its light.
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

    /// The greatest intensity, in janskys per steradian, with no more than about this many
    /// pixels in the picture.
    pub(super) fn peak_intensity(&self, pixels: usize) -> Result<f64, RenderError> {
        let is_small = self.scene.optics.size.area() <= pixels;
        let small = self.with_changed_scene(move |scene| {
            if is_small { scene.clone() } else { scene.with_pixel_count(pixels) }
        });
        Ok(peak_on_canvas(&small.render_canvas(small.traced_cutout(), 0.0)?, &small.scene))
    }
}

fn peak_on_canvas(canvas: &Canvas, scene: &Scene) -> f64 {
    let peak = canvas.intensity.iter().flat_map(Raster::values).copied().fold(0.0, f32::max);
    scene.look.matter.band().map_or(0.0, |band| band.intensity_unit * f64::from(peak))
}

fn exposed_intensity(intensity: f32, gain: f64) -> f32 {
    (f64::from(intensity) * gain).min(1e30) as f32
}

fn add_intensity(
    mut light: Raster<Linear>,
    intensity: Option<&Raster<f32>>,
    gain: f64,
    paint: Colormap,
) -> Raster<Linear> {
    if let Some(intensity) = intensity {
        light.update_rows(|row, pixels| {
            for (pixel, &intensity) in pixels.iter_mut().zip(intensity.row(row)) {
                *pixel += paint(exposed_intensity(intensity, gain));
            }
        });
    }
    light
}
