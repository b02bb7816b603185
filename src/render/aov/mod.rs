//! TODO: say what this folder is for.

pub(crate) mod fates;
pub(crate) mod layers;
pub(crate) mod motion_vectors;
pub(crate) mod outlines;
pub(crate) mod picks;
pub(crate) mod st_map;
