//! What glare is spread over. Each filter is given its weights, so it has no formula of its own.

use super::fisheye;
use crate::camera::Projection;
use crate::color::Linear;
use crate::raster::{Cutout, OutOfMemory, Raster, Resampled, Span, mix};

/// Something for each row.
pub trait OfRow<T>: Fn(usize) -> T + Sync {}

impl<T, F: Fn(usize) -> T + Sync> OfRow<T> for F {}

/// A plate of another size that is to be added to one: its cutout, that one's, and its weight.
pub type Overlay<'a, P> = (&'a P, [Cutout; 2], f32);

/// The light of a cutout: a raster on the CPU, or bands on a GPU.
pub trait Plate: Sized {
    type Error: From<OutOfMemory>;

    fn copy(&self) -> Result<Self, Self::Error>;

    /// The same in another cutout, with a `gain` on each new row. What it does not have is taken from one `around` it.
    fn resampled(
        &self,
        cutouts: [Cutout; 2],
        around: Option<Self>,
        gain: impl OfRow<f32>,
    ) -> Result<Self, Self::Error>;

    /// Multiplies each row by a number.
    fn weigh(&mut self, gain: impl OfRow<f32>) -> Result<(), Self::Error>;

    /// Blurs each row by its own taps.
    fn blur_rows(&mut self, columns: Span, taps: impl OfRow<Vec<f32>>) -> Result<(), Self::Error>;

    /// The same, once each row has been replaced with a weighted sum of those up to `reach` from it.
    fn blur(
        &mut self,
        reach: usize,
        down: impl OfRow<Vec<(usize, f32)>>,
        columns: Span,
        taps: impl OfRow<Vec<f32>>,
    ) -> Result<(), Self::Error>;

    /// Keeps a part of its light, and adds others with their weights.
    fn combine(
        &mut self,
        kept: f32,
        others: &[(Self, f32)],
        overlay: Option<Overlay<Self>>,
    ) -> Result<(), Self::Error>;

    /// Fills what is outside any fisheye's circle with the mirror image of what is inside.
    fn mirror_rim(&mut self, cutout: Cutout, projection: Projection) -> Result<(), Self::Error>;

    /// Draws a round blur of this standard deviation out along a fisheye's circles, as far as those stretch the sky.
    fn draw_around(
        &mut self,
        cutout: Cutout,
        projection: Projection,
        deviation: f64,
    ) -> Result<(), Self::Error>;
}

impl Plate for Raster<Linear> {
    type Error = OutOfMemory;

    fn copy(&self) -> Result<Self, OutOfMemory> {
        self.map(|light| light)
    }

    fn resampled(
        &self,
        [from, to]: [Cutout; 2],
        around: Option<Self>,
        gain: impl OfRow<f32>,
    ) -> Result<Self, OutOfMemory> {
        let mut new = around.map_or_else(|| Self::zeroed(to.size()), Ok)?;
        let resampled = Resampled::between(self.values(), from, to);
        resampled.update(new.values_mut(), |row, light, pixels| {
            for exact in resampled.exact(row) {
                mix(&mut pixels[exact.clone()], 0.0, &[(&light[exact], gain(row))]);
            }
        });
        Ok(new)
    }

    fn weigh(&mut self, gain: impl OfRow<f32>) -> Result<(), OutOfMemory> {
        self.update_rows(|row, pixels| mix(pixels, gain(row), &[]));
        Ok(())
    }

    fn blur_rows(&mut self, columns: Span, taps: impl OfRow<Vec<f32>>) -> Result<(), OutOfMemory> {
        self.update_rows(|row, pixels| {
            blur_along(&Vec::from(&*pixels), columns, &taps(row), pixels)
        });
        Ok(())
    }

    fn blur(
        &mut self,
        reach: usize,
        down: impl OfRow<Vec<(usize, f32)>>,
        columns: Span,
        taps: impl OfRow<Vec<f32>>,
    ) -> Result<(), OutOfMemory> {
        self.remake_rows(reach, |light, row, pixels| {
            let others: Vec<_> =
                down(row).into_iter().map(|(other, weight)| (light.row(other), weight)).collect();
            let mut line = bytemuck::zeroed_vec(pixels.len());
            mix(&mut line, 0.0, &others);
            blur_along(&line, columns, &taps(row), pixels);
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
            mix(pixels, kept, &others.chain(overlay).collect::<Vec<_>>());
        };
        match overlay {
            Some((plate, [from, to], weight)) => Resampled::between(plate.values(), from, to)
                .update(self.values_mut(), |row, light, pixels| {
                    add(row, Some((light, weight)), pixels)
                }),
            None => self.update_rows(|row, pixels| add(row, None, pixels)),
        }
        Ok(())
    }

    fn mirror_rim(&mut self, cutout: Cutout, projection: Projection) -> Result<(), OutOfMemory> {
        fisheye::mirror_rim(self, cutout, projection);
        Ok(())
    }

    fn draw_around(
        &mut self,
        cutout: Cutout,
        projection: Projection,
        deviation: f64,
    ) -> Result<(), OutOfMemory> {
        fisheye::draw_around(self, cutout, projection, deviation)
    }
}

/// Gives each pixel of a row the sum of its neighbors in a `line`, by the weights of some taps.
fn blur_along(line: &[Linear], columns: Span, taps: &[f32], pixels: &mut [Linear]) {
    let (start, reach) = (columns.start as isize, taps.len() as isize / 2);
    let beyond = |first: isize| (first..first + reach).map(|col| line[columns.nearest(col)]);
    let padded: Vec<_> = beyond(start - reach)
        .chain(line.iter().copied())
        .chain(beyond(start + line.len() as isize))
        .collect();
    let shifted = taps.iter().enumerate().map(|(offset, &weight)| (&padded[offset..], weight));
    mix(pixels, 0.0, &shifted.collect::<Vec<_>>());
}
