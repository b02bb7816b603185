//! The tracers. Each has a function `trace` that takes a queue of rays, and stores what each meets for later shading.
//!
//! | module | its job |
//! | --- | --- |
//! | [`kerr`] | the exact geodesics, which pictures use by default |
//! | [`double_negative`] | the same geodesics from the equations of James et al. 2015, as a slow reference |
//! | [`flat`] | straight rays, with no gravity |
//! | [`lens`] | straight rays with one bend each |
//! | [`cpu_fallback`] | runs any of the four above on the CPU, for rays that a GPU cannot trace |
//! | [`integration`] | the adaptive integration loop of `kerr`, which rays traced for measurement share |
//! | [`visitor`] | how that loop shows each step to its caller, and the visitor that records equatorial crossings |

pub(super) mod cpu_fallback;
pub(super) mod double_negative;
pub(super) mod flat;
pub(super) mod integration;
pub(super) mod kerr;
pub(super) mod lens;
pub(super) mod visitor;
