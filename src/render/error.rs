//! Why there is no picture.

use crate::assets::LoadError;
use crate::kernel::gpu::GpuError;
use crate::raster::OutOfMemory;
use crate::scene::Report;

/// Why a picture or a frame could not be rendered.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RenderError {
    /// Its scene is impossible at some moment.
    #[error(transparent)]
    Scene(#[from] Report),
    /// Its files could not be loaded.
    #[error(transparent)]
    Load(LoadError),
    /// There is no room for it.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// A GPU that was asked for could not be had, or failed.
    #[error("{0}")]
    Device(String),
    /// It was [stopped](super::Options::stop).
    #[error("the render was cancelled")]
    Cancelled,
}

impl From<LoadError> for RenderError {
    fn from(error: LoadError) -> Self {
        if let LoadError::Memory(refusal) = error {
            Self::Memory(refusal)
        } else {
            Self::Load(error)
        }
    }
}

impl From<GpuError> for RenderError {
    fn from(fault: GpuError) -> Self {
        Self::Device(fault.to_string())
    }
}

impl From<RenderError> for std::io::Error {
    fn from(error: RenderError) -> Self {
        if let RenderError::Memory(refusal) = error { refusal.into() } else { Self::other(error) }
    }
}
