//! The comparison of pictures. It is local, so that a fault in one part is not averaged away, and relative to the light
//! around each place, so that a bright part does not hide a fault in a dim one.
//!
//! Every comparison also takes a control: the same picture with the tested feature broken, which must fail.

use crate::support::{assert_within, max_of, rms};

/// The side of the square over which pixels are compared. Squares overlap by half.
const WINDOW: usize = 8;

/// Light under this fraction of the picture's mean is as good as black on a screen, so errors there are measured
/// against that level.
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
}

impl Limit {
    pub fn value(self) -> f64 {
        match self {
            Self::Rounding => 1e-4,
            Self::OneCode => 8e-3,
            Self::Unseen => 0.02,
            Self::SideBySide => 0.1,
            Self::SameLook => 0.25,
        }
    }
}

/// The picture that others should be like: one value for each pixel, in row-major order.
pub struct Reference {
    values: Vec<f64>,
    width: usize,
}

impl Reference {
    #[track_caller]
    pub fn new(values: impl Into<Vec<f64>>, width: usize) -> Self {
        let values = values.into();
        assert_eq!(values.len() % width, 0, "the reference is not {width} pixels wide");
        assert!(values.iter().all(|value| value.is_finite()), "the reference is not finite");
        assert!(values.iter().any(|&value| value != 0.0), "the reference is black");
        Self { values, width }
    }

    /// The RMS error in the worst window, as a fraction of the reference's RMS there plus the black level.
    #[track_caller]
    pub fn local_difference(&self, picture: &[f64]) -> f64 {
        assert_eq!(picture.len(), self.values.len(), "the pictures' sizes differ");
        assert!(picture.iter().all(|value| value.is_finite()), "the picture is not finite");
        let mean = self.values.iter().map(|value| value.abs()).sum::<f64>() / picture.len() as f64;
        max_of(self.windows().map(|pixels| {
            let error = rms(pixels.iter().map(|&pixel| picture[pixel] - self.values[pixel]));
            error / (rms(pixels.iter().map(|&pixel| self.values[pixel])) + BLACK_LEVEL * mean)
        }))
    }

    /// Asserts that `picture` is within `limit` of the reference, and that `control` misses by over twice that.
    /// The control is a picture in which the feature under test is broken or missing.
    #[track_caller]
    pub fn assert_matches(&self, what: &str, picture: &[f64], limit: Limit, control: &[f64]) {
        let control_error = self.local_difference(control);
        println!("{what}, its control: {control_error:.2e}");
        assert_within(what, self.local_difference(picture), limit.value());
        assert!(
            control_error > 2.0 * limit.value(),
            "{what}: the control is off by only {control_error:.3e}, so this test could hardly fail"
        );
    }

    /// The indices of the pixels in each window.
    fn windows(&self) -> impl Iterator<Item = Vec<usize>> {
        let (width, height) = (self.width, self.values.len() / self.width);
        let spans = |length: usize| {
            let last = length.saturating_sub(WINDOW);
            let starts = (0..last).step_by(WINDOW / 2).chain([last]);
            starts.map(move |start| start..length.min(start + WINDOW))
        };
        spans(height).flat_map(move |rows| {
            spans(width).map(move |columns| {
                rows.clone().flat_map(|y| columns.clone().map(move |x| y * width + x)).collect()
            })
        })
    }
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
#[should_panic = "could hardly fail"]
fn a_control_that_looks_like_the_reference_fails_the_test() {
    let picture = dim_picture_with_a_star();
    Reference::new(picture.clone(), 64).assert_matches("a copy", &picture, Limit::Unseen, &picture);
}
