//! What glare is spread over. Each filter is given its weights, so it has no formula of its own.

use super::fisheye;
use crate::camera::Projection;
use crate::color::Linear;
use crate::raster::{CropRange, CropWindow, OutOfMemory, Raster, Resampler, accumulate_rows};

/// Renders the exposed light in a crop window of a smaller version of the frame. A crop takes the glare of what lies
/// outside it from such renders.
pub type RenderSurroundings<'a, P, E> = &'a dyn Fn(CropWindow) -> Result<P, E>;

/// Something for each row.
pub trait PerRow<T>: Fn(usize) -> T + Sync {}

impl<T, F: Fn(usize) -> T + Sync> PerRow<T> for F {}

/// A plate of another size that is to be added to one: its cutout, that one's, and its weight.
pub type Overlay<'a, P> = (&'a P, [CropWindow; 2], f32);

/// The light of a cutout: a raster on the CPU, or bands on a GPU.
pub trait GlareBuffer: Sized {
    type Error: From<OutOfMemory>;

    fn copy(&self) -> Result<Self, Self::Error>;

    /// The same in another cutout, with a `gain` on each new row. What it does not have is taken from one `around` it.
    fn resampled(
        &self,
        cutouts: [CropWindow; 2],
        around: Option<Self>,
        gain: impl PerRow<f32>,
    ) -> Result<Self, Self::Error>;

    /// Multiplies each row by a number.
    fn scale_rows(&mut self, gain: impl PerRow<f32>) -> Result<(), Self::Error>;

    /// Blurs each row by its own taps.
    fn blur_rows(
        &mut self,
        columns: CropRange,
        taps: impl PerRow<Vec<f32>>,
    ) -> Result<(), Self::Error>;

    /// The same, once each row has been replaced with a weighted sum of those up to `reach` from it.
    fn blur(
        &mut self,
        reach: usize,
        down: impl PerRow<Vec<(usize, f32)>>,
        columns: CropRange,
        taps: impl PerRow<Vec<f32>>,
    ) -> Result<(), Self::Error>;

    /// Keeps a part of its light, and adds others with their weights.
    fn combine(
        &mut self,
        kept: f32,
        others: &[(Self, f32)],
        overlay: Option<Overlay<Self>>,
    ) -> Result<(), Self::Error>;

    /// Fills what is outside any fisheye's circle with the mirror image of what is inside.
    fn mirror_rim(&mut self, cutout: CropWindow, projection: Projection)
    -> Result<(), Self::Error>;

    /// Draws a round blur of this standard deviation out along a fisheye's circles, as far as those stretch the sky.
    fn blur_tangentially(
        &mut self,
        cutout: CropWindow,
        projection: Projection,
        deviation: f64,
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
        around: Option<Self>,
        gain: impl PerRow<f32>,
    ) -> Result<Self, OutOfMemory> {
        let mut new = around.map_or_else(|| Self::zeroed(to.size()), Ok)?;
        let resampled = Resampler::between(self.values(), from, to);
        resampled.for_each_row(new.values_mut(), |row, light, pixels| {
            for exact in resampled.exact_ranges(row) {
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
        reach: usize,
        down: impl PerRow<Vec<(usize, f32)>>,
        columns: CropRange,
        taps: impl PerRow<Vec<f32>>,
    ) -> Result<(), OutOfMemory> {
        self.filter_rows_in_place(reach, |light, row, pixels| {
            let others: Vec<_> =
                down(row).into_iter().map(|(other, weight)| (light.row(other), weight)).collect();
            let mut line = bytemuck::zeroed_vec(pixels.len());
            accumulate_rows(&mut line, 0.0, &others);
            convolve_row(&line, columns, &taps(row), pixels);
        })
    }

    fn combine(
        &mut self,
        kept: f32,
        others: &[(Self, f32)],
        overlay: Option<Overlay<Self>>,
    ) -> Result<(), OutOfMemory> {
        let add = |row: usize, overlay: Option<(&[Linear], f32)>, pixels: &mut [Linear]| {
            let others = others.iter().map(|(other, weight)| (other.row(row), *weight));
            accumulate_rows(pixels, kept, &others.chain(overlay).collect::<Vec<_>>());
        };
        match overlay {
            Some((plate, [from, to], weight)) => Resampler::between(plate.values(), from, to)
                .for_each_row(self.values_mut(), |row, light, pixels| {
                    add(row, Some((light, weight)), pixels)
                }),
            None => self.update_rows(|row, pixels| add(row, None, pixels)),
        }
        Ok(())
    }

    fn mirror_rim(
        &mut self,
        cutout: CropWindow,
        projection: Projection,
    ) -> Result<(), OutOfMemory> {
        fisheye::mirror_rim(self, cutout, projection);
        Ok(())
    }

    fn blur_tangentially(
        &mut self,
        cutout: CropWindow,
        projection: Projection,
        deviation: f64,
    ) -> Result<(), OutOfMemory> {
        fisheye::blur_tangentially(self, cutout, projection, deviation)
    }
}

/// Gives each pixel of a row the sum of its neighbors in a `line`, by the weights of some taps.
fn convolve_row(line: &[Linear], columns: CropRange, taps: &[f32], pixels: &mut [Linear]) {
    let (start, reach) = (columns.start as isize, taps.len() as isize / 2);
    let beyond = |first: isize| (first..first + reach).map(|col| line[columns.nearest(col)]);
    let padded: Vec<_> = beyond(start - reach)
        .chain(line.iter().copied())
        .chain(beyond(start + line.len() as isize))
        .collect();
    let shifted = taps.iter().enumerate().map(|(offset, &weight)| (&padded[offset..], weight));
    accumulate_rows(pixels, 0.0, &shifted.collect::<Vec<_>>());
}
