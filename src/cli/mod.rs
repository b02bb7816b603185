//! Arguments, subcommands and messages. Results go to standard output, and all else to standard error.

mod args;
mod preview;
mod ray;
mod render;

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use kerr_render::output::Destination;
use kerr_render::raster::OutOfMemory;
use kerr_render::scene::{self, BUILT_IN, Draft, Report, Scene, printable};
use kerr_render::shade::Assets;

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
    fn open(&self) -> Result<(Draft, Scene), Report> {
        let draft = self.draft()?;
        let scene = draft.check()?;
        draft.warnings().iter().for_each(|warning| say(&warning.to_string()));
        Ok((draft, scene))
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
    let (draft, scene) = source.open()?;
    let asked = arguments.preview.is_some() || arguments.preview_mode.is_some();
    if asked || draft.wants_terminal() && arguments.output.is_none() && !arguments.layers {
        preview::run(source, draft, &scene, arguments.preview_mode)
    } else {
        render::run(&draft, &scene, arguments)
    }
}

fn lens(folder: &Path) -> Result<(), Failure> {
    let refuse = |path: &Path, error: io::Error| {
        Failure::Argument(format!("cannot write {}: {error}", path.display()))
    };
    fs::create_dir_all(folder).map_err(|error| refuse(folder, error))?;
    let mut files = Vec::new();
    for (name, text) in kerr_render::output::lens_shaders() {
        // These are meant to be edited, and the folder may have a README of its own.
        let path = folder.join(name);
        if fs::read(&path).is_ok_and(|old| old != text.as_bytes()) {
            return Err(refuse(
                &path,
                io::Error::other("another file has that name; move it, or choose a new folder"),
            ));
        }
        files.push((
            Destination::replacing(&path, &[]).map_err(|error| refuse(&path, error))?,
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
        Some(scene) => print(scene.text),
        None => Err(Failure::Argument(format!(
            "there is no built-in scene `{name}`; {}",
            scene::built_in_advice(name)
        ))),
    }
}

fn check(arguments: &SceneArguments) -> Result<(), Failure> {
    let (draft, scene) = arguments.open()?;
    load(&draft, &scene)?;
    let size = scene.optics.size;
    say(&format!(
        "{} is ready to render at {} × {}",
        arguments.scene.display(),
        size.width,
        size.height
    ));
    Ok(())
}
