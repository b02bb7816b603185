//! The light of the stars in each beam of a tile.
//!
//! Neighboring beams see the same stars, so they are boxed into a tree. A tier is searched once, at
//! the first box that is small on its grid, and the list is narrowed on the way down to a block of beams.
//! A GPU has a [search of its own](super::gpu_search).

use nalgebra::{Matrix3, Vector3};

use super::Starfield;
use super::accumulate::{AccumulateStars, ShiftStars};
use super::cube_grid::BoundingBox;
use super::filter::{BuildStarFilters, BvhNode, EMPTY_BOUND, PointSpread, StarFilter};
use super::gpu_search::GpuStarSearch;
use super::star::{PointStar, StarCollector};
use super::tier::UNRESOLVED_CELLS;
use crate::beams::{BeamTile, SkyRotation};
use crate::kernel::{BLOCK_SIZE, Bundle, Item, Kernel, Real, SoaBuffer, Vector, gpu, inlined};
use crate::spectrum::{RgbShift, ShiftModel, Shifts};
use crate::trace::Optics;

/// A tier is searched at the first box that is no more than this many cells across.
const MAX_SEARCH_CELLS: f64 = 56.0;
/// How many boxes make one of the next level: the four that [`BuildBvhLevel`] reads at once.
const BRANCHES: usize = 4;
/// The most by which the shifts of beams that share their stars' colors may differ.
const MAX_SHIFT_RATIO: f64 = 1.04;

/// Finds the starlight in beams.
pub struct StarfieldShader {
    field: Starfield,
    point_spread: PointSpread,
    shifter: ShiftModel,
    texel_shift: RgbShift,
    cell_widths: Vec<f64>,
}

impl StarfieldShader {
    pub fn new(field: Starfield, optics: &Optics, shifter: ShiftModel) -> Self {
        let cell_widths = field.grids().map(|cube| cube.cell_width()).collect();
        Self {
            field,
            point_spread: PointSpread::new(optics),
            shifter,
            texel_shift: RgbShift::new(shifter),
            cell_widths,
        }
    }

    /// The starlight in each of a tile's beams, times its gain.
    pub fn shade(
        &self,
        tile: &BeamTile,
        gains: &SoaBuffer<f64>,
        frame: &SkyRotation,
    ) -> SoaBuffer<Vector<f64>> {
        let count = tile.beams.len();
        if gpu::is_active() {
            return self.shade_on_gpu(tile, gains, frame);
        }
        let Some(rotation) = search_rotation(tile, gains, frame) else {
            return SoaBuffer::new(count);
        };
        let (rotation_rows, mut nodes) = (rotation.transpose().into(), SoaBuffer::new(count));
        let (sights, radiance) = self.build_filters(tile, gains, frame, &rotation_rows, &mut nodes);
        let mut tree = vec![nodes];
        while let Some(children) = tree.last().filter(|level| level.len() > 1) {
            let count = children.len().div_ceil(BRANCHES);
            let mut parents = SoaBuffer::new(count);
            BuildBvhLevel { children, parents: &mut parents }.launch(count);
            tree.push(parents);
        }
        let mut lists = vec![SoaBuffer::default(); tree.len() + 1];
        let mut search = BvhSearch {
            shader: self,
            are_streaked: frame.is_moving(),
            filters: &sights,
            rotation,
            rotation_rows,
            levels: &tree,
            scratch_cells: SoaBuffer::default(),
            radiance,
        };
        search.descend(0, &mut lists, (1 << self.cell_widths.len()) - 1);
        search.radiance
    }

    /// The same on a GPU, with no tree.
    fn shade_on_gpu(
        &self,
        tile: &BeamTile,
        gains: &SoaBuffer<f64>,
        sky_rotation: &SkyRotation,
    ) -> SoaBuffer<Vector<f64>> {
        let (sights, light) = self.build_filters(
            tile,
            gains,
            sky_rotation,
            &Matrix3::identity().into(),
            &mut SoaBuffer::default(),
        );
        let seekers = GpuStarSearch { tile, sky_rotation, filters: &sights, shifter: self.shifter };
        let light =
            self.field.catalog.iter().fold(light, |light, tier| seekers.add_tier(tier, &light));
        let faint = self
            .field
            .faint
            .iter()
            .flat_map(|faint| (0..faint.grids().count()).map(|tier| faint.tier(tier)));
        faint.fold(light, |light, tier| seekers.add_tier(tier, &light))
    }

    /// Each beam's sight on axes that have this `turn`, and its light from the tiers that it sees summed.
    fn build_filters(
        &self,
        tile: &BeamTile,
        gains: &SoaBuffer<f64>,
        sky_rotation: &SkyRotation,
        search_from_panorama: &[[f64; 3]; 3],
        leaves: &mut SoaBuffer<BvhNode>,
    ) -> (SoaBuffer<StarFilter>, SoaBuffer<Vector<f64>>) {
        let (count, widths) = (tile.beams.len(), self.cell_widths.iter().copied());
        let (mut sights, mut light) = (SoaBuffer::new(count), SoaBuffer::new(count));
        BuildStarFilters {
            tile,
            gains,
            sky_rotation,
            search_from_panorama,
            point_spread: &self.point_spread,
            field: &self.field,
            cell_width_range: [
                widths.clone().fold(f64::INFINITY, f64::min),
                widths.fold(0.0, f64::max),
            ],
            texel_shift: &self.texel_shift,
            filters: &mut sights,
            leaves,
            radiance: &mut light,
        }
        .launch(count);
        (sights, light)
    }
}

/// A turn to axes on which the boxes of a tile's beams are narrow: those of one beam's streak, or else of its
/// footprint. There is none if no beam sees the sky.
fn search_rotation(
    tile: &BeamTile,
    gains: &SoaBuffer<f64>,
    frame: &SkyRotation,
) -> Option<Matrix3<f64>> {
    let (count, gains) = (tile.beams.len(), gains.column(0));
    let index = (count / 2..count).chain(0..count / 2).find(|&index| gains[index] > 0.0)?;
    let drift = if tile.sky_motion.is_empty() {
        Vector::filled(0.0)
    } else {
        tile.sky_motion.host_get(index)
    };
    let (patch, drift) = frame.to_panorama(tile.beams.host_get(index).sky, drift);
    let ways = patch.differentials.into_iter().chain(drift);
    let longest = ways.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    let [direction, along] =
        [patch.direction, longest].map(|vector| Vector3::from(vector.normalized().0));
    let Some(aside) = direction.cross(&along).try_normalize(1e-3) else {
        return Some(Matrix3::identity());
    };
    Some(Matrix3::from_columns(&[aside.cross(&direction), aside, direction]).transpose())
}

/// The search of one tile.
struct BvhSearch<'a> {
    shader: &'a StarfieldShader,
    are_streaked: bool,
    filters: &'a SoaBuffer<StarFilter>,
    /// From the panorama's frame to that of the sights, and the same by rows.
    rotation: Matrix3<f64>,
    rotation_rows: [[f64; 3]; 3],
    /// The beams' own boxes, then boxes of those, and so on up to one.
    levels: &'a [SoaBuffer<BvhNode>],
    scratch_cells: SoaBuffer<Vector<f64, 2>>,
    radiance: SoaBuffer<Vector<f64>>,
}

impl BvhSearch<'_> {
    /// Visits a node. The last of the `lists` has its parent's stars, and the others are for its own level and
    /// those under it. There is a bit for each tier that is `pending`.
    fn descend(&mut self, index: usize, lists: &mut [SoaBuffer<PointStar>], mut pending: u32) {
        let level = lists.len() - 2;
        let node = self.levels[level].host_get(index);
        let [.., stars, inherited] = lists else { return };
        if node.min_radius > EMPTY_BOUND / 2.0 {
            return;
        }
        let bounds = BoundingBox { low: node.corners[0].0, high: (-node.corners[1]).0 };
        stars.clear();
        CullStars { inherited, bounds: &bounds, stars }.launch(inherited.len());

        // No box under it can be shorter than a streak.
        let diameter = bounds.diagonal() + node.minus_streak_length;
        for (tier, &width) in self.shader.cell_widths.iter().enumerate() {
            if node.min_radius >= UNRESOLVED_CELLS * width {
                pending &= !(1 << tier);
            } else if pending >> tier & 1 == 1
                && (level == 0 || diameter < MAX_SEARCH_CELLS * width)
            {
                pending &= !(1 << tier);
                let mut finds = StarCollector {
                    rotation: &self.rotation_rows,
                    bounds: &bounds,
                    stars,
                    scratch_cells: &mut self.scratch_cells,
                };
                self.shader.field.find(
                    tier,
                    &bounds.corners(&self.rotation.transpose()),
                    &mut finds,
                );
            }
        }

        let (beams, [least, most]) =
            (BRANCHES.pow(level as u32), [node.shifts[0], -node.shifts[1]]);
        let shares_colors =
            self.shader.shifter.shown == Shifts::None || most <= least * MAX_SHIFT_RATIO;
        if pending == 0 && stars.is_empty() {
            return;
        }
        if pending == 0 && beams <= BLOCK_SIZE && shares_colors {
            self.accumulate(index * beams..(index + 1) * beams, stars, least.midpoint(most));
        } else {
            for child in index * BRANCHES..self.levels[level - 1].len().min((index + 1) * BRANCHES)
            {
                self.descend(child, &mut lists[..=level], pending);
            }
        }
    }

    fn accumulate(
        &mut self,
        beams: std::ops::Range<usize>,
        stars: &mut SoaBuffer<PointStar>,
        shift: f64,
    ) {
        let StarfieldShader { shifter, texel_shift, .. } = self.shader;
        if shifter.shown != Shifts::None {
            let count = stars.len();
            ShiftStars { stars, shifter: *shifter, shift }.launch(count);
        }
        let shared_shift = (shifter.shown == Shifts::All).then_some((texel_shift, shift));
        AccumulateStars {
            beams,
            filters: self.filters,
            stars,
            are_streaked: self.are_streaked,
            shared_shift,
            radiance: &mut self.radiance,
        }
        .launch(BLOCK_SIZE);
    }
}

/// Makes one level of the tree from the one under it.
struct BuildBvhLevel<'a> {
    children: &'a SoaBuffer<BvhNode>,
    parents: &'a mut SoaBuffer<BvhNode>,
}

impl Kernel for BuildBvhLevel<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let left = item.index() * -(BRANCHES as f64) + self.children.len() as f64;
        let parent = BvhNode::filled(item.zero).map_indexed(inlined!(|plane, zero: V| {
            let children = item.load_vec4(self.children.column(plane).as_chunks().0);
            let child = inlined!(|index: usize| V::select(
                left.above(index as f64),
                children[index],
                zero + EMPTY_BOUND
            ));
            children[0].min(child(1)).min(child(2).min(child(3)))
        }));
        self.parents.set(item, parent);
    }
}

/// Keeps those of a list's stars that are in a box.
struct CullStars<'a> {
    inherited: &'a SoaBuffer<PointStar>,
    bounds: &'a BoundingBox,
    stars: &'a mut SoaBuffer<PointStar>,
}

impl Kernel for CullStars<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let star = self.inherited.get(item);
        self.stars.push(item.zero, item.active & self.bounds.contains(star.direction), star);
    }
}
