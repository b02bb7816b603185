//! Atomic file output: a file is replaced whole or not at all.
//!
//! It is written in a hidden scratch folder beside its destination, and so on the same file system, and is then renamed
//! into place. The process keeps a list of its scratch folders, so that it can remove them when it is interrupted.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{TempDir, TempPath};

/// An output path that has been checked to be writable. A write to it that fails leaves any old file as it was.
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
    /// The path as given, with any symbolic links resolved.
    target: PathBuf,
    /// The stem and the extension of a generated name, which must not replace a file. `None` for a path that was given.
    generated_name: Option<(String, String)>,
}

/// The canonical paths of the files that a scene is made from, such as textures. No output may replace one.
pub(super) struct InputFiles(HashSet<PathBuf>);

impl InputFiles {
    pub fn new(paths: &[PathBuf]) -> Self {
        Self(paths.iter().flat_map(fs::canonicalize).collect())
    }
}

impl Destination {
    /// Checks that a file can be written at `path`, and that it would not replace one of the scene's `inputs`.
    pub fn replacing(path: &Path, inputs: &[PathBuf]) -> io::Result<Self> {
        Self::replacing_except(path, &InputFiles::new(inputs))
    }

    /// Like [`Self::replacing`], with `inputs` that were resolved once for all frames of an animation.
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
        // To create and drop a scratch folder tests that the parent folder is writable.
        destination.begin().map(|_| destination)
    }

    /// Chooses the first of `stem.extension`, `stem-2.extension` and so on that does not exist yet. If that name is
    /// taken by the time the file is complete, the file gets the next free one.
    pub fn unused(stem: &str, extension: &str) -> io::Result<Self> {
        let generated_name = Some((stem.into(), extension.into()));
        let destination = Self { target: unused_name(stem, extension), generated_name };
        destination.begin().map(|_| destination)
    }

    /// The path that the file is meant to get.
    pub fn path(&self) -> &Path {
        &self.target
    }

    /// Calls `write` on a scratch file, and renames that into place if it succeeds. Returns the file's final path.
    pub fn write(
        &self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
        let partial = self.begin()?;
        let mut writer = BufWriter::with_capacity(1 << 16, File::create(partial.path())?);
        write(&mut writer)?;
        drop(writer.into_inner().map_err(|error| error.into_error())?);
        partial.finish()
    }

    /// Creates the scratch folder for a file that the caller, or another program, will write.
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
        let mut folders = scratch_folders();
        let created = tempfile::Builder::new().prefix(".kerr-render-").tempdir_in(folder);
        let scratch = created.map_err(|error| io::Error::from(error.kind()))?;
        folders.push(scratch.path().into());
        Ok(PartialFile { scratch, destination: self.clone() })
    }
}

/// A file that is being written in a scratch folder. To drop it removes the folder, so that not even a child process
/// that is still running can leave anything there.
pub(super) struct PartialFile {
    scratch: TempDir,
    destination: Destination,
}

impl PartialFile {
    /// The path to write to. The file does not exist until the caller creates it.
    pub fn path(&self) -> PathBuf {
        self.scratch.path().join("part")
    }

    /// Flushes the file to disk, renames it into place, and returns its final path. A file that it replaces passes on
    /// its permissions.
    pub fn finish(self) -> io::Result<PathBuf> {
        let Destination { target, generated_name } = &self.destination;
        let file = File::options().write(true).open(self.path())?;
        file.sync_data()?;
        let mut partial = TempPath::try_from_path(self.path())?;
        let Some((stem, extension)) = generated_name else {
            if let Ok(old) = fs::metadata(target) {
                file.set_permissions(old.permissions())?;
            }
            partial.persist(target)?;
            return Ok(target.clone());
        };
        // Another process may take the free name first. Then try the next.
        loop {
            let name = unused_name(stem, extension);
            match partial.persist_noclobber(&name) {
                Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {
                    partial = failure.path
                }
                outcome => return Ok(outcome.map(|()| name)?),
            }
        }
    }
}

/// The first of `stem.extension`, `stem-2.extension` and so on that does not exist, not even as a dangling link.
fn unused_name(stem: &str, extension: &str) -> PathBuf {
    let numbered = (2..u32::MAX).map(|number| format!("{stem}-{number}.{extension}"));
    let mut names =
        std::iter::once(format!("{stem}.{extension}")).chain(numbered).map(PathBuf::from);
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        let mut folders = scratch_folders();
        // Remove the folder while the list is locked, so that `abandon_writes` cannot run between the two steps.
        let _ = fs::remove_dir_all(self.scratch.path());
        folders.retain(|folder| folder != self.scratch.path());
    }
}

/// Locks the list of this process's scratch folders.
fn scratch_folders() -> MutexGuard<'static, Vec<PathBuf>> {
    static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes all files that are being written, and blocks forever any thread that starts or ends a write. It is for a
/// program that has been interrupted and is about to exit.
pub fn abandon_writes() {
    let folders = scratch_folders();
    // A second attempt removes any file that was created during the first.
    folders
        .iter()
        .for_each(|folder| _ = fs::remove_dir_all(folder).or_else(|_| fs::remove_dir_all(folder)));
    // Never unlock the list.
    std::mem::forget(folders);
}
