//! TODO: say what this folder is for.

pub(super) mod cells;
pub(super) mod discontinuity;
pub(super) mod impact_parameters;
pub(super) mod scans;
