//! Resolves a scene's paths: to an in-memory file that stands for a numpy array, or else to the file system.
//!
//! `Resolver` is the renderer's virtual file system, and `Contents` is a seekable reader of one file. `keep` opens a
//! reader that may outlive the resolver, and `names` lists a folder.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use kerr_render::assets::{Contents, FileSystem, Resolver};
use pyo3::pybacked::PyBackedBytes;

/// In-memory files, laid over the file system. Each has a hash of its bytes in its name, so it is found by that name
/// alone, in any folder.
#[derive(Clone)]
pub struct OverlayFiles(HashMap<OsString, SharedBytes>);

/// A Python `bytes` object that a `Cursor` can read with no copy.
#[derive(Clone)]
struct SharedBytes(Arc<PyBackedBytes>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl OverlayFiles {
    pub fn new(named: HashMap<OsString, PyBackedBytes>) -> Self {
        Self(named.into_iter().map(|(name, bytes)| (name, SharedBytes(bytes.into()))).collect())
    }
}

impl Resolver for OverlayFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents + '_>> {
        Ok(self.keep(path)?)
    }

    fn keep(&self, path: &Path) -> io::Result<Box<dyn Contents + Send>> {
        match path.file_name().and_then(|name| self.0.get(name)) {
            Some(bytes) => Ok(Box::new(Cursor::new(bytes.clone()))),
            None => FileSystem.keep(path),
        }
    }

    fn names(&self, folder: &Path) -> Vec<PathBuf> {
        FileSystem.names(folder)
    }
}

/// A file's canonical path, length and time of modification, which show whether it has changed. It is `None` for a file
/// that is not on the file system.
pub type FileVersion = Option<(PathBuf, u64, SystemTime)>;

pub fn file_version(path: &Path) -> FileVersion {
    let (canonical, metadata) = (path.canonicalize().ok()?, path.metadata().ok()?);
    Some((canonical, metadata.len(), metadata.modified().ok()?))
}
