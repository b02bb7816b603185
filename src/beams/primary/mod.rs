//! TODO: say what this folder is for.

pub(crate) mod grid;
pub(crate) mod interpolation;
pub(crate) mod lattice;
pub(crate) mod point_set;
