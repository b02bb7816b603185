//! The null geodesic equations in separated, second-order form: the equations that pictures are traced with.
//!
//! They are equivalent to those of James et al. 2015. The parameter is backward Mino time s, the radius is u = 1/r, and
//! the angles are a unit vector n with cosθ = n_z and a *twist* ψ about the axis. E, L and Q are the [`Photon`]'s
//! energy, axial angular momentum and Carter constant, a is the hole's spin, J = Q + L², K = Q + (L − aE)² and p = E +
//! a (aE − L) u². With ′ for d/ds:
//!
//! ```text
//! u″ = (a²E² − J) u + 3K u² − 2a²Q u³
//! n″ = −(J + 2a²E² n_z²) n + a²E² n_z ẑ
//! ψ′ = aE − aK u²/(p + σu′)
//! ```
//!
//! They are polynomials but for one division, and are regular on the axis and at infinity.
//!
//! Boyer–Lindquist φ and t diverge at a horizon. So each *leg* of a ray, between radial turning points, is followed in
//! the Kerr coordinates that are regular at the horizon that it could reach: outgoing ones while it runs inward
//! (σ = 1), and ingoing ones while it runs outward (σ = −1). `docs/physics.md` derives this.
//! The hole's `ingoing_azimuth_offset` and `ingoing_time_offset` are the ingoing φ and t less Boyer–Lindquist's.
//!
//! The *delay* is the time from a point of the ray to the camera. Its rate has a term E/u², which diverges at infinity
//! and so is integrated by parts. `V` is one number, or one per SIMD lane (see [`crate::kernel`]).

use super::Photon;
use super::rk45::{OdeSystem, RkStep};
use crate::kernel::{Number, Vector, math};
use crate::kerr::BlackHole;

// The indices of the variables in a state: u and n, and then their derivatives in s.
pub const U: usize = 0;
pub const N_X: usize = 1;
pub const N_Y: usize = 2;
pub const N_Z: usize = 3;
pub const DU: usize = 4;
pub const DN_X: usize = 5;
pub const DN_Y: usize = 6;
pub const DN_Z: usize = 7;
/// The twist ψ. The azimuth in the leg's coordinates is the azimuth of n plus ψ.
pub const TWIST: usize = 8;
/// The regular part of the delay, which [`Chart::delay`] completes. Only a state of [`STATE_WITH_DELAY`] variables has
/// it.
pub const DELAY: usize = 9;

/// The variables that the step-size control sees. As n turns, its error and that of n′ are at right angles and in
/// proportion, so n′ can stand for both.
pub const ERROR_CONTROLLED: [usize; 6] = [U, DU, DN_X, DN_Y, DN_Z, TWIST];

/// The length of a state that has no [`DELAY`].
pub const STATE_WITHOUT_DELAY: usize = 9;
/// The length of a state that has a [`DELAY`].
pub const STATE_WITH_DELAY: usize = 10;

/// An integrator step of these equations. The variables before [`DU`], which are u and n, are its positions: those
/// whose derivatives are also in the state.
pub type RayStep<V, const N: usize> = RkStep<V, N, DU>;

/// 1/r at r = 4, which bounds the photon shell for any spin. For a camera deeper than that, a ray that is not from the
/// sky may have almost no energy E.
pub const PHOTON_SHELL_U: f64 = 0.25;

/// The initial values of a ray's azimuth, in radians, and of its delay, at the camera.
#[derive(Clone, Copy, Default)]
pub struct StartOffsets {
    pub azimuth: f64,
    pub delay: f64,
}

/// The equations of one photon on each lane, with their constant coefficients worked out.
#[derive(Clone, Copy)]
pub struct RayEquations<V: Number> {
    pub photon: Photon<V>,
    pub chart: Chart<V>,
    /// The coefficients of u, u² and u³ in u″.
    radial_force: [V; 3],
    minus_j: V,
    minus_two_a_e_squared: V,
    minus_a_k: V,
    twice_k: V,
    a_e: V,
    a_e_squared: V,
    /// The coefficient of u² in p.
    p_coefficient: V,
    /// The coefficients of u, u² and n_z² in the derivative of the delay.
    delay_terms: [V; 3],
    /// E where the delay's term E/u² is integrated directly, and 0 where it is integrated by parts.
    direct_energy: V,
}

impl<V: Number> RayEquations<V> {
    #[inline(always)]
    pub fn new(photon: Photon<V>, from_sky: V::Mask) -> Self {
        let Photon { hole, energy, at_camera, .. } = photon;
        let (a, k) = (hole.spin(), photon.k());
        let a_e = energy * a;
        let zero = energy.zero();
        // Integration by parts divides by E, so it is used only where E is not small. That holds on all `f32` lanes,
        // since a ray with almost no energy is traced in `f64` instead.
        let has_energy =
            from_sky | zero.splat(if V::IS_F32 { 0.0 } else { at_camera.u }).below(PHOTON_SHELL_U);
        let by_parts_factor = V::select(has_energy, energy.recip(), zero);
        let leg_sign = V::select(at_camera.du.above(0.0), zero + 1.0, zero - 1.0);
        let radial_force = photon.radial_force();
        Self {
            photon,
            chart: Chart { hole, leg_sign, by_parts_factor },
            radial_force,
            minus_j: -photon.j(),
            minus_two_a_e_squared: a_e * a_e * -2.0,
            minus_a_k: k * -a,
            twice_k: k * 2.0,
            a_e,
            a_e_squared: a_e * a_e,
            delay_terms: [k * by_parts_factor, radial_force[2] * by_parts_factor * 0.5, a_e * a],
            p_coefficient: photon.p_coefficient(),
            direct_energy: V::select(has_energy, zero, energy),
        }
    }

    /// About how many radians the ray sweeps around the hole in a unit of Mino time. It is a scale for step sizes, and
    /// is not 0 even for a radial ray.
    #[inline(always)]
    pub fn sweep_rate(&self) -> V {
        (self.a_e_squared - self.minus_j + self.photon.energy.square() * 4.0).sqrt()
    }

    /// The state at the camera, given the offsets for a ray that starts outward and for one that
    /// starts inward.
    #[inline(always)]
    pub fn initial_state<const N: usize>(&self, [outward, inward]: &[StartOffsets; 2]) -> [V; N] {
        let camera = self.photon.at_camera;
        let zero = camera.du.zero();
        let starts_inward = self.chart.leg_sign.above(0.0);
        let mut y = [zero; N];
        (y[U], y[DU]) = (zero + camera.u, camera.du);
        (y[N_X], y[N_Z]) = (zero + camera.sin_theta, zero + camera.cos_theta);
        // The momenta point forward in time, and s runs backward. `ell` is L/sinθ.
        (y[DN_X], y[DN_Y], y[DN_Z]) =
            (camera.p_theta * -camera.cos_theta, -camera.ell, camera.p_theta * camera.sin_theta);
        y[TWIST] = V::select(starts_inward, zero + inward.azimuth, zero + outward.azimuth);
        if N == STATE_WITH_DELAY {
            y[DELAY] = V::select(starts_inward, zero + inward.delay, zero + outward.delay);
            if camera.u > 0.0 {
                // The camera's boundary term of the integration by parts, u′/(Eu), less r, which the offsets account
                // for.
                y[DELAY] =
                    y[DELAY] + (camera.du * self.chart.by_parts_factor - 1.0) * (1.0 / camera.u);
            }
        }
        y
    }

    /// The lanes whose ray has passed a radial turning point since its leg began.
    #[inline(always)]
    pub fn has_turned<const N: usize>(&self, y: &[V; N]) -> V::Mask {
        (y[DU] * self.chart.leg_sign).below(0.0)
    }

    /// Converts the state `y` and the chart of the `turned` lanes to the coordinates of their new leg.
    #[inline(always)]
    pub fn begin_leg<const N: usize>(&mut self, turned: V::Mask, y: &mut [V; N]) {
        let hole = self.photon.hole;
        let twice_sign = self.chart.leg_sign * 2.0;
        y[TWIST] = V::select(
            turned,
            hole.ingoing_azimuth_offset(y[U]).mul_add(twice_sign, y[TWIST]),
            y[TWIST],
        );
        if N == STATE_WITH_DELAY {
            y[DELAY] =
                V::select(turned, y[DELAY] - hole.ingoing_time_offset(y[U]) * twice_sign, y[DELAY]);
        }
        self.chart.leg_sign = V::select(turned, -self.chart.leg_sign, self.chart.leg_sign);
    }
}

/// The coordinates in which a state is given, with what is needed to convert it to Boyer–Lindquist ones.
#[derive(Clone, Copy)]
pub struct Chart<V> {
    pub hole: BlackHole,
    /// σ, the sign of du/ds on this leg: 1 while the backward ray runs inward, and −1 while it runs outward.
    pub leg_sign: V,
    /// 1/E where the delay's term E/u² is integrated by parts, and otherwise 0.
    pub by_parts_factor: V,
}

impl<V: Number> Chart<V> {
    /// The Boyer–Lindquist azimuth of a state, in radians, not reduced to one turn.
    #[inline(always)]
    pub fn azimuth<const N: usize>(&self, y: &[V; N]) -> V {
        let twist = self.hole.ingoing_azimuth_offset(y[U]).mul_add(self.leg_sign, y[TWIST]);
        math::atan2(y[N_Y], y[N_X]) + twist
    }

    /// The ingoing Kerr–Schild azimuth of a state, in radians, not reduced to one turn.
    #[inline(always)]
    pub fn ingoing_azimuth<const N: usize>(&self, y: &[V; N]) -> V {
        let twist = self.hole.ingoing_azimuth_offset(y[U]).mul_add(self.leg_sign + 1.0, y[TWIST]);
        math::atan2(y[N_Y], y[N_X]) + twist
    }

    /// The camera's time less the Boyer–Lindquist time of a state, or 0 for a state without a delay.
    #[inline(always)]
    pub fn delay<const N: usize>(&self, y: &[V; N]) -> V {
        if N == STATE_WITH_DELAY {
            y[DELAY]
                - y[DU] * self.by_parts_factor / y[U]
                - self.hole.ingoing_time_offset(y[U]) * self.leg_sign
        } else {
            y[U].zero()
        }
    }
}

/// The unit direction on the celestial sphere of a state at u = 0: n, rotated about z by the twist.
#[inline(always)]
pub fn sky_direction<V: Number, const N: usize>(y: &[V; N]) -> Vector<V> {
    let (sin, cos) = math::sin_cos(y[TWIST]);
    Vector([y[N_X] * cos - y[N_Y] * sin, y[N_X] * sin + y[N_Y] * cos, y[N_Z]]).normalized()
}

impl<V: Number, const N: usize> OdeSystem<V, N> for RayEquations<V> {
    #[inline(always)]
    fn derivative(&self, y: &[V; N]) -> [V; N] {
        let u = y[U];
        let [c1, c2, c3] = self.radial_force;
        // n moves as a mass on a spring, whose stiffness is minus this.
        let spring = y[N_Z].square().mul_add(self.minus_two_a_e_squared, self.minus_j);
        // `drag` is u/(p + σu′), which is all that is left of the 1/Δ in Boyer–Lindquist φ′ and t′.
        let p = self.p_coefficient.mul_add(u * u, self.photon.energy);
        let drag = u / self.chart.leg_sign.mul_add(y[DU], p);

        let mut rate = *y;
        rate[U] = y[DU];
        rate[DU] = c3.mul_add(u, c2).mul_add(u, c1) * u;
        (rate[N_X], rate[N_Y], rate[N_Z]) = (y[DN_X], y[DN_Y], y[DN_Z]);
        rate[DN_X] = spring * y[N_X];
        rate[DN_Y] = spring * y[N_Y];
        rate[DN_Z] = (spring + self.a_e_squared) * y[N_Z];
        rate[TWIST] = (drag * u).mul_add(self.minus_a_k, self.a_e);
        if N == STATE_WITH_DELAY {
            let [d0, d1, polar] = self.delay_terms;
            let regular = y[N_Z].square().mul_add(polar, d1.mul_add(u, d0) * u);
            rate[DELAY] = drag.mul_add(self.twice_k, regular);

            // Only `f64` lanes have rays with a direct term. The 1e-30 keeps 0/0 out of the others at infinity.
            if !V::IS_F32 {
                rate[DELAY] = rate[DELAY] + self.direct_energy / (u * u + 1e-30);
            }
        }
        rate
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::{Classification, Origin, PhotonAtCamera};
    use super::*;

    /// A photon at `height` above the horizon. For the FIDO, its direction has the component `z` toward the north,
    /// and the angle `around` from outward toward +φ.
    fn photon(a: f64, height: f64, theta: f64, [z, around]: [f64; 2]) -> Photon {
        let hole = BlackHole::new(a).unwrap();
        let r = hole.outer_horizon() + height;
        let level = (1.0 - z * z).sqrt();
        let m = hole.metric(r, theta);
        let (sin_theta, cos_theta) = theta.sin_cos();
        let ell = m.sigma / m.rho * level * around.sin();
        let energy = m.alpha + m.omega * ell * sin_theta;
        let du = m.rho * m.delta.sqrt() * level * around.cos() / (r * r);
        Photon::new(
            hole,
            PhotonAtCamera {
                u: 1.0 / r,
                sin_theta,
                cos_theta,
                energy,
                du,
                p_theta: -m.rho * z,
                ell,
            },
        )
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1968), failure_persistence: None, ..Config::default() })]

        /// The integration here is told nothing of the closed-form tests of origin, and imposes no constraint.
        #[test]
        fn a_ray_ends_where_both_origin_tests_say_and_keeps_its_constants(
            a in prop_oneof![Just(0.0), -0.999..0.999], height in -2.0..1.2f64, theta in 0.0..3.1, z in -1.0..1.0, around in 0.0..6.3
        ) {
            let photon = photon(a, 10f64.powf(height), theta, [z, around]);
            let from_sky = false;
            let mut rays = RayEquations::new(photon, from_sky);
            let (mut y, scale): ([f64; STATE_WITHOUT_DELAY], f64) = (rays.initial_state(&Default::default()), rays.sweep_rate().powi(2));
            while y[U] > 0.0 && y[U] < 1.0 / photon.hole.outer_horizon() {
                let polar = y[DN_X].powi(2) + y[DN_Y].powi(2) + y[DN_Z].powi(2) - (a * photon.energy * y[N_Z]).powi(2);
                prop_assert!((y[DU].powi(2) - photon.radial_potential(y[U])).abs() < 1e-8 * scale);
                prop_assert!((y[N_Y] * y[DN_X] - y[N_X] * y[DN_Y] - photon.momentum).abs() < 1e-8 * scale.sqrt());
                prop_assert!((polar - photon.momentum.powi(2) - photon.carter).abs() < 1e-8 * scale);
                y = RayStep::attempt(&rays, &y, &rays.derivative(&y), 0.01 / scale.sqrt()).end;
                rays.begin_leg(rays.has_turned(&y), &mut y);
            }
            let found = if y[U] > 0.0 { Origin::Horizon } else { Origin::Sky };
            prop_assert_eq!([photon.origin(), Classification::of(&photon).reason.origin()], [found; 2]);
        }
    }
}
