//! The search for stars on a GPU, where each beam goes through the cells around it by itself.

use super::cube_grid::{MIN_FACE_DEPTH, in_face_frame};
use super::filter::StarFilter;
use super::star::PointStar;
use super::tier::{GriddedTier, UNRESOLVED_CELLS};
use crate::beams::{BeamTile, SkyRotation};
use crate::kernel::{Bundle, Item, Kernel, Real, SoaBuffer, Vector, inlined, repeat, when};
use crate::spectrum::{ShiftModel, Shifts};

/// The end of a streak that goes less far than this toward a face is taken to be this far.
const MIN_STREAK_DEPTH: f64 = 0.05;

/// The beams of a tile, and what they see.
pub struct GpuStarSearch<'a> {
    pub tile: &'a BeamTile,
    pub sky_rotation: &'a SkyRotation,
    /// In the panorama's frame.
    pub filters: &'a SoaBuffer<StarFilter>,
    pub shifter: ShiftModel,
}

impl GpuStarSearch<'_> {
    /// Their light so far, with that of one more tier's points.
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
        let (sight, mut sum) = (filters.get(item), Vector::filled(item.zero));
        let live = sight.peak.above(0.0)
            & sight.radius.below(UNRESOLVED_CELLS * self.tier.grid().cell_width());
        when!(live => [sum] {
            let (_, drift) = sky_rotation.to_panorama(tile.beams.get(item).sky, tile.sky_motion.get(item));
            let half = drift.map_or(sum, inlined!(|drift: Vector<V>| drift * item.zero.constant(0.5)));
            repeat!(for face in item.zero.constant(6.0) => [sum] {
                let ends = [in_face_frame(face, sight.direction - half), in_face_frame(face, sight.direction + half)];
                let is_near = live & (ends[0].0.max(ends[1].0) + sight.radius).above(MIN_FACE_DEPTH);
                when!(is_near => [sum] { sum = self.add_face_stars(face, ends, &sight, sum, is_near) });
            });
        });
        self.after.set(item, self.before.get(item).add_scaled(sum, sight.peak));
    }
}

impl<T: GriddedTier> GatherTierStars<'_, T> {
    /// Adds the stars within reach of a streak, which on a face is a straight line between its `ends`.
    #[inline(always)]
    fn add_face_stars<V: Real>(
        &self,
        face: V,
        ends: [(V, Vector<V, 2>); 2],
        sight: &StarFilter<V>,
        mut sum: Vector<V>,
        live: V::Mask,
    ) -> Vector<V> {
        let (cube, GpuStarSearch { sky_rotation, shifter, .. }) = (self.tier.grid(), self.search);
        let (per_width, last) = (1.0 / cube.cell_width(), (cube.0 - 1) as f64);
        let in_cells = inlined!(|(depth, aside): (V, Vector<V, 2>)| {
            aside.map_each(inlined!(
                |aside: V| (aside / depth.at_least(MIN_STREAK_DEPTH) + 1.0) * per_width
            ))
        });
        let (from, to) = (in_cells(ends[0]), in_cells(ends[1]));
        // Two directions are on a face at most the sine of their angle apart, over the product of their depths.
        let depth = ends[0].0.min(ends[1].0).at_least(MIN_STREAK_DEPTH);
        let margin =
            sight.radius * per_width / (depth * (depth - sight.radius).at_least(MIN_FACE_DEPTH));
        // The first of the lines that are within that of two places, and how many there are.
        let lines = inlined!(|a: V, b: V| {
            let first = (a.min(b) - margin).floor().at_least(0.0);
            (first, (a.max(b) + margin).floor().at_most(last) - first + 1.0)
        });
        let add = inlined!(|sum: Vector<V>, star: PointStar<V>| {
            let star = if shifter.shown == Shifts::None {
                star
            } else {
                star.shifted(*shifter, sight.shift)
            };
            sight.add_star(sum, star, sky_rotation.is_moving(), live)
        });
        let (rise, (top, rows)) = (to[1] - from[1], lines(from[1], to[1]));
        repeat!(for down in rows => [sum] {
            let row = top + down;
            let parts = [row - margin, row + margin + 1.0].map_each(inlined!(|y: V| ((y - from[1]) / rise).clamped(0.0, 1.0)));
            let [a, b] = parts.if_else(rise.abs().above(1.0), [rise.zero(), rise.one()]);
            let (left, columns) = lines(from[0].mix(to[0], a), from[0].mix(to[0], b));
            repeat!(for across in columns => [sum] { sum = self.tier.fold_cell(face, Vector([left + across, row]), sum, add) });
        });
        sum
    }
}
