//! The input files that a scene names, such as textures and star catalogs: listing them, rewriting their paths, and
//! reporting one that cannot be loaded. A path in a scene is relative to the scene file's folder.
//!
//! A [`Draft`] is a scene's editable TOML. A [`Key`] declares one of its settings, with the fixed strings (*words*)
//! that it accepts, and [`ROOT`] is the tree of all keys. `[[object]]` is the array of planets and stars. A `Problem`
//! names the key at fault, and `Draft::error` locates it in the text, as a `Report`.

use std::path::{Path, PathBuf};

use super::key_path::{self, OBJECT};
use super::overrides::Override;
use crate::assets::LoadError;
use crate::scene::keys::{Key, ROOT};
use crate::scene::spelling::{FORWARD_SLASHES_HELP, RELATIVE_PATHS_HELP, with_slashes};
use crate::scene::{Draft, Problem, Report};

impl Draft {
    /// Every file that the scene is made from: those that it names, and the scene file itself.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.named_files().chain(self.file().map(PathBuf::from)).collect()
    }

    /// The scene as TOML in its canonical spelling, without comments, and with each file's path replaced by
    /// `rename(path)`.
    pub fn to_toml(&self, rename: impl Fn(&Path) -> PathBuf) -> String {
        self.with_files(rename).table().to_string()
    }

    /// A copy of the scene with each file's path replaced by `rename(path)`, or left as written if that is `None`. The
    /// path that `rename` is given includes the scene's folder.
    pub fn with_files<P: Into<Option<PathBuf>>>(&self, rename: impl Fn(&Path) -> P) -> Self {
        let mut renamed = self.clone();
        renamed.record(self.file_keys().filter_map(|(key, path)| {
            let value = Some(rename(&path).into()?.to_string_lossy().as_ref().into());
            Some(Override { path: key, value })
        }));
        renamed
    }

    /// Turns a failure to load one of the scene's files into a report that quotes the line naming it. `None` if the
    /// error is not about a file.
    pub fn locate(&self, error: &LoadError) -> Option<Report> {
        let LoadError::File { key, message } = error else { return None };
        let problem = Problem::new(key, message);
        let Some(written) = self.get(key)?.as_str() else { return Some(self.error(&problem)) };
        Some(self.error(&if self.folder().join(written).exists() {
            problem
        } else if written.contains('\\') {
            problem.help(format!("{FORWARD_SLASHES_HELP}: {}", with_slashes(written)))
        } else {
            // A missing file may be a misspelled built-in name, such as "milkyway".
            let guess = Key::at(key)?.word_like(written);
            problem.help(RELATIVE_PATHS_HELP).did_you_mean(guess)
        }))
    }

    /// The paths of the files that the scene names, with the scene's folder joined on.
    pub fn named_files(&self) -> impl Iterator<Item = PathBuf> {
        self.file_keys().map(|(_, path)| path)
    }

    /// The paths of the [named files](Self::named_files) as the scene writes them, in the same order.
    pub fn written_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.file_keys().filter_map(|(key, _)| Some(self.get(&key)?.as_str()?.into()))
    }

    /// The dotted path of each key that names a file, with that file's path.
    fn file_keys(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let keys = ROOT.members.iter().flat_map(|table| {
            let table_paths = match table.name == OBJECT {
                true => (1..=key_path::objects(self.table()).len())
                    .map(|number| format!("{OBJECT}.{number}"))
                    .collect(),
                false => vec![table.name.clone()],
            };
            table_paths.into_iter().flat_map(|table_path| {
                table.members.iter().map(move |key| format!("{table_path}.{}", key.name))
            })
        });
        keys.filter_map(|key| self.path_at(&key).map(|path| (key, path)))
    }

    /// The path of the file that a key names. `None` if the key is absent, takes no file, or has one of its built-in
    /// values, such as `"milky-way"`.
    pub(crate) fn path_at(&self, key: &str) -> Option<PathBuf> {
        let declared = Key::at(key)?;
        let text = self.get(key)?.as_str()?;
        (declared.takes_path && declared.words().all(|word| word != text))
            .then(|| self.folder().join(text))
    }
}
