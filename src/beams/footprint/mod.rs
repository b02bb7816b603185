//! Footprints.

pub(super) mod builder;
mod clip;
pub(super) mod differentials;
pub(super) mod pixel;
pub(super) mod sphere_hits;
pub(super) mod subpixel;
