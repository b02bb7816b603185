//! A scene in the terminal: live, or as one printed frame when standard output is not one.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::AtomicBool;

use kerr_render::preview::{self, Depth, Mode, Painter, Quality, Screen, Window};
use kerr_render::raster::Size;
use kerr_render::scene::{Animation, Scene};

use super::args::{PreviewMode, SceneArguments};
use super::{Failure, load, say};

/// The most cells along a side of a printed frame.
const MAX_CELLS: u32 = 2000;

pub fn run(
    source: &SceneArguments,
    animation: Animation,
    scene: &Scene,
    mode: Option<PreviewMode>,
) -> Result<(), Failure> {
    let live = io::stdout().is_terminal();
    let mode = match mode {
        None => Mode::detect(live),
        Some(PreviewMode::Truecolor) => Mode::HalfBlocks(Depth::True),
        Some(PreviewMode::Ansi256) => Mode::HalfBlocks(Depth::Ansi256),
        Some(PreviewMode::Spaces) => Mode::Spaces(Depth::detect()),
        Some(PreviewMode::Ascii) => Mode::Ascii,
        Some(PreviewMode::Kitty) => Mode::Kitty,
        Some(PreviewMode::Sixel) => Mode::Sixel,
    };
    let assets = load(animation.draft(), scene)?;
    if live {
        let ending = preview::run(animation, assets, mode, &|| source.draft())?;
        ending.notes.iter().for_each(|note| say(note));
        if let Some(render) = ending.render {
            say("finishing the render; Ctrl-C gives it up");
            render.join().iter().for_each(|note| say(note));
        }
        return Ok(());
    }

    let [width, height] = source.size.unwrap_or([80, 32]);
    if width.max(height) > MAX_CELLS {
        return Err(Failure::Argument(format!(
            "a printed frame's --size is in cells, up to {MAX_CELLS} each way"
        )));
    }
    let mut screen = Screen::new(
        mode,
        Window::new(Size { width: width as usize, height: height as usize }),
        false,
    );
    let picture = Painter::default().paint(
        scene,
        &assets,
        screen.resolution(),
        Quality::Final,
        &AtomicBool::new(false),
    )?;
    picture.iter().try_for_each(|picture| screen.set_picture(picture))?;
    Ok(io::stdout().write_all(&screen.print())?)
}
