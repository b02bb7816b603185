//! `model = "gaussian"`: the flow of the Event Horizon Telescope's code comparison (Gold et al. 2020, ApJ 897, 148).

use super::power_law::{PowerLaw, PowerLawCoefficients};
use super::step_control::{PlasmaStepControl, STEPS_PER_OPTICAL_DEPTH};
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle, Real, Vector};
use crate::kerr::BlackHole;
use crate::matter::{Medium, MediumSample, Radiance};

/// Nothing of it is left beyond this many of its radii, or of its scale heights.
pub const CUTOFF_SIGMAS: f64 = 6.5;
const STEP_CONTROL: PlasmaStepControl =
    PlasmaStepControl { per_ln_r: 16.0, per_ln_gap: 8.0, per_radian: 14.0, min_gap: 1e-5 };
/// The pieces of a ray to a scale height.
const STEPS_PER_SCALE_HEIGHT: f64 = 3.3;

/// A cloud around the hole, with no magnetic field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian {
    /// Its light.
    pub light: PowerLaw,
    /// The standard deviation of its density in radius, in M.
    pub radius: f64,
    /// The flattening h.
    pub flattening: f64,
    /// The rotation l₀.
    pub rotation: f64,
}

pub struct GaussianMedium {
    pub plasma: Gaussian,
    pub hole: BlackHole,
    pub coefficients: PowerLawCoefficients,
}

impl GaussianMedium {
    /// 1/g for gas with u_μ ∝ (−1, 0, 0, l), and whether any gas can move so.
    #[inline(always)]
    fn redshift<V: Real>(
        &self,
        piece: &RaySegment<V>,
        r: V,
        sin_squared: V,
        rho_squared: V,
    ) -> (V, V::Mask) {
        let cylinder = r * sin_squared.sqrt();
        let l = cylinder * cylinder.sqrt() * self.plasma.rotation / (cylinder + 1.0);
        let delta = self.hole.scaled_delta(piece.u) * r * r;
        let [tt, t_phi, phi_phi] = self.hole.scaled_inverse_metric(r, delta, sin_squared);
        let time = tt - t_phi * l;
        let around = t_phi + phi_phi * l;
        let norm = (time - around * l) * rho_squared * delta;
        let redshift = (piece.energy * time - piece.angular_momentum * around) / norm.sqrt();
        (redshift, norm.above(0.0) & delta.above(0.0))
    }
}

impl Medium for GaussianMedium {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &RaySegment<V>, _: V::Mask) -> MediumSample<V> {
        let plasma = &self.plasma;
        let zero = piece.length.zero();
        let u = piece.u.at_least(0.5 / (CUTOFF_SIGMAS * plasma.radius));
        let cos = piece.cos_theta;
        let r = u.recip();
        let height = cos * plasma.flattening;
        let rho_squared = r * r + (cos * self.hole.spin()).square();
        let (redshift, possible) =
            self.redshift(piece, r, (-cos * cos + 1.0).at_least(1e-7), rho_squared);
        let gap = -u * self.hole.outer_horizon() + 1.0;
        let present = possible
            & redshift.above(0.0)
            & r.below(CUTOFF_SIGMAS * plasma.radius)
            & gap.above(STEP_CONTROL.min_gap);

        let ln_density = ((r * (1.0 / plasma.radius)).square() + height * height) * -0.5;
        let [glow, dimming] = self
            .coefficients
            .emission_and_absorption(ln_density, redshift)
            .scaled(rho_squared)
            .if_else(present, [zero; 2]);

        let (course, rising) =
            (STEP_CONTROL.step_rate(piece, r, gap.abs()), piece.polar_rate() * plasma.flattening);
        let rate = Vector([course, rising * STEPS_PER_SCALE_HEIGHT]).length()
            + dimming * STEPS_PER_OPTICAL_DEPTH;
        MediumSample {
            source: Radiance { color: Vector::filled(zero), intensity: glow, opacity: dimming }
                .scaled(piece.length),
            step_size: STEP_CONTROL.step_size(piece, [rate, gap], CUTOFF_SIGMAS * plasma.radius),
            clearance: (height.abs() - CUTOFF_SIGMAS) / rising.at_least(1e-20),
            rejected_length: zero,
        }
    }
}
