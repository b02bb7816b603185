//! The file formats in which a camera's animation is read and written.

use std::path::Path;

/// A file format for a camera's animation (its *move*).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveFormat {
    /// Nuke's `.chan`: columns of numbers, with a line for each frame.
    Chan,
    /// glTF 2.0 as JSON (`.gltf`).
    Gltf,
    /// glTF 2.0 as a binary file (`.glb`).
    Glb,
}

impl MoveFormat {
    /// The format that a file's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "chan" => Some(Self::Chan),
            "gltf" => Some(Self::Gltf),
            "glb" => Some(Self::Glb),
            _ => None,
        }
    }
}
