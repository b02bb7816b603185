//! How a camera moves past the FIDO, and the aberration that follows.
//!
//! The FIDO is the observer who keeps r and θ fixed and has no angular momentum. Its axes are
//! (x, y, z) = (e_r, e_φ, −e_θ), and a camera's axes are the pure boost of these.

use nalgebra::{Matrix4, Vector3};

use crate::kerr::{BlackHole, Metric};

/// A direction on the camera's axes, where an unturned camera looks along −x.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OnCamera(pub Vector3<f64>);

/// A direction or a velocity on the FIDO's axes (e_r, e_φ, −e_θ).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OnFido(pub Vector3<f64>);

impl OnCamera {
    /// The angles θ and φ on the camera's local sky, in radians, with φ from 0 to 2π.
    pub fn local_sky(self) -> (f64, f64) {
        let n = self.0;
        (n.xy().norm().atan2(n.z), n.y.atan2(n.x).rem_euclid(std::f64::consts::TAU))
    }
}

impl OnFido {
    /// The vector with these components along r, θ and φ.
    pub fn from_spherical([r, theta, phi]: [f64; 3]) -> Self {
        Self(Vector3::new(r, phi, -theta))
    }

    /// The components along r, θ and φ.
    pub fn spherical(self) -> [f64; 3] {
        [self.0.x, -self.0.z, self.0.y]
    }
}

/// How a camera moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// With the FIDO, carried around by the dragging of space.
    Fido,
    /// At rest relative to the distant stars.
    Static,
    /// Toward +φ at the angular velocity of the circular orbit at its radius.
    Orbit,
    /// Dropped from rest at infinity.
    FreeFall,
    /// At this velocity relative to the FIDO.
    Velocity(OnFido),
    /// At this velocity relative to the observer of [`Self::FreeFall`], whose axes are the FIDO's boosted inward.
    Falling(OnFido),
}

impl Motion {
    /// Whether it is one that can be between the horizons. Its camera's azimuth is then the ingoing one.
    pub fn falls(self) -> bool {
        matches!(self, Self::FreeFall | Self::Falling(_))
    }

    /// Its velocity relative to that observer, if it [falls](Self::falls).
    pub(crate) fn relative_to_free_fall(self) -> Vector3<f64> {
        if let Self::Falling(own) = self { own.0 } else { Vector3::zeros() }
    }

    /// The velocity relative to the FIDO. It is not a possible one unless its length is under 1.
    pub(super) fn velocity(self, hole: BlackHole, r: f64, metric: &Metric) -> OnFido {
        let circling = |rate: f64| OnFido::from_spherical([0.0, 0.0, metric.speed_at(rate)]);
        match self {
            Self::Fido => OnFido(Vector3::zeros()),
            Self::Static => circling(0.0),
            Self::Orbit => circling(hole.angular_velocity(r)),
            Self::FreeFall => {
                OnFido::from_spherical([-hole.free_fall_rate(r) / metric.sigma, 0.0, 0.0])
            }
            Self::Velocity(velocity) => velocity,
            Self::Falling(OnFido(own)) => {
                // Velocities add as Einstein says. Inside the horizon there is no FIDO, and this is never used.
                let fall = hole.free_fall_rate(r) / metric.sigma;
                let slowing = (1.0 - fall * fall).max(0.0).sqrt();
                OnFido(
                    Vector3::new(own.x - fall, own.y * slowing, own.z * slowing)
                        / (1.0 - fall * own.x),
                )
            }
        }
    }
}

/// The pure boost that takes (energy, momentum) from a frame that moves at `v` to the one at rest.
pub(super) fn boost(v: Vector3<f64>) -> Matrix4<f64> {
    let gamma = 1.0 / (1.0 - v.norm_squared()).sqrt();
    Matrix4::from_fn(|row, col| match (row, col) {
        (0, 0) => gamma,
        (0, i) | (i, 0) => gamma * v[i - 1],
        (i, j) => f64::from(i == j) + gamma * gamma / (1.0 + gamma) * v[i - 1] * v[j - 1],
    })
}
