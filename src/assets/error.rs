//! The error of loading a scene's files, and the messages that it carries.

use std::fmt;
use std::path::Path;

use super::image;
use crate::raster::OutOfMemory;

/// Why a look's files could not be loaded.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LoadError {
    /// A file is missing or wrong.
    #[error("{message}")]
    File {
        /// The scene key that names it.
        key: &'static str,
        /// What is wrong, with the file's name.
        message: String,
    },
    /// There is no room for it.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

pub fn unreadable(key: &'static str, path: &Path, cause: impl fmt::Display) -> LoadError {
    LoadError::File { key, message: format!("cannot read {}: {cause}", path.display()) }
}

pub fn image_error(key: &'static str, path: &Path, error: image::Error) -> LoadError {
    match error {
        image::Error::Memory(refusal) => refusal.into(),
        other => unreadable(key, path, other),
    }
}
