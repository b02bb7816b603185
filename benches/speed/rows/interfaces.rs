//! The sections `preview`, `python` and `browser`: what each interface costs beside the command line.

use std::process::Command;
use std::sync::atomic::AtomicBool;

use kerr_render::InstructionSet;
use kerr_render::assets::Assets;
use kerr_render::preview::{self, Depth, PreviewRenderer, Quality, Screen, TerminalSize};
use kerr_render::raster::Size;
use kerr_render::scene::Draft;

use super::tracing;
use crate::bench::{Bench, PROGRAM, Row};
use crate::measure::{self, Mode, built_in, changed, cpu, printed_number};

/// The script that times the studio's WebAssembly in Node, which has Chromium's engine.
pub const STUDIO_SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/scripts/speed.js");
const NO_PACKAGE: &str = "not installed: pip install ./python";

pub fn rows() -> Vec<Row> {
    let mut rows = vec![
        Row::new("preview/true-color", |_| preview_frame(Depth::True)),
        Row::new("preview/256-colors", |_| preview_frame(Depth::Ansi256)),
        Row::new("preview/start", |bench| {
            format!("{:.3} s to the first frame and exit", bench.program_on(2, 5, "terminal").wall)
        }),
    ];
    for name in ["terminal", "gargantua", "skim"] {
        rows.push(Row::new(format!("preview/steer-{name}"), |bench| steering(bench, name)));
    }
    for job in ["grid", "scattered", "exact"] {
        rows.push(Row::new(format!("python/{job}"), |bench| {
            python(bench, job).map_or(NO_PACKAGE.into(), |seconds| bench.rate(1e6, seconds))
        }));
    }
    rows.push(Row::new("python/one-ray", |bench| {
        let rays =
            python(bench, "one").zip(python(bench, "grid")).map(|(one, grid)| 1e6 * one / grid);
        rays.map_or(NO_PACKAGE.into(), |rays| format!("a call costs {rays:.0} rays of the grid"))
    }));
    for name in ["gargantua", "retrograde"] {
        rows.push(Row::new(format!("python/{name}"), move |bench| {
            python(bench, name).map_or(NO_PACKAGE.into(), |seconds| {
                let program = bench.program(7, &format!("{name} -o a.png")).cpu;
                format!("{:.2} × the program's time", seconds / program)
            })
        }));
    }
    for name in ["gargantua", "retrograde", "star-field"] {
        rows.push(Row::new(format!("browser/{name}"), |bench| browser(bench, name)));
    }
    rows
}

/// A newly traced frame of a terminal of 200 × 50 cells, down to the bytes that draw it.
fn preview_frame(depth: Depth) -> String {
    let scene = built_in("terminal", "render.width=200 render.height=100");
    let assets = Assets::load(&scene.look).expect("no files to load");
    let cells = TerminalSize::new(Size { width: 200, height: 50 });
    let mut screen = Screen::new(preview::Mode::HalfBlocks(depth), cells, false);
    let (mut renderer, stop, mut bytes) = (PreviewRenderer::default(), AtomicBool::new(false), 0);
    let later = |step: f64| format!("camera.phi={} camera.time={}", 0.2 * step, 0.6 * step);
    let mut scenes: Vec<_> =
        (0..20).map(|step| built_in("terminal", &later(step.into()))).collect();
    let seconds = cpu(20, || {
        let scene = scenes.pop().expect("a scene for each run");
        let picture =
            renderer.render(&scene, &assets, screen.resolution(), Quality::Retraced, &stop);
        screen.set_picture(&picture.ok().flatten().expect("a frame")).expect("a frame");
        bytes = screen.update("", "").len();
    });
    let rays = tracing::seconds_to_trace(&scene, InstructionSet::best());
    format!("{:.1} ms, {:.1} × its bare rays; {bytes} bytes", 1e3 * seconds, seconds / rays)
}

/// The live preview on two threads while its camera is steered. A frame's cost is what a hundred more of them add.
fn steering(bench: &Bench, scene: &str) -> String {
    let job = format!("{scene} --preview terminal --preview-mode truecolor --threads 2");
    let [few, more] =
        [20, 120].map(|frames| bench.try_program(Mode::Steer(frames), 1, &job).expect("it runs"));
    let (rate, milliseconds) = (100.0 / (more.wall - few.wall), 10.0 * (more.cpu - few.cpu));
    format!("{rate:.0} frames a second, of {milliseconds:.1} CPU ms each")
}

/// The seconds of one job of `python_calls.py`, with the package that `python3` has.
fn python(bench: &Bench, job: &str) -> Option<f64> {
    let script = include_str!("../python_calls.py");
    printed_number(Command::new("python3").args(["-c", script, job]).current_dir(bench.folder()))
}

/// A PNG from one thread of WebAssembly, against the program on SSE4.2, whose vectors are as wide.
fn browser(bench: &Bench, name: &str) -> String {
    let draft = changed(Draft::open(name), "render.width=960 render.height=540");
    let scene = bench.write("web.toml", draft.to_text());
    let Some(seconds) = printed_number(Command::new("node").arg(STUDIO_SCRIPT).arg(scene)) else {
        return "not built: npm --prefix web run build".into();
    };
    let job = format!("KERR_RENDER_INSTRUCTIONS=SSE4.2 {PROGRAM} web.toml --threads 1 -o a.png");
    let native = measure::process(Mode::Run, 4, bench.folder(), "env", &job);
    format!("{:.2} × the speed of SSE4.2", native.map_or(f64::NAN, |cost| cost.wall) / seconds)
}
