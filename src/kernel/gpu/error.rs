//! The error of work that was given to a GPU.

/// Why a GPU did not do some work.
#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    /// Less work at a time may fit.
    #[error("the work does not fit in its memory")]
    OutOfMemory,
    /// It can do no more.
    #[error("{0}")]
    Failed(String),
}
