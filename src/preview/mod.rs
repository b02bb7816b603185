//! The live view in a terminal. It uses the same tracer, shading and film as a file does.

mod ansi256;
mod cells;
mod controls;
mod events;
mod graphics;
mod mode;
mod painter;
mod screen;
mod session;
mod terminal;

pub use mode::{Depth, Mode};
pub use painter::{Painter, Quality};
pub use screen::{Screen, Window};
pub use session::{Ending, run};
