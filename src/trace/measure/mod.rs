//! TODO: say what this folder is for.

pub(crate) mod fan;
pub(crate) mod path;
pub(crate) mod shadow;
