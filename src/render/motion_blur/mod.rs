//! TODO: say what this folder is for.

pub(crate) mod pan;
pub(crate) mod shutter;
