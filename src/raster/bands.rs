//! A raster of light on a GPU. It may be larger than a shader can reach at once, so it is kept in bands of rows.

use std::ops::Range;

use super::{Size, Span};
use crate::color::Linear;
use crate::lanes::gpu::{Fault, Gpu};
use crate::lanes::{Bundle, Index, Item, Kernel, Planes, Real, Vector, repeat};

/// About how many pixels are worked on at a time.
const PIXELS: usize = 1 << 19;

/// Some whole rows of pixels.
pub(crate) type Band = Planes<Vector<f64, 4>>;

/// Pixels row by row, as a kernel reads them on the CPU or on a GPU.
pub(crate) trait Pixels {
    fn own<V: Real>(&self, item: Item<V>) -> Vector<V, 4>;
    fn any<V: Real>(&self, index: V::Word) -> Vector<V, 4>;
    fn put<V: Real>(&mut self, item: Item<V>, light: Vector<V, 4>);
}

impl Pixels for [Linear] {
    #[inline(always)]
    fn own<V: Real>(&self, item: Item<V>) -> Vector<V, 4> {
        item.load_four(Linear::fours(self))
    }

    #[inline(always)]
    fn any<V: Real>(&self, index: V::Word) -> Vector<V, 4> {
        Vector::from_bits(V::gather_four(self, index))
    }

    #[inline(always)]
    fn put<V: Real>(&mut self, item: Item<V>, light: Vector<V, 4>) {
        item.store_four(Linear::fours_mut(self), light);
    }
}

impl Pixels for Band {
    fn own<V: Real>(&self, item: Item<V>) -> Vector<V, 4> {
        self.get(item)
    }

    fn any<V: Real>(&self, index: V::Word) -> Vector<V, 4> {
        self.get(Index(V::from_whole(index)))
    }

    fn put<V: Real>(&mut self, item: Item<V>, light: Vector<V, 4>) {
        self.set(item, light);
    }
}

pub(crate) struct Bands {
    gpu: Gpu,
    size: Size,
    /// Each on a shelf, with its rows.
    bands: Vec<(Range<usize>, Band)>,
}

impl Bands {
    /// The most pixels that it may have. With their glare, those take about a gigabyte.
    pub const MOST_PIXELS: usize = 1 << 25;

    /// One that has yet to be [given](Self::push) its rows.
    pub fn new(gpu: &Gpu, size: Size) -> Self {
        Self { gpu: gpu.clone(), size, bands: Vec::new() }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Adds the next rows.
    pub fn push(&mut self, band: &Band) -> Result<(), Fault> {
        let top = self.bands.last().map_or(0, |(rows, _)| rows.end);
        self.bands
            .push((top..top + band.len() / self.size.width, self.gpu.run(|| band.shelved())?));
        Ok(())
    }

    /// On the GPU: a copy of some rows.
    pub fn rows(&self, wanted: Range<usize>) -> Band {
        let width = self.size.width;
        let mut copy = Band::new(wanted.len() * width);
        for (rows, band) in &self.bands {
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
    pub fn runs(rows: Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
        let height = (PIXELS / width).max(1);
        rows.clone().step_by(height).map(move |top| top..rows.end.min(top + height))
    }

    /// Another, each of whose bands is made on the GPU, given its rows.
    pub fn make(&self, size: Size, band: impl Fn(Range<usize>) -> Band) -> Result<Self, Fault> {
        let mut made = Self::new(&self.gpu, size);
        for rows in Self::runs(0..size.height, size.width.max(self.size.width)) {
            made.bands.push((rows.clone(), self.gpu.run(|| band(rows).shelved())?));
        }
        Ok(made)
    }

    /// Replaces each band in turn with what is made on the GPU, given its rows.
    pub fn update(&mut self, band: impl Fn(&Self, Range<usize>) -> Band) -> Result<(), Fault> {
        for index in 0..self.bands.len() {
            self.bands[index].1 =
                self.gpu.run(|| band(self, self.bands[index].0.clone()).shelved())?;
        }
        Ok(())
    }

    /// Shows a closure each run of rows, on the GPU.
    pub fn read(&self, mut read: impl FnMut(Range<usize>, &Band)) -> Result<(), Fault> {
        Self::runs(0..self.size.height, self.size.width)
            .try_for_each(|rows| self.gpu.run(|| read(rows.clone(), &self.rows(rows))))
    }

    /// On the GPU: a band, each of whose rows is a sum of these ones by a list of weights.
    pub fn down(&self, lists: &Lists) -> Band {
        let rows = lists.terms.iter().map(|&[row, _]| row as usize);
        let (top, bottom) = (rows.clone().min().unwrap_or(0), rows.max().unwrap_or(0));
        let size = Size { height: lists.len(), ..self.size };
        lists.filter(&self.rows(top..bottom + 1), self.size.width, size, Way::Down { top })
    }
}

/// For each of some rows or columns, the terms of a weighted sum.
pub(crate) struct Lists {
    /// Where each begins, and where the last ends.
    starts: Vec<u32>,
    /// An index and its weight.
    terms: Vec<[f32; 2]>,
}

impl<L: IntoIterator<Item = (usize, f32)>> FromIterator<L> for Lists {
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
enum Way<'a> {
    /// Each row has a list of rows, of which the band has those from this one on.
    Down { top: usize },
    /// Each column has a list of columns.
    Across,
    /// Each row has a list of steps to the right, in this list of columns.
    Along(&'a [u32]),
}

impl Lists {
    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// On the GPU: a band that has a column for each list, from one of this width.
    pub fn across(&self, band: &Band, width: usize) -> Band {
        self.filter(
            band,
            width,
            Size { width: self.len(), height: band.len() / width },
            Way::Across,
        )
    }

    /// On the GPU: each row of a band, blurred by its own taps.
    pub fn along(band: &Band, columns: Span, taps: &[Vec<f32>]) -> Band {
        let reach = taps.iter().map(|taps| taps.len() / 2).max().unwrap_or(0);
        let first = columns.start as isize - reach as isize;
        let nearest: Vec<_> = (first..)
            .take(columns.count + 2 * reach)
            .map(|col| columns.nearest(col) as u32)
            .collect();
        let lists: Self =
            taps.iter().map(|taps| (reach - taps.len() / 2..).zip(taps.iter().copied())).collect();
        lists.filter(
            band,
            columns.count,
            Size { width: columns.count, height: taps.len() },
            Way::Along(&nearest),
        )
    }

    fn filter(&self, source: &Band, source_width: usize, size: Size, way: Way) -> Band {
        let mut band = Band::new(size.area());
        Filter { lists: self, way, source, source_width, size, band: &mut band }
            .launch_on_gpu(size.area());
        band
    }
}

struct Filter<'a> {
    lists: &'a Lists,
    way: Way<'a>,
    source: &'a Band,
    source_width: usize,
    size: Size,
    band: &'a mut Band,
}

impl Kernel for Filter<'_> {
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (Vector([col, row]), Lists { starts, terms }) = (self.size.place_of(item), self.lists);
        let list = if matches!(self.way, Way::Across) { col } else { row }.whole();
        let [first, end] = [list, list + 1].map(|list| V::from_whole(V::gather(starts, list)));
        let mut sum = Vector::filled(item.zero);
        repeat!(for term in end - first => [sum] {
            let at = (first + term).whole() * 2;
            let [index, weight] = [at, at + 1].map(|at| V::from_bits(V::gather(terms.as_flattened(), at)));
            let (col, row) = match self.way {
                Way::Down { top } => (col, index - top as f64),
                Way::Across => (index, row),
                Way::Along(nearest) => (V::from_whole(V::gather(nearest, (col + index).whole())), row),
            };
            sum = sum.plus(self.source.get(Index(row * self.source_width as f64 + col)), weight);
        });
        self.band.set(item, sum);
    }
}
