//! The keys that have no effect with the other settings.

use crate::matter::{DiskTexture, Profile};
use crate::scene::Problem;
use crate::scene::settings::{
    Model, Motion, Mp4Codec, Object, ObjectKind, ObjectMotion, Projection, Settings, Tracer,
};
use crate::shade::{Catalog, Shifts, SkyTexture};

const CATALOG_COLUMN_KEYS: &str = "ra_column dec_column magnitude_column color_column ra_unit";
const ARTISTIC_DISK_KEYS: &str = "thickness texture turning temperature profile falloff colors dust brightness turbulence stretch opacity seed period";
const POWER_LAW_KEYS: &str = "reference_frequency emissivity absorption spectral_index";
const RIAF_KEYS: &str = "density density_index temperature temperature_index beta";
const SNAPSHOT_KEYS: &str = "file mass_unit flux r_low r_high sigma_cut";

/// Each such key and why, whether or not the scene gives it.
#[rustfmt::skip]
pub fn ineffective_keys(settings: &Settings) -> Vec<Problem> {
    let Settings { camera, render, plasma, .. } = settings;
    let disk = settings.disk.clone().unwrap_or_default();
    let no_disk = settings.disk.is_none();
    let painted = disk.texture.is_some();
    let unseeded = painted && disk.texture != Some(DiskTexture::Swirl);
    let ramped = !painted && disk.colors.is_some();
    let uniform = !painted && !ramped && disk.profile == Profile::Uniform;
    let environment = camera.projection == Projection::Environment;
    let orbits = settings.object.iter().any(|object| object.motion == ObjectMotion::Orbit);
    let is = |model: Model| plasma.as_ref().is_some_and(|plasma| plasma.model == model);
    let [cloud, riaf, spot, snapshot] = [Model::Gaussian, Model::Riaf, Model::HotSpot, Model::Snapshot].map(is);
    let thermal = disk.accretion_rate.is_some();
    let skyless = settings.has_thermal_disk();
    let colorless = (settings.visible_disk().is_none() || thermal) && settings.visible_jet().is_none() && settings.object.is_empty();
    let still = no_disk && settings.jet.is_none() && !orbits && !spot;
    let standard = settings.output.mp4 != Mp4Codec::Hdr10;
    let knotless = settings.jet.as_ref().is_some_and(|jet| jet.knots == 0.0);
    let smooth = !painted && disk.turbulence == 0.0;
    let distant = camera.projection == Projection::Distant;
    let dome = camera.projection == Projection::Dome;
    let radial = !distant && matches!(camera.motion, Motion::Fido | Motion::FreeFall);
    let no_faint = settings.faint_stars() == 0;
    let starless = no_faint && settings.catalog() == Catalog::None;
    let listed = matches!(settings.catalog(), Catalog::File(_));
    let black = settings.sky_texture() == SkyTexture::None;
    let only_plasma = settings.is_telescope_image() && colorless && black && starless;
    let unshifted = !only_plasma && render.shifts == Shifts::None;
    let clear_lens = settings.glare() == 0.0;
    let spherical = !clear_lens && !settings.has_planar_projection();
    let beamed = render.shifts == Shifts::All;
    let marches = render.tracer == Tracer::Kerr;
    let lens = render.tracer == Tracer::Lens;
    let straight = lens || render.tracer == Tracer::Flat;
    let observed = settings.is_telescope_image() && colorless && distant;

    // Each row says when some keys are idle, their table, their names, and how the warning ends.
    let rules = [
        (!settings.is_telescope_image(), "black_hole", "mass distance name ra dec",   "without a plasma or a `disk.accretion_rate`"),
        (thermal,           "disk",       ARTISTIC_DISK_KEYS,                     "on a disk with an `accretion_rate`"),
        (skyless,           "sky",        "texture",                        "behind a disk with an `accretion_rate`"),
        (skyless,           "stars",      "catalog faint",                  "behind a disk with an `accretion_rate`"),
        (!thermal,          "disk",       "frequency hardening limb",       "without an `accretion_rate`"),
        (riaf || snapshot,  "plasma",     POWER_LAW_KEYS,                   "on this model, whose light is its electrons'"),
        (spot || snapshot,  "plasma",     "flattening rotation",            "on this model"),
        (snapshot,          "plasma",     "radius",                         "on a snapshot"),
        (cloud || snapshot, "plasma",     "field",                          "unless model = \"riaf\" or \"hot-spot\""),
        (!spot,             "plasma",     "orbit",                          "unless model = \"hot-spot\""),
        (!riaf,             "plasma",     RIAF_KEYS,                        "unless model = \"riaf\""),
        (!snapshot,         "plasma",     SNAPSHOT_KEYS,                    "unless model = \"snapshot\""),
        (!observed,         "render",     "subring",                        "unless a distant camera sees only a plasma, or a disk with an `accretion_rate`"),
        (distant,           "camera",     "r fov motion aim yaw pitch",     "on a distant camera"),
        (environment,       "camera",     "fov yaw pitch roll",             "on an environment"),
        (!distant,          "camera",     "field",                          "unless projection = \"distant\"; use `fov`"),
        (!dome,             "camera",     "tilt",                           "unless projection = \"dome\""),
        (radial,            "camera",     "aim",                            "on a camera that does not move sideways"),
        (still,             "camera",     "time",                           "without a disk, a jet or an orbit"),
        (black,             "sky",        "brightness",                     "on a black sky"),
        (black && starless, "sky",        "yaw pitch roll",                 "on an empty sky"),
        (starless,          "sky",        "frame",                          "without stars"),
        (starless,          "stars",      "brightness",                     "without stars; catalog = \"bright\" adds some"),
        (!listed,           "stars",      CATALOG_COLUMN_KEYS,                          "without a catalog file"),
        (no_faint,          "stars",      "seed",                           "without faint stars"),
        (painted,           "disk",       "temperature profile turbulence", "on a disk with a texture"),
        (painted,           "disk",       "falloff colors dust",            "on a disk with a texture"),
        (ramped,            "disk",       "temperature profile falloff",    "on a disk with `colors`"),
        (uniform,           "disk",       "falloff",                        "on a uniform profile"),
        (!painted,          "disk",       "turning",                        "without a texture"),
        (unseeded,          "disk",       "stretch seed",                   "on a disk with this texture"),
        (smooth,            "disk",       "dust stretch seed period",       "without turbulence"),
        (!marches,          "disk",       "thickness",                      "unless tracer = \"kerr\""),
        (!beamed,           "jet",        "spectral_index",                 "unless shifts = \"all\""),
        (knotless,          "jet",        "seed period",                    "without knots"),
        (!distant,          "plasma",     "beam",                           "unless projection = \"distant\""),
        (no_disk,           "line",       "index limb flux",                "without a disk"),
        (!lens,             "lens",       "radius",                         "unless tracer = \"lens\""),
        (straight,          "render",     "tolerance",                      "on a tracer that integrates nothing"),
        (only_plasma,       "render",     "shifts shift_strength",          "on an intensity, which has them all"),
        (unshifted,         "render",     "shift_strength",                 "with shifts = \"none\""),
        (clear_lens,        "film",       "glare_size streaks",             "without glare"),
        (spherical,         "film",       "streaks",                        "on a dome, a fisheye or a 360° picture"),
        (only_plasma,       "film",       "white_balance tint",             "on false color"),
        (standard,          "output",     "white_nits peak_nits",           "unless mp4 = \"hdr10\""),
    ];
    let tables = rules.into_iter().map(|(applies, table, names, why)| (applies, table.into(), names, why));
    let idle = tables.chain(settings.object.iter().enumerate().flat_map(object_rules)).filter(|(applies, ..)| *applies);
    idle.flat_map(|(_, table, names, why)| {
        names.split(' ').map(move |name| no_effect(&format!("{table}.{name}"), why))
    })
    .collect()
}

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

pub fn no_effect(key: &str, why: &str) -> Problem {
    Problem::new(key, format!("`{key}` has no effect {why}"))
}
