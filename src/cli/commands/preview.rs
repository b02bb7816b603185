//! `--preview`: shows a scene in the terminal. The view is interactive, unless standard output is not a capable
//! terminal, in which case one frame is printed.

use std::io::{self, IsTerminal};

use crate::cli::args::{DeviceChoice, PreviewMode, RenderArguments, SceneArguments};
use crate::cli::open_scene::{check_and_warn, load_assets};
use crate::cli::{Failure, devices, print_message, print_output};
use crate::preview::{self, Depth, Mode, Setup};
use crate::raster::Size;
use crate::scene::Draft;

/// The most character cells along a side of a printed frame.
const MAX_CELLS: usize = 2000;
/// The columns and rows of a printed frame, unless `--size` gives them.
const DEFAULT_CELLS: [u32; 2] = [80, 32];

/// Previews `draft`, the scene's editable settings, which have been read from `source` without its `--size`. The live
/// view reads `source` again when the scene file changes.
pub fn run(
    source: &SceneArguments,
    draft: Draft,
    arguments: &RenderArguments,
) -> Result<(), Failure> {
    // A dumb terminal (`TERM=dumb`) understands no escape sequences.
    let live = io::stdout().is_terminal() && !preview::is_dumb();
    // For a printed frame `--size` counts character cells, so it must not become the scene's size in pixels.
    let (animation, scene) = check_and_warn(&if live { source.apply_size(draft)? } else { draft })?;
    // A mode is how the picture is drawn: as characters of some color `Depth`, or by a graphics protocol.
    let mode = match arguments.preview_mode {
        None => Mode::detect(live),
        Some(PreviewMode::Truecolor) => Mode::HalfBlocks(Depth::True),
        Some(PreviewMode::Ansi256) => Mode::HalfBlocks(Depth::Ansi256),
        Some(PreviewMode::Spaces) => Mode::Spaces(Depth::detect()),
        Some(PreviewMode::Ascii) => Mode::Ascii,
        Some(PreviewMode::Kitty) => Mode::Kitty,
        Some(PreviewMode::Sixel) => Mode::Sixel,
    };
    let assets = load_assets(animation.draft(), &scene)?;
    // `auto` means the CPU here: a terminal's picture is too small to repay a GPU's start-up time.
    let choice = if let DeviceChoice::Gpu = arguments.device {
        DeviceChoice::Gpu
    } else {
        DeviceChoice::Cpu
    };
    let frames = 1;
    // The live view ends by a signal's default action, which a crash reporter would take for a crash.
    let (_, device) = devices::choose(choice, &scene, &assets, frames)?;
    let setup = Setup {
        mode,
        device,
        // A scene that is made for the terminal fills it. Any other is letterboxed to its own aspect ratio.
        is_framed: !animation.draft().wants_terminal(),
    };
    if live {
        let ending =
            preview::run(animation, assets, setup, &|| source.apply_size(source.read_draft()?))?;
        ending.notes.into_iter().for_each(print_message);
        // A render that the user began from the preview may still be running on its thread.
        if let Some(render) = ending.render {
            print_message("finishing the render; Ctrl-C gives it up");
            render.join().into_iter().for_each(print_message);
        }
        return Ok(());
    }

    let [width, height] = source.size.unwrap_or(DEFAULT_CELLS).map(|side| side as usize);
    if width.max(height) > MAX_CELLS || width.min(height) == 0 {
        let message =
            format!("a printed frame's --size is in cells, from 1 to {MAX_CELLS} each way");
        return Err(Failure::Argument(message));
    }
    print_output(preview::frame(&scene, &assets, setup, Size { width, height })?)
}
