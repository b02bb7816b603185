//! The Kerr spacetime: its metric, horizons and orbits, in units where G = c = M = 1.
//!
//! These are closed forms that know nothing of cameras, rays or files. Coordinates are Boyer–Lindquist unless they are
//! called *ingoing*: ingoing Kerr–Schild coordinates have the same r and θ, and a t and φ that are regular at the
//! horizon. The *FIDO* (fiducial observer) is the zero-angular-momentum observer, or ZAMO, at fixed r and θ. `V` is one
//! number, or one per SIMD lane.

mod kerr_schild;
mod metric;
mod orbits;

pub(crate) use kerr_schild::{FourVector, KerrSchildMetric};
pub use metric::Metric;
pub(crate) use orbits::GasFlow;

use crate::kernel::{Number, math};

/// A black hole of unit mass that spins about +z.
///
/// ```
/// let hole = kerr_render::kerr::BlackHole::new(0.6).expect("a spin between −1 and 1");
/// assert!((hole.outer_horizon() - 1.8).abs() < 1e-15);
/// assert!((hole.isco() - 3.8290694).abs() < 1e-7);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlackHole {
    /// The dimensionless spin.
    a: f64,
    /// √(1 − a²), half the distance between the horizons.
    half_horizon_gap: f64,
}

impl BlackHole {
    /// The hole with this spin, or `None` unless −1 < spin < 1.
    pub fn new(spin: f64) -> Option<Self> {
        (spin.abs() < 1.0)
            .then(|| Self { a: spin, half_horizon_gap: ((1.0 - spin) * (1.0 + spin)).sqrt() })
    }

    /// The spin a. It is negative when the hole turns toward −φ.
    pub fn spin(self) -> f64 {
        self.a
    }

    /// The radius r₊ of the event horizon.
    pub fn outer_horizon(self) -> f64 {
        1.0 + self.half_horizon_gap
    }

    /// The radius r₋ of the Cauchy horizon.
    pub fn inner_horizon(self) -> f64 {
        self.a * self.a / self.outer_horizon()
    }

    /// The outer radius of the ergosphere, inside which nothing can stand still, at the polar angle `theta` in radians.
    pub fn ergosphere(self, theta: f64) -> f64 {
        1.0 + (1.0 - (self.a * theta.cos()).powi(2)).sqrt()
    }

    /// Δ/r² at u = 1/r, where Δ = r² − 2r + a². It is 0 on each horizon and 1 at infinity.
    #[inline(always)]
    pub(crate) fn scaled_delta<V: Number>(self, u: V) -> V {
        (u * self.outer_horizon() - 1.0) * (u * self.inner_horizon() - 1.0)
    }

    /// Ingoing minus Boyer–Lindquist azimuth at u = 1/r, in radians. It vanishes at infinity, and diverges at a
    /// horizon.
    #[inline(always)]
    pub(crate) fn ingoing_azimuth_offset<V: Number>(self, u: V) -> V {
        let ratio = (u * self.outer_horizon() - 1.0) / (u * self.inner_horizon() - 1.0);
        math::ln(ratio.abs()) * (0.5 * self.a / self.half_horizon_gap)
    }

    /// Ingoing minus Boyer–Lindquist time at u = 1/r. It tends to 2 ln r far away, and diverges at a horizon.
    #[inline(always)]
    pub(crate) fn ingoing_time_offset<V: Number>(self, u: V) -> V {
        let (r, outer, inner) = (u.recip(), self.outer_horizon(), self.inner_horizon());
        let (ln_to_outer, ln_to_inner) = (math::ln((r - outer).abs()), math::ln((r - inner).abs()));
        (ln_to_outer * outer - ln_to_inner * inner) * (1.0 / self.half_horizon_gap)
    }
}
