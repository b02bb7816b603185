//! The cameras of glTF 2.0 files. A zoom is in the extension `KHR_animation_pointer`.

mod document;
mod reading;
mod writing;

pub use reading::read;
pub use writing::write;

/// The first bytes of a binary file, and the types of its two chunks.
const MAGIC: &[u8; 4] = b"glTF";
const CHUNKS: [&[u8; 4]; 2] = [b"JSON", b"BIN\0"];
/// The type of an accessor's numbers that are `f32`.
const FLOAT: u32 = 5126;
const POINTER: &str = "KHR_animation_pointer";
