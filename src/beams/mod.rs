//! Turns a tile (a rectangle of pixels) into beams: rays with a footprint and a weight, ready to be shaded.
//!
//! The *ray map* takes a point of the image to what its ray finds: the hits on the accretion disk, and the direction in
//! which it reaches the sky. A pixel's value is the radiance under a tent filter that reaches to its neighbors'
//! centers. Where the map is smooth under that filter, one *pixel beam* stands for the whole pixel. Across a
//! discontinuity, such as the edge of the hole's shadow or the photon ring, the pixel sums many *subpixel beams*
//! (adaptive supersampling).
//!
//! | module | step |
//! | --- | --- |
//! | [`primary`] | finds one ray for each pixel, by tracing or by interpolation |
//! | [`supersampling`] | finds the discontinuities between those rays, and traces more rays across them |
//! | [`footprint`] | makes beams from rays, with ray differentials from their neighbors |
//! | [`motion`] | for motion blur, finds how each beam moves, and which pixels need a shorter shutter interval |
//!
//! [`pipeline`] runs the first three, and the result is a [`BeamTile`]. Every choice here depends on geometry and
//! never on color, so a tile can be cached and shaded again. `Sampling` says how many rays a pixel gets, and a
//! `SkyRotation` takes a ray's direction to the axes of the sky's texture.

mod footprint;
mod motion;
mod pipeline;
mod primary;
mod sampling;
mod sky_rotation;
mod supersampling;
mod tile;

pub(crate) use motion::{MAX_STRAIGHT_SKY_MOTION, ShutterRays};
pub(crate) use primary::grid::RayGrid;
pub(crate) use primary::lattice::Lattice;
pub(crate) use primary::point_set::PointSet;
pub use sampling::Sampling;
pub(crate) use sky_rotation::SkyRotation;
pub(crate) use supersampling::discontinuity::MAX_SKY_STEP;
pub(crate) use supersampling::impact_parameters::ImpactParameters;
pub(crate) use tile::{Beam, BeamTile, SkyHit};
