//! The scenes of `scenes/`, compiled in so that an installed program needs no files.

use super::spelling::{closest_match, fold_name};
use crate::scene::{Problem, Report};

/// A scene that is compiled in.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// Its name.
    pub name: &'static str,
    /// Its TOML.
    pub text: &'static str,
}

macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        &[$(BuiltIn { name: $name, text: include_str!(concat!("../../../scenes/", $name, ".toml")) }),*]
    };
}

/// The scenes that are compiled in.
pub const BUILT_IN: &[BuiltIn] = built_in![
    "gargantua",
    "gargantua-true",
    "skim",
    "planet",
    "nasa",
    "quasar",
    "star-field",
    "face-on",
    "retrograde",
    "thick-disk",
    "inside",
    "orbit",
    "fly-by",
    "plunge",
    "descent",
    "dome",
    "m87",
    "sgr-a",
    "terminal",
    "lens",
    "paper-13",
    "paper-14",
    "paper-15a",
    "paper-15b",
    "paper-15c",
    "eht-test-1",
    "eht-test-2",
    "eht-test-3",
    "eht-test-4",
    "eht-test-5",
    "single-ray",
];

impl BuiltIn {
    /// The one with this name, however it is spelled.
    ///
    /// ```
    /// use kerr_render::scene::BuiltIn;
    ///
    /// assert_eq!(BuiltIn::named("Star Field")?.name, "star-field");
    /// assert!(BuiltIn::named("gargantuan").unwrap_err().to_string().contains("did you mean"));
    /// # Ok::<(), kerr_render::scene::Report>(())
    /// ```
    pub fn named(name: &str) -> Result<Self, Report> {
        let found = BUILT_IN.iter().find(|scene| fold_name(scene.name) == fold_name(name));
        let missing = || Problem::new("", format!("there is no built-in scene `{name}`"));
        found.copied().ok_or_else(|| missing().help(unknown_scene_help(name)).into_report())
    }

    /// What it shows, in a line.
    pub fn summary(self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}

/// What to tell someone who asked for a scene that does not exist.
pub(crate) fn unknown_scene_help(name: &str) -> String {
    match closest_match(name, BUILT_IN.iter().map(|scene| scene.name)) {
        Some(name) => format!("did you mean the built-in scene `{name}`?"),
        None => "`kerr-render new` lists the built-in scenes".into(),
    }
}
