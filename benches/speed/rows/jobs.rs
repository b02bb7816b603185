//! The sections `scenes`, `jobs` and `ratios`: whole processes of the program, from a scene to a file.

use std::hint::black_box;

use kerr_render::assets::Assets;
use kerr_render::render::Renderer;
use kerr_render::scene::BUILT_IN;

use super::{VIEW, tracing};
use crate::bench::{Bench, Row};
use crate::measure::{built_in, cpu};

/// Jobs other than a still of a built-in scene: each one's name, its number of runs, and its arguments.
const JOBS: [(&str, usize, &str); 14] = [
    ("gargantua-4k", 2, "gargantua --size 3840x2160 -o a.png"),
    ("gargantua-64", 5, "gargantua --size 64x64 -o a.png"),
    ("gargantua-thin", 3, "gargantua --set disk.thickness=0 -o a.png"),
    ("gargantua-layers", 3, "gargantua --layers -o a.exr"),
    ("fly-by-60", 3, "fly-by --frames 60 -o a.png"),
    ("fly-by-150", 3, "fly-by --frames 150 -o a.png"),
    ("fly-by-240", 3, "fly-by --frames 240 -o a.png"),
    ("plunge-350", 3, "plunge --frames 350 -o a.png"),
    ("orbit-gif", 1, "orbit -o a.gif --size 400x224 --set animation.fps=12"),
    ("wide-thick-disk", 1, "thick.toml --size 960x540 -o a.png"),
    ("wide-plasma", 1, "plasma.toml --size 960x540 -o a.png"),
    ("pan-over-thick-disk", 1, "pan.toml --frames 6 --size 960x540 -o a.png"),
    ("view", 3, "view.toml -o a.ppm --set render.samples=1"),
    (
        "bare-view",
        3,
        "view.toml -o a.ppm --set render.samples=1 --set disk.turbulence=0 --set stars.catalog=none \
         --set film.glare=0",
    ),
];

/// The scene files that [`JOBS`] name.
const SCENE_FILES: [(&str, &str); 4] = [
    ("view.toml", VIEW),
    ("thick.toml", "disk = { thickness = 0.1, outer = 100 }"),
    ("plasma.toml", "camera.projection = 'distant'\nplasma.radius = 1000"),
    (
        "pan.toml",
        "disk.thickness = 0.1\ncamera.yaw = -20\nanimation = { duration = 0.5, shutter = 0.5 }\n\
         keyframe = [{ time = 0.5, camera.yaw = 20 }]",
    ),
];

const NO_OBJECTS: &str = "--set object=[]";
const A_PLANET: &str = "--set object.1.r=42 --set object.1.theta=84 --set object.1.phi=5 \
                        --set object.1.radius=1.5 --set object.1.clouds=0.5";
const THIN: &str = "--set disk.thickness=0";
const BLURRED: &str = "--set animation.shutter=0.5";
const SHARP: &str = "--set animation.shutter=0";

/// What one feature costs: each row's name, a job, and the arguments that it has with the feature and without it.
const RATIOS: [(&str, &str, &str, &str); 15] = [
    ("8k", "gargantua -o a.png", "--size 7680x4320", ""),
    ("thick-gargantua", "gargantua -o a.png --size 960x540", "", THIN),
    ("thick-skim", "skim -o a.png --size 960x540", "", THIN),
    ("thick-thick-disk", "thick-disk -o a.png --size 960x540", "", THIN),
    ("blur-orbit", "orbit -o f/#.png --frames 150-155", "", SHARP),
    ("blur-fly-by", "fly-by -o f/#.png --frames 60,150,240", BLURRED, SHARP),
    ("blur-plunge", "plunge -o f/#.png --frames 60,150,240", BLURRED, SHARP),
    ("100-frames", "fly-by --size 160x90 -o a.gif", "--frames 1-100", "--frames 1-10"),
    ("planet", "planet -o a.png", "", NO_OBJECTS),
    ("planet-thin", "planet -o a.png --set disk.thickness=0", "", NO_OBJECTS),
    ("planet-descent", "descent -o a.png --frames 100", "", NO_OBJECTS),
    ("planet-orbit", "orbit -o f/#.png --frames 1-5", A_PLANET, ""),
    ("layers-gargantua", "gargantua -o a.exr", "--layers", ""),
    ("layers-planet", "planet -o a.exr", "--layers", ""),
    ("layers-retrograde", "retrograde -o a.exr", "--layers", ""),
];

pub fn rows() -> Vec<Row> {
    let scenes = BUILT_IN.iter().map(|scene| {
        Row::new(format!("scenes/{}", scene.name), |bench| {
            let cost = bench.program(3, &format!("{} -o a.png", scene.name));
            let (width, height) =
                image::image_dimensions(bench.folder().join("a.png")).expect("a PNG");
            format!("{cost}; pixels: {}", bench.rate(f64::from(width * height), cost.cpu))
        })
    });
    let jobs = JOBS.map(|(name, runs, arguments)| {
        Row::new(format!("jobs/{name}"), move |bench| {
            SCENE_FILES.iter().for_each(|(name, text)| drop(bench.write(name, text)));
            bench.program(runs, arguments).to_string()
        })
    });
    let ratios = RATIOS.map(|(name, job, with, without)| {
        Row::new(format!("ratios/{name}"), move |bench| {
            let [with, without] =
                [with, without].map(|more| bench.program(2, &format!("{job} {more}")));
            let (time, memory) = (with.cpu / without.cpu, with.bytes / without.bytes);
            format!("{time:.2} × the time and {memory:.2} × the memory ({with})")
        })
    });
    let others = [
        Row::new("ratios/two-threads", two_threads),
        Row::new("ratios/cached-frame", cached_frame),
        Row::new("ratios/plasma-pixel", |_| plasma_pixel()),
    ];
    scenes.chain(jobs).chain(ratios).chain(others).collect()
}

fn two_threads(bench: &Bench) -> String {
    let [(one, first), (two, second)] = [1, 2].map(|threads| {
        let wall = bench.program_on(threads, 4, "gargantua -o a.png").wall;
        (wall, std::fs::read(bench.folder().join("a.png")).expect("a picture"))
    });
    assert!(first == second, "the bytes depend on the threads");
    format!("{:.2} × as fast as one ({two:.2} s against {one:.2} s)", one / two)
}

/// A sharp frame of `orbit`, which reuses the first frame's rays. Its cost is what four more of them add.
fn cached_frame(bench: &Bench) -> String {
    let [few, more] = ["150-151", "150-155"]
        .map(|frames| bench.program(1, &format!("orbit {SHARP} -o f/#.png --frames {frames}")).cpu);
    let (frame, still) =
        ((more - few) / 4.0, bench.program(2, &format!("orbit {SHARP} -o a.png")).cpu);
    format!("{:.2} × a still's time ({frame:.3} s)", frame / still)
}

/// A pixel of a plasma against a bare ray of the benchmark view.
fn plasma_pixel() -> String {
    let plasma = built_in("eht-test-3", "render.width=512 render.height=512");
    let assets = Assets::load(&plasma.look).expect("no files to load");
    let seconds = cpu(3, || drop(black_box(Renderer::new(&plasma, &assets).render())));
    format!("{:.1} × a ray's time", seconds / (512.0 * 512.0) / tracing::seconds_per_ray())
}
