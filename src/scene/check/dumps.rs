//! The dumps that a snapshot names. They give a scene its spin, and numbered ones give it its frames.

use std::path::{Path, PathBuf};

use crate::assets::Dump;
use crate::input::Resolver;
use crate::matter;
use crate::numbered::Numbered;
use crate::scene::document::spelling::RELATIVE_PATHS_HELP;
use crate::scene::settings::{Model, Settings};
use crate::scene::{Problem, Scene};

const FILE_KEY: &str = "plasma.file";

pub struct DumpSequence {
    /// As a scene would name each. There is at least one.
    pub files: Vec<PathBuf>,
    pub spin: f64,
}

impl DumpSequence {
    /// Those of some settings, if they have a snapshot. It opens the first `most` of them, which must agree on the spin.
    pub fn find(
        settings: &Settings,
        folder: &Path,
        files: &dyn Resolver,
        most: usize,
    ) -> Result<Option<Self>, Problem> {
        let Some(name) = dump_name(settings) else { return Ok(None) };
        let names = match Numbered::of(name).zip(Numbered::of(&folder.join(name))) {
            Some((own, placed)) => placed
                .numbers(files)
                .into_iter()
                .take(most)
                .map(|number| own.file(number))
                .collect(),
            None => vec![name.clone()],
        };
        let spin_of = |name: &PathBuf| {
            let path = folder.join(name);
            Dump::open(files, &path).map(|dump| dump.header.hole.spin()).map_err(|reason| {
                let problem =
                    Problem::new(FILE_KEY, format!("cannot read {}: {reason}", path.display()));
                if files.open(&path).is_ok() { problem } else { problem.help(RELATIVE_PATHS_HELP) }
            })
        };
        let unmatched = || {
            Problem::new(
                FILE_KEY,
                format!("no file is numbered as {}", folder.join(name).display()),
            )
            .help(format!("each # stands for a digit, and {RELATIVE_PATHS_HELP}"))
        };
        let spin = spin_of(names.first().ok_or_else(unmatched)?)?;
        for name in &names[1..] {
            let other = spin_of(name)?;
            if other != spin {
                return Err(Problem::new(
                    FILE_KEY,
                    format!(
                        "{} has the spin {other}, and {} has {spin}",
                        name.display(),
                        names[0].display()
                    ),
                ));
            }
        }
        Ok(Some(Self { files: names, spin }))
    }

    /// The dump of an `earlier` scene, if these settings name the same one. No file need be opened for it.
    pub fn from_earlier_scene(settings: &Settings, folder: &Path, earlier: &Scene) -> Option<Self> {
        let (name, plasma) = (dump_name(settings)?, earlier.look.matter.plasma.as_ref()?);
        let matter::Model::Snapshot(snapshot) = &plasma.model else { return None };
        (snapshot.file == folder.join(name))
            .then(|| Self { files: vec![name.clone()], spin: earlier.optics.camera.hole().spin() })
    }

    /// The one at a part of the way through a film.
    pub fn file_at(&self, part: f64) -> &Path {
        // The millionth keeps a frame that begins with its dump from being rounded down to the one before.
        &self.files[((part * self.files.len() as f64 + 1e-6) as usize).min(self.files.len() - 1)]
    }

    /// Gives settings that one, and its spin.
    pub fn apply(&self, part: f64, settings: &mut Settings) {
        settings.black_hole.spin = self.spin;
        settings.plasma.iter_mut().for_each(|plasma| plasma.file = Some(self.file_at(part).into()));
    }
}

/// The name or the numbered names that a snapshot gives.
fn dump_name(settings: &Settings) -> Option<&PathBuf> {
    settings.plasma.as_ref().filter(|plasma| plasma.model == Model::Snapshot)?.file.as_ref()
}
