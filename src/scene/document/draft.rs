//! A scene as it is written, with any changes laid over it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use annotate_snippets::Level;
use toml::{Table, Value};

use super::key_path::{self, KEYFRAME, OBJECT};
use super::spelling::{fold_name, syntax_help};
use super::{built_in, normalize};
use crate::input::{FileSystem, Resolver, read_at_most};
use crate::numbered::Numbered;
use crate::scene::check::dumps::DumpSequence;
use crate::scene::keys::ROOT;
use crate::scene::report::{Problem, ProblemLocation, Report, span_of};
use crate::scene::settings::{Backend, Settings};
use crate::scene::{BuiltIn, Scene, check};

/// The most bytes in a scene file.
const MAX_BYTES: u64 = 16 << 20;

/// The tables that make a scene a film.
const ANIMATION_TABLES: [&str; 2] = ["animation", "keyframe"];

/// A scene whose keys are all known, and whose values are each in range. [`Draft::check`] finds
/// whether they are possible together.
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
    name: String,
    text: Arc<str>,
    file: Option<PathBuf>,
    table: Table,
    /// The keys whose values no longer come from the text.
    overridden_keys: BTreeSet<String>,
}

impl Draft {
    /// The scene in a file, or else the built-in scene of that name.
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

    /// The scene in a text. Its paths are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self, Report> {
        Self::new("scene".into(), text, None)
    }

    /// The same for a text that stands for this file, to whose folder its paths are relative.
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
        draft.table = normalize::normalize_table(&written, &ROOT, "")
            .map_err(|problem| draft.error(&problem))?;
        Ok(draft)
    }

    /// The file that it came from, if any.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Its name, without a folder or an extension.
    pub fn name(&self) -> String {
        Path::new(&self.name).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Whether it asks for the live preview, and not for a file.
    pub fn wants_terminal(&self) -> bool {
        self.settings().is_ok_and(|settings| settings.render.backend == Backend::Terminal)
    }

    /// Gives a value to a key such as `"camera.r"` or `"object.1.radius"`.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), Report> {
        let value = value.into();
        let note = format!("in the setting {key}={value}");
        let refuse = |problem: Problem| {
            Report::new(Level::ERROR, &problem, ProblemLocation::Note(note.clone()))
        };
        match Vec::from_iter(key.splitn(3, '.').map(str::trim))[..] {
            [table, called, name] if fold_name(table) == OBJECT => {
                return self.set_on_object(called, name, value).map_err(refuse);
            }
            [table, called, name] if fold_name(table) == KEYFRAME => {
                let index = key_path::keyframe_number(&self.table, called).map_err(refuse)? - 1;
                let mut keyframes = self.table[KEYFRAME].clone();
                keyframes[index].as_table_mut().map(|keyframe| keyframe.insert(name.into(), value));
                return self.set(KEYFRAME, keyframes);
            }
            _ => {}
        }
        let nest =
            |value, name: &str| Value::Table(Table::from_iter([(name.trim().into(), value)]));
        let nested = key.rsplitn(4, '.').fold(value, nest);
        let changes =
            normalize::normalize_table(nested.as_table().unwrap_or(&Table::new()), &ROOT, "")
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

    /// Sets a key of the object that is `called` by its name or its number. The number after the last makes a new one.
    fn set_on_object(&mut self, called: &str, name: &str, value: Value) -> Result<(), Problem> {
        let count = key_path::objects(&self.table).len();
        let number = called.parse().ok().filter(|&number| number == count + 1);
        let number =
            number.map_or_else(|| key_path::object_number(&self.table, called, OBJECT), Ok)?;
        let (path, written) =
            (format!("{OBJECT}.{number}."), Table::from_iter([(name.into(), value)]));
        let change =
            normalize::normalize_table(&written, ROOT.member(OBJECT).unwrap_or(&ROOT), &path)?;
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

    /// Whether a key's value no longer comes from its text.
    pub(crate) fn is_overridden(&self, key: &str) -> bool {
        self.overridden_keys.contains(key)
    }

    /// The settings of its text alone, if any change to a scene's content has been laid over that.
    pub(crate) fn settings_before_overrides(&self) -> Option<Settings> {
        self.overridden_keys
            .iter()
            .find(|key| !matches!(key.as_str(), "render.width" | "render.height"))?;
        Self::new(self.name.clone(), &self.text, self.file.clone()).ok()?.settings().ok()
    }

    /// The draft of another text, with the changes that have been laid over this one.
    pub(crate) fn with_text(&self, text: &str, file: Option<PathBuf>) -> Result<Self, Report> {
        let name = file.as_ref().map_or(self.name.clone(), |file| file.display().to_string());
        let mut draft = Self::new(name, text, file)?;
        for key in &self.overridden_keys {
            self.get(key).map(|value| draft.set(key, value.clone())).transpose()?;
        }
        Ok(draft)
    }

    /// The draft of its file as that is now, with the same changes.
    #[cfg(feature = "terminal")]
    pub(crate) fn reopened(&self) -> Result<Self, Report> {
        let Some(file) = &self.file else { return Ok(self.clone()) };
        self.with_text(&Self::open(file)?.text, self.file.clone())
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Applies a setting such as `camera.r=12`, whose value is TOML or else a bare string.
    pub fn apply(&mut self, setting: &str) -> Result<(), Report> {
        let Some((key, value)) = setting.split_once('=') else {
            let problem = Problem::new("", format!("the setting `{setting}` has no value"))
                .help("write it as table.key=value, such as camera.r=12");
            return Err(problem.into_report());
        };
        self.set(key, Self::parse_value(value))
    }

    /// The value that was typed so: TOML, or else a bare string.
    pub fn parse_value(value: &str) -> Value {
        value.trim().parse().unwrap_or_else(|_| Value::from(value.trim()))
    }

    /// The scene, if it is possible. It leaves out any keyframes: see [`Animation`](crate::scene::Animation).
    pub fn check(&self) -> Result<Scene, Report> {
        self.check_from(&FileSystem)
    }

    /// The same for a scene whose files are not the machine's.
    pub fn check_from(&self, files: &dyn Resolver) -> Result<Scene, Report> {
        self.build_scene(files, None).map_err(|problem| self.error(&problem))
    }

    /// The same for a small change to an `earlier` scene, whose dump is not opened again.
    pub(crate) fn check_reusing_dump(
        &self,
        earlier: &Scene,
        files: &dyn Resolver,
    ) -> Result<Scene, Report> {
        self.build_scene(files, Some(earlier)).map_err(|problem| self.error(&problem))
    }

    /// Whether it says anything of how it changes with time.
    pub fn is_animated(&self) -> bool {
        let falls = self.get("camera.path").and_then(Value::as_str) == Some("geodesic");
        let is_moved = ["camera.release", "move.file"].iter().any(|key| self.get(key).is_some());
        let dumps = self
            .get("plasma.file")
            .and_then(Value::as_str)
            .and_then(|name| Numbered::of(name.as_ref()));
        falls
            || is_moved
            || dumps.is_some()
            || ANIMATION_TABLES.iter().any(|name| self.table.contains_key(*name))
    }

    /// The same scene without anything that changes it with time.
    pub(crate) fn without_animation(&self) -> Self {
        let mut still = self.clone();
        still.table.retain(|name, _| !ANIMATION_TABLES.contains(&name) && name != "move");
        if let Some(Value::Table(camera)) = still.table.get_mut("camera") {
            camera.remove("path");
            camera.remove("release");
        }
        still
    }

    fn build_scene(&self, files: &dyn Resolver, earlier: Option<&Scene>) -> Result<Scene, Problem> {
        let mut settings = self.settings()?;
        let dumps = match earlier
            .and_then(|scene| DumpSequence::from_earlier_scene(&settings, self.folder(), scene))
        {
            None => DumpSequence::find(&settings, self.folder(), files, 1)?,
            reused => reused,
        };
        if let Some(dumps) = dumps {
            dumps.apply(0.0, &mut settings);
        }
        check::scene(&settings, self.folder())
    }

    pub(crate) fn table_mut(&mut self) -> &mut Table {
        &mut self.table
    }

    /// The keys that it gives, as the manual spells them.
    pub fn table(&self) -> &Table {
        &self.table
    }

    pub(crate) fn error(&self, problem: &Problem) -> Report {
        self.report(Level::ERROR, problem)
    }

    pub(crate) fn warning(&self, problem: &Problem) -> Report {
        self.report(Level::WARNING, problem)
    }

    pub(crate) fn settings(&self) -> Result<Settings, Problem> {
        self.table
            .clone()
            .try_into()
            .map_err(|error: toml::de::Error| Problem::new("", error.message()))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        key_path::get(&self.table, key)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    fn report(&self, level: Level, problem: &Problem) -> Report {
        let Problem { key, .. } = problem;
        let place = match (self.get(key), span_of(key, &self.text)) {
            (Some(value), _) if self.overridden_keys.contains(key) => {
                ProblemLocation::Note(format!("in the setting {key}={value}"))
            }
            (_, Some(span)) => ProblemLocation::File { name: &self.name, text: &self.text, span },
            _ => ProblemLocation::Note(format!("{} leaves `{key}` at its default", self.name)),
        };
        Report::new(level, problem, place)
    }
}

fn syntax_error(name: &str, text: &str, error: &toml::de::Error) -> Report {
    let span = error.span().unwrap_or(0..0);
    let start = text
        .get(..span.start)
        .and_then(|before| before.rfind('\n'))
        .map_or(0, |newline| newline + 1);
    let mut problem = Problem::new("", format!("this is not TOML: {}", error.message()));
    problem.help = text[start..].lines().next().and_then(syntax_help);
    Report::new(Level::ERROR, &problem, ProblemLocation::File { name, text, span })
}
