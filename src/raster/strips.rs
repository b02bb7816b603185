//! A raster of light on a GPU. It may be larger than a shader can reach at once, so it is kept in bands of rows.

use std::ops::Range;

use super::{CropRange, Size};
use crate::color::Linear;
use crate::kernel::gpu::{Gpu, GpuError};
use crate::kernel::{Bundle, Index, Item, Kernel, Real, SoaBuffer, Vector, repeat};

/// About how many pixels are worked on at a time.
const STRIP_PIXELS: usize = 1 << 19;

/// Some whole rows of pixels.
pub(crate) type Strip = SoaBuffer<Vector<f64, 4>>;

/// Pixels row by row, as a kernel reads them on the CPU or on a GPU.
pub(crate) trait PixelBuffer {
    fn load_pixel<V: Real>(&self, item: Item<V>) -> Vector<V, 4>;
    fn gather_pixel<V: Real>(&self, index: V::Word) -> Vector<V, 4>;
    fn store_pixel<V: Real>(&mut self, item: Item<V>, light: Vector<V, 4>);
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
    fn store_pixel<V: Real>(&mut self, item: Item<V>, light: Vector<V, 4>) {
        item.store_vec4(Linear::as_vec4s_mut(self), light);
    }
}

impl PixelBuffer for Strip {
    fn load_pixel<V: Real>(&self, item: Item<V>) -> Vector<V, 4> {
        self.get(item)
    }

    fn gather_pixel<V: Real>(&self, index: V::Word) -> Vector<V, 4> {
        self.get(Index(V::from_int(index)))
    }

    fn store_pixel<V: Real>(&mut self, item: Item<V>, light: Vector<V, 4>) {
        self.set(item, light);
    }
}

pub(crate) struct StripImage {
    gpu: Gpu,
    size: Size,
    /// Each on a shelf, with its rows.
    strips: Vec<(Range<usize>, Strip)>,
}

impl StripImage {
    /// The most pixels that it may have. With their glare, those take about a gigabyte.
    pub const MAX_PIXELS: usize = 1 << 25;

    /// One that has yet to be [given](Self::push) its rows.
    pub fn new(gpu: &Gpu, size: Size) -> Self {
        Self { gpu: gpu.clone(), size, strips: Vec::new() }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Adds the next rows.
    pub fn push(&mut self, band: &Strip) -> Result<(), GpuError> {
        let top = self.strips.last().map_or(0, |(rows, _)| rows.end);
        self.strips.push((
            top..top + band.len() / self.size.width,
            self.gpu.run(|| band.to_unbound_heap())?,
        ));
        Ok(())
    }

    /// On the GPU: a copy of some rows.
    pub fn rows(&self, wanted: Range<usize>) -> Strip {
        let width = self.size.width;
        let mut copy = Strip::new(wanted.len() * width);
        for (rows, band) in &self.strips {
            let (top, end) = (rows.start.max(wanted.start), rows.end.min(wanted.end));
            if top < end {
                copy.copy_from(
                    (top - wanted.start) * width,
                    band,
                    (top - rows.start) * width..(end - rows.start) * width,
                );
            }
        }
        copy
    }

    /// Runs of rows that are small enough to work on, if those are this wide.
    pub fn strip_ranges(rows: Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
        let height = (STRIP_PIXELS / width).max(1);
        rows.clone().step_by(height).map(move |top| top..rows.end.min(top + height))
    }

    /// Another, each of whose bands is made on the GPU, given its rows.
    pub fn derive(
        &self,
        size: Size,
        band: impl Fn(Range<usize>) -> Strip,
    ) -> Result<Self, GpuError> {
        let mut made = Self::new(&self.gpu, size);
        for rows in Self::strip_ranges(0..size.height, size.width.max(self.size.width)) {
            made.strips.push((rows.clone(), self.gpu.run(|| band(rows).to_unbound_heap())?));
        }
        Ok(made)
    }

    /// Replaces each band in turn with what is made on the GPU, given its rows.
    pub fn update(&mut self, band: impl Fn(&Self, Range<usize>) -> Strip) -> Result<(), GpuError> {
        for index in 0..self.strips.len() {
            self.strips[index].1 =
                self.gpu.run(|| band(self, self.strips[index].0.clone()).to_unbound_heap())?;
        }
        Ok(())
    }

    /// Shows a closure each run of rows, on the GPU.
    pub fn for_each_strip(
        &self,
        mut read: impl FnMut(Range<usize>, &Strip),
    ) -> Result<(), GpuError> {
        Self::strip_ranges(0..self.size.height, self.size.width)
            .try_for_each(|rows| self.gpu.run(|| read(rows.clone(), &self.rows(rows))))
    }

    /// On the GPU: a band, each of whose rows is a sum of these ones by a list of weights.
    pub fn filter_vertically(&self, lists: &SparseFilter) -> Strip {
        let rows = lists.terms.iter().map(|&[row, _]| row as usize);
        let (top, bottom) = (rows.clone().min().unwrap_or(0), rows.max().unwrap_or(0));
        let size = Size { height: lists.len(), ..self.size };
        lists.apply(
            &self.rows(top..bottom + 1),
            self.size.width,
            size,
            FilterMode::Vertical { top },
        )
    }
}

/// For each of some rows or columns, the terms of a weighted sum.
pub(crate) struct SparseFilter {
    /// Where each begins, and where the last ends.
    starts: Vec<u32>,
    /// An index and its weight.
    terms: Vec<[f32; 2]>,
}

impl<L: IntoIterator<Item = (usize, f32)>> FromIterator<L> for SparseFilter {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let (mut starts, mut terms) = (vec![0], Vec::new());
        for list in lists {
            terms.extend(list.into_iter().map(|(index, weight)| [index as f32, weight]));
            starts.push(terms.len() as u32);
        }
        Self { starts, terms }
    }
}

/// What the indices in some lists are.
enum FilterMode<'a> {
    /// Each row has a list of rows, of which the band has those from this one on.
    Vertical { top: usize },
    /// Each column has a list of columns.
    Horizontal,
    /// Each row has a list of steps to the right, in this list of columns.
    PerRowHorizontal(&'a [u32]),
}

impl SparseFilter {
    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// On the GPU: a band that has a column for each list, from one of this width.
    pub fn filter_horizontally(&self, band: &Strip, width: usize) -> Strip {
        self.apply(
            band,
            width,
            Size { width: self.len(), height: band.len() / width },
            FilterMode::Horizontal,
        )
    }

    /// On the GPU: each row of a band, blurred by its own taps.
    pub fn blur_rows(band: &Strip, columns: CropRange, taps: &[Vec<f32>]) -> Strip {
        let reach = taps.iter().map(|taps| taps.len() / 2).max().unwrap_or(0);
        let first = columns.start as isize - reach as isize;
        let nearest: Vec<_> = (first..)
            .take(columns.count + 2 * reach)
            .map(|col| columns.nearest(col) as u32)
            .collect();
        let lists: Self =
            taps.iter().map(|taps| (reach - taps.len() / 2..).zip(taps.iter().copied())).collect();
        lists.apply(
            band,
            columns.count,
            Size { width: columns.count, height: taps.len() },
            FilterMode::PerRowHorizontal(&nearest),
        )
    }

    fn apply(&self, source: &Strip, source_width: usize, size: Size, mode: FilterMode) -> Strip {
        let mut band = Strip::new(size.area());
        ApplySparseFilter { filter: self, mode, source, source_width, size, output: &mut band }
            .launch_on_gpu(size.area());
        band
    }
}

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
        let (Vector([col, row]), SparseFilter { starts, terms }) =
            (self.size.pixel_of(item), self.filter);
        let list = if matches!(self.mode, FilterMode::Horizontal) { col } else { row }.to_int();
        let [first, end] = [list, list + 1].map(|list| V::from_int(V::gather(starts, list)));
        let mut sum = Vector::filled(item.zero);
        repeat!(for term in end - first => [sum] {
            let at = (first + term).to_int() * 2;
            let [index, weight] = [at, at + 1].map(|at| V::from_bits(V::gather(terms.as_flattened(), at)));
            let (col, row) = match self.mode {
                FilterMode::Vertical { top } => (col, index - top as f64),
                FilterMode::Horizontal => (index, row),
                FilterMode::PerRowHorizontal(nearest) => (V::from_int(V::gather(nearest, (col + index).to_int())), row),
            };
            sum = sum.add_scaled(self.source.get(Index(row * self.source_width as f64 + col)), weight);
        });
        self.output.set(item, sum);
    }
}
