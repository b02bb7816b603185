//! From rays to beams: the ray map of one tile, with each ray's footprint, and with more rays
//! where the map breaks.
//!
//! A pixel is the light under a tent that reaches to its neighbors' centers. Where the map is smooth
//! under that tent, one beam stands for it all. Elsewhere the pixel sums many small beams. All of
//! this depends on geometry and never on color, so a tile can be kept and shaded again.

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
