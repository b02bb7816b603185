//! How a camera moves relative to the FIDO, and the Lorentz boost that gives its aberration and Doppler shift.
//!
//! The FIDO (fiducial observer) is the zero-angular-momentum observer, or ZAMO, at fixed r and θ. Its tetrad's axes are
//! (x, y, z) = (e_r, e_φ, −e_θ), and a camera's axes are the pure boost of these. Speeds are in units of c.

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
    /// With the FIDO (the zero-angular-momentum observer), carried around by frame dragging.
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
    /// Whether this is a fall, which may be between the horizons. The camera's azimuth is then the ingoing Kerr–Schild
    /// one.
    pub fn falls(self) -> bool {
        matches!(self, Self::FreeFall | Self::Falling(_))
    }

    /// The velocity relative to the observer of [`Self::FreeFall`]. It is zero for any motion but [`Self::Falling`].
    pub(crate) fn relative_to_free_fall(self) -> Vector3<f64> {
        if let Self::Falling(relative) = self { relative.0 } else { Vector3::zeros() }
    }

    /// The velocity relative to the FIDO at radius `r`. It is physically possible only if its length is under 1.
    ///
    /// `metric.speed_at` converts an angular velocity dφ/dt to a speed relative to the FIDO. `free_fall_rate` is
    /// √(2r (r² + a²)) for the spin a, which over the metric's Σ is the speed of a fall from rest at infinity.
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
            Self::Falling(OnFido(relative)) => {
                // The relativistic addition of velocities. Inside the horizon there is no FIDO, and the result is
                // unused.
                let fall_speed = hole.free_fall_rate(r) / metric.sigma;
                let inverse_gamma = (1.0 - fall_speed * fall_speed).max(0.0).sqrt();
                OnFido(
                    Vector3::new(
                        relative.x - fall_speed,
                        relative.y * inverse_gamma,
                        relative.z * inverse_gamma,
                    ) / (1.0 - fall_speed * relative.x),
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
