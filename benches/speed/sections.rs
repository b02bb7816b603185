//! The jobs that are measured.

use std::hint::black_box;
use std::process::Command;
use std::sync::atomic::AtomicBool;

use kerr_render::InstructionSet;
use kerr_render::preview::{Depth, Mode, PreviewRenderer, Quality, Screen, TerminalSize};
use kerr_render::raster::{Region, Size};
use kerr_render::render::Renderer;
use kerr_render::scene::{Draft, Scene};
use kerr_render::shade::Assets;
use kerr_render::trace::Tracer;
use tempfile::TempDir;

use crate::baseline::{self, Jobs};
use crate::dump::{self, Dump};
use crate::measure::{self, Cost, cpu};

const VIEW: &str = include_str!("thin-disk.toml");
const HD: f64 = 1920.0 * 1080.0;
/// The multiplications and additions in one step of one ray, counted in `rk45` and `separated`:
/// 4 × 46 + 36 + 4 × 11 for the stages, 6 × 21 for the slopes, and 6 × 14 for the error.
const STEP_FLOPS: f64 = 474.0;

type Section = (&'static str, fn(&Bench));

struct Bench {
    folder: TempDir,
    /// GYOTO's rays per CPU second, or NaN without it.
    yardstick: f64,
}

pub fn run(names: &[String]) {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("no pool yet");
    let folder = TempDir::new().expect("a scratch folder");
    for (name, text) in [("gyoto.xml", include_str!("gyoto.xml")), ("view.toml", VIEW)] {
        std::fs::write(folder.path().join(name), text).expect("room for a scene");
    }
    // GYOTO's start-up is not held against it.
    std::fs::write(
        folder.path().join("one.xml"),
        include_str!("gyoto.xml").replace(">128<", ">1<"),
    )
    .expect("room for a scene");
    let gyoto = |scene: &str| {
        measure::process(5, folder.path(), "gyoto", &format!("{scene} !out.fits"))
            .map_or(f64::NAN, |cost| cost.cpu)
    };
    let bench =
        Bench { yardstick: 128.0 * 128.0 / (gyoto("gyoto.xml") - gyoto("one.xml")), folder };
    println!("GYOTO (Debian's gyoto-bin): {:.0} rays per CPU second", bench.yardstick);

    let sections: [Section; 18] = [
        ("features", |bench| crate::features::run(bench.folder.path())),
        ("search", |bench| crate::search::run(bench.folder.path())),
        ("tenfold", |bench| crate::tenfold::run(bench.folder.path())),
        ("baseline", |_| baseline::compare(Jobs::Usual)),
        ("slowest", |_| baseline::compare(Jobs::Slowest)),
        ("scenes", |_| baseline::compare(Jobs::Scenes)),
        ("tracing", tracing),
        ("stills", stills),
        ("sizes", sizes),
        ("films", films),
        ("volumes", volumes),
        ("shots", shots),
        ("polarized", polarized),
        ("preview", preview),
        ("gpu", |_| crate::gpu::run(VIEW)),
        ("python", python),
        ("browser", browser),
        ("peers", peers),
    ];
    for (name, section) in sections
        .into_iter()
        .filter(|(name, _)| names.is_empty() || names.iter().any(|wanted| wanted == name))
    {
        println!("\n{name}");
        section(&bench);
    }
}

impl Bench {
    fn program(&self, runs: usize, threads: usize, arguments: &str) -> Cost {
        let arguments = format!("{arguments} --threads {threads}");
        measure::process(runs, self.folder.path(), env!("CARGO_BIN_EXE_kerr-render"), &arguments)
            .expect("the render succeeds")
    }

    fn rate(&self, job: &str, count: f64, seconds: f64) {
        println!(
            "  {job:<44} {:7.4} million a CPU second  {:7.2} × GYOTO",
            count / seconds / 1e6,
            count / seconds / self.yardstick
        );
    }
}

fn ratio(job: &str, value: f64, unit: &str) {
    println!("  {job:<44} {value:7.2} {unit}");
}

fn scene(mut draft: Draft, settings: &str) -> Scene {
    settings.split_whitespace().for_each(|setting| draft.apply(setting).expect("a valid setting"));
    draft.check().expect("a valid scene")
}

fn built_in(name: &str, settings: &str) -> Scene {
    scene(Draft::open(name).expect("a built-in scene"), settings)
}

/// The CPU seconds to trace a ray through every pixel, the rays integrated, and their steps.
fn trace(scene: &Scene, instructions: InstructionSet) -> (f64, f64, f64) {
    let tracer = Tracer::with_instructions(&scene.optics, instructions);
    let size = scene.optics.size;
    let rows: Vec<Vec<_>> = (0..size.height)
        .map(|top| Region { left: 0, top, size: Size { height: 1, ..size } }.pixels().collect())
        .collect();
    let seconds = cpu(5, || rows.iter().for_each(|row| drop(black_box(tracer.map(row)))));
    let steps: Vec<_> =
        rows.iter().flat_map(|row| Vec::from_iter(tracer.map(row).steps())).collect();
    (seconds, steps.len() as f64, steps.iter().sum::<usize>() as f64)
}

/// The part of all lanes' steps that are a ray's own, if a vector of 16 goes on until its last ray ends.
fn lanes_in_use(scene: &Scene) -> f64 {
    let rows = (0..scene.optics.size.height).step_by(8).map(|top| Region {
        left: 0,
        top,
        size: Size { height: 1, ..scene.optics.size },
    });
    let steps = Vec::from_iter(
        Tracer::new(&scene.optics).map(&Vec::from_iter(rows.flat_map(Region::pixels))).steps(),
    );
    let paid: usize = steps.chunks(16).map(|vector| 16 * vector.iter().max().unwrap_or(&0)).sum();
    steps.iter().sum::<usize>() as f64 / paid as f64
}

fn view(settings: &str) -> Scene {
    scene(Draft::parse(VIEW).expect("a valid scene"), settings)
}

fn tracing(bench: &Bench) {
    for (index, instructions) in InstructionSet::available().into_iter().enumerate() {
        let size = if index == 0 { "" } else { "render.width=1024 render.height=1024" };
        let (seconds, rays, steps) =
            trace(&view(&format!("disk.turbulence=0 {size}")), instructions);
        bench.rate(&format!("rays of the view, {}", instructions.name()), rays, seconds);
        if index == 0 {
            let flops = steps * STEP_FLOPS / seconds;
            let peak = measure::peak_flops();
            ratio("steps a ray", steps / rays, "");
            ratio(
                "lanes in use, which refilling could raise to 100",
                100.0 * lanes_in_use(&view("disk.turbulence=0")),
                "%",
            );
            ratio(
                "their arithmetic",
                flops / 1e9,
                &format!("GFLOP/s, {:.0}% of the core's {:.0}", 100.0 * flops / peak, peak / 1e9),
            );
        }
    }
    for (job, scene) in [
        ("the same, with each crossing's delay", view("")),
        (
            "the same, in the paper's own equations",
            view("render.tracer=double-negative render.width=128 render.height=128"),
        ),
        ("rays of scenes/lens.toml, lens", built_in("lens", "")),
        ("rays of scenes/lens.toml, exact", built_in("lens", "render.tracer=kerr")),
    ] {
        bench.rate(job, scene.optics.size.area() as f64, trace(&scene, InstructionSet::best()).0);
    }
}

fn stills(bench: &Bench) {
    let bare = "--set disk.turbulence=0 --set stars.catalog=none --set film.glare=0";
    for (job, settings) in
        [("the view to a PPM, samples = 1", ""), ("the same, smooth, with no stars or glare", bare)]
    {
        bench.rate(
            job,
            2048.0 * 2048.0,
            bench
                .program(2, 1, &format!("view.toml -o a.ppm --set render.samples=1 {settings}"))
                .cpu,
        );
    }
    let [one, two] =
        [1, 2].map(|threads| bench.program(4, threads, &format!("gargantua -o {threads}.png")));
    bench.rate("gargantua to a PNG (≥ 60 ×)", HD, one.cpu);
    for (job, arguments) in [
        ("skim (≥ 25 ×)", "skim"),
        ("quasar", "quasar"),
        ("gargantua with a thin disk", "gargantua --set disk.thickness=0"),
    ] {
        bench.rate(job, HD, bench.program(3, 1, &format!("{arguments} -o a.png")).cpu);
    }
    ratio(
        "two threads against one",
        one.wall / two.wall,
        &format!("× ({:.2} s against {:.2} s)", two.wall, one.wall),
    );
    let [first, second] = [1, 2]
        .map(|threads| std::fs::read(bench.folder.path().join(format!("{threads}.png"))).ok());
    assert!(first == second, "the bytes depend on the threads");
    ratio(
        "64 × 64 against 1920 × 1080",
        bench.program(5, 2, "gargantua -o a.png --size 64x64").wall / two.wall,
        "× the time",
    );
}

fn sizes(bench: &Bench) {
    let small = bench.program(3, 2, "gargantua -o a.png");
    let large = bench.program(1, 2, "gargantua -o a.png --size 7680x4320");
    ratio("7680 × 4320 against 1920 × 1080", large.cpu / small.cpu, "× the time");
    ratio("its memory, textures and stars included", large.bytes / (16.0 * HD), "bytes a pixel");
}

fn films(bench: &Bench) {
    // A frame's cost is what four more of them add, which leaves out the start.
    let frame = |film: &str| {
        let [few, more] = ["150-151", "150-155"]
            .map(|frames| bench.program(1, 1, &format!("{film} -o f/#.png --frames {frames}")).cpu);
        (more - few) / 4.0
    };
    let sharp = frame("orbit --set animation.shutter=0");
    bench.rate("a frame of the orbit loop, sharp", HD, sharp);
    ratio(
        "that against a still of it",
        sharp / bench.program(2, 1, "orbit --set animation.shutter=0 -o a.png").cpu,
        "×",
    );
    ratio("motion blur against sharp, orbit", frame("orbit") / sharp, "×");
    for film in ["fly-by", "plunge"] {
        let [blurred, sharp] = [0.5, 0.0].map(|shutter| {
            bench
                .program(
                    1,
                    2,
                    &format!(
                        "{film} -o f/#.png --frames 60,150,240 --set animation.shutter={shutter}"
                    ),
                )
                .cpu
        });
        ratio(&format!("motion blur against sharp, {film}"), blurred / sharp, "×");
    }
    let [short, long] = [10, 100].map(|frames| {
        bench.program(1, 2, &format!("fly-by --size 160x90 -o a.gif --frames 1-{frames}")).bytes
    });
    ratio("memory of 100 frames against 10", long / short, "×");
}

fn volumes(bench: &Bench) {
    let plasma = built_in("eht-test-3", "render.width=512 render.height=512");
    let assets = Assets::load(&plasma.look).expect("no files to load");
    let seconds = cpu(3, || drop(black_box(Renderer::new(&plasma, &assets).render())));
    let (thin, rays, _) = trace(&view("disk.turbulence=0"), InstructionSet::best());
    ratio("a plasma pixel against a thin-disk ray", seconds / (512.0 * 512.0) / (thin / rays), "×");
    for name in ["gargantua", "thick-disk", "skim"] {
        let [thick, thin] = ["", "--set disk.thickness=0"].map(|setting| {
            bench.program(1, 2, &format!("{name} -o a.png --size 960x540 {setting}")).cpu
        });
        ratio(&format!("thick against thin, {name}"), thick / thin, "×");
    }
}

fn polarized(bench: &Bench) {
    let folder = bench.folder.path();
    let small = include_bytes!("../../tests/dumps/mks.h5").to_vec();
    let large = Dump::from_riaf([288, 128, 128]).bytes();
    let size = large.len() as f64;
    for (name, bytes) in [("small.h5", small), ("large.h5", large), ("empty.toml", Vec::new())] {
        std::fs::write(folder.join(name), bytes).expect("room for a dump");
    }
    let cost = |settings: &str, size: &str| {
        let settings: String =
            settings.split_whitespace().map(|setting| format!(" --set {setting}")).collect();
        bench.program(3, 1, &format!("empty.toml -o a.fits --size {size}{settings}"))
    };
    let small = "black_hole.mass=6.2e9 camera.projection=distant camera.theta=163 camera.field=30 plasma.model=snapshot \
                 plasma.file=small.h5 plasma.mass_unit=3e25 plasma.r_high=10";
    let large =
        format!("{} {} plasma.file=large.h5", dump::COMMON_SETTINGS, dump::snapshot_settings());
    let against_gyoto = |job: &str, seconds: f64| {
        ratio(job, 65536.0 / seconds / bench.yardstick, &format!("× GYOTO, {seconds:.2} s"));
        seconds
    };
    let usual = against_gyoto(
        "a snapshot of 64 × 32 × 16 cells at 256 × 256 (≥ 2 ×)",
        cost(small, "256x256").cpu,
    );
    against_gyoto(
        "the same with samples = 1",
        cost(&format!("{small} render.samples=1"), "256x256").cpu,
    );
    against_gyoto(
        "the RIAF",
        cost(&format!("{} {}", dump::COMMON_SETTINGS, dump::RIAF_SETTINGS), "256x256").cpu,
    );
    let (whole, loading) =
        (cost(&large, "256x256"), cost(&format!("{large} render.samples=1"), "1x1"));
    ratio(
        "288 × 128 × 128 cells against that snapshot, once loaded (≤ 2 ×)",
        (whole.cpu - loading.cpu) / usual,
        "×",
    );
    ratio("loading those", loading.cpu, "s");
    ratio("their memory against their file (≤ 3 ×)", whole.bytes / size, "×");
}

fn shots(bench: &Bench) {
    let cost = |arguments: &str| bench.program(3, 1, arguments);
    let planet = "--set object.1.r=42 --set object.1.theta=84 --set object.1.phi=5 --set object.1.radius=1.5 --set object.1.clouds=0.5";
    for (job, shot, with, without) in [
        ("the planet of `planet` (≤ 1.25 ×)", "planet -o a.png", "", "--set object=[]"),
        (
            "the same with a thin disk",
            "planet -o a.png --set disk.thickness=0",
            "",
            "--set object=[]",
        ),
        ("that of `descent`, blurred", "descent -o a.png --frames 100", "", "--set object=[]"),
        ("one added to frames of `orbit`", "orbit -o f/#.png --frames 1-5", planet, ""),
    ] {
        ratio(
            job,
            cost(&format!("{shot} {with}")).cpu / cost(&format!("{shot} {without}")).cpu,
            "×",
        );
    }
    for name in ["gargantua", "planet", "retrograde"] {
        let [layers, exr, png] =
            ["a.exr --layers", "a.exr", "a.png"].map(|output| cost(&format!("{name} -o {output}")));
        let others = format!(
            "× the EXR, {:.2} × the PNG and {:.1} × its memory",
            layers.cpu / png.cpu,
            layers.bytes / png.bytes
        );
        ratio(&format!("all layers of {name} (≤ 2 ×)"), layers.cpu / exr.cpu, &others);
    }
}

/// The same view in other renderers, if they are installed. Their start-up is left out, as GYOTO's is.
fn peers(bench: &Bench) {
    let folder = bench.folder.path();
    let scene = include_str!("nullgeo.toml");
    for (name, text) in [
        ("128.toml", scene),
        ("2.toml", &scene.replace("128", "2")),
        ("view.py", include_str!("aart_view.py")),
    ] {
        std::fs::write(folder.join(name), text).expect("room for a scene");
    }
    for (job, program, arguments, side) in [
        ("nullgeo-cli, to a PNG", "nullgeo", ["render 128.toml", "render 2.toml"], 128.0),
        ("aart, first crossings only", "python3", ["view.py 1024", "view.py 2"], 1024.0),
    ] {
        match arguments.map(|arguments| measure::process(2, folder, program, arguments)) {
            [Some(all), Some(start)] => bench.rate(job, side * side, all.cpu - start.cpu),
            _ => println!("  {job:<44} not installed"),
        }
    }
}

/// It is the package that `python3` has.
fn python(bench: &Bench) {
    let script = include_str!("python_calls.py");
    let output =
        Command::new("python3").args(["-c", script]).current_dir(bench.folder.path()).output();
    let Some(output) = output.ok().filter(|output| output.status.success()) else {
        return println!("  not installed: pip install ./python");
    };
    let text = String::from_utf8_lossy(&output.stdout);
    let seconds = |job: &str| {
        let figure = text.lines().find_map(|line| line.strip_prefix(job)?.trim().parse().ok());
        figure.unwrap_or(f64::NAN)
    };
    bench.rate("a million rays, 3 crossings (≥ 400 ×)", 1e6, seconds("grid"));
    bench.rate("the same at random places", 1e6, seconds("scattered"));
    bench.rate("the grid at a tolerance of 1e-10", 1e6, seconds("exact"));
    ratio(
        "a call for one ray (≤ 100)",
        1e6 * seconds("one") / seconds("grid"),
        "rays of the million",
    );
    for name in ["gargantua", "retrograde"] {
        let program = bench.program(7, 1, &format!("{name} -o a.png")).cpu;
        ratio(
            &format!("{name} to a PNG (≤ 1.05)"),
            seconds(name) / program,
            "× the program's time",
        );
    }
}

/// It is the studio's WebAssembly in Node, which has Chromium's engine.
fn browser(bench: &Bench) {
    for name in ["gargantua", "retrograde", "star-field"] {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/web/scripts/speed.js");
        let (mut draft, file) =
            (Draft::open(name).expect("a built-in scene"), bench.folder.path().join("web.toml"));
        for setting in ["render.width=960", "render.height=540"] {
            draft.apply(setting).expect("a size");
        }
        std::fs::write(&file, draft.to_text()).expect("room for a scene");
        let output = Command::new("node").arg(script).arg(file).output().ok();
        let Some(seconds) = output
            .and_then(|output| String::from_utf8(output.stdout).ok()?.trim().parse::<f64>().ok())
        else {
            return println!("  not built: npm --prefix web run build");
        };
        let program = env!("CARGO_BIN_EXE_kerr-render");
        let arguments = format!(
            "KERR_RENDER_INSTRUCTIONS=SSE4.2 {program} {name} --size 960x540 --threads 1 -o a.png"
        );
        let native = measure::process(4, bench.folder.path(), "env", &arguments)
            .map_or(f64::NAN, |cost| cost.wall);
        ratio(&format!("{name} to a PNG (≥ 0.33)"), native / seconds, "× the speed of SSE4.2");
    }
}

fn preview(bench: &Bench) {
    let scene = built_in("terminal", "render.width=200 render.height=100");
    let assets = Assets::load(&scene.look).expect("no files to load");
    let (tracing, ..) = trace(&scene, InstructionSet::best());
    for (name, depth) in [("true color", Depth::True), ("256 colors", Depth::Ansi256)] {
        let mut screen = Screen::new(
            Mode::HalfBlocks(depth),
            TerminalSize::new(Size { width: 200, height: 50 }),
            false,
        );
        let mut painter = PreviewRenderer::default();
        let mut bytes = 0;
        let later = |step: f64| format!("camera.phi={} camera.time={}", 0.2 * step, 0.6 * step);
        let mut scenes: Vec<_> =
            (0..20).map(|step| built_in("terminal", &later(step.into()))).collect();
        let seconds = cpu(20, || {
            let scene = scenes.pop().expect("a scene for each run");
            let picture = painter.render(
                &scene,
                &assets,
                screen.resolution(),
                Quality::Retraced,
                &AtomicBool::new(false),
            );
            screen.set_picture(&picture.ok().flatten().expect("a frame")).expect("a frame");
            bytes = screen.update("", "").len();
        });
        let pace =
            format!("× its rays; {:.0} frames a CPU second, {bytes} bytes a frame", 1.0 / seconds);
        ratio(&format!("a new 200 × 50 frame, {name}"), seconds / tracing, &pace);
    }
    for name in ["gargantua", "skim"] {
        let arguments = format!("{name} --preview terminal --preview-mode truecolor --threads 2");
        let program = env!("CARGO_BIN_EXE_kerr-render");
        let [few, more] = ["--steer=20", "--steer=120"].map(|mode| {
            measure::watched(mode, bench.folder.path(), program, &arguments).expect("it runs").wall
        });
        ratio(&format!("steering {name} on two threads"), 100.0 / (more - few), "frames a second");
    }
    ratio("start to first frame and exit", bench.program(5, 2, "terminal").wall, "s");
}
