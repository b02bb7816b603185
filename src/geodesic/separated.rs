//! DN's ray equations, separated: in backward Mino time s, with u = 1/r and a unit vector n for
//! the angles. They are polynomials but for one division, and regular on the axis and at infinity.
//!
//! Boyer–Lindquist φ and t wind without limit at a horizon. So each leg of a ray is followed in the
//! Kerr coordinates that are regular at the horizon it could reach: outgoing ones while it runs
//! inward (σ = 1), and ingoing ones while it runs outward (σ = −1). `docs/physics.md` derives this.

use super::Photon;
use super::rk45::{OdeSystem, RkStep};
use crate::kernel::{Number, Vector, math};
use crate::kerr::BlackHole;

/// The places of the variables in a state.
pub const U: usize = 0;
pub const N_X: usize = 1;
pub const N_Y: usize = 2;
pub const N_Z: usize = 3;
pub const DU: usize = 4;
pub const DN_X: usize = 5;
pub const DN_Y: usize = 6;
pub const DN_Z: usize = 7;
/// The twist ψ: the azimuth is that of n, plus this.
pub const TWIST: usize = 8;
/// The regular part of the light's travel time. Only a state of [`STATE_WITH_DELAY`] variables has it.
pub const DELAY: usize = 9;

/// The variables that the error control sees. As n turns, its error and that of its rate are at right
/// angles and in proportion, so the rate can stand for both.
pub const ERROR_CONTROLLED: [usize; 6] = [U, DU, DN_X, DN_Y, DN_Z, TWIST];

/// The lengths of a state without and with the delay.
pub const STATE_WITHOUT_DELAY: usize = 9;
pub const STATE_WITH_DELAY: usize = 10;

/// A step of these equations, in which u and n are positions.
pub type RayStep<V, const N: usize> = RkStep<V, N, DU>;

/// Within this u, a ray that is not from the sky may have almost no energy.
pub const PHOTON_SHELL_U: f64 = 0.25;

/// The azimuth and the delay that a ray has at the camera.
#[derive(Clone, Copy, Default)]
pub struct StartOffsets {
    pub azimuth: f64,
    pub delay: f64,
}

/// The equations of one photon on each lane.
#[derive(Clone, Copy)]
pub struct RayEquations<V: Number> {
    pub photon: Photon<V>,
    pub chart: Chart<V>,
    radial_force: [V; 3],
    minus_j: V,
    /// −2a²E².
    minus_two_a_e_squared: V,
    minus_a_k: V,
    twice_k: V,
    a_e: V,
    a_e_squared: V,
    p_coefficient: V,
    /// The coefficients of u, u² and n_z² in the slope of the delay.
    delay_terms: [V; 3],
    /// E where the delay's term E/u² is integrated as it is, and otherwise 0.
    direct_energy: V,
}

impl<V: Number> RayEquations<V> {
    #[inline(always)]
    pub fn new(photon: Photon<V>, from_sky: V::Mask) -> Self {
        let Photon { hole, energy, at_camera, .. } = photon;
        let (a, k) = (hole.spin(), photon.k());
        let a_e = energy * a;
        let zero = energy.zero();
        // A ray with almost no energy is not traced in `f32`.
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

    /// About how many radians the ray turns in a unit of Mino time.
    #[inline(always)]
    pub fn sweep_rate(&self) -> V {
        (self.a_e_squared - self.minus_j + self.photon.energy.square() * 4.0).sqrt()
    }

    /// The state at the camera, given the offsets for a ray that starts outward and for one that
    /// starts inward.
    #[inline(always)]
    pub fn initial_state<const N: usize>(&self, [outward, inward]: &[StartOffsets; 2]) -> [V; N] {
        let at = self.photon.at_camera;
        let zero = at.du.zero();
        let sinks = self.chart.leg_sign.above(0.0);
        let mut y = [zero; N];
        (y[U], y[DU]) = (zero + at.u, at.du);
        (y[N_X], y[N_Z]) = (zero + at.sin_theta, zero + at.cos_theta);
        (y[DN_X], y[DN_Y], y[DN_Z]) =
            (at.p_theta * -at.cos_theta, -at.ell, at.p_theta * at.sin_theta);
        y[TWIST] = V::select(sinks, zero + inward.azimuth, zero + outward.azimuth);
        if N == STATE_WITH_DELAY {
            y[DELAY] = V::select(sinks, zero + inward.delay, zero + outward.delay);
            if at.u > 0.0 {
                // The boundary term less r, which the delay leaves out.
                y[DELAY] = y[DELAY] + (at.du * self.chart.by_parts_factor - 1.0) * (1.0 / at.u);
            }
        }
        y
    }

    /// The lanes whose ray has passed a turning point since the coordinates were chosen.
    #[inline(always)]
    pub fn has_turned<const N: usize>(&self, y: &[V; N]) -> V::Mask {
        (y[DU] * self.chart.leg_sign).below(0.0)
    }

    /// Changes the coordinates of the `turned` lanes to those of their new leg.
    #[inline(always)]
    pub fn begin_leg<const N: usize>(&mut self, turned: V::Mask, y: &mut [V; N]) {
        let hole = self.photon.hole;
        let twice = self.chart.leg_sign * 2.0;
        y[TWIST] =
            V::select(turned, hole.ingoing_azimuth_offset(y[U]).mul_add(twice, y[TWIST]), y[TWIST]);
        if N == STATE_WITH_DELAY {
            y[DELAY] =
                V::select(turned, y[DELAY] - hole.ingoing_time_offset(y[U]) * twice, y[DELAY]);
        }
        self.chart.leg_sign = V::select(turned, -self.chart.leg_sign, self.chart.leg_sign);
    }
}

/// The coordinates in which a state is given.
#[derive(Clone, Copy)]
pub struct Chart<V> {
    pub hole: BlackHole,
    /// σ: the sign of du/ds at the start of the step.
    pub leg_sign: V,
    /// 1/E where the delay's term E/u² is integrated by parts, and otherwise 0.
    pub by_parts_factor: V,
}

impl<V: Number> Chart<V> {
    /// The Boyer–Lindquist azimuth of a state, not reduced to one turn.
    #[inline(always)]
    pub fn azimuth<const N: usize>(&self, y: &[V; N]) -> V {
        let twist = self.hole.ingoing_azimuth_offset(y[U]).mul_add(self.leg_sign, y[TWIST]);
        math::atan2(y[N_Y], y[N_X]) + twist
    }

    /// The same in ingoing coordinates.
    #[inline(always)]
    pub fn ingoing_azimuth<const N: usize>(&self, y: &[V; N]) -> V {
        let twist = self.hole.ingoing_azimuth_offset(y[U]).mul_add(self.leg_sign + 1.0, y[TWIST]);
        math::atan2(y[N_Y], y[N_X]) + twist
    }

    /// The camera's clock less the Boyer–Lindquist time of a state, or 0 for an untimed one.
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

/// The direction on the celestial sphere of a state at u = 0.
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
        let spring = y[N_Z].square().mul_add(self.minus_two_a_e_squared, self.minus_j);
        // u/(p + σu′), which is all that is left of the 1/Δ in Boyer–Lindquist φ′ and t′.
        let p = self.p_coefficient.mul_add(u * u, self.photon.energy);
        let drag = u / self.chart.leg_sign.mul_add(y[DU], p);

        let mut slope = *y;
        slope[U] = y[DU];
        slope[DU] = c3.mul_add(u, c2).mul_add(u, c1) * u;
        (slope[N_X], slope[N_Y], slope[N_Z]) = (y[DN_X], y[DN_Y], y[DN_Z]);
        slope[DN_X] = spring * y[N_X];
        slope[DN_Y] = spring * y[N_Y];
        slope[DN_Z] = (spring + self.a_e_squared) * y[N_Z];
        slope[TWIST] = (drag * u).mul_add(self.minus_a_k, self.a_e);
        if N == STATE_WITH_DELAY {
            let [d0, d1, polar] = self.delay_terms;
            let regular = y[N_Z].square().mul_add(polar, d1.mul_add(u, d0) * u);
            slope[DELAY] = drag.mul_add(self.twice_k, regular);

            if !V::IS_F32 {
                slope[DELAY] = slope[DELAY] + self.direct_energy / (u * u + 1e-30);
            }
        }
        slope
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::{Classification, Origin, PhotonAtCamera};
    use super::*;

    /// A photon that a FIDO sees travel in this direction.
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

        /// The integration here is told nothing of the verdict, and imposes no constraint.
        #[test]
        fn a_ray_ends_where_both_verdicts_say_and_keeps_its_constants(
            a in prop_oneof![Just(0.0), -0.999..0.999], height in -2.0..1.2f64, theta in 0.0..3.1, z in -1.0..1.0, around in 0.0..6.3
        ) {
            let photon = photon(a, 10f64.powf(height), theta, [z, around]);
            let mut rays = RayEquations::new(photon, false);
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
