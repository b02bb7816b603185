//! The files that a scene names: where they are, and how they are written down.

use std::path::{Path, PathBuf};

use super::key_path::{self, OBJECT};
use super::spelling::{FORWARD_SLASHES_HELP, RELATIVE_PATHS_HELP, with_slashes};
use crate::assets::LoadError;
use crate::scene::keys::{Key, ROOT};
use crate::scene::{Draft, Problem, Report};

impl Draft {
    /// The files that it is made from: its own, and those that it names.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.named_files().chain(self.file().map(PathBuf::from)).collect()
    }

    /// The scene as TOML, with each file named as `rename` says, given its path.
    pub fn to_toml(&self, rename: impl Fn(&Path) -> PathBuf) -> String {
        self.with_files(rename).table().to_string()
    }

    /// The same scene, with each file named so.
    pub fn with_files(&self, rename: impl Fn(&Path) -> PathBuf) -> Self {
        let mut renamed = self.clone();
        for (key, path) in self.file_keys() {
            if let Some(value) = key_path::get_mut(renamed.table_mut(), &key) {
                *value = rename(&path).to_string_lossy().as_ref().into();
            }
        }
        renamed
    }

    /// A failure to load one of its files, with the line that names the file.
    pub fn locate(&self, error: &LoadError) -> Option<Report> {
        let LoadError::File { key, message } = error else { return None };
        let problem = Problem::new(key, message);
        let Some(written) = self.get(key)?.as_str() else { return Some(self.error(&problem)) };
        Some(self.error(&if self.folder().join(written).exists() {
            problem
        } else if written.contains('\\') {
            problem.help(format!("{FORWARD_SLASHES_HELP}: {}", with_slashes(written)))
        } else {
            let guess = Key::at(key)?.word_like(written);
            problem.help(RELATIVE_PATHS_HELP).did_you_mean(guess)
        }))
    }

    /// The files that it names.
    pub fn named_files(&self) -> impl Iterator<Item = PathBuf> {
        self.file_keys().map(|(_, path)| path)
    }

    /// Each key that names a file, and that file.
    fn file_keys(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let keys = ROOT.members.iter().flat_map(|table| {
            let places = match table.name == OBJECT {
                true => (1..=key_path::objects(self.table()).len())
                    .map(|number| format!("{OBJECT}.{number}"))
                    .collect(),
                false => vec![table.name.clone()],
            };
            places.into_iter().flat_map(|place| {
                table.members.iter().map(move |key| format!("{place}.{}", key.name))
            })
        });
        keys.filter_map(|key| self.path_at(&key).map(|path| (key, path)))
    }

    /// The file that a key names, unless it is absent or is one of the key's own words.
    pub(crate) fn path_at(&self, key: &str) -> Option<PathBuf> {
        let known = Key::at(key)?;
        let text = self.get(key)?.as_str()?;
        (known.takes_path && known.words().all(|word| word != text))
            .then(|| self.folder().join(text))
    }
}
