//! Access to the files that a scene names, through a virtual file system, so that the library also works where there
//! are no files, as in a browser. Whole files are read only up to a limit on their size.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// A buffered, seekable reader of a file's bytes.
pub trait Contents: BufRead + Seek {}

impl<T: BufRead + Seek> Contents for T {}

/// A virtual file system, which gives the bytes for each path that a scene names. A `HashMap` from paths to bytes is
/// one.
pub trait Resolver: Send + Sync {
    /// Opens a file. The path is the one in the scene, joined to the folder of the scene's file if there is one.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents + '_>>;

    /// Opens a file as a reader that may outlive the resolver, for one that is large and is read in parts. By default
    /// the whole file is copied into memory.
    fn keep(&self, path: &Path) -> io::Result<Box<dyn Contents + Send>> {
        let mut bytes = Vec::new();
        self.open(path)?.read_to_end(&mut bytes)?;
        Ok(Box::new(Cursor::new(bytes)))
    }

    /// The names of the files in a folder, among which a numbered sequence is looked for. By default there are none.
    fn names(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// The [`Resolver`] for the operating system's files.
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
        // The dot makes an empty path mean the current folder.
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

/// Reads a whole file, and fails if it has more than `limit` bytes.
pub fn read_at_most(files: &dyn Resolver, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut file = files.open(path)?;
    // A folder fails here, before it can give a meaningless length. A pipe has no length, and is checked after the
    // read.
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

/// The CRC-32 of a whole file.
pub fn checksum(files: &dyn Resolver, path: &Path) -> io::Result<u32> {
    let (mut file, mut sum) = (files.open(path)?, crc32fast::Hasher::new());
    // A buffer that is larger than the reader's own bypasses it.
    let mut buffer = vec![0; 1 << 18];
    while let count @ 1.. = file.read(&mut buffer)? {
        sum.update(&buffer[..count]);
    }
    Ok(sum.finalize())
}

/// The number in a table's cell, which may have a decimal comma or a typographic minus sign. It may be infinite or NaN.
pub fn parse_number(cell: &str) -> Option<f64> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").parse()).ok()
}
