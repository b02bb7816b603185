//! Reads and writes the animated cameras of glTF 2.0 files, as JSON (`.gltf`) or binary (`.glb`).
//!
//! Core glTF animates only the transforms of nodes, so a zoom uses the extension `KHR_animation_pointer`. The `gltf`
//! crate is not used because it requires a node in each animation channel, and a zoom's channel has none.

mod accessors;
mod choice;
mod constants;
mod curve;
mod document;
mod reading;
mod writing;

pub use reading::read;
pub use writing::write;
