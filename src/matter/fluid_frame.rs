//! A photon as moving gas sees it: its frequency shift, its angle to the magnetic field, and its plane of polarization.
//!
//! In Kerr spacetime, the complex constant κ of Walker and Penrose (1970) is conserved along a ray, for any vector that
//! is parallel transported with it. So Stokes Q and U are kept in *the ray's basis*, which the phase of κ defines, and
//! no transport equation is integrated. One rotation at the camera takes them to the screen's basis.
//!
//! Four-vectors have ingoing Kerr–Schild components (t, r, θ, φ), and a `Vector<V, 2>` is a complex number. A segment
//! is one ray-marching step, and gives u = 1/r and cosθ at its midpoint. Their rates, `du` and `d_cos_theta`, are per
//! unit of Mino time s, counted backward from the camera. The hole's spin is a, and ρ² = r² + a² cos²θ. In this
//! [compute-kernel](crate::kernel) code, the type `V` is one float per SIMD lane.

use crate::geodesic::{Photon, RaySegment};
use crate::kernel::{Bundle as _, Number, Vector};
use crate::kerr::{BlackHole, FourVector, KerrSchildMetric};

/// A segment's sinθ is raised to at least this, since the coordinates are singular on the axis.
const MIN_SIN_THETA: f64 = 1e-4;

/// A photon in the rest frame of gas that has a preferred axis: its magnetic field, or a disk's normal.
pub struct FluidFrameRay<V> {
    /// The frequency shift g, observed over emitted.
    pub shift: V,
    /// The cosine of the angle between the photon and the axis.
    pub cos: V,
    /// The sine of that angle.
    pub sin: V,
    /// Q and U, in the ray's basis, of light of unit intensity that is fully polarized perpendicular to the axis.
    pub unit_qu: Vector<V, 2>,
    /// κ/|κ| for that direction of polarization.
    pub kappa_phase: Vector<V, 2>,
}

/// A point on a ray, with the photon's four-momentum there. The photon's energy is 1 at the camera.
pub struct PhotonEvent<V> {
    /// The point's r and θ, and the metric there.
    pub metric: KerrSchildMetric<V>,
    /// k_μ.
    covariant_momentum: FourVector<V>,
    /// k^μ.
    pub momentum: FourVector<V>,
}

impl<V: Number> PhotonEvent<V> {
    /// The event at a segment's midpoint. A radius beyond `max_radius` is clamped to it.
    #[inline(always)]
    pub fn at_segment(segment: &RaySegment<V>, hole: BlackHole, max_radius: f64) -> Self {
        let u = segment.u.at_least(1.0 / max_radius);
        let metric = KerrSchildMetric::new(
            hole,
            u.recip(),
            segment.sin_theta().at_least(MIN_SIN_THETA),
            segment.cos_theta,
        );
        Self::new(
            metric,
            u,
            [segment.energy, segment.angular_momentum],
            [segment.du, segment.d_cos_theta],
        )
    }

    /// The event at which a photon crosses the equatorial plane at u = 1/r, with these rates of u and of cosθ.
    #[inline(always)]
    pub fn in_equatorial_plane(photon: &Photon<V>, u: V, du: V, d_cos_theta: V) -> Self {
        let metric = KerrSchildMetric::new(photon.hole, u.recip(), u.one(), u.zero());
        // The photon's `momentum` is its angular momentum L.
        Self::new(metric, u, [photon.energy, photon.momentum], [du, d_cos_theta])
    }

    /// Builds the four-momentum from the constants of motion E and L, and from the rates of u = 1/r and of cosθ.
    #[inline(always)]
    fn new(
        metric: KerrSchildMetric<V>,
        u: V,
        [energy, angular_momentum]: [V; 2],
        [du, d_cos_theta]: [V; 2],
    ) -> Self {
        let (KerrSchildMetric { hole, r, sin_theta, rho_squared, .. }, a) =
            (metric, metric.hole.spin());
        let k_theta = d_cos_theta / sin_theta;
        let azimuthal = angular_momentum / sin_theta - energy * sin_theta * a;
        let (radial, p) = (r * r * du, (r * r + a * a) * energy - angular_momentum * a);
        // w is k_r + E. Its two forms are equal, since P² − (dr/ds)² = KΔ, where K is the sum of squares in the second.
        // Each is free of cancellation where it is used. `radial` is −dr/ds, and `scaled_delta` is Δ/r².
        let w = V::select(
            radial.above(0.0),
            (p + radial) / (hole.scaled_delta(u) * r * r),
            (k_theta.square() + azimuthal.square()) / (p - radial),
        );
        let times_rho_squared = Vector([
            rho_squared * energy + r * w * 2.0,
            radial,
            k_theta,
            azimuthal / sin_theta + w * a,
        ]);
        Self {
            metric,
            covariant_momentum: Vector([-energy, w - energy, k_theta, angular_momentum]),
            momentum: times_rho_squared * rho_squared.recip(),
        }
    }

    /// The frequency shift g, observed over emitted, for gas with this four-velocity.
    #[inline(always)]
    pub fn shift(&self, velocity: FourVector<V>) -> V {
        (-self.covariant_momentum.dot(velocity)).recip()
    }

    /// The photon as gas with a four-velocity sees it. The `axis` must be orthogonal to that velocity, and may have any
    /// length.
    #[inline(always)]
    pub fn in_fluid_frame(&self, velocity: FourVector<V>, axis: FourVector<V>) -> FluidFrameRay<V> {
        let axis = axis * self.metric.norm_squared(axis).at_least(1e-36).sqrt().recip();
        let shift = self.shift(velocity);
        let cos = (self.covariant_momentum.dot(axis) * shift).clamped(-1.0, 1.0);
        // Adding a multiple of the velocity makes the axis orthogonal to the photon, as κ requires.
        let Vector([x, y]) = self.walker_penrose(axis.add_scaled(velocity, cos)).normalized();
        FluidFrameRay {
            shift,
            cos,
            sin: (-cos.square() + 1.0).sqrt(),
            unit_qu: Vector([y * y - x * x, x * y * 2.0]),
            kappa_phase: Vector([-y, x]),
        }
    }

    /// The Walker–Penrose constant κ of a vector that is orthogonal to the photon's momentum.
    #[inline(always)]
    fn walker_penrose(&self, Vector([t, r, theta, phi]): FourVector<V>) -> Vector<V, 2> {
        let (metric, k, a) = (&self.metric, self.momentum, self.metric.hole.spin());
        let real = k[0] * r - k[1] * t + metric.sin_theta.square() * (k[1] * phi - k[3] * r) * a;
        let imaginary = (metric.r.square() + a * a) * (k[3] * theta - k[2] * phi)
            - ((k[0] + k[1]) * theta - k[2] * (t + r)) * a;
        Vector([real, -imaginary * metric.sin_theta])
            .complex_mul(Vector([metric.r, metric.cos_theta * -a]))
    }
}

/// The unit complex factor that takes Q + iU from the ray's basis to that of a distant camera, whose north is the spin
/// axis.
#[inline(always)]
pub fn qu_rotation_to_screen<V: Number>(photon: &Photon<V>) -> Vector<V, 2> {
    let (at_camera, a) = (photon.at_camera, photon.hole.spin());
    // The photon's position on the screen, from its p_θ and `ell` = L/sinθ at the camera, gives the angle between the
    // bases.
    let rotation =
        Vector([at_camera.p_theta, at_camera.ell - a * at_camera.sin_theta]).normalized();
    // Q + iU turns by twice the angle between the bases.
    rotation.complex_mul(rotation)
}
