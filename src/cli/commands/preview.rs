//! A scene in the terminal: live, or as one printed frame when standard output is not one.

use std::io::{self, IsTerminal};

use crate::cli::args::{DeviceChoice, PreviewMode, RenderArguments, SceneArguments};
use crate::cli::open_scene::{check_and_warn, load_assets};
use crate::cli::{Failure, devices, print_message, print_output};
use crate::preview::{self, Depth, Mode, Setup};
use crate::raster::Size;
use crate::scene::Draft;

/// The most cells along a side of a printed frame.
const MAX_CELLS: usize = 2000;
/// Its columns and rows, unless `--size` gives them.
const DEFAULT_CELLS: [u32; 2] = [80, 32];

pub fn run(
    source: &SceneArguments,
    draft: Draft,
    arguments: &RenderArguments,
) -> Result<(), Failure> {
    let live = io::stdout().is_terminal() && !preview::is_dumb();
    // For a printed frame `--size` is in cells, and so is not the scene's.
    let (animation, scene) = check_and_warn(&if live { source.apply_size(draft)? } else { draft })?;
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
    // A terminal's picture is too small to repay a GPU's start.
    let choice = if let DeviceChoice::Gpu = arguments.device {
        DeviceChoice::Gpu
    } else {
        DeviceChoice::Cpu
    };
    let setup = Setup {
        mode,
        device: devices::choose(choice, &scene, &assets, 1)?,
        is_framed: !animation.draft().wants_terminal(),
    };
    if live {
        let ending =
            preview::run(animation, assets, setup, &|| source.apply_size(source.read_draft()?))?;
        ending.notes.into_iter().for_each(print_message);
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
