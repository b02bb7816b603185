//! Arguments, subcommands and messages. Results go to standard output, and all else to standard error.

mod args;
mod frames;
mod line;
mod preview;
mod ray;
mod render;
mod target;

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use kerr_render::output::Destination;
use kerr_render::raster::OutOfMemory;
use kerr_render::render::MovieError;
use kerr_render::scene::{self, Animation, BUILT_IN, Draft, Report, Scene, printable};
use kerr_render::shade::Assets;
use rayon::prelude::*;

use args::{Arguments, Command, RenderArguments, SceneArguments};

/// Why the program stops early.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Scene(#[from] Report),
    #[error("error: {0}")]
    Argument(String),
    #[error("error: {0}")]
    Memory(#[from] OutOfMemory),
    #[error("error: {0}")]
    Io(#[from] io::Error),
}

impl From<MovieError> for Failure {
    fn from(error: MovieError) -> Self {
        match error {
            MovieError::Scene(report) => report.into(),
            MovieError::Memory(refusal) => refusal.into(),
            MovieError::Load(error) => io::Error::other(error).into(),
        }
    }
}

pub fn run() -> ExitCode {
    match dispatch(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading has all that they want.
        Err(Failure::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            say(&failure.to_string());
            ExitCode::from(if matches!(failure, Failure::Scene(_) | Failure::Argument(_)) {
                2
            } else {
                1
            })
        }
    }
}

fn dispatch(arguments: Arguments) -> Result<(), Failure> {
    match (arguments.command, arguments.scene) {
        (None, Some(scene)) => show(&scene, &arguments.render),
        (None, None) => {
            Err(Failure::Argument("name a scene; `kerr-render new` lists the built-in ones".into()))
        }
        (Some(Command::New { name }), _) => new(name.as_deref()),
        (Some(Command::Check(scene)), _) => check(&scene),
        (Some(Command::Ray(arguments)), _) => ray::run(&arguments),
        (Some(Command::Lens { output }), _) => lens(&output),
        (Some(Command::Line(arguments)), _) => line::run(&arguments),
        (Some(Command::Man), _) => {
            Ok(clap_mangen::Man::new(Arguments::command()).render(&mut io::stdout())?)
        }
        (Some(Command::Schema), _) => print(&format!("{:#}\n", scene::schema())),
        (Some(Command::Completions { shell }), _) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "kerr-render", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn print(text: &str) -> Result<(), Failure> {
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// Writes a line to standard error. If that is closed, there is no one to tell.
fn say(message: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(message));
}

impl SceneArguments {
    /// The scene as it is written, with the command line's changes.
    fn draft(&self) -> Result<Draft, Report> {
        let mut draft = Draft::open(&self.scene)?;
        self.set.iter().try_for_each(|setting| draft.apply(setting))?;
        if let Some([width, height]) = self.size {
            draft.set("render.width", width)?;
            draft.set("render.height", height)?;
        }
        Ok(draft)
    }

    /// The same, checked, with its warnings told.
    fn open(&self) -> Result<(Animation, Scene), Report> {
        let animation = Animation::new(&self.draft()?)?;
        let scene = animation.scene_at(0.0)?;
        animation.warnings().iter().for_each(|warning| say(&warning.to_string()));
        Ok((animation, scene))
    }
}

/// Checks that the scene is possible as each of these frames begins and ends. Where the shutter is
/// open, the moments in between are checked as they are rendered.
fn check_frames(animation: &Animation, frames: &[u32]) -> Result<(), Report> {
    let fault = |&frame: &u32| {
        animation.shutter(frame).into_iter().find_map(|seconds| animation.scene_at(seconds).err())
    };
    frames.par_iter().find_map_first(fault).map_or(Ok(()), Err)
}

fn refusal(path: &Path, reason: impl Display) -> Failure {
    Failure::Argument(format!("cannot write {}: {reason}", path.display()))
}

/// A place for a file with one of these extensions, and which one that is.
fn destination<'a>(
    path: &Path,
    extensions: &[&'a str],
    draft: &Draft,
) -> Result<(Destination, &'a str), Failure> {
    let extension = extensions
        .iter()
        .find(|known| path.extension().is_some_and(|given| given.eq_ignore_ascii_case(known)));
    let extension = extension.ok_or_else(|| {
        refusal(path, format!("its name must end in .{}", extensions.join(" or .")))
    })?;
    clean_up_on_interrupt();
    Ok((
        Destination::replacing(path, &draft.inputs()).map_err(|error| refusal(path, error))?,
        extension,
    ))
}

/// Makes Ctrl-C, and a polite kill, leave no unfinished file.
fn clean_up_on_interrupt() {
    fn give_up(status: i32) {
        kerr_render::output::abandon_writes();
        std::process::exit(status);
    }
    // If these fail, an interrupt still leaves every finished file whole.
    let _ = ctrlc::set_handler(|| give_up(130));
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        let _ = std::thread::Builder::new()
            .spawn(move || signals.forever().for_each(|signal| give_up(128 + signal)));
    }
}

fn load(draft: &Draft, scene: &Scene) -> Result<Assets, Failure> {
    Assets::load(&scene.look).map_err(|error| match draft.locate(&error) {
        Some(report) => report.into(),
        None => io::Error::other(error).into(),
    })
}

/// Renders a scene to wherever the arguments, or else the scene, say.
fn show(source: &SceneArguments, arguments: &RenderArguments) -> Result<(), Failure> {
    let threads = arguments.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()
        .map_err(io::Error::other)?;
    let (animation, scene) = source.open()?;
    let asked = arguments.preview.is_some() || arguments.preview_mode.is_some();
    if asked || animation.draft().wants_terminal() && !arguments.wants_file() {
        preview::run(source, animation, &scene, arguments.preview_mode)
    } else {
        render::run(&animation, &scene, arguments)
    }
}

fn lens(folder: &Path) -> Result<(), Failure> {
    if kerr_render::output::Format::of(folder).is_some() {
        return Err(refusal(
            folder,
            "`lens` writes a folder of shaders; for a picture, start from `kerr-render new lens`",
        ));
    }
    fs::create_dir_all(folder).map_err(|error| refusal(folder, error))?;
    let mut files = Vec::new();
    for (name, text) in kerr_render::output::lens_shaders() {
        // These are meant to be edited, and the folder may have a README of its own.
        let path = folder.join(name);
        if fs::read(&path).is_ok_and(|old| old != text.as_bytes()) {
            return Err(refusal(
                &path,
                "another file has that name; move it, or choose a new folder",
            ));
        }
        files.push((
            Destination::replacing(&path, &[]).map_err(|error| refusal(&path, error))?,
            text,
        ));
    }
    for (destination, text) in files {
        destination.write(|file| file.write_all(text.as_bytes()))?;
    }
    say(&format!("{}: open index.html, and see README.md for the shaders", folder.display()));
    Ok(())
}

fn new(name: Option<&str>) -> Result<(), Failure> {
    let Some(name) = name else {
        let line = |scene: &scene::BuiltIn| {
            format!(
                "{:<18} {}\n",
                scene.name,
                scene.text.lines().next().unwrap_or_default().trim_start_matches("# ")
            )
        };
        return print(&BUILT_IN.iter().map(line).collect::<String>());
    };
    match scene::built_in(name) {
        Some(scene) => print(&format!("{}{}", schema_line().unwrap_or_default(), scene.text)),
        None => Err(Failure::Argument(format!(
            "there is no built-in scene `{name}`; {}",
            scene::built_in_advice(name)
        ))),
    }
}

/// The line that leads an editor to the schema. There is no web site to hold it, so it is put in the
/// current folder, where the scene is about to be saved. A scene works as well without it.
fn schema_line() -> Option<String> {
    let path = Path::new(".kerr-render.schema.json");
    Destination::replacing(path, &[])
        .ok()?
        .write(|file| writeln!(file, "{:#}", scene::schema()))
        .ok()?;
    Some(format!("#:schema ./{}\n", path.display()))
}

fn check(arguments: &SceneArguments) -> Result<(), Failure> {
    let (animation, scene) = arguments.open()?;
    let frames = if animation.draft().is_animated() { animation.frames() } else { 1 };
    check_frames(&animation, &(1..=frames).collect::<Vec<_>>())?;
    load(animation.draft(), &scene)?;
    let film = if frames > 1 { format!(", with {frames} frames") } else { String::new() };
    let size = scene.optics.size;
    say(&format!(
        "{} is ready to render at {} × {}{film}",
        arguments.scene.display(),
        size.width,
        size.height
    ));
    Ok(())
}
