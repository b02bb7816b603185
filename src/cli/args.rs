//! The command line, as `clap` parses it. `--help`, the manual page and the shell completions are all made from it.
//!
//! A doc comment on a command or an argument is its help text. So the types here, and the values of their enumerations,
//! have plain comments.
//!
//! A scene's *keys* are the settings of its TOML file, such as `camera.theta`. A *layer* is an AOV in an EXR file, and
//! [`Picks`] is a set of them. An *ST-map* is an image of where on the sky's panorama each pixel's ray ends. `CREDITS`
//! name the sources of the data that is compiled into the program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::{ContextKind, ErrorKind};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, ValueHint};

use crate::output::{FrameList, Order, is_picture};
use crate::raster::{Region, Size};
use crate::render::Picks;
use crate::scene::{BuiltIn, printable};
use crate::shade::CREDITS;

/// The options that only apply to an output file, and so conflict with a preview.
const FILE_OPTIONS: [&str; 6] = ["output", "layers", "st_map", "region", "frames", "resume"];

/// The examples at the end of `--help` and in the manual page.
pub const EXAMPLES: &str = "\
Examples:
  kerr-render gargantua                     render a built-in scene to a PNG
  kerr-render new gargantua > my.toml       start a scene of your own
  kerr-render my.toml --preview terminal    fly around it, live
  kerr-render ray my.toml --pixel 960,400   trace and describe one ray
  kerr-render orbit -o loop.mp4             render an animation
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
        /// The scene to print. A JSON schema for editors, .kerr-render.schema.json, is also written
        name: Option<String>,
    },
    /// Check a scene and its files without rendering it
    Check(SceneArguments),
    /// Trace one ray, and print its constants, hits and fate
    Ray(RayArguments),
    /// Compute the profile of an emission line from the disk
    Line(TableArguments),
    /// Compute a light curve, with its centroid track and Q–U loop
    Curve(TableArguments),
    /// Compute the flux and polarization over a range of frequencies
    Spectrum(SpectrumArguments),
    /// Export a scene's camera for Blender, Nuke or another 3D program
    Camera(CameraArguments),
    /// Write the deflection lens as a folder of shaders for Unity, Godot and WebGL
    Lens {
        /// The folder to write, which is created if it does not exist
        #[arg(short, long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
        output: PathBuf,
    },
    /// List the devices that can render: the CPU, and each GPU
    Devices,
    /// Print the JSON schema of scene files, for editors
    Schema,
    /// Print the manual page, for `man`
    Man,
    /// Print completions for a shell
    Completions {
        /// The shell to print completions for
        shell: clap_complete::Shell,
    },
}

// Names a scene and overrides its keys. Every command that reads a scene has these.
#[derive(Debug, Args)]
pub struct SceneArguments {
    /// A scene file, or the name of a built-in scene
    #[arg(value_hint = ValueHint::FilePath)]
    pub scene: PathBuf,
    /// The image size in pixels, such as 3840x2160
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<[u32; 2]>,
    /// Override a scene key and its keyframes, with TOML or a bare string
    #[arg(long, value_name = "TABLE.KEY=VALUE")]
    pub set: Vec<String>,
}

// The options of the default command, which renders or previews a scene.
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
    /// How the preview draws [default: the best that the terminal supports]
    #[arg(long, value_name = "MODE", conflicts_with_all = FILE_OPTIONS, ignore_case = true)]
    pub preview_mode: Option<PreviewMode>,
    /// Add layers to an EXR: all, or a list of alpha, disk, sky, stars, objects, glare, sky-matte,
    /// object-matte, motion and rays
    #[arg(long, value_name = "LIST", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub layers: Option<Picks>,
    /// Write an ST-map to an EXR file, instead of a picture
    #[arg(long, conflicts_with = "layers")]
    pub st_map: bool,
    /// Render only a crop: its left, top and size in pixels
    #[arg(long, value_name = "X,Y,WxH", value_parser = parse_region)]
    pub region: Option<Region>,
    /// Which frames to render, such as 1-3,5,7-20:2 (:2 is the step)
    #[arg(long, value_name = "LIST", value_parser = FrameList::parse)]
    pub frames: Option<FrameList>,
    /// Skip the frames that are already rendered from the same scene
    #[arg(long, requires = "output")]
    pub resume: bool,
    /// Where to render: cpu, gpu, or auto, which uses a GPU if it is faster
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
    // An empty `KERR_RENDER_DEVICE` means the same as none.
    #[value(alias = "")]
    Auto,
    Cpu,
    Gpu,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Preview {
    Terminal,
}

// How the preview draws: colored half blocks (with 24-bit or 256 colors), colored spaces, ASCII characters, or pixels
// by the kitty or sixel graphics protocol.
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
    /// Trace the ray through this pixel, counted from 0 at the top left [default: the exact center]
    #[arg(long, value_name = "COL,ROW", value_parser = parse_pair, allow_hyphen_values = true)]
    pub pixel: Option<[f64; 2]>,
    /// Trace the ray from these angles on the camera's local sky, in degrees; 90,180 is radially inward
    #[arg(long, value_name = "THETA,PHI", value_parser = parse_pair, allow_hyphen_values = true, conflicts_with = "pixel")]
    pub local_sky: Option<[f64; 2]>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// Plot the ray's path from above and from the side, as an SVG file
    #[arg(long, value_name = "OUT.svg", value_hint = ValueHint::FilePath)]
    pub plot: Option<PathBuf>,
    /// Plot a fan of this many rays, along the ray's row and column of pixels
    #[arg(long, value_name = "N", requires = "plot", value_parser = clap::value_parser!(u16).range(2..=500))]
    pub fan: Option<u16>,
}

// The options of the commands that compute a table of numbers: `line`, `curve` and `spectrum`.
#[derive(Debug, Args)]
pub struct TableArguments {
    #[command(flatten)]
    pub scene: SceneArguments,
    /// The file to write: .csv, or .svg for a plot [default: CSV on standard output]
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
    /// The last frequency, in hertz [default: a hundred times the scene's]
    #[arg(long, value_name = "HZ", value_parser = parse_frequency)]
    pub to: Option<f64>,
    /// The number of frequencies, which are spaced logarithmically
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
    /// Parses the command line, after settling two ambiguities that `clap` cannot. It exits the process on an error.
    pub fn from_words(mut words: Vec<OsString>) -> Self {
        // `--layers` may stand before the scene's name, so the next word is its value unless it could be a scene.
        let could_be_scene = |word: &str| {
            word.contains(['.', '/', '\\'])
                || Path::new(word).is_file()
                || BuiltIn::named(word).is_ok()
        };
        let is_list = |word: &str| {
            word.parse::<Picks>().is_ok() || !word.starts_with('-') && !could_be_scene(word)
        };
        if let Some(index) = words
            .windows(2)
            .position(|pair| pair[0] == "--layers" && pair[1].to_str().is_some_and(is_list))
        {
            let list = words.remove(index + 1);
            words[index].extend(["=".into(), list]);
        }
        // `lens` is both a command and a built-in scene. It is the command only if it is asked for help or given a
        // folder, which is any output that is not named like a picture. Clap returns `--help` as an error, but not one
        // for standard error.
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
        Self::try_parse_from(words).unwrap_or_else(|error| explain_stray_word(error).exit())
    }
}

/// Rewords the error for a word that follows the scene, which `clap` takes for a command that is in the wrong place.
fn explain_stray_word(error: clap::Error) -> clap::Error {
    match (error.kind(), error.get(ContextKind::InvalidSubcommand)) {
        (ErrorKind::ArgumentConflict, Some(word)) => {
            let message = format!(
                "unexpected argument '{}'\n\n  tip: name one scene. The file to write goes after -o, a list has commas \
                 and no spaces, and a command such as `check` comes first",
                printable(&word.to_string())
            );
            Arguments::command().error(ErrorKind::UnknownArgument, message)
        }
        _ => error,
    }
}

impl RenderArguments {
    /// The options about output files, as the library's request for them.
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

    /// Whether any of the [`FILE_OPTIONS`] is given.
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

/// Parses `LEFT,TOP,WIDTHxHEIGHT`.
fn parse_region(text: &str) -> Result<Region, &'static str> {
    let parsed = text.split_once(',').and_then(|(left, rest)| {
        let (top, sides) = rest.split_once(',')?;
        let [left, top] =
            [left, top].map(|offset| offset.trim().parse::<u16>().ok().map(usize::from));
        let [width, height] = parse_size(sides).ok()?.map(|side| side as usize);
        Some(Region { left: left?, top: top?, size: Size { width, height } })
    });
    parsed.ok_or("write the left, the top and the size in pixels, such as 100,50,640x360")
}

/// Parses `WIDTHxHEIGHT`.
fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(w, h)| Some([w.trim().parse().ok()?, h.trim().parse().ok()?]));
    sides.ok_or("write a width and a height in pixels, such as 1920x1080")
}

/// Parses two finite numbers with a comma between them.
fn parse_pair(text: &str) -> Result<[f64; 2], &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|value: &f64| value.is_finite());
    let pair =
        text.split_once(',').and_then(|(first, second)| Some([number(first)?, number(second)?]));
    pair.ok_or("write two numbers with a comma between them, such as 90,180")
}
