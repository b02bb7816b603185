//! TODO: say what this folder is for.

pub(crate) mod bounds;
pub(crate) mod medium;
pub(crate) mod polarized;
pub(crate) mod radiance;
pub(crate) mod ray_cone;
pub(crate) mod surface;
