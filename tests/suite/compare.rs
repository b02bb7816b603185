//! The comparison of pictures. It is local, so that a fault in one part is not averaged away, and relative to the light
//! around each place, so that a bright part does not hide a fault in a dim one.
//!
//! Every comparison also takes a control: the same picture with the tested feature broken, which must fail.

use crate::support::*;

/// The side of the square over which pixels are compared. Squares overlap by half.
const WINDOW: usize = 8;

/// How far the pixel filter and a star's image spread light, in pixels. A window that holds only the faint skirt of
/// something bright is measured against that thing.
const MARGIN: usize = 2;

/// Light under this fraction of the mean of the lit pixels is as good as black on a screen, so errors there are measured
/// against that level. With the mean shown as middle gray, it is about 1% of white.
const BLACK_LEVEL: f64 = 0.05;

/// How far the worst window of a picture may be from its reference. Each is chosen by what a viewer would see.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    /// 0.01%: the same arithmetic in another order.
    Rounding,
    /// 0.8%: one 8-bit sRGB code, near white.
    OneCode,
    /// 2%: about the least contrast that an eye detects (Weber's fraction).
    Unseen,
    /// 10%, a seventh of a stop: seen only when one picture is flipped over the other.
    SideBySide,
    /// 25%, a third of a stop: the same features in the same places, with other edges or grain.
    SameLook,
    /// Any other fraction, for which the test gives its reason.
    Fraction(f64),
}

impl Limit {
    pub fn value(self) -> f64 {
        match self {
            Self::Rounding => 1e-4,
            Self::OneCode => 8e-3,
            Self::Unseen => 0.02,
            Self::SideBySide => 0.1,
            Self::SameLook => 0.25,
            Self::Fraction(fraction) => fraction,
        }
    }

    /// Asserts that a relative `error` is within the limit, and that the same measure of a control is over twice that.
    #[track_caller]
    pub fn assert_separates(self, what: &str, error: f64, control_error: f64) {
        println!("{what}, its control: {control_error:.2e}");
        assert_within(what, error, self.value());
        assert!(
            control_error.abs() > 2.0 * self.value(),
            "{what}: the control is off by only {control_error:.3e}, so this test could hardly fail"
        );
    }
}

/// The picture that others should be like: one value for each pixel, in row-major order.
pub struct Reference {
    values: Vec<f64>,
    width: usize,
    /// The light that counts as black.
    black: f64,
}

impl Reference {
    #[track_caller]
    pub fn new(values: impl Into<Vec<f64>>, width: usize) -> Self {
        let values = values.into();
        Self::crop_of(&values.clone(), values, width)
    }

    /// A reference that is a crop of a larger picture, and may hold little of its light. `whole` is that picture at any
    /// size, and sets the black level.
    #[track_caller]
    pub fn crop_of(whole: &[f64], values: Vec<f64>, width: usize) -> Self {
        assert_eq!(values.len() % width, 0, "the reference is not {width} pixels wide");
        assert!(values.iter().all(|value| value.is_finite()), "the reference is not finite");
        let lit = whole.iter().filter(|&&value| value != 0.0).count();
        assert!(lit > 0, "the reference is black");
        let mean = whole.iter().map(|value| value.abs()).sum::<f64>() / lit as f64;
        Self { values, width, black: BLACK_LEVEL * mean }
    }

    /// The RMS error in the worst window, as a fraction of the light there. That light is the black level plus the
    /// reference's RMS, in the window or with its margin, whichever is more.
    #[track_caller]
    pub fn local_difference(&self, picture: &[f64]) -> f64 {
        assert_eq!(picture.len(), self.values.len(), "the pictures' sizes differ");
        assert!(picture.iter().all(|value| value.is_finite()), "the picture is not finite");
        let errors = Vec::from_iter(picture.iter().zip(&self.values).map(|(a, b)| a - b));
        let (width, height) = (self.width, self.values.len() / self.width);
        let starts = |length: usize| {
            let last = length.saturating_sub(WINDOW);
            (0..last).step_by(WINDOW / 2).chain([last])
        };
        let corners = starts(height).flat_map(|top| starts(width).map(move |left| (left, top)));
        max_of(corners.map(|(left, top)| {
            let window_rms = |values: &[f64], margin: usize| {
                let columns = left.saturating_sub(margin)..width.min(left + WINDOW + margin);
                let rows = top.saturating_sub(margin)..height.min(top + WINDOW + margin);
                rms(rows.flat_map(|row| &values[row * width..][columns.clone()]).copied())
            };
            let light = window_rms(&self.values, 0).max(window_rms(&self.values, MARGIN));
            window_rms(&errors, 0) / (light + self.black)
        }))
    }

    /// Asserts that `picture` is within `limit` of the reference, and that `control` misses by over twice that.
    /// The control is a picture in which the feature under test is broken or missing.
    #[track_caller]
    pub fn assert_matches(&self, what: &str, picture: &[f64], limit: Limit, control: &[f64]) {
        limit.assert_separates(
            what,
            self.local_difference(picture),
            self.local_difference(control),
        );
    }

    /// Asserts that `picture` matches once every picture is scaled down by `factor`. This holds where the light is, and
    /// not the detail. It also prints the difference at full size, for the known misses in `docs/checks.md`.
    #[track_caller]
    pub fn assert_matches_scaled_down(
        &self,
        factor: usize,
        what: &str,
        picture: &[f64],
        limit: Limit,
        control: &[f64],
    ) {
        println!("{what}, at full size: {:.2e}", self.local_difference(picture));
        let [reference, picture, control] = [&self.values, picture, control]
            .map(|values| box_downsample(values, self.width, factor));
        let small = Self::new(reference, self.width.div_ceil(factor));
        small.assert_matches(&format!("{what}, at 1/{factor} size"), &picture, limit, &control);
    }

    /// Asserts that the mean of `picture` is within `limit` of the reference's. A limit that allows for other edges would
    /// by itself pass a picture that is too bright all over.
    #[track_caller]
    pub fn assert_same_total(&self, what: &str, picture: &[f64], limit: Limit) {
        let [found, expected] =
            [picture, &self.values].map(|values| values.iter().sum::<f64>() / values.len() as f64);
        assert_within(
            &format!("{what}, its total light"),
            (found - expected) / expected.max(self.black),
            limit.value(),
        );
    }
}

/// Asserts that a scene's mean luminance is the same at each of these widths. The limit is a fourteenth of a stop, so
/// that a draft can be used to set the final picture's exposure.
#[track_caller]
pub fn assert_same_light_at_widths(settings: &str, widths: &[usize]) {
    let means = Vec::from_iter(widths.iter().map(|width| {
        let light =
            luminance(&render_light(&format!("{RAW_LIGHT} {settings} render.width={width}")));
        light.iter().sum::<f64>() / light.len() as f64
    }));
    assert_within(&format!("the light at widths of {widths:?}"), relative_spread(&means), 0.05);
}

/// A dim picture of 64 × 37 pixels, with one that is a hundred times as bright.
fn dim_picture_with_a_star() -> Vec<f64> {
    let mut values = vec![1.0; 64 * 37];
    values[0] = 100.0;
    values
}

#[test]
fn a_fault_in_a_dim_corner_is_measured_against_the_light_there() {
    let reference = dim_picture_with_a_star();
    let mut faulty = reference.clone();
    *faulty.last_mut().unwrap() = 0.0;
    // One pixel of the window's 64 is off by 1, which is an RMS of 1/8.
    let expected = 0.125 / (1.0 + BLACK_LEVEL * (1.0 + 99.0 / 2368.0));
    let measured = Reference::new(reference, 64).local_difference(&faulty);
    assert_within("the comparison itself", measured - expected, 1e-12);
}

#[test]
fn empty_sky_does_not_lower_the_black_level_and_a_stars_skirt_is_measured_against_the_star() {
    for width in [16, 160] {
        let mut star = vec![0.0; width * 8];
        star[8] = 1.0;
        let mut wider = star.clone();
        wider[7] = 0.08;
        // The first window's error is 0.01. With its margin it has 80 pixels, and one of them is the star.
        let expected = 0.01 / (80f64.sqrt().recip() + BLACK_LEVEL);
        let measured = Reference::new(star, width).local_difference(&wider);
        assert_within("the comparison itself", measured - expected, 1e-12);
    }
}

#[test]
#[should_panic = "is off by"]
fn a_picture_over_the_limit_fails_the_test() {
    let picture = |gain: f64| vec![gain; 64];
    Reference::new(picture(1.0), 8).assert_matches(
        "gray",
        &picture(1.03),
        Limit::Unseen,
        &picture(2.0),
    );
}

#[test]
#[should_panic = "could hardly fail"]
fn a_control_that_looks_like_the_reference_fails_the_test() {
    let picture = dim_picture_with_a_star();
    Reference::new(picture.clone(), 64).assert_matches("a copy", &picture, Limit::Unseen, &picture);
}
