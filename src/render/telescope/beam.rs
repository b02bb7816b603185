//! An intensity through a telescope's Gaussian beam.
//!
//! The beam brings light in from beyond the frame and takes light out of it. So it is laid over a picture
//! of its own, which is wider than the frame and no finer than the beam can tell.

use std::ops::Range;

use super::stokes_image::StokesImage;
use crate::camera::Projection;
use crate::raster::{
    BorderMode, CropRange, CropWindow, Raster, Region, Size, accumulate_rows, gaussian_weights,
};
use crate::render::{RenderError, Renderer};
use crate::scene::{Sampling, Scene};

/// The full width at half maximum of a Gaussian, over its standard deviation.
const FWHM_PER_SIGMA: f64 = 2.354_820_045;
/// How many standard deviations the beam reaches.
const CUTOFF_SIGMAS: f64 = 4.5;
/// The fewest pixels of the wider picture to one standard deviation, and to the source's radius.
const MIN_PIXELS_PER_SIGMA: f64 = 10.0;
const MIN_PIXELS_PER_RADIUS: f64 = 32.0;

/// The standard deviation of a scene's beam, in pixels, if it has one.
pub fn sigma_in_pixels(scene: &Scene) -> Option<f64> {
    let (band, pixel) = scene.telescope()?;
    (band.beam > 0.0).then_some(band.beam / FWHM_PER_SIGMA / pixel)
}

/// The intensity in a cutout through a beam of this standard deviation.
pub fn convolved_image(
    renderer: &Renderer,
    cutout: CropWindow,
    deviation: f64,
) -> Result<StokesImage, RenderError> {
    let optics = &renderer.scene.optics;
    let radius = optics.image_radius() / optics.pixel_length();
    let scale = (deviation / MIN_PIXELS_PER_SIGMA).min(radius / MIN_PIXELS_PER_RADIUS).max(1.0);
    let [columns, rows] =
        [cutout.columns, cutout.rows].map(|span| AxisFilter::new(span, deviation, scale, radius));
    let size = Size { width: columns.source_length, height: rows.source_length };
    let [across, down] = [&columns, &rows].map(AxisFilter::source_range);
    let needed = Region {
        left: across.start,
        top: down.start,
        size: Size { width: across.len(), height: down.len() },
    };

    let zoom = scale * size.width as f64 / optics.size.width as f64;
    let widen = move |scene: &Scene| {
        let field = Projection::Distant(scene.optics.camera.placement().projection.field() * zoom);
        let sampling = if scale > 1.0 { Sampling::Auto } else { scene.sampling };
        scene.with_view(size, field, sampling)
    };
    let wide = renderer.with_changed_scene(widen);
    let StokesImage { planes, rays } = wide
        .unconvolved_image(CropWindow::new(size, needed, BorderMode::Mirror), &renderer.options)?;
    let blur = |sharp: Raster<f32>| {
        rows.convolve_columns(&columns.convolve_columns(&sharp.transposed()?)?.transposed()?)
    };
    Ok(StokesImage { planes: planes.into_iter().map(blur).collect::<Result<_, _>>()?, rays })
}

/// The beam along the rows or the columns.
struct AxisFilter {
    /// The side of the wider picture.
    source_length: usize,
    /// For each pixel of the cutout, those of the wider picture that light it, and their weights.
    taps: Vec<(Range<usize>, Vec<f32>)>,
}

impl AxisFilter {
    /// The wider picture's pixels are `scale` of the frame's, and it need not reach beyond a `radius`.
    fn new(span: CropRange, deviation: f64, scale: f64, radius: f64) -> Self {
        // Larger pixels have blurred it a little already.
        let variance = deviation.powi(2) - (scale.powi(2) - 1.0) / 12.0;
        let reach = (CUTOFF_SIGMAS * deviation).max(1.0);
        let half = (span.frame_length as f64 / 2.0 + reach).min(radius);
        // Where the pixels are the same, their centers must be too.
        let source_length = 2 * (half / scale).ceil().max(1.0) as usize + span.frame_length % 2;
        let taps = span.indices().map(|index| {
            let center = (index as f64 + 0.5 - span.frame_length as f64 / 2.0) / scale
                + source_length as f64 / 2.0
                - 0.5;
            let [first, end] =
                [(center - reach / scale).ceil(), (center + reach / scale).floor() + 1.0]
                    .map(|at| at.clamp(0.0, source_length as f64) as usize);
            let weight = |source: usize| {
                scale * gaussian_weights(variance)((source as f64 - center) * scale)
            };
            (first..end, (first..end).map(|source| weight(source) as f32).collect())
        });
        Self { source_length, taps: taps.collect() }
    }

    /// The pixels of the wider picture that light the cutout, and at least one.
    fn source_range(&self) -> Range<usize> {
        let start = self.taps[0].0.start.min(self.source_length - 1);
        start..self.taps[self.taps.len() - 1].0.end.max(start + 1)
    }

    /// Blurs down the columns of a raster that has the [needed](Self::source_range) rows.
    fn convolve_columns(&self, sharp: &Raster<f32>) -> Result<Raster<f32>, RenderError> {
        let first = self.source_range().start;
        Ok(Raster::from_rows(Size { height: self.taps.len(), ..sharp.size() }, |row, values| {
            let (sources, weights) = &self.taps[row];
            let rows = sources
                .clone()
                .zip(weights)
                .map(|(source, &weight)| (sharp.row(source - first), weight));
            accumulate_rows(values, 0.0, &rows.collect::<Vec<_>>());
        })?)
    }
}
