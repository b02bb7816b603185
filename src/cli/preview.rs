//! A scene in the terminal: live, or as one printed frame when standard output is not one.

use std::io::{self, IsTerminal};

use kerr_render::preview::{self, Depth, Mode};
use kerr_render::raster::Size;
use kerr_render::scene::Draft;

use super::args::{PreviewMode, SceneArguments};
use super::source::{checked, load};
use super::{Failure, print, say};

/// The most cells along a side of a printed frame.
const MAX_CELLS: usize = 2000;

pub fn run(
    source: &SceneArguments,
    draft: Draft,
    mode: Option<PreviewMode>,
) -> Result<(), Failure> {
    let live = io::stdout().is_terminal() && !preview::is_dumb();
    // For a printed frame `--size` is in cells, and so is not the scene's.
    let (animation, scene) = checked(&if live { source.sized(draft)? } else { draft })?;
    let mode = match mode {
        None => Mode::detect(live),
        Some(PreviewMode::Truecolor) => Mode::HalfBlocks(Depth::True),
        Some(PreviewMode::Ansi256) => Mode::HalfBlocks(Depth::Ansi256),
        Some(PreviewMode::Spaces) => Mode::Spaces(Depth::detect()),
        Some(PreviewMode::Ascii) => Mode::Ascii,
        Some(PreviewMode::Kitty) => Mode::Kitty,
        Some(PreviewMode::Sixel) => Mode::Sixel,
    };
    let assets = load(animation.draft(), &scene)?;
    if live {
        let ending = preview::run(animation, assets, mode, &|| source.sized(source.read()?))?;
        ending.notes.into_iter().for_each(say);
        if let Some(render) = ending.render {
            say("finishing the render; Ctrl-C gives it up");
            render.join().into_iter().for_each(say);
        }
        return Ok(());
    }

    let [width, height] = source.size.unwrap_or([80, 32]).map(|side| side as usize);
    if width.max(height) > MAX_CELLS || width.min(height) == 0 {
        let message =
            format!("a printed frame's --size is in cells, from 1 to {MAX_CELLS} each way");
        return Err(Failure::Argument(message));
    }
    print(preview::frame(&scene, &assets, mode, Size { width, height })?)
}
