//! Scenes: a [`Draft`] is TOML as it is written, and a [`Scene`] is what the rest of the program
//! takes. Every mistake is found here, before any long work.

mod animation;
mod check;
mod draft;
mod flight;
mod idle;
mod keyframes;
mod keys;
mod report;
mod settings;
mod tidy;
mod track;

pub use animation::Animation;
pub use draft::Draft;
pub use keys::{reference, schema};
use report::Problem;
pub use report::{Report, printable};

use crate::beams::Sampling;
use crate::film::Film;
use crate::raster::Size;
use crate::shade::{Look, Plasma};
use crate::trace::Optics;

/// A scene that is possible, as the settings of each stage of the pipeline.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// What is traced.
    pub optics: Optics,
    /// With how many rays.
    pub sampling: Sampling,
    /// How it is shaded.
    pub look: Look,
    /// How it is developed.
    pub film: Film,
    /// The index of its emission line's emissivity, r^−index.
    pub line_index: f64,
}

impl Scene {
    /// The same scene in a picture of the same shape, with about this many pixels.
    pub fn with_pixels(&self, pixels: usize) -> Self {
        let aspect = self.optics.size.width as f64 / self.optics.size.height as f64;
        let [width, height] =
            [aspect, 1.0 / aspect].map(|ratio| (pixels as f64 * ratio).sqrt().ceil() as usize);
        Self {
            optics: Optics { size: Size { width, height }, ..self.optics.clone() },
            ..self.clone()
        }
    }

    /// For a distant camera on a plasma: that plasma, and the angle across a pixel on our sky.
    pub fn telescope(&self) -> Option<(Plasma, f64)> {
        let camera = &self.optics.camera;
        let plasma = self.look.plasma?;
        camera
            .is_distant()
            .then(|| (plasma, camera.pixel_width(self.optics.size) * plasma.angular_scale()))
    }
}

/// A scene that is compiled in.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// Its name.
    pub name: &'static str,
    /// Its TOML, whose first line says what it shows.
    pub text: &'static str,
}

macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        &[$(BuiltIn { name: $name, text: include_str!(concat!("../../scenes/", $name, ".toml")) }),*]
    };
}

/// The scenes that are compiled in.
pub const BUILT_IN: &[BuiltIn] = built_in![
    "gargantua",
    "gargantua-true",
    "paper-13",
    "paper-14",
    "paper-15a",
    "paper-15b",
    "paper-15c",
    "star-field",
    "face-on",
    "retrograde",
    "inside",
    "terminal",
    "thick-disk",
    "skim",
    "orbit",
    "fly-by",
    "plunge",
    "dome",
    "lens",
    "m87",
    "sgr-a",
    "eht-test-1",
    "eht-test-2",
    "eht-test-3",
    "eht-test-4",
    "eht-test-5",
    "single-ray",
];

/// The built-in scene with this name, however it is spelled.
pub fn built_in(name: &str) -> Option<BuiltIn> {
    BUILT_IN.iter().copied().find(|scene| keys::fold(scene.name) == keys::fold(name))
}

/// What to tell someone who asked for a built-in scene that does not exist.
pub fn built_in_advice(name: &str) -> String {
    match keys::closest(name, BUILT_IN.iter().map(|scene| scene.name)) {
        Some(name) => format!("did you mean the built-in scene `{name}`?"),
        None => "`kerr-render new` lists the built-in scenes".into(),
    }
}
