//! `kerr-render line`: the relativistically broadened profile of an emission line from the disk, as CSV or as an SVG
//! plot. The profile is the flux against g, the observed frequency over the emitted one.

use std::io::Write;

use crate::cli::args::TableArguments;
use crate::cli::{Failure, output_file, print_message, print_output};
use crate::line::{Flux, LineProfile, Unseen};
use crate::output::plot;
use crate::shade::Shifts;
use crate::trace::Method;

/// For a scene that asks for straight rays in flat space, or for weaker Doppler and gravitational shifts than the real.
const IGNORED_KEYS_WARNING: &str =
    "`render.tracer` and `render.shifts` have no effect on a line, which is always exact";

pub fn run(arguments: &TableArguments) -> Result<(), Failure> {
    let (animation, scene) = arguments.scene.open()?;
    // `optics` is the scene's geometry, in which the disk is a range of radii. `look` is its settings for shading.
    // `line` is how the disk emits: as a power of the radius, with the emissivity `index`.
    let hole = scene.optics.camera.hole();
    let theta = scene.optics.camera.placement().theta;
    let disk = scene.optics.disk.ok_or_else(|| Failure::argument(Unseen::NoDisk))?;
    // `reserve` checks the output's name and that it is writable, before the long work.
    let file = match &arguments.output {
        Some(path) => Some((path, output_file::reserve(path, &["csv", "svg"], &animation)?)),
        None => None,
    };
    if scene.optics.method == Method::Flat
        || scene.look.shifts != Shifts::All
        || scene.look.shift_strength != 1.0
    {
        print_message(format!("warning: {IGNORED_KEYS_WARNING}"));
    }
    let profile = scene.line_profile().map_err(Failure::argument)?;

    let Some((path, (destination, extension))) = file else {
        return print_output(to_csv(&profile));
    };
    let title = format!(
        "A line from r = {:.2} to {} M: spin {}, θ = {}°, emissivity index {}, in {}",
        disk.inner,
        disk.outer,
        hole.spin(),
        theta.0,
        scene.line.index,
        if scene.line.flux == Flux::Energy { "energy" } else { "photons" }
    );
    let text =
        if extension == "svg" { plot::line_profile(&profile, &title) } else { to_csv(&profile) };
    destination.write(|file| file.write_all(text.as_bytes()))?;
    if !arguments.quiet {
        let (mean, deviation) = profile.moments();
        print_message(format!(
            "{}: mean g {mean:.4}, standard deviation {deviation:.4}",
            path.display()
        ));
    }
    Ok(())
}

fn to_csv(profile: &LineProfile) -> String {
    let rows = profile.bins.iter().map(|[g, flux]| format!("{g:.4},{flux:.6e}\n"));
    format!("g,flux\n{}", rows.collect::<String>())
}
