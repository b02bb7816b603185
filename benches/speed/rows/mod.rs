//! The benchmark's rows, in the order of `docs/performance.md`. Each file here has one or more sections.

mod features;
mod gpu;
mod interfaces;
mod jobs;
mod polarized;
mod search;
mod tenfold;
mod tracing;

use crate::bench::Row;

/// The benchmark view: a thin disk, written to match `gyoto.xml`.
const VIEW: &str = include_str!("../thin-disk.toml");

/// Every row.
pub fn all() -> Vec<Row> {
    let sections = [
        tracing::rows,
        jobs::rows,
        polarized::rows,
        features::rows,
        tenfold::rows,
        search::rows,
        interfaces::rows,
        gpu::rows,
    ];
    sections.iter().flat_map(|rows| rows()).collect()
}
