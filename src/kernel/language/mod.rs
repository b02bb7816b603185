//! TODO: say what this folder is for.

pub(crate) mod address;
pub(crate) mod bundle;
pub(crate) mod control_flow;
pub(crate) mod number;
pub(crate) mod real;
pub(crate) mod vector;
