//! TODO: say what this folder is for.

pub(crate) mod camera;
pub(crate) mod lens;
pub(crate) mod line;
pub(crate) mod man;
pub(crate) mod new;
pub(crate) mod photometry;
pub(crate) mod preview;
pub(crate) mod ray;
pub(crate) mod render;
