//! What all tiers of stars have in common: a grid of cells, and a level of detail.
//!
//! A *tier* is the stars in one range of brightness, on a cube map ([`CubeGrid`]) with at most a few in a typical cell.
//! A *beam*, a bundle of rays, weights stars with a Gaussian *filter* on the sky. If that covers few cells, the beam
//! *resolves* the tier, and sums its stars as points. A wider beam takes the tier's mean radiance instead, which bounds
//! the work for each beam.
//!
//! `V` is a float with one value per SIMD lane; see [`crate::kernel`]. `Real` is a `Number` that can also access
//! memory.

use super::cube_grid::CubeGrid;
use super::star::PointStar;
use crate::kernel::{Number, Real, Vector};

/// A beam fully resolves a tier if its filter's radius is at most this many of the tier's cells.
pub const RESOLVED_CELLS: f64 = 3.0;
/// A beam sees only a tier's mean radiance if its filter's radius is at least this many cells.
pub const UNRESOLVED_CELLS: f64 = 4.5;

/// The fraction of a tier's light that a beam takes as points. It falls linearly from 1 to 0 between those two radii.
#[inline(always)]
pub fn resolved_fraction<V: Number>(radius_in_cells: V) -> V {
    ((radius_in_cells - UNRESOLVED_CELLS) * (1.0 / (RESOLVED_CELLS - UNRESOLVED_CELLS)))
        .clamped(0.0, 1.0)
}

/// A tier whose stars can be visited cell by cell.
pub trait GriddedTier {
    fn grid(&self) -> CubeGrid;

    /// Folds `add` over the stars in the cell with this column and row of a face, starting from `sum`. The stars'
    /// directions are in the coordinates of the sky's panorama, and `sum` is an RGB radiance.
    fn fold_cell<V: Real>(
        &self,
        face: V,
        cell: Vector<V, 2>,
        sum: Vector<V>,
        add: impl Fn(Vector<V>, PointStar<V>) -> Vector<V>,
    ) -> Vector<V>;
}
