//! The error of a render, and its conversions from the errors of scenes, files, memory and GPUs.

use crate::assets::LoadError;
use crate::kernel::gpu::GpuError;
use crate::raster::OutOfMemory;
use crate::scene::Report;

/// Why a picture or a frame could not be rendered.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RenderError {
    /// The scene is invalid at some time that the render needed, as when a keyframe takes a setting out of its range.
    #[error(transparent)]
    Scene(#[from] Report),
    /// A file that the scene needs could not be loaded.
    #[error(transparent)]
    Load(LoadError),
    /// There is not enough memory for the picture or for the scene's assets, such as textures.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// A GPU that was asked for could not be opened, or failed.
    #[error("{0}")]
    Device(String),
    /// The caller set [the cancellation flag](super::Options::stop).
    #[error("the render was cancelled")]
    Cancelled,
}

impl From<LoadError> for RenderError {
    fn from(error: LoadError) -> Self {
        if let LoadError::Memory(shortage) = error {
            Self::Memory(shortage)
        } else {
            Self::Load(error)
        }
    }
}

impl From<GpuError> for RenderError {
    fn from(error: GpuError) -> Self {
        Self::Device(error.to_string())
    }
}

impl From<RenderError> for std::io::Error {
    fn from(error: RenderError) -> Self {
        if let RenderError::Memory(shortage) = error { shortage.into() } else { Self::other(error) }
    }
}
