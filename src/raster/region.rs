//! Sizes, positions and rectangles in pixels. Columns count from the left, and rows from the top.
//!
//! The methods that are generic over `V` are for [compute kernels](crate::kernel): functions that are *launched* over
//! many numbered *items*, one per SIMD lane of `V`. A lane of a `Number` is an `f32` or an `f64`, and a `Real` is an
//! `f32` one that can also access memory.

use std::fmt;
use std::ops::Range;

use crate::kernel::{Item, Number, Real, Vector, math};

/// The size of a picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
}

/// A continuous position in a picture, as `[column, row]`. The center of the top left pixel is `[0, 0]`.
pub type Pixel = [f64; 2];

/// The standard deviation in pixels, 1/√6, of the reconstruction filter: a tent that falls to 0 at the neighbors'
/// centers.
pub(crate) const PIXEL_FILTER_SIGMA: f64 = 0.408_248_3;

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} × {}", self.width, self.height)
    }
}

impl Size {
    /// The size whose area is the limit on the number of pixels in a picture or a texture.
    pub(crate) const MAX: Self = Self { width: 32768, height: 16384 };

    /// The number of pixels.
    pub fn area(self) -> usize {
        self.width * self.height
    }

    /// The exact center of the picture.
    pub fn center(self) -> Pixel {
        [self.width, self.height].map(|length| (length as f64 - 1.0) / 2.0)
    }

    /// Half the size, rounded up.
    pub(crate) fn halved(self) -> Self {
        Self { width: self.width.div_ceil(2), height: self.height.div_ceil(2) }
    }

    /// The column and the row of an item, in a launch with one item for each pixel in row-major order. The arithmetic
    /// is in `f32`, and there may be at most 2²⁰ pixels.
    #[inline(always)]
    pub(crate) fn pixel_of<V: Real>(self, item: Item<V>) -> Vector<V, 2> {
        let (col, row) = math::rem_div(item.index(), item.zero + self.width as f64);
        Vector([col, row])
    }

    /// Converts a pixel position to screen coordinates: rightward and upward from the center, with the picture's width
    /// spanning −1 to 1.
    #[inline(always)]
    pub(crate) fn screen_from_pixel<V: Number>(self, [col, row]: [V; 2]) -> [V; 2] {
        let [middle_col, middle_row] = self.center();
        self.screen_from_offset([col - middle_col, row - middle_row])
    }

    /// Converts an offset from the center, in pixels rightward and downward, to [screen
    /// coordinates](Self::screen_from_pixel).
    #[inline(always)]
    pub(crate) fn screen_from_offset<V: Number>(self, [right, down]: [V; 2]) -> [V; 2] {
        let unit = 2.0 / self.width as f64;
        [right * unit, down * -unit]
    }
}

/// A rectangle of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The column of its left edge.
    pub left: usize,
    /// The row of its top edge.
    pub top: usize,
    /// The width and the height.
    pub size: Size,
}

impl Region {
    /// The region that covers a whole picture.
    pub fn whole(size: Size) -> Self {
        Self { left: 0, top: 0, size }
    }

    /// The centers of the region's pixels, in row-major order.
    pub fn pixels(self) -> impl Iterator<Item = Pixel> {
        let Self { left, top, size } = self;
        (top..top + size.height)
            .flat_map(move |row| (left..left + size.width).map(move |col| [col as f64, row as f64]))
    }

    /// One row of the region, counted from the region's top.
    pub(crate) fn row(self, row: usize) -> Self {
        Self { top: self.top + row, size: Size { height: 1, ..self.size }, ..self }
    }

    /// Whether this region contains all of `other`. An empty region is never contained.
    pub fn holds(self, other: Self) -> bool {
        self.overlap(other) == Some(other)
    }

    /// The intersection of two regions, unless it is empty.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let width = self.right().min(other.right()).checked_sub(left)?;
        let height = self.bottom().min(other.bottom()).checked_sub(top)?;
        (width > 0 && height > 0).then_some(Self { left, top, size: Size { width, height } })
    }

    fn right(self) -> usize {
        self.left + self.size.width
    }

    fn bottom(self) -> usize {
        self.top + self.size.height
    }

    /// The indices, in a row-major array of this region's pixels, of one row of the subregion `part`. `row` counts from
    /// the whole picture's top.
    pub(super) fn row_range(self, part: Self, row: usize) -> Range<usize> {
        let first = (row - self.top) * self.size.width + part.left - self.left;
        first..first + part.size.width
    }
}
