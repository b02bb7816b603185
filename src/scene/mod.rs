//! Scenes: a [`Draft`] is TOML as it is written, and a [`Scene`] is what the rest of the program
//! takes. Every mistake is found here, before any long work.

mod check;
mod draft;
mod idle;
mod keys;
mod report;
pub(crate) mod settings;
mod tidy;

pub use draft::Draft;
pub use keys::{reference, schema};
use report::Problem;
pub use report::{Report, printable};

use crate::beams::Sampling;
use crate::film::Film;
use crate::shade::Look;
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
pub const BUILT_IN: &[BuiltIn] =
    built_in!["gargantua", "gargantua-true", "terminal", "lens", "single-ray",];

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
