//! How a picture is shared out among threads. It depends on the size alone.

use crate::raster::{Region, Size};

/// The tiles of a picture. With its apron a tile is a whole number of SIMD vectors wide, and a
/// small picture has small ones so that every thread gets some.
pub fn tiles(size: Size) -> Vec<Region> {
    let side = match size.area() {
        ..8192 => 14,
        8192..131_072 => 30,
        _ => 62,
    };
    let spans = |length: usize| {
        (0..length).step_by(side).map(move |start| (start, side.min(length - start)))
    };
    let row = |(top, height)| {
        spans(size.width).map(move |(left, width)| Region {
            left,
            top,
            size: Size { width, height },
        })
    };
    spans(size.height).flat_map(row).collect()
}
