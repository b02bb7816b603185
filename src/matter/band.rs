//! The observing band: how matter that emits at one frequency, in physical units, is observed. Such matter has a
//! specific intensity in place of an RGB color.

use super::cgs::{LIGHT_SPEED, PARSEC, gravitational_radius};

/// The physical scale of the black hole, and the frequency and resolution at which a telescope observes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The hole's mass, in solar masses.
    pub mass: f64,
    /// The hole's distance, in parsecs.
    pub distance: f64,
    /// The observed frequency, in hertz.
    pub frequency: f64,
    /// The full width at half maximum of the telescope's beam (its point-spread function), in radians.
    pub beam: f64,
    /// The janskys per steradian in one unit of the intensity that rays accumulate. Each model of the matter chooses a
    /// unit that suits `f32`.
    pub(crate) intensity_unit: f64,
}

impl Band {
    /// The angle that one M, the gravitational radius GM/c², subtends on the observer's sky, in radians.
    pub fn angular_scale(&self) -> f64 {
        gravitational_radius(self.mass) / (self.distance * PARSEC)
    }

    /// The seconds in one M of time, GM/c³.
    pub fn time_scale(&self) -> f64 {
        gravitational_radius(self.mass) / LIGHT_SPEED
    }
}
