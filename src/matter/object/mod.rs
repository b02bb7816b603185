//! `[[object]]`: planets and stars.
//!
//! Each is a ball in r, θ and φ taken as spherical coordinates, which goes around the axis as a whole. The tracer finds
//! where a ray passes it, hit or miss. So a beam knows just how much of itself is on the ball, and needs no more rays.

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
    /// The radius of its center.
    pub r: f64,
    /// The angle of its center from the axis.
    pub theta: Degrees,
    /// Its azimuth at time 0.
    pub phi: Degrees,
    /// Its size, in M.
    pub radius: f64,
    /// Whether it goes toward +φ at the rate of the circular orbit at its `r`, and is not at rest.
    pub orbits: bool,
    /// A factor on its light.
    pub brightness: f64,
    /// What it is.
    pub body: Body,
}

/// What an object is.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// A blackbody of this temperature in kelvin, which is darker toward its limb.
    Star(f64),
    /// Something that the disk shines on.
    Planet(Planet),
}

/// How a planet looks.
#[derive(Clone, Debug, PartialEq)]
pub struct Planet {
    /// The part of the light that its ground gives back.
    pub color: Linear,
    /// A map of that, and the scene key that names it.
    pub texture: Option<(&'static str, PathBuf)>,
    /// How far it is turned toward +φ, about its own axis.
    pub yaw: Degrees,
    /// About the part of it that is under clouds.
    pub clouds: f64,
    /// Which clouds those are.
    pub seed: u32,
    /// The scale height of its air, over its radius.
    pub atmosphere: f64,
    /// The color of that air.
    pub atmosphere_color: Linear,
}

impl Object {
    /// The most that a scene may have.
    pub const MAX_COUNT: usize = 100;

    /// Its angular velocity.
    pub fn rate(&self, hole: BlackHole) -> f64 {
        if self.orbits { hole.angular_velocity(self.r) } else { 0.0 }
    }

    /// Its center's azimuth at a Boyer–Lindquist time.
    pub(crate) fn azimuth(&self, hole: BlackHole, time: f64) -> Degrees {
        Degrees(self.phi.0 + (self.rate(hole) * time).to_degrees())
    }

    /// Its center at a Boyer–Lindquist time.
    pub fn center(&self, hole: BlackHole, time: f64) -> Vector3<f64> {
        crate::angle::direction(self.theta, self.azimuth(hole, time)) * self.r
    }

    /// The square of its center's proper time in a unit of Boyer–Lindquist time. Nothing can move so unless it is positive.
    pub(crate) fn proper_time_rate_squared(&self, hole: BlackHole) -> f64 {
        let metric = hole.metric(self.r, self.theta.radians());
        metric.alpha.powi(2) * (1.0 - metric.speed_at(self.rate(hole)).powi(2))
    }

    /// How far from its center any of its light is, in its radii.
    pub(crate) fn bounding_scale(&self) -> f64 {
        match &self.body {
            Body::Star(_) => 1.0,
            Body::Planet(planet) => 1.0 + planet::ATMOSPHERE_CUTOFF * planet.atmosphere,
        }
    }

    /// How far it is turned about its own axis.
    pub(crate) fn yaw(&self) -> Degrees {
        if let Body::Planet(planet) = &self.body { planet.yaw } else { Degrees(0.0) }
    }

    pub(super) fn texture(&self) -> Option<&(&'static str, PathBuf)> {
        if let Body::Planet(planet) = &self.body { planet.texture.as_ref() } else { None }
    }
}
