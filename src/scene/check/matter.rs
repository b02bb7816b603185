//! Validates the scene's `[disk]`, `[jet]` and `[plasma]` tables against the black hole and each other, and builds its
//! [`Matter`]. The `settings` types are those tables as written, and paths in them are relative to `folder`. The
//! *tracer* is the method that follows rays, and only `Tracer::Kerr` ray marches volumes.

use std::path::Path;

use super::plasma::plasma;
use crate::angle::Degrees;
use crate::kerr::BlackHole;
use crate::matter::{Annulus, Disk, DiskTexture, Gas, Jet, Matter, Object, ThermalDisk};
use crate::scene::Problem;
use crate::scene::settings::{self, HexColor, Projection, Settings, Tracer};

/// All the matter of a scene, including its already checked `objects` (planets and stars). A disk with an
/// `accretion_rate` becomes a [`ThermalDisk`], which only a camera at infinity can see, and only without other matter.
pub fn matter(
    settings: &Settings,
    hole: BlackHole,
    objects: Vec<Object>,
    folder: &Path,
) -> Result<Matter, Problem> {
    let draws_volumes = settings.render.tracer == Tracer::Kerr;
    let others = Matter {
        objects,
        jet: settings.visible_jet().map(jet),
        plasma: settings
            .plasma
            .as_ref()
            .map(|given| plasma(given, settings, hole, folder))
            .transpose()?,
        ..Matter::default()
    };
    let Some(given) = settings.visible_disk() else { return Ok(others) };
    let Some(rate) = given.accretion_rate else {
        return Ok(Matter { disk: Some(disk(given, draws_volumes, hole, folder)?), ..others });
    };
    let requirement = if settings.camera.projection != Projection::Distant || !draws_volumes {
        "projection = \"distant\" and tracer = \"kerr\""
    } else if others != Matter::default() {
        "a scene with no plasma, jet or object"
    } else {
        return Ok(Matter {
            thermal: Some(thermal_disk(given, rate, hole, &settings.black_hole)?),
            ..others
        });
    };
    Err(Problem::new(
        "disk.accretion_rate",
        format!("a disk with an `accretion_rate` is a telescope's, and needs {requirement}"),
    ))
}

/// Builds the ordinary disk, of gas or a texture. Unless the tracer `draws_volumes`, it is thin whatever its
/// `thickness`.
fn disk(
    disk: &settings::Disk,
    draws_volumes: bool,
    hole: BlackHole,
    folder: &Path,
) -> Result<Disk, Problem> {
    let settings::Disk { temperature, profile, dust, turbulence, stretch, seed, period, .. } =
        *disk;
    // The temperature's radial `profile` goes as r^−falloff far out.
    let falloff = disk.falloff.unwrap_or(profile.falloff());
    let colors = disk.colors.iter().flatten().map(HexColor::to_linear).collect();
    Ok(Disk {
        edges: annulus(hole, disk)?,
        texture: match &disk.texture {
            Some(DiskTexture::File(path)) => Some(DiskTexture::File(folder.join(path))),
            other => other.clone(),
        },
        // Whether the gas carries the texture around its orbits.
        turning: disk.turning,
        // `stretch` lengthens the turbulence along the orbit, and `period` is the time after which it repeats.
        gas: Gas { temperature, profile, falloff, colors, dust, turbulence, stretch, seed, period },
        brightness: disk.brightness,
        opacity: disk.opacity,
        thickness: if draws_volumes { disk.thickness } else { 0.0 },
    })
}

/// Builds the two jets. `opening` is their half-angle, and `knots` is the strength of the noise in their emission.
fn jet(jet: &settings::Jet) -> Jet {
    let settings::Jet { speed, length, spectral_index, knots, seed, period, .. } = *jet;
    let (opening, light) = (Degrees(jet.opening), jet.color.to_linear() * jet.brightness as f32);
    Jet { speed, opening, length, light, spectral_index, knots, seed, period }
}

/// Builds the disk in physical units, with its spectral `hardening` factor and its law of `limb` darkening. Unless a
/// frequency is given, it is observed at the one where its hottest ring is brightest.
fn thermal_disk(
    disk: &settings::Disk,
    accretion_rate: f64,
    hole: BlackHole,
    source: &settings::BlackHole,
) -> Result<ThermalDisk, Problem> {
    let (&settings::BlackHole { mass, distance, .. }, &settings::Disk { hardening, limb, .. }) =
        (source, disk);
    let without_frequency = ThermalDisk {
        mass,
        distance,
        frequency: 0.0,
        edges: annulus(hole, disk)?,
        accretion_rate,
        hardening,
        limb,
    };
    Ok(ThermalDisk {
        frequency: disk.frequency.unwrap_or_else(|| without_frequency.peak_frequency(hole)),
        ..without_frequency
    })
}

/// The disk's inner and outer radii. The inner one is by default the innermost stable circular orbit (ISCO).
fn annulus(hole: BlackHole, disk: &settings::Disk) -> Result<Annulus, Problem> {
    let inner = disk.inner.unwrap_or(hole.isco());
    let outer = disk.outer();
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
