//! An open HDF5 file: its single values, its raw bytes, and the true cause of a failure to read it.
//!
//! A sound file may use a feature that `hdf5-pure` lacks. The message then names that feature, and the command of the
//! HDF5 tools that rewrites the file without it. In messages, "it" is the file, which the caller names.

use std::path::Path;
use std::sync::Arc;

use hdf5_pure::{
    Dataset, Error, File, FileAccessProperties, FormatError, MetadataCacheConfig, ReadSeekSource,
    Source,
};

use crate::file_kind;
use crate::input::{Contents, Resolver};

/// The way round any kind of storage that cannot be read.
const REPACK: &str = "`h5repack -f NONE -l CONTI in.h5 out.h5` makes a copy that can";
/// The bytes kept of the file's directories, which are otherwise read again for each value of the header.
const METADATA_CACHE_BYTES: usize = 1 << 20;

/// A file's bytes, which any thread can read at any offset.
#[derive(Clone)]
pub struct SharedBytes(Arc<ReadSeekSource<Box<dyn Contents + Send>>>);

impl Source for SharedBytes {
    fn len(&self) -> u64 {
        self.0.len()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        self.0.read_at(offset, buffer)
    }
}

/// An HDF5 file that is open for reading. A dataset's `name` is its path in the file, without the first slash.
pub struct Hdf5File {
    file: File,
    pub bytes: SharedBytes,
}

impl Hdf5File {
    pub fn open(files: &dyn Resolver, path: &Path) -> Result<Self, String> {
        let mut contents = files.keep(path).map_err(|error| error.to_string())?;
        let start = contents.fill_buf().map_err(|error| error.to_string())?;
        let kind = file_kind::recognize(start);
        let bytes = SharedBytes(ReadSeekSource::new(contents).map_err(explain)?.into());
        let access = FileAccessProperties::new()
            .with_metadata_cache(MetadataCacheConfig::new(METADATA_CACHE_BYTES));
        let file =
            File::from_source_with_options(bytes.clone(), access).map_err(|error| {
                match kind.filter(|&kind| kind != file_kind::HDF5) {
                    Some(kind) => format!("it is not an HDF5 file: it is {kind}"),
                    None => explain(error),
                }
            })?;
        Ok(Self { file, bytes })
    }

    /// Whether there is a dataset or a group of this name.
    pub fn has(&self, name: &str) -> Result<bool, String> {
        match self.file.dataset(name) {
            Ok(_) | Err(Error::NotADataset(_)) => Ok(true),
            Err(Error::Format(FormatError::PathNotFound(_)) | Error::NotAGroup(_)) => Ok(false),
            Err(error) => Err(explain(error)),
        }
    }

    /// Opens a dataset that the Illinois format requires.
    pub fn dataset(&self, name: &str) -> Result<Dataset, String> {
        self.file.dataset(name).map_err(|error| match error {
            Error::Format(FormatError::PathNotFound(_))
            | Error::NotADataset(_)
            | Error::NotAGroup(_) => {
                format!("it has no /{name}, as a dump in the Illinois format does")
            }
            other => explain(other),
        })
    }

    /// Reads a number that must be strictly between `low` and `high`. So a range that allows 0 begins just under it.
    pub fn number(&self, name: &str, [low, high]: [f64; 2]) -> Result<f64, String> {
        let value = self.single_value(name, "a number", Dataset::read_f64)?;
        (low < value && value < high)
            .then_some(value)
            .ok_or_else(|| format!("its /{name} is {value}, and must be between {low} and {high}"))
    }

    /// Reads a [number](Self::number) that the file need not have.
    pub fn optional_number(&self, name: &str, range: [f64; 2]) -> Result<Option<f64>, String> {
        self.has(name)?.then(|| self.number(name, range)).transpose()
    }

    /// Whether the file has this flag, and it is not zero. It may be an integer, or h5py's enumeration for a boolean.
    pub fn flag(&self, name: &str) -> Result<bool, String> {
        Ok(self.has(name)?
            && self.dataset(name)?.read_raw().map_err(explain)?.iter().any(|&byte| byte != 0))
    }

    /// Reads one string, without its padding and in upper case.
    pub fn word(&self, name: &str) -> Result<String, String> {
        self.single_value(name, "a string", Dataset::read_string).map(|text| normalized(&text))
    }

    /// Reads a list of [words](Self::word).
    pub fn words(&self, name: &str) -> Result<Vec<String>, String> {
        let dataset = self.dataset(name)?;
        let words = match dataset.read_string() {
            Ok(words) => words,
            // Early versions of iharm3d stored one array of NUL-padded strings.
            Err(_) => String::from_utf8_lossy(&dataset.read_raw().map_err(explain)?)
                .split('\0')
                .filter(|word| !word.is_empty())
                .map(String::from)
                .collect(),
        };
        Ok(words.iter().map(|word| normalized(word)).collect())
    }

    /// Reads a dataset that must have exactly one value, of the `kind` that `read` takes.
    fn single_value<T>(
        &self,
        name: &str,
        kind: &str,
        read: impl Fn(&Dataset) -> Result<Vec<T>, Error>,
    ) -> Result<T, String> {
        let dataset = self.dataset(name)?;
        if dataset.shape().map_err(explain)?.iter().any(|&length| length != 1) {
            return Err(format!("its /{name} is not one value"));
        }
        let mut values = read(&dataset).map_err(|error| match error {
            Error::Format(FormatError::TypeMismatch { .. }) => format!("its /{name} is not {kind}"),
            other => explain(other),
        })?;
        values.pop().ok_or_else(|| format!("its /{name} is empty"))
    }
}

fn normalized(word: &str) -> String {
    word.trim_matches(['\0', ' ']).to_ascii_uppercase()
}

/// Runs a read, in which the HDF5 library may panic on a damaged file.
pub fn catching_panics<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    crate::panics::catch(read).map_err(damaged)?
}

pub fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is damaged ({error})")
}

/// The cause of a failed read, as a clause about the file.
pub fn explain(error: impl Into<Error>) -> String {
    use FormatError as Fault;

    let unreadable = |feature: &str| format!("it {feature}, which cannot be read; {REPACK}");
    let fault = match error.into() {
        Error::Format(fault) => fault,
        Error::Io(error) => return error.to_string(),
        Error::FileMarkedInUse(_) => {
            return "it is marked as open for writing; if its writer has ended, `h5clear -s` removes the mark".into();
        }
        other => return damaged(other),
    };
    match fault {
        Fault::SignatureNotFound => "it is not an HDF5 file".into(),
        Fault::TruncatedFile { .. } | Fault::UnexpectedSourceEof { .. } => {
            format!("it is cut short ({fault})")
        }
        Fault::Source(reason) => reason,
        Fault::AllocationFailed { .. } => "there is not enough memory to read it".into(),
        Fault::UnsupportedFilter(id) => {
            unreadable(&format!("is compressed by {}", filter_name(id)))
        }
        Fault::InvalidLayoutVersion(5) => unreadable("has compressed chunks in HDF5 2.0's layout"),
        Fault::InvalidLayoutVersion(1 | 2) => unreadable("has the data layout of HDF5 before 1.8"),
        Fault::UnsupportedVirtualLayout => unreadable("has a virtual dataset"),
        Fault::UnsupportedExternalStorage => unreadable("keeps a dataset in an external file"),
        Fault::ExternalLinkUnsupported { path, .. } => format!(
            "its {path} is a link to another file, which is not followed; `h5repack --merge in.h5 out.h5` copies it in"
        ),
        Fault::DanglingSoftLink { path, .. } => format!("its {path} is a link to nothing"),
        Fault::TypeMismatch { .. }
        | Fault::NumericElementTooWide { .. }
        | Fault::UnsupportedFloatingPointLayout { .. }
        | Fault::UnsupportedVaxByteOrder => {
            "it has numbers that are not 32- or 64-bit floats, and must be saved as such".into()
        }
        Fault::UnsupportedVersion(_)
        | Fault::UnsupportedMessage(_)
        | Fault::UnsupportedFilteredHeapObject
        | Fault::UnsupportedSohmReference => {
            unreadable(&format!("uses a feature of HDF5 ({fault})"))
        }
        _ => damaged(fault),
    }
}

/// The name of a filter that cannot be decoded, by its number in The HDF Group's registry.
fn filter_name(id: u16) -> String {
    match id {
        4 => "szip".into(),
        5 => "N-bit packing".into(),
        307 => "bzip2".into(),
        32001 | 32026 => "Blosc".into(),
        32004 => "LZ4".into(),
        32008 => "Bitshuffle".into(),
        32013 => "ZFP".into(),
        32015 => "Zstandard".into(),
        _ => format!("HDF5's filter {id}"),
    }
}
