//! DN's ray equations as the paper gives them (A.15), in Boyer–Lindquist coordinates.
//!
//! They are singular on the axis and at the horizon, and they divide by the energy. They serve as
//! a reference that shares no equation of motion with the separated form.

use super::Photon;
use super::rk45::OdeSystem;

/// The places of the variables in a state, where p_θ follows p_r. `DELAY` is minus the time.
pub const R: usize = 0;
pub const THETA: usize = 1;
pub const PHI: usize = 2;
pub const P_R: usize = 3;
pub const DELAY: usize = 5;

pub type State = [f64; 6];

/// The equations of one ray, backward in the paper's ζ.
#[derive(Clone, Copy)]
pub struct Hamiltonian {
    a: f64,
    b: f64,
}

impl Hamiltonian {
    /// The equations of a photon of positive energy, and its state at the camera.
    pub fn new(photon: &Photon) -> (Self, State) {
        let (at, energy) = (photon.at_camera, photon.energy);
        let p_r = photon.radial_momentum() / energy;
        (
            Self { a: photon.hole.spin(), b: photon.momentum / energy },
            [1.0 / at.u, at.sin_theta.atan2(at.cos_theta), 0.0, p_r, at.p_theta / energy, 0.0],
        )
    }

    /// The direction on the celestial sphere, from a state far enough out for the ray to be straight.
    pub fn sky_direction(&self, y: &State) -> [f64; 3] {
        let slope = self.derivative(y);
        let (sin, cos) = y[THETA].sin_cos();
        let (sin_phi, cos_phi) = y[PHI].sin_cos();
        let radial = slope[R];
        let polar = y[R] * slope[THETA];
        let around = y[R] * sin * slope[PHI];
        let level = radial * sin + polar * cos;
        crate::kernel::Vector([
            level * cos_phi - around * sin_phi,
            level * sin_phi + around * cos_phi,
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
        let p = (r * r + a * a - a * b) / delta;
        let ell = if b == 0.0 { 0.0 } else { b / sin };

        // (R + ΔΘ)/Δ = Δp² − (ℓ − a sinθ)², in which q cancels.
        let h = (delta * (p_r * p_r - p * p) + p_theta * p_theta + (ell - a * sin).powi(2))
            / (2.0 * rho2);
        let dh_dr = (r - 1.0) * (p_r * p_r + p * p) - 2.0 * r * (p + h);
        let dh_dtheta = cos * (a * a * sin * (1.0 + 2.0 * h) - ell * ell / sin);
        let dh_db = a * (p - 1.0) + ell / sin;
        let dt = (r * r + a * a) * p + a * (b - a * sin * sin);
        [-delta * p_r, -p_theta, -dh_db, dh_dr, dh_dtheta, dt].map(|rate| rate / rho2)
    }
}
