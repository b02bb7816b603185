//! How a picture is cut into tiles. That depends on no number of threads, and on no kind of GPU.

use std::ops::Range;

use crate::beams::Lattice;
use crate::raster::{CropRange, CropWindow, Region, Size};

/// A picture with fewer pixels than these has tiles of a quarter and of half the usual side.
const TINY_FRAME_PIXELS: usize = 1 << 13;
const SMALL_FRAME_PIXELS: usize = 1 << 17;

/// The tiles of a picture that touch a cutout of it. A small picture has small ones, so that every thread
/// gets some.
pub fn cpu_tiles(cutout: CropWindow) -> Vec<Region> {
    let side = match cutout.frame().area() {
        ..TINY_FRAME_PIXELS => Lattice::MAX_CPU_SIDE / 4,
        TINY_FRAME_PIXELS..SMALL_FRAME_PIXELS => Lattice::MAX_CPU_SIDE / 2,
        _ => Lattice::MAX_CPU_SIDE,
    };
    let runs = |span: CropRange| {
        let all = (0..span.frame_length)
            .step_by(side)
            .map(|start| start..span.frame_length.min(start + side));
        all.filter(|run| run.clone().any(|index| span.find(index as isize).is_ok()))
            .collect::<Vec<_>>()
    };
    tile_grid(&runs(cutout.columns), runs(cutout.rows))
}

/// The pixels of a tile on a GPU, whose tables then fit in WebGPU's buffers, and the most in a row of it, within which
/// a ray's place keeps its digits.
const MAX_GPU_TILE_PIXELS: usize = 1 << 19;
const MAX_GPU_TILE_WIDTH: usize = 4096;
/// A tile begins at a multiple of this, so that it interpolates the same rays as any other would.
const ALIGNMENT: usize = Lattice::BLOCK_SIDE;

/// The tiles of a cutout on a GPU, row by row. Rays that move need more tables.
pub fn gpu_tiles(cutout: CropWindow, rays_move: bool) -> Vec<Region> {
    let runs = |span: CropRange, most: usize| {
        let (start, end) = (span.start / ALIGNMENT * ALIGNMENT, span.start + span.count);
        let over_seam = 0..end.saturating_sub(span.frame_length).min(start);
        let cut = move |all: Range<usize>| {
            let side = all
                .len()
                .div_ceil(all.len().div_ceil(most).max(1))
                .max(1)
                .next_multiple_of(ALIGNMENT);
            all.clone().step_by(side).map(move |start| start..all.end.min(start + side))
        };
        cut(over_seam).chain(cut(start..end.min(span.frame_length))).collect::<Vec<_>>()
    };
    let columns = runs(cutout.columns, MAX_GPU_TILE_WIDTH);
    let width = columns.iter().map(Range::len).max().unwrap_or(1).max(cutout.columns.count / 4);
    tile_grid(
        &columns,
        runs(
            cutout.rows,
            (MAX_GPU_TILE_PIXELS >> u32::from(rays_move)) / width / ALIGNMENT * ALIGNMENT,
        ),
    )
}

/// The two halves of a tile that was too much for a GPU, unless it is small already.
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
