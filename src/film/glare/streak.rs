//! The horizontal streaks that an anamorphic lens draws through bright things: the part of the glare that is an
//! exponential blur along rows. The numbers are chosen by eye.

use super::buffer::GlareBuffer;
use crate::raster::{CropWindow, Size};

/// Streaks are smooth, so they are blurred in a copy of the image that is at most this many pixels wide.
const COLUMNS: usize = 128;
/// A streak falls by a factor of e over this fraction of the image's width.
const DECAY_LENGTH: f64 = 0.12;
/// A streak ends after this many decay lengths.
const CUTOFF_LENGTHS: f64 = 5.0;

/// The streaks of a crop window (a rectangle of the image) that holds whole rows. `P` is an image on the CPU or a GPU.
pub struct Streaks<P> {
    /// The blurred light, at the reduced width.
    light: P,
    /// The window of `light`.
    narrow: CropWindow,
}

impl<P: GlareBuffer> Streaks<P> {
    /// Blurs a copy of the light in a window. `size` is a factor on the streaks' length.
    pub fn new(light: &P, window: CropWindow, size: f64) -> Result<Self, P::Error> {
        // A window's `frame` is the size of the whole image.
        let width = COLUMNS.min(window.frame().width);
        let narrow = window.with_full_width(Size { width, ..window.frame() });
        // The window holds whole rows, so no light from outside it is needed.
        let (surroundings, row_gain) = (None, |_| 1.0);
        let mut light = light.resampled([window, narrow], surroundings, row_gain)?;

        let length = DECAY_LENGTH * size * width as f64;
        let radius = (CUTOFF_LENGTHS * length).ceil() as i32;
        // The exponential is lowered to reach 0 just past its last tap.
        let weight = |offset: i32| {
            (-f64::from(offset.abs()) / length).exp() - (-CUTOFF_LENGTHS - 1.0 / length).exp()
        };
        let total: f64 = (-radius..=radius).map(weight).sum();
        let taps: Vec<_> =
            (-radius..=radius).map(|offset| (weight(offset) / total) as f32).collect();
        light.blur_rows(narrow.columns, |_| taps.clone())?;
        Ok(Self { light, narrow })
    }

    /// Adds the streaks, times `weight`, to the light of the window that they were made from.
    pub fn add_to(&self, light: &mut P, window: CropWindow, weight: f32) -> Result<(), P::Error> {
        let (own_weight, others_of_same_size) = (1.0, &[]);
        light.combine(
            own_weight,
            others_of_same_size,
            Some((&self.light, [self.narrow, window], weight)),
        )
    }
}
