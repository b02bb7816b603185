//! `model = "gaussian"`: the analytic flow of the Event Horizon Telescope's code comparison (Gold et al. 2020, ApJ 897,
//! 148), as an unpolarized medium.
//!
//! With R = r sinθ, its density and its velocity are
//!
//! ```text
//! N = exp(−½ [(r/radius)² + (h cosθ)²])        u_μ ∝ (−1, 0, 0, l),   l = l₀ R^1.5/(1 + R)
//! ```
//!
//! A segment is one step of the march, and its `u` is 1/r. A *rate* is per unit of Mino time (the ray's parameter), and
//! the *gap* is 1 − r₊/r, the relative distance from the horizon. In this [compute-kernel](crate::kernel) code, the
//! type `V` is one float per SIMD lane.

use super::power_law::{PowerLaw, PowerLawCoefficients};
use super::step_control::{PlasmaStepControl, STEPS_PER_OPTICAL_DEPTH};
use crate::geodesic::RaySegment;
use crate::kernel::{Bundle as _, Real, Vector};
use crate::kerr::BlackHole;
use crate::matter::{Medium, MediumSample, Radiance};

/// The density is cut off at this many standard deviations, in radius and in height.
pub const CUTOFF_SIGMAS: f64 = 6.5;
const STEP_CONTROL: PlasmaStepControl =
    PlasmaStepControl { per_ln_r: 16.0, per_ln_gap: 8.0, per_radian: 14.0, min_gap: 1e-5 };
/// The ray-marching steps per scale height.
const STEPS_PER_SCALE_HEIGHT: f64 = 3.3;

/// The settings of a Gaussian cloud around the hole, with no magnetic field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian {
    /// The emission and absorption where the density is greatest.
    pub light: PowerLaw,
    /// The standard deviation of the density in radius, in units of the hole's mass M.
    pub radius: f64,
    /// The flattening h: one over the standard deviation of the density in cosθ.
    pub flattening: f64,
    /// The rotation l₀, which scales the specific angular momentum.
    pub rotation: f64,
}

/// A Gaussian cloud at the observed frequency.
pub struct GaussianMedium {
    pub plasma: Gaussian,
    pub hole: BlackHole,
    pub coefficients: PowerLawCoefficients,
}

impl GaussianMedium {
    /// Returns 1/g, the emitted over the observed frequency, and whether the gas's velocity is timelike there.
    #[inline(always)]
    fn redshift<V: Real>(
        &self,
        segment: &RaySegment<V>,
        r: V,
        sin_squared: V,
        rho_squared: V,
    ) -> (V, V::Mask) {
        let cylindrical_r = r * sin_squared.sqrt();
        let l = cylindrical_r * cylindrical_r.sqrt() * self.plasma.rotation / (cylindrical_r + 1.0);
        let delta = self.hole.scaled_delta(segment.u) * r * r;
        // −g^tt, −g^tφ and g^φφ, each times ρ²Δ, where Δ = r² − 2r + a².
        let [tt, t_phi, phi_phi] = self.hole.scaled_inverse_metric(r, delta, sin_squared);
        // The contravariant u^t and u^φ, up to a common factor.
        let time_part = tt - t_phi * l;
        let phi_part = t_phi + phi_phi * l;
        let norm = (time_part - phi_part * l) * rho_squared * delta;
        let redshift =
            (segment.energy * time_part - segment.angular_momentum * phi_part) / norm.sqrt();
        (redshift, norm.above(0.0) & delta.above(0.0))
    }
}

impl Medium for GaussianMedium {
    #[inline(always)]
    fn sample<V: Real>(&self, segment: &RaySegment<V>, _: V::Mask) -> MediumSample<V> {
        let plasma = &self.plasma;
        let zero = segment.length.zero();
        let u = segment.u.at_least(0.5 / (CUTOFF_SIGMAS * plasma.radius));
        let cos = segment.cos_theta;
        let r = u.recip();
        let height = cos * plasma.flattening;
        let rho_squared = r * r + (cos * self.hole.spin()).square();
        let (redshift, is_timelike) =
            self.redshift(segment, r, (-cos * cos + 1.0).at_least(1e-7), rho_squared);
        let gap = -u * self.hole.outer_horizon() + 1.0;
        let has_gas = is_timelike
            & redshift.above(0.0)
            & r.below(CUTOFF_SIGMAS * plasma.radius)
            & gap.above(STEP_CONTROL.min_gap);

        let ln_density = ((r * (1.0 / plasma.radius)).square() + height * height) * -0.5;
        let [emission, absorption] = self
            .coefficients
            .emission_and_absorption(ln_density, redshift)
            .scaled(rho_squared)
            .if_else(has_gas, [zero; 2]);

        // The steps that the ray's own geometry needs, and the scale heights that it crosses. `polar_rate` is about the
        // rate of cosθ.
        let (geodesic_rate, vertical_rate) = (
            STEP_CONTROL.step_rate(segment, r, gap.abs()),
            segment.polar_rate() * plasma.flattening,
        );
        let rate = Vector([geodesic_rate, vertical_rate * STEPS_PER_SCALE_HEIGHT]).length()
            + absorption * STEPS_PER_OPTICAL_DEPTH;
        MediumSample {
            // The emission at the observed frequency, with the optical depth as the opacity.
            source: Radiance {
                color: Vector::filled(zero),
                intensity: emission,
                opacity: absorption,
            }
            .scaled(segment.length),
            step_size: STEP_CONTROL.step_size(segment, [rate, gap], CUTOFF_SIGMAS * plasma.radius),
            // The Mino time to reach the gas, for empty-space skipping.
            clearance: (height.abs() - CUTOFF_SIGMAS) / vertical_rate.at_least(1e-20),
            rejected_length: zero,
        }
    }
}
