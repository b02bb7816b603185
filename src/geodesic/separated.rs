//! DN's ray equations, separated: in backward Mino time s, with u = 1/r and a unit vector n for
//! the angles. They are polynomials but for one division, and regular on the axis and at infinity.
//!
//! Boyer–Lindquist φ and t wind without limit at a horizon. So each leg of a ray is followed in the
//! Kerr coordinates that are regular at the horizon it could reach: outgoing ones while it runs
//! inward (σ = 1), and ingoing ones while it runs outward (σ = −1). `docs/physics.md` derives this.

use super::Photon;
use super::rk45::{Step, System};
use crate::kerr::BlackHole;
use crate::lanes::{Number, Vector, math};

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
/// The regular part of the light's travel time. Only a state of [`TIMED`] variables has it.
pub const DELAY: usize = 9;

/// The variables that the error control sees. As n turns, its error and that of its rate are at right
/// angles and in proportion, so the rate can stand for both.
pub const CONTROLLED: [usize; 6] = [U, DU, DN_X, DN_Y, DN_Z, TWIST];

/// The lengths of a state without and with the delay.
pub const UNTIMED: usize = 9;
pub const TIMED: usize = 10;

/// A step of these equations, in which u and n are positions.
pub type RayStep<V, const N: usize> = Step<V, N, DU>;

/// Within this u, a ray that is not from the sky may have almost no energy.
pub const PHOTON_SHELL: f64 = 0.25;

/// The azimuth and the delay that a ray has at the camera.
#[derive(Clone, Copy, Default)]
pub struct Offsets {
    pub azimuth: f64,
    pub delay: f64,
}

/// The equations of one photon on each lane.
#[derive(Clone, Copy)]
pub struct Separated<V: Number> {
    pub photon: Photon<V>,
    pub chart: Chart<V>,
    radial_force: [V; 3],
    minus_j: V,
    /// −2a²E².
    stiffening: V,
    minus_a_k: V,
    twice_k: V,
    a_e: V,
    a_e_squared: V,
    p_slope: V,
    /// The coefficients of u, u² and n_z² in the slope of the delay.
    delay_terms: [V; 3],
    /// E where the delay's term E/u² is integrated as it is, and otherwise 0.
    direct: V,
}

impl<V: Number> Separated<V> {
    #[inline(always)]
    pub fn new(photon: Photon<V>, from_sky: V::Mask) -> Self {
        let Photon { hole, energy, arrival, .. } = photon;
        let (a, k) = (hole.spin(), photon.k());
        let a_e = energy * a;
        let zero = energy.zero();
        // A ray with almost no energy is not traced in `f32`.
        let has_energy =
            from_sky | zero.splat(if V::SINGLE { 0.0 } else { arrival.u }).below(PHOTON_SHELL);
        let by_parts = V::select(has_energy, energy.recip(), zero);
        let leg = V::select(arrival.du.above(0.0), zero + 1.0, zero - 1.0);
        let radial_force = photon.radial_force();
        Self {
            photon,
            chart: Chart { hole, leg, by_parts },
            radial_force,
            minus_j: -photon.j(),
            stiffening: a_e * a_e * -2.0,
            minus_a_k: k * -a,
            twice_k: k * 2.0,
            a_e,
            a_e_squared: a_e * a_e,
            delay_terms: [k * by_parts, radial_force[2] * by_parts * 0.5, a_e * a],
            p_slope: photon.p_slope(),
            direct: V::select(has_energy, zero, energy),
        }
    }

    /// About how many radians the ray turns in a unit of Mino time.
    #[inline(always)]
    pub fn frequency(&self) -> V {
        (self.a_e_squared - self.minus_j + self.photon.energy.square() * 4.0).sqrt()
    }

    /// The state at the camera, given the offsets for a ray that starts outward and for one that
    /// starts inward.
    #[inline(always)]
    pub fn start<const N: usize>(&self, [outward, inward]: &[Offsets; 2]) -> [V; N] {
        let at = self.photon.arrival;
        let zero = at.du.zero();
        let sinks = self.chart.leg.above(0.0);
        let mut y = [zero; N];
        (y[U], y[DU]) = (zero + at.u, at.du);
        (y[N_X], y[N_Z]) = (zero + at.sin, zero + at.cos);
        (y[DN_X], y[DN_Y], y[DN_Z]) = (at.p_theta * -at.cos, -at.ell, at.p_theta * at.sin);
        y[TWIST] = V::select(sinks, zero + inward.azimuth, zero + outward.azimuth);
        if N == TIMED {
            y[DELAY] = V::select(sinks, zero + inward.delay, zero + outward.delay);
            if at.u > 0.0 {
                // The boundary term less r, which the delay leaves out.
                y[DELAY] = y[DELAY] + (at.du * self.chart.by_parts - 1.0) * (1.0 / at.u);
            }
        }
        y
    }

    /// The lanes whose ray has passed a turning point since the coordinates were chosen.
    #[inline(always)]
    pub fn has_turned<const N: usize>(&self, y: &[V; N]) -> V::Mask {
        (y[DU] * self.chart.leg).below(0.0)
    }

    /// Changes the coordinates of the `turned` lanes to those of their new leg.
    #[inline(always)]
    pub fn begin_leg<const N: usize>(&mut self, turned: V::Mask, y: &mut [V; N]) {
        let hole = self.photon.hole;
        let twice = self.chart.leg * 2.0;
        y[TWIST] = V::select(turned, hole.azimuth_offset(y[U]).mul_add(twice, y[TWIST]), y[TWIST]);
        if N == TIMED {
            y[DELAY] = V::select(turned, y[DELAY] - hole.time_offset(y[U]) * twice, y[DELAY]);
        }
        self.chart.leg = V::select(turned, -self.chart.leg, self.chart.leg);
    }
}

/// The coordinates in which a state is given.
#[derive(Clone, Copy)]
pub struct Chart<V> {
    pub hole: BlackHole,
    /// σ: the sign of du/ds at the start of the step.
    pub leg: V,
    /// 1/E where the delay's term E/u² is integrated by parts, and otherwise 0.
    pub by_parts: V,
}

impl<V: Number> Chart<V> {
    /// The Boyer–Lindquist azimuth of a state, not reduced to one turn.
    #[inline(always)]
    pub fn azimuth<const N: usize>(&self, y: &[V; N]) -> V {
        let twist = self.hole.azimuth_offset(y[U]).mul_add(self.leg, y[TWIST]);
        math::atan2(y[N_Y], y[N_X]) + twist
    }

    /// The same in ingoing coordinates.
    #[inline(always)]
    pub fn ingoing_azimuth<const N: usize>(&self, y: &[V; N]) -> V {
        let twist = self.hole.azimuth_offset(y[U]).mul_add(self.leg + 1.0, y[TWIST]);
        math::atan2(y[N_Y], y[N_X]) + twist
    }

    /// The camera's clock less the Boyer–Lindquist time of a state, or 0 for an untimed one.
    #[inline(always)]
    pub fn delay<const N: usize>(&self, y: &[V; N]) -> V {
        if N == TIMED {
            y[DELAY] - y[DU] * self.by_parts / y[U] - self.hole.time_offset(y[U]) * self.leg
        } else {
            y[U].zero()
        }
    }
}

/// The direction on the celestial sphere of a state at u = 0.
#[inline(always)]
pub fn sky_direction<V: Number, const N: usize>(y: &[V; N]) -> Vector<V> {
    let (sin, cos) = math::sin_cos(y[TWIST]);
    Vector([y[N_X] * cos - y[N_Y] * sin, y[N_X] * sin + y[N_Y] * cos, y[N_Z]]).unit()
}

impl<V: Number, const N: usize> System<V, N> for Separated<V> {
    #[inline(always)]
    fn slope(&self, y: &[V; N]) -> [V; N] {
        let u = y[U];
        let [c1, c2, c3] = self.radial_force;
        let spring = y[N_Z].square().mul_add(self.stiffening, self.minus_j);
        // u/(p + σu′), which is all that is left of the 1/Δ in Boyer–Lindquist φ′ and t′.
        let p = self.p_slope.mul_add(u * u, self.photon.energy);
        let drag = u / self.chart.leg.mul_add(y[DU], p);

        let mut slope = *y;
        slope[U] = y[DU];
        slope[DU] = c3.mul_add(u, c2).mul_add(u, c1) * u;
        (slope[N_X], slope[N_Y], slope[N_Z]) = (y[DN_X], y[DN_Y], y[DN_Z]);
        slope[DN_X] = spring * y[N_X];
        slope[DN_Y] = spring * y[N_Y];
        slope[DN_Z] = (spring + self.a_e_squared) * y[N_Z];
        slope[TWIST] = (drag * u).mul_add(self.minus_a_k, self.a_e);
        if N == TIMED {
            let [d0, d1, polar] = self.delay_terms;
            let regular = y[N_Z].square().mul_add(polar, d1.mul_add(u, d0) * u);
            slope[DELAY] = drag.mul_add(self.twice_k, regular);

            if !V::SINGLE {
                slope[DELAY] = slope[DELAY] + self.direct / (u * u + 1e-30);
            }
        }
        slope
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::{Arrival, Classification, Origin};
    use super::*;

    /// A photon that a FIDO sees travel in this direction.
    fn photon(a: f64, height: f64, theta: f64, [z, around]: [f64; 2]) -> Photon {
        let hole = BlackHole::new(a).unwrap();
        let r = hole.outer_horizon() + height;
        let level = (1.0 - z * z).sqrt();
        let m = hole.metric(r, theta);
        let (sin, cos) = theta.sin_cos();
        let ell = m.sigma / m.rho * level * around.sin();
        let energy = m.alpha + m.omega * ell * sin;
        let du = m.rho * m.delta.sqrt() * level * around.cos() / (r * r);
        Photon::new(hole, Arrival { u: 1.0 / r, sin, cos, energy, du, p_theta: -m.rho * z, ell })
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1968), failure_persistence: None, ..Config::default() })]

        /// The integration here is told nothing of the verdict, and imposes no constraint.
        #[test]
        fn a_ray_ends_where_both_verdicts_say_and_keeps_its_constants(
            a in prop_oneof![Just(0.0), -0.999..0.999], height in -2.0..1.2f64, theta in 0.0..3.1, z in -1.0..1.0, around in 0.0..6.3
        ) {
            let photon = photon(a, 10f64.powf(height), theta, [z, around]);
            let mut rays = Separated::new(photon, false);
            let (mut y, scale): ([f64; UNTIMED], f64) = (rays.start(&Default::default()), rays.frequency().powi(2));
            while y[U] > 0.0 && y[U] < 1.0 / photon.hole.outer_horizon() {
                let polar = y[DN_X].powi(2) + y[DN_Y].powi(2) + y[DN_Z].powi(2) - (a * photon.energy * y[N_Z]).powi(2);
                prop_assert!((y[DU].powi(2) - photon.potential(y[U])).abs() < 1e-8 * scale);
                prop_assert!((y[N_Y] * y[DN_X] - y[N_X] * y[DN_Y] - photon.momentum).abs() < 1e-8 * scale.sqrt());
                prop_assert!((polar - photon.momentum.powi(2) - photon.carter).abs() < 1e-8 * scale);
                y = RayStep::take(&rays, &y, &rays.slope(&y), 0.01 / scale.sqrt()).end;
                rays.begin_leg(rays.has_turned(&y), &mut y);
            }
            let found = if y[U] > 0.0 { Origin::Horizon } else { Origin::Sky };
            prop_assert_eq!([photon.origin(), Classification::of(&photon).reason.origin()], [found; 2]);
        }
    }
}
