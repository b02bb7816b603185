//! Validates each `[[object]]` (a planet or a star) and builds its [`Object`].
//!
//! An object's `r` is the radial coordinate of its center, and its `radius` is its size, both in M, the hole's mass.
//! Each `key` parameter is the object's dotted path in the scene file, such as `object.2`, for messages.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use crate::angle::Degrees;
use crate::camera::Camera;
use crate::color::Linear;
use crate::matter::{Body, Object, Planet};
use crate::scene::Problem;
use crate::scene::settings::{self, HexColor, ObjectKind, ObjectMotion, Settings, Tracer};
use crate::scene::spelling::fold_name;
use crate::trace::camera_time_offset;

/// The least r of any part of an object, in units of the horizon's radius. Closer in, the Boyer–Lindquist φ winds
/// around without limit.
const MIN_RADIUS_IN_HORIZONS: f64 = 1.05;
/// The color of a planet that has neither a `color` nor a `texture`.
const DEFAULT_GROUND_COLOR: &str = "#7888a0";

/// The dotted path of each object's `texture` key, at which a failure to load it is reported. They are static because a
/// [`Planet`] holds its path as a `&'static str`.
static TEXTURE_KEYS: LazyLock<Vec<String>> = LazyLock::new(|| {
    (1..=Object::MAX_COUNT).map(|number| format!("object.{number}.texture")).collect()
});

/// Builds and validates all of a scene's objects. Their textures' paths are relative to `folder`.
pub fn objects(
    settings: &Settings,
    camera: &Camera,
    folder: &Path,
) -> Result<Vec<Object>, Problem> {
    let given = &settings.object;
    if given.len() > Object::MAX_COUNT {
        let message =
            format!("there are {} objects, and the limit is {}", given.len(), Object::MAX_COUNT);
        return Err(Problem::new(&format!("object.{}", Object::MAX_COUNT + 1), message));
    }
    if !given.is_empty() && !matches!(settings.render.tracer, Tracer::Kerr | Tracer::Flat) {
        return Err(Problem::new(
            "render.tracer",
            "only `render.tracer` \"kerr\" and \"flat\" draw objects",
        ));
    }
    let mut names = HashSet::new();
    let check_object = |(index, written): (usize, &settings::Object)| {
        let (object, key) =
            (object(written, &TEXTURE_KEYS[index], folder), format!("object.{}", index + 1));
        check_name(written, &mut names, &key)?;
        check_position(&object, camera, &key)?;
        check_camera_is_outside(&object, settings, camera, &key).map(|()| object)
    };
    given.iter().enumerate().map(check_object).collect()
}

fn object(given: &settings::Object, texture_key: &'static str, folder: &Path) -> Object {
    let settings::Object { r, radius, brightness, clouds, seed, atmosphere, .. } = *given;
    let default_color = if given.texture.is_some() {
        Linear::WHITE
    } else {
        HexColor::from(DEFAULT_GROUND_COLOR).to_linear()
    };
    let body = match given.kind {
        ObjectKind::Star => Body::Star(given.temperature),
        ObjectKind::Planet => Body::Planet(Planet {
            color: given.color.as_ref().map_or(default_color, HexColor::to_linear),
            texture: given.texture.as_ref().map(|path| (texture_key, folder.join(path))),
            // The rotation about its own axis, the fraction that clouds cover, their seed, and the air's relative scale
            // height.
            yaw: Degrees(given.yaw),
            clouds,
            seed,
            atmosphere,
            atmosphere_color: given.atmosphere_color.to_linear(),
        }),
    };
    let (theta, phi) = (Degrees(given.theta), Degrees(given.phi));
    Object { r, theta, phi, radius, orbits: given.motion == ObjectMotion::Orbit, brightness, body }
}

/// Checks that an object's name, if it has one, can stand in a dotted path and is not yet `taken`, in any letter case
/// or with other separators. Adds it to that set.
fn check_name(
    object: &settings::Object,
    taken: &mut HashSet<String>,
    key: &str,
) -> Result<(), Problem> {
    let Some(name) = &object.name else { return Ok(()) };
    let refuse = |message: String| Err(Problem::new(&format!("{key}.name"), message));
    if name.contains('.') || name.parse::<usize>().is_ok() {
        refuse(format!("`{key}.name` goes into keys, so it cannot be a number or have a dot"))
    } else if !taken.insert(fold_name(name)) {
        refuse(format!("two objects are named `{name}`"))
    } else {
        Ok(())
    }
}

/// Checks that an object is clear of the horizon, and that it moves slower than light.
fn check_position(object: &Object, camera: &Camera, key: &str) -> Result<(), Problem> {
    let hole = camera.hole();
    let min_r = MIN_RADIUS_IN_HORIZONS * hole.outer_horizon() + object.radius;
    if object.r <= min_r {
        let message =
            format!("`{key}` reaches down to the horizon, at r = {:.4}", hole.outer_horizon());
        return Err(Problem::new(&format!("{key}.r"), message)
            .help(format!("with this radius, it needs r above {min_r:.4}")));
    }
    // (dτ/dt)² at the object's center is positive only below the speed of light.
    if object.proper_time_rate_squared(hole) <= 0.0 {
        let (action, limit) = match object.orbits {
            true => {
                // Index 0 is for light that orbits toward +φ, as objects do: at the equator, and at this θ.
                ("orbit", hole.photon_orbits()[0].max(hole.photon_shell(object.theta.radians())[0]))
            }
            false => ("stand still", hole.ergosphere(object.theta.radians())),
        };
        let message = format!("`{key}` would have to outrun light to {action} at r = {}", object.r);
        return Err(Problem::new(&format!("{key}.r"), message)
            .help(format!("move it out to r > {:.4}", limit.max(object.r))));
    }
    Ok(())
}

fn check_camera_is_outside(
    object: &Object,
    settings: &Settings,
    camera: &Camera,
    key: &str,
) -> Result<(), Problem> {
    let r = camera.placement().r;
    if (r - object.r).abs() >= object.radius {
        return Ok(());
    }
    // The object's position is needed at the camera's coordinate time, which is ahead of the scene time (`camera.time`)
    // by about the light travel time from the hole. The flat tracer's rays are straight, so there that time is r.
    let time_offset = if settings.render.tracer == Tracer::Flat {
        r
    } else {
        camera_time_offset(camera.hole(), r)
    };
    let center = object.center(camera.hole(), settings.camera.time + time_offset);
    if (center - settings.camera.position()).norm() < object.radius {
        let problem =
            Problem::new(&format!("{key}.radius"), format!("the camera is inside `{key}`"));
        return Err(problem.help("move one of them, or make the object smaller"));
    }
    Ok(())
}
