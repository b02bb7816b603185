//! Reads and writes `.chan` camera files, which are rows of numbers with one row for each frame.
//!
//! Nuke's columns are a frame number, a position, the Euler angles about x, y and z in degrees, and optionally the
//! vertical field of view. Houdini writes any channels in any order, and no frame number. The format records neither
//! its columns, its rotation order nor the sensor's size, so the scene's `[move]` table gives those.

mod cells;
mod columns;
mod reading;
mod writing;

pub use columns::Columns;
pub use reading::read;
pub use writing::write;
