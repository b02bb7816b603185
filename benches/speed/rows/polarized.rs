//! The section `polarized`: whole processes that write a FITS file of Stokes parameters, 256 pixels square.

use crate::bench::{Bench, Row};
use crate::dump::{self, Dump};
use crate::measure::Cost;

/// A snapshot of 64 × 32 × 16 cells, seen as M87* is.
const SNAPSHOT: &str = "black_hole.mass=6.2e9 camera.projection=distant camera.theta=163 camera.field=30 \
                        plasma.model=snapshot plasma.file=small.h5 plasma.mass_unit=3e25 plasma.r_high=10";

pub fn rows() -> Vec<Row> {
    let image = |name: &str, settings: String| {
        Row::new(name, move |bench| {
            let seconds = cost(bench, &settings, 256).cpu;
            format!("{seconds:.2} s; pixels: {}", bench.rate(256.0 * 256.0, seconds))
        })
    };
    vec![
        image("polarized/snapshot", SNAPSHOT.into()),
        image("polarized/one-sample", format!("{SNAPSHOT} render.samples=1")),
        image("polarized/riaf", format!("{} {}", dump::COMMON_SETTINGS, dump::RIAF_SETTINGS)),
        Row::new("polarized/large-dump", large_dump),
    ]
}

/// The cost of an image with this many pixels on a side, of an empty scene with some settings.
fn cost(bench: &Bench, settings: &str, side: usize) -> Cost {
    bench.write("empty.toml", "");
    bench.write("small.h5", include_bytes!("../../../tests/dumps/mks.h5"));
    let flags: String =
        settings.split_whitespace().map(|setting| format!(" --set {setting}")).collect();
    bench.program(3, &format!("empty.toml -o a.fits --size {side}x{side}{flags}"))
}

/// A dump of 288 × 128 × 128 cells. An image of one pixel measures its loading.
fn large_dump(bench: &Bench) -> String {
    let bytes = Dump::from_riaf([288, 128, 128]).bytes();
    bench.write("large.h5", &bytes);
    let large =
        format!("{} {} plasma.file=large.h5", dump::COMMON_SETTINGS, dump::snapshot_settings());
    let (whole, loading) =
        (cost(bench, &large, 256), cost(bench, &format!("{large} render.samples=1"), 1));
    format!(
        "{:.2} s to load, then {:.2} × the small snapshot's time; {:.2} × its file's size in memory",
        loading.cpu,
        (whole.cpu - loading.cpu) / cost(bench, SNAPSHOT, 256).cpu,
        whole.bytes / bytes.len() as f64
    )
}
