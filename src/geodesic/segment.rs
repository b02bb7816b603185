//! What the rest of the renderer sees of a ray between the integrator's steps.
//!
//! A [`DenseStep`] is one step with its *dense output*, a quartic in each variable. Ray marching cuts it into
//! [`RaySegment`]s for volumes, and the search for objects, such as planets, evaluates it as [`RayPoint`]s. Lengths and
//! rates are in backward Mino time s, which grows away from the camera. `V` has one ray per SIMD lane (see
//! [`crate::kernel`]).
//!
//! The state variables of [`separated`](super::separated) go no further than this. They are u = 1/r, a unit vector n
//! with n_z = cosθ, the rates of both, the *twist* that is added to the azimuth of n, and the *delay*, which is the
//! light's travel time to the camera. They are in ingoing or outgoing Kerr coordinates: a [`Chart`] says which by its
//! `leg_sign`, and converts them to Boyer–Lindquist ones. E and L are the photon's energy and axial angular momentum,
//! and a is the hole's spin.

use super::rk45::Quartic;
use super::separated::{
    Chart, DN_X, DN_Y, DN_Z, DU, N_X, N_Y, N_Z, RayEquations, RayStep, STATE_WITH_DELAY, TWIST, U,
};
use crate::kernel::{Bundle as _, Number, Vector, unrolled};

/// One integrator step of a ray with its dense output, narrowed to `f32`, which is enough for shading.
pub struct DenseStep<V> {
    /// Each state variable as a function of the fraction of the step.
    interpolants: [Quartic<V>; STATE_WITH_DELAY],
    chart: Chart<V>,
    /// The photon's constants E and L.
    pub energy: V,
    pub angular_momentum: V,
    /// About how many radians the ray sweeps around the hole in a unit of Mino time.
    pub sweep_rate: V,
    /// The step's length in Mino time.
    pub length: V,
}

impl<R: Number> DenseStep<R> {
    #[inline(always)]
    pub fn new<V: Number<Single = R>, const N: usize>(
        equations: &RayEquations<V>,
        step: &RayStep<V, N>,
    ) -> Self {
        let length = step.size.narrow();
        let mut interpolants = [Quartic(<[R; 5]>::filled(length.zero())); STATE_WITH_DELAY];
        // `unrolled!` is a loop that is expanded at compile time.
        unrolled!(variable < N => {
            let interpolant = step.interpolant(variable);
            unrolled!(power < 5 => { interpolants[variable].0[power] = interpolant.0[power].narrow() });
        });
        // `by_parts_factor` is 1/E or 0: the factor of the delay's boundary term, from an integration by parts.
        let Chart { hole, leg_sign, by_parts_factor } = equations.chart;
        Self {
            interpolants,
            chart: Chart {
                hole,
                leg_sign: leg_sign.narrow(),
                by_parts_factor: by_parts_factor.narrow(),
            },
            energy: equations.photon.energy.narrow(),
            angular_momentum: equations.photon.momentum.narrow(),
            sweep_rate: equations.sweep_rate().narrow(),
            length,
        }
    }

    /// The segment that begins at the fraction `start` of the step, and is the fraction `span` of it long.
    ///
    /// `swept_angle` and `transmittance` describe the ray in front of the segment, and are only passed on.
    #[inline(always)]
    pub fn segment(&self, start: R, span: R, swept_angle: R, transmittance: R) -> RaySegment<R> {
        let mut state = [span; STATE_WITH_DELAY];
        unrolled!(variable < STATE_WITH_DELAY => {
            state[variable] = self.interpolants[variable].at(span * 0.5 + start)
        });
        RaySegment {
            u: state[U],
            cos_theta: state[N_Z],
            du: state[DU],
            d_cos_theta: state[DN_Z],
            energy: self.energy,
            angular_momentum: self.angular_momentum,
            sweep_rate: self.sweep_rate,
            swept_angle,
            transmittance,
            length: span * self.length,
            state,
            chart: self.chart,
        }
    }
}

impl<V: Number> DenseStep<V> {
    /// Lower and upper bounds within the step: first on u, and then on cosθ.
    #[inline(always)]
    pub fn bounds(&self) -> [[V; 2]; 2] {
        [self.interpolants[U].bounds(), self.interpolants[N_Z].bounds()]
    }

    /// u at the start and at the end of the step.
    #[inline(always)]
    pub fn u_at_ends(&self) -> [V; 2] {
        [self.interpolants[U].0[0], self.interpolants[U].at(self.length.one())]
    }

    /// The ray's position and velocity at a fraction of the step.
    ///
    /// The delay and the twist diverge at infinity and at the horizon, so they are evaluated with u clamped between
    /// `min_u` and `max_u`.
    #[inline(always)]
    pub fn point(&self, fraction: V, [min_u, max_u]: [V; 2]) -> RayPoint<V> {
        let (hole, mut y) = (self.chart.hole, [fraction; STATE_WITH_DELAY]);
        unrolled!(variable < STATE_WITH_DELAY => { y[variable] = self.interpolants[variable].at(fraction) });
        let (u, a, a_e) = (y[U], hole.spin(), self.energy * hole.spin());
        y[U] = u.max(min_u).min(max_u);

        // The rates of Boyer–Lindquist φ and t (Bardeen et al. 1972, 2.9). That of φ leaves out the motion of n itself.
        // `scaled_delta` is Δ/r², and P = E (r² + a²) − aL.
        let u_squared = y[U].square();
        let p_over_delta =
            ((a_e - self.angular_momentum) * u_squared * a + self.energy) / hole.scaled_delta(y[U]);
        let twist_rate = (a_e - p_over_delta * a).zero_unless(u.lt(max_u));
        let polar_term = (self.angular_momentum - a_e * (-y[N_Z].square() + 1.0)) * u_squared * a;
        RayPoint {
            position: Vector([y[N_X], y[N_Y], y[N_Z]]),
            u,
            velocity: Vector([
                y[DN_X] - y[N_Y] * twist_rate,
                y[DN_Y] + y[N_X] * twist_rate,
                y[DN_Z],
            ]),
            du: y[DU],
            twist: hole.ingoing_azimuth_offset(y[U]).mul_add(self.chart.leg_sign, y[TWIST]),
            delay: self.chart.delay(&y),
            scaled_delay_rate: (p_over_delta * (u_squared * (a * a) + 1.0) + polar_term)
                .zero_unless(u.lt(max_u)),
        }
    }
}

/// A point of a ray and its velocity, in homogeneous coordinates, so that it can be at infinity.
pub struct RayPoint<V> {
    /// The point is at `position`/`u`, once that is rotated about the spin axis by `twist`.
    pub position: Vector<V>,
    pub u: V,
    /// In radians.
    pub twist: V,
    /// The derivatives of `position` and `u` along the ray, away from the camera. `velocity` includes the twist's rate.
    pub velocity: Vector<V>,
    pub du: V,
    /// How long before the picture's time the light was here.
    pub delay: V,
    /// u² times the derivative of `delay`, which is finite at infinity.
    pub scaled_delay_rate: V,
}

/// A short segment of a ray, described by the event and the momentum at its midpoint. The photon has an energy of 1 at
/// the camera.
pub struct RaySegment<V> {
    /// 1/r and cosθ, which are the same in Kerr–Schild and in Boyer–Lindquist coordinates.
    pub u: V,
    pub cos_theta: V,
    /// The derivatives of `u` and `cos_theta` in backward Mino time.
    pub du: V,
    pub d_cos_theta: V,
    /// The photon's constants E and L.
    pub energy: V,
    pub angular_momentum: V,
    /// About how many radians the ray sweeps around the hole in a unit of Mino time.
    pub sweep_rate: V,
    /// The integral of `sweep_rate` from the camera to the segment's start, in radians.
    pub swept_angle: V,
    /// The fraction of the segment's light that will reach the camera.
    pub transmittance: V,
    /// The segment's length in Mino time.
    pub length: V,
    state: [V; STATE_WITH_DELAY],
    chart: Chart<V>,
}

impl<V: Number> RaySegment<V> {
    /// The Boyer–Lindquist azimuth less the camera's, in radians, not reduced to one turn. It is computed only on
    /// demand.
    #[inline(always)]
    pub fn azimuth(&self) -> V {
        self.chart.azimuth(&self.state)
    }

    /// As [`Self::azimuth`], in ingoing Kerr–Schild coordinates, which are regular at the horizon.
    #[inline(always)]
    pub fn ingoing_azimuth(&self) -> V {
        self.chart.ingoing_azimuth(&self.state)
    }

    /// sinθ, which keeps its precision near the axis.
    #[inline(always)]
    pub fn sin_theta(&self) -> V {
        Vector([self.state[N_X], self.state[N_Y]]).length()
    }

    /// How long before the picture's Boyer–Lindquist time the light was here.
    #[inline(always)]
    pub fn delay(&self) -> V {
        self.chart.delay(&self.state)
    }

    /// About how fast cosθ changes in Mino time. It is the amplitude of an oscillation at `sweep_rate`, and so does not
    /// vanish at a polar turning point.
    #[inline(always)]
    pub fn polar_rate(&self) -> V {
        (self.d_cos_theta.square() + (self.cos_theta * self.sweep_rate).square()).sqrt()
    }
}
