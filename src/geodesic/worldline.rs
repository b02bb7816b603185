//! The path of a body in free fall, such as a camera.
//!
//! Its equations separate as a ray's do, with a²(E² − 1) in place of a²E². They are followed forward
//! in proper time and in ingoing coordinates, which are regular at the event horizon.

use std::f64::consts::{PI, TAU};

use nalgebra::Vector3;

use super::rk45::{Step, System};
use crate::angle::Degrees;
use crate::kerr::BlackHole;

/// The places in a state of r, dr/dλ, n, dn/dλ, the twist and the time, where λ is Mino time.
const R: usize = 0;
const DR: usize = 1;
const N: usize = 2;
const DN: usize = 5;
const TWIST: usize = 8;
const TIME: usize = 9;
type State = [f64; 10];

const TOLERANCE: f64 = 1e-12;
/// About a thousand orbits.
const MAX_STEPS: usize = 250_000;

/// A body at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// The radius.
    pub r: f64,
    /// The angle from the axis.
    pub theta: Degrees,
    /// The ingoing azimuth, less what it was at the start.
    pub azimuth: f64,
    /// The ingoing time since the start.
    pub time: f64,
    /// The velocity relative to the FIDO along r, θ and φ. It is NaN inside the horizon.
    pub velocity: [f64; 3],
}

/// A timelike geodesic, for some span of proper time.
pub struct Worldline {
    body: Body,
    /// Each step, after the proper time at its start, and the azimuth of n there in whole turns and all.
    steps: Vec<(f64, f64, Step<f64, 10>)>,
    duration: f64,
}

/// The constants of motion, per unit mass.
#[derive(Clone, Copy)]
struct Body {
    hole: BlackHole,
    energy: f64,
    momentum: f64,
    carter: f64,
}

impl Worldline {
    /// Follows a body for the proper time `duration`, or until it has fallen to the radius `floor`.
    ///
    /// It starts with this `velocity` relative to the FIDO, along r, θ and φ, or without one as if
    /// dropped from rest at infinity. There is no result if it would circle over a thousand times.
    pub fn new(
        hole: BlackHole,
        r: f64,
        theta: Degrees,
        velocity: Option<[f64; 3]>,
        duration: f64,
        floor: f64,
    ) -> Option<Self> {
        let (body, mut y) = Body::launch(hole, r, theta, velocity);
        let mut slope = body.slope(&y);
        let mut size = 1e-3 * r;
        let mut steps = Vec::new();
        let mut time = 0.0;
        let mut azimuth = 0.0;
        let turning = 1.0 + (body.carter + body.momentum.powi(2)).abs().sqrt();
        for _ in 0..MAX_STEPS {
            let step: Step<f64, 10> = Step::take(&body, &y, &slope, size);
            let scales =
                [y[R], y[R] * y[R] + y[DR].abs(), 1., 1., 1., turning, turning, turning, 1.];
            let error = step.error(&scales.map(|scale| 1.0 / (scale * TOLERANCE)));
            size = step.next_size(error).min(y[R] * y[R].max(1.0).sqrt());
            if error <= 1.0 {
                let fallen = step.end[R] <= floor;
                let end = time + step.size * if fallen { step.curve(R).solve(floor) } else { 1.0 };
                (y, slope) = (step.end, *step.end_slope());
                steps.push((time, azimuth, step));
                (time, azimuth) = (end, unwrapped(&y, azimuth));
                if fallen || time >= duration {
                    return Some(Self { body, steps, duration: time.min(duration) });
                }
            }
        }
        None
    }

    /// The proper time for which it was followed.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// The body at a proper time. Past the end it stays where it ended.
    pub fn at(&self, proper_time: f64) -> Event {
        let time = proper_time.clamp(0.0, self.duration);
        let (start, azimuth, step) =
            &self.steps[self.steps[1..].partition_point(|(start, ..)| *start <= time)];
        let y = step.at((time - start) / step.size);
        let n = Vector3::from_row_slice(&y[N..DN]).normalize();
        let dn = Vector3::from_row_slice(&y[DN..TWIST]);
        let theta = n.xy().norm().atan2(n.z);
        let around = unwrapped(&y, *azimuth);
        let p_theta = dn.dot(&Vector3::new(n.z * around.cos(), n.z * around.sin(), -theta.sin()));
        let ell = dn.dot(&Vector3::new(-around.sin(), around.cos(), 0.0));

        let m = self.body.hole.metric(y[R], theta);
        let gamma = (self.body.energy - m.omega * self.body.momentum) / m.alpha;
        let momentum = [y[DR] / (m.rho * m.delta.sqrt()), p_theta / m.rho, ell * m.rho / m.sigma];
        Event {
            r: y[R],
            theta: Degrees(theta.to_degrees()),
            azimuth: around + y[TWIST],
            time: y[TIME],
            velocity: momentum.map(|part| part / gamma),
        }
    }
}

/// The azimuth of n that is nearest to an earlier one.
fn unwrapped(y: &State, earlier: f64) -> f64 {
    earlier + (y[N + 1].atan2(y[N]) - earlier + PI).rem_euclid(TAU) - PI
}

impl Body {
    fn launch(
        hole: BlackHole,
        r: f64,
        theta: Degrees,
        velocity: Option<[f64; 3]>,
    ) -> (Self, State) {
        let a = hole.spin();
        let m = hole.metric(r, theta.radians());
        let (sin, cos) = theta.sin_cos();
        let fall = [1.0, -(2.0 * r * (r * r + a * a)).sqrt(), 0.0, 0.0];
        let [energy, dr, p_theta, ell] = velocity.map_or(fall, |[v_r, v_theta, v_phi]| {
            let gamma = 1.0 / (1.0 - v_r * v_r - v_theta * v_theta - v_phi * v_phi).sqrt();
            let parts = [
                m.alpha + m.omega * m.varpi * v_phi,
                m.rho * m.delta.sqrt() * v_r,
                m.rho * v_theta,
                m.sigma / m.rho * v_phi,
            ];
            parts.map(|part| gamma * part)
        });
        let carter = p_theta * p_theta + cos * cos * (a * a * (1.0 - energy * energy) + ell * ell);
        (
            Self { hole, energy, momentum: ell * sin, carter },
            [r, dr, sin, 0.0, cos, p_theta * cos, ell, -p_theta * sin, 0.0, 0.0],
        )
    }
}

impl System<f64, 10> for Body {
    fn slope(&self, y: &State) -> State {
        let Self { hole, energy: e, momentum: l, carter } = *self;
        let [r, dr, nx, ny, nz, dnx, dny, dnz, ..] = *y;
        let a = hole.spin();
        let p = e * (r * r + a * a) - a * l;
        let k = carter + (l - a * e).powi(2);
        let delta = hole.scaled_delta(1.0 / r) * r * r;
        let flattening = a * a * (e * e - 1.0);
        let spring = -(carter + l * l + 2.0 * flattening * nz * nz);
        // (P + r′)/Δ, whose second form is regular at the horizon for a body that falls.
        let drag = if dr > 0.0 { (p + dr) / delta } else { (r * r + k) / (p - dr) };
        [
            dr,
            2.0 * r * e * p - (r - 1.0) * (r * r + k) - r * delta,
            dnx,
            dny,
            dnz,
            spring * nx,
            spring * ny,
            (spring + flattening) * nz,
            a * (drag - e),
            p + 2.0 * r * drag + a * (l - a * e * (1.0 - nz * nz)),
        ]
        .map(|rate| rate / (r * r + a * a * nz * nz))
    }
}
