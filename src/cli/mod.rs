//! Arguments, subcommands and messages. Results go to standard output, and all else to standard error.

mod args;
mod camera;
mod devices;
mod document;
mod interrupt;
mod lens;
mod line;
mod man;
mod messages;
mod new;
mod photometry;
mod preview;
mod ray;
mod render;
mod source;

use std::ffi::OsString;
use std::io;

use clap::CommandFactory;

use args::{Arguments, Command, RenderArguments, SceneArguments};
use messages::{Failure, print, say};

/// Runs the `kerr-render` program on some arguments, the first of which is its name, and returns its exit status. It takes
/// over the process's signals and threads, and may end it.
pub fn run(words: Vec<OsString>) -> u8 {
    interrupt::fail_in_place_of_abort();
    dispatch(Arguments::read(words)).map_or_else(Failure::tell, |()| 0)
}

fn dispatch(arguments: Arguments) -> Result<(), Failure> {
    crate::lanes::InstructionSet::asked().map_err(Failure::argument)?;
    let Some(command) = arguments.command else {
        let missing =
            || Failure::argument("name a scene; `kerr-render new` lists the built-in ones");
        return show(&arguments.scene.ok_or_else(missing)?, &arguments.render);
    };
    match command {
        Command::New { name } => new::run(name.as_deref()),
        Command::Check(source) => check(&source),
        Command::Ray(arguments) => ray::run(&arguments),
        Command::Line(arguments) => {
            start_threads(arguments.threads).and_then(|()| line::run(&arguments))
        }
        Command::Curve(arguments) => {
            start_threads(arguments.threads).and_then(|()| photometry::curve(&arguments))
        }
        Command::Spectrum(arguments) => {
            start_threads(arguments.table.threads).and_then(|()| photometry::spectrum(&arguments))
        }
        Command::Lens { output } => lens::run(&output),
        Command::Camera(arguments) => camera::run(&arguments),
        Command::Devices => devices::list(),
        Command::Schema => print(format!("{:#}\n", crate::scene::schema())),
        Command::Man => print(man::page()?),
        Command::Completions { shell } => {
            // Written straight to a pipe that has closed, it would panic.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "kerr-render", &mut script);
            print(script)
        }
    }
}

fn start_threads(count: Option<u16>) -> Result<(), Failure> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(count.map_or(0, usize::from))
        .use_current_thread();
    Ok(pool.build_global().map_err(|error| {
        io::Error::other(format!("cannot start the threads ({error}); try fewer --threads"))
    })?)
}

/// Renders a scene to wherever the arguments, or else the scene, say.
fn show(source: &SceneArguments, arguments: &RenderArguments) -> Result<(), Failure> {
    start_threads(arguments.threads)?;
    let asked = arguments.preview.is_some() || arguments.preview_mode.is_some();
    let draft = source.read()?;
    if asked || draft.wants_terminal() && !arguments.wants_file() {
        preview::run(source, draft, arguments)
    } else {
        let (animation, scene) = source::checked(&source.sized(draft)?)?;
        render::run(&animation, &scene, arguments)
    }
}

fn check(source: &SceneArguments) -> Result<(), Failure> {
    let (animation, scene) = source.open()?;
    let frames = if animation.draft().is_animated() { animation.frames() } else { 1 };
    animation.check_frames(&Vec::from_iter(1..=frames))?;
    source::load(animation.draft(), &scene)?;
    let film = if frames > 1 { format!(", with {frames} frames") } else { String::new() };
    say(format!("{} is ready to render at {}{film}", source.scene.display(), scene.optics.size));
    Ok(())
}
