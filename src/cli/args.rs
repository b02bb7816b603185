//! The command line. Help and completions are made from this one definition.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::output::{FrameList, Order, is_picture};
use crate::raster::{Region, Size};
use crate::render::Picks;
use crate::shade::CREDITS;

/// The options that are about a file, and so cannot go with a preview.
const FILE_OPTIONS: [&str; 6] = ["output", "layers", "st_map", "region", "frames", "resume"];

pub const EXAMPLES: &str = "\
Examples:
  kerr-render gargantua                     a built-in scene, as a PNG
  kerr-render new gargantua > my.toml       start a scene of your own
  kerr-render my.toml --preview terminal    fly around it, live
  kerr-render ray my.toml --pixel 960,400   one ray's story
  kerr-render orbit -o loop.mp4             a film
  kerr-render my.toml -o my.exr --size 3840x2160 --set camera.theta=70";

/// Render a spinning black hole from a TOML scene.
#[derive(Debug, Parser)]
#[command(version, after_help = format!("{EXAMPLES}\n\nData:\n{}", CREDITS.join("\n")), arg_required_else_help = true)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    args_override_self = true
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub scene: Option<SceneArguments>,
    #[command(flatten)]
    pub render: RenderArguments,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List the built-in scenes, or print one to start from
    New {
        /// The scene to print. Its first line names a .kerr-render.schema.json, which is written for editors
        name: Option<String>,
    },
    /// Check a scene and its files without rendering it
    Check(SceneArguments),
    /// Tell one ray's whole story
    Ray(RayArguments),
    /// Find the profile of an emission line from the disk
    Line(TableArguments),
    /// Find a light curve, its centroid's track and its Q–U loop
    Curve(TableArguments),
    /// Find the flux and its polarization at each frequency
    Spectrum(SpectrumArguments),
    /// Write a scene's camera for Blender, Nuke or another 3D program
    Camera(CameraArguments),
    /// Write the deflection lens as a folder of shaders for Unity, Godot and WebGL
    Lens {
        /// The folder to write, which is made if need be
        #[arg(short, long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
        output: PathBuf,
    },
    /// List what can render: the CPU, and each GPU
    Devices,
    /// Print the JSON schema of scene files, for editors
    Schema,
    /// Print the manual page, for `man`
    Man,
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct SceneArguments {
    /// A scene file, or the name of a built-in scene
    #[arg(value_hint = ValueHint::FilePath)]
    pub scene: PathBuf,
    /// The picture's size in pixels, such as 3840x2160
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<[u32; 2]>,
    /// Change one key of the scene; the value is TOML, or else a bare string
    #[arg(long, value_name = "TABLE.KEY=VALUE")]
    pub set: Vec<String>,
}

#[derive(Debug, Args)]
pub struct RenderArguments {
    /// The file to write: .png, .jpg, .ppm, .exr, .fits, .svg, .mp4, .mov, .gif, or name.####.png
    /// for numbered frames [default: a new PNG]
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath, allow_hyphen_values = true)]
    pub output: Option<PathBuf>,
    /// Show the scene live in the terminal; press ? there for the keys
    #[arg(long, value_name = "WHERE", conflicts_with_all = FILE_OPTIONS, ignore_case = true)]
    #[arg(num_args = 0..=1, default_missing_value = "terminal", hide_possible_values = true)]
    pub preview: Option<Preview>,
    /// How the preview draws [default: the best that the terminal declares]
    #[arg(long, value_name = "MODE", conflicts_with_all = FILE_OPTIONS, ignore_case = true)]
    pub preview_mode: Option<PreviewMode>,
    /// Add layers to an EXR: all, or a list of alpha, disk, sky, stars, objects, glare, sky-matte,
    /// object-matte, motion and rays
    #[arg(long, value_name = "LIST", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub layers: Option<Picks>,
    /// Write an ST-map to an EXR file, and no picture
    #[arg(long, conflicts_with = "layers")]
    pub st_map: bool,
    /// Render a crop: its left, its top and its size
    #[arg(long, value_name = "X,Y,WxH", value_parser = parse_region)]
    pub region: Option<Region>,
    /// Which frames of the film to render, such as 1-3,5,7-20:2
    #[arg(long, value_name = "LIST", value_parser = FrameList::parse)]
    pub frames: Option<FrameList>,
    /// Skip the frames that are already finished from the same scene
    #[arg(long, requires = "output")]
    pub resume: bool,
    /// What renders: cpu, gpu, or auto, which takes a GPU where that pays
    #[arg(
        long,
        value_name = "DEVICE",
        env = "KERR_RENDER_DEVICE",
        default_value = "auto",
        hide_possible_values = true,
        ignore_case = true
    )]
    pub device: DeviceChoice,

    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Print nothing but errors and warnings
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum DeviceChoice {
    #[value(alias = "")]
    Auto,
    Cpu,
    Gpu,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Preview {
    Terminal,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum PreviewMode {
    Truecolor,
    #[value(name = "256")]
    Ansi256,
    Spaces,
    Ascii,
    Kitty,
    Sixel,
}

#[derive(Debug, Args)]
pub struct RayArguments {
    #[command(flatten)]
    pub scene: SceneArguments,
    /// The ray through this pixel, counted from 0 at the top left [default: the exact center]
    #[arg(long, value_name = "COL,ROW", value_parser = parse_pair, allow_hyphen_values = true)]
    pub pixel: Option<[f64; 2]>,
    /// The ray from these angles on the camera's local sky, in degrees; 90,180 is straight in
    #[arg(long, value_name = "THETA,PHI", value_parser = parse_pair, allow_hyphen_values = true, conflicts_with = "pixel")]
    pub local_sky: Option<[f64; 2]>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Draw its path from above and from the side, as an SVG file
    #[arg(long, value_name = "OUT.svg", value_hint = ValueHint::FilePath)]
    pub plot: Option<PathBuf>,
    /// Draw a fan of this many rays, along the ray's row and its column
    #[arg(long, value_name = "N", requires = "plot", value_parser = clap::value_parser!(u16).range(2..=500))]
    pub fan: Option<u16>,
}

#[derive(Debug, Args)]
pub struct TableArguments {
    #[command(flatten)]
    pub scene: SceneArguments,
    /// The file to write: .csv or .svg [default: a table on standard output]
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Print nothing but errors and warnings
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Debug, Args)]
pub struct SpectrumArguments {
    #[command(flatten)]
    pub table: TableArguments,
    /// The first frequency, in hertz [default: a hundredth of the scene's]
    #[arg(long, value_name = "HZ", value_parser = parse_frequency)]
    pub from: Option<f64>,
    /// The last [default: a hundred times the scene's]
    #[arg(long, value_name = "HZ", value_parser = parse_frequency)]
    pub to: Option<f64>,
    /// How many there are, in equal ratios
    #[arg(long, value_name = "N", default_value_t = 41, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    pub points: u16,
}

#[derive(Debug, Args)]
pub struct CameraArguments {
    #[command(flatten)]
    pub scene: SceneArguments,
    /// The file to write: .gltf, .glb or .chan
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    pub output: PathBuf,
    /// Print nothing but errors and warnings
    #[arg(short, long)]
    pub quiet: bool,
}

impl Arguments {
    /// The program's arguments. `lens` is both a command and a built-in scene, and is the command only
    /// where that is asked for its help or given a folder.
    pub fn from_words(mut words: Vec<OsString>) -> Self {
        // `--layers` may stand before the scene too, so what follows it is its list only if it looks like one.
        let is_list =
            |word: &str| word.parse::<Picks>().is_ok() || word.contains(',') && !word.contains('.');
        if let Some(at) = words
            .windows(2)
            .position(|pair| pair[0] == "--layers" && pair[1].to_str().is_some_and(is_list))
        {
            let list = words.remove(at + 1);
            words[at].extend(["=".into(), list]);
        }
        let is_scene = words.get(1).is_some_and(|word| word == "lens")
            && match Self::try_parse_from(&words) {
                Ok(Self { command: Some(Command::Lens { output }), .. }) => is_picture(&output),
                Ok(_) => false,
                Err(error) => error.use_stderr(),
            };
        if is_scene {
            let scene = words.remove(1);
            words.extend(["--".into(), scene]);
        }
        Self::parse_from(words)
    }
}

impl RenderArguments {
    pub fn order(&self) -> Order {
        let Self { layers, st_map, region, resume, .. } = *self;
        Order {
            output: self.output.clone(),
            layers,
            st_map,
            region,
            frames: self.frames.clone(),
            resume,
        }
    }

    /// Whether any option is about a file.
    pub fn wants_file(&self) -> bool {
        self.output.is_some()
            || self.layers.is_some()
            || self.st_map
            || self.region.is_some()
            || self.frames.is_some()
            || self.resume
    }
}

fn parse_frequency(text: &str) -> Result<f64, &'static str> {
    let hertz = text.trim().parse().ok().filter(|hertz| (1.0..=1e24).contains(hertz));
    hertz.ok_or("write a number of hertz from 1 to 1e24, such as 230e9")
}

fn parse_region(text: &str) -> Result<Region, &'static str> {
    let parsed = text.split_once(',').and_then(|(left, rest)| {
        let (top, sides) = rest.split_once(',')?;
        let [left, top] = [left, top].map(|at| at.trim().parse::<u16>().ok().map(usize::from));
        let [width, height] = parse_size(sides).ok()?.map(|side| side as usize);
        Some(Region { left: left?, top: top?, size: Size { width, height } })
    });
    parsed.ok_or("write the left, the top and the size in pixels, such as 100,50,640x360")
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(w, h)| Some([w.trim().parse().ok()?, h.trim().parse().ok()?]));
    sides.ok_or("write a width and a height in pixels, such as 1920x1080")
}

fn parse_pair(text: &str) -> Result<[f64; 2], &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|value: &f64| value.is_finite());
    let pair =
        text.split_once(',').and_then(|(first, second)| Some([number(first)?, number(second)?]));
    pair.ok_or("write two numbers with a comma between them, such as 90,180")
}
