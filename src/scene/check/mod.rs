//! Validation: from [`Settings`], whose values are each in range, to a [`Scene`] whose values are valid together.
//!
//! Each function here builds the input of one stage of the pipeline, or returns a [`Problem`] that names the key at
//! fault and says what would work. Only [`dumps`] opens files: a plasma simulation's outputs. [`ineffective`] finds the
//! keys that deserve a warning because the other settings leave them without effect.
//!
//! A *key* is a setting's dotted path in the scene file. The scene's `optics` are what tracing depends on, its `look`
//! is what shading depends on, and its `film` turns the light into an image.

mod camera;
pub mod dumps;
pub mod ineffective;
mod look;
mod matter;
mod objects;
mod optics;
mod plasma;

use std::path::Path;

pub use optics::size;

use super::settings::Settings;
use super::{Parts, Problem, Scene, Source};
use crate::angle::Degrees;
use crate::beams::Sampling;
use crate::film::{Film, ToneMap};
use crate::kerr::BlackHole;
use crate::line::Emission;
use crate::matter::Matter;

/// Validates `settings` and builds their scene. Paths in them are relative to `folder`.
pub fn scene(settings: &Settings, folder: &Path) -> Result<Scene, Problem> {
    let hole = BlackHole::new(settings.black_hole.spin).ok_or_else(|| {
        let message = "`black_hole.spin` cannot reach ±1, where the two horizons meet";
        Problem::new("black_hole.spin", message)
            .help("0.999999 is possible, and Interstellar's pictures have 0.6")
    })?;
    let camera = camera::camera(hole, &settings.camera)?;
    let matter =
        matter::matter(settings, hole, objects::objects(settings, &camera, folder)?, folder)?;
    Ok(Scene(Parts {
        optics: optics::optics(settings, camera, &matter)?,
        // The rays per pixel. `given()` is `None` for "auto".
        sampling: settings.render.samples.given().map_or(Sampling::Auto, Sampling::Fixed),
        film: film(settings, &matter)?,
        look: look::look(settings, matter, folder),
        // The disk's emission line: its emissivity index, its limb darkening, and whether energy or photons count.
        line: Emission {
            index: settings.line.index,
            limb: settings.line.limb,
            flux: settings.line.flux,
        },
        // The one lensed image to keep, if any: 0 is the direct image, and n the nth photon subring.
        subring: settings.render.subring,
        source: source(settings)?,
        output: settings.output,
    }))
}

/// The astronomical source's name and sky position, if the name can go in a FITS header.
fn source(settings: &Settings) -> Result<Source, Problem> {
    let hole = &settings.black_hole;
    // A FITS string value has room for 68 printable ASCII characters, and an apostrophe takes two.
    let is_valid_fits_string = |name: &String| {
        name.bytes().all(|byte| (b' '..=b'~').contains(&byte))
            && name.len() + name.matches('\'').count() <= 68
    };
    if !hole.name.iter().all(is_valid_fits_string) {
        let message =
            "`black_hole.name` goes in a FITS header, which takes up to 68 ASCII characters";
        return Err(Problem::new("black_hole.name", message));
    }
    Ok(Source {
        name: hole.name.clone(),
        right_ascension: Degrees(hole.ra),
        declination: Degrees(hole.dec),
    })
}

/// The settings of exposure, glare and tone mapping.
fn film(settings: &Settings, matter: &Matter) -> Result<Film, Problem> {
    let film = &settings.film;
    if !matches!(film.bit_depth, 8 | 16) {
        return Err(Problem::new("film.bit_depth", "`film.bit_depth` must be 8 or 16"));
    }
    if settings.output.peak_nits < settings.output.white_nits {
        return Err(Problem::new(
            "output.peak_nits",
            "`output.peak_nits` cannot be under `output.white_nits`",
        ));
    }
    // A telescope image shows an intensity at one frequency in false color, which by default gets neither automatic
    // exposure nor a tone map. An exposure is in stops, and `None` (the scene's "auto") is metered.
    let is_false_color = settings.is_telescope_image();
    Ok(Film {
        exposure: film.exposure.given().or(is_false_color.then_some(0.0)),
        compensation: film.compensation,
        glare: settings.glare(),
        glare_size: film.glare_size,
        streaks: if settings.has_planar_projection() { film.streaks } else { 0.0 },
        saturation: film.saturation,
        white_balance: film.white_balance,
        tint: film.tint,
        tone_map: film.tone_map.unwrap_or(if is_false_color {
            ToneMap::None
        } else if matter.has_chosen_colors() {
            ToneMap::HuePreserving
        } else {
            ToneMap::Filmic
        }),
        dither: film.dither,
        // Whether image files have 16 bits per channel.
        deep: film.bit_depth == 16,
    })
}
