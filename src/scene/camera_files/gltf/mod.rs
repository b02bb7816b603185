//! The cameras of glTF 2.0 files. A zoom is in the extension `KHR_animation_pointer`.

mod document;
mod reading;
mod writing;

pub use reading::read;
pub use writing::write;

/// The first bytes of a binary file.
const MAGIC: &[u8; 4] = b"glTF";
/// The types of its two chunks: the document, and then its buffer.
const CHUNK_TYPES: [&[u8; 4]; 2] = [b"JSON", b"BIN\0"];
/// The type of an accessor's numbers that are `f32`.
const FLOAT_COMPONENT_TYPE: u32 = 5126;
/// The extension by which a channel animates any property, and not only a node's.
const POINTER_EXTENSION: &str = "KHR_animation_pointer";
