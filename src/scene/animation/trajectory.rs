//! [`CameraTrajectory`]: a camera in free fall, along a timelike geodesic, as a function of its proper time in M, the
//! hole's mass.
//!
//! The geodesic is integrated in ingoing coordinates, which are regular at the outer horizon. This module turns its
//! events into the `[camera]` settings of each frame: the position, the velocity and the scene time (`camera.time`).
//!
//! `Motion::FreeFall` is the fall from rest at infinity, and `Motion::Falling` is a velocity relative to that fall.
//! Only these two (`falls()`) can be inside the horizon. `Motion::Velocity` is relative to the FIDO (the
//! zero-angular-momentum observer). A camera's `placement()` has its r, θ and motion, while its φ and the scene time
//! are in the scene's `look`, the settings for shading.

use crate::angle::Degrees;
use crate::camera::{Camera, Motion};
use crate::geodesic::{Event, Worldline};
use crate::scene::{Problem, Scene, settings};
use crate::trace::lookback_time;

/// Where a fall through the horizon ends, as a fraction of the way from the outer horizon to the inner one, at which no
/// camera can be.
const END_DEPTH_FRACTION: f64 = 0.7;
/// How far above the outer horizon a camera stops if it cannot cross, as a fraction of the horizon's radius.
const HORIZON_CLEARANCE: f64 = 1e-3;
/// A camera keeps north upward, unless its path comes this close to a pole, where north swings around.
const NEAR_POLE_ANGLE: Degrees = Degrees(30.0);

/// The free fall of a camera from its place and velocity in one scene.
pub struct CameraTrajectory {
    start: Camera,
    start_azimuth: Degrees,
    /// The scene time at the start, in M.
    start_time: f64,
    kind: TrajectoryKind,
    /// Whether the camera may cross the outer horizon. Otherwise it stops just above it.
    crosses_horizon: bool,
}

enum TrajectoryKind {
    /// A circular equatorial orbit, with its period in proper time. The closed form keeps the camera's rays exactly the
    /// same in every frame, so they need not be traced again.
    Circular(f64),
    /// Any other geodesic, and whether it comes within [`NEAR_POLE_ANGLE`] of a pole.
    Integrated { worldline: Worldline, nears_pole: bool },
}

impl CameraTrajectory {
    /// The keys (scene settings) that a trajectory sets or assumes constant, and that keyframes therefore cannot change
    /// during it.
    pub const CONTROLLED_KEYS: [&str; 6] = [
        "camera.r",
        "camera.theta",
        "camera.phi",
        "camera.time",
        "camera.motion",
        "black_hole.spin",
    ];

    /// Follows a scene's camera for the proper time `duration`, or until its fall ends. A camera that was `released`
    /// (by `camera.release`) may cross the horizon whatever its `motion`.
    pub fn new(scene: &Scene, duration: f64, released: bool) -> Result<Self, Problem> {
        let start = scene.optics.camera;
        let crosses_horizon = released || start.placement().motion.falls();
        let kind = match Self::circular_period(&start) {
            Some(period) => TrajectoryKind::Circular(period),
            None => {
                let worldline =
                    integrate_worldline(&start, duration, crosses_horizon).map_err(|problem| {
                        if released {
                            Problem { key: "camera.release".into(), ..problem }
                        } else {
                            problem
                        }
                    })?;
                TrajectoryKind::Integrated {
                    nears_pole: worldline.nearest_to_axis() < NEAR_POLE_ANGLE,
                    worldline,
                }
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

    /// The period in proper time, if the camera is on a circular equatorial orbit.
    pub fn circular_period(camera: &Camera) -> Option<f64> {
        let placement = camera.placement();
        (placement.motion == Motion::Orbit && placement.theta.0 == 90.0)
            .then(|| camera.hole().proper_period(placement.r))
    }

    /// The proper time that the trajectory covers.
    pub fn duration(&self) -> f64 {
        match &self.kind {
            TrajectoryKind::Circular(_) => f64::INFINITY,
            TrajectoryKind::Integrated { worldline, .. } => worldline.duration(),
        }
    }

    /// The scene time after a proper time. It is the time at the hole whose light now reaches the camera: the camera's
    /// ingoing time, less the light travel time (`lookback_time`) to its radius.
    pub fn scene_time(&self, proper_time: f64) -> f64 {
        let r = self.start.placement().r;
        let elapsed = match &self.kind {
            TrajectoryKind::Circular(period) => {
                self.start.hole().orbital_period(r) * proper_time / period
            }
            TrajectoryKind::Integrated { worldline, .. } => {
                let event = worldline.at(proper_time);
                event.time - lookback_time(event.r) + lookback_time(r)
            }
        };
        self.start_time + elapsed
    }

    /// Sets the position, velocity and time of `camera` to those after a proper time.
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
            TrajectoryKind::Integrated { worldline, .. } => {
                self.apply_event(camera, &worldline.at(proper_time))
            }
        }
    }

    /// The roll about the radial direction that keeps the image from turning over as the camera passes a pole. It
    /// applies before the camera's own yaw, pitch and roll. `None` if the trajectory stays away from the poles.
    pub fn polar_roll(&self, proper_time: f64) -> Option<Degrees> {
        let TrajectoryKind::Integrated { worldline, nears_pole: true } = &self.kind else {
            return None;
        };
        // The bearing is the angle from north of an arrow that is parallel-transported over the sphere of θ and φ.
        Some(worldline.at(proper_time).bearing)
    }

    /// Sets the position and velocity of `camera` to those at an event of the worldline.
    fn apply_event(&self, camera: &mut settings::Camera, event: &Event) {
        let start = self.start.placement();
        // The event's azimuth is the ingoing one, as is `phi` for a camera that can cross the horizon. Any other camera
        // has the Boyer–Lindquist azimuth as its `phi`. `offset` is the first less the second, in degrees. The camera
        // keeps the jump from one to the other as `azimuth_offset`, so that its position stays continuous.
        let offset = |r: f64| self.start.hole().ingoing_azimuth_offset(1.0 / r).to_degrees();
        let start_offset = if start.motion.falls() { 0.0 } else { offset(start.r) };
        (camera.r, camera.theta, camera.phi) = (
            event.r,
            event.theta.0,
            self.start_azimuth.0 + start_offset + event.azimuth.to_degrees(),
        );
        if !self.crosses_horizon {
            (camera.motion, camera.phi) =
                (settings::Motion::Velocity(event.velocity), camera.phi - offset(event.r));
        } else if start.motion != Motion::FreeFall {
            (camera.motion, camera.azimuth_offset) =
                (settings::Motion::Falling(event.relative_to_free_fall), start_offset);
        }
    }
}

/// Integrates the geodesic of the camera `start` for the proper time `duration`, or until it has fallen as far as it
/// may.
fn integrate_worldline(
    start: &Camera,
    duration: f64,
    crosses_horizon: bool,
) -> Result<Worldline, Problem> {
    let refuse = |message: &str| Problem::new("camera.path", message);
    if start.is_distant() {
        return Err(refuse("a distant camera cannot follow a geodesic"));
    }
    let hole = start.hole();
    let placement = start.placement();
    let (outer, inner) = (hole.outer_horizon(), hole.inner_horizon());
    let min_r = if crosses_horizon {
        outer + (inner - outer) * END_DEPTH_FRACTION
    } else {
        outer * (1.0 + HORIZON_CLEARANCE)
    };
    // `None` stands for the fall from rest at infinity, which needs no velocity relative to the FIDO.
    let velocity = match (placement.motion, start.velocity()) {
        (Motion::FreeFall, _) => None,
        (_, Some(velocity)) => Some(velocity.spherical()),
        (_, None) => {
            return Err(refuse(
                "a geodesic that starts inside the horizon needs motion = \"free-fall\"",
            ));
        }
    };
    if placement.r <= min_r {
        let message =
            format!("this geodesic ends at r = {min_r:.4}, so the camera must start above that");
        return Err(refuse(&message));
    }
    Worldline::new(hole, placement.r, placement.theta, velocity, duration, min_r).ok_or_else(|| {
        refuse(&format!("the camera would circle the hole over {} times", Worldline::MAX_ORBITS))
            .help("lower `animation.rate`")
    })
}
