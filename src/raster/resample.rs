//! A raster of light at another size. Mipmaps, glare and the preview all use this one filter.

use super::{Border, Cutout, OutOfMemory, Raster, Size, Span};
use crate::color::Linear;

/// A way of storing light in a raster.
pub(crate) trait Light: Copy + Default + Send + Sync + Into<Linear> {}

impl<T: Copy + Default + Send + Sync + Into<Linear>> Light for T {}

/// A tent filter from one length to another, as wide as the larger of their pixels on each side.
/// Halving gives the weights 1 3 3 1, and doubling is linear interpolation.
struct Taps {
    each: usize,
    taps: Vec<(usize, f32)>,
    /// For each result, whether the source holds all that it is made of.
    is_exact: Vec<bool>,
}

impl Taps {
    fn new(from: Span, to: Span) -> Self {
        let ratio = from.length as f64 / to.length as f64;
        let radius = ratio.max(1.0);
        let each = (2.0 * radius).ceil() as usize;
        let mut taps = Vec::with_capacity(each * to.count);
        let mut is_exact = Vec::with_capacity(to.count);
        for index in to.indices() {
            let center = (index as f64 + 0.5) * ratio - 0.5;
            let sources = ((center - radius).floor() as isize + 1..).take(each);
            let weight = |source: isize| (radius - (source as f64 - center).abs()).max(0.0);
            let total: f64 = sources.clone().map(weight).sum();
            is_exact.push(sources.clone().all(|at| from.find(at).is_ok()));
            taps.extend(sources.map(|at| (from.nearest(at), (weight(at) / total) as f32)));
        }
        Self { each, taps, is_exact }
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

impl<'a, T: Light> Resampled<'a, T> {
    /// `sides` is what lies to the left and the right. The top and the bottom are mirrors.
    pub fn new(source: &'a Raster<T>, size: Size, sides: Border) -> Self {
        Self::between(source, Cutout::whole(source.size, sides), Cutout::whole(size, sides))
    }

    /// The same for a raster that holds one cutout, as another cutout of the frame at another size.
    pub fn between(source: &'a Raster<T>, from: Cutout, to: Cutout) -> Self {
        let (columns, rows) = (Taps::new(from.columns, to.columns), Taps::new(from.rows, to.rows));
        Self { source, size: to.size(), columns, rows }
    }

    /// Whether the source holds all that a pixel is made of.
    pub fn is_exact(&self, col: usize, row: usize) -> bool {
        self.columns.is_exact[col] && self.rows.is_exact[row]
    }

    /// The light along one row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = Linear> {
        let rows = self.rows.of(row);
        let light = |tap: usize| {
            let (source, weight) = rows[tap];
            self.source.row(source).iter().map(move |&value| value.into() * weight)
        };
        let pair = |tap: usize| light(tap).zip(light(tap + 1)).map(|(a, b)| a + b);
        // Doubling has two taps and halving four, and these are worth having in one pass each.
        let line: Vec<Linear> = match rows.len() {
            2 => pair(0).collect(),
            4 => pair(0).zip(pair(2)).map(|(a, b)| a + b).collect(),
            taps => (1..taps).fold(light(0).collect(), |line: Vec<_>, tap| {
                line.into_iter().zip(light(tap)).map(|(sum, more)| sum + more).collect()
            }),
        };
        let columns = self.columns.taps.chunks_exact(self.columns.each);
        columns.map(move |taps| match *taps {
            [(a, wa), (b, wb)] => line[a] * wa + line[b] * wb,
            [(a, wa), (b, wb), (c, wc), (d, wd)] => {
                line[a] * wa + line[b] * wb + (line[c] * wc + line[d] * wd)
            }
            _ => taps.iter().map(|&(source, weight)| line[source] * weight).sum(),
        })
    }

    pub fn to_raster<U: Light + From<Linear>>(&self) -> Result<Raster<U>, OutOfMemory> {
        Raster::from_rows(self.size, |row, values| {
            for (value, light) in values.iter_mut().zip(self.row(row)) {
                *value = light.into();
            }
        })
    }
}
