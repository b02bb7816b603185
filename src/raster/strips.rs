//! An RGBA image that stays on a GPU, and separable filters for it.
//!
//! A picture may be larger than one GPU buffer can be. So it is cut into *strips* of whole rows, which are kept in
//! heaps (large GPU allocations) that are not bound to shaders. To work on some rows, they are copied into a bound
//! buffer. `Gpu::run` runs a closure with its buffers and kernels on the GPU. A function that is marked "within
//! `Gpu::run`" must be called there; those that can fail call it themselves.
//!
//! The filter is a [compute kernel](crate::kernel), with one *item* for each output pixel, and one item per lane of
//! `V`, a SIMD vector of floats. `V::Word` is an integer in each lane, `gather` and `Index` read a table at each lane's
//! own index, and `repeat!` is a loop whose count may differ between lanes.

use std::ops::Range;

use super::{CropRange, Size};
use crate::color::Linear;
use crate::kernel::gpu::{Gpu, GpuError};
use crate::kernel::{Bundle as _, Index, Item, Kernel, Real, SoaBuffer, Vector, repeat};

/// The most pixels in a strip that is worked on at once, unless a single row has more.
const STRIP_PIXELS: usize = 1 << 19;

/// Some whole rows of linear RGBA pixels, in row-major order, in a structure-of-arrays buffer.
pub(crate) type Strip = SoaBuffer<Vector<f64, 4>>;

/// Linear RGBA pixels in row-major order, so that one kernel serves both a slice on the CPU and a [`Strip`] on a GPU.
pub(crate) trait PixelBuffer {
    /// Reads each item's own pixel.
    fn load_pixel<V: Real>(&self, item: Item<V>) -> Vector<V, 4>;
    /// Reads the pixel at each lane's index.
    fn gather_pixel<V: Real>(&self, index: V::Word) -> Vector<V, 4>;
    /// Writes each item's own pixel.
    fn store_pixel<V: Real>(&mut self, item: Item<V>, color: Vector<V, 4>);
}

impl PixelBuffer for [Linear] {
    #[inline(always)]
    fn load_pixel<V: Real>(&self, item: Item<V>) -> Vector<V, 4> {
        item.load_vec4(Linear::as_vec4s(self))
    }

    #[inline(always)]
    fn gather_pixel<V: Real>(&self, index: V::Word) -> Vector<V, 4> {
        Vector::from_bits(V::gather4(self, index))
    }

    #[inline(always)]
    fn store_pixel<V: Real>(&mut self, item: Item<V>, color: Vector<V, 4>) {
        item.store_vec4(Linear::as_vec4s_mut(self), color);
    }
}

impl PixelBuffer for Strip {
    fn load_pixel<V: Real>(&self, item: Item<V>) -> Vector<V, 4> {
        self.get(item)
    }

    fn gather_pixel<V: Real>(&self, index: V::Word) -> Vector<V, 4> {
        self.get(Index(V::from_int(index)))
    }

    fn store_pixel<V: Real>(&mut self, item: Item<V>, color: Vector<V, 4>) {
        self.set(item, color);
    }
}

/// An image on a GPU, as a list of strips from the top down.
pub(crate) struct StripImage {
    gpu: Gpu,
    size: Size,
    /// Each strip's range of rows, and its pixels in an unbound heap.
    strips: Vec<(Range<usize>, Strip)>,
}

impl StripImage {
    /// The most pixels that an image may have. With the buffers for its glare (bloom), it takes about a gigabyte.
    pub const MAX_PIXELS: usize = 1 << 25;

    /// An image whose strips have yet to be [pushed](Self::push).
    pub fn new(gpu: &Gpu, size: Size) -> Self {
        Self { gpu: gpu.clone(), size, strips: Vec::new() }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Appends a copy of a strip as the next rows.
    pub fn push(&mut self, strip: &Strip) -> Result<(), GpuError> {
        let top = self.strips.last().map_or(0, |(rows, _)| rows.end);
        self.strips.push((
            top..top + strip.len() / self.size.width,
            self.gpu.run(|| strip.to_unbound_heap())?,
        ));
        Ok(())
    }

    /// Within `Gpu::run`: a copy of some rows, which kernels can access.
    pub fn rows(&self, wanted: Range<usize>) -> Strip {
        let width = self.size.width;
        let mut copy = Strip::new(wanted.len() * width);
        for (rows, strip) in &self.strips {
            let (top, end) = (rows.start.max(wanted.start), rows.end.min(wanted.end));
            if top < end {
                copy.copy_from(
                    (top - wanted.start) * width,
                    strip,
                    (top - rows.start) * width..(end - rows.start) * width,
                );
            }
        }
        copy
    }

    /// Splits a range of rows of this width into ranges of at most [`STRIP_PIXELS`] pixels, and at least one row.
    pub fn strip_ranges(rows: Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
        let height = (STRIP_PIXELS / width).max(1);
        rows.clone().step_by(height).map(move |top| top..rows.end.min(top + height))
    }

    /// A new image on the same GPU. `strip` computes each range of its rows, which is sized for the wider of the two
    /// images.
    pub fn derive(
        &self,
        size: Size,
        strip: impl Fn(Range<usize>) -> Strip,
    ) -> Result<Self, GpuError> {
        let mut image = Self::new(&self.gpu, size);
        for rows in Self::strip_ranges(0..size.height, size.width.max(self.size.width)) {
            image.strips.push((rows.clone(), self.gpu.run(|| strip(rows).to_unbound_heap())?));
        }
        Ok(image)
    }

    /// Replaces each strip, from the top down, with what `strip` computes from the image and that strip's rows.
    pub fn update(&mut self, strip: impl Fn(&Self, Range<usize>) -> Strip) -> Result<(), GpuError> {
        for index in 0..self.strips.len() {
            self.strips[index].1 =
                self.gpu.run(|| strip(self, self.strips[index].0.clone()).to_unbound_heap())?;
        }
        Ok(())
    }

    /// Calls `read`, within `Gpu::run`, with each range of rows and a copy of its pixels.
    pub fn for_each_strip(
        &self,
        mut read: impl FnMut(Range<usize>, &Strip),
    ) -> Result<(), GpuError> {
        Self::strip_ranges(0..self.size.height, self.size.width)
            .try_for_each(|rows| self.gpu.run(|| read(rows.clone(), &self.rows(rows))))
    }

    /// Within `Gpu::run`: a strip with one row for each output of `filter`, whose taps index this image's rows.
    pub fn filter_vertically(&self, filter: &SparseFilter) -> Strip {
        let rows = filter.taps.iter().map(|&[row, _]| row as usize);
        let (top, bottom) = (rows.clone().min().unwrap_or(0), rows.max().unwrap_or(0));
        let size = Size { height: filter.len(), ..self.size };
        filter.apply(
            &self.rows(top..bottom + 1),
            self.size.width,
            size,
            FilterMode::Vertical { top },
        )
    }
}

/// A 1D filter with its own list of taps for each output: a sparse matrix in compressed sparse row (CSR) form.
pub(crate) struct SparseFilter {
    /// The index in `taps` of each output's first tap, and at the end the total.
    starts: Vec<u32>,
    /// Each tap's source index and weight.
    taps: Vec<[f32; 2]>,
}

impl<L: IntoIterator<Item = (usize, f32)>> FromIterator<L> for SparseFilter {
    fn from_iter<I: IntoIterator<Item = L>>(outputs: I) -> Self {
        let (mut starts, mut taps) = (vec![0], Vec::new());
        for output in outputs {
            taps.extend(output.into_iter().map(|(index, weight)| [index as f32, weight]));
            starts.push(taps.len() as u32);
        }
        Self { starts, taps }
    }
}

/// How a [`SparseFilter`] is applied to an image.
enum FilterMode<'a> {
    /// Each output row has taps that index the image's rows. The source strip begins at row `top`.
    Vertical { top: usize },
    /// Each output column has taps that index the source's columns.
    Horizontal,
    /// Each row has one list of taps. A tap's index plus the output column indexes this list of source columns, which
    /// applies the border mode (mirror or wrap).
    PerRowHorizontal(&'a [u32]),
}

impl SparseFilter {
    /// The number of outputs.
    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Within `Gpu::run`: filters each row of a strip of this `width`. The result has a column for each output.
    pub fn filter_horizontally(&self, strip: &Strip, width: usize) -> Strip {
        self.apply(
            strip,
            width,
            Size { width: self.len(), height: strip.len() / width },
            FilterMode::Horizontal,
        )
    }

    /// Within `Gpu::run`: convolves each row of a strip with its own centered `weights`, of which there is an odd
    /// number. `columns` gives the strip's width and its border mode.
    pub fn blur_rows(strip: &Strip, columns: CropRange, weights: &[Vec<f32>]) -> Strip {
        let radius = weights.iter().map(|weights| weights.len() / 2).max().unwrap_or(0);
        let first = columns.start as isize - radius as isize;
        let source_columns: Vec<_> = (first..)
            .take(columns.count + 2 * radius)
            .map(|col| columns.nearest(col) as u32)
            .collect();
        let filter: Self = weights
            .iter()
            .map(|weights| (radius - weights.len() / 2..).zip(weights.iter().copied()))
            .collect();
        filter.apply(
            strip,
            columns.count,
            Size { width: columns.count, height: weights.len() },
            FilterMode::PerRowHorizontal(&source_columns),
        )
    }

    fn apply(&self, source: &Strip, source_width: usize, size: Size, mode: FilterMode) -> Strip {
        let mut strip = Strip::new(size.area());
        ApplySparseFilter { filter: self, mode, source, source_width, size, output: &mut strip }
            .launch_on_gpu(size.area());
        strip
    }
}

/// The kernel that computes each pixel of `output`, which has this `size`, as a weighted sum of `source`'s.
struct ApplySparseFilter<'a> {
    filter: &'a SparseFilter,
    mode: FilterMode<'a>,
    source: &'a Strip,
    source_width: usize,
    size: Size,
    output: &'a mut Strip,
}

impl Kernel for ApplySparseFilter<'_> {
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (Vector([col, row]), SparseFilter { starts, taps }) =
            (self.size.pixel_of(item), self.filter);
        let output = if matches!(self.mode, FilterMode::Horizontal) { col } else { row }.to_int();
        let [first, end] =
            [output, output + 1].map(|output| V::from_int(V::gather(starts, output)));
        let mut sum = Vector::filled(item.zero);
        repeat!(for tap in end - first => [sum] {
            let at = (first + tap).to_int() * 2;
            let [index, weight] = [at, at + 1].map(|at| V::from_bits(V::gather(taps.as_flattened(), at)));
            let (col, row) = match self.mode {
                FilterMode::Vertical { top } => (col, index - top as f64),
                FilterMode::Horizontal => (index, row),
                FilterMode::PerRowHorizontal(source_columns) => {
                    (V::from_int(V::gather(source_columns, (col + index).to_int())), row)
                }
            };
            sum = sum.add_scaled(self.source.get(Index(row * self.source_width as f64 + col)), weight);
        });
        self.output.set(item, sum);
    }
}
