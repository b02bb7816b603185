//! A scene in the terminal: live, or as one printed frame when standard output is not one.

use std::io::{self, IsTerminal};

use super::args::{DeviceChoice, PreviewMode, RenderArguments, SceneArguments};
use super::source::{checked, load};
use super::{Failure, devices, print, say};
use crate::preview::{self, Depth, Mode, Setup};
use crate::raster::Size;
use crate::scene::Draft;

/// The most cells along a side of a printed frame.
const MAX_CELLS: usize = 2000;
/// Its columns and rows, unless `--size` gives them.
const USUAL_CELLS: [u32; 2] = [80, 32];

pub fn run(
    source: &SceneArguments,
    draft: Draft,
    arguments: &RenderArguments,
) -> Result<(), Failure> {
    let live = io::stdout().is_terminal() && !preview::is_dumb();
    // For a printed frame `--size` is in cells, and so is not the scene's.
    let (animation, scene) = checked(&if live { source.sized(draft)? } else { draft })?;
    let mode = match arguments.preview_mode {
        None => Mode::detect(live),
        Some(PreviewMode::Truecolor) => Mode::HalfBlocks(Depth::True),
        Some(PreviewMode::Ansi256) => Mode::HalfBlocks(Depth::Ansi256),
        Some(PreviewMode::Spaces) => Mode::Spaces(Depth::detect()),
        Some(PreviewMode::Ascii) => Mode::Ascii,
        Some(PreviewMode::Kitty) => Mode::Kitty,
        Some(PreviewMode::Sixel) => Mode::Sixel,
    };
    let assets = load(animation.draft(), &scene)?;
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
        let ending = preview::run(animation, assets, setup, &|| source.sized(source.read()?))?;
        ending.notes.into_iter().for_each(say);
        if let Some(render) = ending.render {
            say("finishing the render; Ctrl-C gives it up");
            render.join().into_iter().for_each(say);
        }
        return Ok(());
    }

    let [width, height] = source.size.unwrap_or(USUAL_CELLS).map(|side| side as usize);
    if width.max(height) > MAX_CELLS || width.min(height) == 0 {
        let message =
            format!("a printed frame's --size is in cells, from 1 to {MAX_CELLS} each way");
        return Err(Failure::Argument(message));
    }
    print(preview::frame(&scene, &assets, setup, Size { width, height })?)
}
