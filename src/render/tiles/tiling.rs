//! Cuts a frame (the whole image) into tiles, the units of work of a render: small squares for CPU threads, and wide
//! rectangles for a GPU.
//!
//! The tiling depends neither on the number of threads nor on the model of GPU, so neither can change the picture. It
//! covers a [`CropWindow`], which may wrap around the seam (the left and right edges) of a 360° frame. A [`CropRange`]
//! is one axis of that window (`count` pixels from `start`), and a [`Lattice`] is a tile's grid of sample points.

use std::ops::Range;

use crate::beams::Lattice;
use crate::raster::{CropRange, CropWindow, Region, Size};

/// A frame with fewer pixels than this has CPU tiles of a quarter of the usual side.
const TINY_FRAME_PIXELS: usize = 1 << 13;
/// A frame with fewer pixels than this, if it is not tiny, has CPU tiles of half the usual side.
const SMALL_FRAME_PIXELS: usize = 1 << 17;

/// Returns the CPU tiles that overlap a crop window, row by row. They are cut from the whole frame, so a crop has the
/// same tiles as the full picture. A small frame has small tiles, so that every thread gets some.
pub fn cpu_tiles(window: CropWindow) -> Vec<Region> {
    let side = match window.frame().area() {
        ..TINY_FRAME_PIXELS => Lattice::MAX_CPU_SIDE / 4,
        TINY_FRAME_PIXELS..SMALL_FRAME_PIXELS => Lattice::MAX_CPU_SIDE / 2,
        _ => Lattice::MAX_CPU_SIDE,
    };
    let tile_ranges = |crop: CropRange| {
        let all = (0..crop.frame_length)
            .step_by(side)
            .map(|start| start..crop.frame_length.min(start + side));
        // `find` succeeds for a column or a row that is in the crop.
        all.filter(|range| range.clone().any(|index| crop.find(index as isize).is_ok()))
            .collect::<Vec<_>>()
    };
    tile_grid(&tile_ranges(window.columns), tile_ranges(window.rows))
}

/// The most pixels in a GPU tile, so that its arrays of rays and hits fit in WebGPU's buffers.
const MAX_GPU_TILE_PIXELS: usize = 1 << 19;
/// The widest GPU tile, in pixels. A ray's position within a wider one would lose precision as an `f32`.
const MAX_GPU_TILE_WIDTH: usize = 4096;
/// GPU tiles start at multiples of this many pixels, the side of the square blocks within which rays may be
/// interpolated and not traced. So a pixel is interpolated from the same rays in any tile.
const ALIGNMENT: usize = Lattice::BLOCK_SIDE;

/// Returns the GPU tiles that cover a crop window, row by row. If `rays_move` while the shutter is open, each pixel
/// needs more memory, so a tile has half as many pixels.
pub fn gpu_tiles(window: CropWindow, rays_move: bool) -> Vec<Region> {
    let tile_ranges = |crop: CropRange, max_side: usize| {
        let (start, end) = (crop.start / ALIGNMENT * ALIGNMENT, crop.start + crop.count);
        // The part of the crop that wraps around to the frame's start. It is usually empty.
        let past_seam = 0..end.saturating_sub(crop.frame_length).min(start);
        let split_evenly = move |all: Range<usize>| {
            let count = all.len().div_ceil(max_side).max(1);
            let side = all.len().div_ceil(count).max(1).next_multiple_of(ALIGNMENT);
            all.clone().step_by(side).map(move |start| start..all.end.min(start + side))
        };
        let before_seam = start..end.min(crop.frame_length);
        split_evenly(past_seam).chain(split_evenly(before_seam)).collect::<Vec<_>>()
    };
    let columns = tile_ranges(window.columns, MAX_GPU_TILE_WIDTH);
    // The lower limit keeps a whole row of tiles within four tiles' pixels, however wide the frame is.
    let width = columns.iter().map(Range::len).max().unwrap_or(1).max(window.columns.count / 4);
    let max_pixels = MAX_GPU_TILE_PIXELS >> u32::from(rays_move);
    let max_height = max_pixels / width / ALIGNMENT * ALIGNMENT;
    tile_grid(&columns, tile_ranges(window.rows, max_height))
}

/// Splits a tile that did not fit in a GPU's memory across its longer side. Returns `None` if the halves would be
/// smaller than a CPU tile along that side.
pub fn split_in_half(tile @ Region { left, top, size }: Region) -> Option<[Region; 2]> {
    let half = (size.width.max(size.height) / 2).next_multiple_of(ALIGNMENT);
    (half >= Lattice::MAX_CPU_SIDE).then(|| match size.width > size.height {
        true => [
            Region { size: Size { width: half, ..size }, ..tile },
            Region { left: left + half, top, size: Size { width: size.width - half, ..size } },
        ],
        false => [
            Region { size: Size { height: half, ..size }, ..tile },
            Region { left, top: top + half, size: Size { height: size.height - half, ..size } },
        ],
    })
}

/// Returns a tile for each pair of a range of columns and a range of rows, row by row.
fn tile_grid(columns: &[Range<usize>], rows: Vec<Range<usize>>) -> Vec<Region> {
    let row = |rows: Range<usize>| {
        columns.iter().map(move |columns| Region {
            left: columns.start,
            top: rows.start,
            size: Size { width: columns.len(), height: rows.len() },
        })
    };
    rows.into_iter().flat_map(row).collect()
}
