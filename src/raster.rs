//! Rectangles of values, and their resampling. Textures, pictures and glare all use them.

use rayon::prelude::*;

use crate::camera::{Pixel, Size};
use crate::color::Linear;

/// A rectangle of values, row by row from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster<T> {
    size: Size,
    values: Vec<T>,
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The column of its left edge.
    pub left: usize,
    /// The row of its top edge.
    pub top: usize,
    /// Its width and height.
    pub size: Size,
}

impl Region {
    /// All of a picture.
    pub fn whole(size: Size) -> Self {
        Self { left: 0, top: 0, size }
    }

    /// The centers of its pixels, row by row.
    pub fn pixels(self) -> impl Iterator<Item = Pixel> {
        let Self { left, top, size } = self;
        (top..top + size.height)
            .flat_map(move |row| (left..left + size.width).map(move |col| [col as f64, row as f64]))
    }

    /// The pixels that are in both, if there are any.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let width =
            (self.left + self.size.width).min(other.left + other.size.width).checked_sub(left)?;
        let height =
            (self.top + self.size.height).min(other.top + other.size.height).checked_sub(top)?;
        (width > 0 && height > 0).then_some(Self { left, top, size: Size { width, height } })
    }

    /// With a margin on each side, as far as the frame allows.
    pub(crate) fn grown(self, margin: usize, frame: Size) -> Self {
        let (left, top) = (self.left.saturating_sub(margin), self.top.saturating_sub(margin));
        let width = (self.left + self.size.width + margin).min(frame.width) - left;
        Self {
            left,
            top,
            size: Size {
                width,
                height: (self.top + self.size.height + margin).min(frame.height) - top,
            },
        }
    }

    /// Where a row of a part of it is, among its own pixels.
    fn span(self, part: Self, row: usize) -> std::ops::Range<usize> {
        let first = (row - self.top) * self.size.width + part.left - self.left;
        first..first + part.size.width
    }
}

/// The machine refused the memory for a picture or a texture.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("not enough memory: {} MiB more are needed for {} × {} pixels", .bytes >> 20, .size.width, .size.height)]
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
        let (mut values, count) = (Vec::new(), size.area().saturating_mul(each));
        let refusal = Self { size, bytes: count.saturating_mul(size_of::<T>()) };
        values.try_reserve_exact(count).map_err(|_| refusal)?;
        Ok(values)
    }

    /// Checks that this many bytes a pixel are to be had, before work that cannot ask politely.
    pub(crate) fn probe(size: Size, bytes: usize) -> Result<(), Self> {
        Self::reserve::<u8>(size, bytes).map(|room| drop(std::hint::black_box(room)))
    }
}

impl<T: Copy + Default + Send + Sync> Raster<T> {
    /// A raster of default values.
    pub fn new(size: Size) -> Result<Self, OutOfMemory> {
        let mut values = OutOfMemory::reserve(size, 1)?;
        // The first touch of fresh memory is slow enough to be worth sharing out.
        values.par_extend(rayon::iter::repeat_n(T::default(), size.area()).with_min_len(1 << 16));
        Ok(Self { size, values })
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
        let rows = self.values.par_chunks_mut(self.size.width).enumerate();
        rows.with_min_len(1 + 4096 / self.size.width).for_each(|(row, values)| update(row, values));
    }

    /// A part of it.
    pub fn crop(&self, region: Region) -> Result<Self, OutOfMemory> {
        let whole = Region::whole(self.size);
        Self::from_rows(region.size, |row, values| {
            values.copy_from_slice(&self.values[whole.span(region, region.top + row)])
        })
    }

    /// Copies a `tile` of values into this raster, which stands for the region `own`.
    pub(crate) fn paste<S>(
        &mut self,
        own: Region,
        tile: Region,
        values: &[S],
        convert: impl Fn(&S) -> T,
    ) {
        let Some(shared) = own.overlap(tile) else { return };
        for row in shared.top..shared.top + shared.size.height {
            let pairs =
                self.values[own.span(shared, row)].iter_mut().zip(&values[tile.span(shared, row)]);
            pairs.for_each(|(old, new)| *old = convert(new));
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

/// A way of storing light in a raster.
pub(crate) trait Stored: Copy + Default + Send + Sync {
    fn store(light: Linear) -> Self;
    fn load(self) -> Linear;
}

impl Stored for Linear {
    #[inline]
    fn store(light: Linear) -> Self {
        light
    }

    #[inline]
    fn load(self) -> Linear {
        self
    }
}

/// What lies past the ends of a row or a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Border {
    Mirror,
    Wrap,
}

impl Border {
    /// The index that stands for any `index`, in a line of this length.
    #[inline]
    pub fn index(self, index: isize, length: usize) -> usize {
        if (0..length as isize).contains(&index) {
            return index as usize;
        }
        match self {
            Self::Wrap => index.rem_euclid(length as isize) as usize,
            Self::Mirror => {
                let folded = index.rem_euclid(2 * length as isize) as usize;
                folded.min(2 * length - 1 - folded)
            }
        }
    }
}

/// A tent filter from one length to another, as wide as the larger of their pixels on each side.
/// Halving gives the weights 1 3 3 1, and doubling is linear interpolation.
struct Taps {
    each: usize,
    taps: Vec<(usize, f32)>,
}

impl Taps {
    fn new(from: usize, to: usize, border: Border) -> Self {
        let ratio = from as f64 / to as f64;
        let radius = ratio.max(1.0);
        let each = (2.0 * radius).ceil() as usize;
        let mut taps = Vec::with_capacity(each * to);
        for index in 0..to {
            let center = (index as f64 + 0.5) * ratio - 0.5;
            let sources = ((center - radius).floor() as isize + 1..).take(each);
            let weight = |source: isize| (radius - (source as f64 - center).abs()).max(0.0);
            let total: f64 = sources.clone().map(weight).sum();
            taps.extend(sources.map(|at| (border.index(at, from), (weight(at) / total) as f32)));
        }
        Self { each, taps }
    }

    #[inline]
    fn of(&self, index: usize) -> &[(usize, f32)] {
        &self.taps[index * self.each..][..self.each]
    }
}

/// A raster as seen at another size.
pub(crate) struct Resampled<'a, T> {
    source: &'a Raster<T>,
    size: Size,
    columns: Taps,
    rows: Taps,
}

impl<'a, T: Stored> Resampled<'a, T> {
    /// `sides` is what lies to the left and the right. The top and the bottom are mirrors.
    pub fn new(source: &'a Raster<T>, size: Size, sides: Border) -> Self {
        let columns = Taps::new(source.size.width, size.width, sides);
        Self {
            source,
            size,
            columns,
            rows: Taps::new(source.size.height, size.height, Border::Mirror),
        }
    }

    /// The light along one row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = Linear> {
        // Doubling has two taps and halving four, and these are worth having in one pass each.
        let mut line: Vec<Linear> = Vec::new();
        for pair in self.rows.of(row).chunks(2) {
            let ((a, wa), (b, wb)) = (pair[0], pair.get(1).copied().unwrap_or((0, 0.0)));
            let sums = self
                .source
                .row(a)
                .iter()
                .zip(self.source.row(b))
                .map(|(a, b)| a.load() * wa + b.load() * wb);
            if line.is_empty() {
                line.extend(sums);
            } else {
                line.iter_mut().zip(sums).for_each(|(sum, more)| *sum += more);
            }
        }
        let columns = self.columns.taps.chunks_exact(self.columns.each);
        columns.map(move |taps| match *taps {
            [(a, wa), (b, wb)] => line[a] * wa + line[b] * wb,
            [(a, wa), (b, wb), (c, wc), (d, wd)] => {
                line[a] * wa + line[b] * wb + (line[c] * wc + line[d] * wd)
            }
            _ => taps.iter().map(|&(source, weight)| line[source] * weight).sum(),
        })
    }

    pub fn to_raster(&self) -> Result<Raster<T>, OutOfMemory> {
        Raster::from_rows(self.size, |row, values| {
            values
                .iter_mut()
                .zip(self.row(row))
                .for_each(|(value, light)| *value = T::store(light));
        })
    }
}

impl Size {
    /// Half the size, rounded up.
    pub(crate) fn halved(self) -> Self {
        Self { width: self.width.div_ceil(2), height: self.height.div_ceil(2) }
    }
}
