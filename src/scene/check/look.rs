//! What a scene shades. Any values that are each in range go together here.

use std::path::Path;

use super::turn;
use crate::angle::Degrees;
use crate::matter::Matter;
use crate::scene::settings::Settings;
use crate::shade::{Catalog, Columns, Look, Sky, SkyTexture, Stars};

pub fn look(settings: &Settings, matter: Matter, folder: &Path) -> Look {
    Look {
        sky: sky(settings, folder),
        stars: stars(settings, folder),
        matter,
        shifts: settings.render.shifts,
        shift_strength: settings.render.shift_strength,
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
