//! What glows in a scene, if it can be around that hole.

use std::path::Path;

use crate::angle::Degrees;
use crate::kerr::BlackHole;
use crate::matter::{Annulus, Disk, DiskTexture, Gas, Jet, Matter, Object, Plasma};
use crate::scene::Problem;
use crate::scene::settings::{self, Hex, Settings, Tracer};

const MICROARCSECONDS_PER_DEGREE: f64 = 3.6e9;

pub fn matter(
    settings: &Settings,
    hole: BlackHole,
    objects: Vec<Object>,
    folder: &Path,
) -> Result<Matter, Problem> {
    let marches = settings.render.tracer == Tracer::Kerr;
    Ok(Matter {
        objects,
        disk: settings
            .visible_disk()
            .map(|given| disk(given, marches, hole, folder))
            .transpose()?,
        jet: settings.jet.as_ref().filter(|given| given.visible).map(jet),
        plasma: settings.plasma.as_ref().map(|given| plasma(given, &settings.black_hole)),
    })
}

/// A tracer that `marches` can draw its thickness.
fn disk(
    disk: &settings::Disk,
    marches: bool,
    hole: BlackHole,
    folder: &Path,
) -> Result<Disk, Problem> {
    let settings::Disk { temperature, profile, dust, turbulence, stretch, seed, period, .. } =
        *disk;
    let falloff = disk.falloff.unwrap_or(profile.falloff());
    let colors = disk.colors.iter().flatten().map(Hex::light).collect();
    Ok(Disk {
        edges: edges(hole, disk)?,
        texture: match &disk.texture {
            Some(DiskTexture::File(path)) => Some(DiskTexture::File(folder.join(path))),
            other => other.clone(),
        },
        turning: disk.turning,
        gas: Gas { temperature, profile, falloff, colors, dust, turbulence, stretch, seed, period },
        brightness: disk.brightness,
        opacity: disk.opacity,
        thickness: if marches { disk.thickness } else { 0.0 },
    })
}

fn jet(jet: &settings::Jet) -> Jet {
    let settings::Jet { speed, length, spectral_index, knots, seed, period, .. } = *jet;
    let (opening, light) = (Degrees(jet.opening), jet.color.light() * jet.brightness as f32);
    Jet { speed, opening, length, light, spectral_index, knots, seed, period }
}

fn plasma(plasma: &settings::Plasma, hole: &settings::BlackHole) -> Plasma {
    Plasma {
        mass: hole.mass,
        distance: hole.distance,
        frequency: plasma.frequency,
        reference_frequency: plasma.reference_frequency,
        emissivity: plasma.emissivity,
        absorption: plasma.absorption,
        spectral_index: plasma.spectral_index,
        radius: plasma.radius,
        flattening: plasma.flattening,
        rotation: plasma.rotation,
        beam: Degrees(plasma.beam / MICROARCSECONDS_PER_DEGREE).radians(),
    }
}

fn edges(hole: BlackHole, disk: &settings::Disk) -> Result<Annulus, Problem> {
    let inner = disk.inner.unwrap_or(hole.isco());
    let outer = disk.outer;
    let horizon = hole.outer_horizon();
    if inner <= horizon {
        let message = format!("`disk.inner` must be outside the horizon, at r = {horizon:.6}");
        Err(Problem::new("disk.inner", message)
            .help(format!("without it the disk starts at the ISCO, r = {:.6}", hole.isco())))
    } else if outer <= inner {
        let edge =
            if disk.inner.is_some() { "`disk.inner`" } else { "the inner edge, which is the ISCO" };
        Err(Problem::new(
            "disk.outer",
            format!("`disk.outer` is {outer}, and must be beyond {edge} at r = {inner:.6}"),
        ))
    } else {
        Ok(Annulus { inner, outer })
    }
}
