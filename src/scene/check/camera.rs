//! Validates the scene's `[camera]` table and builds the [`Camera`], or explains why no observer can be there and what
//! would work.
//!
//! The FIDO is the zero-angular-momentum observer (ZAMO), and an [`OnFido`] is a vector in its orthonormal frame. A
//! [`Turn`] is a yaw, pitch and roll, and lengths are in M, the hole's mass. A `Problem` names the key (the setting) at
//! fault.

use crate::angle::{Degrees, Turn};
use crate::camera::{Camera, Impossible, Motion, OnFido, Placement, Projection};
use crate::kerr::BlackHole;
use crate::scene::Problem;
use crate::scene::settings::{self, Aim};

pub fn camera(hole: BlackHole, camera: &settings::Camera) -> Result<Camera, Problem> {
    let fov = Degrees(camera.fov());
    let projection = match camera.projection {
        settings::Projection::Perspective if fov >= Degrees(180.0) => {
            return Err(Problem::new(
                "camera.fov",
                "in perspective, `camera.fov` must be under 180",
            )
            .help("for a wider view, set projection = \"fisheye\" or \"equirectangular\""));
        }
        settings::Projection::Perspective => Projection::Perspective(fov),
        settings::Projection::Equirectangular => Projection::Equirectangular(fov),
        settings::Projection::Environment => Projection::Equirectangular(Degrees(360.0)),
        settings::Projection::Fisheye | settings::Projection::Dome => Projection::Fisheye(fov),
        // A camera at infinity, whose `field` is the width of its view in M.
        settings::Projection::Distant => Projection::Distant(camera.field),
    };
    let motion = match camera.motion {
        // An animation has already replaced `Path` with the path's velocity. A still has no path, and stays at rest.
        settings::Motion::Fido | settings::Motion::Path => Motion::Fido,
        // A velocity along r, θ and φ, relative to `FreeFall`, which is the fall from rest at infinity.
        settings::Motion::Falling(components) => {
            Motion::Falling(OnFido::from_spherical(components))
        }
        settings::Motion::Static => Motion::Static,
        settings::Motion::Orbit => Motion::Orbit,
        settings::Motion::FreeFall => Motion::FreeFall,
        settings::Motion::Velocity(components) => {
            Motion::Velocity(OnFido::from_spherical(components))
        }
    };
    // An environment map is fixed to the world's axes, so its turn undoes the camera's own. It has +x at its center,
    // where an unturned camera at φ = 0 looks along −x.
    let about_face = Turn { yaw: Degrees(180.0), ..Turn::default() }.rotation();
    let is_environment = camera.projection == settings::Projection::Environment;
    let placement = Placement {
        r: camera.r,
        theta: Degrees(camera.theta),
        motion,
        // Whether the camera turns to undo the aberration of the hole's direction.
        aims_at_hole: camera.aim == Aim::Hole,
        turn: if is_environment {
            Turn::from_rotation(camera.local_to_world().inverse() * about_face)
        } else {
            camera.turn()
        },
        // A further pitch, which points a planetarium dome's image at its zenith.
        lift: camera.dome_pitch(),
        projection,
    };
    Camera::new(hole, placement).map_err(|reason| explain_impossible(hole, placement, reason))
}

/// Says which key makes a placement impossible, and which value would work. Each `limit` is a radius.
fn explain_impossible(hole: BlackHole, placement: Placement, reason: Impossible) -> Problem {
    let (key, advice) = match (reason, placement.motion) {
        (Impossible::UnderInnerHorizon(limit), _) => {
            ("camera.r", format!("keep r above {limit:.6}"))
        }
        (Impossible::UnderHorizon(limit), _) => (
            "camera.r",
            format!("move out to r > {limit:.6}, or set motion = \"free-fall\" to fall in"),
        ),
        (Impossible::StaticInErgosphere(limit), _) => (
            "camera.motion",
            format!("move out to r > {limit:.6}, or set motion = \"fido\" to be carried along"),
        ),
        (Impossible::FasterThanLight(_), Motion::Orbit) => {
            // Search the next 5 M outward for the nearest radius that works, in steps of 0.001 (the last printed
            // digit). The added 0.0005 makes the printed value round up.
            let mut radii = (0..5000).map(|step| placement.r + 1e-3 * f64::from(step));
            let nearest = radii.find(|&r| Camera::new(hole, Placement { r, ..placement }).is_ok());
            // Failing that, name the radius of the circular orbit of light toward +φ.
            let min_radius = nearest.unwrap_or(hole.photon_orbits()[0]) + 5e-4;
            (
                "camera.motion",
                format!(
                    "an orbit here needs r = {min_radius:.3} or more; motion = \"fido\" works closer in"
                ),
            )
        }
        (Impossible::FasterThanLight(_), _) => (
            "camera.motion",
            "the velocity is in units of c, and its length must be under 1".into(),
        ),
    };
    Problem::new(key, format!("`{key}` is impossible: {reason}")).help(advice)
}
