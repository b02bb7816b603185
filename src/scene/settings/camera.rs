//! The keys of `[camera]`.

use nalgebra::{Rotation3, Vector3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::angle::{Degrees, Turn, direction};

table! {
    Camera {
        /// The Boyer–Lindquist radius.
        #[schemars(range(min = 0, max = 1e12))]
        r: f64 = 60.0,
        /// The angle from the spin axis: 0 is face-on, and 90 is edge-on.
        #[schemars(range(min = 0, max = 180))]
        theta: f64 = 82.0,
        /// The azimuth. For a falling camera it is the ingoing one, which is finite at the horizon.
        #[schemars(range(min = -1e9, max = 1e9))]
        phi: f64 = 0.0,
        /// When the picture is taken. The disk turns as this grows.
        #[schemars(range(min = -1e9, max = 1e9))]
        time: f64 = 0.0,
        /// How the camera moves.
        motion: Motion = Motion::Fido,
        /// What moves it during a film.
        path: CameraPath = CameraPath::Keyframes,
        /// The second of the film at which it is let go. It then falls freely, through the horizon if its path leads
        /// there. With this, `motion` is by default `"path"`.
        #[schemars(range(min = 0, max = 1e8))]
        release: Option<f64> = None,
        /// Where it looks before it is turned.
        aim: Aim = Aim::Hole,
        /// A turn to the right.
        #[schemars(range(min = -1e9, max = 1e9))]
        yaw: f64 = 0.0,
        /// A turn upward, after `yaw`.
        #[schemars(range(min = -1e9, max = 1e9))]
        pitch: f64 = 0.0,
        /// A turn clockwise as seen from behind the camera, after `pitch`.
        #[schemars(range(min = -1e9, max = 1e9))]
        roll: f64 = 0.0,
        /// How the picture maps to directions.
        projection: Projection = Projection::Perspective,
        /// The horizontal field of view. By default it is 45 in perspective, where it must be under
        /// 180; 360 for an equirectangular picture; and 180 for a fisheye or a dome.
        #[schemars(range(min = 1e-9, max = 360))]
        fov: Option<f64> = None,
        /// On a dome, how far above its front edge the camera's view is centered. For a tilted
        /// theater, add its tilt.
        #[schemars(range(min = -180, max = 180))]
        tilt: f64 = 30.0,
        /// The width of a distant camera's picture, in M. It takes the place of `r` and `fov`.
        #[schemars(range(min = 1e-6, max = 1e9))]
        field: f64 = 50.0,
        /// How far `phi` has been moved on by the change to the ingoing azimuth, as the camera was let go.
        #[serde(skip)]
        azimuth_offset: f64 = 0.0,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Motion {
    /// With the FIDO, the observer who hovers and lets the spin of space carry it around.
    Fido,
    /// At rest relative to the distant stars, which is impossible inside the ergosphere.
    Static,
    /// Toward +φ, at the rate of the circular orbit at its radius.
    Orbit,
    /// Dropped from rest at infinity. This camera can also be between the horizons.
    FreeFall,
    /// `{ velocity = [v_r, v_theta, v_phi] }` is any velocity relative to the FIDO, in units of c.
    Velocity([f64; 3]),
    /// As its keyframes or its `[move]` carry it, while `animation.rate` passes on a distant clock.
    Path,
    /// `{ falling = [v_r, v_theta, v_phi] }` is any velocity relative to `"free-fall"`, and can be between the horizons too.
    Falling([f64; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CameraPath {
    /// Any keyframes, or a `[move]`. They place it, and `motion` alone gives its aberration and shifts.
    Keyframes,
    /// Gravity, from this place and `motion`. The film then runs on the camera's own time.
    Geodesic,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Aim {
    /// At the hole, wherever aberration moves it.
    Hole,
    /// Along its own inward axis, as in the Double Negative paper.
    Radial,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Projection {
    /// An ordinary lens.
    Perspective,
    /// Longitude and latitude, as for a 360° picture.
    Equirectangular,
    /// The same all around, on the axes of the file from `kerr-render camera`: a map to light a ship with.
    Environment,
    /// An equidistant fisheye whose circle is as wide as the picture.
    Fisheye,
    /// A dome master: a square fisheye of the dome overhead, with its front at the bottom.
    Dome,
    /// A telescope at infinity.
    Distant,
}

impl Camera {
    pub fn fov(&self) -> f64 {
        self.fov.unwrap_or(match self.projection {
            Projection::Perspective | Projection::Distant => 45.0,
            Projection::Equirectangular | Projection::Environment => 360.0,
            Projection::Fisheye | Projection::Dome => 180.0,
        })
    }

    /// Its last turn upward, which takes a dome's zenith above what it faces.
    pub fn dome_pitch(&self) -> Degrees {
        Degrees(if self.projection == Projection::Dome { 90.0 - self.tilt } else { 0.0 })
    }

    pub fn turn(&self) -> Turn {
        Turn { yaw: Degrees(self.yaw), pitch: Degrees(self.pitch), roll: Degrees(self.roll) }
    }

    pub fn set_turn(&mut self, turn: Turn) {
        (self.yaw, self.pitch, self.roll) = (turn.yaw.0, turn.pitch.0, turn.roll.0);
    }

    /// Takes its unturned axes, which are (e_r, e_φ, −e_θ), to the hole's.
    pub fn local_to_world(&self) -> Rotation3<f64> {
        Turn {
            yaw: Degrees(self.azimuth_offset - self.phi),
            pitch: Degrees(self.theta - 90.0),
            roll: Degrees(0.0),
        }
        .rotation()
    }

    /// Its r, θ and φ, taken as spherical coordinates.
    pub fn position(&self) -> Vector3<f64> {
        direction(Degrees(self.theta), Degrees(self.phi - self.azimuth_offset)) * self.r
    }
}

/// A `motion` at this velocity, as a scene writes it.
pub fn velocity_table(components: Vec<f64>) -> toml::Value {
    toml::Table::from_iter([("velocity".into(), components.into())]).into()
}
