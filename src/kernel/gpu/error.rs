//! The error of work that was given to a GPU.

/// Why a GPU did not finish its work. In the messages, "it" is the GPU, which the caller names.
#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    /// A heap, one of the GPU's large buffers, is full. The GPU is still usable, and a smaller batch of work may fit.
    #[error("the work does not fit in its memory")]
    OutOfMemory,
    /// The GPU is unusable from here on, for this reason.
    #[error("{0}")]
    Failed(String),
}
