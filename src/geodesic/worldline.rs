//! Timelike geodesics: the path of a body in free fall, such as a camera.
//!
//! The equations separate as a [ray's](super::separated) do, with a²(E² − 1) in place of a²E², and with a unit vector n
//! for the angles. They are integrated forward in proper time, in ingoing Kerr–Schild coordinates, which are regular at
//! the event horizon. The FIDO is the zero-angular-momentum observer (ZAMO). E is the body's energy, a the hole's spin,
//! and the unit of length the hole's mass.
//!
//! In the metric `m`, α is the lapse, ω the frame-dragging rate, ϖ the cylindrical radius, and Σ² is
//! (r² + a²)² − a² Δ sin²θ. Its `scale_factors` take a momentum in the FIDO's tetrad to Δp_r, p_θ and L/sinθ. The
//! hole's `free_fall_rate` is −ρ² dr/dτ for a fall from rest at infinity, and its `scaled_delta` takes 1/r to Δ/r².

use nalgebra::{Rotation3, Vector3};

use super::rk45::{OdeSystem, RkStep};
use crate::angle::Degrees;
use crate::kernel::math::principal_angle;
use crate::kerr::BlackHole;

// The indices of the variables in a `State`. Each of `N` and `DN` is the first of three.
const R: usize = 0;
const DR: usize = 1;
const N: usize = 2;
const DN: usize = 5;
const TWIST: usize = 8;
const TIME: usize = 9;
/// r, dr/dλ, n, dn/dλ, the twist and the ingoing time, where λ is Mino time. The azimuth is that of n plus the twist.
type State = [f64; 10];

/// The relative error that is allowed in one step.
const TOLERANCE: f64 = 1e-12;
/// The most steps that are tried. It is several times what [`Worldline::MAX_ORBITS`] need, and ends a path that makes
/// no progress.
const MAX_STEPS: usize = 4_000_000;

/// A body's position and velocity at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// The Boyer–Lindquist radius.
    pub r: f64,
    /// The angle from the spin axis.
    pub theta: Degrees,
    /// The ingoing Kerr–Schild azimuth in radians, less what it was at the start.
    pub azimuth: f64,
    /// The ingoing Kerr–Schild time since the start.
    pub time: f64,
    /// The velocity relative to the FIDO along r, θ and φ. It is NaN inside the horizon.
    pub velocity: [f64; 3],
    /// The velocity along r, θ and φ relative to the observer who has fallen from rest at infinity. It is defined
    /// inside the horizon too.
    pub relative_to_free_fall: [f64; 3],
    /// The direction of an arrow that starts toward the north pole and is parallel-transported over the sphere of
    /// angles: clockwise from north, as seen looking inward. A camera that is rolled by it passes smoothly over a pole.
    pub bearing: Degrees,
}

/// A timelike geodesic, for some span of proper time.
///
/// ```
/// use kerr_render::{angle::Degrees, geodesic::Worldline, kerr::BlackHole};
///
/// // Without spin, a fall from rest at infinity takes (√2/3) (r₁^1.5 − r₂^1.5).
/// let hole = BlackHole::new(0.0).unwrap();
/// let fall = Worldline::new(hole, 18.0, Degrees(90.0), None, 100.0, 2.0).unwrap();
/// assert!((fall.duration() - 104.0 / 3.0).abs() < 1e-6);
/// ```
pub struct Worldline {
    equations: TimelikeEquations,
    /// The accepted steps, in order.
    steps: Vec<WorldlineStep>,
    /// In proper time.
    duration: f64,
}

/// One accepted step of the integrator, and the running totals at its start. Its stages would take six times the memory,
/// so they are computed again when they are needed.
struct WorldlineStep {
    start: State,
    /// In proper time.
    size: f64,
    proper_time: f64,
    /// The azimuth of n in radians, unwrapped so that it counts whole turns.
    azimuth: f64,
    /// The transported arrow of [`Event::bearing`], as a unit vector that is tangent to the sphere at n.
    arrow: Vector3<f64>,
}

impl WorldlineStep {
    /// The unwrapped azimuth of n and the transported arrow, at a state `y` within this step.
    fn transport_to(&self, y: &State) -> (f64, Vector3<f64>) {
        let (from, to) = (direction(&self.start), direction(y));
        let turn = Rotation3::rotation_between(&from, &to).unwrap_or_default();
        (self.azimuth + principal_angle(to.y.atan2(to.x) - self.azimuth), turn * self.arrow)
    }
}

/// The unit vector n of a state.
fn direction(y: &State) -> Vector3<f64> {
    Vector3::from_row_slice(&y[N..DN]).normalize()
}

/// A body's equations of motion, given by its constants of motion per unit mass.
#[derive(Clone, Copy)]
struct TimelikeEquations {
    hole: BlackHole,
    energy: f64,
    angular_momentum: f64,
    carter: f64,
}

impl Worldline {
    /// The most turns that a body is followed around the hole, apart from those that frame dragging adds.
    pub const MAX_ORBITS: f64 = 1000.0;

    /// Follows a body for the proper time `duration`, or until it has fallen to the radius `floor`.
    ///
    /// The body starts with this `velocity` relative to the FIDO, along r, θ and φ, or without one as if dropped from
    /// rest at infinity. Returns `None` if it would orbit more than [`Self::MAX_ORBITS`] times.
    pub fn new(
        hole: BlackHole,
        r: f64,
        theta: Degrees,
        velocity: Option<[f64; 3]>,
        duration: f64,
        floor: f64,
    ) -> Option<Self> {
        let (equations, mut y) = TimelikeEquations::with_initial_state(hole, r, theta, velocity);
        let mut derivative = equations.derivative(&y);
        let mut size = 1e-3 * r;
        let mut steps = Vec::new();
        let (sin, cos) = theta.sin_cos();
        let mut proper_time = 0.0;
        let mut azimuth = 0.0;
        // The angle through which n has moved, in radians.
        let mut swept = 0.0;
        let mut arrow = Vector3::new(-cos, 0.0, sin);
        // The typical size of dn/dλ.
        let dn_scale = 1.0 + (equations.carter + equations.angular_momentum.powi(2)).abs().sqrt();
        for _ in 0..MAX_STEPS {
            // A Dormand–Prince step, whose `interpolant` gives a variable at any fraction of it.
            let step: RkStep<f64, 10> = RkStep::attempt(&equations, &y, &derivative, size);
            let scales =
                [y[R], y[R] * y[R] + y[DR].abs(), 1., 1., 1., dn_scale, dn_scale, dn_scale, 1.];
            let error = step.squared_error(&scales.map(|scale| 1.0 / (scale * TOLERANCE)));
            size = step.next_size(error).min(y[R] * y[R].max(1.0).sqrt());
            if error <= 1.0 {
                let fallen = step.end[R] <= floor;
                let fraction = if fallen { step.interpolant(R).solve(floor) } else { 1.0 };
                (y, derivative) = (step.end, *step.end_derivative());
                let kept = WorldlineStep {
                    start: step.start,
                    size: step.size,
                    proper_time,
                    azimuth,
                    arrow,
                };
                (azimuth, arrow) = kept.transport_to(&y);
                proper_time += kept.size * fraction;
                swept += (direction(&y) - direction(&kept.start)).norm();
                steps.push(kept);
                if fallen || proper_time >= duration {
                    return Some(Self { equations, steps, duration: proper_time.min(duration) });
                }
                if swept > Self::MAX_ORBITS * std::f64::consts::TAU {
                    break;
                }
            }
        }
        None
    }

    /// The proper time for which the body was followed.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// The body's energy, its angular momentum about the axis and its Carter constant, for a unit of mass.
    pub fn constants(&self) -> [f64; 3] {
        [self.equations.energy, self.equations.angular_momentum, self.equations.carter]
    }

    /// The Boyer–Lindquist time, and azimuth in radians, of one of this worldline's events, counted from the start.
    /// Both diverge at the horizon.
    pub fn boyer_lindquist(&self, event: &Event) -> [f64; 2] {
        let (hole, [from, to]) =
            (self.equations.hole, [self.steps[0].start[R], event.r].map(f64::recip));
        [
            event.time + hole.ingoing_time_offset(from) - hole.ingoing_time_offset(to),
            event.azimuth + hole.ingoing_azimuth_offset(from) - hole.ingoing_azimuth_offset(to),
        ]
    }

    /// The least angle between the body and the spin axis, at any time that it was followed.
    pub fn nearest_to_axis(&self) -> Degrees {
        let cosines = self.steps.iter().map(|kept| direction(&kept.start).z.abs());
        Degrees(cosines.fold(0.0, f64::max).min(1.0).acos().to_degrees())
    }

    /// The body at a proper time since the start. Past the end it stays where it ended.
    pub fn at(&self, proper_time: f64) -> Event {
        let time = proper_time.clamp(0.0, self.duration);
        let kept = &self.steps[self.steps[1..].partition_point(|kept| kept.proper_time <= time)];
        let derivative = self.equations.derivative(&kept.start);
        let step: RkStep<f64, 10> =
            RkStep::attempt(&self.equations, &kept.start, &derivative, kept.size);
        let y = step.at((time - kept.proper_time) / kept.size);
        let (azimuth, arrow) = kept.transport_to(&y);
        let n = direction(&y);
        let theta = n.xy().norm().atan2(n.z);
        let east = Vector3::new(-azimuth.sin(), azimuth.cos(), 0.0);
        let south = east.cross(&n);

        let m = self.equations.hole.metric(y[R], theta);
        let gamma = (self.equations.energy - m.omega * self.equations.angular_momentum) / m.alpha;
        let dn = Vector3::from_row_slice(&y[DN..TWIST]);
        let momenta = [y[DR], dn.dot(&south), dn.dot(&east)];
        // For the observer who has fallen from rest at infinity, `polar` and `azimuthal` are γv along θ and φ, and
        // `outward` and `inward` are γ (1 ± v_r). This form is regular for a body that crosses the horizon inward.
        let [polar, azimuthal] = [1, 2].map(|axis| momenta[axis] / m.scale_factors()[axis]);
        let inward =
            (self.equations.energy - m.omega * self.equations.angular_momentum - y[DR] / m.sigma)
                / (1.0 + self.equations.hole.free_fall_rate(y[R]) / m.sigma);
        let outward = (1.0 + polar * polar + azimuthal * azimuthal) / inward;
        Event {
            relative_to_free_fall: [(outward - inward) / 2.0, polar, azimuthal]
                .map(|part| 2.0 * part / (outward + inward)),
            r: y[R],
            theta: Degrees(theta.to_degrees()),
            azimuth: azimuth + y[TWIST],
            time: y[TIME],
            velocity: std::array::from_fn(|axis| momenta[axis] / m.scale_factors()[axis] / gamma),
            bearing: Degrees(arrow.dot(&east).atan2(-arrow.dot(&south)).to_degrees()),
        }
    }
}

impl TimelikeEquations {
    /// The equations and the first state of a body that starts as [`Worldline::new`] says.
    fn with_initial_state(
        hole: BlackHole,
        r: f64,
        theta: Degrees,
        velocity: Option<[f64; 3]>,
    ) -> (Self, State) {
        let a = hole.spin();
        let m = hole.metric(r, theta.radians());
        let (sin, cos) = theta.sin_cos();
        let from_infinity = [1.0, -hole.free_fall_rate(r), 0.0, 0.0];
        let [energy, dr, p_theta, ell] = velocity.map_or(from_infinity, |[v_r, v_theta, v_phi]| {
            let gamma = 1.0 / (1.0 - v_r * v_r - v_theta * v_theta - v_phi * v_phi).sqrt();
            let [radial, polar, azimuthal] = m.scale_factors();
            let energy = m.alpha + m.omega * m.varpi * v_phi;
            [energy, radial * v_r, polar * v_theta, azimuthal * v_phi].map(|part| gamma * part)
        });
        let carter = p_theta * p_theta + cos * cos * (a * a * (1.0 - energy * energy) + ell * ell);
        (
            Self { hole, energy, angular_momentum: ell * sin, carter },
            [r, dr, sin, 0.0, cos, p_theta * cos, ell, -p_theta * sin, 0.0, 0.0],
        )
    }
}

impl OdeSystem<f64, 10> for TimelikeEquations {
    fn derivative(&self, y: &State) -> State {
        let Self { hole, energy: e, angular_momentum: l, carter } = *self;
        let [r, dr, nx, ny, nz, dnx, dny, dnz, ..] = *y;
        let a = hole.spin();
        let p = e * (r * r + a * a) - a * l;
        let k = carter + (l - a * e).powi(2);
        let delta = hole.scaled_delta(1.0 / r) * r * r;
        let spin_term = a * a * (e * e - 1.0);
        let spring = -(carter + l * l + 2.0 * spin_term * nz * nz);
        // (P + dr/dλ)/Δ. The second form is regular at the horizon, for a body that moves inward.
        let drag = if dr > 0.0 { (p + dr) / delta } else { (r * r + k) / (p - dr) };
        // These are derivatives in Mino time, and dividing by ρ² makes them derivatives in proper time.
        [
            dr,
            2.0 * r * e * p - (r - 1.0) * (r * r + k) - r * delta,
            dnx,
            dny,
            dnz,
            spring * nx,
            spring * ny,
            (spring + spin_term) * nz,
            a * (drag - e),
            p + 2.0 * r * drag + a * (l - a * e * (1.0 - nz * nz)),
        ]
        .map(|rate| rate / (r * r + a * a * nz * nz))
    }
}
