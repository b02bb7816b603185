//! Large allocations, which are asked for politely so that a refusal is an error and not an abort.

use bytemuck::Zeroable;

use super::Size;
use crate::kernel::gpu::GpuError;

/// What each thread may need for its small allocations, which cannot be asked for politely. A large one
/// counts as refused if it leaves less than that.
const THREAD_HEADROOM: usize = 6 << 20;

/// The machine refused the memory for a picture or a texture.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("not enough memory: {} MiB more are needed for {size} pixels", .bytes >> 20)]
pub struct OutOfMemory {
    size: Size,
    bytes: usize,
}

impl From<OutOfMemory> for std::io::Error {
    fn from(refusal: OutOfMemory) -> Self {
        Self::new(std::io::ErrorKind::OutOfMemory, refusal)
    }
}

impl From<OutOfMemory> for GpuError {
    fn from(refusal: OutOfMemory) -> Self {
        Self::Failed(refusal.to_string())
    }
}

impl OutOfMemory {
    /// An empty list with room for this many values a pixel.
    pub(crate) fn reserve<T>(size: Size, each: usize) -> Result<Vec<T>, Self> {
        Self::allocate(size, each, |length| {
            let mut values = Vec::new();
            values.try_reserve_exact(length).ok().map(|()| values)
        })
    }

    /// A list of this many zeros a pixel, whose memory is not touched until it is used.
    pub(crate) fn zeroed<T: Zeroable>(size: Size, each: usize) -> Result<Vec<T>, Self> {
        Self::allocate(size, each, |length| bytemuck::try_zeroed_vec(length).ok())
    }

    /// A list can be refused even after a probe, since another thread may take the memory in between.
    fn allocate<T>(
        size: Size,
        each: usize,
        list: impl FnOnce(usize) -> Option<Vec<T>>,
    ) -> Result<Vec<T>, Self> {
        Self::probe(size, each.saturating_mul(size_of::<T>()))?;
        let length = size.area() * each;
        list(length).ok_or(Self { size, bytes: length * size_of::<T>() })
    }

    /// Checks that this many bytes a pixel are to be had, before work that cannot ask politely.
    pub(crate) fn probe(size: Size, each: usize) -> Result<(), Self> {
        let room = THREAD_HEADROOM * rayon::current_num_threads();
        let bytes = size.area().saturating_mul(each).saturating_add(room);
        let mut trial = Vec::<u8>::new();
        trial.try_reserve_exact(bytes).map_err(|_| Self { size, bytes })?;
        drop(std::hint::black_box(trial));
        Ok(())
    }
}
