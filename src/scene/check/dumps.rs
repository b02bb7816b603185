//! Finds the GRMHD dump files that `plasma.file` names, for `plasma.model = "snapshot"`.
//!
//! A *dump* is the state of a plasma (GRMHD) simulation at one time. Its header gives the black hole's spin, which
//! replaces the scene's. A numbered name such as `dump_####.h5` stands for a sequence, which an animation plays through
//! at an even rate. [`Numbered`] is such a pattern, and a [`Resolver`] opens files, from the file system or elsewhere.
//! Each `folder` is that of the scene file.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::assets::Dump;
use crate::input::{Resolver, checksum};
use crate::matter;
use crate::numbered::Numbered;
use crate::scene::settings::{Model, Settings};
use crate::scene::spelling::RELATIVE_PATHS_HELP;
use crate::scene::{Problem, Scene};

const FILE_KEY: &str = "plasma.file";

/// The dumps of a scene, in order. A name that is not numbered makes a sequence of one.
pub struct DumpSequence {
    /// Each dump's path, relative to the scene's folder. There is at least one.
    pub files: Vec<PathBuf>,
    /// The black hole's spin, which all the dumps share.
    pub spin: f64,
    /// The CRC-32 of each whole dump, once it has been needed. It is `None` for one that could not be read.
    checksums: Vec<OnceLock<Option<u32>>>,
}

impl DumpSequence {
    pub fn new(files: Vec<PathBuf>, spin: f64) -> Self {
        Self { checksums: vec![OnceLock::new(); files.len()], files, spin }
    }

    /// Lists the first `max_count` dumps that the settings name, and reads the header of the first, which gives the
    /// spin. `None` if the scene has no snapshot.
    pub fn find(
        settings: &Settings,
        folder: &Path,
        files: &dyn Resolver,
        max_count: usize,
    ) -> Result<Option<Self>, Problem> {
        let Some(name) = dump_name(settings) else { return Ok(None) };
        let names = match Numbered::of(name).zip(Numbered::of(&folder.join(name))) {
            Some((pattern, pattern_in_folder)) => pattern_in_folder
                .numbers(files)
                .into_iter()
                .take(max_count)
                .map(|number| pattern.file(number))
                .collect(),
            None => vec![name.clone()],
        };
        let no_match = || {
            Problem::new(
                FILE_KEY,
                format!("no file is numbered as {}", folder.join(name).display()),
            )
            .help(format!("each # stands for a digit, and {RELATIVE_PATHS_HELP}"))
        };
        let spin = read_spin(files, &folder.join(names.first().ok_or_else(no_match)?))?;
        Ok(Some(Self::new(names, spin)))
    }

    /// Checks the header of each dump after the first, which must have the first's spin.
    pub fn check_later_headers(&self, folder: &Path, files: &dyn Resolver) -> Result<(), Problem> {
        let problem_of = |name: &PathBuf| match read_spin(files, &folder.join(name)) {
            Ok(spin) if spin == self.spin => None,
            Ok(spin) => {
                let [name, first] = [name, &self.files[0]].map(|name| name.display());
                let message = format!("{name} has the spin {spin}, and {first} has {}", self.spin);
                Some(Problem::new(FILE_KEY, message))
            }
            Err(problem) => Some(problem),
        };
        self.files[1..].par_iter().find_map_first(problem_of).map_or(Ok(()), Err)
    }

    /// The one dump of an `earlier` validated scene, if these settings name the same file. This opens no file.
    pub fn from_earlier_scene(settings: &Settings, folder: &Path, earlier: &Scene) -> Option<Self> {
        let (name, plasma) = (dump_name(settings)?, earlier.look.matter.plasma.as_ref()?);
        let matter::Model::Snapshot(snapshot) = &plasma.model else { return None };
        (snapshot.file == folder.join(name))
            .then(|| Self::new(vec![name.clone()], earlier.optics.camera.hole().spin()))
    }

    /// The dump that is shown at `fraction` (0 to 1) of an animation's duration.
    pub fn file_at(&self, fraction: f64) -> &Path {
        &self.files[self.index_at(fraction)]
    }

    /// The CRC-32 of the whole [dump at](Self::file_at) `fraction`, or `None` if it cannot be read. It is read once.
    pub fn checksum_at(&self, fraction: f64, folder: &Path, files: &dyn Resolver) -> Option<u32> {
        *self.checksums[self.index_at(fraction)]
            .get_or_init(|| checksum(files, &folder.join(self.file_at(fraction))).ok())
    }

    fn index_at(&self, fraction: f64) -> usize {
        // The 1e-6 keeps a frame that begins exactly with a dump from being rounded down to the dump before.
        ((fraction * self.files.len() as f64 + 1e-6) as usize).min(self.files.len() - 1)
    }

    /// Sets `plasma.file` to the dump at `fraction` of the animation, and `black_hole.spin` to the dumps' spin.
    pub fn apply(&self, fraction: f64, settings: &mut Settings) {
        settings.black_hole.spin = self.spin;
        settings
            .plasma
            .iter_mut()
            .for_each(|plasma| plasma.file = Some(self.file_at(fraction).into()));
    }
}

/// Reads and checks a dump's header, and returns its spin.
fn read_spin(files: &dyn Resolver, path: &Path) -> Result<f64, Problem> {
    Dump::open(files, path).map(|dump| dump.header.hole.spin()).map_err(|reason| {
        let problem = Problem::new(FILE_KEY, format!("cannot read {}: {reason}", path.display()));
        if files.open(path).is_ok() { problem } else { problem.help(RELATIVE_PATHS_HELP) }
    })
}

/// The value of `plasma.file`, which may be a numbered pattern, if the plasma is a snapshot.
fn dump_name(settings: &Settings) -> Option<&PathBuf> {
    settings.plasma.as_ref().filter(|plasma| plasma.model == Model::Snapshot)?.file.as_ref()
}
