//! Finds and sums the stars under each beam on a GPU, where every beam walks the grid cells around it by itself.
//!
//! A *beam* is a narrow bundle of rays, and its *filter* is the truncated Gaussian on the sky that weights its stars. A
//! [tier](super::tier) is the stars in one range of brightness, on a cube map of cells. A beam *resolves* a tier, and
//! sees points, if its filter covers few cells.
//!
//! The CPU's [search](super::search) shares lists of stars among beams, under the host's control, which would need a
//! readback at each step. Here one dispatch handles one tier. With motion blur a beam sweeps a *streak* over the sky,
//! and the cells near that are visited row by row, as in rasterizing a thick line. A direction's *depth* is its
//! component along the axis of a face of the cube.
//!
//! A `Kernel` here is a compute shader, and `V` a float in one of its threads; see [`crate::kernel`]. `when!` and
//! `repeat!` are a masked `if` and loop, and list what they change. `map_each` maps each component, and `inlined!`
//! forces a closure inline.

use super::cube_grid::{MIN_FACE_DEPTH, in_face_frame};
use super::filter::StarFilter;
use super::star::PointStar;
use super::tier::{GriddedTier, UNRESOLVED_CELLS};
use crate::beams::{BeamTile, SkyRotation};
use crate::kernel::{Bundle as _, Item, Kernel, Real, SoaBuffer, Vector, inlined, repeat, when};
use crate::spectrum::{ShiftModel, Shifts};

/// The depth of a streak's end is raised to at least this, which keeps its projection onto a face finite.
const MIN_STREAK_DEPTH: f64 = 0.05;

/// The beams of a tile (a rectangle of the picture), ready to search for stars.
pub struct GpuStarSearch<'a> {
    pub tile: &'a BeamTile,
    pub sky_rotation: &'a SkyRotation,
    /// Each beam's filter, in the coordinates of the sky's panorama, to which `sky_rotation` turns a beam.
    pub filters: &'a SoaBuffer<StarFilter>,
    /// How a beam's frequency shift changes the color and the brightness of its stars.
    pub shift_model: ShiftModel,
}

impl GpuStarSearch<'_> {
    /// Returns each beam's radiance `before`, plus that of the stars of `tier` that it resolves.
    pub fn add_tier(
        &self,
        tier: impl GriddedTier,
        before: &SoaBuffer<Vector<f64>>,
    ) -> SoaBuffer<Vector<f64>> {
        let mut after = SoaBuffer::new(before.len());
        GatherTierStars { search: self, tier, before, after: &mut after }
            .launch_on_gpu(before.len());
        after
    }
}

/// For each beam, sums the stars of one tier on each of the six faces that its filter may touch.
struct GatherTierStars<'a, T> {
    search: &'a GpuStarSearch<'a>,
    tier: T,
    before: &'a SoaBuffer<Vector<f64>>,
    after: &'a mut SoaBuffer<Vector<f64>>,
}

impl<T: GriddedTier> Kernel for GatherTierStars<'_, T> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let GpuStarSearch { tile, sky_rotation, filters, .. } = self.search;
        let (filter, mut sum) = (filters.get(item), Vector::filled(item.zero));
        // `peak` is the filter's value at its center, and `radius` is where it ends, in radians.
        let live = filter.peak.above(0.0)
            & filter.radius.below(UNRESOLVED_CELLS * self.tier.grid().cell_width());
        when!(live => [sum] {
            // With motion blur, how far the beam moves on the sky while the shutter is open.
            let (_, motion) = sky_rotation.to_panorama(tile.beams.get(item).sky, tile.sky_motion.get(item));
            // `sum` is still 0 here.
            let no_streak = sum;
            let half_streak = motion.map_or(no_streak, inlined!(|motion: Vector<V>| motion * item.zero.constant(0.5)));
            repeat!(for face in item.zero.constant(6.0) => [sum] {
                let ends = [in_face_frame(face, filter.direction - half_streak), in_face_frame(face, filter.direction + half_streak)];
                let is_near = live & (ends[0].0.max(ends[1].0) + filter.radius).above(MIN_FACE_DEPTH);
                when!(is_near => [sum] { sum = self.add_face_stars(face, ends, &filter, sum, is_near) });
            });
        });
        self.after.set(item, self.before.get(item).add_scaled(sum, filter.peak));
    }
}

impl<T: GriddedTier> GatherTierStars<'_, T> {
    /// Adds to `sum` the stars of a face that are within the filter's radius of its streak. The streak projects to a
    /// straight line on the face. Each of its `ends` is a depth, and the two components along the face.
    #[inline(always)]
    fn add_face_stars<V: Real>(
        &self,
        face: V,
        ends: [(V, Vector<V, 2>); 2],
        filter: &StarFilter<V>,
        mut sum: Vector<V>,
        live: V::Mask,
    ) -> Vector<V> {
        let (grid, GpuStarSearch { sky_rotation, shift_model, .. }) =
            (self.tier.grid(), self.search);
        // `grid.0` is the number of cells along an edge of the cube.
        let (cells_per_unit, last) = (1.0 / grid.cell_width(), (grid.0 - 1) as f64);
        let in_cells = inlined!(|(depth, lateral): (V, Vector<V, 2>)| {
            lateral
                .map_each(inlined!(|lateral: V| (lateral / depth.at_least(MIN_STREAK_DEPTH) + 1.0)
                    * cells_per_unit))
        });
        let (from, to) = (in_cells(ends[0]), in_cells(ends[1]));
        // The filter's radius in cells. On a face, two directions are at most the sine of their angle apart, over the
        // product of their depths.
        let depth = ends[0].0.min(ends[1].0).at_least(MIN_STREAK_DEPTH);
        let margin = filter.radius * cells_per_unit
            / (depth * (depth - filter.radius).at_least(MIN_FACE_DEPTH));
        // The first of the rows or columns within `margin` of the range between two coordinates, and their count.
        let index_range = inlined!(|a: V, b: V| {
            let first = (a.min(b) - margin).floor().at_least(0.0);
            (first, (a.max(b) + margin).floor().at_most(last) - first + 1.0)
        });
        let add = inlined!(|sum: Vector<V>, star: PointStar<V>| {
            let star = if shift_model.shown == Shifts::None {
                star
            } else {
                star.shifted(*shift_model, filter.shift)
            };
            filter.add_star(sum, star, sky_rotation.is_moving(), live)
        });
        let (rise, (top, rows)) = (to[1] - from[1], index_range(from[1], to[1]));
        repeat!(for down in rows => [sum] {
            let row = top + down;
            // The part of the streak that is within `margin` of this row, or all of one that is nearly horizontal.
            let fractions = [row - margin, row + margin + 1.0].map_each(inlined!(|y: V| ((y - from[1]) / rise).clamped(0.0, 1.0)));
            let [a, b] = fractions.if_else(rise.abs().above(1.0), [rise.zero(), rise.one()]);
            let (left, columns) = index_range(from[0].mix(to[0], a), from[0].mix(to[0], b));
            repeat!(for across in columns => [sum] { sum = self.tier.fold_cell(face, Vector([left + across, row]), sum, add) });
        });
        sum
    }
}
