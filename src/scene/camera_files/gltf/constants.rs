//! The constants of the glTF 2.0 specification that both reading and writing need.

/// The first bytes of a binary (`.glb`) file.
pub const MAGIC: &[u8; 4] = b"glTF";
/// The types of the two chunks of a binary file: the JSON document, and then its buffer.
pub const CHUNK_TYPES: [&[u8; 4]; 2] = [b"JSON", b"BIN\0"];
/// The `componentType` of an accessor whose numbers are `f32`.
pub const FLOAT_COMPONENT_TYPE: u32 = 5126;
/// The extension by which an animation channel drives any property, and not only a node's transform.
pub const POINTER_EXTENSION: &str = "KHR_animation_pointer";
