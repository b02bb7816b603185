//! From rays to beams: the ray map of one tile, with each ray's footprint, and with more rays
//! where the map breaks.
//!
//! A pixel is the light under a tent that reaches to its neighbors' centers. Where the map is smooth
//! under that tent, one beam stands for it all. Elsewhere the pixel sums many small beams. All of
//! this depends on geometry and never on color, so a tile can be kept and shaded again.

mod bearing;
mod breaks;
mod cells;
mod coarse;
mod glimpses;
mod grid;
mod lattice;
mod motion;
mod points;
mod scans;
mod sky;
mod small;
mod stencil;
mod tile;

pub(crate) use bearing::Bearing;
pub(crate) use breaks::SKY_STEP;
pub(crate) use grid::Grid;
pub(crate) use lattice::Lattice;
pub(crate) use motion::{STRAIGHT_DRIFT, Sweep};
pub(crate) use points::Points;
pub(crate) use sky::SkyFrame;
pub(crate) use tile::{Beam, SkyPatch, Tile};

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
    pub(crate) fn passes(self) -> u32 {
        if let Self::Fixed(count) = self { count } else { 1 }
    }

    /// The width in pixels of the detail that a volume shows. Finer detail takes more steps along each ray, and the
    /// tent would hide most of it.
    pub(crate) fn beam_width(self) -> f64 {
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
