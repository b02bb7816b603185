//! TODO: say what this folder is for.

pub(crate) mod beam_cache;
pub(crate) mod canvas;
pub(crate) mod culling;
pub(crate) mod helper;
pub(crate) mod job;
pub(crate) mod tile_renderer;
pub(crate) mod tiling;
