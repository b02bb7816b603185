//! A ray as moving gas sees it, and how the gas's axes lie on a distant sky.
//!
//! Walker and Penrose's constant κ is the same all along a ray, for any direction that is carried with it. So polarized
//! light is kept on axes that κ fixes, and nothing is integrated to carry them.

use crate::geodesic::{Photon, Piece};
use crate::kerr::{BlackHole, FourVector, Ingoing};
use crate::lanes::{Bundle, Number, Vector};

/// A piece is taken to be at least this far from the axis, as a sine.
const OFF_AXIS: f64 = 1e-4;

/// A ray in the frame of gas that has an axis: its magnetic field, or a disk's normal.
pub struct Aspect<V> {
    /// The frequency ratio g, seen over emitted.
    pub shift: V,
    /// Of the angle between the light and that axis.
    pub cos: V,
    pub sin: V,
    /// Q and U of light with an intensity of 1, whose electric vector is across that axis.
    pub across: Vector<V, 2>,
    /// The phase of κ for that light.
    pub constant: Vector<V, 2>,
}

/// The middle of a piece of a ray.
pub struct Incidence<V> {
    pub place: Ingoing<V>,
    /// The photon's momentum, with its index down and up.
    lowered: FourVector<V>,
    pub momentum: FourVector<V>,
}

impl<V: Number> Incidence<V> {
    /// A piece that is beyond the `farthest` radius is taken to be there.
    #[inline(always)]
    pub fn of(piece: &Piece<V>, hole: BlackHole, farthest: f64) -> Self {
        let u = piece.u.at_least(1.0 / farthest);
        let place = Ingoing::new(hole, u.recip(), piece.sin().at_least(OFF_AXIS), piece.cos);
        Self::new(place, u, [piece.energy, piece.momentum], [piece.du, piece.d_cos])
    }

    /// A photon that goes through the equatorial plane at u = 1/r, with these rates of u and of cosθ in backward Mino time.
    #[inline(always)]
    pub fn in_plane(photon: &Photon<V>, u: V, du: V, d_cos: V) -> Self {
        let place = Ingoing::new(photon.hole, u.recip(), u.one(), u.zero());
        Self::new(place, u, [photon.energy, photon.momentum], [du, d_cos])
    }

    #[inline(always)]
    fn new(place: Ingoing<V>, u: V, [energy, momentum]: [V; 2], [du, d_cos]: [V; 2]) -> Self {
        let (Ingoing { hole, r, sin, rho_squared, .. }, a) = (place, place.hole.spin());
        let (polar, around) = (d_cos / sin, momentum / sin - energy * sin * a);
        let (rising, p) = (r * r * du, (r * r + a * a) * energy - momentum * a);
        // These are the same, since P² − (dr/ds)² = KΔ. Each is free of cancellation where it is used.
        let w = V::select(
            rising.above(0.0),
            (p + rising) / (hole.scaled_delta(u) * r * r),
            (polar.square() + around.square()) / (p - rising),
        );
        let scaled =
            Vector([rho_squared * energy + r * w * 2.0, rising, polar, around / sin + w * a]);
        Self {
            place,
            lowered: Vector([-energy, w - energy, polar, momentum]),
            momentum: scaled * rho_squared.recip(),
        }
    }

    /// The frequency ratio g for gas with this four-velocity.
    #[inline(always)]
    pub fn shift(&self, velocity: FourVector<V>) -> V {
        (-self.lowered.dot(velocity)).recip()
    }

    /// The `axis` is a vector of any length in the gas's own space.
    #[inline(always)]
    pub fn seen_by(&self, velocity: FourVector<V>, axis: FourVector<V>) -> Aspect<V> {
        let axis = axis * self.place.squared(axis).at_least(1e-36).sqrt().recip();
        let shift = self.shift(velocity);
        let cos = (self.lowered.dot(axis) * shift).within(-1.0, 1.0);
        let Vector([x, y]) = self.walker_penrose(axis.plus(velocity, cos)).unit();
        Aspect {
            shift,
            cos,
            sin: (-cos.square() + 1.0).sqrt(),
            across: Vector([y * y - x * x, x * y * 2.0]),
            constant: Vector([-y, x]),
        }
    }

    /// κ for a direction that is orthogonal to the ray (Walker and Penrose 1970).
    #[inline(always)]
    fn walker_penrose(&self, Vector([t, r, theta, phi]): FourVector<V>) -> Vector<V, 2> {
        let (place, k, a) = (&self.place, self.momentum, self.place.hole.spin());
        let real = k[0] * r - k[1] * t + place.sin.square() * (k[1] * phi - k[3] * r) * a;
        let imaginary = (place.r.square() + a * a) * (k[3] * theta - k[2] * phi)
            - ((k[0] + k[1]) * theta - k[2] * (t + r)) * a;
        Vector([real, -imaginary * place.sin]).complex_times(Vector([place.r, place.cos * -a]))
    }
}

/// The complex factor that takes Q + iU from a ray's own axes to those of a distant camera, whose north is the spin axis.
#[inline(always)]
pub fn to_screen<V: Number>(photon: &Photon<V>) -> Vector<V, 2> {
    let (at, a) = (photon.arrival, photon.hole.spin());
    let turn = Vector([at.p_theta, at.ell - a * at.sin]).unit();
    turn.complex_times(turn)
}
