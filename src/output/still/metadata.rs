//! The metadata that the PNG, JPEG and EXR writers share.

/// The name under which a file embeds the text of the scene that made it: the keyword of a PNG `iTXt` chunk, the prefix
/// of JPEG application segments, or the name of an EXR attribute.
pub const SCENE_KEY: &str = "kerr-render scene";
