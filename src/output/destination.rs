//! A file that is replaced whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{TempDir, TempPath};

/// A place that has been found fit to write to.
///
/// ```
/// use std::io::{Error, Write};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("notes.txt");
///
/// let destination = kerr_render::output::Destination::replacing(&path, &[])?;
/// destination.write(|file| file.write_all(b"whole"))?;
/// let failed = destination.write(|file| file.write_all(b"half").and(Err(Error::other("oops"))));
/// assert!(failed.is_err() && std::fs::read(&path)? == b"whole");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Destination {
    /// Where the bytes go: the path as given, with any link followed.
    target: PathBuf,
    /// For a name that was made up and must not replace a file: its stem and its extension.
    generated_name: Option<(String, String)>,
}

/// The files that a scene is made from, with all links followed. No output may replace one.
pub(super) struct InputFiles(HashSet<PathBuf>);

impl InputFiles {
    pub fn new(paths: &[PathBuf]) -> Self {
        Self(paths.iter().flat_map(fs::canonicalize).collect())
    }
}

impl Destination {
    /// Checks that a file can be written here, and that it would not replace one of `inputs`.
    pub fn replacing(path: &Path, inputs: &[PathBuf]) -> io::Result<Self> {
        Self::replacing_except(path, &InputFiles::new(inputs))
    }

    /// The same for one of many files, whose `inputs` are looked up once for all of them.
    pub(super) fn replacing_except(path: &Path, inputs: &InputFiles) -> io::Result<Self> {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        if inputs.0.contains(&target) {
            return Err(io::Error::other("the scene is made from that file"));
        }
        match fs::metadata(&target) {
            Ok(old) if !old.is_file() => {
                return Err(io::Error::other("it is a folder or a device, not a file"));
            }
            Ok(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let destination = Self { target, generated_name: None };
        destination.begin().map(|_| destination)
    }

    /// The first of `stem.extension`, `stem-2.extension` and so on that does not exist yet. If that is
    /// taken by the time the file is complete, it gets the next.
    pub fn unused(stem: &str, extension: &str) -> io::Result<Self> {
        let generated_name = Some((stem.into(), extension.into()));
        let destination = Self { target: unused_name(stem, extension), generated_name };
        destination.begin().map(|_| destination)
    }

    /// Where the file goes.
    pub fn path(&self) -> &Path {
        &self.target
    }

    /// Writes the file under another name beside it, and renames it once it is complete. Returns the
    /// name that it got.
    pub fn write(
        &self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        let part = self.begin()?;
        let mut writer = BufWriter::with_capacity(1 << 16, File::create(part.path())?);
        write(&mut writer)?;
        drop(writer.into_inner().map_err(|error| error.into_error())?);
        part.finish()
    }

    pub(super) fn begin(&self) -> io::Result<PartialFile> {
        let folder = self
            .target
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        if !folder.is_dir() {
            return Err(io::Error::new(
                io::ErrorKind::NotFound,
                format!("there is no folder {}", folder.display()),
            ));
        }
        let mut unfinished = scratch_folders();
        let made = tempfile::Builder::new().prefix(".kerr-render-").tempdir_in(folder);
        let scratch = made.map_err(|error| io::Error::from(error.kind()))?;
        unfinished.push(scratch.path().into());
        Ok(PartialFile { scratch, destination: self.clone() })
    }
}

/// A file that is not finished, in a hidden folder beside its destination. Once that folder is
/// removed, not even another program can leave anything there.
pub(super) struct PartialFile {
    scratch: TempDir,
    destination: Destination,
}

impl PartialFile {
    pub fn path(&self) -> PathBuf {
        self.scratch.path().join("part")
    }

    pub fn finish(self) -> io::Result<PathBuf> {
        let Destination { target, generated_name } = &self.destination;
        let file = File::options().write(true).open(self.path())?;
        file.sync_data()?;
        let mut part = TempPath::try_from_path(self.path())?;
        let Some((stem, extension)) = generated_name else {
            if let Ok(old) = fs::metadata(target) {
                file.set_permissions(old.permissions())?;
            }
            part.persist(target)?;
            return Ok(target.clone());
        };
        loop {
            let name = unused_name(stem, extension);
            match part.persist_noclobber(&name) {
                Err(lost) if lost.error.kind() == io::ErrorKind::AlreadyExists => part = lost.path,
                outcome => return Ok(outcome.map(|()| name)?),
            }
        }
    }
}

fn unused_name(stem: &str, extension: &str) -> PathBuf {
    let numbered = (2..u32::MAX).map(|number| format!("{stem}-{number}.{extension}"));
    let mut names =
        std::iter::once(format!("{stem}.{extension}")).chain(numbered).map(PathBuf::from);
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        let mut unfinished = scratch_folders();
        // The folder goes while the list is held, so that an interrupt cannot come between the two.
        let _ = fs::remove_dir_all(self.scratch.path());
        unfinished.retain(|folder| folder != self.scratch.path());
    }
}

fn scratch_folders() -> MutexGuard<'static, Vec<PathBuf>> {
    static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes all files that are being written, and blocks any further ones. It is for a program that
/// has been interrupted and is about to exit.
pub fn abandon_writes() {
    let folders = scratch_folders();
    // A second try takes a file that was made during the first.
    folders
        .iter()
        .for_each(|folder| _ = fs::remove_dir_all(folder).or_else(|_| fs::remove_dir_all(folder)));
    std::mem::forget(folders);
}
