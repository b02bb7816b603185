//! TODO: say what this folder is for.

pub(crate) mod beam;
pub(crate) mod photometry;
pub(crate) mod radio;
pub(crate) mod stokes_image;
mod visibility;
