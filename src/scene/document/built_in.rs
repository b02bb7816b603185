//! The scenes of the repository's `scenes/` folder, compiled in so that an installed program needs no scene files.

use crate::scene::spelling::{closest_match, fold_name};
use crate::scene::{Problem, Report};

/// A scene that is compiled into the program.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// The name by which it is opened, such as `"gargantua"`.
    pub name: &'static str,
    /// The scene's TOML text.
    pub text: &'static str,
}

/// A slice of [`BuiltIn`] with the text of `scenes/NAME.toml` for each name.
macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        &[$(BuiltIn { name: $name, text: include_str!(concat!("../../../scenes/", $name, ".toml")) }),*]
    };
}

/// All built-in scenes, in the order in which they are listed to users.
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
    /// Finds a built-in scene by name, ignoring letter case and separators. The error is a diagnostic for the user.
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
        let no_key = "";
        let missing = || Problem::new(no_key, format!("there is no built-in scene `{name}`"));
        found.copied().ok_or_else(|| missing().help(unknown_scene_help(name)).into_report())
    }

    /// A one-line description: the comment on the first line of the scene's text.
    pub fn summary(self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}

/// The help for an unknown scene name: the built-in scene that was probably meant, or how to list them.
pub(super) fn unknown_scene_help(name: &str) -> String {
    match closest_match(name, BUILT_IN.iter().map(|scene| scene.name)) {
        Some(name) => format!("did you mean the built-in scene `{name}`?"),
        None => "`kerr-render new` lists the built-in scenes".into(),
    }
}
