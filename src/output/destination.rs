//! A file that is replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A place that has been found fit to write to.
#[derive(Clone, Debug)]
pub struct Destination {
    /// Where the bytes go: the path as given, with any link followed.
    target: PathBuf,
    replace: bool,
}

impl Destination {
    /// Checks that a file can be written here, and that it would not replace one of `inputs`.
    pub fn replacing(path: &Path, inputs: &[PathBuf]) -> io::Result<Self> {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == target)) {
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
        let destination = Self { target, replace: true };
        destination.begin().map(|_| destination)
    }

    /// The first of `stem.extension`, `stem-2.extension` and so on that does not exist yet.
    pub fn unused(stem: &str, extension: &str) -> io::Result<Self> {
        let numbered = (2..u32::MAX).map(|number| format!("{stem}-{number}.{extension}"));
        let mut names =
            std::iter::once(format!("{stem}.{extension}")).chain(numbered).map(PathBuf::from);
        let target = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
        let destination = Self { target, replace: false };
        destination.begin().map(|_| destination)
    }

    /// Where the file goes.
    pub fn path(&self) -> &Path {
        &self.target
    }

    /// Writes the file under another name beside it, and renames it once it is complete.
    pub fn write(
        &self,
        write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> io::Result<()> {
        let part = self.begin()?;
        let mut writer = BufWriter::with_capacity(1 << 16, part.as_file());
        write(&mut writer)?;
        writer.into_inner().map_err(|error| error.into_error())?;
        self.finish(part)
    }

    /// An empty file beside the destination, which is removed when it is dropped.
    pub(super) fn begin(&self) -> io::Result<NamedTempFile> {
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
        // Not `tempfile_in`, whose files only their owner can read.
        tempfile::Builder::new()
            .prefix(".kerr-render-")
            .suffix(".part")
            .make_in(folder, |path| File::create_new(path))
    }

    pub(super) fn finish(&self, part: NamedTempFile) -> io::Result<()> {
        if let Ok(old) = fs::metadata(&self.target) {
            part.as_file().set_permissions(old.permissions())?;
        }
        part.as_file().sync_data()?;
        let kept = if self.replace {
            part.persist(&self.target)
        } else {
            part.persist_noclobber(&self.target)
        };
        kept.map(drop).map_err(|failure| failure.error)
    }
}
