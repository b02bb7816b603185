//! TODO: say what this folder is for.

pub(crate) mod cpu_fallback;
pub(crate) mod double_negative;
pub(crate) mod flat;
pub(crate) mod integration;
pub(crate) mod kerr;
pub(crate) mod lens;
pub(crate) mod visitor;
