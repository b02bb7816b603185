//! The interactive preview in a terminal. It traces, shades and tone maps just as a render to a file does.
//!
//! [`run`] shows a scene until the user quits, and [`frame`] makes one picture to print. Inside, the event loop in
//! `session` takes input from `events` and `controls`, asks `pacer` when to draw and at what quality, and has
//! `renderer` make the picture. `screen` encodes that as escape sequences, which `terminal` sends.

mod ansi256;
mod cells;
mod controls;
mod events;
mod export;
mod graphics;
mod mode;
mod pacer;
mod renderer;
mod screen;
mod session;
mod terminal;

use std::io;
use std::sync::atomic::AtomicBool;

pub use mode::{Depth, Mode, Setup, is_dumb};
// These are public only so that the benchmark can time the stages of a frame.
#[doc(hidden)]
pub use renderer::{PreviewRenderer, Quality};
#[doc(hidden)]
pub use screen::{Screen, TerminalSize};
pub use session::{Ending, run};

use crate::raster::Size;
use crate::scene::Scene;
use crate::shade::Assets;

/// Renders one frame at full quality for a grid of `cells` (columns × rows of characters), and returns it as lines to
/// print. `assets` holds the scene's loaded textures and stars. `setup` says how to encode the picture, and whether the
/// CPU or a GPU renders it.
///
/// ```
/// use kerr_render::preview::{self, Mode};
/// use kerr_render::{raster::Size, scene::Draft, shade::Assets};
///
/// let scene = Draft::open("terminal")?.check()?;
/// let cells = Size { width: 60, height: 16 };
/// let frame = preview::frame(&scene, &Assets::load(&scene.look)?, Mode::Ascii, cells)?;
/// assert_eq!(String::from_utf8(frame)?.lines().count(), 16);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn frame(
    scene: &Scene,
    assets: &Assets,
    setup: impl Into<Setup>,
    cells: Size,
) -> io::Result<Vec<u8>> {
    let Setup { mode, device, is_framed } = setup.into();
    let has_status_line = false;
    let mut screen = Screen::new(mode, TerminalSize::new(cells), has_status_line);
    // A framed picture keeps the aspect ratio of the scene's size in pixels. Any other fills the grid.
    screen.letterbox = is_framed.then_some(scene.optics.size);
    let never_stop = AtomicBool::new(false);
    if let Some(picture) = PreviewRenderer::on(device).render(
        scene,
        assets,
        screen.resolution(),
        Quality::Final,
        &never_stop,
    )? {
        screen.set_picture(&picture)?;
    }
    Ok(screen.print())
}
