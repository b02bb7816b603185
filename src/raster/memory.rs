//! Fallible allocation of pictures and textures, so that too little memory is an error and not an abort.
//!
//! Small allocations, and those inside other crates, cannot be made fallible. For those a *probe* checks beforehand
//! that the memory is available, by allocating it and freeing it again.

use bytemuck::Zeroable;

use super::Size;
use crate::kernel::gpu::GpuError;

/// The bytes that each thread may need for its small, infallible allocations. A large allocation counts as failed if it
/// would leave less.
const THREAD_HEADROOM: usize = 6 << 20;

/// The memory for a picture or a texture could not be allocated.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("not enough memory: {} MiB more are needed for {size} pixels", .bytes >> 20)]
pub struct OutOfMemory {
    size: Size,
    bytes: usize,
}

impl From<OutOfMemory> for std::io::Error {
    fn from(error: OutOfMemory) -> Self {
        Self::new(std::io::ErrorKind::OutOfMemory, error)
    }
}

impl From<OutOfMemory> for GpuError {
    fn from(error: OutOfMemory) -> Self {
        Self::Failed(error.to_string())
    }
}

impl OutOfMemory {
    /// An empty `Vec` with capacity for `per_pixel` values for each pixel.
    pub(crate) fn reserve<T>(size: Size, per_pixel: usize) -> Result<Vec<T>, Self> {
        Self::allocate(size, per_pixel, |length| {
            let mut values = Vec::new();
            values.try_reserve_exact(length).ok().map(|()| values)
        })
    }

    /// A `Vec` of `per_pixel` zeros for each pixel, whose memory is not touched until it is used.
    pub(crate) fn zeroed<T: Zeroable>(size: Size, per_pixel: usize) -> Result<Vec<T>, Self> {
        Self::allocate(size, per_pixel, |length| bytemuck::try_zeroed_vec(length).ok())
    }

    /// Probes, and then calls `try_allocate` with the length. That can still fail, since another thread may take the
    /// memory in between.
    fn allocate<T>(
        size: Size,
        per_pixel: usize,
        try_allocate: impl FnOnce(usize) -> Option<Vec<T>>,
    ) -> Result<Vec<T>, Self> {
        Self::probe(size, per_pixel.saturating_mul(size_of::<T>()))?;
        let length = size.area() * per_pixel;
        try_allocate(length).ok_or(Self { size, bytes: length * size_of::<T>() })
    }

    /// Checks that `per_pixel` bytes for each pixel could be allocated, with the threads' headroom to spare.
    pub(crate) fn probe(size: Size, per_pixel: usize) -> Result<(), Self> {
        let headroom = THREAD_HEADROOM * rayon::current_num_threads();
        let bytes = size.area().saturating_mul(per_pixel).saturating_add(headroom);
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(bytes).map_err(|_| Self { size, bytes })?;
        // The compiler would otherwise remove an allocation that is never used.
        drop(std::hint::black_box(trial));
        Ok(())
    }
}
