//! TODO: say what this folder is for.

pub(super) mod fan;
pub(super) mod path;
pub(super) mod shadow;
