//! A camera that falls freely, and where it is at each proper time.

use crate::angle::Degrees;
use crate::camera::{Camera, Motion};
use crate::geodesic::{Event, Worldline};
use crate::scene::{Problem, Scene, settings};
use crate::trace::lookback_time;

/// A fall through the horizon ends this part of the way from the outer horizon to the inner, where no camera can be.
const END_DEPTH_FRACTION: f64 = 0.7;
/// A camera that cannot cross the outer horizon stops this little above it, in parts of its radius.
const HORIZON_CLEARANCE: f64 = 1e-3;
/// A camera keeps north upward, unless its path comes this near a pole, where north swings around.
const NEAR_POLE_ANGLE: Degrees = Degrees(30.0);

pub struct CameraTrajectory {
    start: Camera,
    start_azimuth: Degrees,
    start_time: f64,
    kind: TrajectoryKind,
    /// Whether it can go through the horizon.
    crosses_horizon: bool,
}

enum TrajectoryKind {
    /// A circular orbit with this proper period. Its closed form keeps the rays exactly the same in
    /// every frame.
    Circular(f64),
    /// Any other, and whether it comes near a pole.
    Integrated { line: Worldline, polar: bool },
}

impl CameraTrajectory {
    /// The keys that a flight sets, or takes to be constant.
    pub const CONTROLLED_KEYS: [&str; 6] = [
        "camera.r",
        "camera.theta",
        "camera.phi",
        "camera.time",
        "camera.motion",
        "black_hole.spin",
    ];

    /// The flight of a scene's camera for a proper time, or for as much of it as is possible. One that
    /// was `released` goes through the horizon, however it moves.
    pub fn new(scene: &Scene, duration: f64, released: bool) -> Result<Self, Problem> {
        let start = scene.optics.camera;
        let crosses_horizon = released || start.placement().motion.falls();
        let kind = match Self::circular_period(&start) {
            Some(period) => TrajectoryKind::Circular(period),
            None => {
                let line =
                    integrate_worldline(&start, duration, crosses_horizon).map_err(|problem| {
                        if released {
                            Problem { key: "camera.release".into(), ..problem }
                        } else {
                            problem
                        }
                    })?;
                TrajectoryKind::Integrated { polar: line.nearest_to_axis() < NEAR_POLE_ANGLE, line }
            }
        };
        Ok(Self {
            start,
            start_azimuth: scene.look.azimuth,
            start_time: scene.look.time,
            kind,
            crosses_horizon,
        })
    }

    /// The proper time of one orbit, for a camera on a circular one.
    pub fn circular_period(camera: &Camera) -> Option<f64> {
        let at = camera.placement();
        (at.motion == Motion::Orbit && at.theta.0 == 90.0)
            .then(|| camera.hole().proper_period(at.r))
    }

    /// The proper time for which it is followed.
    pub fn duration(&self) -> f64 {
        match &self.kind {
            TrajectoryKind::Circular(_) => f64::INFINITY,
            TrajectoryKind::Integrated { line, .. } => line.duration(),
        }
    }

    /// The picture's time after a proper time. It leaves out the light's way to the camera, as the
    /// delay of a ray does.
    pub fn scene_time(&self, proper_time: f64) -> f64 {
        let r = self.start.placement().r;
        let passed = match &self.kind {
            TrajectoryKind::Circular(period) => {
                self.start.hole().orbital_period(r) * proper_time / period
            }
            TrajectoryKind::Integrated { line, .. } => {
                let event = line.at(proper_time);
                event.time - lookback_time(event.r) + lookback_time(r)
            }
        };
        self.start_time + passed
    }

    /// Puts a camera where the flight is after a proper time.
    pub fn apply(&self, camera: &mut settings::Camera, proper_time: f64) {
        camera.time = self.scene_time(proper_time);
        match &self.kind {
            TrajectoryKind::Circular(period) => {
                let start = self.start.placement();
                (camera.r, camera.theta, camera.phi) = (
                    start.r,
                    start.theta.0,
                    self.start_azimuth.0 + 360.0 * (proper_time / period).fract(),
                );
            }
            TrajectoryKind::Integrated { line, .. } => {
                self.apply_event(camera, &line.at(proper_time))
            }
        }
    }

    /// How far it must be rolled about the radial direction, under its own turns, so as not to turn over at a pole.
    pub fn polar_roll(&self, proper_time: f64) -> Option<Degrees> {
        let TrajectoryKind::Integrated { line, polar: true } = &self.kind else { return None };
        Some(line.at(proper_time).bearing)
    }

    fn apply_event(&self, camera: &mut settings::Camera, event: &Event) {
        let start = self.start.placement();
        // Only a camera that can cross the horizon has the ingoing azimuth as its `phi`.
        let offset = |r: f64| self.start.hole().ingoing_azimuth_offset(1.0 / r).to_degrees();
        let lead = if start.motion.falls() { 0.0 } else { offset(start.r) };
        (camera.r, camera.theta, camera.phi) =
            (event.r, event.theta.0, self.start_azimuth.0 + lead + event.azimuth.to_degrees());
        if !self.crosses_horizon {
            (camera.motion, camera.phi) =
                (settings::Motion::Velocity(event.velocity), camera.phi - offset(event.r));
        } else if start.motion != Motion::FreeFall {
            (camera.motion, camera.azimuth_offset) =
                (settings::Motion::Falling(event.relative_to_free_fall), lead);
        }
    }
}

fn integrate_worldline(start: &Camera, duration: f64, crosses: bool) -> Result<Worldline, Problem> {
    let refuse = |message: &str| Problem::new("camera.path", message);
    if start.is_distant() {
        return Err(refuse("a distant camera cannot follow a geodesic"));
    }
    let hole = start.hole();
    let at = start.placement();
    let (outer, inner) = (hole.outer_horizon(), hole.inner_horizon());
    let floor = if crosses {
        outer + (inner - outer) * END_DEPTH_FRACTION
    } else {
        outer * (1.0 + HORIZON_CLEARANCE)
    };
    let velocity = match (at.motion, start.velocity()) {
        (Motion::FreeFall, _) => None,
        (_, Some(velocity)) => Some(velocity.spherical()),
        (_, None) => {
            return Err(refuse(
                "a geodesic that starts inside the horizon needs motion = \"free-fall\"",
            ));
        }
    };
    if at.r <= floor {
        let message =
            format!("this geodesic ends at r = {floor:.4}, so the camera must start above that");
        return Err(refuse(&message));
    }
    Worldline::new(hole, at.r, at.theta, velocity, duration, floor).ok_or_else(|| {
        refuse("the camera would circle the hole more than a thousand times")
            .help("lower `animation.rate`")
    })
}
