//! A scene file's `[[object]]`: planets and stars.
//!
//! Each is a sphere in Boyer–Lindquist r, θ and φ taken as spherical coordinates, and is at rest or goes rigidly around
//! the spin axis. The tracer records each ray's closest approach to it, hit or miss. From that, `beam_section` finds
//! how much of the ray's footprint the sphere covers, so objects are antialiased with no extra rays. `star` and
//! `planet` shade that part, and `dispatch` runs them.

mod beam_section;
mod dispatch;
mod planet;
mod shader;
mod star;

use std::path::PathBuf;

use nalgebra::Vector3;

use crate::angle::Degrees;
use crate::color::Linear;
use crate::kerr::BlackHole;
pub(crate) use beam_section::{BeamSection, SphereHit};
pub(crate) use dispatch::ObjectShaders;
pub(super) use planet::DiskLight;

/// A planet or a star.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// The radial coordinate of the center, in units of the hole's mass M.
    pub r: f64,
    /// The center's angle from the spin axis.
    pub theta: Degrees,
    /// The center's azimuth at time 0.
    pub phi: Degrees,
    /// The sphere's radius, in M.
    pub radius: f64,
    /// Whether the object moves toward +φ at the rate of the circular orbit at its `r`. Otherwise it is at rest.
    pub orbits: bool,
    /// A factor on the object's radiance.
    pub brightness: f64,
    /// Whether it is a star or a planet.
    pub body: Body,
}

/// The kind of an object, with its settings.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// A limb-darkened blackbody of this temperature, in kelvin.
    Star(f64),
    /// A diffuse sphere that the accretion disk lights.
    Planet(Planet),
}

/// How a planet looks.
#[derive(Clone, Debug, PartialEq)]
pub struct Planet {
    /// The albedo of the ground, in linear RGB.
    pub color: Linear,
    /// An equirectangular map that multiplies the albedo: the scene file's key that names it, and its path.
    pub texture: Option<(&'static str, PathBuf)>,
    /// The planet's rotation about its own axis, toward +φ.
    pub yaw: Degrees,
    /// Roughly the fraction of the ground that clouds cover.
    pub clouds: f64,
    /// The seed of the clouds' noise.
    pub seed: u32,
    /// The atmosphere's scale height, in the planet's radii. 0 means none.
    pub atmosphere: f64,
    /// The color of the light that the atmosphere scatters.
    pub atmosphere_color: Linear,
}

impl Object {
    /// The most objects that a scene may have.
    pub const MAX_COUNT: usize = 100;

    /// The object's angular velocity dφ/dt about the hole, in radians per M.
    pub fn rate(&self, hole: BlackHole) -> f64 {
        if self.orbits { hole.angular_velocity(self.r) } else { 0.0 }
    }

    /// The center's azimuth at a Boyer–Lindquist time.
    pub(crate) fn azimuth(&self, hole: BlackHole, time: f64) -> Degrees {
        Degrees(self.phi.0 + (self.rate(hole) * time).to_degrees())
    }

    /// The center's Cartesian position at a Boyer–Lindquist time, with r, θ and φ taken as spherical coordinates.
    pub fn center(&self, hole: BlackHole, time: f64) -> Vector3<f64> {
        crate::angle::direction(self.theta, self.azimuth(hole, time)) * self.r
    }

    /// (dτ/dt)² at the center. The motion is slower than light, and so possible, only if this is positive.
    pub(crate) fn proper_time_rate_squared(&self, hole: BlackHole) -> f64 {
        let metric = hole.metric(self.r, self.theta.radians());
        // `alpha` is the lapse, and the speed is relative to the zero-angular-momentum observer.
        metric.alpha.powi(2) * (1.0 - metric.speed_at(self.rate(hole)).powi(2))
    }

    /// The radius of the sphere that bounds all of the object's light, atmosphere included, in the object's radii.
    pub(crate) fn bounding_scale(&self) -> f64 {
        match &self.body {
            Body::Star(_) => 1.0,
            // The cutoff is in scale heights.
            Body::Planet(planet) => 1.0 + planet::ATMOSPHERE_CUTOFF * planet.atmosphere,
        }
    }

    /// The object's rotation about its own axis.
    pub(crate) fn yaw(&self) -> Degrees {
        if let Body::Planet(planet) = &self.body { planet.yaw } else { Degrees(0.0) }
    }

    /// A planet's map: the scene key that names it, and its file.
    pub(super) fn texture(&self) -> Option<&(&'static str, PathBuf)> {
        if let Body::Planet(planet) = &self.body { planet.texture.as_ref() } else { None }
    }
}
