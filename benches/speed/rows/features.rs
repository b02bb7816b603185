//! The section `features`: each feature through each interface, small and large. The scenes are none of the built-in ones.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::AtomicBool;

use kerr_render::assets::Assets;
use kerr_render::output::{Delivery, Order, Target, Watch};
use kerr_render::preview::{PreviewRenderer, Quality};
use kerr_render::raster::Size;
use kerr_render::render::{Device, Picks};
use kerr_render::scene::{Animation, Draft};

use super::interfaces::STUDIO_SCRIPT;
use crate::bench::{Bench, Row};
use crate::measure::{self, cpu, printed_number};

const SIZES: [[usize; 2]; 2] = [[160, 90], [1280, 720]];
/// The pixels of terminals of 80 × 24 and of 200 × 50 cells.
const TERMINALS: [[usize; 2]; 2] = [[80, 48], [200, 100]];

const VIEWPOINT: &str = "black_hole.spin=0.8 camera.r=35 camera.theta=77 camera.fov=55";
const TELESCOPE: &str =
    "black_hole.spin=0.7 camera.projection=distant camera.theta=50 camera.field=40";
/// A film of three frames, of which the first is timed.
const BLUR: &str = "animation.duration=0.125 animation.shutter=0.5";

/// Each feature's name, and the settings of its scene. The row `layers` writes an EXR with all its layers.
const FEATURES: [(&str, &[&str]); 17] = [
    ("sky and stars", &[VIEWPOINT]),
    ("thin disk", &[VIEWPOINT, "disk.outer=17"]),
    ("textured disk", &[VIEWPOINT, "disk.texture=swatches sky.texture=grid"]),
    ("clouds", &[VIEWPOINT, "disk.outer=17 disk.thickness=0.025"]),
    ("jets", &[VIEWPOINT, "disk.outer=12 jet.length=40"]),
    (
        "planet",
        &[
            VIEWPOINT,
            "disk.outer=17 object.1.r=24 object.1.theta=79 object.1.phi=7 object.1.clouds=0.4",
        ],
    ),
    ("dome", &[VIEWPOINT, "disk.outer=17 camera.r=14 camera.projection=dome camera.fov=180"]),
    (
        "360",
        &[VIEWPOINT, "disk.outer=17 camera.r=14 camera.projection=equirectangular camera.fov=360"],
    ),
    (
        "inside the horizon",
        &[VIEWPOINT, "disk.outer=17 camera.r=1.3 camera.motion=free-fall camera.fov=140"],
    ),
    (
        "blurred orbit",
        &[
            VIEWPOINT,
            BLUR,
            "disk.outer=17 keyframe=[{time=0.125,ease='linear',camera={phi=3,r=34.7}}]",
        ],
    ),
    (
        "blurred clouds",
        &[
            VIEWPOINT,
            BLUR,
            "disk.outer=17 disk.thickness=0.025 keyframe=[{time=0.125,ease='linear',camera={phi=3,r=34.7}}]",
        ],
    ),
    (
        "pan over clouds",
        &[
            VIEWPOINT,
            BLUR,
            "disk.outer=17 disk.thickness=0.025 keyframe=[{time=0.125,ease='linear',camera={yaw=12}}]",
        ],
    ),
    ("plasma", &[TELESCOPE, "plasma.flattening=2 plasma.rotation=1"]),
    ("polarized flow", &[TELESCOPE, "plasma.model=riaf"]),
    ("hot spot", &[TELESCOPE, "plasma.model=hot-spot plasma.field=vertical"]),
    ("thermal disk", &[TELESCOPE, "black_hole.mass=10 disk.accretion_rate=0.2"]),
    ("layers", &[VIEWPOINT, "disk.outer=17"]),
];

pub fn rows() -> Vec<Row> {
    let row = |(name, settings): (&'static str, &'static [&str])| {
        let row_name = format!("features/{}", name.replace(' ', "-"));
        Row::new(row_name, move |bench| table_row(bench, name, &settings.join(" ")))
    };
    FEATURES.map(row).into()
}

/// One row of a Markdown table, whose columns are the command line, the library, the preview, Python and the browser.
/// Each cell has the CPU milliseconds of a small picture and of a large one.
fn table_row(bench: &Bench, name: &str, settings: &str) -> String {
    let output = if name == "layers" { "a.exr" } else { "a.png" };
    let jobs = [0, 1].map(|size| {
        let [width, height] = SIZES[size];
        // A dome master is square.
        let width = if name == "dome" { height } else { width };
        let text =
            measure::scene_text(&format!("{settings} render.width={width} render.height={height}"));
        let scene = bench.write(&format!("{height}.toml"), text.expect("a valid scene"));
        Job { bench, scene, output, terminal: TERMINALS[size] }
    });
    let interfaces = [Job::command_line, Job::library, Job::preview, Job::python, Job::browser];
    let cells = interfaces.map(|interface| match jobs.each_ref().map(interface) {
        [Some(small), Some(large)] => format!("{:.0}, {:.0}", 1e3 * small, 1e3 * large),
        _ => "–".into(),
    });
    format!("| {name} | {} |", cells.join(" | "))
}

/// A scene's first frame, to a file. Each interface's method gives the seconds that it takes, if it can do the job.
struct Job<'a> {
    bench: &'a Bench,
    scene: PathBuf,
    output: &'a str,
    /// The size in pixels of the preview's frame.
    terminal: [usize; 2],
}

impl Job<'_> {
    fn has_layers(&self) -> bool {
        self.output.ends_with(".exr")
    }

    fn open(&self) -> Option<(Animation, Assets)> {
        let film = Animation::new(&Draft::open(&self.scene).ok()?).ok()?;
        let assets = Assets::load(&film.scene_at(0.0).ok()?.look).ok()?;
        Some((film, assets))
    }

    /// A whole process, which also loads the sky.
    fn command_line(&self) -> Option<f64> {
        let layers = if self.has_layers() { "--layers" } else { "" };
        let arguments =
            format!("{} -o {} {layers}", self.scene.file_name()?.display(), self.output);
        Some(self.bench.program(2, &arguments).cpu)
    }

    fn library(&self) -> Option<f64> {
        let (film, assets) = self.open()?;
        let (output, layers) =
            (Some(self.bench.folder().join(self.output)), self.has_layers().then_some(Picks::ALL));
        let target = Target::new(
            &film,
            &film.scene_at(0.0).ok()?,
            &Order { output, layers, ..Order::default() },
        )
        .ok()?;
        let deliver = || {
            Delivery::new(&target, &film, assets.clone(), &Device::default(), String::new())
                .run(Watch::default())
        };
        Some(cpu(2, || drop(deliver().expect("it renders"))))
    }

    /// A frame while the camera is steered, at the terminal's full size.
    fn preview(&self) -> Option<f64> {
        let ((film, assets), [width, height]) =
            (self.open().filter(|_| !self.has_layers())?, self.terminal);
        let (scene, mut renderer, stop) =
            (film.scene_at(0.0).ok()?, PreviewRenderer::default(), AtomicBool::new(false));
        Some(cpu(3, || {
            drop(
                renderer
                    .render(&scene, &assets, Size { width, height }, Quality::Retraced, &stop)
                    .expect("it renders"),
            )
        }))
    }

    fn python(&self) -> Option<f64> {
        self.printed(
            Command::new("python3")
                .args(["-c", include_str!("../python_picture.py")])
                .env("OPENBLAS_NUM_THREADS", "1"),
        )
    }

    fn browser(&self) -> Option<f64> {
        (!self.has_layers()).then(|| self.printed(Command::new("node").arg(STUDIO_SCRIPT)))?
    }

    /// The number that a script prints, when it is given the scene and the output.
    fn printed(&self, script: &mut Command) -> Option<f64> {
        printed_number(script.arg(&self.scene).arg(self.output).current_dir(self.bench.folder()))
    }
}
