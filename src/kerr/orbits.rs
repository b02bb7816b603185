//! Closed forms for circular orbits, radial free fall, the Page–Thorne flux, and the flow of a thin disk's gas.
//!
//! Orbits in the equatorial plane run toward +φ, so a negative spin makes them retrograde. The FIDO is the
//! zero-angular-momentum observer (ZAMO), and the metric's symbols are those of [`Metric`](super::Metric). `V` is one
//! number, or one per SIMD lane (see [`crate::kernel`]). Units have G = c = M = 1, a is the spin, and `scaled_delta` is
//! Δ/r² as a function of u = 1/r.

use std::f64::consts::PI;

use super::{BlackHole, FourVector};
use crate::kernel::math::bisect;
use crate::kernel::{Number, Vector};

impl BlackHole {
    /// The radius of the innermost stable circular orbit, or ISCO (Bardeen, Press and Teukolsky 1972, 2.21).
    pub fn isco(self) -> f64 {
        let a = self.a;
        let z1 = 1.0 + (1.0 - a * a).cbrt() * ((1.0 + a).cbrt() + (1.0 - a).cbrt());
        let z2 = (3.0 * a * a + z1 * z1).sqrt();
        3.0 + z2 - ((3.0 - z1).max(0.0) * (3.0 + z1 + 2.0 * z2)).sqrt().copysign(a)
    }

    /// The radii r1 and r2 of the circular photon orbits toward +φ and toward −φ (James et al. 2015, A.6).
    pub fn photon_orbits(self) -> [f64; 2] {
        [-self.a, self.a].map(|a| 2.0 + 2.0 * (2.0 / 3.0 * a.acos()).cos())
    }

    /// The edges of the photon shell at the polar angle `theta` in radians: the radii between which bound photon orbits
    /// pass through that angle. The first is the edge that meets the equatorial orbit toward +φ.
    pub fn photon_shell(self, theta: f64) -> [f64; 2] {
        // On an edge the radial potential has R = R′ = 0 and the polar one Θ = 0, so 2rΔ − (r − 1) ρ² = ∓2ar √Δ sinθ.
        [self.a, -self.a].map(|a| {
            bisect(self.outer_horizon(), 4.0, |r| {
                let m = self.metric(r, theta);
                2.0 * r * (m.delta + a * m.delta.sqrt() * theta.sin().abs())
                    < (r - 1.0) * m.rho.powi(2)
            })
        })
    }

    /// −ρ² dr/dτ for a body that is dropped from rest at infinity. It is Σ √(1 − α²), in a form
    /// that holds inside the horizon too.
    pub(crate) fn free_fall_rate(self, r: f64) -> f64 {
        (2.0 * r * (r * r + self.a * self.a)).sqrt()
    }

    /// The angular velocity Ω = dφ/dt of the circular orbit at radius `r`.
    pub fn angular_velocity(self, r: f64) -> f64 {
        self.keplerian_angular_velocity(r)
    }

    /// [`Self::angular_velocity`], for any `V`.
    #[inline(always)]
    pub(crate) fn keplerian_angular_velocity<V: Number>(self, r: V) -> V {
        (r * r.sqrt() + self.a).recip()
    }

    /// The period of the circular orbit at radius `r`, on a distant clock.
    pub fn orbital_period(self, r: f64) -> f64 {
        2.0 * PI / self.angular_velocity(r)
    }

    /// The speed of the circular orbit at radius `r`, relative to the FIDO.
    pub fn orbital_speed(self, r: f64) -> f64 {
        self.keplerian_speed(r)
    }

    /// [`Self::orbital_speed`], for any `V` (Bardeen et al. 1972, 3.10).
    #[inline(always)]
    fn keplerian_speed<V: Number>(self, r: V) -> V {
        let numerator = r * r - r.sqrt() * (2.0 * self.a) + self.a * self.a;
        numerator * self.keplerian_angular_velocity(r) / (r * self.scaled_delta(r.recip()).sqrt())
    }

    /// The period of the circular orbit at radius `r`, in the orbiting body's proper time.
    pub fn proper_period(self, r: f64) -> f64 {
        let proper_time_rate =
            self.metric(r, PI / 2.0).alpha * (1.0 - self.orbital_speed(r).powi(2)).sqrt();
        self.orbital_period(r) * proper_time_rate
    }

    /// The energy and angular momentum, per unit mass, of the circular orbit at radius `r`.
    pub fn circular_orbit(self, r: f64) -> (f64, f64) {
        let (e, x) = self.orbit_constants(1.0 / r);
        (e, x + self.a * e)
    }

    /// The energy e, and x = l − ae for the angular momentum l, per unit mass, of the circular orbit at u = 1/r
    /// (Bardeen et al. 1972, 2.12, 2.13).
    #[inline(always)]
    fn orbit_constants<V: Number>(self, u: V) -> (V, V) {
        let sqrt_u = u.sqrt();
        let spin_term = u * sqrt_u * self.a;
        let norm = (spin_term * 2.0 - u * 3.0 + 1.0).sqrt().recip();
        ((spin_term - u * 2.0 + 1.0) * norm, (sqrt_u.recip() - self.a) * norm)
    }

    /// The flux from one face of a thin disk at radius `r`, for an accretion rate of 1 (Page and
    /// Thorne 1974, 15n). It is 0 inside the ISCO.
    pub fn page_thorne_flux(self, r: f64) -> f64 {
        self.page_thorne_profile()(r)
    }

    /// [`Self::page_thorne_flux`] as a function of r, with the work that all radii share done once.
    pub(crate) fn page_thorne_profile(self) -> impl Fn(f64) -> f64 {
        let (a, x0) = (self.a, self.isco().sqrt());
        // The roots of x³ − 3x + 2a. The paper's coefficient (xᵢ − a)²/xᵢ is 0/0 without spin,
        // and equals xᵢ (xᵢ² − 1)²/4.
        let roots = [-1.0, 1.0, 3.0].map(|k| 2.0 * ((a.acos() + k * PI) / 3.0).cos());
        move |r| {
            let x = r.sqrt();
            if x <= x0 {
                return 0.0;
            }
            let logarithms: f64 = roots
                .iter()
                .map(|xi| xi * (xi * xi - 1.0) / 4.0 * ((x - xi) / (x0 - xi)).ln())
                .sum();
            let bracket = x - x0 - 1.5 * a * (x / x0).ln() - logarithms;
            (3.0 / (8.0 * PI) * bracket / (r * r * (x * r - 3.0 * x + 2.0 * a))).max(0.0)
        }
    }
}

/// The motion of disk gas: circular outside the ISCO, and inside it a plunge with the ISCO's energy
/// and angular momentum (Cunningham 1975).
#[derive(Clone, Copy, Debug)]
pub(crate) struct GasFlow {
    hole: BlackHole,
    isco: f64,
    /// The ISCO's radius to the power 1.5.
    isco_three_halves: f64,
}

impl GasFlow {
    pub fn new(hole: BlackHole) -> Self {
        let isco = hole.isco();
        Self { hole, isco, isco_three_halves: isco * isco.sqrt() }
    }

    /// The radius of the circular orbit with which a pattern in the gas at `r`, its turbulence or texture, is carried
    /// around. Inside the ISCO that is the ISCO, chosen for looks: the plunge's true rate would wind any pattern up.
    #[inline(always)]
    fn pattern_radius<V: Number>(self, r: V) -> V {
        r.at_least(self.isco)
    }

    /// The angular velocity Ω = dφ/dt of a pattern in the gas at `r`. Inside the ISCO it is the ISCO's.
    #[inline(always)]
    pub fn angular_velocity<V: Number>(self, r: V) -> V {
        self.hole.keplerian_angular_velocity(self.pattern_radius(r))
    }

    /// [`Self::angular_velocity`], for a caller that already has r^1.5.
    #[inline(always)]
    pub fn angular_velocity_from_r_three_halves<V: Number>(self, r_three_halves: V) -> V {
        (r_three_halves.at_least(self.isco_three_halves) + self.hole.a).recip()
    }

    /// The orbital speed at `r` relative to the FIDO. Inside the ISCO it is the ISCO's.
    #[inline(always)]
    pub fn speed<V: Number>(self, r: V) -> V {
        self.hole.keplerian_speed(self.pattern_radius(r))
    }

    /// Whether the gas at `r` is on a circular orbit.
    #[inline(always)]
    pub fn is_circular<V: Number>(self, r: V) -> V::Mask {
        r.above(self.isco)
    }

    /// The shear rate −d ln Ω/d ln r of [`Self::angular_velocity`]. It is 0 inside the ISCO.
    #[inline(always)]
    pub fn shear<V: Number>(self, r: V) -> V {
        (self.angular_velocity(r) * (-1.5 * self.hole.a) + 1.5).zero_unless(self.is_circular(r))
    }

    /// The time in which a pattern in the gas at `r` goes once around, on a distant clock.
    pub fn period(self, r: f64) -> f64 {
        self.hole.orbital_period(self.pattern_radius(r))
    }

    /// The gas's energy e, its x = l − ae, and its infall speed −dr/dτ, at u = 1/r.
    #[inline(always)]
    fn constants<V: Number>(self, u: V) -> [V; 3] {
        let (e, x) = self.hole.orbit_constants(u.at_most(1.0 / self.isco));
        let plunge_depth = (u * self.isco - 1.0).at_least(0.0);
        [e, x, plunge_depth * plunge_depth.sqrt() * (2.0 / (3.0 * self.isco)).sqrt()]
    }

    /// The gas's four-velocity in the equatorial plane at u = 1/r, in ingoing Kerr–Schild coordinates.
    #[inline(always)]
    pub fn four_velocity<V: Number>(self, u: V) -> FourVector<V> {
        let ([e, x, infall], a, uu) = (self.constants(u), self.hole.a, u * u);
        // (P + r² dr/dτ)/Δ, with P = e r² − ax, in a form that is regular at the horizon.
        let drag = (x * x * uu + 1.0) / (e - x * uu * a + infall);
        Vector([e + u * drag * 2.0, -infall, u.zero(), (x + drag * a) * uu])
    }

    /// The frequency ratio g, seen over emitted, for gas in the equatorial plane at u = 1/r.
    ///
    /// The photon has an energy of 1 at the camera. `energy` and `momentum` are its constants E and L, and `du` is its
    /// du/ds at the gas, where s is Mino time (ds = dλ/ρ² for the affine parameter λ), counted from the camera
    /// backward.
    #[inline(always)]
    pub fn shift<V: Number>(self, energy: V, momentum: V, u: V, du: V) -> V {
        let a = self.hole.a;
        let [e, x, infall] = self.constants(u);
        let photon_x = momentum - energy * a;
        let uu = u * u;
        let radial = (e - x * uu * a) * (energy - photon_x * uu * a) + du * infall;
        let scaled_delta = self.hole.scaled_delta(u);
        scaled_delta / (radial - scaled_delta * uu * photon_x * x)
    }
}
