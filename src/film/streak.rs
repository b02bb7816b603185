//! The level streaks that an anamorphic lens draws through bright things.

use super::plate::Plate;
use crate::raster::{Cutout, Size};

/// A streak is drawn in rows of this many pixels. It falls by e in this part of the picture's width, and ends after
/// this many of those.
const COLUMNS: usize = 128;
const LENGTH: f64 = 0.12;
const REACH: f64 = 5.0;

/// The light of a cutout that has whole rows, drawn out along them.
pub struct Streaks<P> {
    light: P,
    narrow: Cutout,
}

impl<P: Plate> Streaks<P> {
    /// Their length is a `size` times the usual.
    pub fn of(light: &P, cutout: Cutout, size: f64) -> Result<Self, P::Error> {
        let width = COLUMNS.min(cutout.frame().width);
        let narrow = cutout.with_rows_of(Size { width, ..cutout.frame() });
        let mut light = light.resampled([cutout, narrow], None, |_| 1.0)?;

        let length = LENGTH * size * width as f64;
        let reach = (REACH * length).ceil() as i32;
        let weight =
            |offset: i32| (-f64::from(offset.abs()) / length).exp() - (-REACH - 1.0 / length).exp();
        let total: f64 = (-reach..=reach).map(weight).sum();
        let taps: Vec<_> = (-reach..=reach).map(|offset| (weight(offset) / total) as f32).collect();
        light.blur_rows(narrow.columns, |_| taps.clone())?;
        Ok(Self { light, narrow })
    }

    /// Adds a `part` of them to the light of that cutout.
    pub fn add_to(&self, light: &mut P, cutout: Cutout, part: f32) -> Result<(), P::Error> {
        light.combine(1.0, &[], Some((&self.light, [self.narrow, cutout], part)))
    }
}
