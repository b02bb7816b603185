//! The sections `tracing` and `peers`: bare rays a second, here and in other renderers.

use std::hint::black_box;

use kerr_render::InstructionSet;
use kerr_render::raster::{Region, Size};
use kerr_render::scene::{Draft, Scene};
use kerr_render::trace::Tracer;

use super::VIEW;
use crate::bench::{Bench, Row};
use crate::measure::{self, Mode, built_in, changed, cpu};

/// The multiplications and additions in one step of one ray, counted in `geodesic::rk45` and `separated`:
/// 4 × 46 + 36 + 4 × 11 for the stages, 6 × 21 for the derivatives, and 6 × 14 for the error.
const STEP_FLOPS: f64 = 474.0;
/// With no turbulence, a ray need not carry the delay of each crossing.
const UNTIMED: &str = "disk.turbulence=0";

pub fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for (index, set) in InstructionSet::available().into_iter().enumerate() {
        let size = if index == 0 { "" } else { "render.width=1024 render.height=1024" };
        rows.push(Row::new(format!("tracing/{}", set.name().to_lowercase()), move |bench| {
            ray_rate(bench, &view(&format!("{UNTIMED} {size}")), set)
        }));
    }
    let on_best = |name: &str, scene: fn() -> Scene| {
        Row::new(name, move |bench| ray_rate(bench, &scene(), InstructionSet::best()))
    };
    rows.extend([
        Row::new("tracing/arithmetic", |_| arithmetic()),
        on_best("tracing/with-delays", || view("")),
        on_best("tracing/double-negative", || {
            view("render.tracer=double-negative render.width=128 render.height=128")
        }),
        on_best("tracing/lens", || built_in("lens", "")),
        on_best("tracing/lens-exact", || built_in("lens", "render.tracer=kerr")),
        Row::new("peers/gyoto", |bench| bench.rate(bench.gyoto_rate(), 1.0)),
        Row::new("peers/aart", |bench| {
            bench.write("view.py", include_str!("../aart_view.py"));
            peer(bench, "python3", ["view.py 1024", "view.py 2"], 1024.0)
        }),
        Row::new("peers/nullgeo", |bench| {
            let scene = include_str!("../nullgeo.toml");
            bench.write("128.toml", scene);
            bench.write("2.toml", scene.replace("128", "2"));
            peer(bench, "nullgeo", ["render 128.toml", "render 2.toml"], 128.0)
        }),
    ]);
    rows
}

/// The benchmark view, with some settings as `--set` takes them.
fn view(settings: &str) -> Scene {
    changed(Draft::parse(VIEW), settings).check().expect("a valid scene")
}

/// The CPU seconds that a ray of the benchmark view takes.
pub fn seconds_per_ray() -> f64 {
    let scene = view(UNTIMED);
    seconds_to_trace(&scene, InstructionSet::best()) / scene.optics.size.area() as f64
}

/// The centers of a picture's pixels, row by row.
fn pixel_rows(size: Size) -> Vec<Vec<[f64; 2]>> {
    let row = |top| Region { left: 0, top, size: Size { height: 1, ..size } }.pixels().collect();
    (0..size.height).map(row).collect()
}

/// The CPU seconds to trace a ray through every pixel of a scene, with none interpolated.
pub fn seconds_to_trace(scene: &Scene, instructions: InstructionSet) -> f64 {
    let tracer = Tracer::with_instructions(&scene.optics, instructions);
    let rows = pixel_rows(scene.optics.size);
    cpu(5, || rows.iter().for_each(|row| drop(black_box(tracer.map(row)))))
}

fn ray_rate(bench: &Bench, scene: &Scene, instructions: InstructionSet) -> String {
    bench.rate(scene.optics.size.area() as f64, seconds_to_trace(scene, instructions))
}

/// The integrator's arithmetic against the core's peak, and the part of all lanes' steps that advance a ray, given that a
/// vector of 16 rays goes on until its last one ends.
fn arithmetic() -> String {
    let scene = view(UNTIMED);
    let tracer = Tracer::new(&scene.optics);
    let rows = pixel_rows(scene.optics.size);
    let steps = Vec::from_iter(rows.iter().flat_map(|row| Vec::from_iter(tracer.map(row).steps())));
    let useful = steps.iter().sum::<usize>() as f64;
    let paid: usize = steps.chunks(16).map(|vector| 16 * vector.iter().max().unwrap_or(&0)).sum();
    let flops = useful * STEP_FLOPS / seconds_to_trace(&scene, InstructionSet::best());
    let peak = measure::peak_flops();
    format!(
        "{:.1} steps a ray; {:.0} GFLOP/s, {:.0}% of the core's {:.0}; {:.0}% of lanes in use",
        useful / steps.len() as f64,
        flops / 1e9,
        100.0 * flops / peak,
        peak / 1e9,
        100.0 * useful / paid as f64
    )
}

/// Another renderer's rate on the benchmark view, `side` pixels square. The second job is tiny, and measures its start-up.
fn peer(bench: &Bench, program: &str, jobs: [&str; 2], side: f64) -> String {
    match jobs.map(|job| measure::process(Mode::Run, 2, bench.folder(), program, job)) {
        [Some(whole), Some(start_up)] => bench.rate(side * side, whole.cpu - start_up.cpu),
        _ => "not installed".into(),
    }
}
