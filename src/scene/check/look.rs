//! Builds the [`Look`], which is all that shading depends on: the sky, the stars, the matter and the time. It comes
//! from `Settings`, the scene file's values. Any that are each in range are valid together here, so nothing can fail.

use std::path::Path;

use crate::angle::{Degrees, Turn};
use crate::matter::Matter;
use crate::scene::settings::Settings;
use crate::shade::{Catalog, Columns, Look, Sky, SkyTexture, Stars};

/// The shading settings around an already checked `matter`. The scene's paths are relative to `folder`.
pub fn look(settings: &Settings, matter: Matter, folder: &Path) -> Look {
    Look {
        sky: sky(settings, folder),
        stars: stars(settings, folder),
        matter,
        // Which effects of the Doppler and gravitational shifts are shown, and how strongly.
        shifts: settings.render.shifts,
        shift_strength: settings.render.shift_strength,
        // A color lookup table for the finished image, and the camera's azimuth about the spin axis.
        lut: settings.film.lut.as_ref().map(|path| folder.join(path)),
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
        turn: Turn { yaw: Degrees(sky.yaw), pitch: Degrees(sky.pitch), roll: Degrees(sky.roll) },
        // Whether the panorama is in galactic or equatorial coordinates.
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
        // The names of the catalog's columns, the unit of its right ascension, and its coordinate system.
        columns: Columns {
            right_ascension: given.ra_column.clone(),
            declination: given.dec_column.clone(),
            magnitude: given.magnitude_column.clone(),
            color: given.color_column.clone(),
            unit: given.ra_unit,
            coordinates: given.coordinates,
        },
        // The number of random faint stars that are added, and their seed.
        faint: settings.faint_stars(),
        seed: given.seed,
        brightness: given.brightness,
    }
}
