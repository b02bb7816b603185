//! A camera that falls freely, as the scene keys that place it at each proper time.

use std::f64::consts::TAU;

use toml::{Table, Value};

use super::{Problem, Scene};
use crate::camera::{Camera, Motion};
use crate::geodesic::Worldline;
use crate::trace::lookback;

/// The fall from rest at infinity ends this part of the way from the outer horizon to the inner.
const DEPTH: f64 = 0.7;
/// Any other ends this little above the outer one, in parts of its radius.
const CLEARANCE: f64 = 1e-3;

pub struct Flight {
    start: Camera,
    azimuth: f64,
    time: f64,
    /// `None` on a circular orbit, whose closed form keeps the rays exactly the same in every frame.
    worldline: Option<Worldline>,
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
        let start = scene.optics.camera.clone();
        let refuse = |what: &str| Problem::new("camera.path", what);
        let hole = start.hole();
        let placement = *start.placement();
        if start.is_distant() {
            return Err(refuse("a distant camera cannot follow a geodesic"));
        }
        let (outer, inner) = (hole.outer_horizon(), hole.inner_horizon());
        let (velocity, floor) =
            match start.velocity().filter(|_| placement.motion != Motion::FreeFall) {
                Some(velocity) => (Some(velocity.spherical()), outer * (1.0 + CLEARANCE)),
                None => (None, outer + (inner - outer) * DEPTH),
            };
        if placement.r <= floor {
            return Err(refuse(&format!(
                "this geodesic ends at r = {floor:.4}, so the camera must start above that"
            )));
        }
        let follow = || {
            Worldline::new(hole, placement.r, placement.theta, velocity, duration, floor)
                .ok_or_else(|| {
                    refuse("the camera would circle the hole more than a thousand times")
                        .help("lower `animation.rate`")
                })
        };
        let worldline = Self::circular_period(&start).is_none().then(follow).transpose()?;
        Ok(Self { start, azimuth: scene.look.azimuth.radians(), time: scene.look.time, worldline })
    }

    /// The proper time of one orbit, for a camera on a circular one.
    pub fn circular_period(camera: &Camera) -> Option<f64> {
        let (hole, at) = (camera.hole(), camera.placement());
        let circles = at.motion == Motion::Orbit && at.theta.0 == 90.0;
        let slowing = hole.metric(at.r, at.theta.radians()).alpha
            * (1.0 - hole.orbital_speed(at.r).powi(2)).sqrt();
        circles.then(|| hole.orbital_period(at.r) * slowing)
    }

    /// The proper time for which it is followed.
    pub fn duration(&self) -> f64 {
        self.worldline.as_ref().map_or(f64::INFINITY, Worldline::duration)
    }

    /// The picture's time after a proper time. It leaves out the light's way to the camera, as the
    /// delay of a ray does.
    pub fn picture_time(&self, proper_time: f64) -> f64 {
        let hole = self.start.hole();
        let r = self.start.placement().r;
        self.time
            + match (&self.worldline, Self::circular_period(&self.start)) {
                (Some(worldline), _) => {
                    let event = worldline.at(proper_time);
                    event.time - lookback(event.r) + lookback(r)
                }
                (None, period) => hole.orbital_period(r) * proper_time / period.unwrap_or(1.0),
            }
    }

    pub fn keys(&self, proper_time: f64) -> Vec<(&'static str, Value)> {
        let (hole, start) = (self.start.hole(), self.start.placement());
        let mut keys = vec![("camera.time", self.picture_time(proper_time).into())];
        let mut azimuth = self.azimuth;
        if let Some(worldline) = &self.worldline {
            let event = worldline.at(proper_time);
            azimuth += event.azimuth;
            keys.extend([("camera.r", event.r.into()), ("camera.theta", event.theta.0.into())]);
            if start.motion != Motion::FreeFall {
                azimuth += hole.azimuth_offset(1.0 / start.r) - hole.azimuth_offset(1.0 / event.r);
                keys.push((
                    "camera.motion",
                    Table::from_iter([("velocity".into(), event.velocity.to_vec().into())]).into(),
                ));
            }
        } else if let Some(period) = Self::circular_period(&self.start) {
            azimuth += TAU * (proper_time / period).fract();
        }
        keys.push(("camera.phi", azimuth.to_degrees().into()));
        keys
    }
}
