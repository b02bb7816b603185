//! The keys of a scene file's `[camera]` table, and the geometry that follows from them. Angles are in degrees, and
//! lengths and times in M, the hole's mass. `[move]` is the table that imports a camera's animation from a file. A
//! *dome* is a planetarium's, and the *shifts* are the Doppler and gravitational ones.
//!
//! `table!` makes a struct from lines of the form `key: Type = default`, whose doc comments are the users' help.

use nalgebra::{Rotation3, Vector3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::angle::{Degrees, Turn, direction};

table! {
    Camera {
        /// The distance from the hole, as the Boyer–Lindquist radius.
        #[schemars(range(min = 0, max = 1e12))]
        r: f64 = 60.0,
        /// The angle from the spin axis: 0 sees the disk face-on, and 90 edge-on.
        #[schemars(range(min = 0, max = 180))]
        theta: f64 = 82.0,
        /// The azimuth around the spin axis. For a falling camera it is the ingoing azimuth, which stays finite at the
        /// horizon.
        #[schemars(range(min = -1e9, max = 1e9))]
        phi: f64 = 0.0,
        /// The time at which the picture is taken. The disk turns as this grows.
        #[schemars(range(min = -1e9, max = 1e9))]
        time: f64 = 0.0,
        /// The camera's velocity, which sets the aberration and the Doppler shift of what it sees.
        motion: Motion = Motion::Fido,
        /// What moves the camera during an animation.
        path: CameraPath = CameraPath::Keyframes,
        /// The time in seconds at which the camera is released. It then falls freely, through the horizon if its path
        /// leads there. With this key, `motion` is by default `"path"`.
        #[schemars(range(min = 0, max = 1e8))]
        release: Option<f64> = None,
        /// Where the camera looks before `yaw`, `pitch` and `roll` turn it.
        aim: Aim = Aim::Hole,
        /// Turns the camera to the right.
        #[schemars(range(min = -1e9, max = 1e9))]
        yaw: f64 = 0.0,
        /// Turns the camera upward, after `yaw`.
        #[schemars(range(min = -1e9, max = 1e9))]
        pitch: f64 = 0.0,
        /// Turns the camera clockwise as seen from behind it, after `pitch`.
        #[schemars(range(min = -1e9, max = 1e9))]
        roll: f64 = 0.0,
        /// How pixels map to directions.
        projection: Projection = Projection::Perspective,
        /// The horizontal field of view. By default it is 45 in perspective, where it must be under 180; 360 for an
        /// equirectangular image; and 180 for a fisheye or a dome.
        #[schemars(range(min = 1e-9, max = 360))]
        fov: Option<f64> = None,
        /// For a dome: how far above its front edge the camera's view is centered. For a tilted theater, add the
        /// theater's tilt.
        #[schemars(range(min = -180, max = 180))]
        tilt: f64 = 30.0,
        /// For a distant camera: the width of the view, in M. It takes the place of `r` and `fov`.
        #[schemars(range(min = 1e-6, max = 1e9))]
        field: f64 = 50.0,
        /// Not a scene key. The jump in `phi` when a released camera changed from the Boyer–Lindquist azimuth to the
        /// ingoing one. It is taken off again for the camera's position and axes, so that they stay continuous.
        #[serde(skip)]
        azimuth_offset: f64 = 0.0,
    }
}

/// The camera's velocity.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Motion {
    /// With the FIDO: the zero-angular-momentum observer (ZAMO), who hovers and is carried around by frame dragging.
    Fido,
    /// At rest relative to the distant stars, which is impossible inside the ergosphere.
    Static,
    /// Toward +φ, at the rate of the circular orbit at its radius.
    Orbit,
    /// Dropped from rest at infinity. This camera can also be between the horizons.
    FreeFall,
    /// `{ velocity = [v_r, v_theta, v_phi] }` is any velocity relative to the FIDO, in units of c.
    Velocity([f64; 3]),
    /// Along its keyframes or its `[move]`, with `animation.rate` as the rate of a distant clock.
    Path,
    /// `{ falling = [v_r, v_theta, v_phi] }` is any velocity relative to `"free-fall"`. This camera can also be between
    /// the horizons.
    Falling([f64; 3]),
}

/// What moves the camera during an animation.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CameraPath {
    /// Keyframes or a `[move]`, if there are any. They set the position, and `motion` alone sets the aberration and the
    /// shifts.
    Keyframes,
    /// Gravity: the camera falls freely from its position with its `motion`. The animation then runs on the camera's
    /// proper time.
    Geodesic,
}

/// Where the camera looks before it is turned.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Aim {
    /// At the hole, wherever aberration makes it appear.
    Hole,
    /// Along its own inward radial axis, as in the Double Negative paper (James et al. 2015).
    Radial,
}

/// How pixels map to directions.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Projection {
    /// An ordinary rectilinear lens.
    Perspective,
    /// Longitude and latitude, as for a 360° image.
    Equirectangular,
    /// An environment map to light a 3D model with: a whole equirectangular sphere, on the axes of the file from
    /// `kerr-render camera`.
    Environment,
    /// An equidistant fisheye whose circle is as wide as the image.
    Fisheye,
    /// A dome master: a square fisheye of the dome overhead, with its front at the bottom.
    Dome,
    /// A telescope at infinity, whose rays are parallel.
    Distant,
}

impl Camera {
    /// The horizontal field of view in degrees: the one that is given, or the projection's default.
    pub fn fov(&self) -> f64 {
        self.fov.unwrap_or(match self.projection {
            Projection::Perspective | Projection::Distant => 45.0,
            Projection::Equirectangular | Projection::Environment => 360.0,
            Projection::Fisheye | Projection::Dome => 180.0,
        })
    }

    /// The further pitch, after the camera's own turn, that points the image's center at a dome's zenith. It is 0 for
    /// any other projection.
    pub fn dome_pitch(&self) -> Degrees {
        Degrees(if self.projection == Projection::Dome { 90.0 - self.tilt } else { 0.0 })
    }

    /// The camera's yaw, pitch and roll.
    pub fn turn(&self) -> Turn {
        Turn { yaw: Degrees(self.yaw), pitch: Degrees(self.pitch), roll: Degrees(self.roll) }
    }

    pub fn set_turn(&mut self, turn: Turn) {
        (self.yaw, self.pitch, self.roll) = (turn.yaw.0, turn.pitch.0, turn.roll.0);
    }

    /// The rotation from the axes of the unturned camera, which are (e_r, e_φ, −e_θ), to the hole's Cartesian axes.
    pub fn local_to_world(&self) -> Rotation3<f64> {
        Turn {
            yaw: Degrees(self.azimuth_offset - self.phi),
            pitch: Degrees(self.theta - 90.0),
            roll: Degrees(0.0),
        }
        .rotation()
    }

    /// The Cartesian position, with r, θ and φ taken as spherical coordinates.
    pub fn position(&self) -> Vector3<f64> {
        // `direction` is the unit vector at a polar angle and an azimuth.
        direction(Degrees(self.theta), Degrees(self.phi - self.azimuth_offset)) * self.r
    }
}

/// The TOML value `{ velocity = components }`, for `camera.motion`.
pub fn velocity_table(components: Vec<f64>) -> toml::Value {
    toml::Table::from_iter([("velocity".into(), components.into())]).into()
}
