//! The main job: a scene to a file.

use std::io;
use std::path::Path;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use kerr_render::InstructionSet;
use kerr_render::output::{self, Destination, Format, Still};
use kerr_render::render::Renderer;
use kerr_render::scene::{Draft, Scene};

use super::args::RenderArguments;
use super::{Failure, load, say};

pub fn run(draft: &Draft, scene: &Scene, arguments: &RenderArguments) -> Result<(), Failure> {
    let started = Instant::now();
    let default = format!("{}.png", draft.name());
    let path = arguments.output.as_deref().unwrap_or(Path::new(&default));
    let refuse = |reason: &dyn std::fmt::Display| {
        Failure::Argument(format!("cannot write {}: {reason}", path.display()))
    };
    let format =
        Format::of(path).ok_or_else(|| refuse(&"its name must end in .png, .jpg, .ppm or .exr"))?;
    if arguments.layers && format != Format::Exr {
        return Err(refuse(&"--layers needs a name that ends in .exr"));
    }
    let destination = match &arguments.output {
        Some(path) => Destination::replacing(path, &draft.inputs()),
        None => Destination::unused(&draft.name(), "png"),
    };
    let destination = destination.map_err(|error| refuse(&error))?;
    let path = arguments.output.as_deref().unwrap_or(destination.path());

    let (assets, size) = (load(draft, scene)?, scene.optics.size);
    let bar = progress_bar(size.area() as u64, arguments.quiet);
    let picture =
        Renderer::new(scene, &assets).on_progress(&|pixels| bar.inc(pixels as u64)).render()?;
    let fates =
        arguments.layers.then(|| output::fates(scene, InstructionSet::best())).transpose()?;
    let still = Still { picture: &picture, scene: &draft.provenance(), fates: fates.as_ref() };
    still
        .save(format, &destination)
        .map_err(|error| io::Error::other(format!("cannot write {}: {error}", path.display())))?;
    bar.finish_and_clear();

    if !arguments.quiet {
        say(&format!(
            "{}: {} × {}, {:.2} million rays, exposure {:+.2} stops, {:.2} s",
            path.display(),
            size.width,
            size.height,
            picture.rays as f64 / 1e6,
            picture.exposure,
            started.elapsed().as_secs_f64(),
        ));
    }
    Ok(())
}

/// A bar with the time left. It draws only on a terminal.
fn progress_bar(length: u64, quiet: bool) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left");
    let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(length) };
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
