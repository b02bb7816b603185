//! A camera that falls freely, and where it is at each proper time.

use super::{Problem, Scene, settings};
use crate::angle::{Degrees, Turn};
use crate::camera::{Camera, Motion};
use crate::geodesic::{Event, Worldline};
use crate::trace::lookback;

/// The fall from rest at infinity ends this part of the way from the outer horizon to the inner.
const DEPTH: f64 = 0.7;
/// Any other ends this little above the outer one, in parts of its radius.
const CLEARANCE: f64 = 1e-3;
/// A camera keeps north upward, unless its path comes this near a pole, where north swings around.
const POLAR: Degrees = Degrees(30.0);

pub struct Flight {
    start: Camera,
    azimuth: Degrees,
    time: f64,
    path: Path,
}

enum Path {
    /// A circular orbit with this proper period. Its closed form keeps the rays exactly the same in
    /// every frame.
    Circle(f64),
    /// Any other, and whether it comes near a pole.
    Free { line: Worldline, polar: bool },
}

impl Flight {
    /// The keys that a flight sets, or takes to be constant.
    pub const KEYS: [&str; 6] = [
        "camera.r",
        "camera.theta",
        "camera.phi",
        "camera.time",
        "camera.motion",
        "black_hole.spin",
    ];

    /// The flight of a scene's camera for a proper time, or for as much of it as is possible.
    pub fn new(scene: &Scene, duration: f64) -> Result<Self, Problem> {
        let start = scene.optics.camera;
        let path = match Self::circular_period(&start) {
            Some(period) => Path::Circle(period),
            None => {
                let line = follow(&start, duration)?;
                Path::Free { polar: line.nearest_to_axis() < POLAR, line }
            }
        };
        Ok(Self { start, azimuth: scene.look.azimuth, time: scene.look.time, path })
    }

    /// The proper time of one orbit, for a camera on a circular one.
    pub fn circular_period(camera: &Camera) -> Option<f64> {
        let at = camera.placement();
        (at.motion == Motion::Orbit && at.theta.0 == 90.0)
            .then(|| camera.hole().proper_period(at.r))
    }

    /// The proper time for which it is followed.
    pub fn duration(&self) -> f64 {
        match &self.path {
            Path::Circle(_) => f64::INFINITY,
            Path::Free { line, .. } => line.duration(),
        }
    }

    /// The picture's time after a proper time. It leaves out the light's way to the camera, as the
    /// delay of a ray does.
    pub fn picture_time(&self, proper_time: f64) -> f64 {
        let r = self.start.placement().r;
        let passed = match &self.path {
            Path::Circle(period) => self.start.hole().orbital_period(r) * proper_time / period,
            Path::Free { line, .. } => {
                let event = line.at(proper_time);
                event.time - lookback(event.r) + lookback(r)
            }
        };
        self.time + passed
    }

    /// Puts a camera where the flight is after a proper time.
    pub fn place(&self, camera: &mut settings::Camera, proper_time: f64) {
        match &self.path {
            Path::Circle(period) => {
                camera.phi = self.azimuth.0 + 360.0 * (proper_time / period).fract()
            }
            Path::Free { line, polar } => {
                let event = line.at(proper_time);
                self.place_at(camera, &event);
                if *polar {
                    roll(camera, event.bearing);
                }
            }
        }
    }

    fn place_at(&self, camera: &mut settings::Camera, event: &Event) {
        let start = self.start.placement();
        let mut turn = event.azimuth;
        if start.motion != Motion::FreeFall {
            // Only a camera that falls from infinity has the ingoing azimuth as its `phi`.
            let hole = self.start.hole();
            turn += hole.azimuth_offset(1.0 / start.r) - hole.azimuth_offset(1.0 / event.r);
            camera.motion = settings::Motion::Velocity(event.velocity);
        }
        (camera.r, camera.theta, camera.phi) =
            (event.r, event.theta.0, self.azimuth.0 + turn.to_degrees());
    }
}

fn follow(start: &Camera, duration: f64) -> Result<Worldline, Problem> {
    let refuse = |message: &str| Problem::new("camera.path", message);
    if start.is_distant() {
        return Err(refuse("a distant camera cannot follow a geodesic"));
    }
    let hole = start.hole();
    let at = start.placement();
    let (outer, inner) = (hole.outer_horizon(), hole.inner_horizon());
    let (velocity, floor) = match start.velocity().filter(|_| at.motion != Motion::FreeFall) {
        Some(velocity) => (Some(velocity.spherical()), outer * (1.0 + CLEARANCE)),
        None => (None, outer + (inner - outer) * DEPTH),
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

/// Rolls a camera about the radial direction, under whatever turns it already has.
fn roll(camera: &mut settings::Camera, bearing: Degrees) {
    let [yaw, pitch, roll] = [camera.yaw, camera.pitch, camera.roll].map(Degrees);
    let turn = Turn { yaw, pitch, roll }.after_roll(bearing);
    (camera.yaw, camera.pitch, camera.roll) = (turn.yaw.0, turn.pitch.0, turn.roll.0);
}
