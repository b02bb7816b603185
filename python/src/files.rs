//! Where a scene's bytes come from: arrays that stand for files, or else the machine's own.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use kerr_render::assets::{Contents, FileSystem, Resolver};
use pyo3::pybacked::PyBackedBytes;

/// The files in memory, over the machine's. Each has a hash of its bytes in its name, so no folder is needed to tell it.
#[derive(Clone)]
pub struct Files(HashMap<OsString, Shared>);

#[derive(Clone)]
struct Shared(Arc<PyBackedBytes>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Files {
    pub fn new(named: HashMap<OsString, PyBackedBytes>) -> Self {
        Self(named.into_iter().map(|(name, bytes)| (name, Shared(bytes.into()))).collect())
    }
}

impl Resolver for Files {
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

/// What tells one of the machine's files from another that had its path before.
pub type Version = Option<(PathBuf, u64, SystemTime)>;

pub fn version(path: &Path) -> Version {
    let (place, metadata) = (path.canonicalize().ok()?, path.metadata().ok()?);
    Some((place, metadata.len(), metadata.modified().ok()?))
}
