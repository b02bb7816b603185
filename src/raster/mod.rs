//! Rectangles of values: pictures, textures and layers. They know nothing of cameras or files.

mod convolve;
mod crop_window;
mod memory;
mod region;
mod resample;
mod strips;

use rayon::prelude::*;

pub(crate) use convolve::{accumulate_rows, gaussian_weights};
pub(crate) use crop_window::{BorderMode, CropRange, CropWindow};
pub use memory::OutOfMemory;
pub(crate) use region::PIXEL_FILTER_SIGMA;
pub use region::{Pixel, Region, Size};
pub(crate) use resample::{PixelFormat, Resampler, TentFilter};
pub(crate) use strips::{PixelBuffer, SparseFilter, Strip, StripImage};

/// Enough rows to share among threads.
const MIN_CHUNK_ROWS: usize = 32;

/// A rectangle of values, row by row from the top.
///
/// ```
/// use kerr_render::raster::{Raster, Region, Size};
///
/// let size = Size { width: 4, height: 3 };
/// let rows = Raster::from_rows(size, |row, values| values.fill(row))?;
/// let part = rows.crop(Region { left: 3, top: 1, size: Size { width: 1, height: 2 } })?;
/// assert_eq!(part.values(), [1, 2]);
/// # Ok::<(), kerr_render::raster::OutOfMemory>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Raster<T> {
    size: Size,
    values: Vec<T>,
}

impl<T: Copy + Default + Send + Sync> Raster<T> {
    /// A raster of default values.
    pub fn new(size: Size) -> Result<Self, OutOfMemory> {
        let mut values = OutOfMemory::reserve(size, 1)?;
        // The first touch of fresh memory is slow enough to be worth sharing out.
        values.par_extend(rayon::iter::repeat_n(T::default(), size.area()).with_min_len(1 << 16));
        Ok(Self { size, values })
    }

    /// One with no pixels.
    pub(crate) fn empty() -> Self {
        Self { size: Size { width: 0, height: 0 }, values: Vec::new() }
    }

    /// A raster of zeros, whose memory is not touched until it is used.
    pub(crate) fn zeroed(size: Size) -> Result<Self, OutOfMemory>
    where
        T: bytemuck::Zeroable,
    {
        Ok(Self { size, values: OutOfMemory::zeroed(size, 1)? })
    }

    /// Its values, row by row, for keeping.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    pub(crate) fn from_values(size: Size, values: Vec<T>) -> Self {
        assert_eq!(values.len(), size.area());
        Self { size, values }
    }

    /// A raster whose rows are filled in parallel, each given its index.
    pub fn from_rows(
        size: Size,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<Self, OutOfMemory> {
        let mut raster = Self::new(size)?;
        raster.update_rows(fill);
        Ok(raster)
    }

    /// Changes each row, given its index, in parallel.
    pub fn update_rows(&mut self, update: impl Fn(usize, &mut [T]) + Sync) {
        let width = self.size.width.max(1);
        let rows = self.values.par_chunks_mut(width).enumerate();
        rows.with_min_len(1 + 4096 / width).for_each(|(row, values)| update(row, values));
    }

    /// Replaces each row with what is made from the rows up to `reach` from it, as they all were. It needs memory only
    /// for two bands of rows.
    pub(crate) fn filter_rows_in_place(
        &mut self,
        reach: usize,
        make: impl Fn(&Self, usize, &mut [T]) + Sync,
    ) -> Result<(), OutOfMemory> {
        let size = Size { height: reach.max(MIN_CHUNK_ROWS).min(self.size.height), ..self.size };
        let (mut made, mut waiting) = (Self::new(size)?, Self::new(size)?);
        // Each band waits until the next has been made.
        for top in (0..self.size.height + size.height).step_by(size.height) {
            made.update_rows(|row, values| {
                if top + row < self.size.height {
                    make(self, top + row, values);
                }
            });
            if let Some(top) = top.checked_sub(size.height) {
                self.paste(
                    Region::whole(self.size),
                    Region { left: 0, top, size },
                    &waiting.values,
                );
            }
            std::mem::swap(&mut made, &mut waiting);
        }
        Ok(())
    }

    /// A part of it, which it must [hold](Region::holds).
    pub fn crop(&self, region: Region) -> Result<Self, OutOfMemory> {
        let whole = Region::whole(self.size);
        Self::from_rows(region.size, |row, values| {
            values.copy_from_slice(&self.values[whole.row_range(region, region.top + row)])
        })
    }

    /// A raster of what each of its values becomes.
    pub(crate) fn map<U: Copy + Default + Send + Sync>(
        &self,
        change: impl Fn(T) -> U + Sync,
    ) -> Result<Raster<U>, OutOfMemory> {
        Raster::from_rows(self.size, |row, values| {
            values.iter_mut().zip(self.row(row)).for_each(|(new, &old)| *new = change(old))
        })
    }

    /// The same with rows for columns.
    pub(crate) fn transposed(&self) -> Result<Self, OutOfMemory> {
        Self::from_rows(Size { width: self.size.height, height: self.size.width }, |col, values| {
            values.iter_mut().enumerate().for_each(|(row, value)| *value = self.row(row)[col]);
        })
    }

    /// Copies a `tile` of values into this raster, which stands for the region `own`.
    pub(crate) fn paste(&mut self, own: Region, tile: Region, values: &[T]) {
        let Some(shared) = own.overlap(tile) else { return };
        for row in shared.top..shared.top + shared.size.height {
            self.values[own.row_range(shared, row)]
                .copy_from_slice(&values[tile.row_range(shared, row)]);
        }
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// One row.
    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.size.width..][..self.size.width]
    }

    /// All values, row by row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All values, row by row.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }
}
