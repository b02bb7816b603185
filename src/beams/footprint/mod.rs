//! TODO: say what this folder is for.

pub(crate) mod sphere_hits;
pub(crate) mod stencil;
pub(crate) mod subpixel;
