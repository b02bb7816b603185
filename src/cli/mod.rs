//! The `kerr-render` program: it parses the arguments, runs a command, and reports the result.
//!
//! Results go to standard output, and everything else to standard error. The exit status is 0 for success, 2 for a
//! mistake in the scene or the arguments, and 1 for any other failure. The program is part of the library so that the
//! Python package, which includes it, holds the rendering code only once.

mod args;
mod commands;
mod crash_reporter;
mod devices;
mod interrupt;
mod messages;
mod open_scene;
mod output_file;

use std::ffi::OsString;
use std::io;

use clap::CommandFactory;

use args::{Arguments, Command, RenderArguments, SceneArguments};
pub use crash_reporter::CrashReporter;
use messages::{Failure, print_message, print_output};

/// Runs the `kerr-render` program, and returns its exit status. `words` are the command line, starting with the
/// program's name.
///
/// This installs signal handlers and the global thread pool, and may exit the process.
pub fn run(words: Vec<OsString>) -> u8 {
    interrupt::exit_on_abort();
    dispatch(Arguments::from_words(words)).map_or_else(Failure::report, |()| 0)
}

fn dispatch(arguments: Arguments) -> Result<(), Failure> {
    // Refuse a bad choice of SIMD instruction set in the environment before any work is done.
    crate::kernel::InstructionSet::asked().map_err(Failure::argument)?;
    let Some(command) = arguments.command else {
        let missing =
            || Failure::argument("name a scene; `kerr-render new` lists the built-in ones");
        return render_or_preview(&arguments.scene.ok_or_else(missing)?, &arguments.render);
    };
    match command {
        Command::New { name } => commands::new::run(name.as_deref()),
        Command::Check(source) => check(&source),
        Command::Ray(arguments) => commands::ray::run(&arguments),
        Command::Line(arguments) => {
            start_threads(arguments.threads).and_then(|()| commands::line::run(&arguments))
        }
        Command::Curve(arguments) => {
            start_threads(arguments.threads).and_then(|()| commands::photometry::curve(&arguments))
        }
        Command::Spectrum(arguments) => start_threads(arguments.table.threads)
            .and_then(|()| commands::photometry::spectrum(&arguments)),
        Command::Lens { output } => commands::lens::run(&output),
        Command::Camera(arguments) => commands::camera::run(&arguments),
        Command::Devices => devices::list(),
        Command::Schema => print_output(format!("{:#}\n", crate::scene::schema())),
        Command::Man => print_output(commands::man::page()?),
        Command::Completions { shell } => {
            // `generate` would panic if it wrote straight to a pipe that has closed.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "kerr-render", &mut script);
            print_output(script)
        }
    }
}

/// Starts the global thread pool, with `count` threads or else one for each core.
fn start_threads(count: Option<u16>) -> Result<(), Failure> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(count.map_or(0, usize::from))
        .use_current_thread();
    Ok(pool.build_global().map_err(|error| {
        io::Error::other(format!("cannot start the threads ({error}); try fewer --threads"))
    })?)
}

/// The default command: renders a scene to a file or shows it in the terminal, as the arguments say, or else as the
/// scene's `render.backend` does. A *draft* is a scene's editable settings, before they are checked together.
fn render_or_preview(source: &SceneArguments, arguments: &RenderArguments) -> Result<(), Failure> {
    start_threads(arguments.threads)?;
    let asks_for_preview = arguments.preview.is_some() || arguments.preview_mode.is_some();
    let draft = source.read_draft()?;
    if asks_for_preview || draft.wants_terminal() && !arguments.wants_file() {
        commands::preview::run(source, draft, arguments)
    } else {
        let (animation, scene) = open_scene::check_and_warn(&source.apply_size(draft)?)?;
        commands::render::run(&animation, &scene, arguments)
    }
}

/// `kerr-render check`: validates every frame of the animation and loads the scene's files, without rendering.
fn check(source: &SceneArguments) -> Result<(), Failure> {
    let (animation, scene) = source.open()?;
    let frames = if animation.draft().is_animated() { animation.frames() } else { 1 };
    animation.check_frames(&Vec::from_iter(1..=frames))?;
    open_scene::load_assets(animation.draft(), &scene)?;
    let frame_count = if frames > 1 { format!(", with {frames} frames") } else { String::new() };
    print_message(format!(
        "{} is ready to render at {}{frame_count}",
        source.scene.display(),
        // The optics are the picture's geometry.
        scene.optics.size
    ));
    Ok(())
}
