//! Four-vectors in ingoing Kerr–Schild coordinates, which are regular at the horizon. Their components are along t, r, θ
//! and φ, as simulations have them.

use super::BlackHole;
use crate::kernel::{Bundle, Number, Vector};

pub type FourVector<V> = Vector<V, 4>;

/// The metric at a place.
#[derive(Clone, Copy)]
pub struct KerrSchildMetric<V> {
    pub hole: BlackHole,
    pub r: V,
    pub sin_theta: V,
    pub cos_theta: V,
    pub rho_squared: V,
    /// 2r/ρ², by which it is not flat.
    pub two_h: V,
}

impl<V: Number> KerrSchildMetric<V> {
    #[inline(always)]
    pub fn new(hole: BlackHole, r: V, sin_theta: V, cos_theta: V) -> Self {
        let rho_squared = r * r + (cos_theta * hole.spin()).square();
        Self { hole, r, sin_theta, cos_theta, rho_squared, two_h: r * 2.0 / rho_squared }
    }

    /// A vector's covariant components.
    #[inline(always)]
    pub fn lower(&self, Vector([t, r, theta, phi]): FourVector<V>) -> FourVector<V> {
        let (a, sin_squared) = (self.hole.spin(), self.sin_theta.square());
        let null = (t + r - sin_squared * phi * a) * self.two_h;
        Vector([
            null - t,
            null + r - sin_squared * phi * a,
            self.rho_squared * theta,
            sin_squared * ((self.r.square() + a * a) * phi - (r + null) * a),
        ])
    }

    #[inline(always)]
    pub fn norm_squared(&self, vector: FourVector<V>) -> V {
        self.lower(vector).dot(vector)
    }

    /// The speed dr/dτ at which the observer who is normal to the slices falls.
    #[inline(always)]
    pub fn normal_infall_speed(&self) -> V {
        self.two_h / (self.two_h + 1.0).sqrt()
    }

    /// The four-velocity whose part within the slice is this. Any such part is possible.
    #[inline(always)]
    pub fn four_velocity(&self, Vector([r, theta, phi]): Vector<V>) -> FourVector<V> {
        let within = Vector([r.zero(), r, theta, phi]);
        let normal =
            Vector([(self.two_h + 1.0).sqrt(), -self.normal_infall_speed(), r.zero(), r.zero()]);
        within.add_scaled(normal, (self.norm_squared(within) + 1.0).sqrt())
    }

    /// The field that gas with a four-velocity feels, given the one within the slice (Gammie et al. 2003, 16 and 17).
    #[inline(always)]
    pub fn comoving_field(
        &self,
        Vector([r, theta, phi]): Vector<V>,
        velocity: FourVector<V>,
    ) -> FourVector<V> {
        let within = Vector([r.zero(), r, theta, phi]);
        within.add_scaled(velocity, self.lower(velocity).dot(within)) * velocity[0].recip()
    }
}
