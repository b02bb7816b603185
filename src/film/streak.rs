//! The level streaks that an anamorphic lens draws through bright things.

use super::level::blur_along;
use crate::color::Linear;
use crate::raster::{Cutout, OutOfMemory, Raster, Resampled, Size, mix};

/// A streak is drawn in rows of this many pixels. It falls by e in this part of the picture's width, and ends after
/// this many of those.
const COLUMNS: usize = 128;
const LENGTH: f64 = 0.12;
const REACH: f64 = 5.0;

/// The light of a cutout that has whole rows, drawn out along them.
pub struct Streaks {
    light: Raster<Linear>,
    narrow: Cutout,
}

impl Streaks {
    /// Their length is a `size` times the usual.
    pub fn of(light: &Raster<Linear>, cutout: Cutout, size: f64) -> Result<Self, OutOfMemory> {
        let width = COLUMNS.min(cutout.frame().width);
        let narrow = cutout.with_rows_of(Size { width, ..cutout.frame() });
        let mut light = Resampled::between(light.values(), cutout, narrow).to_raster()?;

        let length = LENGTH * size * width as f64;
        let reach = (REACH * length).ceil() as i32;
        let weight =
            |offset: i32| (-f64::from(offset.abs()) / length).exp() - (-REACH - 1.0 / length).exp();
        let total: f64 = (-reach..=reach).map(weight).sum();
        let taps: Vec<_> = (-reach..=reach).map(|offset| (weight(offset) / total) as f32).collect();
        light.update_rows(|_, pixels| {
            blur_along(&Vec::from(&*pixels), narrow.columns, &taps, pixels)
        });
        Ok(Self { light, narrow })
    }

    /// Adds a `part` of them to the light of that cutout.
    pub fn add_to(&self, light: &mut Raster<Linear>, cutout: Cutout, part: f32) {
        Resampled::between(self.light.values(), self.narrow, cutout)
            .update(light.values_mut(), |_, streaks, pixels| mix(pixels, 1.0, &[(streaks, part)]));
    }
}
