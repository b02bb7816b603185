//! What a scene shades. Any values that are each in range go together here.

use std::path::Path;

use super::turn;
use crate::angle::Degrees;
use crate::scene::settings::{self, Settings};
use crate::shade::{
    Catalog, Columns, Disk, DiskTexture, Gas, Look, Plasma, Sky, SkyTexture, Stars,
};

const MICROARCSECONDS_PER_DEGREE: f64 = 3.6e9;

pub fn look(settings: &Settings, folder: &Path) -> Look {
    Look {
        sky: sky(settings, folder),
        stars: stars(settings, folder),
        disk: settings.visible_disk().map(|given| disk(given, folder)),
        plasma: settings.plasma.as_ref().map(|given| plasma(given, &settings.black_hole)),
        shifts: settings.render.shifts,
        azimuth: Degrees(settings.camera.phi),
        time: settings.camera.time,
    }
}

fn sky(settings: &Settings, folder: &Path) -> Sky {
    let sky = &settings.sky;
    Sky {
        texture: match settings.sky_texture() {
            SkyTexture::File(path) => SkyTexture::File(folder.join(path)),
            built_in => built_in,
        },
        brightness: settings.sky_brightness(),
        turn: turn(sky.yaw, sky.pitch, sky.roll),
        frame: sky.frame,
    }
}

fn stars(settings: &Settings, folder: &Path) -> Stars {
    let given = &settings.stars;
    Stars {
        catalog: match settings.catalog() {
            Catalog::File(path) => Catalog::File(folder.join(path)),
            built_in => built_in,
        },
        columns: Columns {
            right_ascension: given.ra_column.clone(),
            declination: given.dec_column.clone(),
            magnitude: given.magnitude_column.clone(),
            color: given.color_column.clone(),
            unit: given.ra_unit,
        },
        faint: settings.faint_stars(),
        seed: given.seed,
        brightness: given.brightness,
    }
}

fn disk(disk: &settings::Disk, folder: &Path) -> Disk {
    let settings::Disk { temperature, profile, turbulence, seed, period, .. } = *disk;
    Disk {
        texture: match &disk.texture {
            Some(DiskTexture::File(path)) => Some(DiskTexture::File(folder.join(path))),
            other => other.clone(),
        },
        turning: disk.turning,
        gas: Gas { temperature, profile, turbulence, seed, period },
        brightness: disk.brightness,
        opacity: disk.opacity,
        thickness: disk.thickness,
    }
}

pub fn plasma(plasma: &settings::Plasma, hole: &settings::BlackHole) -> Plasma {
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
