//! [`Draft`]: a scene's TOML text, its [normalized](super::normalize) table of values, and any *overrides*, which are
//! values that were set after the text was parsed, as by `--set`.
//!
//! To *normalize* is to give names and values their canonical spelling and type, by the tree of declared keys at
//! [`ROOT`]. `fold_name` drops a name's letter case and separators. A [`Problem`] names the key at fault (`""` for
//! none), and a [`Report`] also locates it. An *object* is a planet or a star, and a *dump* (or *snapshot*) is an
//! output file of a plasma (GRMHD) simulation. A *camera file* (`[move]`) is a camera's animation from another 3D
//! program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::Level;
use toml::{Table, Value};

use super::built_in::{self, BuiltIn};
use super::key_path::{self, KEYFRAME, OBJECT};
use super::normalize::normalize_table;
use crate::input::{FileSystem, Resolver, read_at_most};
use crate::numbered::Numbered;
use crate::scene::check::dumps::DumpSequence;
use crate::scene::keys::ROOT;
use crate::scene::report::{Problem, ProblemLocation, Report, span_of};
use crate::scene::settings::{Backend, Settings};
use crate::scene::spelling::{fold_name, syntax_help};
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
    /// The TOML as it was written, without the overrides.
    text: Arc<str>,
    file: Option<PathBuf>,
    /// The normalized values of `text`, with the overrides applied.
    table: Table,
    /// The dotted paths of the overrides. A list that was replaced whole is here by its name, such as `keyframe`.
    overridden_keys: BTreeSet<String>,
}

impl Draft {
    /// Reads the scene file at `source`. If there is no such file, opens the built-in scene of that name.
    pub fn open(source: impl AsRef<Path>) -> Result<Self, Report> {
        let path = source.as_ref();
        let name = path.display().to_string();
        match read_at_most(&FileSystem, path, MAX_BYTES) {
            Ok(bytes) => Self::new(name, &encoding_rs::UTF_8.decode(&bytes).0, Some(path.into())),
            Err(error) => match BuiltIn::named(&name) {
                Ok(scene) if !path.is_file() => Self::new(scene.name.into(), scene.text, None),
                _ => Err(Problem::new("", format!("cannot read the scene {name}: {error}"))
                    .help(built_in::unknown_scene_help(&name))
                    .into_report()),
            },
        }
    }

    /// Parses a scene from TOML text. Paths in it are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self, Report> {
        Self::new("scene".into(), text, None)
    }

    /// Parses `text` as if it were the content of `file`, which is not read. Paths in it are relative to that file's
    /// folder.
    pub fn parse_as(text: &str, file: &Path) -> Result<Self, Report> {
        Self::new(file.display().to_string(), text, Some(file.into()))
    }

    fn new(name: String, text: &str, file: Option<PathBuf>) -> Result<Self, Report> {
        // Old Macs end lines with CR alone, and text from a web page has no-break spaces.
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
        if text.contains('\0') {
            let problem = Problem::new("", format!("{name} is not text, and so is no scene"));
            return Err(problem
                .help("a scene is a TOML file, and a picture's name goes after -o")
                .into_report());
        }
        let written: Table = text.parse().map_err(|error| syntax_error(&name, &text, &error))?;
        let mut draft = Self {
            name,
            text: text.into(),
            file,
            table: Table::new(),
            overridden_keys: BTreeSet::new(),
        };
        draft.table =
            normalize_table(&written, &ROOT, "").map_err(|problem| draft.error(&problem))?;
        Ok(draft)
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

    /// Overrides the value of a key such as `"camera.r"` or `"object.1.radius"`. It fails if the key is unknown or the
    /// value is out of range.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), Report> {
        let value = value.into();
        let note = format!("in the setting {key}={value}");
        let refuse = |problem: Problem| {
            Report::new(Level::ERROR, &problem, ProblemLocation::Note(note.clone()))
        };
        match Vec::from_iter(key.splitn(3, '.').map(str::trim))[..] {
            [table, id, name] if fold_name(table) == OBJECT => {
                return self.set_on_object(id, name, value).map_err(refuse);
            }
            [table, id, name] if fold_name(table) == KEYFRAME => {
                let index = key_path::keyframe_number(&self.table, id).map_err(refuse)? - 1;
                // Edit a copy of the list, and set it whole, so that it is normalized again.
                let mut keyframes = self.table[KEYFRAME].clone();
                keyframes[index].as_table_mut().map(|keyframe| keyframe.insert(name.into(), value));
                return self.set(KEYFRAME, keyframes);
            }
            _ => {}
        }
        // Turn `a.b = value` into the table `{ a = { b = value } }`, to normalize it as a scene's text is.
        let nest =
            |value, name: &str| Value::Table(Table::from_iter([(name.trim().into(), value)]));
        let nested = key.rsplitn(4, '.').fold(value, nest);
        let changes = normalize_table(nested.as_table().unwrap_or(&Table::new()), &ROOT, "")
            .map_err(refuse)?;
        for (name, change) in changes {
            let keys = change.as_table().into_iter().flat_map(|members| members.keys());
            self.overridden_keys.extend(keys.map(|key| format!("{name}.{key}")));
            self.overridden_keys.extend(change.is_array().then(|| name.clone()));
            match (self.table.get_mut(&name), change) {
                (Some(Value::Table(table)), Value::Table(members)) => table.extend(members),
                (_, change) => drop(self.table.insert(name, change)),
            }
        }
        Ok(())
    }

    /// Sets the key `name` of the object whose name or number is `id`. The number after the last adds a new object.
    fn set_on_object(&mut self, id: &str, name: &str, value: Value) -> Result<(), Problem> {
        let count = key_path::objects(&self.table).len();
        let new_number = id.parse().ok().filter(|&number| number == count + 1);
        let number =
            new_number.map_or_else(|| key_path::object_number(&self.table, id, OBJECT), Ok)?;
        let (path, written) =
            (format!("{OBJECT}.{number}."), Table::from_iter([(name.into(), value)]));
        let change = normalize_table(&written, ROOT.member(OBJECT).unwrap_or(&ROOT), &path)?;
        self.overridden_keys.extend(change.keys().map(|key| format!("{path}{key}")));
        if let Value::Array(objects) = self.table.entry(OBJECT).or_insert(Value::Array(Vec::new()))
        {
            objects.resize(count.max(number), Table::new().into());
            if let Value::Table(object) = &mut objects[number - 1] {
                object.extend(change);
            }
        }
        Ok(())
    }

    /// Whether the key's value comes from an override, and not from the text.
    pub(crate) fn is_overridden(&self, key: &str) -> bool {
        self.overridden_keys.contains(key)
    }

    /// The settings of the text alone. `None` if nothing but the image size is overridden.
    pub(crate) fn settings_before_overrides(&self) -> Option<Settings> {
        self.overridden_keys
            .iter()
            .find(|key| !matches!(key.as_str(), "render.width" | "render.height"))?;
        Self::new(self.name.clone(), &self.text, self.file.clone()).ok()?.settings().ok()
    }

    /// Parses `text` as the content of `file`, and applies this draft's overrides to it.
    pub(crate) fn with_text(&self, text: &str, file: Option<PathBuf>) -> Result<Self, Report> {
        let name = file.as_ref().map_or(self.name.clone(), |file| file.display().to_string());
        let mut draft = Self::new(name, text, file)?;
        for key in &self.overridden_keys {
            self.get(key).map(|value| draft.set(key, value.clone())).transpose()?;
        }
        Ok(draft)
    }

    /// Reads the scene's file again, and applies the same overrides.
    #[cfg(feature = "terminal")]
    pub(crate) fn reopened(&self) -> Result<Self, Report> {
        let Some(file) = &self.file else { return Ok(self.clone()) };
        self.with_text(&Self::open(file)?.text, self.file.clone())
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Applies an override written as `key=value`, such as `camera.r=12`. The value is read by [`Self::parse_value`].
    pub fn apply(&mut self, setting: &str) -> Result<(), Report> {
        let Some((key, value)) = setting.split_once('=') else {
            let problem = Problem::new("", format!("the setting `{setting}` has no value"))
                .help("write it as table.key=value, such as camera.r=12");
            return Err(problem.into_report());
        };
        self.set(key, Self::parse_value(value))
    }

    /// Parses a value that a user has typed: as TOML, or else as a string without quotes.
    pub fn parse_value(value: &str) -> Value {
        value.trim().parse().unwrap_or_else(|_| Value::from(value.trim()))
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
            || ANIMATION_TABLES.iter().any(|name| self.table.contains_key(*name))
    }

    /// A copy without `[animation]`, `[move]`, the keyframes, and the keys that make the camera fall.
    pub(crate) fn without_animation(&self) -> Self {
        let mut still = self.clone();
        still.table.retain(|name, _| !ANIMATION_TABLES.contains(&name) && name != "move");
        if let Some(Value::Table(camera)) = still.table.get_mut("camera") {
            camera.remove("path");
            camera.remove("release");
        }
        still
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

    pub(crate) fn table_mut(&mut self) -> &mut Table {
        &mut self.table
    }

    /// The keys that the scene gives, overrides included, in their canonical spelling.
    pub fn table(&self) -> &Table {
        &self.table
    }

    pub(crate) fn error(&self, problem: &Problem) -> Report {
        self.report(Level::ERROR, problem)
    }

    pub(crate) fn warning(&self, problem: &Problem) -> Report {
        self.report(Level::WARNING, problem)
    }

    /// Deserializes the table, which fills in the constant defaults.
    pub(crate) fn settings(&self) -> Result<Settings, Problem> {
        self.table
            .clone()
            .try_into()
            .map_err(|error: toml::de::Error| Problem::new("", error.message()))
    }

    /// The value that the scene gives at a normalized dotted path. Defaults are not filled in.
    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        key_path::get(&self.table, key)
    }

    /// The folder to which the scene's paths are relative.
    pub(crate) fn folder(&self) -> &Path {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// Locates a problem: in an override, in the text, or else in a default.
    fn report(&self, level: Level, problem: &Problem) -> Report {
        let Problem { key, .. } = problem;
        let location = match (self.get(key), span_of(key, &self.text)) {
            (Some(value), _) if self.overridden_keys.contains(key) => {
                ProblemLocation::Note(format!("in the setting {key}={value}"))
            }
            (_, Some(span)) => ProblemLocation::File { name: &self.name, text: &self.text, span },
            _ => ProblemLocation::Note(format!("{} leaves `{key}` at its default", self.name)),
        };
        Report::new(level, problem, location)
    }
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
