//! TODO: say what this folder is for.

pub(super) mod grid;
mod interpolation;
pub(super) mod lattice;
pub(super) mod point_set;
