//! Users' files: where their bytes come from, and a limit on how many are read.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// The bytes of a file.
pub trait Contents: BufRead + Seek {}

impl<T: BufRead + Seek> Contents for T {}

/// Gives the bytes for each path that a scene names. A map from paths to bytes is one.
pub trait Resolver: Send + Sync {
    /// The file with this path, which is as the scene has it, under the folder of any scene file.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents + '_>>;

    /// The same, to be kept and read in parts. By default all of it is copied.
    fn keep(&self, path: &Path) -> io::Result<Box<dyn Contents + Send>> {
        let mut bytes = Vec::new();
        self.open(path)?.read_to_end(&mut bytes)?;
        Ok(Box::new(Cursor::new(bytes)))
    }

    /// The names of the files in a folder, among which numbered ones are sought. By default there are none.
    fn names(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// The machine's own files.
#[derive(Clone, Copy, Debug)]
pub struct FileSystem;

impl Resolver for FileSystem {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents + '_>> {
        Ok(self.keep(path)?)
    }

    fn keep(&self, path: &Path) -> io::Result<Box<dyn Contents + Send>> {
        Ok(Box::new(BufReader::new(File::open(path)?)))
    }

    fn names(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = folder.join(".").read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().into()).collect()
    }
}

impl<B: AsRef<[u8]> + Send + Sync> Resolver for HashMap<PathBuf, B> {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents + '_>> {
        let missing =
            || io::Error::new(io::ErrorKind::NotFound, "no file was given with this name");
        Ok(Box::new(Cursor::new(self.get(path).ok_or_else(missing)?.as_ref())))
    }

    fn names(&self, folder: &Path) -> Vec<PathBuf> {
        self.keys().filter_map(|path| Some(path.strip_prefix(folder).ok()?.into())).collect()
    }
}

/// The bytes of a file, unless there are more than `limit`.
pub fn read_at_most(files: &dyn Resolver, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut file = files.open(path)?;
    // A folder fails here, before it gives a length that means nothing. A pipe has no length at all.
    file.fill_buf()?;
    let length =
        file.seek(SeekFrom::End(0)).and_then(|end| file.rewind().map(|()| end)).unwrap_or(0);
    let mut bytes = Vec::new();
    if length <= limit {
        bytes.try_reserve_exact(length as usize)?;
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if length.max(bytes.len() as u64) > limit {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes)
}
