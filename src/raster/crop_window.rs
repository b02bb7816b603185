//! The part of a frame that a raster holds, which may run over the seam of a 360° picture.

use super::{Region, Size};
use crate::kernel::Number;

/// What lies past the ends of a row or a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BorderMode {
    Mirror,
    Wrap,
}

impl BorderMode {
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

/// A run of the columns of a frame, or of its rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CropRange {
    /// How many the frame has.
    pub frame_length: usize,
    pub start: usize,
    pub count: usize,
    pub border: BorderMode,
}

impl CropRange {
    /// The indices in the frame of all that it holds.
    pub fn indices(self) -> impl Iterator<Item = usize> + Clone {
        (self.start..self.start + self.count).map(move |index| index % self.frame_length)
    }

    /// Where it holds an index of the frame, or else its nearest end as the error.
    #[inline]
    pub fn find(self, index: isize) -> Result<usize, usize> {
        let index = self.border.index(index, self.frame_length);
        let own = if index < self.start { index + self.frame_length } else { index } - self.start;
        match own {
            _ if own < self.count => Ok(own),
            _ if own - self.count < self.frame_length - own => Err(self.count - 1),
            _ => Err(0),
        }
    }

    #[inline]
    pub fn nearest(self, index: isize) -> usize {
        self.find(index).unwrap_or_else(|end| end)
    }

    /// The same for a kernel, where the frame's ends are mirrors and the index is not far past them.
    #[inline(always)]
    pub fn nearest_mirrored<V: Number>(self, index: V) -> V {
        let index = index.max(-index - 1.0);
        let index = index.min(-index + (2 * self.frame_length - 1) as f64);
        (index - self.start as f64).clamped(0.0, (self.count - 1) as f64)
    }

    /// With a margin at each end, as far as the frame allows.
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

    /// The same part of a frame that is half as long, rounded up.
    fn halved(self) -> Self {
        let frame_length = self.frame_length.div_ceil(2);
        let start = self.start * frame_length / self.frame_length;
        let end = ((self.start + self.count) * frame_length).div_ceil(self.frame_length);
        Self { frame_length, start, count: (end - start).min(frame_length), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CropWindow {
    pub columns: CropRange,
    pub rows: CropRange,
}

impl CropWindow {
    /// The same rows, whole, of a frame that has another width.
    pub fn with_full_width(self, frame: Size) -> Self {
        Self { columns: Self::whole(frame, BorderMode::Mirror).columns, ..self }
    }

    /// A region of a frame. `sides` is what lies to the frame's left and right; its top and its bottom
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

    pub fn whole(frame: Size, sides: BorderMode) -> Self {
        Self::new(frame, Region::whole(frame), sides)
    }

    pub fn frame(self) -> Size {
        Size { width: self.columns.frame_length, height: self.rows.frame_length }
    }

    pub fn size(self) -> Size {
        Size { width: self.columns.count, height: self.rows.count }
    }

    pub fn is_whole(self) -> bool {
        self.size() == self.frame()
    }

    pub fn halved(self) -> Self {
        Self { columns: self.columns.halved(), rows: self.rows.halved() }
    }

    /// Its place in the frame, which reaches past the right edge if it runs over the seam.
    pub fn region(self) -> Region {
        Region { left: self.columns.start, top: self.rows.start, size: self.size() }
    }

    /// A region of the frame, and its copy beyond the seam. One or both may overlap [`Self::region`].
    pub fn seam_copies(self, region: Region) -> [Region; 2] {
        [region, Region { left: region.left + self.columns.frame_length, ..region }]
    }

    /// How many of a region's pixels it holds.
    pub fn overlap_area(self, region: Region) -> usize {
        let overlaps =
            self.seam_copies(region).into_iter().filter_map(|copy| copy.overlap(self.region()));
        overlaps.map(|part| part.size.area()).sum()
    }

    /// Where it holds a region of the frame.
    pub fn to_local(self, Region { left, top, size }: Region) -> Region {
        Region {
            left: self.columns.nearest(left as isize),
            top: self.rows.nearest(top as isize),
            size,
        }
    }
}
