//! A ray as moving gas sees it, and how the gas's axes lie on a distant sky.
//!
//! Walker and Penrose's constant κ is the same all along a ray, for any direction that is carried with it. So polarized
//! light is kept on axes that κ fixes, and nothing is integrated to carry them.

use crate::geodesic::{Photon, RaySegment};
use crate::kernel::{Bundle, Number, Vector};
use crate::kerr::{BlackHole, FourVector, KerrSchildMetric};

/// A piece is taken to be at least this far from the axis, as a sine.
const MIN_SIN_THETA: f64 = 1e-4;

/// A ray in the frame of gas that has an axis: its magnetic field, or a disk's normal.
pub struct FluidFrameRay<V> {
    /// The frequency ratio g, seen over emitted.
    pub shift: V,
    /// Of the angle between the light and that axis.
    pub cos: V,
    pub sin: V,
    /// Q and U of light with an intensity of 1, whose electric vector is across that axis.
    pub unit_qu: Vector<V, 2>,
    /// The phase of κ for that light.
    pub kappa_phase: Vector<V, 2>,
}

/// The middle of a piece of a ray.
pub struct PhotonEvent<V> {
    pub metric: KerrSchildMetric<V>,
    /// The photon's momentum, with its index down and up.
    covariant_momentum: FourVector<V>,
    pub momentum: FourVector<V>,
}

impl<V: Number> PhotonEvent<V> {
    /// A piece that is beyond the `farthest` radius is taken to be there.
    #[inline(always)]
    pub fn at_segment(piece: &RaySegment<V>, hole: BlackHole, farthest: f64) -> Self {
        let u = piece.u.at_least(1.0 / farthest);
        let place = KerrSchildMetric::new(
            hole,
            u.recip(),
            piece.sin_theta().at_least(MIN_SIN_THETA),
            piece.cos_theta,
        );
        Self::new(place, u, [piece.energy, piece.angular_momentum], [piece.du, piece.d_cos_theta])
    }

    /// A photon that goes through the equatorial plane at u = 1/r, with these rates of u and of cosθ in backward Mino time.
    #[inline(always)]
    pub fn in_equatorial_plane(photon: &Photon<V>, u: V, du: V, d_cos: V) -> Self {
        let place = KerrSchildMetric::new(photon.hole, u.recip(), u.one(), u.zero());
        Self::new(place, u, [photon.energy, photon.momentum], [du, d_cos])
    }

    #[inline(always)]
    fn new(
        metric: KerrSchildMetric<V>,
        u: V,
        [energy, momentum]: [V; 2],
        [du, d_cos]: [V; 2],
    ) -> Self {
        let (KerrSchildMetric { hole, r, sin_theta, rho_squared, .. }, a) =
            (metric, metric.hole.spin());
        let (polar, around) = (d_cos / sin_theta, momentum / sin_theta - energy * sin_theta * a);
        let (rising, p) = (r * r * du, (r * r + a * a) * energy - momentum * a);
        // These are the same, since P² − (dr/ds)² = KΔ. Each is free of cancellation where it is used.
        let w = V::select(
            rising.above(0.0),
            (p + rising) / (hole.scaled_delta(u) * r * r),
            (polar.square() + around.square()) / (p - rising),
        );
        let scaled =
            Vector([rho_squared * energy + r * w * 2.0, rising, polar, around / sin_theta + w * a]);
        Self {
            metric,
            covariant_momentum: Vector([-energy, w - energy, polar, momentum]),
            momentum: scaled * rho_squared.recip(),
        }
    }

    /// The frequency ratio g for gas with this four-velocity.
    #[inline(always)]
    pub fn shift(&self, velocity: FourVector<V>) -> V {
        (-self.covariant_momentum.dot(velocity)).recip()
    }

    /// The `axis` is a vector of any length in the gas's own space.
    #[inline(always)]
    pub fn in_fluid_frame(&self, velocity: FourVector<V>, axis: FourVector<V>) -> FluidFrameRay<V> {
        let axis = axis * self.metric.norm_squared(axis).at_least(1e-36).sqrt().recip();
        let shift = self.shift(velocity);
        let cos = (self.covariant_momentum.dot(axis) * shift).clamped(-1.0, 1.0);
        let Vector([x, y]) = self.walker_penrose(axis.add_scaled(velocity, cos)).normalized();
        FluidFrameRay {
            shift,
            cos,
            sin: (-cos.square() + 1.0).sqrt(),
            unit_qu: Vector([y * y - x * x, x * y * 2.0]),
            kappa_phase: Vector([-y, x]),
        }
    }

    /// κ for a direction that is orthogonal to the ray (Walker and Penrose 1970).
    #[inline(always)]
    fn walker_penrose(&self, Vector([t, r, theta, phi]): FourVector<V>) -> Vector<V, 2> {
        let (place, k, a) = (&self.metric, self.momentum, self.metric.hole.spin());
        let real = k[0] * r - k[1] * t + place.sin_theta.square() * (k[1] * phi - k[3] * r) * a;
        let imaginary = (place.r.square() + a * a) * (k[3] * theta - k[2] * phi)
            - ((k[0] + k[1]) * theta - k[2] * (t + r)) * a;
        Vector([real, -imaginary * place.sin_theta])
            .complex_mul(Vector([place.r, place.cos_theta * -a]))
    }
}

/// The complex factor that takes Q + iU from a ray's own axes to those of a distant camera, whose north is the spin axis.
#[inline(always)]
pub fn qu_rotation_to_screen<V: Number>(photon: &Photon<V>) -> Vector<V, 2> {
    let (at, a) = (photon.at_camera, photon.hole.spin());
    let turn = Vector([at.p_theta, at.ell - a * at.sin_theta]).normalized();
    turn.complex_mul(turn)
}
