//! A short piece of a ray, as matter sees it: an event and a momentum. The integrator's own variables
//! go no further than this.

use super::rk45::Curve;
use super::separated::{
    Chart, DN_X, DN_Y, DN_Z, DU, N_X, N_Y, N_Z, RayStep, Separated, TIMED, TWIST, U,
};
use crate::lanes::{Bundle, Number, Vector, unrolled};

/// One step of a ray, at the precision that light needs.
pub struct Stride<V> {
    curves: [Curve<V>; TIMED],
    chart: Chart<V>,
    /// E and L, and about how fast the ray turns about the hole.
    pub energy: V,
    pub momentum: V,
    pub frequency: V,
    /// Its length in Mino time.
    pub length: V,
}

impl<R: Number> Stride<R> {
    #[inline(always)]
    pub fn new<V: Number<Single = R>, const N: usize>(
        rays: &Separated<V>,
        step: &RayStep<V, N>,
    ) -> Self {
        let length = step.size.narrow();
        let mut curves = [Curve(<[R; 5]>::filled(length.zero())); TIMED];
        unrolled!(variable < N => {
            let curve = step.curve(variable);
            unrolled!(power < 5 => { curves[variable].0[power] = curve.0[power].narrow() });
        });
        let Chart { hole, leg, by_parts } = rays.chart;
        Self {
            curves,
            chart: Chart { hole, leg: leg.narrow(), by_parts: by_parts.narrow() },
            energy: rays.photon.energy.narrow(),
            momentum: rays.photon.momentum.narrow(),
            frequency: rays.frequency().narrow(),
            length,
        }
    }

    /// The piece that begins at a fraction of it, and is this part of it long. The ray has turned about
    /// the hole by an `angle` before that, and what it has passed leaves this part of it `clear`.
    #[inline(always)]
    pub fn piece(&self, fraction: R, part: R, angle: R, clear: R) -> Piece<R> {
        let mut y = [part; TIMED];
        unrolled!(variable < TIMED => { y[variable] = self.curves[variable].at(part * 0.5 + fraction) });
        Piece {
            u: y[U],
            cos: y[N_Z],
            du: y[DU],
            d_cos: y[DN_Z],
            energy: self.energy,
            momentum: self.momentum,
            frequency: self.frequency,
            angle,
            clear,
            length: part * self.length,
            y,
            chart: self.chart,
        }
    }
}

impl<V: Number> Stride<V> {
    /// Bounds on its 1/r, and on its cosθ.
    #[inline(always)]
    pub fn ranges(&self) -> [[V; 2]; 2] {
        [self.curves[U].range(), self.curves[N_Z].range()]
    }

    /// Its 1/r at each end.
    #[inline(always)]
    pub fn ends(&self) -> [V; 2] {
        [self.curves[U].0[0], self.curves[U].at(self.length.one())]
    }

    /// Where it is at a fraction of itself. The delay and the turn, which have no limit at infinity or at the horizon,
    /// are right between two values of 1/r.
    #[inline(always)]
    pub fn pose(&self, fraction: V, [least, most]: [V; 2]) -> Pose<V> {
        let (hole, mut y) = (self.chart.hole, [fraction; TIMED]);
        unrolled!(variable < TIMED => { y[variable] = self.curves[variable].at(fraction) });
        let (u, a, a_e) = (y[U], hole.spin(), self.energy * hole.spin());
        y[U] = u.max(least).min(most);

        // These are the rates of Boyer–Lindquist φ and t (Bardeen et al. 1972, 2.9), less the turn of n itself.
        let squared = y[U].square();
        let over_delta =
            ((a_e - self.momentum) * squared * a + self.energy) / hole.scaled_delta(y[U]);
        let twisting = (a_e - over_delta * a).only(u.lt(most));
        let polar = (self.momentum - a_e * (-y[N_Z].square() + 1.0)) * squared * a;
        Pose {
            place: Vector([y[N_X], y[N_Y], y[N_Z]]),
            u,
            velocity: Vector([y[DN_X] - y[N_Y] * twisting, y[DN_Y] + y[N_X] * twisting, y[DN_Z]]),
            du: y[DU],
            turn: hole.azimuth_offset(y[U]).mul_add(self.chart.leg, y[TWIST]),
            delay: self.chart.delay(&y),
            lag: (over_delta * (squared * (a * a) + 1.0) + polar).only(u.lt(most)),
        }
    }
}

/// A point of a ray and its motion, in homogeneous coordinates, so that it can be at infinity.
pub struct Pose<V> {
    /// It is at `place`/`u`, once that is turned about the axis.
    pub place: Vector<V>,
    pub u: V,
    pub turn: V,
    /// The rates of the first two, away from the camera.
    pub velocity: Vector<V>,
    pub du: V,
    /// How long before the picture's time the light was here, and u² times the rate of that.
    pub delay: V,
    pub lag: V,
}

/// The middle of a piece. The photon has an energy of 1 at the camera.
pub struct Piece<V> {
    /// 1/r and cosθ, which are the same in Kerr–Schild and in Boyer–Lindquist coordinates.
    pub u: V,
    pub cos: V,
    /// Their rates in backward Mino time.
    pub du: V,
    pub d_cos: V,
    /// E and L.
    pub energy: V,
    pub momentum: V,
    /// About how fast the ray turns about the hole, and how far it has since the camera.
    pub frequency: V,
    pub angle: V,
    /// The part of its light that will reach the camera.
    pub clear: V,
    /// Its length in Mino time.
    pub length: V,
    y: [V; TIMED],
    chart: Chart<V>,
}

impl<V: Number> Piece<V> {
    /// The Boyer–Lindquist azimuth less the camera's, not reduced to one turn. It costs nothing unless
    /// it is asked for.
    #[inline(always)]
    pub fn azimuth(&self) -> V {
        self.chart.azimuth(&self.y)
    }

    /// The same for the ingoing azimuth, which is regular at the horizon.
    #[inline(always)]
    pub fn ingoing_azimuth(&self) -> V {
        self.chart.ingoing_azimuth(&self.y)
    }

    /// sinθ, to all its digits near the axis.
    #[inline(always)]
    pub fn sin(&self) -> V {
        Vector([self.y[N_X], self.y[N_Y]]).length()
    }

    /// How long before the picture's Boyer–Lindquist time the light was here.
    #[inline(always)]
    pub fn delay(&self) -> V {
        self.chart.delay(&self.y)
    }

    /// About how fast cosθ changes. It has a term for a ray that is turning and has no such speed yet.
    #[inline(always)]
    pub fn rising(&self) -> V {
        (self.d_cos.square() + (self.cos * self.frequency).square()).sqrt()
    }
}
