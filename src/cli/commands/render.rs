//! The default command: renders a scene to an image, numbered frames or a video.
//!
//! The library's [`Delivery`] does the rendering and writes the files of a [`Target`], the checked plan of what to
//! write. This module adds the progress bar, the warnings and the summary line.
//!
//! A *still* is a single picture. An animation's *draft* is its settings as they were read, and their *provenance* is
//! the text of them that a rendered file stores. *Assets* are the loaded textures and other files.

use std::cell::RefCell;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};

use crate::assets::Assets;
use crate::cli::args::RenderArguments;
use crate::cli::open_scene::load_assets;
use crate::cli::{Failure, devices, interrupt, print_message};
use crate::output::{Delivery, OutputKind, Receipt, Target, Watch};
use crate::render::{Picture, RenderError, Renderer, Totals};
use crate::scene::{Animation, Scene};

/// The progress bar's steps in one frame, so that it can show fractions of a frame.
pub const STEPS_PER_FRAME: f64 = 1e6;
/// The flux outside the image is reported only above this fraction of the source's total. Less may be only the error of
/// the sums.
const FLUX_TOLERANCE: f64 = 0.005;

/// Renders `animation`, whose scene at time 0 is `scene`.
pub fn run(
    animation: &Animation,
    scene: &Scene,
    arguments: &RenderArguments,
) -> Result<(), Failure> {
    let started = Instant::now();
    interrupt::clean_up_on_signal();
    let target = Target::new(animation, scene, &arguments.order())?;
    target.warnings.iter().for_each(|warning| print_message(format!("warning: {warning}")));
    target.prepare()?;
    let assets = load_assets(animation.draft(), scene)?;
    let (_crash_reporter, device) =
        devices::choose(arguments.device, scene, &assets, target.pictures(animation))?;
    let delivery =
        Delivery::new(&target, animation, assets, &device, animation.draft().provenance());

    // Only `--resume` finds stale files: existing frames that it cannot keep.
    if let stale @ 1.. = delivery.stale() {
        print_message(format!(
            "warning: replacing {stale} of the files that are there, which are damaged or of another scene, size or version"
        ));
    }
    let (rendered, still_detail) = (delivery.frames(), RefCell::default());
    let bar = progress_bar(rendered, arguments.quiet);
    // A device has a notice if its GPU has failed and the CPU has taken over.
    let report_device_notice = || {
        if let Some(notice) = device.notice() {
            bar.suspend(|| print_message(format!("warning: {notice}")));
        }
    };
    let on_picture = |picture: &Picture, assets: &Assets| {
        report_device_notice();
        if matches!(target.kind, OutputKind::Still(_)) && !arguments.quiet {
            still_detail.replace(still_summary(picture, assets, arguments.region.is_some())?);
        }
        Ok(())
    };
    // `seen` is called with each picture before it is written, and `stop` would be a flag for canceling.
    let receipt = delivery.run(Watch {
        progress: &|fraction| bar.inc((fraction * STEPS_PER_FRAME) as u64),
        seen: &on_picture,
        stop: None,
    });
    bar.finish_and_clear();
    report_device_notice();

    let Receipt { name, rays } = receipt?;
    let frames = if rendered == 1 { "1 frame".into() } else { format!("{rendered} frames") };
    let detail = match (target.kind, target.frames.len() - rendered) {
        (OutputKind::Still(_), 0) => still_detail.take(),
        (OutputKind::Video(codec), _) => format!(", {frames} of {}", codec.name()),
        (_, 0) => format!(", {frames}"),
        (_, kept) => format!(", {frames} rendered and {kept} already finished"),
    };
    if !arguments.quiet {
        let (size, millions, seconds) =
            (target.region.size, rays as f64 / 1e6, started.elapsed().as_secs_f64());
        print_message(format!(
            "{}: {size}{detail}, {millions:.2} million rays on {}, {seconds:.2} s",
            name.display(),
            device.name()
        ));
    }
    Ok(())
}

/// The part of the summary line that describes a still: its exposure, or for a radio telescope's image its flux, its
/// linear polarization and its mass unit, which scales a GRMHD snapshot's density. It starts with a comma.
fn still_summary(picture: &Picture, assets: &Assets, is_crop: bool) -> Result<String, RenderError> {
    let Some(radio) = &picture.radio else {
        return Ok(format!(", exposure {:+.2} stops", picture.exposure));
    };
    let inside = radio.total_flux();
    let total = Renderer::new(&radio.scene, assets)
        .whole_flux_around(picture.region, inside)?
        .unwrap_or(inside);
    let flux = if total - inside > FLUX_TOLERANCE * total {
        let area = if is_crop { "region" } else { "frame" };
        format!(
            ", flux {} Jy in the {area} and {} Jy outside it",
            format_significant(inside, 5),
            format_significant(total - inside, 2)
        )
    } else {
        format!(", total flux {} Jy", format_significant(inside, 5))
    };
    let (linear_fraction, angle) =
        Totals { stokes: radio.total_stokes(), ..Totals::default() }.linear();
    let linear = radio
        .polarization
        .as_ref()
        .map(|_| format!(", {:.2}% polarized at {angle:.1}°", 100.0 * linear_fraction));
    let mass_unit = radio.mass_unit.map(|grams| format!(", mass unit {grams:.4e} g"));
    Ok([Some(flux), linear, mass_unit].into_iter().flatten().collect())
}

/// Formats a number with `digits` significant digits, without an exponent. Digits before the point are never dropped.
fn format_significant(value: f64, digits: u8) -> String {
    let decimals = if value > 0.0 {
        (f64::from(digits) - 1.0 - value.log10().floor()).clamp(0.0, 60.0)
    } else {
        0.0
    };
    format!("{value:.*}", decimals as usize)
}

/// One progress bar for all the frames, with the time left. It is drawn only on a terminal.
pub fn progress_bar(frames: usize, quiet: bool) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left");
    let bar = if quiet {
        ProgressBar::hidden()
    } else {
        ProgressBar::new((frames as f64 * STEPS_PER_FRAME) as u64)
    };
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
