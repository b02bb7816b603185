//! The ray equations as James et al. 2015 give them (A.15): Hamilton's equations in Boyer–Lindquist coordinates, in the
//! paper's symbols.
//!
//! They are singular on the axis and at the horizon, and they divide by the energy. The scene setting
//! `tracer = "double-negative"`, named after the paper's studio, uses them as a reference that shares no equation of
//! motion with the [separated](super::separated) form that pictures normally use. Lengths are in units of the hole's
//! mass.

use super::Photon;
use super::rk45::OdeSystem;
use crate::kernel::Vector;

// The indices of the variables in a `State`.
pub const R: usize = 0;
pub const THETA: usize = 1;
pub const PHI: usize = 2;
pub const P_R: usize = 3;
pub const DELAY: usize = 5;

/// r, θ, φ, p_r, p_θ and the delay, which is −t. The momenta are divided by the energy.
pub type State = [f64; 6];

/// The equations of one ray, backward in the affine parameter ζ.
#[derive(Clone, Copy)]
pub struct Hamiltonian {
    /// The hole's spin.
    a: f64,
    /// The photon's L/E.
    b: f64,
}

impl Hamiltonian {
    /// The equations of a photon of positive energy, and its state at the camera.
    pub fn new(photon: &Photon) -> (Self, State) {
        // `camera.u` is the camera's 1/r, and `photon.momentum` is the angular momentum L about the axis.
        let (camera, energy) = (photon.at_camera, photon.energy);
        let p_r = photon.radial_momentum() / energy;
        (
            Self { a: photon.hole.spin(), b: photon.momentum / energy },
            [
                1.0 / camera.u,
                camera.sin_theta.atan2(camera.cos_theta),
                0.0,
                p_r,
                camera.p_theta / energy,
                0.0,
            ],
        )
    }

    /// The direction on the celestial sphere, from a state far enough out for the ray to be straight.
    pub fn sky_direction(&self, y: &State) -> [f64; 3] {
        let rate = self.derivative(y);
        let (sin, cos) = y[THETA].sin_cos();
        let (sin_phi, cos_phi) = y[PHI].sin_cos();
        let radial = rate[R];
        let polar = y[R] * rate[THETA];
        let azimuthal = y[R] * sin * rate[PHI];
        let cylindrical = radial * sin + polar * cos;
        Vector([
            cylindrical * cos_phi - azimuthal * sin_phi,
            cylindrical * sin_phi + azimuthal * cos_phi,
            radial * cos - polar * sin,
        ])
        .normalized()
        .0
    }
}

impl OdeSystem<f64, 6> for Hamiltonian {
    fn derivative(&self, y: &State) -> State {
        let Self { a, b } = *self;
        let [r, theta, _, p_r, p_theta, _] = *y;
        let (sin, cos) = theta.sin_cos();
        let rho2 = r * r + a * a * cos * cos;
        let delta = r * r - 2.0 * r + a * a;
        // The paper's P over Δ, and ℓ = b/sinθ.
        let p = (r * r + a * a - a * b) / delta;
        let ell = if b == 0.0 { 0.0 } else { b / sin };

        // The Hamiltonian. Its term (R + ΔΘ)/Δ, with the radial and polar potentials R and Θ, is Δp² − (ℓ − a sinθ)²,
        // in which the Carter constant q cancels.
        let h = (delta * (p_r * p_r - p * p) + p_theta * p_theta + (ell - a * sin).powi(2))
            / (2.0 * rho2);
        let dh_dr = (r - 1.0) * (p_r * p_r + p * p) - 2.0 * r * (p + h);
        let dh_dtheta = cos * (a * a * sin * (1.0 + 2.0 * h) - ell * ell / sin);
        let dh_db = a * (p - 1.0) + ell / sin;
        let dt = (r * r + a * a) * p + a * (b - a * sin * sin);
        [-delta * p_r, -p_theta, -dh_db, dh_dr, dh_dtheta, dt].map(|rate| rate / rho2)
    }
}
