//! A raster of light at another size. Mipmaps, glare and the preview all use this one filter.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::{BorderMode, CropRange, CropWindow, OutOfMemory, Raster, Size, accumulate_rows};
use crate::color::Linear;
use crate::kernel::{Bundle, Index, Item, Kernel, Real, SoaBuffer, Vector};

/// How many rows a thread takes at a time. Neighboring ones are made of the same rows of the source.
const ROWS_PER_TASK: usize = 16;

/// A way of storing light.
pub(crate) trait PixelFormat: Copy + Default + Send + Sync {
    /// The light in the first `count` of some values.
    fn decode(stored: &[Self], count: usize) -> Cow<'_, [Linear]>;
}

impl PixelFormat for Linear {
    fn decode(stored: &[Self], count: usize) -> Cow<'_, [Linear]> {
        stored[..count].into()
    }
}

/// A tent filter from one length to another, as wide as the larger of their pixels on each side.
/// Halving gives the weights 1 3 3 1, and doubling is linear interpolation.
pub(crate) struct TentFilter {
    /// For each tap, the source's index and its weight in each result.
    taps: Vec<SoaBuffer<[f64; 2]>>,
    /// For each result, whether the source holds all that it is made of.
    is_exact: Vec<bool>,
}

impl TentFilter {
    pub fn new(from: CropRange, to: CropRange) -> Self {
        let ratio = from.frame_length as f64 / to.frame_length as f64;
        let radius = ratio.max(1.0);
        let mut taps = vec![SoaBuffer::new(to.count); (2.0 * radius).ceil() as usize];
        let mut is_exact = Vec::with_capacity(to.count);
        for (result, index) in to.indices().enumerate() {
            let center = (index as f64 + 0.5) * ratio - 0.5;
            let sources = ((center - radius).floor() as isize + 1..).take(taps.len());
            let weight = |source: isize| (radius - (source as f64 - center).abs()).max(0.0);
            let total: f64 = sources.clone().map(weight).sum();
            is_exact.push(sources.clone().all(|at| from.find(at).is_ok()));
            for (tap, at) in taps.iter_mut().zip(sources) {
                tap.host_set(result, [from.nearest(at) as f64, weight(at) / total]);
            }
        }
        Self { taps, is_exact }
    }

    /// The indices in the source that one result is made of, and their weights.
    pub fn taps_for(&self, result: usize) -> impl Iterator<Item = (usize, f32)> + Clone {
        self.taps
            .iter()
            .map(move |tap| tap.host_get(result))
            .map(|[source, weight]| (source as usize, weight as f32))
    }
}

/// A raster as seen at another size.
pub(crate) struct Resampler<'a, T> {
    source: &'a [T],
    source_width: usize,
    size: Size,
    columns: TentFilter,
    rows: TentFilter,
}

impl<'a, T: PixelFormat> Resampler<'a, T> {
    /// `sides` is what lies to the left and the right. The top and the bottom are mirrors.
    pub fn new(source: &'a Raster<T>, size: Size, sides: BorderMode) -> Self {
        Self::between(
            &source.values,
            CropWindow::whole(source.size, sides),
            CropWindow::whole(size, sides),
        )
    }

    /// The same for values that fill one cutout, as another cutout of the frame at another size.
    pub fn between(source: &'a [T], from: CropWindow, to: CropWindow) -> Self {
        let (columns, rows) =
            (TentFilter::new(from.columns, to.columns), TentFilter::new(from.rows, to.rows));
        Self { source, source_width: from.size().width, size: to.size(), columns, rows }
    }

    /// The runs of a row's pixels of which the source holds all that they are made of.
    pub fn exact_ranges(&self, row: usize) -> impl Iterator<Item = Range<usize>> {
        let runs = self.columns.is_exact.chunk_by(PartialEq::eq).scan(0, |start, run| {
            *start += run.len();
            Some(run[0].then(|| *start - run.len()..*start))
        });
        runs.flatten().filter(move |_| self.rows.is_exact[row])
    }

    /// Calls `update`, in parallel, with the index of each row, its light, and the same row of some values.
    pub fn for_each_row<U: Send>(
        &self,
        values: &mut [U],
        update: impl Fn(usize, &[Linear], &mut [U]) + Sync,
    ) {
        let width = self.size.width;
        values.par_chunks_mut(ROWS_PER_TASK * width).enumerate().for_each(|(band, values)| {
            let mut line = vec![Linear::NONE; self.source_width];
            let mut light = vec![Linear::NONE; width];
            let mut known: Vec<(usize, Cow<[Linear]>)> = Vec::new();
            for (row, values) in (band * ROWS_PER_TASK..).zip(values.chunks_mut(width)) {
                let taps = self.rows.taps_for(row);
                let mut earlier = std::mem::take(&mut known);
                known.extend(taps.clone().map(|(source, _)| {
                    let found = earlier.iter().position(|(index, _)| *index == source);
                    found.map(|place| earlier.swap_remove(place)).unwrap_or_else(|| {
                        (source, T::decode(&self.source[source * line.len()..], line.len()))
                    })
                }));
                let rows = known.iter().zip(taps).map(|((_, row), (_, weight))| (&**row, weight));
                accumulate_rows(&mut line, 0.0, &rows.collect::<Vec<_>>());
                ResampleRow { source: &line, taps: &self.columns.taps, output: &mut light }
                    .launch(width);
                update(row, &light, values);
            }
        });
    }

    pub fn to_raster(&self) -> Result<Raster<Linear>, OutOfMemory> {
        let mut raster = Raster::zeroed(self.size)?;
        self.for_each_row(&mut raster.values, |_, light, pixels| pixels.copy_from_slice(light));
        Ok(raster)
    }
}

/// The filter along one row.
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
            sum = sum.add_scaled(Index(source).gather_vec4(Linear::as_vec4s(self.source)), weight);
        }
        item.store_vec4(Linear::as_vec4s_mut(self.output), sum);
    }
}
