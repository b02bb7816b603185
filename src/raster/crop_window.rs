//! Crop windows: the part of a frame (the whole picture) that a raster covers, and the boundary conditions for
//! filtering it.
//!
//! A 360° picture wraps around from its right edge to its left. A window may run across that *seam*.

use super::{Region, Size};
use crate::kernel::Number;

/// How a row or a column is extended past its ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BorderMode {
    /// Reflected about the edge, so the last pixel repeats.
    Mirror,
    /// Periodic, as across the seam of a 360° picture.
    Wrap,
}

impl BorderMode {
    /// Maps any `index` into `0..length`.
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

/// One axis of a [`CropWindow`]: a range of a frame's columns, or of its rows. A *local* index counts from its start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CropRange {
    /// The number of columns or rows in the frame.
    pub frame_length: usize,
    /// The frame index of the range's first pixel.
    pub start: usize,
    /// The number of pixels. `start + count` exceeds `frame_length` if the range runs across the seam.
    pub count: usize,
    /// How the frame is extended past its ends.
    pub border: BorderMode,
}

impl CropRange {
    /// The frame index of each pixel in the range.
    pub fn indices(self) -> impl Iterator<Item = usize> + Clone {
        (self.start..self.start + self.count).map(move |index| index % self.frame_length)
    }

    /// The local index for a frame index, to which the border mode is applied first. If that is outside the range, the
    /// error is the local index of the nearer end.
    #[inline]
    pub fn find(self, index: isize) -> Result<usize, usize> {
        let index = self.border.index(index, self.frame_length);
        let local = if index < self.start { index + self.frame_length } else { index } - self.start;
        match local {
            _ if local < self.count => Ok(local),
            _ if local - self.count < self.frame_length - local => Err(self.count - 1),
            _ => Err(0),
        }
    }

    /// The local index for a frame index, clamped to the range.
    #[inline]
    pub fn nearest(self, index: isize) -> usize {
        self.find(index).unwrap_or_else(|end| end)
    }

    /// [`nearest`](Self::nearest) for a [compute kernel](crate::kernel), with an index in each lane of `V`, a SIMD
    /// vector of floats. The border must be a mirror, and `index` less than a frame's length past an end.
    #[inline(always)]
    pub fn nearest_mirrored<V: Number>(self, index: V) -> V {
        let index = index.max(-index - 1.0);
        let index = index.min(-index + (2 * self.frame_length - 1) as f64);
        (index - self.start as f64).clamped(0.0, (self.count - 1) as f64)
    }

    /// The range with a margin added at each end, as far as the frame allows.
    pub fn grown(self, margin: usize) -> Self {
        let (start, count) = match self.border {
            BorderMode::Wrap if self.count + 2 * margin >= self.frame_length => {
                (0, self.frame_length)
            }
            BorderMode::Wrap => (
                (self.start + self.frame_length - margin) % self.frame_length,
                self.count + 2 * margin,
            ),
            BorderMode::Mirror => {
                let start = self.start.saturating_sub(margin);
                (start, (self.start + self.count + margin).min(self.frame_length) - start)
            }
        };
        Self { start, count, ..self }
    }

    /// The range that covers the same part of a frame of half the length, rounded up.
    fn halved(self) -> Self {
        let frame_length = self.frame_length.div_ceil(2);
        let start = self.start * frame_length / self.frame_length;
        let end = ((self.start + self.count) * frame_length).div_ceil(self.frame_length);
        Self { frame_length, start, count: (end - start).min(frame_length), ..self }
    }
}

/// A rectangle of a frame, together with the frame's size and border modes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CropWindow {
    pub columns: CropRange,
    pub rows: CropRange,
}

impl CropWindow {
    /// A window with this one's rows, and all the columns of another `frame`, with mirrored sides.
    pub fn with_full_width(self, frame: Size) -> Self {
        Self { columns: Self::whole(frame, BorderMode::Mirror).columns, ..self }
    }

    /// The window on a region of a frame. `sides` is the border mode at the left and the right; the top and the bottom
    /// are mirrors.
    pub fn new(frame: Size, Region { left, top, size }: Region, sides: BorderMode) -> Self {
        Self {
            columns: CropRange {
                frame_length: frame.width,
                start: left,
                count: size.width,
                border: sides,
            },
            rows: CropRange {
                frame_length: frame.height,
                start: top,
                count: size.height,
                border: BorderMode::Mirror,
            },
        }
    }

    /// The window that covers a whole frame.
    pub fn whole(frame: Size, sides: BorderMode) -> Self {
        Self::new(frame, Region::whole(frame), sides)
    }

    /// The size of the frame.
    pub fn frame(self) -> Size {
        Size { width: self.columns.frame_length, height: self.rows.frame_length }
    }

    /// The size of the window.
    pub fn size(self) -> Size {
        Size { width: self.columns.count, height: self.rows.count }
    }

    pub fn is_whole(self) -> bool {
        self.size() == self.frame()
    }

    /// The window that covers the same part of a frame of half the size, as on the next level of an image pyramid.
    pub fn halved(self) -> Self {
        Self { columns: self.columns.halved(), rows: self.rows.halved() }
    }

    /// The window in the frame's coordinates. It reaches past the right edge if it runs across the seam.
    pub fn region(self) -> Region {
        Region { left: self.columns.start, top: self.rows.start, size: self.size() }
    }

    /// A region of the frame, and its copy one frame's width to the right. One or both may overlap [`Self::region`].
    pub fn seam_copies(self, region: Region) -> [Region; 2] {
        [region, Region { left: region.left + self.columns.frame_length, ..region }]
    }

    /// The number of a region's pixels that are in the window.
    pub fn overlap_area(self, region: Region) -> usize {
        let overlaps =
            self.seam_copies(region).into_iter().filter_map(|copy| copy.overlap(self.region()));
        overlaps.map(|part| part.size.area()).sum()
    }

    /// Converts a region that lies in the window from the frame's coordinates to the window's.
    pub fn to_local(self, Region { left, top, size }: Region) -> Region {
        Region {
            left: self.columns.nearest(left as isize),
            top: self.rows.nearest(top as isize),
            size,
        }
    }
}
