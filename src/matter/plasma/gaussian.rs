//! `model = "gaussian"`: the flow of the Event Horizon Telescope's code comparison (Gold et al. 2020, ApJ 897, 148).

use super::pace::{PER_DEPTH, Pacing};
use super::power_law::{PowerLaw, Shining};
use crate::geodesic::Piece;
use crate::kerr::BlackHole;
use crate::lanes::{Bundle, Real, Vector};
use crate::matter::{Glow, Medium, Sample};

/// Nothing of it is left beyond this many of its radii, or of its scale heights.
pub const EDGE: f64 = 6.5;
const PACING: Pacing =
    Pacing { per_ln_r: 16.0, per_ln_gap: 8.0, per_radian: 14.0, least_gap: 1e-5 };
/// The pieces of a ray to a scale height.
const PER_HEIGHT: f64 = 3.3;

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
    pub shining: Shining,
}

impl GaussianMedium {
    /// 1/g for gas with u_μ ∝ (−1, 0, 0, l), and whether any gas can move so.
    #[inline(always)]
    fn redshift<V: Real>(
        &self,
        piece: &Piece<V>,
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
        let redshift = (piece.energy * time - piece.momentum * around) / norm.sqrt();
        (redshift, norm.above(0.0) & delta.above(0.0))
    }
}

impl Medium for GaussianMedium {
    #[inline(always)]
    fn sample<V: Real>(&self, piece: &Piece<V>, _: V::Mask) -> Sample<V> {
        let plasma = &self.plasma;
        let zero = piece.length.zero();
        let u = piece.u.at_least(0.5 / (EDGE * plasma.radius));
        let cos = piece.cos;
        let r = u.recip();
        let height = cos * plasma.flattening;
        let rho_squared = r * r + (cos * self.hole.spin()).square();
        let (redshift, possible) =
            self.redshift(piece, r, (-cos * cos + 1.0).at_least(1e-7), rho_squared);
        let gap = -u * self.hole.outer_horizon() + 1.0;
        let present = possible
            & redshift.above(0.0)
            & r.below(EDGE * plasma.radius)
            & gap.above(PACING.least_gap);

        let ln_density = ((r * (1.0 / plasma.radius)).square() + height * height) * -0.5;
        let [glow, dimming] =
            self.shining.rates(ln_density, redshift).times(rho_squared).or_else(present, [zero; 2]);

        let (course, rising) =
            (PACING.rate(piece, r, gap.abs()), piece.rising() * plasma.flattening);
        let rate = Vector([course, rising * PER_HEIGHT]).length() + dimming * PER_DEPTH;
        Sample {
            source: Glow { color: Vector::filled(zero), intensity: glow, cover: dimming }
                .times(piece.length),
            pace: PACING.pace(piece, [rate, gap], EDGE * plasma.radius),
            clearance: (height.abs() - EDGE) / rising.at_least(1e-20),
            overshoot: zero,
        }
    }
}
