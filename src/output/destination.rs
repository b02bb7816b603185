//! Atomic file output: a file is replaced whole or not at all.
//!
//! It is written in a hidden scratch folder beside its destination, and so on the same file system, and is then renamed
//! into place. The process keeps a list of its scratch folders, so that it can remove them when it is interrupted.
//!
//! A finished file may have taken hours, so it is not given up for a feature that its file system lacks, as network
//! shares and FAT lack several. If it cannot be given its name, it is kept under another.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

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
    /// A generated name before any number is added to it. It must not replace a file. `None` for a path that was given.
    generated_name: Option<PathBuf>,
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
        let name = PathBuf::from(format!("{stem}.{extension}"));
        let destination = Self { target: unused_name(&name), generated_name: Some(name) };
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
        let scratch = created.map_err(|error| io::Error::from(error.kind()))?.keep();
        folders.push(scratch.clone());
        Ok(PartialFile { scratch, destination: self.clone() })
    }
}

/// A file that is being written in a scratch folder. To drop it removes the folder, so that not even a child process
/// that is still running can leave anything there.
pub(super) struct PartialFile {
    /// The scratch folder, which is removed only while it is among the [`scratch_folders`].
    scratch: PathBuf,
    destination: Destination,
}

impl PartialFile {
    /// The path to write to. The file does not exist until the caller creates it.
    pub fn path(&self) -> PathBuf {
        self.scratch.join("part")
    }

    /// Flushes the file to disk, renames it into place, and returns its final path. A file that it replaces passes on
    /// its permissions. If it cannot be put in place, it is [kept beside it](Self::keep_despite).
    pub fn finish(self) -> io::Result<PathBuf> {
        let Destination { target, generated_name } = &self.destination;
        flush_to_disk(&File::options().write(true).open(self.path())?)?;
        let placed = match generated_name {
            Some(name) => self.rename_to_unused(name),
            None => {
                // A file system that has no permissions refuses to set them.
                let _ = fs::metadata(target)
                    .and_then(|old| fs::set_permissions(self.path(), old.permissions()));
                fs::rename(self.path(), target).map(|()| target.clone())
            }
        };
        placed.map_err(|error| self.keep_despite(error))
    }

    /// Keeps a finished file that `error` bars from its destination, under the next free name. Returns that error, with
    /// where the file is.
    pub fn keep_despite(self, error: io::Error) -> io::Error {
        let kept = self.rename_to_unused(&self.destination.target).unwrap_or_else(|_| {
            // Not even a rename works, so the file stays in its scratch folder, which nothing may then remove.
            let path = self.path();
            scratch_folders().retain(|folder| *folder != self.scratch);
            path
        });
        if !kept.is_file() {
            return error;
        }
        io::Error::new(
            error.kind(),
            format!("{error}; the finished file is kept as {}", kept.display()),
        )
    }

    /// Renames the file to the first [unused name](unused_name) for `wanted`, and returns that.
    fn rename_to_unused(&self, wanted: &Path) -> io::Result<PathBuf> {
        // This lock keeps an interruption from falling between the two steps.
        let _folders = scratch_folders();
        // An empty file claims the name. A rename that never replaces, or a hard link, is not on every file system.
        loop {
            let name = unused_name(wanted);
            match File::create_new(&name).map(drop) {
                // Another process has taken the free name first.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                claimed => claimed?,
            }
            fs::rename(self.path(), &name).inspect_err(|_| _ = fs::remove_file(&name))?;
            return Ok(name);
        }
    }
}

/// Waits until a file's data are on its disk, if its file system can do so. An error means that they may be lost.
#[cfg(unix)]
fn flush_to_disk(file: &File) -> io::Result<()> {
    use rustix::io::Errno;

    let is_unsupported = |error: &io::Error| {
        let codes = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOSYS, Errno::INVAL, Errno::NOTTY];
        Errno::from_io_error(error).is_some_and(|code| codes.contains(&code))
    };
    let flushed = match file.sync_data() {
        // On macOS that asks for `F_FULLFSYNC`, which an SMB share refuses. Plain `fsync` still tells of failed writes.
        Err(error) if is_unsupported(&error) => rustix::fs::fsync(file).map_err(io::Error::from),
        flushed => flushed,
    };
    flushed.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

/// Waits until a file's data are on its disk, if its file system can do so. An error means that they may be lost.
#[cfg(not(unix))]
fn flush_to_disk(file: &File) -> io::Result<()> {
    /// Windows's `ERROR_INVALID_FUNCTION` and `ERROR_NOT_SUPPORTED`.
    const UNSUPPORTED: [Option<i32>; 2] = [Some(1), Some(50)];
    file.sync_data().or_else(|error| {
        if UNSUPPORTED.contains(&error.raw_os_error()) { Ok(()) } else { Err(error) }
    })
}

/// For a path `stem.extension`, the first of that, `stem-2.extension` and so on that does not exist, not even as a
/// dangling link.
fn unused_name(wanted: &Path) -> PathBuf {
    let numbered = (2..u32::MAX).map(|number| {
        let mut name = wanted.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}"));
        wanted.with_file_name(name).with_added_extension(wanted.extension().unwrap_or_default())
    });
    let mut names = std::iter::once(wanted.into()).chain(numbered);
    names.find(|name: &PathBuf| name.symlink_metadata().is_err()).unwrap_or_default()
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        let mut folders = scratch_folders();
        // Remove the folder while the list is locked, so that `abandon_writes` cannot run between the two steps.
        for folder in folders.extract_if(.., |folder| *folder == self.scratch) {
            let _ = fs::remove_dir_all(folder);
        }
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
