//! The image operations that glare is built from, as a trait, and their implementation on the CPU. `gpu` has the other.
//!
//! The callers supply every filter's weights, so that both devices compute the same glare. A [`CropWindow`] is a
//! rectangle of a *frame* (a whole image), with that frame's size and its rule for the border; a [`CropRange`] is one
//! axis of it.
//!
//! `accumulate_rows(row, k, others)` sets a row to k times itself plus the weighted `others`. So a k of 0 overwrites.

use super::fisheye;
use crate::camera::Projection;
use crate::color::Linear;
use crate::raster::{CropRange, CropWindow, OutOfMemory, Raster, Resampler, accumulate_rows};

/// Renders the exposed light in a crop window of a smaller version of the frame. A crop takes the glare of what lies
/// outside it from such renders.
pub type RenderSurroundings<'a, P, E> = &'a dyn Fn(CropWindow) -> Result<P, E>;

/// A function from a row's index to a value for that row.
pub trait PerRow<T>: Fn(usize) -> T + Sync {}

impl<T, F: Fn(usize) -> T + Sync> PerRow<T> for F {}

/// A buffer of another resolution that is resampled and added: the buffer, its window and the target's, and its weight.
pub type Overlay<'a, P> = (&'a P, [CropWindow; 2], f32);

/// The linear light in a crop window: a [`Raster`] on the CPU, or an image in strips on a GPU.
pub trait GlareBuffer: Sized {
    type Error: From<OutOfMemory>;

    fn copy(&self) -> Result<Self, Self::Error>;

    /// Resamples from the first window to the second, and scales each new row by `gain`. Pixels for which this buffer
    /// lacks some of the sources are taken from `surroundings`, which covers the second window.
    fn resampled(
        &self,
        windows: [CropWindow; 2],
        surroundings: Option<Self>,
        gain: impl PerRow<f32>,
    ) -> Result<Self, Self::Error>;

    /// Multiplies each row by its `gain`.
    fn scale_rows(&mut self, gain: impl PerRow<f32>) -> Result<(), Self::Error>;

    /// Blurs each row horizontally with its own centered taps. `columns` says what lies past the row's ends.
    fn blur_rows(
        &mut self,
        columns: CropRange,
        taps: impl PerRow<Vec<f32>>,
    ) -> Result<(), Self::Error>;

    /// A separable blur. Each row becomes the weighted sum of the rows that `vertical_taps` lists, which are at most
    /// `radius` away, and is then blurred as by [`Self::blur_rows`].
    fn blur(
        &mut self,
        radius: usize,
        vertical_taps: impl PerRow<Vec<(usize, f32)>>,
        columns: CropRange,
        taps: impl PerRow<Vec<f32>>,
    ) -> Result<(), Self::Error>;

    /// Scales this buffer by `own_weight`, and adds `others` of the same size and any `overlay`, each with its weight.
    fn combine(
        &mut self,
        own_weight: f32,
        others: &[(Self, f32)],
        overlay: Option<Overlay<Self>>,
    ) -> Result<(), Self::Error>;

    /// For a fisheye, fills the pixels outside the image circle with the mirror image of those inside. Other
    /// projections are left as they are.
    fn mirror_rim(&mut self, window: CropWindow, projection: Projection)
    -> Result<(), Self::Error>;

    /// Stretches a round blur of `sigma` pixels along the circles about a fisheye's center, as far as the projection
    /// stretches the sky there.
    fn blur_tangentially(
        &mut self,
        window: CropWindow,
        projection: Projection,
        sigma: f64,
    ) -> Result<(), Self::Error>;
}

impl GlareBuffer for Raster<Linear> {
    type Error = OutOfMemory;

    fn copy(&self) -> Result<Self, OutOfMemory> {
        self.map(|light| light)
    }

    fn resampled(
        &self,
        [from, to]: [CropWindow; 2],
        surroundings: Option<Self>,
        gain: impl PerRow<f32>,
    ) -> Result<Self, OutOfMemory> {
        let mut new = surroundings.map_or_else(|| Self::zeroed(to.size()), Ok)?;
        let resampler = Resampler::between(self.values(), from, to);
        resampler.for_each_row(new.values_mut(), |row, light, pixels| {
            // The exact columns are those whose taps all lie inside the source's window.
            for exact in resampler.exact_ranges(row) {
                accumulate_rows(&mut pixels[exact.clone()], 0.0, &[(&light[exact], gain(row))]);
            }
        });
        Ok(new)
    }

    fn scale_rows(&mut self, gain: impl PerRow<f32>) -> Result<(), OutOfMemory> {
        self.update_rows(|row, pixels| accumulate_rows(pixels, gain(row), &[]));
        Ok(())
    }

    fn blur_rows(
        &mut self,
        columns: CropRange,
        taps: impl PerRow<Vec<f32>>,
    ) -> Result<(), OutOfMemory> {
        self.update_rows(|row, pixels| {
            convolve_row(&Vec::from(&*pixels), columns, &taps(row), pixels)
        });
        Ok(())
    }

    fn blur(
        &mut self,
        radius: usize,
        vertical_taps: impl PerRow<Vec<(usize, f32)>>,
        columns: CropRange,
        taps: impl PerRow<Vec<f32>>,
    ) -> Result<(), OutOfMemory> {
        self.filter_rows_in_place(radius, |light, row, pixels| {
            let others: Vec<_> = vertical_taps(row)
                .into_iter()
                .map(|(other, weight)| (light.row(other), weight))
                .collect();
            let mut line = bytemuck::zeroed_vec(pixels.len());
            accumulate_rows(&mut line, 0.0, &others);
            convolve_row(&line, columns, &taps(row), pixels);
        })
    }

    fn combine(
        &mut self,
        own_weight: f32,
        others: &[(Self, f32)],
        overlay: Option<Overlay<Self>>,
    ) -> Result<(), OutOfMemory> {
        let add = |row: usize, overlay: Option<(&[Linear], f32)>, pixels: &mut [Linear]| {
            let others = others.iter().map(|(other, weight)| (other.row(row), *weight));
            accumulate_rows(pixels, own_weight, &others.chain(overlay).collect::<Vec<_>>());
        };
        match overlay {
            Some((buffer, [from, to], weight)) => Resampler::between(buffer.values(), from, to)
                .for_each_row(self.values_mut(), |row, light, pixels| {
                    add(row, Some((light, weight)), pixels)
                }),
            None => self.update_rows(|row, pixels| add(row, None, pixels)),
        }
        Ok(())
    }

    fn mirror_rim(
        &mut self,
        window: CropWindow,
        projection: Projection,
    ) -> Result<(), OutOfMemory> {
        fisheye::mirror_rim(self, window, projection);
        Ok(())
    }

    fn blur_tangentially(
        &mut self,
        window: CropWindow,
        projection: Projection,
        sigma: f64,
    ) -> Result<(), OutOfMemory> {
        fisheye::blur_tangentially(self, window, projection, sigma)
    }
}

/// Convolves a `line` with centered taps, into `pixels`. `columns` says what lies past the line's ends.
fn convolve_row(line: &[Linear], columns: CropRange, taps: &[f32], pixels: &mut [Linear]) {
    let (start, radius) = (columns.start as isize, taps.len() as isize / 2);
    // `nearest` applies the border's rule to a column of the frame, and gives its index in `line`.
    let padding = |first: isize| (first..first + radius).map(|col| line[columns.nearest(col)]);
    let padded: Vec<_> = padding(start - radius)
        .chain(line.iter().copied())
        .chain(padding(start + line.len() as isize))
        .collect();
    let shifted = taps.iter().enumerate().map(|(offset, &weight)| (&padded[offset..], weight));
    accumulate_rows(pixels, 0.0, &shifted.collect::<Vec<_>>());
}
