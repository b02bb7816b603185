//! `kerr-render line`: an emission line's profile, as a table or a figure.

use std::io::Write;

use kerr_render::line::LineProfile;
use kerr_render::output::plot;
use kerr_render::shade::Shifts;
use kerr_render::trace::Method;

use super::args::LineArguments;
use super::{Failure, destination, print, say};

pub fn run(arguments: &LineArguments) -> Result<(), Failure> {
    let (animation, scene) = arguments.scene.open()?;
    let hole = scene.optics.camera.hole();
    let theta = scene.optics.camera.placement().theta;
    let index = scene.line_index;
    let disk = scene.optics.disk.ok_or_else(|| {
        Failure::Argument(
            "a line comes from the disk, so the scene needs a [disk] that is visible".into(),
        )
    })?;
    let target = arguments
        .output
        .as_ref()
        .map(|path| destination(path, &["csv", "svg"], animation.draft()))
        .transpose()?;
    let profile = LineProfile::new(hole, disk, theta, index).ok_or_else(|| {
        Failure::Argument(
            "a thin disk cannot be seen exactly edge-on; set `camera.theta` to 89 or less".into(),
        )
    })?;

    if matches!(scene.optics.method, Method::Flat) || scene.look.shifts != Shifts::All {
        say(
            "warning: `render.tracer` and `render.shifts` have no effect on a line, which is always exact",
        );
    }
    let table = || {
        profile
            .bins
            .iter()
            .fold("g,flux\n".to_owned(), |table, [g, flux]| table + &format!("{g:.4},{flux:.6e}\n"))
    };
    let Some((destination, extension)) = target else { return print(&table()) };
    let title = format!(
        "A line from r = {:.2} to {} M: spin {}, θ = {}°, emissivity index {index}",
        disk.inner,
        disk.outer,
        hole.spin(),
        theta.0
    );
    let text = if extension == "svg" { plot::line_profile(&profile, &title) } else { table() };
    destination.write(|file| file.write_all(text.as_bytes()))?;
    let (mean, deviation) = profile.moments();
    if !arguments.quiet {
        say(&format!(
            "{}: mean g {mean:.4}, standard deviation {deviation:.4}",
            arguments.output.clone().unwrap_or_default().display()
        ));
    }
    Ok(())
}
