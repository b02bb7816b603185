//! A short piece of a ray, as matter sees it: an event and a momentum. The integrator's own variables
//! go no further than this.

use super::rk45::Quartic;
use super::separated::{
    Chart, DN_X, DN_Y, DN_Z, DU, N_X, N_Y, N_Z, RayEquations, RayStep, STATE_WITH_DELAY, TWIST, U,
};
use crate::kernel::{Bundle, Number, Vector, unrolled};

/// One step of a ray, at the precision that light needs.
pub struct DenseStep<V> {
    interpolants: [Quartic<V>; STATE_WITH_DELAY],
    chart: Chart<V>,
    /// E and L, and about how fast the ray turns about the hole.
    pub energy: V,
    pub angular_momentum: V,
    pub sweep_rate: V,
    /// Its length in Mino time.
    pub length: V,
}

impl<R: Number> DenseStep<R> {
    #[inline(always)]
    pub fn new<V: Number<Single = R>, const N: usize>(
        rays: &RayEquations<V>,
        step: &RayStep<V, N>,
    ) -> Self {
        let length = step.size.narrow();
        let mut interpolants = [Quartic(<[R; 5]>::filled(length.zero())); STATE_WITH_DELAY];
        unrolled!(variable < N => {
            let curve = step.interpolant(variable);
            unrolled!(power < 5 => { interpolants[variable].0[power] = curve.0[power].narrow() });
        });
        let Chart { hole, leg_sign, by_parts_factor } = rays.chart;
        Self {
            interpolants,
            chart: Chart {
                hole,
                leg_sign: leg_sign.narrow(),
                by_parts_factor: by_parts_factor.narrow(),
            },
            energy: rays.photon.energy.narrow(),
            angular_momentum: rays.photon.momentum.narrow(),
            sweep_rate: rays.sweep_rate().narrow(),
            length,
        }
    }

    /// The piece that begins at a fraction of it, and is this part of it long. The ray has turned about
    /// the hole by an `angle` before that, and what it has passed leaves this part of it `clear`.
    #[inline(always)]
    pub fn segment(&self, fraction: R, part: R, swept_angle: R, transmittance: R) -> RaySegment<R> {
        let mut state = [part; STATE_WITH_DELAY];
        unrolled!(variable < STATE_WITH_DELAY => { state[variable] = self.interpolants[variable].at(part * 0.5 + fraction) });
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
            length: part * self.length,
            state,
            chart: self.chart,
        }
    }
}

impl<V: Number> DenseStep<V> {
    /// Bounds on its 1/r, and on its cosθ.
    #[inline(always)]
    pub fn bounds(&self) -> [[V; 2]; 2] {
        [self.interpolants[U].bounds(), self.interpolants[N_Z].bounds()]
    }

    /// Its 1/r at each end.
    #[inline(always)]
    pub fn u_at_ends(&self) -> [V; 2] {
        [self.interpolants[U].0[0], self.interpolants[U].at(self.length.one())]
    }

    /// Where it is at a fraction of itself. The delay and the turn, which have no limit at infinity or at the horizon,
    /// are right between two values of 1/r.
    #[inline(always)]
    pub fn point(&self, fraction: V, [least, most]: [V; 2]) -> RayPoint<V> {
        let (hole, mut y) = (self.chart.hole, [fraction; STATE_WITH_DELAY]);
        unrolled!(variable < STATE_WITH_DELAY => { y[variable] = self.interpolants[variable].at(fraction) });
        let (u, a, a_e) = (y[U], hole.spin(), self.energy * hole.spin());
        y[U] = u.max(least).min(most);

        // These are the rates of Boyer–Lindquist φ and t (Bardeen et al. 1972, 2.9), less the turn of n itself.
        let squared = y[U].square();
        let over_delta =
            ((a_e - self.angular_momentum) * squared * a + self.energy) / hole.scaled_delta(y[U]);
        let twisting = (a_e - over_delta * a).zero_unless(u.lt(most));
        let polar = (self.angular_momentum - a_e * (-y[N_Z].square() + 1.0)) * squared * a;
        RayPoint {
            position: Vector([y[N_X], y[N_Y], y[N_Z]]),
            u,
            velocity: Vector([y[DN_X] - y[N_Y] * twisting, y[DN_Y] + y[N_X] * twisting, y[DN_Z]]),
            du: y[DU],
            twist: hole.ingoing_azimuth_offset(y[U]).mul_add(self.chart.leg_sign, y[TWIST]),
            delay: self.chart.delay(&y),
            scaled_delay_rate: (over_delta * (squared * (a * a) + 1.0) + polar)
                .zero_unless(u.lt(most)),
        }
    }
}

/// A point of a ray and its motion, in homogeneous coordinates, so that it can be at infinity.
pub struct RayPoint<V> {
    /// It is at `place`/`u`, once that is turned about the axis.
    pub position: Vector<V>,
    pub u: V,
    pub twist: V,
    /// The rates of the first two, away from the camera.
    pub velocity: Vector<V>,
    pub du: V,
    /// How long before the picture's time the light was here, and u² times the rate of that.
    pub delay: V,
    pub scaled_delay_rate: V,
}

/// The middle of a piece. The photon has an energy of 1 at the camera.
pub struct RaySegment<V> {
    /// 1/r and cosθ, which are the same in Kerr–Schild and in Boyer–Lindquist coordinates.
    pub u: V,
    pub cos_theta: V,
    /// Their rates in backward Mino time.
    pub du: V,
    pub d_cos_theta: V,
    /// E and L.
    pub energy: V,
    pub angular_momentum: V,
    /// About how fast the ray turns about the hole, and how far it has since the camera.
    pub sweep_rate: V,
    pub swept_angle: V,
    /// The part of its light that will reach the camera.
    pub transmittance: V,
    /// Its length in Mino time.
    pub length: V,
    state: [V; STATE_WITH_DELAY],
    chart: Chart<V>,
}

impl<V: Number> RaySegment<V> {
    /// The Boyer–Lindquist azimuth less the camera's, not reduced to one turn. It costs nothing unless
    /// it is asked for.
    #[inline(always)]
    pub fn azimuth(&self) -> V {
        self.chart.azimuth(&self.state)
    }

    /// The same for the ingoing azimuth, which is regular at the horizon.
    #[inline(always)]
    pub fn ingoing_azimuth(&self) -> V {
        self.chart.ingoing_azimuth(&self.state)
    }

    /// sinθ, to all its digits near the axis.
    #[inline(always)]
    pub fn sin_theta(&self) -> V {
        Vector([self.state[N_X], self.state[N_Y]]).length()
    }

    /// How long before the picture's Boyer–Lindquist time the light was here.
    #[inline(always)]
    pub fn delay(&self) -> V {
        self.chart.delay(&self.state)
    }

    /// About how fast cosθ changes. It has a term for a ray that is turning and has no such speed yet.
    #[inline(always)]
    pub fn polar_rate(&self) -> V {
        (self.d_cos_theta.square() + (self.cos_theta * self.sweep_rate).square()).sqrt()
    }
}
