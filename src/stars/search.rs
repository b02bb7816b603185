//! Finds the stars under each beam of a tile (a rectangle of the picture), and sums their light.
//!
//! A *beam* is a narrow bundle of rays. Its [filter](super::filter) is the Gaussian on the sky that weights its stars,
//! and with motion blur sweeps a *streak*. A [tier](super::tier) is the stars in one range of brightness, on a grid of
//! cells. A beam *resolves* a tier, and sees points, if its filter covers few cells.
//!
//! Neighboring beams see the same stars, so the bounding boxes of their filters are gathered into a bounding volume
//! hierarchy (BVH), in the beams' own order. Each tier is queried once on the way down, at the first box that covers
//! few of its cells. The list of stars is culled at each lower level, and summed once a node is no larger than a
//! *block* of [`BLOCK_SIZE`] beams. A GPU has a [search of its own](super::gpu_search).
//!
//! A `Kernel` is a compute kernel, and `V` has one of its items per SIMD lane; see [`crate::kernel`]. `inlined!` forces
//! a closure inline. `host_get` reads a buffer's record outside a kernel, and a buffer's `column` is one component of
//! all its records.

use nalgebra::{Matrix3, Vector3};

use super::Starfield;
use super::accumulate::{AccumulateStars, ShiftStars};
use super::cube_grid::BoundingBox;
use super::filter::{BuildStarFilters, BvhNode, EMPTY_BOUND, PointSpread, StarFilter};
use super::gpu_search::GpuStarSearch;
use super::star::{PointStar, StarCollector};
use super::tier::UNRESOLVED_CELLS;
use crate::beams::{BeamTile, SkyRotation};
use crate::kernel::{BLOCK_SIZE, Bundle as _, Item, Kernel, Real, SoaBuffer, Vector, gpu, inlined};
use crate::spectrum::{RgbShift, ShiftModel, Shifts};
use crate::trace::Optics;

/// A tier is queried at the first box whose diagonal, less the longest streak, is under this many of its cells.
const MAX_SEARCH_CELLS: f64 = 56.0;
/// The children of a node: the four that [`BuildBvhLevel`] loads at once.
const BRANCHES: usize = 4;
/// Beams share their stars' shifted colors only if their frequency ratios g are within this factor of each other.
const MAX_SHIFT_RATIO: f64 = 1.04;

/// Shades the stars of one picture.
pub struct StarfieldShader {
    field: Starfield,
    point_spread: PointSpread,
    shift_model: ShiftModel,
    rgb_shift: RgbShift,
    /// The width of each tier's cells, in radians.
    cell_widths: Vec<f64>,
}

impl StarfieldShader {
    /// `optics` are the settings of tracing, and `shift_model` says which effects of a frequency shift are shown.
    pub fn new(field: Starfield, optics: &Optics, shift_model: ShiftModel) -> Self {
        let cell_widths = field.grids().map(|grid| grid.cell_width()).collect();
        Self {
            field,
            point_spread: PointSpread::new(optics),
            shift_model,
            rgb_shift: RgbShift::new(shift_model),
            cell_widths,
        }
    }

    /// The radiance from stars in each of a tile's beams, times the beam's gain, a factor that is 0 where the sky is
    /// hidden.
    pub fn shade(
        &self,
        tile: &BeamTile,
        gains: &SoaBuffer<f64>,
        sky_rotation: &SkyRotation,
    ) -> SoaBuffer<Vector<f64>> {
        let count = tile.beams.len();
        if gpu::is_active() {
            return self.shade_on_gpu(tile, gains, sky_rotation);
        }
        let Some(rotation) = search_rotation(tile, gains, sky_rotation) else {
            return SoaBuffer::new(count);
        };
        let (rotation_rows, mut leaves) = (rotation.transpose().into(), SoaBuffer::new(count));
        let (filters, radiance) =
            self.build_filters(tile, gains, sky_rotation, &rotation_rows, &mut leaves);
        let mut levels = vec![leaves];
        while let Some(children) = levels.last().filter(|level| level.len() > 1) {
            let count = children.len().div_ceil(BRANCHES);
            let mut parents = SoaBuffer::new(count);
            BuildBvhLevel { children, parents: &mut parents }.launch(count);
            levels.push(parents);
        }
        let mut lists = vec![SoaBuffer::default(); levels.len() + 1];
        let mut search = BvhSearch {
            shader: self,
            are_streaked: sky_rotation.is_moving(),
            filters: &filters,
            rotation,
            rotation_rows,
            levels: &levels,
            scratch_cells: SoaBuffer::default(),
            radiance,
        };
        let all_tiers = (1 << self.cell_widths.len()) - 1;
        search.descend(0, &mut lists, all_tiers);
        search.radiance
    }

    /// [`Self::shade`] on a GPU, where each beam searches for itself and there is no BVH.
    fn shade_on_gpu(
        &self,
        tile: &BeamTile,
        gains: &SoaBuffer<f64>,
        sky_rotation: &SkyRotation,
    ) -> SoaBuffer<Vector<f64>> {
        let (filters, radiance) = self.build_filters(
            tile,
            gains,
            sky_rotation,
            &Matrix3::identity().into(),
            &mut SoaBuffer::default(),
        );
        let search =
            GpuStarSearch { tile, sky_rotation, filters: &filters, shift_model: self.shift_model };
        let radiance = self
            .field
            .catalog
            .iter()
            .fold(radiance, |radiance, tier| search.add_tier(tier, &radiance));
        let faint = self
            .field
            .faint
            .iter()
            .flat_map(|faint| (0..faint.grids().count()).map(|tier| faint.tier(tier)));
        faint.fold(radiance, |radiance, tier| search.add_tier(tier, &radiance))
    }

    /// Returns each beam's filter, in the search's frame, and its radiance from the tiers that it does not resolve. It
    /// fills in `leaves` unless that is empty.
    fn build_filters(
        &self,
        tile: &BeamTile,
        gains: &SoaBuffer<f64>,
        sky_rotation: &SkyRotation,
        search_from_panorama: &[[f64; 3]; 3],
        leaves: &mut SoaBuffer<BvhNode>,
    ) -> (SoaBuffer<StarFilter>, SoaBuffer<Vector<f64>>) {
        let (count, widths) = (tile.beams.len(), self.cell_widths.iter().copied());
        let (mut filters, mut radiance) = (SoaBuffer::new(count), SoaBuffer::new(count));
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
            rgb_shift: &self.rgb_shift,
            filters: &mut filters,
            leaves,
            radiance: &mut radiance,
        }
        .launch(count);
        (filters, radiance)
    }
}

/// The rotation from the frame of the sky's panorama to the *search's frame*, in which the tile's axis-aligned boxes
/// are tight. Its z is the direction of a beam in the middle of the list, and its x is along the longest of that beam's
/// ray differentials and its streak. It is `None` if no beam sees the sky.
fn search_rotation(
    tile: &BeamTile,
    gains: &SoaBuffer<f64>,
    sky_rotation: &SkyRotation,
) -> Option<Matrix3<f64>> {
    let (count, gains) = (tile.beams.len(), gains.column(0));
    let index = (count / 2..count).chain(0..count / 2).find(|&index| gains[index] > 0.0)?;
    let motion = if tile.sky_motion.is_empty() {
        Vector::filled(0.0)
    } else {
        tile.sky_motion.host_get(index)
    };
    let (hit, motion) = sky_rotation.to_panorama(tile.beams.host_get(index).sky, motion);
    let axes = hit.differentials.into_iter().chain(motion);
    let longest = axes.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    let [direction, along] =
        [hit.direction, longest].map(|vector| Vector3::from(vector.normalized().0));
    let Some(across) = direction.cross(&along).try_normalize(1e-3) else {
        return Some(Matrix3::identity());
    };
    Some(Matrix3::from_columns(&[across.cross(&direction), across, direction]).transpose())
}

/// The state of the traversal of one tile's BVH.
struct BvhSearch<'a> {
    shader: &'a StarfieldShader,
    /// Whether there is motion blur.
    are_streaked: bool,
    filters: &'a SoaBuffer<StarFilter>,
    /// The rotation from the panorama's frame to that of the filters and boxes.
    rotation: Matrix3<f64>,
    /// That rotation in the form that kernels take.
    rotation_rows: [[f64; 3]; 3],
    /// The BVH from its leaves, one for each beam, up to its root.
    levels: &'a [SoaBuffer<BvhNode>],
    /// Scratch space in which a tier lists the columns and rows of its cells.
    scratch_cells: SoaBuffer<Vector<f64, 2>>,
    radiance: SoaBuffer<Vector<f64>>,
}

impl BvhSearch<'_> {
    /// Visits the node with this `index` in its level, and all below it.
    ///
    /// `lists` has a list of stars for each level from the leaves to the node's own, and last the parent's, so its
    /// length gives the level. `pending` has a bit for each tier that has yet to be queried.
    fn descend(&mut self, index: usize, lists: &mut [SoaBuffer<PointStar>], mut pending: u32) {
        let level = lists.len() - 2;
        let node = self.levels[level].host_get(index);
        let [.., stars, inherited] = lists else { return };
        // A node's fields are minima over its beams' filters, with maxima negated. An empty one has `EMPTY_BOUND`.
        if node.min_radius > EMPTY_BOUND / 2.0 {
            return;
        }
        let bounds = BoundingBox { low: node.corners[0].0, high: (-node.corners[1]).0 };
        stars.clear();
        CullStars { inherited, bounds: &bounds, stars }.launch(inherited.len());

        // Going further down cannot make a box shorter than its streaks, so those do not count.
        let diameter = bounds.diagonal() + node.minus_streak_length;
        for (tier, &width) in self.shader.cell_widths.iter().enumerate() {
            if node.min_radius >= UNRESOLVED_CELLS * width {
                pending &= !(1 << tier);
            } else if pending >> tier & 1 == 1
                && (level == 0 || diameter < MAX_SEARCH_CELLS * width)
            {
                pending &= !(1 << tier);
                let mut collector = StarCollector {
                    rotation: &self.rotation_rows,
                    bounds: &bounds,
                    stars,
                    scratch_cells: &mut self.scratch_cells,
                };
                self.shader.field.find(
                    tier,
                    &bounds.corners(&self.rotation.transpose()),
                    &mut collector,
                );
            }
        }

        let (beams, [min_shift, max_shift]) =
            (BRANCHES.pow(level as u32), [node.shifts[0], -node.shifts[1]]);
        let shares_colors = self.shader.shift_model.shown == Shifts::None
            || max_shift <= min_shift * MAX_SHIFT_RATIO;
        if pending == 0 && stars.is_empty() {
            return;
        }
        if pending == 0 && beams <= BLOCK_SIZE && shares_colors {
            self.accumulate(
                index * beams..(index + 1) * beams,
                stars,
                min_shift.midpoint(max_shift),
            );
        } else {
            for child in index * BRANCHES..self.levels[level - 1].len().min((index + 1) * BRANCHES)
            {
                self.descend(child, &mut lists[..=level], pending);
            }
        }
    }

    /// Applies the frequency ratio `shift` to `stars`, and adds them to `beams`, which are all in one block.
    fn accumulate(
        &mut self,
        beams: std::ops::Range<usize>,
        stars: &mut SoaBuffer<PointStar>,
        shift: f64,
    ) {
        let StarfieldShader { shift_model, rgb_shift, .. } = self.shader;
        if shift_model.shown != Shifts::None {
            let count = stars.len();
            ShiftStars { stars, shift_model: *shift_model, shift }.launch(count);
        }
        let shared_shift = (shift_model.shown == Shifts::All).then_some((rgb_shift, shift));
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

/// Makes one level of the BVH from the level below. Each field of a parent is the minimum of its children's.
struct BuildBvhLevel<'a> {
    children: &'a SoaBuffer<BvhNode>,
    parents: &'a mut SoaBuffer<BvhNode>,
}

impl Kernel for BuildBvhLevel<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        // How many children there are from this parent's first on. The last parent may have fewer than four.
        let child_count = item.index() * -(BRANCHES as f64) + self.children.len() as f64;
        let parent = BvhNode::filled(item.zero).map_indexed(inlined!(|column, zero: V| {
            let children = item.load_vec4(self.children.column(column).as_chunks().0);
            let child = inlined!(|index: usize| V::select(
                child_count.above(index as f64),
                children[index],
                zero + EMPTY_BOUND
            ));
            children[0].min(child(1)).min(child(2).min(child(3)))
        }));
        self.parents.set(item, parent);
    }
}

/// Copies to `stars` those of the `inherited` stars that are within `bounds`.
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
