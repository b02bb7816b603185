//! TODO: say what this folder is for.

pub(crate) mod cells;
pub(crate) mod discontinuity;
pub(crate) mod impact_parameters;
pub(crate) mod scans;
