//! Convolves a radio image with a telescope's beam: its point spread function, here a circular Gaussian.
//!
//! The beam carries flux across the edge of the frame (the whole picture) in both directions. So the convolution reads
//! a *source image* that is rendered for it. That is wider than the frame, and under a wide beam it has larger pixels.
//! The Gaussian is separable, so one filter along each axis both convolves the source image and resamples it to the
//! frame's pixels.
//!
//! The camera is at infinity, with a field of view in M, the black hole's mass. A [`CropWindow`] is the wanted
//! rectangle of the frame, and a [`CropRange`] is one axis of it. An image's `planes` are Stokes I and any Q, U and V.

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
/// The Gaussian is truncated at this many standard deviations.
const CUTOFF_SIGMAS: f64 = 4.5;
/// The source image's pixels are enlarged only while it keeps this many to a standard deviation of the beam.
const MIN_PIXELS_PER_SIGMA: f64 = 10.0;
/// The source image's pixels are enlarged only while it keeps this many to the radius of the emitting region.
const MIN_PIXELS_PER_RADIUS: f64 = 32.0;

/// The standard deviation of the scene's beam, in pixels of the frame, or `None` if it has no beam.
pub fn sigma_in_pixels(scene: &Scene) -> Option<f64> {
    // The beam's full width at half maximum, `band.beam`, and `pixel_angle` are both in radians on our sky.
    let (band, pixel_angle) = scene.telescope()?;
    (band.beam > 0.0).then_some(band.beam / FWHM_PER_SIGMA / pixel_angle)
}

/// Renders the Stokes images of a crop window, convolved with a beam whose standard deviation is `sigma` pixels.
pub fn convolved_image(
    renderer: &Renderer,
    window: CropWindow,
    sigma: f64,
) -> Result<StokesImage, RenderError> {
    let optics = &renderer.scene.optics;
    // The radius of the emitting region's image, and the width of a source pixel, both in pixels of the frame.
    let radius = optics.image_radius() / optics.pixel_length();
    let scale = (sigma / MIN_PIXELS_PER_SIGMA).min(radius / MIN_PIXELS_PER_RADIUS).max(1.0);
    let [columns, rows] =
        [window.columns, window.rows].map(|crop| AxisFilter::new(crop, sigma, scale, radius));
    let size = Size { width: columns.source_length, height: rows.source_length };
    let [across, down] = [&columns, &rows].map(AxisFilter::source_range);
    let needed = Region {
        left: across.start,
        top: down.start,
        size: Size { width: across.len(), height: down.len() },
    };

    let field_ratio = scale * size.width as f64 / optics.size.width as f64;
    let to_source_view = move |scene: &Scene| {
        let field =
            Projection::Distant(scene.optics.camera.placement().projection.field() * field_ratio);
        // Enlarged pixels are sampled adaptively, whatever the scene asks for.
        let sampling = if scale > 1.0 { Sampling::Auto } else { scene.sampling };
        scene.with_view(size, field, sampling)
    };
    let source_renderer = renderer.with_changed_scene(to_source_view);
    let StokesImage { planes, rays } = source_renderer
        .unconvolved_image(CropWindow::new(size, needed, BorderMode::Mirror), &renderer.options)?;
    let convolve = |unconvolved: Raster<f32>| {
        rows.convolve_columns(&columns.convolve_columns(&unconvolved.transposed()?)?.transposed()?)
    };
    Ok(StokesImage { planes: planes.into_iter().map(convolve).collect::<Result<_, _>>()?, rays })
}

/// The beam's one-dimensional filter along one axis, from the source image to the crop window.
struct AxisFilter {
    /// The number of pixels along this axis of the whole source image.
    source_length: usize,
    /// For each pixel of the crop window, the range of source pixels that it sums, and their weights.
    taps: Vec<(Range<usize>, Vec<f32>)>,
}

impl AxisFilter {
    /// Builds the filter. `sigma` is the beam's standard deviation, `scale` the width of a source pixel, and `radius`
    /// the distance from the center beyond which nothing emits. All three are in pixels of the frame.
    fn new(crop: CropRange, sigma: f64, scale: f64, radius: f64) -> Self {
        // A pixel of width w is a box filter of variance w²/12. Subtract what the larger pixels have added already.
        let variance = sigma.powi(2) - (scale.powi(2) - 1.0) / 12.0;
        let cutoff = (CUTOFF_SIGMAS * sigma).max(1.0);
        let half_extent = (crop.frame_length as f64 / 2.0 + cutoff).min(radius);
        // Match the frame's parity, so that the pixels' centers coincide when `scale` is 1.
        let source_length =
            2 * (half_extent / scale).ceil().max(1.0) as usize + crop.frame_length % 2;
        let taps = crop.indices().map(|index| {
            // The position of this pixel's center in the source image.
            let center = (index as f64 + 0.5 - crop.frame_length as f64 / 2.0) / scale
                + source_length as f64 / 2.0
                - 0.5;
            let [first, end] =
                [(center - cutoff / scale).ceil(), (center + cutoff / scale).floor() + 1.0]
                    .map(|at| at.clamp(0.0, source_length as f64) as usize);
            let weight = |source: usize| {
                scale * gaussian_weights(variance)((source as f64 - center) * scale)
            };
            (first..end, (first..end).map(|source| weight(source) as f32).collect())
        });
        Self { source_length, taps: taps.collect() }
    }

    /// The source pixels that any tap reads. The range is never empty.
    fn source_range(&self) -> Range<usize> {
        let start = self.taps[0].0.start.min(self.source_length - 1);
        start..self.taps[self.taps.len() - 1].0.end.max(start + 1)
    }

    /// Filters vertically. `unconvolved` must hold just the rows of [`Self::source_range`].
    fn convolve_columns(&self, unconvolved: &Raster<f32>) -> Result<Raster<f32>, RenderError> {
        let first = self.source_range().start;
        Ok(Raster::from_rows(
            Size { height: self.taps.len(), ..unconvolved.size() },
            |row, values| {
                let (sources, weights) = &self.taps[row];
                let rows = sources
                    .clone()
                    .zip(weights)
                    .map(|(source, &weight)| (unconvolved.row(source - first), weight));
                let old_weight = 0.0;
                accumulate_rows(values, old_weight, &rows.collect::<Vec<_>>());
            },
        )?)
    }
}
