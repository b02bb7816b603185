//! Helpers that the tests share: building and rendering scenes, comparing pictures, and running the program in a
//! scratch folder.
//!
//! A `settings` argument is a list of `key=value` pairs, separated by spaces, each as the program's `--set` takes it.
//! A picture is compared as a flat list of values, in row-major order.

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

/// The path of the program under test.
pub const PROGRAM: &str = env!("CARGO_BIN_EXE_kerr-render");

/// Settings under which pixels hold the linear radiance that reaches the camera, against a black sky: no automatic
/// exposure, glare or tone mapping.
pub const RAW_LIGHT: &str = "film.exposure=0 film.glare=0 film.tone_map=none sky.texture=none";

/// Settings for an opaque disk with no turbulence.
pub const SMOOTH_DISK: &str = "disk.turbulence=0 disk.opacity=1";

/// The environment variable that chooses the device, both for the program and for this suite.
pub const DEVICE_VARIABLE: &str = "KERR_RENDER_DEVICE";

/// The device that renders: the CPU, unless a test in `gpu.rs` is running the suite again on a GPU.
pub static DEVICE: LazyLock<Device> =
    LazyLock::new(|| match std::env::var(DEVICE_VARIABLE).as_deref() {
        Ok("gpu") => Device::gpu().unwrap(),
        _ => Device::default(),
    });

/// The full path of a file in the repository.
pub fn repo_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A proptest configuration with a fixed seed, so that every run tries the same cases.
pub fn seeded_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2015), failure_persistence: None, ..Config::default() }
}

/// Applies `settings` to a draft, which is a scene that has not been checked yet.
pub fn with_settings(mut draft: Draft, settings: &str) -> Draft {
    for setting in settings.split_whitespace() {
        draft.apply(setting).unwrap_or_else(|report| panic!("{report}"));
    }
    draft
}

/// The default scene with `settings`, unchecked.
pub fn draft(settings: &str) -> Draft {
    with_settings(Draft::parse("").unwrap(), settings)
}

/// The default scene with `settings`, checked.
pub fn scene(settings: &str) -> Scene {
    draft(settings).check().unwrap_or_else(|report| panic!("{report}"))
}

/// The built-in scene of this name with `settings`, checked.
pub fn built_in_scene(name: &str, settings: &str) -> Scene {
    with_settings(Draft::open(name).unwrap(), settings)
        .check()
        .unwrap_or_else(|report| panic!("{report}"))
}

/// Loads a scene's assets, and renders it on [`DEVICE`].
pub fn render_picture(scene: &Scene) -> Picture {
    Renderer::new(scene, &Assets::load(&scene.look).unwrap()).on(&DEVICE).render().unwrap()
}

/// Renders the default scene with `settings`. Returns its linear RGB, after exposure and glare but before tone mapping.
pub fn render_light(settings: &str) -> Raster<Linear> {
    render_picture(&scene(settings)).light
}

/// The animation of a scene's TOML `text`, with `settings` written into it. So a key keeps its keyframes.
pub fn animation(text: &str, settings: &str) -> Animation {
    overridden(&with_settings(Draft::parse(text).unwrap(), settings).to_text(), "")
}

/// The animation of a scene's TOML `text`, with `settings` as `--set` gives them.
pub fn overridden(text: &str, settings: &str) -> Animation {
    Animation::new(&with_settings(Draft::parse(text).unwrap(), settings))
        .unwrap_or_else(|report| panic!("{report}"))
}

pub fn built_in_animation(name: &str, settings: &str) -> Animation {
    animation(kerr_render::scene::BuiltIn::named(name).unwrap().text, settings)
}

/// Renders one frame on [`DEVICE`], with its motion blur. Frames are numbered from 1.
pub fn render_frame(animation: &Animation, frame: u32) -> Picture {
    Movie::new(animation, Assets::default())
        .on(&DEVICE)
        .frame(frame, None, Options::default())
        .unwrap()
}

/// A brute-force reference for motion blur: the mean [`absolute_luminance`] of `time_samples` unblurred renders, at
/// evenly spaced times in a frame's shutter interval.
pub fn reference_motion_blur(
    film: &Animation,
    frame: u32,
    time_samples: u32,
    region: Option<Region>,
) -> Vec<f64> {
    let [open, close] = film.shutter(frame);
    let assets = Assets::load(&film.scene_at(open).unwrap().look).unwrap();
    let pictures = (0..time_samples).map(|step| {
        let scene = film
            .scene_at(open + (close - open) * (f64::from(step) + 0.5) / f64::from(time_samples))
            .unwrap();
        let options = Options { region, ..Options::default() };
        absolute_luminance(&Renderer::new(&scene, &assets).with(options).render().unwrap())
    });
    let sums = pictures.reduce(|sums, more| sums.iter().zip(more).map(|(a, b)| a + b).collect());
    sums.unwrap().iter().map(|sum| sum / f64::from(time_samples)).collect()
}

/// A picture's luminance, on a scale that pictures share. A radio picture's pixels are fractions of its own peak
/// intensity, so they are converted to units of 10¹⁶ Jy/sr.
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

/// The greatest of some positive values divided by the least, minus 1. It is 0 if they are all equal.
pub fn relative_spread(values: &[f64]) -> f64 {
    max_of(values.iter().copied()) / -max_of(values.iter().map(|value| -value)) - 1.0
}

pub fn contains_text(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

pub fn luminance(light: &Raster<Linear>) -> Vec<f64> {
    light.values().iter().map(|pixel| pixel.luminance().into()).collect()
}

/// Traces one ray per pixel, and returns each ray's fate: what it meets first, and where.
pub fn fates_of(scene: &Scene) -> Raster<Fate> {
    fates(scene, Region::whole(scene.optics.size), InstructionSet::best()).unwrap()
}

/// The root mean square. It panics on no values, so that a test cannot pass by measuring nothing.
pub fn rms(values: impl IntoIterator<Item = f64>) -> f64 {
    let squares: Vec<f64> = values.into_iter().map(|value| value * value).collect();
    assert!(!squares.is_empty(), "nothing was measured");
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

/// Downsamples a picture by a whole factor, with a box filter. Pixels past its edges count as black.
pub fn box_downsample(values: &[f64], width: usize, factor: usize) -> Vec<f64> {
    let small_width = width.div_ceil(factor);
    let mut small = vec![0.0; small_width * (values.len() / width).div_ceil(factor)];
    for (index, value) in values.iter().enumerate() {
        small[index / width / factor * small_width + index % width / factor] +=
            value / (factor * factor) as f64;
    }
    small
}

/// Asserts that `|error| <= limit`. It also prints both, which is how `docs/checks.md` gets its figures.
#[track_caller]
pub fn assert_within(what: &str, error: f64, limit: f64) {
    println!("{what}: {error:.2e} (limit {limit:e})");
    assert!(error.abs() <= limit, "{what} is off by {error:.3e}, and the limit is {limit:.1e}");
}

/// A temporary folder that is the working directory of the programs that a test runs. Dropping it deletes it.
pub struct ScratchFolder(TempDir);

/// What a finished process has left.
pub struct ProcessOutput {
    /// The exit status, or `None` if a signal ended the process.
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

    /// Writes a file, making any folders that it needs, and returns its full path.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name).display().to_string()
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The sorted names of the entries in a subfolder.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Writes an 8-bit gray PNG whose pixels are `code(x, y)`, and returns its full path.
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

    /// A command that runs in this folder on [`DEVICE`], without the variables that describe the user's terminal.
    /// `arguments` are split at spaces.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        for name in ["NO_COLOR", "COLORTERM", "TMUX", "STY", "ZELLIJ", "TERM", "WT_SESSION"] {
            command.env_remove(name);
        }
        command.env(DEVICE_VARIABLE, if DEVICE.is_gpu() { "gpu" } else { "cpu" });
        command
    }

    /// Runs the program under test, whether it succeeds or not.
    pub fn run(&self, arguments: &str) -> ProcessOutput {
        run_command(&mut self.command(PROGRAM, arguments))
    }

    /// Runs the program under test, and asserts that it succeeds.
    #[track_caller]
    pub fn run_ok(&self, arguments: &str) -> ProcessOutput {
        self.run_tool(PROGRAM, arguments)
    }

    /// Runs any program, and asserts that it succeeds.
    #[track_caller]
    pub fn run_tool(&self, program: &str, arguments: &str) -> ProcessOutput {
        let output = run_command(&mut self.command(program, arguments));
        assert_eq!(
            output.status,
            Some(0),
            "{program} {arguments}\n{}{}",
            output.stdout,
            output.stderr
        );
        output
    }

    /// Asserts that the program rejects its input: it exits with status 2, and its message has all of `words`.
    #[track_caller]
    pub fn assert_refuses(&self, arguments: &str, words: &[&str]) {
        let ProcessOutput { status, stderr, .. } = self.run(arguments);
        assert_eq!(status, Some(2), "{arguments}\n{stderr}");
        words.iter().for_each(|word| assert!(stderr.contains(word), "no {word:?} in\n{stderr}"));
    }

    /// Reads an EXR's channels, by name.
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

/// Runs a command to its end, and captures its output.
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

/// Polls until `done` is true, as when waiting for another process. It panics after a minute, only so that a failure
/// does not hang.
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
