//! One level of the glare's image pyramid, and Gaussian blurs on it.
//!
//! A blur is round where the image is viewed: on a flat screen, or on the sphere for an equirectangular or a fisheye
//! image. On an equirectangular image, light is weighted by each row's solid angle, so its total is conserved.
//!
//! A level's *frame* is the whole image at its resolution, and a [`CropWindow`] is a rectangle of that. *Light* is
//! linear RGBA. A *crop* is a render of only a part of the frame.

use super::buffer::{GlareBuffer, RenderSurroundings};
use crate::camera::Projection;
use crate::color::Linear;
use crate::raster::{
    BorderMode, CropWindow, OutOfMemory, Raster, Resampler, Size, gaussian_weights,
};

/// The margin of pixels around a crop that each level holds. Light from beyond it comes from a coarser level, whose
/// pixels are at most 1/32 of the distance to that light.
const MARGIN: usize = 64;
/// A blur's greatest radius in pixels, where the projection does not stretch it.
const BLUR_RADIUS: f64 = 8.0;
/// A blur is truncated at this many standard deviations.
const RADIUS_SIGMAS: f64 = 3.2;

/// The geometry of one level. Its pixels are in a separate [`GlareBuffer`].
pub struct PyramidLevel {
    /// The part of the level's frame that is held.
    pub window: CropWindow,
    projection: Projection,
    /// The level's width over that of the first.
    scale: f32,
    /// For an equirectangular image: the solid angle of a pixel in each row of the frame, relative to the equator's. It
    /// is an image one pixel wide, with the value in every channel, so that it is resampled just as the light is.
    areas: Option<Raster<Linear>>,
}

/// Grows a crop window by the margin that its glare needs.
pub fn with_margin(window: CropWindow, projection: Projection) -> CropWindow {
    let rows = window.rows.grown(MARGIN);
    let stretches = rows.indices().filter_map(|row| row_stretch(projection, window.frame(), row));
    let radius = (BLUR_RADIUS * stretches.fold(0.0, f64::max)).min(window.frame().width as f64);
    CropWindow { columns: window.columns.grown(MARGIN.max(radius as usize)), rows }
}

/// The factor by which an equirectangular image stretches a row horizontally. It is `None` for other projections.
fn row_stretch(projection: Projection, frame: Size, row: usize) -> Option<f64> {
    let (_direction, stretch) = projection.stretch(frame, [0.0, row as f64])?;
    matches!(projection, Projection::Equirectangular(_)).then_some(stretch.min(1e5))
}

impl PyramidLevel {
    /// The level at full resolution.
    pub fn first(window: CropWindow, projection: Projection) -> Result<Self, OutOfMemory> {
        let frame = window.frame();
        let area =
            |row: usize| row_stretch(projection, frame, row).map(|stretch| 1.0 / stretch as f32);
        let areas = area(0).map(|_| {
            Raster::from_rows(Size { width: 1, ..frame }, |row, values| {
                values.fill(Linear::WHITE * area(row).unwrap_or(1.0))
            })
        });
        Ok(Self { window, projection, scale: 1.0, areas: areas.transpose()? })
    }

    /// The level at half this one's resolution.
    pub fn next(&self) -> Result<Self, OutOfMemory> {
        let window = with_margin(self.window.halved(), self.projection);
        let halved = |areas: &Raster<Linear>| {
            Resampler::new(areas, areas.size().halved(), BorderMode::Mirror).to_raster()
        };
        Ok(Self {
            window,
            projection: self.projection,
            scale: self.scale * window.frame().width as f32 / self.window.frame().width as f32,
            areas: self.areas.as_ref().map(halved).transpose()?,
        })
    }

    /// The relative solid angle of a pixel in one of the window's rows. It is 1 unless the image is equirectangular.
    fn area(&self, row: usize) -> f32 {
        self.areas.as_ref().map_or(1.0, |areas| areas.row(self.window.rows.start + row)[0].alpha())
    }

    /// Resamples this level's light to the next level, with the same total over the sphere. For a crop, the part of the
    /// next window that this one does not cover is rendered by `surroundings`.
    pub fn downsample<P: GlareBuffer, E: From<P::Error>>(
        &self,
        light: &mut P,
        next: &Self,
        surroundings: RenderSurroundings<P, E>,
    ) -> Result<P, E> {
        let mut outside =
            (!self.window.is_whole()).then(|| surroundings(next.window)).transpose()?;
        if let Some(outside) = &mut outside {
            outside.mirror_rim(next.window, self.projection)?;
        }
        self.weight_by_area(light, 1)?;
        let coarse =
            light.resampled([self.window, next.window], outside, |row| 1.0 / next.area(row))?;
        self.weight_by_area(light, -1)?;
        Ok(coarse)
    }

    /// Multiplies each pixel by a power of its solid angle.
    fn weight_by_area<P: GlareBuffer>(&self, light: &mut P, power: i32) -> Result<(), P::Error> {
        if self.areas.is_some() {
            light.scale_rows(|row| self.area(row).powi(power))
        } else {
            Ok(())
        }
    }

    /// Applies a Gaussian blur whose standard deviation is `halo` times the frame's width.
    pub fn blur<P: GlareBuffer>(&self, light: &mut P, halo: f32) -> Result<(), P::Error> {
        let sigma = halo * self.window.frame().width as f32;
        // Two variances are there already: that of resampling down the pyramid and back up, and that by which a pixel's
        // tent filter is wider than a box.
        let existing_variance = 0.5 * (1.0 - self.scale.powi(2)) + self.scale.powi(2) / 12.0;
        let variance = |stretch: f32| (sigma * stretch).powi(2) - existing_variance;
        let vertical = gaussian_taps(variance(1.0), self.window.frame().height);
        // Near a pole the horizontal and the vertical blur do not commute. Half of the horizontal one before the
        // vertical and half after keeps the result round.
        let share = if self.areas.is_some() { 0.5 } else { 1.0 };
        let columns = self.window.columns;
        let horizontal = |row: usize| {
            gaussian_taps(share * variance(1.0 / self.area(row)), columns.frame_length)
        };
        if self.areas.is_some() {
            light.blur_rows(columns, horizontal)?;
        }
        light.blur(
            vertical.len() / 2,
            |row| self.vertical_taps(row, &vertical),
            columns,
            horizontal,
        )?;
        match self.projection {
            Projection::Fisheye(_) if sigma > 0.5 => {
                light.blur_tangentially(self.window, self.projection, sigma.into())
            }
            _ => Ok(()),
        }
    }

    /// The source rows, and their weights, for one row of the vertical blur.
    fn vertical_taps(&self, row: usize, taps: &[f32]) -> Vec<(usize, f32)> {
        let rows = self.window.rows;
        let first = (rows.start + row) as isize - taps.len() as isize / 2;
        let exchanged = (first..).zip(taps).map(|(other, weight)| {
            // Two rows exchange light in proportion to the smaller of their areas, which conserves it on the sphere.
            // `nearest` applies the border's rule to a row of the frame, and gives its index in the window.
            let other = rows.nearest(other);
            (other, weight * (self.area(other) / self.area(row)).min(1.0))
        });
        let mut sources: Vec<_> = exchanged.collect();
        // The row keeps what it does not exchange.
        sources[taps.len() / 2].1 += 1.0 - sources.iter().map(|(_, weight)| weight).sum::<f32>();
        sources
    }
}

/// Centered Gaussian taps of a variance in pixels², for a line of `length` pixels. The standard deviation is limited to
/// that length, at which the line is already uniform.
///
/// The taps are cut off early and normalized, since glare must conserve light. The blur of a radio telescope (its
/// *beam*) uses the same [`gaussian_weights`] but differs on purpose: it falls between pixels of another size, reaches
/// further for photometry, and is not normalized, since flux that leaves the frame must be lost.
fn gaussian_taps(variance: f32, length: usize) -> Vec<f32> {
    let variance = f64::from(variance).clamp(0.0, (length as f64).powi(2));
    let radius = (RADIUS_SIGMAS * variance.sqrt()).ceil().max(1.0) as i32;
    let weights: Vec<_> =
        (-radius..=radius).map(f64::from).map(gaussian_weights(variance)).collect();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| (weight / total) as f32).collect()
}
