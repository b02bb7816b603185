//! TODO: say what this folder is for.

pub(super) mod cpu_fallback;
pub(super) mod double_negative;
pub(super) mod flat;
pub(super) mod integration;
pub(super) mod kerr;
pub(super) mod lens;
pub(super) mod visitor;
