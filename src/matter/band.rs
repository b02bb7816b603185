//! Light that has an intensity at one frequency, and no color.

use super::cgs::{PARSEC, gravitational_radius};

/// How a source is observed by a radio telescope.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The hole's mass, in solar masses.
    pub mass: f64,
    /// Its distance, in parsecs.
    pub distance: f64,
    /// The observed frequency, in hertz.
    pub frequency: f64,
    /// The full width at half maximum of the telescope's beam, in radians.
    pub beam: f64,
    /// The janskys per steradian in one unit of the intensity that rays gather.
    pub(crate) intensity_unit: f64,
}

impl Band {
    /// The angle that one M spans on our sky, in radians.
    pub fn angular_scale(&self) -> f64 {
        gravitational_radius(self.mass) / (self.distance * PARSEC)
    }
}
