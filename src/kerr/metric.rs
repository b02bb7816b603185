//! The Kerr metric in Boyer–Lindquist coordinates, split into space and time as the FIDO sees it.
//!
//! The FIDO (fiducial observer) is the zero-angular-momentum observer, or ZAMO, at fixed r and θ. Units have
//! G = c = M = 1, and a is the spin. `V` is one number, or one per SIMD lane (see [`crate::kernel`]).

use super::BlackHole;
use crate::kernel::Number;

/// The metric functions at one point, in the symbols of James et al. 2015 (A.1, A.2).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metric {
    /// ρ = √(r² + a² cos²θ).
    pub rho: f64,
    /// Δ = r² − 2r + a², which is negative between the horizons.
    pub delta: f64,
    /// Σ = √((r² + a²)² − a² Δ sin²θ).
    pub sigma: f64,
    /// The lapse α = ρ √Δ / Σ. It is NaN between the horizons, where there is no FIDO.
    pub alpha: f64,
    /// The frame-dragging angular velocity ω = 2ar/Σ², at which the FIDO circles the axis.
    pub omega: f64,
    /// The cylindrical radius ϖ = Σ sinθ / ρ: the circumference of a circle about the axis, over 2π.
    pub varpi: f64,
}

impl BlackHole {
    /// The metric at radius `r` and the polar angle `theta`, in radians.
    pub fn metric(self, r: f64, theta: f64) -> Metric {
        let a = self.a;
        let (sin, cos) = theta.sin_cos();
        let rho = r.hypot(a * cos);
        let delta = (r - self.outer_horizon()) * (r - self.inner_horizon());
        let sigma = self.sigma_squared(r, delta, sin * sin).sqrt();
        Metric {
            rho,
            delta,
            sigma,
            alpha: rho * delta.sqrt() / sigma,
            omega: 2.0 * a * r / (sigma * sigma),
            varpi: sigma * sin / rho,
        }
    }

    /// The inverse metric's components −g^tt, −g^tφ and g^φφ, each times ρ²Δ.
    #[inline(always)]
    pub(crate) fn scaled_inverse_metric<V: Number>(self, r: V, delta: V, sin_squared: V) -> [V; 3] {
        let a = self.a;
        [self.sigma_squared(r, delta, sin_squared), r * (2.0 * a), delta / sin_squared - a * a]
    }

    #[inline(always)]
    fn sigma_squared<V: Number>(self, r: V, delta: V, sin_squared: V) -> V {
        (r * r + self.a * self.a).square() - delta * sin_squared * (self.a * self.a)
    }
}

impl Metric {
    /// The factors that convert a momentum's components along r, θ and φ in the FIDO's orthonormal frame to Δp_r, p_θ
    /// and L/sinθ, where L = p_φ (James et al. 2015, A.11).
    pub(crate) fn scale_factors(&self) -> [f64; 3] {
        [self.rho * self.delta.sqrt(), self.rho, self.sigma / self.rho]
    }

    /// The speed, relative to the FIDO, of a body that circles the axis at this angular velocity.
    pub fn speed_at(&self, angular_velocity: f64) -> f64 {
        self.varpi / self.alpha * (angular_velocity - self.omega)
    }
}
