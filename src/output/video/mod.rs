//! TODO: say what this folder is for.

pub(crate) mod codec;
pub(crate) mod gif;
pub(crate) mod mp4;
pub(crate) mod palette;
pub(crate) mod spherical;
