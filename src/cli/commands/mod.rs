//! The program's commands, each in a file of its name. `render` and `preview` are the two forms of the default command,
//! and `photometry` has `curve` and `spectrum`. Each is a thin layer that calls the library and prints the result.

pub mod camera;
pub mod lens;
pub mod line;
pub mod man;
pub mod new;
pub mod photometry;
pub mod preview;
pub mod ray;
pub mod render;
