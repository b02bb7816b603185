//! How a picture is shared out among threads. It depends on the size alone.

use crate::beams::Lattice;
use crate::raster::{Cutout, Region, Size, Span};

/// The tiles of a picture that touch a cutout of it. A small picture has small ones, so that every thread
/// gets some.
pub fn tiles(cutout: Cutout) -> Vec<Region> {
    let side = match cutout.frame().area() {
        ..8192 => Lattice::LARGEST / 4,
        8192..131_072 => Lattice::LARGEST / 2,
        _ => Lattice::LARGEST,
    };
    let runs = |span: Span| {
        let all = (0..span.length).step_by(side).map(|start| start..span.length.min(start + side));
        all.filter(|run| run.clone().any(|index| span.find(index as isize).is_ok()))
            .collect::<Vec<_>>()
    };
    let columns = runs(cutout.columns);
    let row = |rows: std::ops::Range<usize>| {
        columns.iter().map(move |columns| Region {
            left: columns.start,
            top: rows.start,
            size: Size { width: columns.len(), height: rows.len() },
        })
    };
    runs(cutout.rows).into_iter().flat_map(row).collect()
}
