//! The keys that have no effect with the other settings.

use std::path::Path;

use super::settings::{Motion, Projection, Settings, Tracer};
use super::{Problem, check};
use crate::shade::{Catalog, DiskTexture, SkyTexture};

/// Each such key and why, whether or not the scene gives it.
pub fn keys(settings: &Settings) -> Vec<Problem> {
    let Settings { camera, render, plasma, .. } = settings;
    let stars = check::stars(settings, Path::new(""));
    let disk = settings.disk.clone().unwrap_or_default();
    let distant = camera.projection == Projection::Distant;
    let starless = stars.catalog == Catalog::None && stars.faint == 0;
    let black = settings.sky_texture() == SkyTexture::None;
    let painted = disk.texture.is_some();
    let unaberrated = matches!(camera.motion, Motion::FreeFall) || camera.motion == Motion::Fido;

    let rules: &[(bool, &str, &[&str], &str)] = &[
        (distant, "camera", &["r", "fov", "motion", "aim", "yaw", "pitch"], "on a distant camera"),
        (!distant, "camera", &["field"], "unless projection = \"distant\"; use `fov`"),
        (
            camera.projection != Projection::Dome,
            "camera",
            &["tilt"],
            "unless projection = \"dome\"",
        ),
        (plasma.is_none(), "black_hole", &["mass", "distance"], "without a plasma"),
        (!distant, "plasma", &["beam"], "unless projection = \"distant\""),
        (settings.disk.is_none(), "line", &["index"], "without a disk"),
        (!distant && unaberrated, "camera", &["aim"], "on a camera that does not move sideways"),
        (settings.disk.is_none(), "camera", &["time"], "without a disk"),
        (render.tracer != Tracer::Lens, "lens", &["radius"], "unless tracer = \"lens\""),
        (black, "sky", &["brightness"], "on a black sky"),
        (black && starless, "sky", &["yaw", "pitch", "roll"], "on an empty sky"),
        (starless, "sky", &["frame"], "without stars"),
        (starless, "stars", &["brightness"], "without stars"),
        (stars.faint == 0, "stars", &["seed"], "without faint stars"),
        (painted, "disk", &["temperature", "profile", "turbulence"], "on a disk with a texture"),
        (
            painted && disk.texture != Some(DiskTexture::Swirl),
            "disk",
            &["seed"],
            "on a disk with this texture",
        ),
        (!painted && disk.turbulence == 0.0, "disk", &["seed", "period"], "without turbulence"),
        (
            matches!(render.tracer, Tracer::Flat | Tracer::Lens),
            "render",
            &["tolerance"],
            "on a tracer that integrates nothing",
        ),
    ];
    let idle = rules.iter().filter(|(applies, ..)| *applies).flat_map(|&(_, table, names, why)| {
        names.iter().map(move |name| {
            Problem::new(
                &format!("{table}.{name}"),
                format!("`{table}.{name}` has no effect {why}"),
            )
        })
    });
    idle.collect()
}
