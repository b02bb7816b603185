//! [`Draft`]: a scene's TOML text, its [normalized](super::normalize) table of values, and any *overrides*, which are
//! values that were set after the text was parsed, as by `--set`.
//!
//! To *normalize* is to give names and values their canonical spelling and type, by the tree of declared keys at
//! [`ROOT`]. `fold_name` drops a name's letter case and separators. A [`Problem`] names the key at fault (`""` for
//! none), and a [`Report`] also locates it. An *object* is a planet or a star, and a *dump* (or *snapshot*) is an
//! output file of a plasma (GRMHD) simulation. A *camera file* (`[move]`) is a camera's animation from another 3D
//! program.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::Level;
use toml::{Table, Value};

use super::built_in::{self, BuiltIn};
use super::key_path;
use super::normalize::normalize_table;
use super::overrides::{self, Override, Overrides};
use super::source::Source;
use crate::input::{FileSystem, Resolver, read_at_most};
use crate::numbered::Numbered;
use crate::scene::check::dumps::DumpSequence;
use crate::scene::keys::ROOT;
use crate::scene::report::{Problem, ProblemLocation, Report, span_of};
use crate::scene::settings::{Backend, Settings};
use crate::scene::spelling::syntax_help;
use crate::scene::{Scene, check};

/// The size limit of a scene file: 16 MiB.
const MAX_BYTES: u64 = 16 << 20;

/// The tables whose presence makes a scene an animation.
const ANIMATION_TABLES: [&str; 2] = ["animation", "keyframe"];

/// An editable scene, whose keys are all known and whose values are each in range. [`Draft::check`] finds whether they
/// are valid together.
///
/// ```
/// let mut draft = kerr_render::scene::Draft::parse("black_hole.spin = 0.9")?;
/// draft.set("camera.r", 1.2)?;
/// assert!(draft.check().unwrap_err().message().contains("horizon"));
///
/// draft.apply("camera.motion=free-fall")?;
/// assert_eq!(draft.check()?.optics.camera.placement().r, 1.2);
/// # Ok::<(), kerr_render::scene::Report>(())
/// ```
#[derive(Clone, Debug)]
pub struct Draft {
    /// What messages call the scene: its path, or its built-in name.
    name: String,
    file: Option<PathBuf>,
    pub(super) parsed: Arc<Parsed>,
    pub(super) overrides: Overrides,
    /// The parsed table with the overrides applied, which is what a saved file would hold.
    pub(super) edited: Table,
    /// `edited` without the [displaced keys](Self::displaced_keys), if there are any.
    effective: Option<Table>,
}

/// A scene as it was written, without any overrides.
#[derive(Debug)]
pub(super) struct Parsed {
    pub source: Source,
    /// The text that was parsed, and that reports quote.
    text: String,
    /// The normalized values of `text`.
    pub table: Table,
}

impl Draft {
    /// Reads the scene file at `source`. If there is no such file, opens the built-in scene of that name.
    pub fn open(source: impl AsRef<Path>) -> Result<Self, Report> {
        let path = source.as_ref();
        let name = path.display().to_string();
        match read_at_most(&FileSystem, path, MAX_BYTES) {
            Ok(bytes) => Self::from_bytes(bytes, Some(path)),
            Err(error) => match BuiltIn::named(&name) {
                Ok(scene) if !path.is_file() => {
                    Self::new(scene.name.into(), scene.text.into(), None)
                }
                _ => Err(Problem::new("", format!("cannot read the scene {name}: {error}"))
                    .help(built_in::unknown_scene_help(&name))
                    .into_report()),
            },
        }
    }

    /// Parses a scene from TOML text. Paths in it are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self, Report> {
        Self::from_bytes(text.into(), None)
    }

    /// Parses `text` as if it were the content of `file`, which is not read. Paths in it are relative to that file's
    /// folder.
    pub fn parse_as(text: &str, file: &Path) -> Result<Self, Report> {
        Self::from_bytes(text.into(), Some(file))
    }

    /// Parses the bytes of a scene file, in UTF-8 or UTF-16. Paths in it are relative to the folder of `file`, which is
    /// not read, or else to the current folder.
    pub fn from_bytes(bytes: Vec<u8>, file: Option<&Path>) -> Result<Self, Report> {
        let name = file.map_or("scene".into(), |file| file.display().to_string());
        Self::new(name, bytes, file.map(PathBuf::from))
    }

    fn new(name: String, bytes: Vec<u8>, file: Option<PathBuf>) -> Result<Self, Report> {
        let source = Source(bytes);
        let text = source.toml();
        if text.contains('\0') {
            let problem = Problem::new("", format!("{name} is not text, and so is no scene"));
            return Err(problem
                .help("a scene is a TOML file, and a picture's name goes after -o")
                .into_report());
        }
        let written: Table = text.parse().map_err(|error| syntax_error(&name, &text, &error))?;
        let table = normalize_table(&written, &ROOT, "").map_err(|problem| {
            Report::new(Level::ERROR, &problem, locate(&problem.key, &name, &text))
        })?;
        Ok(Self::unedited(name, file, Parsed { source, text, table }.into()))
    }

    fn unedited(name: String, file: Option<PathBuf>, parsed: Arc<Parsed>) -> Self {
        let (edited, overrides) = (parsed.table.clone(), Overrides::default());
        Self { name, file, parsed, overrides, edited, effective: None }
    }

    /// The file that the scene came from, if any.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The scene's name, without a folder or an extension.
    pub fn name(&self) -> String {
        Path::new(&self.name).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Whether the scene asks for the terminal preview (`render.backend`), and not for an image file.
    pub fn wants_terminal(&self) -> bool {
        self.settings().is_ok_and(|settings| settings.render.backend == Backend::Terminal)
    }

    /// The scene as it was parsed, before any key was set or unset.
    pub fn without_overrides(&self) -> Self {
        Self::unedited(self.name.clone(), self.file.clone(), self.parsed.clone())
    }

    pub(super) fn record(&mut self, changes: impl IntoIterator<Item = Override>) {
        for change in changes {
            change.apply(&mut self.edited);
            self.overrides.push(change);
        }
        let displaced = self.displaced_keys();
        self.effective = (!displaced.is_empty()).then(|| {
            let mut table = self.edited.clone();
            displaced.iter().for_each(|path| drop(key_path::remove(&mut table, path)));
            table
        });
    }

    /// The dotted paths of the values in the text that are not used because another was [set](Self::set): the keyframes
    /// of a key that was set, and the field of view if the projection was changed to a dome, a fisheye or 360°.
    pub fn displaced_keys(&self) -> Vec<String> {
        self.overrides.displaced(&self.edited, &self.parsed.table)
    }

    /// The keys that an override holds at one value, though the text has keyframes for them.
    pub(crate) fn held_keys(&self) -> impl Iterator<Item = &str> {
        self.overrides.held_keys(&self.edited)
    }

    /// Whether the key's value comes from an override, and not from the text.
    pub(crate) fn is_overridden(&self, key: &str) -> bool {
        self.overrides.contains(key)
    }

    /// Whether an override gives the key a keyframe, or the value from which its keyframes start.
    pub(crate) fn is_animated_by_override(&self, key: &str) -> bool {
        self.overrides.animates(&self.edited, key)
    }

    /// Whether an override gives the camera another projection than the text does.
    pub(crate) fn changes_projection(&self) -> bool {
        overrides::changed_projection(&self.edited, &self.parsed.table).is_some()
    }

    /// Reads the scene's file again, and applies the same overrides.
    #[cfg(feature = "terminal")]
    pub(crate) fn reopened(&self) -> Result<Self, Report> {
        let Some(file) = &self.file else { return Ok(self.clone()) };
        let mut draft = Self::open(file)?;
        draft.repeat_overrides(self, |_| true).map(|()| draft)
    }

    /// Validates the values together and builds the scene. Keyframes are ignored: see
    /// [`Animation`](crate::scene::Animation).
    pub fn check(&self) -> Result<Scene, Report> {
        self.check_from(&FileSystem)
    }

    /// Like [`Self::check`], but reads the scene's files through `files` and not from the file system.
    pub fn check_from(&self, files: &dyn Resolver) -> Result<Scene, Report> {
        self.build_scene(files, None).map_err(|problem| self.error(&problem))
    }

    /// Like [`Self::check_from`], for a small edit of an `earlier` scene. If both name the same GRMHD dump, its header
    /// is not read again.
    pub(crate) fn check_reusing_dump(
        &self,
        earlier: &Scene,
        files: &dyn Resolver,
    ) -> Result<Scene, Report> {
        self.build_scene(files, Some(earlier)).map_err(|problem| self.error(&problem))
    }

    /// Whether the scene asks for an animation: it has `[animation]`, keyframes, a falling camera, a camera file or a
    /// numbered sequence of GRMHD dumps (`Numbered`, such as `dump_####.h5`).
    pub fn is_animated(&self) -> bool {
        let is_on_geodesic = self.get("camera.path").and_then(Value::as_str) == Some("geodesic");
        let has_release_or_file =
            ["camera.release", "move.file"].iter().any(|key| self.get(key).is_some());
        let dump_pattern = self
            .get("plasma.file")
            .and_then(Value::as_str)
            .and_then(|name| Numbered::of(name.as_ref()));
        is_on_geodesic
            || has_release_or_file
            || dump_pattern.is_some()
            || ANIMATION_TABLES.iter().any(|name| self.table().contains_key(*name))
    }

    /// Checks the settings. A GRMHD snapshot first takes the spin from its (first) dump.
    fn build_scene(&self, files: &dyn Resolver, earlier: Option<&Scene>) -> Result<Scene, Problem> {
        let mut settings = self.settings()?;
        // A still shows only the first dump, which is the one at the start of an animation.
        let (max_count, fraction_played) = (1, 0.0);
        let dumps = match earlier
            .and_then(|scene| DumpSequence::from_earlier_scene(&settings, self.folder(), scene))
        {
            None => DumpSequence::find(&settings, self.folder(), files, max_count)?,
            reused => reused,
        };
        if let Some(dumps) = dumps {
            dumps.apply(fraction_played, &mut settings);
        }
        check::scene(&settings, self.folder())
    }

    /// The keys that are in force, overrides included, in their canonical spelling.
    pub fn table(&self) -> &Table {
        self.effective.as_ref().unwrap_or(&self.edited)
    }

    pub(crate) fn error(&self, problem: &Problem) -> Report {
        self.report(Level::ERROR, problem)
    }

    pub(crate) fn warning(&self, problem: &Problem) -> Report {
        self.report(Level::WARNING, problem)
    }

    /// Deserializes the table, which fills in the constant defaults.
    pub(crate) fn settings(&self) -> Result<Settings, Problem> {
        self.table()
            .clone()
            .try_into()
            .map_err(|error: toml::de::Error| Problem::new("", error.message()))
    }

    /// The value that the scene gives at a normalized dotted path. Defaults are not filled in.
    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        key_path::get(self.table(), key)
    }

    /// The folder to which the scene's paths are relative.
    pub(crate) fn folder(&self) -> &Path {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// Locates a problem: in an override, in the text, or else in a default.
    fn report(&self, level: Level, problem: &Problem) -> Report {
        let Problem { key, .. } = problem;
        let location = match self.get(key) {
            Some(value) if self.overrides.contains(key) || self.overrides.renumbers(key) => {
                ProblemLocation::Note(format!("in the setting {key}={value}"))
            }
            None if key_path::get(&self.parsed.table, key).is_some() => {
                left_at_default(key, &self.name)
            }
            _ => locate(key, &self.name, &self.parsed.text),
        };
        Report::new(level, problem, location)
    }
}

/// Where the `text` of the scene `name` has this key.
fn locate<'a>(key: &str, name: &'a str, text: &'a str) -> ProblemLocation<'a> {
    let in_text = span_of(key, text).map(|span| ProblemLocation::File { name, text, span });
    in_text.unwrap_or_else(|| left_at_default(key, name))
}

fn left_at_default(key: &str, name: &str) -> ProblemLocation<'static> {
    ProblemLocation::Note(format!("{name} leaves `{key}` at its default"))
}

/// The report of a TOML syntax error, with advice if its line has a common mistake.
fn syntax_error(name: &str, text: &str, error: &toml::de::Error) -> Report {
    let span = error.span().unwrap_or(0..0);
    let line_start = text
        .get(..span.start)
        .and_then(|before| before.rfind('\n'))
        .map_or(0, |newline| newline + 1);
    let mut problem = Problem::new("", format!("this is not TOML: {}", error.message()));
    problem.help = text[line_start..].lines().next().and_then(syntax_help);
    Report::new(Level::ERROR, &problem, ProblemLocation::File { name, text, span })
}
