//! Each feature through each interface, small and large. The scenes are none of the built-in ones.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;

use kerr_render::assets::Assets;
use kerr_render::output::{Delivery, Order, Target, Watch};
use kerr_render::preview::{PreviewRenderer, Quality};
use kerr_render::raster::Size;
use kerr_render::render::{Device, Picks};
use kerr_render::scene::{Animation, Draft};

use crate::measure::{self, cpu};

const SIZES: [[usize; 2]; 2] = [[160, 90], [1280, 720]];
/// The pixels of terminals of 80 × 24 and of 200 × 50 cells.
const TERMINALS: [[usize; 2]; 2] = [[80, 48], [200, 100]];

const PLACE: &str = "black_hole.spin=0.8 camera.r=35 camera.theta=77 camera.fov=55";
const TELESCOPE: &str =
    "black_hole.spin=0.7 camera.projection=distant camera.theta=50 camera.field=40";
/// A film of three frames, of which the first is timed.
const BLUR: &str = "animation.duration=0.125 animation.shutter=0.5";

/// Each feature's name, and the settings of its scene. One that is named for layers goes to an EXR that has them.
const FEATURES: [(&str, &[&str]); 17] = [
    ("sky and stars", &[PLACE]),
    ("thin disk", &[PLACE, "disk.outer=17"]),
    ("textured disk", &[PLACE, "disk.texture=swatches sky.texture=grid"]),
    ("clouds", &[PLACE, "disk.outer=17 disk.thickness=0.025"]),
    ("jets", &[PLACE, "disk.outer=12 jet.length=40"]),
    (
        "planet",
        &[
            PLACE,
            "disk.outer=17 object.1.r=24 object.1.theta=79 object.1.phi=7 object.1.clouds=0.4",
        ],
    ),
    ("dome", &[PLACE, "disk.outer=17 camera.r=14 camera.projection=dome camera.fov=180"]),
    (
        "360°",
        &[PLACE, "disk.outer=17 camera.r=14 camera.projection=equirectangular camera.fov=360"],
    ),
    (
        "inside the horizon",
        &[PLACE, "disk.outer=17 camera.r=1.3 camera.motion=free-fall camera.fov=140"],
    ),
    (
        "blurred orbit",
        &[PLACE, BLUR, "disk.outer=17 keyframe=[{time=0.125,ease='linear',camera={phi=3,r=34.7}}]"],
    ),
    (
        "blurred clouds",
        &[
            PLACE,
            BLUR,
            "disk.outer=17 disk.thickness=0.025 keyframe=[{time=0.125,ease='linear',camera={phi=3,r=34.7}}]",
        ],
    ),
    (
        "pan over clouds",
        &[
            PLACE,
            BLUR,
            "disk.outer=17 disk.thickness=0.025 keyframe=[{time=0.125,ease='linear',camera={yaw=12}}]",
        ],
    ),
    ("plasma", &[TELESCOPE, "plasma.flattening=2 plasma.rotation=1"]),
    ("polarized flow", &[TELESCOPE, "plasma.model=riaf"]),
    ("hot spot", &[TELESCOPE, "plasma.model=hot-spot plasma.field=vertical"]),
    ("thermal disk", &[TELESCOPE, "black_hole.mass=10 disk.accretion_rate=0.2"]),
    ("layers", &[PLACE, "disk.outer=17"]),
];

/// Prints a table in Markdown. Each cell has the CPU milliseconds of a small picture and of a large one.
pub fn run(folder: &Path) {
    println!(
        "| feature | command line | library | preview | Python | browser |\n| --- | --- | --- | --- | --- | --- |"
    );
    for (name, settings) in FEATURES {
        let scenes = SIZES.map(|[width, height]| {
            // A dome master is square.
            let width = if name == "dome" { height } else { width };
            let text = measure::scene_text(&format!(
                "{} render.width={width} render.height={height}",
                settings.join(" ")
            ));
            let file = folder.join(format!("{height}.toml"));
            std::fs::write(&file, text.expect("a valid scene")).expect("room for a scene");
            file
        });
        let output = if name == "layers" { "a.exr" } else { "a.png" };
        let jobs = [0, 1].map(|size| Job {
            folder,
            scene: &scenes[size],
            output,
            terminal: TERMINALS[size],
        });
        let cells = [Job::command_line, Job::library, Job::preview, Job::python, Job::browser].map(
            |interface| match jobs.each_ref().map(interface) {
                [Some(small), Some(large)] => format!("{:.0}, {:.0}", 1e3 * small, 1e3 * large),
                _ => "–".into(),
            },
        );
        println!("| {name} | {} |", cells.join(" | "));
    }
}

/// A scene's first frame, to a file. Each interface gives the seconds that it takes, if it can do that.
struct Job<'a> {
    folder: &'a Path,
    scene: &'a Path,
    output: &'a str,
    terminal: [usize; 2],
}

impl Job<'_> {
    fn has_layers(&self) -> bool {
        self.output.ends_with(".exr")
    }

    fn open(&self) -> Option<(Animation, Assets)> {
        let film = Animation::new(&Draft::open(self.scene).ok()?).ok()?;
        let assets = Assets::load(&film.scene_at(0.0).ok()?.look).ok()?;
        Some((film, assets))
    }

    /// A whole process, which also loads the sky.
    fn command_line(&self) -> Option<f64> {
        let layers = if self.has_layers() { "--layers" } else { "" };
        let arguments =
            format!("{} -o {} {layers}", self.scene.file_name()?.display(), self.output);
        Some(measure::program(2, self.folder, &arguments)?.cpu)
    }

    fn library(&self) -> Option<f64> {
        let (film, assets) = self.open()?;
        let (output, layers) =
            (Some(self.folder.join(self.output)), self.has_layers().then_some(Picks::ALL));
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
        let (scene, mut painter, stop) =
            (film.scene_at(0.0).ok()?, PreviewRenderer::default(), AtomicBool::new(false));
        Some(cpu(3, || {
            drop(
                painter
                    .render(&scene, &assets, Size { width, height }, Quality::Retraced, &stop)
                    .expect("it renders"),
            )
        }))
    }

    fn python(&self) -> Option<f64> {
        self.printed(
            Command::new("python3")
                .args(["-c", include_str!("python_picture.py")])
                .env("OPENBLAS_NUM_THREADS", "1"),
        )
    }

    fn browser(&self) -> Option<f64> {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/web/scripts/speed.js");
        (!self.has_layers()).then(|| self.printed(Command::new("node").arg(script)))?
    }

    /// The number that a script prints, when it is given the scene and the output.
    fn printed(&self, script: &mut Command) -> Option<f64> {
        let output =
            script.arg(self.scene).arg(self.output).current_dir(self.folder).output().ok()?;
        String::from_utf8(output.stdout).ok()?.trim().parse().ok()
    }
}
