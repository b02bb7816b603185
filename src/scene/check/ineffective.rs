//! The rules for which keys have no effect, given the other settings. `Animation::warnings` reports such a key if the
//! scene gives it.
//!
//! A *key* is a setting in one of the scene's TOML tables. A list of key names is one string, separated by spaces, so
//! that each rule fits on a line. The rules use these terms:
//!
//! - A *thermal* disk is one in physical units, which an `accretion_rate` selects.
//! - A *telescope* image shows a plasma or a thermal disk as an intensity at one frequency, in false color.
//! - A *distant* camera is at infinity, and a *subring* is one lensed image within the photon ring.
//! - A RIAF is a radiatively inefficient accretion flow, and a *snapshot* is one output of a GRMHD simulation.
//! - *Shifts* are the Doppler and gravitational frequency shifts, and *knots* are a jet's bright clumps.

use crate::matter::{DiskTexture, Profile};
use crate::scene::Problem;
use crate::scene::settings::{
    Model, Motion, Mp4Codec, Object, ObjectKind, ObjectMotion, Projection, Settings, Tracer,
};
use crate::shade::{Catalog, Shifts, SkyTexture};

/// The keys that get their warning even when it is only an override, such as `--set`, that leaves them without effect.
/// Nobody would expect a disk to lose its thickness by a change of tracer.
pub const ALWAYS_REPORTED_KEYS: [&str; 1] = ["disk.thickness"];

const CATALOG_COLUMN_KEYS: &str =
    "ra_column dec_column magnitude_column color_column ra_unit coordinates";
/// The `[disk]` keys that a physical disk, one with an `accretion_rate`, ignores.
const ARTISTIC_DISK_KEYS: &str = "thickness texture turning temperature profile falloff colors dust brightness \
    turbulence stretch opacity seed period";
const POWER_LAW_KEYS: &str = "reference_frequency emissivity absorption spectral_index";
const RIAF_KEYS: &str = "density density_index temperature temperature_index beta";
const SNAPSHOT_KEYS: &str = "file mass_unit flux r_low r_high sigma_cut";

/// A warning for each key that has no effect with these settings, whether or not the scene gives that key.
#[rustfmt::skip]
pub fn ineffective_keys(settings: &Settings) -> Vec<Problem> {
    let Settings { camera, render, plasma, .. } = settings;

    let disk = settings.disk.clone().unwrap_or_default();
    let no_disk = settings.disk.is_none();
    let textured = disk.texture.is_some();
    // Of all textures, only the built-in swirl has a stretch and a seed.
    let fixed_texture = textured && disk.texture != Some(DiskTexture::Swirl);
    let color_ramp = !textured && disk.colors.is_some();
    let uniform_profile = !textured && !color_ramp && disk.profile == Profile::Uniform;
    let no_turbulence = !textured && disk.turbulence == 0.0;
    let thermal = disk.accretion_rate.is_some();
    let visible_thermal = settings.has_thermal_disk();

    let is = |model: Model| plasma.as_ref().is_some_and(|plasma| plasma.model == model);
    let [gaussian, riaf, spot, snapshot] = [Model::Gaussian, Model::Riaf, Model::HotSpot, Model::Snapshot].map(is);
    let no_knots = settings.jet.as_ref().is_some_and(|jet| jet.knots == 0.0);
    let object_orbits = settings.object.iter().any(|object| object.motion == ObjectMotion::Orbit);
    let nothing_moves = no_disk && settings.jet.is_none() && !object_orbits && !spot;
    let no_colored_matter =
        (settings.visible_disk().is_none() || thermal) && settings.visible_jet().is_none() && settings.object.is_empty();

    let environment = camera.projection == Projection::Environment;
    let distant = camera.projection == Projection::Distant;
    let dome = camera.projection == Projection::Dome;
    // The FIDO is the zero-angular-momentum observer (ZAMO), relative to whom a free fall is radial.
    let radial_motion = !distant && matches!(camera.motion, Motion::Fido | Motion::FreeFall);

    let no_faint_stars = settings.faint_stars() == 0;
    let no_stars = no_faint_stars && settings.catalog() == Catalog::None;
    let catalog_file = matches!(settings.catalog(), Catalog::File(_));
    let black_sky = settings.sky_texture() == SkyTexture::None;

    let telescope = settings.is_telescope_image();
    let has_subrings = telescope && no_colored_matter && distant;
    let only_intensity = telescope && no_colored_matter && black_sky && no_stars;
    let no_shifts = !only_intensity && render.shifts == Shifts::None;
    let all_shifts = render.shifts == Shifts::All;
    // `Kerr` follows geodesics, `Lens` bends each straight ray once, and `Flat` bends none.
    let kerr_tracer = render.tracer == Tracer::Kerr;
    let lens_tracer = render.tracer == Tracer::Lens;
    let straight_rays = lens_tracer || render.tracer == Tracer::Flat;
    let no_glare = settings.glare() == 0.0;
    let glare_on_sphere = !no_glare && !settings.has_planar_projection();
    let no_hdr = settings.output.mp4 != Mp4Codec::Hdr10;

    // Each row has: when the keys have no effect, their table, their names, and the end of "`KEY` has no effect ...".
    let rules = [
        (!telescope,            "black_hole", "mass distance name ra dec",      "without a plasma or a `disk.accretion_rate`"),
        (thermal,               "disk",       ARTISTIC_DISK_KEYS,               "on a disk with an `accretion_rate`"),
        (visible_thermal,       "sky",        "texture",                        "behind a disk with an `accretion_rate`"),
        (visible_thermal,       "stars",      "catalog faint",                  "behind a disk with an `accretion_rate`"),
        (!thermal,              "disk",       "frequency hardening limb",       "without an `accretion_rate`"),
        (riaf || snapshot,      "plasma",     POWER_LAW_KEYS,                   "on this model, whose light is its electrons'"),
        (spot || snapshot,      "plasma",     "flattening rotation",            "on this model"),
        (snapshot,              "plasma",     "radius",                         "on a snapshot"),
        (gaussian || snapshot,  "plasma",     "field",                          "unless model = \"riaf\" or \"hot-spot\""),
        (!spot,                 "plasma",     "orbit",                          "unless model = \"hot-spot\""),
        (!riaf,                 "plasma",     RIAF_KEYS,                        "unless model = \"riaf\""),
        (!snapshot,             "plasma",     SNAPSHOT_KEYS,                    "unless model = \"snapshot\""),
        (!has_subrings,         "render",     "subring",                        "unless a distant camera sees only a plasma, or a disk with an `accretion_rate`"),
        (distant,               "camera",     "r fov motion aim yaw pitch",     "on a distant camera"),
        (environment,           "camera",     "fov yaw pitch roll",             "on an environment"),
        (!distant,              "camera",     "field",                          "unless projection = \"distant\"; use `fov`"),
        (!dome,                 "camera",     "tilt",                           "unless projection = \"dome\""),
        (radial_motion,         "camera",     "aim",                            "on a camera that does not move sideways"),
        (nothing_moves,         "camera",     "time",                           "without a disk, a jet or an orbit"),
        (black_sky,             "sky",        "brightness",                     "on a black sky"),
        (black_sky && no_stars, "sky",        "yaw pitch roll",                 "on an empty sky"),
        (no_stars,              "sky",        "frame",                          "without stars"),
        (no_stars,              "stars",      "brightness",                     "without stars; catalog = \"bright\" adds some"),
        (!catalog_file,         "stars",      CATALOG_COLUMN_KEYS,              "without a catalog file"),
        (no_faint_stars,        "stars",      "seed",                           "without faint stars"),
        (textured,              "disk",       "temperature profile turbulence", "on a disk with a texture"),
        (textured,              "disk",       "falloff colors dust",            "on a disk with a texture"),
        (color_ramp,            "disk",       "temperature profile falloff",    "on a disk with `colors`"),
        (uniform_profile,       "disk",       "falloff",                        "on a uniform profile"),
        (!textured,             "disk",       "turning",                        "without a texture"),
        (fixed_texture,         "disk",       "stretch seed",                   "on a disk with this texture"),
        (no_turbulence,         "disk",       "dust stretch seed period",       "without turbulence"),
        (!kerr_tracer,          "disk",       "thickness",                      "unless tracer = \"kerr\""),
        (!all_shifts,           "jet",        "spectral_index",                 "unless shifts = \"all\""),
        (no_knots,              "jet",        "seed period",                    "without knots"),
        (!distant,              "plasma",     "beam",                           "unless projection = \"distant\""),
        (no_disk,               "line",       "index limb flux",                "without a disk"),
        (!lens_tracer,          "lens",       "radius",                         "unless tracer = \"lens\""),
        (straight_rays,         "render",     "tolerance",                      "on a tracer that integrates nothing"),
        (only_intensity,        "render",     "shifts shift_strength",          "on an intensity, which has them all"),
        (no_shifts,             "render",     "shift_strength",                 "with shifts = \"none\""),
        (no_glare,              "film",       "glare_size streaks",             "without glare"),
        (glare_on_sphere,       "film",       "streaks",                        "on a dome, a fisheye or a 360° picture"),
        (only_intensity,        "film",       "white_balance tint",             "on false color"),
        (no_hdr,                "output",     "white_nits peak_nits",           "unless mp4 = \"hdr10\""),
    ];
    rules
        .into_iter()
        .map(|(applies, table, names, why)| (applies, table.into(), names, why))
        .chain(settings.object.iter().enumerate().flat_map(object_rules))
        .filter(|(applies, ..)| *applies)
        .flat_map(|(_, table, names, why)| names.split(' ').map(move |name| no_effect(&format!("{table}.{name}"), why)))
        .collect()
}

/// The rules for one `[[object]]`, with the same columns as those in [`ineffective_keys`]. `index` counts from 0.
fn object_rules(
    (index, object): (usize, &Object),
) -> [(bool, String, &'static str, &'static str); 4] {
    let is_star = object.kind == ObjectKind::Star;
    let rules = [
        (is_star, "color texture yaw clouds seed atmosphere atmosphere_color", "on a star"),
        (!is_star, "temperature", "on a planet"),
        (!is_star && object.clouds == 0.0, "seed", "without clouds"),
        (!is_star && object.atmosphere == 0.0, "atmosphere_color", "without an atmosphere"),
    ];
    rules.map(|(applies, names, why)| (applies, format!("object.{}", index + 1), names, why))
}

/// The warning that `key` has no effect. `why` ends its sentence, as in "without a disk".
pub fn no_effect(key: &str, why: &str) -> Problem {
    Problem::new(key, format!("`{key}` has no effect {why}"))
}
