//! Tiers of stars.

use super::cube_grid::CubeGrid;
use super::star::PointStar;
use crate::kernel::{Number, Real, Vector};

/// A tier fades from points to summed light as a beam's reach goes between these numbers of its cells.
pub const RESOLVED_CELLS: f64 = 3.0;
pub const UNRESOLVED_CELLS: f64 = 4.5;

/// The part of a tier that a beam sees as points, when it reaches this many of its cells.
#[inline(always)]
pub fn resolved_fraction<V: Number>(cells: V) -> V {
    ((cells - UNRESOLVED_CELLS) * (1.0 / (RESOLVED_CELLS - UNRESOLVED_CELLS))).clamped(0.0, 1.0)
}

/// A tier, as the stars in each cell of a grid.
pub trait GriddedTier {
    fn grid(&self) -> CubeGrid;

    /// Adds each star of one cell to a sum.
    fn fold_cell<V: Real>(
        &self,
        face: V,
        cell: Vector<V, 2>,
        sum: Vector<V>,
        add: impl Fn(Vector<V>, PointStar<V>) -> Vector<V>,
    ) -> Vector<V>;
}
