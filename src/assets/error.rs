//! The error of loading a scene's files, and the messages that it carries.

use std::fmt;
use std::path::Path;

use super::image;
use crate::raster::OutOfMemory;

/// Why a scene's assets, such as its textures, could not be loaded.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LoadError {
    /// A file is missing or invalid, or no scaling of a simulated plasma's density gives the flux that the scene wants.
    #[error("{message}")]
    File {
        /// The scene key (a setting's dotted name) that is at fault, such as `sky.texture`.
        key: &'static str,
        /// What is wrong, with the name of any file.
        message: String,
    },
    /// There is not enough memory for an asset.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

/// The error "cannot read PATH: CAUSE", for the file that a scene key names.
pub fn unreadable(key: &'static str, path: &Path, cause: impl fmt::Display) -> LoadError {
    LoadError::File { key, message: format!("cannot read {}: {cause}", path.display()) }
}

/// Converts an image decoder's error. A lack of memory is not blamed on the file.
pub fn image_error(key: &'static str, path: &Path, error: image::Error) -> LoadError {
    match error {
        image::Error::Memory(out_of_memory) => out_of_memory.into(),
        other => unreadable(key, path, other),
    }
}
