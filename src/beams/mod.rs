//! From rays to beams: the ray map of one tile, with each ray's footprint, and with more rays
//! where the map breaks.
//!
//! A pixel is the light under a tent that reaches to its neighbors' centers. Where the map is smooth
//! under that tent, one beam stands for it all. Elsewhere the pixel sums many small beams. All of
//! this depends on geometry and never on color, so a tile can be kept and shaded again.

mod footprint;
mod motion;
mod primary;
mod sky_rotation;
mod supersampling;
mod tile;

pub(crate) use motion::{MAX_STRAIGHT_SKY_MOTION, ShutterRays};
pub(crate) use primary::grid::RayGrid;
pub(crate) use primary::lattice::Lattice;
pub(crate) use primary::point_set::PointSet;
pub(crate) use sky_rotation::SkyRotation;
pub(crate) use supersampling::discontinuity::MAX_SKY_STEP;
pub(crate) use supersampling::impact_parameters::ImpactParameters;
pub(crate) use tile::{Beam, BeamTile, SkyHit};

/// How many rays a pixel gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// As few as a smooth part of the picture needs, and as many as edges and the photon ring do.
    Auto,
    /// As `Auto`, but with few rays on edges and less detail in clouds: for a picture that is moving.
    Quick,
    /// Exactly this many.
    Fixed(u32),
}

impl Sampling {
    /// How many tiles of beams add up to one tile of pixels.
    pub(crate) fn pass_count(self) -> u32 {
        if let Self::Fixed(count) = self { count } else { 1 }
    }

    /// The width in pixels of the detail that a volume shows. Finer detail takes more steps along each ray, and the
    /// tent would hide most of it.
    pub(crate) fn volume_detail_width(self) -> f64 {
        match self {
            Self::Auto => 1.0,
            Self::Quick => 1.5,
            Self::Fixed(count) => f64::from(count).powf(-0.25).max(0.7),
        }
    }

    pub(crate) fn is_adaptive(self) -> bool {
        !matches!(self, Self::Fixed(_))
    }
}
