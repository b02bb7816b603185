//! Resizes an image in linear light, with a separable tent filter. MIP maps, the image pyramid of the glare (bloom) and
//! the terminal's preview all use it.
//!
//! Each output row is a weighted sum of source rows, which a [compute kernel](crate::kernel) then filters horizontally,
//! with one output pixel (an *item*) per SIMD lane of `V`. The source and the output may each be a [`CropWindow`]: a
//! rectangle of a *frame*, the whole picture. A [`CropRange`] is one axis of such a window. A `BorderMode` mirrors or
//! wraps the frame past its edges, and a `Linear` is a linear RGBA color.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::{BorderMode, CropRange, CropWindow, OutOfMemory, Raster, Size, accumulate_rows};
use crate::color::Linear;
use crate::kernel::{Bundle as _, Index, Item, Kernel, Real, SoaBuffer, Vector};

/// The number of output rows that a thread takes at a time. Neighboring ones share decoded source rows.
const ROWS_PER_TASK: usize = 16;

/// A storage format of pixels that can be decoded to linear RGBA.
pub(crate) trait PixelFormat: Copy + Default + Send + Sync {
    /// Decodes the first `count` pixels of `stored`.
    fn decode(stored: &[Self], count: usize) -> Cow<'_, [Linear]>;
}

impl PixelFormat for Linear {
    fn decode(stored: &[Self], count: usize) -> Cow<'_, [Linear]> {
        stored[..count].into()
    }
}

/// The taps that resample one axis. The tent's radius is one pixel of the coarser of the two grids. So halving gives
/// the weights 1 3 3 1, and enlarging is linear interpolation.
pub(crate) struct TentFilter {
    /// `taps[k]` holds the kth tap of every output: its index in the source's range, and its weight. Kernels read such
    /// a structure-of-arrays buffer with `get`, and ordinary code with `host_get`.
    taps: Vec<SoaBuffer<[f64; 2]>>,
    /// For each output, whether all of its taps are inside the source's range. Those outside are clamped to it.
    is_exact: Vec<bool>,
}

impl TentFilter {
    /// The filter from a range of one frame to a range of the same frame at another length.
    pub fn new(from: CropRange, to: CropRange) -> Self {
        let ratio = from.frame_length as f64 / to.frame_length as f64;
        let radius = ratio.max(1.0);
        let mut taps = vec![SoaBuffer::new(to.count); (2.0 * radius).ceil() as usize];
        let mut is_exact = Vec::with_capacity(to.count);
        for (output, index) in to.indices().enumerate() {
            let center = (index as f64 + 0.5) * ratio - 0.5;
            let sources = ((center - radius).floor() as isize + 1..).take(taps.len());
            let weight = |source: isize| (radius - (source as f64 - center).abs()).max(0.0);
            let total: f64 = sources.clone().map(weight).sum();
            is_exact.push(sources.clone().all(|at| from.find(at).is_ok()));
            for (tap, at) in taps.iter_mut().zip(sources) {
                tap.host_set(output, [from.nearest(at) as f64, weight(at) / total]);
            }
        }
        Self { taps, is_exact }
    }

    /// The source indices and the weights for one output. The weights sum to 1.
    pub fn taps_for(&self, output: usize) -> impl Iterator<Item = (usize, f32)> + Clone {
        self.taps
            .iter()
            .map(move |tap| tap.host_get(output))
            .map(|[source, weight]| (source as usize, weight as f32))
    }
}

/// A source image and the filters that resample it. Rows are computed on demand.
pub(crate) struct Resampler<'a, T> {
    source: &'a [T],
    source_width: usize,
    /// The size of the output.
    size: Size,
    columns: TentFilter,
    rows: TentFilter,
}

impl<'a, T: PixelFormat> Resampler<'a, T> {
    /// Resamples a whole raster to `size`. `sides` is the border mode at the left and the right; the top and the bottom
    /// are mirrors.
    pub fn new(source: &'a Raster<T>, size: Size, sides: BorderMode) -> Self {
        Self::between(
            &source.values,
            CropWindow::whole(source.size, sides),
            CropWindow::whole(size, sides),
        )
    }

    /// Resamples pixels that fill the window `from` into the window `to`, whose frame is the same picture at another
    /// size.
    pub fn between(source: &'a [T], from: CropWindow, to: CropWindow) -> Self {
        let (columns, rows) =
            (TentFilter::new(from.columns, to.columns), TentFilter::new(from.rows, to.rows));
        Self { source, source_width: from.size().width, size: to.size(), columns, rows }
    }

    /// The ranges of columns, in one output row, whose taps all lie inside the source's window.
    pub fn exact_ranges(&self, row: usize) -> impl Iterator<Item = Range<usize>> {
        let runs = self.columns.is_exact.chunk_by(PartialEq::eq).scan(0, |start, run| {
            *start += run.len();
            Some(run[0].then(|| *start - run.len()..*start))
        });
        runs.flatten().filter(move |_| self.rows.is_exact[row])
    }

    /// Resamples every row, in parallel, and calls `update` with its index, its pixels and the matching row of
    /// `values`.
    pub fn for_each_row<U: Send>(
        &self,
        values: &mut [U],
        update: impl Fn(usize, &[Linear], &mut [U]) + Sync,
    ) {
        let width = self.size.width;
        values.par_chunks_mut(ROWS_PER_TASK * width).enumerate().for_each(|(task, values)| {
            // `Linear::NONE` is transparent black.
            let mut summed_rows = vec![Linear::NONE; self.source_width];
            let mut resampled = vec![Linear::NONE; width];
            let mut decoded: Vec<(usize, Cow<[Linear]>)> = Vec::new();
            for (row, values) in (task * ROWS_PER_TASK..).zip(values.chunks_mut(width)) {
                let taps = self.rows.taps_for(row);
                // Keep the decoded source rows that this output row shares with the one before.
                let mut previous = std::mem::take(&mut decoded);
                decoded.extend(taps.clone().map(|(source, _)| {
                    let found = previous.iter().position(|(index, _)| *index == source);
                    found.map(|position| previous.swap_remove(position)).unwrap_or_else(|| {
                        (
                            source,
                            T::decode(
                                &self.source[source * summed_rows.len()..],
                                summed_rows.len(),
                            ),
                        )
                    })
                }));
                let rows = decoded.iter().zip(taps).map(|((_, row), (_, weight))| (&**row, weight));
                let old_weight = 0.0;
                accumulate_rows(&mut summed_rows, old_weight, &rows.collect::<Vec<_>>());
                ResampleRow {
                    source: &summed_rows,
                    taps: &self.columns.taps,
                    output: &mut resampled,
                }
                .launch(width);
                update(row, &resampled, values);
            }
        });
    }

    /// Resamples into a new raster.
    pub fn to_raster(&self) -> Result<Raster<Linear>, OutOfMemory> {
        let mut raster = Raster::zeroed(self.size)?;
        self.for_each_row(&mut raster.values, |_, resampled, pixels| {
            pixels.copy_from_slice(resampled)
        });
        Ok(raster)
    }
}

/// The kernel that filters one row horizontally.
struct ResampleRow<'a> {
    source: &'a [Linear],
    taps: &'a [SoaBuffer<[f64; 2]>],
    output: &'a mut [Linear],
}

impl Kernel for ResampleRow<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let mut sum = Vector::filled(item.zero);
        for tap in self.taps {
            let [source, weight] = tap.get(item);
            // Each lane reads the RGBA pixel at its own index, and adds it times its weight.
            sum = sum.add_scaled(Index(source).gather_vec4(Linear::as_vec4s(self.source)), weight);
        }
        item.store_vec4(Linear::as_vec4s_mut(self.output), sum);
    }
}
