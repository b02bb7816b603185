//! A scene's planets and stars, if they can be where it puts them.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use crate::angle::Degrees;
use crate::camera::Camera;
use crate::color::Linear;
use crate::matter::{Body, Object, Planet};
use crate::scene::Problem;
use crate::scene::document::spelling::fold_name;
use crate::scene::settings::{self, HexColor, ObjectKind, ObjectMotion, Settings, Tracer};
use crate::trace::camera_time_offset;

/// No part of an object is nearer than this many times the horizon's radius, where φ begins to wind.
const MIN_RADIUS_IN_HORIZONS: f64 = 1.05;
/// The color of a planet that is given neither one nor a texture.
const DEFAULT_GROUND_COLOR: &str = "#7888a0";

/// The key of each object's texture, by which a failure to load it is reported. A planet holds it as a `&'static str`.
static TEXTURE_KEYS: LazyLock<Vec<String>> = LazyLock::new(|| {
    (1..=Object::MAX_COUNT).map(|number| format!("object.{number}.texture")).collect()
});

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
    let checked = |(index, own): (usize, &settings::Object)| {
        let (object, key) =
            (object(own, &TEXTURE_KEYS[index], folder), format!("object.{}", index + 1));
        check_name(own, &mut names, &key)?;
        check_position(&object, camera, &key)?;
        check_camera_is_outside(&object, settings, camera, &key).map(|()| object)
    };
    given.iter().enumerate().map(checked).collect()
}

fn object(given: &settings::Object, texture_key: &'static str, folder: &Path) -> Object {
    let settings::Object { r, radius, brightness, clouds, seed, atmosphere, .. } = *given;
    let untinted = if given.texture.is_some() {
        Linear::WHITE
    } else {
        HexColor::from(DEFAULT_GROUND_COLOR).to_linear()
    };
    let body = match given.kind {
        ObjectKind::Star => Body::Star(given.temperature),
        ObjectKind::Planet => Body::Planet(Planet {
            color: given.color.as_ref().map_or(untinted, HexColor::to_linear),
            texture: given.texture.as_ref().map(|path| (texture_key, folder.join(path))),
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

/// Adds any name that an object has to those that are `taken`.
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

fn check_position(object: &Object, camera: &Camera, key: &str) -> Result<(), Problem> {
    let hole = camera.hole();
    let least = MIN_RADIUS_IN_HORIZONS * hole.outer_horizon() + object.radius;
    if object.r <= least {
        let message =
            format!("`{key}` reaches down to the horizon, at r = {:.4}", hole.outer_horizon());
        return Err(Problem::new(&format!("{key}.r"), message)
            .help(format!("with this radius, it needs r above {least:.4}")));
    }
    if object.proper_time_rate_squared(hole) <= 0.0 {
        let (what, limit) = match object.orbits {
            true => {
                ("orbit", hole.photon_orbits()[0].max(hole.photon_shell(object.theta.radians())[0]))
            }
            false => ("stand still", hole.ergosphere(object.theta.radians())),
        };
        let message = format!("`{key}` would have to outrun light to {what} at r = {}", object.r);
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
    let lead = if settings.render.tracer == Tracer::Flat {
        r
    } else {
        camera_time_offset(camera.hole(), r)
    };
    let center = object.center(camera.hole(), settings.camera.time + lead);
    if (center - settings.camera.position()).norm() < object.radius {
        let problem =
            Problem::new(&format!("{key}.radius"), format!("the camera is inside `{key}`"));
        return Err(problem.help("move one of them, or make the object smaller"));
    }
    Ok(())
}
