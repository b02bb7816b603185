//! Four-vectors in ingoing Kerr–Schild coordinates, which are regular at the horizon and are what GRMHD
//! (general-relativistic magnetohydrodynamic) simulations use.
//!
//! The metric is g_μν = η_μν + 2H l_μ l_ν, where η is flat, H = r/ρ², and l = (1, 1, 0, −a sin²θ) is null. A *slice* is
//! a surface of constant Kerr–Schild time. `V` is one number, or one per SIMD lane (see [`crate::kernel`]). Units have
//! G = c = M = 1, a is the spin, and `v.add_scaled(w, s)` is v + s w.

use super::BlackHole;
use crate::kernel::{Bundle as _, Number, Vector};

/// Components along (t, r, θ, φ), contravariant unless said otherwise.
pub type FourVector<V> = Vector<V, 4>;

/// The Kerr–Schild metric at one point.
#[derive(Clone, Copy)]
pub struct KerrSchildMetric<V> {
    pub hole: BlackHole,
    pub r: V,
    pub sin_theta: V,
    pub cos_theta: V,
    /// ρ² = r² + a² cos²θ.
    pub rho_squared: V,
    /// 2H = 2r/ρ², the factor of the metric's non-flat term.
    pub two_h: V,
}

impl<V: Number> KerrSchildMetric<V> {
    #[inline(always)]
    pub fn new(hole: BlackHole, r: V, sin_theta: V, cos_theta: V) -> Self {
        let rho_squared = r * r + (cos_theta * hole.spin()).square();
        Self { hole, r, sin_theta, cos_theta, rho_squared, two_h: r * 2.0 / rho_squared }
    }

    /// Lowers a vector's index, which gives its covariant components.
    #[inline(always)]
    pub fn lower(&self, Vector([t, r, theta, phi]): FourVector<V>) -> FourVector<V> {
        let (a, sin_squared) = (self.hole.spin(), self.sin_theta.square());
        // 2H (l · v), the non-flat term's share.
        let null_term = (t + r - sin_squared * phi * a) * self.two_h;
        Vector([
            null_term - t,
            null_term + r - sin_squared * phi * a,
            self.rho_squared * theta,
            sin_squared * ((self.r.square() + a * a) * phi - (r + null_term) * a),
        ])
    }

    /// g_μν v^μ v^ν, which is negative for a timelike vector.
    #[inline(always)]
    pub fn norm_squared(&self, vector: FourVector<V>) -> V {
        self.lower(vector).dot(vector)
    }

    /// −dr/dτ of the normal observer, whose four-velocity is orthogonal to the slice.
    #[inline(always)]
    pub fn normal_infall_speed(&self) -> V {
        self.two_h / (self.two_h + 1.0).sqrt()
    }

    /// The four-velocity whose projection onto the slice has these components along r, θ and φ. Any three numbers give
    /// a valid one, so they can be interpolated.
    #[inline(always)]
    pub fn four_velocity(&self, Vector([r, theta, phi]): Vector<V>) -> FourVector<V> {
        let spatial = Vector([r.zero(), r, theta, phi]);
        let normal =
            Vector([(self.two_h + 1.0).sqrt(), -self.normal_infall_speed(), r.zero(), r.zero()]);
        spatial.add_scaled(normal, (self.norm_squared(spatial) + 1.0).sqrt())
    }

    /// The magnetic four-vector b^μ in gas with this `velocity`, given the three-vector field B^i of a simulation
    /// (Gammie et al. 2003, equations 16 and 17).
    #[inline(always)]
    pub fn comoving_field(
        &self,
        Vector([r, theta, phi]): Vector<V>,
        velocity: FourVector<V>,
    ) -> FourVector<V> {
        let spatial = Vector([r.zero(), r, theta, phi]);
        spatial.add_scaled(velocity, self.lower(velocity).dot(spatial)) * velocity[0].recip()
    }
}
