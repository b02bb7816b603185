//! A scene as it is written, with any changes laid over it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use annotate_snippets::Level;
use toml::{Table, Value};

use super::keys::{Key, ROOT, closest};
use super::report::{Place, Problem, Report, span_of, syntax_help};
use super::settings::{Backend, Settings};
use super::{Scene, check, tidy};
use crate::shade::{LoadError, read_at_most};

/// The most bytes in a scene file.
const MAX_BYTES: u64 = 16 << 20;

/// A scene whose keys are all known, and whose values are each in range. [`Draft::check`] finds
/// whether they are possible together.
#[derive(Clone, Debug)]
pub struct Draft {
    name: String,
    text: std::sync::Arc<str>,
    file: Option<PathBuf>,
    table: Table,
    /// The keys whose values no longer come from the text.
    changed: Vec<String>,
}

impl Draft {
    /// The scene in a file, or else the built-in scene of that name.
    pub fn open(source: impl AsRef<Path>) -> Result<Self, Report> {
        let path = source.as_ref();
        let name = path.display().to_string();
        match read_at_most(path, MAX_BYTES) {
            Ok(bytes) => Self::new(name, &encoding_rs::UTF_8.decode(&bytes).0, Some(path.into())),
            Err(error) => match super::built_in(&name).filter(|_| !path.is_file()) {
                Some(scene) => Self::new(scene.name.into(), scene.text, None),
                None => {
                    let problem =
                        Problem::new("", format!("cannot read the scene {name}: {error}"))
                            .help(super::built_in_advice(&name));
                    Err(Report::new(Level::ERROR, &problem, Place::Elsewhere(String::new())))
                }
            },
        }
    }

    /// The scene in a text. Its paths are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self, Report> {
        Self::new("scene".into(), text, None)
    }

    fn new(name: String, text: &str, file: Option<PathBuf>) -> Result<Self, Report> {
        // Old Macs end lines with CR alone, and text from a web page has no-break spaces.
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
        let written: Table = text.parse().map_err(|error| syntax_error(&name, &text, &error))?;
        let mut draft =
            Self { name, text: text.into(), file, table: Table::new(), changed: Vec::new() };
        draft.table = tidy::table(&written, &ROOT, "").map_err(|problem| draft.error(&problem))?;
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

    /// Gives a value to a key such as `"camera.r"`.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), Report> {
        let value = value.into();
        let note = format!("in the setting {key}={value}");
        let nest =
            |value, name: &str| Value::Table(Table::from_iter([(name.trim().into(), value)]));
        let nested = key.rsplitn(4, '.').fold(value, nest);
        let change = tidy::table(nested.as_table().unwrap_or(&Table::new()), &ROOT, "");
        for (name, change) in
            change.map_err(|problem| Report::new(Level::ERROR, &problem, Place::Elsewhere(note)))?
        {
            let keys = change.as_table().into_iter().flat_map(|members| members.keys());
            self.changed.extend(keys.map(|key| format!("{name}.{key}")));
            match (self.table.get_mut(&name), change) {
                (Some(Value::Table(table)), Value::Table(members)) => table.extend(members),
                (_, change) => drop(self.table.insert(name, change)),
            }
        }
        self.changed.sort();
        self.changed.dedup();
        Ok(())
    }

    /// Applies a setting such as `camera.r=12`, whose value is TOML or else a bare string.
    pub fn apply(&mut self, setting: &str) -> Result<(), Report> {
        let Some((key, value)) = setting.split_once('=') else {
            let problem = Problem::new("", format!("the setting `{setting}` has no value"))
                .help("write it as table.key=value, such as camera.r=12");
            return Err(Report::new(Level::ERROR, &problem, Place::Elsewhere(String::new())));
        };
        self.set(key, value.trim().parse().unwrap_or_else(|_| Value::from(value.trim())))
    }

    /// The scene, if it is possible. It leaves out any keyframes: see [`Animation`](super::Animation).
    pub fn check(&self) -> Result<Scene, Report> {
        self.scene().map_err(|problem| self.error(&problem))
    }

    /// Whether it says anything of how it changes with time.
    pub fn is_animated(&self) -> bool {
        self.table.len() > self.still().table.len()
            || self.get("camera.path").is_some_and(|path| path.as_str() == Some("geodesic"))
    }

    /// The same without any of that.
    pub(super) fn still(&self) -> Self {
        let kept = self
            .table
            .iter()
            .filter(|(name, _)| !matches!(name.as_str(), "animation" | "keyframe"));
        let mut table: Table = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
        table.get_mut("camera").and_then(Value::as_table_mut).map(|camera| camera.remove("path"));
        Self { table, ..self.clone() }
    }

    pub(super) fn scene(&self) -> Result<Scene, Problem> {
        check::scene(&self.settings()?, self.folder())
    }

    pub(super) fn table(&self) -> &Table {
        &self.table
    }

    pub(super) fn error(&self, problem: &Problem) -> Report {
        self.report(Level::ERROR, problem)
    }

    pub(super) fn warning(&self, problem: &Problem) -> Report {
        self.report(Level::WARNING, problem)
    }

    /// A failure to load one of its files, with the line that names the file.
    pub fn locate(&self, error: &LoadError) -> Option<Report> {
        let LoadError::File { key, message } = error else { return None };
        let mut problem = Problem::new(key, message);
        let written = self.get(key).and_then(Value::as_str)?;
        if !self.folder().join(written).exists() {
            let words = Key::at(key)?.words.iter().map(|(word, _)| word.as_str());
            problem = match written.contains('\\') {
                true => problem.help(format!(
                    "write the path with forward slashes: \"{}\"",
                    written.replace('\\', "/")
                )),
                false => problem.help("paths are relative to the scene file"),
            };
            problem =
                problem.did_you_mean(closest(written, words).map(|word| format!("\"{word}\"")));
        }
        Some(self.error(&problem))
    }

    /// The scene as TOML, with each file named as `rename` says, given its path.
    pub fn to_toml(&self, rename: impl Fn(&Path) -> PathBuf) -> String {
        let mut table = self.table.clone();
        for (name, members) in table.iter_mut() {
            for (member, value) in members.as_table_mut().into_iter().flatten() {
                if let Some(path) = self.path_at(&format!("{name}.{member}")) {
                    *value = rename(&path).to_string_lossy().as_ref().into();
                }
            }
        }
        table.to_string()
    }

    /// The scene as it is stored in a picture: it has its files' names and checksums, and not
    /// where they are.
    pub fn provenance(&self) -> String {
        let toml = self.to_toml(|path| path.file_name().unwrap_or_default().into());
        let files = self.inputs().into_iter().filter(|path| Some(path) != self.file.as_ref());
        let sums = files.filter_map(|path| {
            Some(format!(
                "# {:?} has the CRC-32 {:08x}\n",
                path.file_name()?,
                checksum(&path).ok()?
            ))
        });
        format!(
            "# Made by kerr-render {}\n{}\n{toml}",
            env!("CARGO_PKG_VERSION"),
            sums.collect::<String>()
        )
    }

    /// The files that it is made from: its own, and those that it names.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let keys = ROOT.members.iter().flat_map(|table| {
            table.members.iter().map(|key| format!("{}.{}", table.name, key.name))
        });
        keys.filter_map(|key| self.path_at(&key)).chain(self.file.clone()).collect()
    }

    pub(super) fn settings(&self) -> Result<Settings, Problem> {
        self.table
            .clone()
            .try_into()
            .map_err(|error: toml::de::Error| Problem::new("", error.message()))
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        let (table, name) = key.split_once('.')?;
        self.table.get(table)?.get(name)
    }

    fn path_at(&self, key: &str) -> Option<PathBuf> {
        let known = Key::at(key)?;
        let text = self.get(key)?.as_str()?;
        (known.takes_path && known.words.iter().all(|(word, _)| word != text))
            .then(|| self.folder().join(text))
    }

    fn folder(&self) -> &Path {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    fn report(&self, level: Level, problem: &Problem) -> Report {
        let Problem { key, .. } = problem;
        let place = match (self.get(key), span_of(key, &self.text)) {
            (Some(value), _) if self.changed.contains(key) => {
                Place::Elsewhere(format!("in the setting {key}={value}"))
            }
            (_, Some(span)) => Place::File { name: &self.name, text: &self.text, span },
            _ => Place::Elsewhere(format!("{} leaves `{key}` at its default", self.name)),
        };
        Report::new(level, problem, place)
    }
}

fn checksum(path: &Path) -> std::io::Result<u32> {
    let mut file = BufReader::new(File::open(path)?);
    let mut sum = crc32fast::Hasher::new();
    while let bytes @ [_, ..] = file.fill_buf()? {
        sum.update(bytes);
        let count = bytes.len();
        file.consume(count);
    }
    Ok(sum.finalize())
}

fn syntax_error(name: &str, text: &str, error: &toml::de::Error) -> Report {
    let span = error.span().unwrap_or(0..0);
    let start = text
        .get(..span.start)
        .and_then(|before| before.rfind('\n'))
        .map_or(0, |newline| newline + 1);
    let mut problem = Problem::new("", format!("this is not TOML: {}", error.message()));
    problem.help = text[start..].lines().next().and_then(syntax_help);
    Report::new(Level::ERROR, &problem, Place::File { name, text, span })
}
