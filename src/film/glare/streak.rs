//! The level streaks that an anamorphic lens draws through bright things.

use super::buffer::GlareBuffer;
use crate::raster::{CropWindow, Size};

/// A streak is drawn in rows of this many pixels. It falls by e in this part of the picture's width, and ends after
/// this many of those.
const COLUMNS: usize = 128;
const DECAY_LENGTH: f64 = 0.12;
const CUTOFF_LENGTHS: f64 = 5.0;

/// The light of a cutout that has whole rows, drawn out along them.
pub struct Streaks<P> {
    light: P,
    narrow: CropWindow,
}

impl<P: GlareBuffer> Streaks<P> {
    /// Their length is a `size` times the usual.
    pub fn new(light: &P, cutout: CropWindow, size: f64) -> Result<Self, P::Error> {
        let width = COLUMNS.min(cutout.frame().width);
        let narrow = cutout.with_full_width(Size { width, ..cutout.frame() });
        let mut light = light.resampled([cutout, narrow], None, |_| 1.0)?;

        let length = DECAY_LENGTH * size * width as f64;
        let reach = (CUTOFF_LENGTHS * length).ceil() as i32;
        let weight = |offset: i32| {
            (-f64::from(offset.abs()) / length).exp() - (-CUTOFF_LENGTHS - 1.0 / length).exp()
        };
        let total: f64 = (-reach..=reach).map(weight).sum();
        let taps: Vec<_> = (-reach..=reach).map(|offset| (weight(offset) / total) as f32).collect();
        light.blur_rows(narrow.columns, |_| taps.clone())?;
        Ok(Self { light, narrow })
    }

    /// Adds a `part` of them to the light of that cutout.
    pub fn add_to(&self, light: &mut P, cutout: CropWindow, part: f32) -> Result<(), P::Error> {
        light.combine(1.0, &[], Some((&self.light, [self.narrow, cutout], part)))
    }
}
