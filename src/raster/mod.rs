//! 2D arrays of pixels, for pictures, textures and AOVs (arbitrary output variables), with their geometry, resampling
//! and convolution. This module knows nothing of cameras or files.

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

/// The fewest rows that [`Raster::filter_rows_in_place`] computes at a time: enough to share among threads.
const MIN_CHUNK_ROWS: usize = 32;

/// A 2D array in row-major order, from the top row down.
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
    /// A raster that is filled with the default value.
    pub fn new(size: Size) -> Result<Self, OutOfMemory> {
        let values_per_pixel = 1;
        let mut values = OutOfMemory::reserve(size, values_per_pixel)?;
        // The page faults of fresh memory are slow enough to be worth sharing among threads.
        values.par_extend(rayon::iter::repeat_n(T::default(), size.area()).with_min_len(1 << 16));
        Ok(Self { size, values })
    }

    /// A raster with no pixels.
    pub(crate) fn empty() -> Self {
        Self { size: Size { width: 0, height: 0 }, values: Vec::new() }
    }

    /// A raster of zeros, whose memory is not touched until it is used.
    pub(crate) fn zeroed(size: Size) -> Result<Self, OutOfMemory>
    where
        T: bytemuck::Zeroable,
    {
        let values_per_pixel = 1;
        Ok(Self { size, values: OutOfMemory::zeroed(size, values_per_pixel)? })
    }

    /// Takes out the values, in row-major order.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    /// Wraps values in row-major order. Panics unless there is one for each pixel.
    pub(crate) fn from_values(size: Size, values: Vec<T>) -> Self {
        assert_eq!(values.len(), size.area());
        Self { size, values }
    }

    /// A raster whose rows are filled in parallel, by `fill(row_index, row)`.
    pub fn from_rows(
        size: Size,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<Self, OutOfMemory> {
        let mut raster = Self::new(size)?;
        raster.update_rows(fill);
        Ok(raster)
    }

    /// Calls `update(row_index, row)` for every row, in parallel.
    pub fn update_rows(&mut self, update: impl Fn(usize, &mut [T]) + Sync) {
        let width = self.size.width.max(1);
        let rows = self.values.par_chunks_mut(width).enumerate();
        // Give each task at least about 4096 pixels.
        rows.with_min_len(1 + 4096 / width).for_each(|(row, values)| update(row, values));
    }

    /// Applies a filter in place, with scratch memory for only two chunks of rows. `filter(source, row_index, output)`
    /// computes one row, and sees the original values of the rows up to `radius` away.
    pub(crate) fn filter_rows_in_place(
        &mut self,
        radius: usize,
        filter: impl Fn(&Self, usize, &mut [T]) + Sync,
    ) -> Result<(), OutOfMemory> {
        let size = Size { height: radius.max(MIN_CHUNK_ROWS).min(self.size.height), ..self.size };
        let (mut current, mut previous) = (Self::new(size)?, Self::new(size)?);
        // A chunk is written back only after the next has been computed, since the next still reads its original rows.
        for top in (0..self.size.height + size.height).step_by(size.height) {
            current.update_rows(|row, values| {
                if top + row < self.size.height {
                    filter(self, top + row, values);
                }
            });
            if let Some(top) = top.checked_sub(size.height) {
                self.paste(
                    Region::whole(self.size),
                    Region { left: 0, top, size },
                    &previous.values,
                );
            }
            std::mem::swap(&mut current, &mut previous);
        }
        Ok(())
    }

    /// A copy of a rectangular region, which must lie [within](Region::holds) the raster.
    pub fn crop(&self, region: Region) -> Result<Self, OutOfMemory> {
        let whole = Region::whole(self.size);
        Self::from_rows(region.size, |row, values| {
            values.copy_from_slice(&self.values[whole.row_range(region, region.top + row)])
        })
    }

    /// Maps every value into a new raster, in parallel.
    pub(crate) fn map<U: Copy + Default + Send + Sync>(
        &self,
        map: impl Fn(T) -> U + Sync,
    ) -> Result<Raster<U>, OutOfMemory> {
        Raster::from_rows(self.size, |row, values| {
            values.iter_mut().zip(self.row(row)).for_each(|(new, &old)| *new = map(old))
        })
    }

    /// A copy with rows and columns exchanged.
    pub(crate) fn transposed(&self) -> Result<Self, OutOfMemory> {
        Self::from_rows(Size { width: self.size.height, height: self.size.width }, |col, values| {
            values.iter_mut().enumerate().for_each(|(row, value)| *value = self.row(row)[col]);
        })
    }

    /// Copies in the `values` of the region `tile`, where that overlaps `bounds`, the region that this raster covers.
    /// Both regions are in the pixel coordinates of one larger picture.
    pub(crate) fn paste(&mut self, bounds: Region, tile: Region, values: &[T]) {
        let Some(overlap) = bounds.overlap(tile) else { return };
        for row in overlap.top..overlap.top + overlap.size.height {
            self.values[bounds.row_range(overlap, row)]
                .copy_from_slice(&values[tile.row_range(overlap, row)]);
        }
    }

    /// The width and the height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The values of one row, counted from the top.
    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.size.width..][..self.size.width]
    }

    /// All values, in row-major order.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All values, in row-major order.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }
}
