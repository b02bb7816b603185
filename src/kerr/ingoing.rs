//! Four-vectors in ingoing Kerr–Schild coordinates, which are regular at the horizon. Their components are along t, r, θ
//! and φ, as simulations have them.

use super::BlackHole;
use crate::lanes::{Bundle, Number, Vector};

pub type FourVector<V> = Vector<V, 4>;

/// The metric at a place.
#[derive(Clone, Copy)]
pub struct Ingoing<V> {
    pub hole: BlackHole,
    pub r: V,
    pub sin: V,
    pub cos: V,
    pub rho_squared: V,
    /// 2r/ρ², by which it is not flat.
    pub depth: V,
}

impl<V: Number> Ingoing<V> {
    #[inline(always)]
    pub fn new(hole: BlackHole, r: V, sin: V, cos: V) -> Self {
        let rho_squared = r * r + (cos * hole.spin()).square();
        Self { hole, r, sin, cos, rho_squared, depth: r * 2.0 / rho_squared }
    }

    /// A vector's covariant components.
    #[inline(always)]
    pub fn lower(&self, Vector([t, r, theta, phi]): FourVector<V>) -> FourVector<V> {
        let (a, sin_squared) = (self.hole.spin(), self.sin.square());
        let null = (t + r - sin_squared * phi * a) * self.depth;
        Vector([
            null - t,
            null + r - sin_squared * phi * a,
            self.rho_squared * theta,
            sin_squared * ((self.r.square() + a * a) * phi - (r + null) * a),
        ])
    }

    #[inline(always)]
    pub fn squared(&self, vector: FourVector<V>) -> V {
        self.lower(vector).dot(vector)
    }

    /// The speed dr/dτ at which the observer who is normal to the slices falls.
    #[inline(always)]
    pub fn normal_fall(&self) -> V {
        self.depth / (self.depth + 1.0).sqrt()
    }

    /// The four-velocity whose part within the slice is this. Any such part is possible.
    #[inline(always)]
    pub fn velocity(&self, Vector([r, theta, phi]): Vector<V>) -> FourVector<V> {
        let within = Vector([r.zero(), r, theta, phi]);
        let normal = Vector([(self.depth + 1.0).sqrt(), -self.normal_fall(), r.zero(), r.zero()]);
        within.plus(normal, (self.squared(within) + 1.0).sqrt())
    }

    /// The field that gas with a four-velocity feels, given the one within the slice (Gammie et al. 2003, 16 and 17).
    #[inline(always)]
    pub fn field(
        &self,
        Vector([r, theta, phi]): Vector<V>,
        velocity: FourVector<V>,
    ) -> FourVector<V> {
        let within = Vector([r.zero(), r, theta, phi]);
        within.plus(velocity, self.lower(velocity).dot(within)) * velocity[0].recip()
    }
}
