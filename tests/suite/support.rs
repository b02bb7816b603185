//! What the tests share: scenes from a few settings, and the program in a scratch folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use kerr_render::InstructionSet;
use kerr_render::color::Linear;
use kerr_render::raster::{Raster, Region, Size};
use kerr_render::render::fates;
use kerr_render::render::{Device, Movie, Options, Picture, Renderer};
use kerr_render::scene::{Animation, Draft, Scene};
use kerr_render::shade::Assets;
use kerr_render::trace::Fate;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_kerr-render");

/// Light as it arrives, on an empty sky.
pub const RAW_LIGHT: &str = "film.exposure=0 film.glare=0 film.tone_map=none sky.texture=none";

/// A disk of gas with no turbulence.
pub const SMOOTH_DISK: &str = "disk.turbulence=0 disk.opacity=1";

pub const DEVICE_VARIABLE: &str = "KERR_RENDER_DEVICE";

/// What pictures are made on: the CPU, unless the suite is being run again for a GPU.
pub static DEVICE: LazyLock<Device> =
    LazyLock::new(|| match std::env::var(DEVICE_VARIABLE).as_deref() {
        Ok("gpu") => Device::gpu().unwrap(),
        _ => Device::default(),
    });

pub fn repo_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn seeded_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2015), failure_persistence: None, ..Config::default() }
}

/// A draft with `--set` settings, which are separated by spaces.
pub fn with_settings(mut draft: Draft, settings: &str) -> Draft {
    for setting in settings.split_whitespace() {
        draft.apply(setting).unwrap_or_else(|report| panic!("{report}"));
    }
    draft
}

pub fn draft(settings: &str) -> Draft {
    with_settings(Draft::parse("").unwrap(), settings)
}

pub fn scene(settings: &str) -> Scene {
    draft(settings).check().unwrap_or_else(|report| panic!("{report}"))
}

/// A built-in scene, with some changes.
pub fn built_in_scene(name: &str, settings: &str) -> Scene {
    with_settings(Draft::open(name).unwrap(), settings)
        .check()
        .unwrap_or_else(|report| panic!("{report}"))
}

pub fn render_picture(scene: &Scene) -> Picture {
    Renderer::new(scene, &Assets::load(&scene.look).unwrap()).on(&DEVICE).render().unwrap()
}

pub fn render_light(settings: &str) -> Raster<Linear> {
    render_picture(&scene(settings)).light
}

pub fn animation(text: &str, settings: &str) -> Animation {
    Animation::new(&with_settings(Draft::parse(text).unwrap(), settings))
        .unwrap_or_else(|report| panic!("{report}"))
}

pub fn built_in_animation(name: &str, settings: &str) -> Animation {
    animation(kerr_render::scene::BuiltIn::named(name).unwrap().text, settings)
}

pub fn render_frame(animation: &Animation, frame: u32) -> Picture {
    Movie::new(animation, Assets::default())
        .on(&DEVICE)
        .frame(frame, None, Options::default())
        .unwrap()
}

/// The luminance in a region of a frame, as the mean of sharp pictures at even moments.
pub fn reference_motion_blur(
    film: &Animation,
    frame: u32,
    moments: u32,
    region: Option<Region>,
) -> Vec<f64> {
    let [open, close] = film.shutter(frame);
    let assets = Assets::load(&film.scene_at(open).unwrap().look).unwrap();
    let pictures = (0..moments).map(|step| {
        let scene = film
            .scene_at(open + (close - open) * (f64::from(step) + 0.5) / f64::from(moments))
            .unwrap();
        let options = Options { region, ..Options::default() };
        absolute_luminance(&Renderer::new(&scene, &assets).with(options).render().unwrap())
    });
    let sums = pictures.reduce(|sums, more| sums.iter().zip(more).map(|(a, b)| a + b).collect());
    sums.unwrap().iter().map(|sum| sum / f64::from(moments)).collect()
}

/// A picture's luminance, which for a plasma is in 10¹⁶ Jy/sr and not in parts of its peak.
pub fn absolute_luminance(picture: &Picture) -> Vec<f64> {
    let unit = picture.peak.map_or(1.0, |peak| peak / 1e16);
    luminance(&picture.light).iter().map(|light| light * unit).collect()
}

pub fn region(left: usize, top: usize, width: usize, height: usize) -> Region {
    Region { left, top, size: Size { width, height } }
}

pub fn max_of(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().max_by(f64::total_cmp).unwrap()
}

/// The greatest of some values over the least, less 1.
pub fn relative_spread(values: &[f64]) -> f64 {
    max_of(values.iter().copied()) / -max_of(values.iter().map(|value| -value)) - 1.0
}

pub fn contains_text(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

pub fn luminance(light: &Raster<Linear>) -> Vec<f64> {
    light.values().iter().map(|pixel| pixel.luminance().into()).collect()
}

pub fn fates_of(scene: &Scene) -> Raster<Fate> {
    fates(scene, Region::whole(scene.optics.size), InstructionSet::best()).unwrap()
}

pub fn rms(values: impl IntoIterator<Item = f64>) -> f64 {
    let squares: Vec<f64> = values.into_iter().map(|value| value * value).collect();
    assert!(!squares.is_empty(), "nothing was measured");
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

/// The RMS difference of two pictures, over the second's brightest value.
pub fn rms_difference(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    rms(a.iter().zip(b).map(|(a, b)| a - b)) / b.iter().copied().fold(0.0, f64::max)
}

/// Shrinks a picture by a whole factor, with a box filter.
pub fn box_downsample(values: &[f64], width: usize, factor: usize) -> Vec<f64> {
    let mut small = vec![0.0; values.len() / factor / factor];
    for (index, value) in values.iter().enumerate() {
        small[index / width / factor * (width / factor) + index % width / factor] +=
            value / (factor * factor) as f64;
    }
    small
}

/// Checks a measured figure, and prints it for `docs/checks.md`.
#[track_caller]
pub fn assert_within(what: &str, error: f64, limit: f64) {
    println!("{what}: {error:.2e} (limit {limit:e})");
    assert!(error.abs() <= limit, "{what} is off by {error:.3e}, and the limit is {limit:.1e}");
}

/// A scratch folder, in which the program runs.
pub struct ScratchFolder(TempDir);

pub struct ProcessOutput {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl ScratchFolder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name).display().to_string()
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Saves a gray PNG, and returns its path.
    pub fn write_gray_png(
        &self,
        name: &str,
        width: u32,
        height: u32,
        code: impl Fn(u32, u32) -> u8,
    ) -> String {
        image::GrayImage::from_fn(width, height, |x, y| [code(x, y)].into())
            .save(self.path(name))
            .unwrap();
        self.path(name).display().to_string()
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        for name in ["NO_COLOR", "COLORTERM", "TMUX", "STY", "ZELLIJ", "TERM", "WT_SESSION"] {
            command.env_remove(name);
        }
        command.env(DEVICE_VARIABLE, if DEVICE.is_gpu() { "gpu" } else { "cpu" });
        command
    }

    pub fn run(&self, arguments: &str) -> ProcessOutput {
        run_command(&mut self.command(PROGRAM, arguments))
    }

    #[track_caller]
    pub fn run_ok(&self, arguments: &str) -> ProcessOutput {
        self.run_tool(PROGRAM, arguments)
    }

    #[track_caller]
    pub fn run_tool(&self, program: &str, arguments: &str) -> ProcessOutput {
        let outcome = run_command(&mut self.command(program, arguments));
        assert_eq!(
            outcome.status,
            Some(0),
            "{program} {arguments}\n{}{}",
            outcome.stdout,
            outcome.stderr
        );
        outcome
    }

    /// Checks that the program refuses, with status 2 and all of these words.
    #[track_caller]
    pub fn assert_refuses(&self, arguments: &str, words: &[&str]) {
        let ProcessOutput { status, stderr, .. } = self.run(arguments);
        assert_eq!(status, Some(2), "{arguments}\n{stderr}");
        words.iter().for_each(|word| assert!(stderr.contains(word), "no {word:?} in\n{stderr}"));
    }

    pub fn read_exr(&self, name: &str) -> HashMap<String, Vec<f64>> {
        let image = exr::prelude::read_first_flat_layer_from_file(self.path(name)).unwrap();
        let channels = image.layer_data.channel_data.list.iter();
        channels
            .map(|channel| {
                (
                    channel.name.to_string(),
                    channel.sample_data.values_as_f32().map(f64::from).collect(),
                )
            })
            .collect()
    }
}

pub fn run_command(command: &mut Command) -> ProcessOutput {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    ProcessOutput {
        status: output.status.code(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

/// Waits for something that another process does. The limit only keeps a failure from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if done() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("gave up waiting for {what}");
}
