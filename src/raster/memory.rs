//! Large allocations, which are asked for politely so that a refusal is an error and not an abort.

use bytemuck::Zeroable;

use super::Size;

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

impl OutOfMemory {
    /// An empty list with room for this many values a pixel.
    pub(crate) fn reserve<T>(size: Size, each: usize) -> Result<Vec<T>, Self> {
        let mut values = Vec::new();
        let count = size.area().saturating_mul(each);
        let refusal = Self { size, bytes: count.saturating_mul(size_of::<T>()) };
        values.try_reserve_exact(count).map_err(|_| refusal)?;
        Ok(values)
    }

    /// A list of this many zeros a pixel, whose memory is not touched until it is used.
    pub(crate) fn zeroed<T: Zeroable>(size: Size, each: usize) -> Result<Vec<T>, Self> {
        let count = size.area().saturating_mul(each);
        bytemuck::try_zeroed_vec(count)
            .map_err(|()| Self { size, bytes: count.saturating_mul(size_of::<T>()) })
    }

    /// Checks that this many bytes a pixel are to be had, before work that cannot ask politely.
    pub(crate) fn probe(size: Size, bytes: usize) -> Result<(), Self> {
        Self::reserve::<u8>(size, bytes).map(|room| drop(std::hint::black_box(room)))
    }
}
