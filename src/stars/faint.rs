//! Millions of procedural faint stars, which follow the Milky Way and are never stored.
//!
//! The stars are split by brightness into [tiers](super::tier), each with its own *grid*, a cube map over the sky. Each
//! cell holds at most one star, and a hash of the cell's coordinates decides whether it does, and the star's position,
//! flux and color. A star's *rank* is how many stars of the sky are brighter. A beam (a bundle of rays) *resolves* a
//! tier, and sees points, if its Gaussian filter covers few cells. Directions are in the coordinates of the sky's
//! panorama.
//!
//! A `Kernel` is a compute kernel, and `V` has one of its items per SIMD lane; see [`crate::kernel`]. `when!` is a
//! masked `if`, and lists what it changes. `inlined!` forces a closure inline, and `item.zero` is 0 in each lane. A
//! *box* is a 3D bounding box of unit directions, given by its eight corners.

use super::Frame;
use super::cube_grid::{BoxCorners, CellSwath, CubeGrid, CubePoint, solid_angle_per_area};
use super::density::StarDensity;
use super::star::{PointStar, StarCollector, flux_from_magnitude, kelvin_from_color_index};
use super::tier::{GriddedTier, resolved_fraction};
use crate::kernel::random::{KEY_MULTIPLIERS, SplitMix64, hash, uniform};
use crate::kernel::{
    Bundle as _, Item, Kernel, Number, Real, SoaBuffer, Vector, inlined, math, when,
};
use crate::spectrum::BlackbodyLanes;
use crate::texture::Texture;

/// The faint stars begin where the Bright Star Catalogue ends, with about 9,000 stars brighter than magnitude 6.5.
const FIRST_RANK: f64 = 9000.0;
const FIRST_MAGNITUDE: f64 = 6.5;
/// A star's flux goes as this power of its rank, since the count of stars grows with the magnitude m as 10^(0.45 m).
const FLUX_EXPONENT: f64 = -0.4 / 0.45;
/// Each tier ends at this many times the rank that it begins with.
const TIER_GROWTH: f64 = 4.0;

/// The parameters from which all the faint stars of a sky are computed.
#[derive(Debug)]
pub struct FaintStars {
    density: StarDensity,
    tiers: Vec<TierParameters>,
    /// The flux of the brightest faint star.
    first_flux: f64,
    /// The stars' mean color in linear RGB, for tiers that a beam does not resolve.
    mean_color: [f64; 3],
}

#[derive(Debug)]
struct TierParameters {
    grid: CubeGrid,
    seed: u32,
    /// The tier's first and last rank, divided by [`FIRST_RANK`].
    ranks: [f64; 2],
    /// The probability of a star in a cell in the middle of a face, where the [`StarDensity`] is 1.
    probability: f64,
    /// The tier's mean flux per solid angle, where the density is 1.
    radiance: f64,
}

impl FaintStars {
    /// A sky with about `count` faint stars. `milky_way` is in galactic coordinates, and the sky's panorama in `frame`.
    pub fn new(count: u32, seed: u32, milky_way: &Texture, frame: Frame) -> Self {
        let colors = (0..64).map(|step| {
            BlackbodyLanes::new(kelvin_at_quantile((f64::from(step) + 0.5) / 64.0)).color
        });
        let mut field = Self {
            density: StarDensity::new(milky_way, frame),
            tiers: Vec::new(),
            first_flux: flux_from_magnitude(FIRST_MAGNITUDE),
            mean_color: colors
                .fold(Vector::filled(0.0), |sum, color| sum.add_scaled(color, 1.0 / 64.0))
                .0,
        };

        // Stars per steradian for each unit of relative rank, where the density is 1.
        let per_steradian = FIRST_RANK / field.density.integral();
        let last = 1.0 + f64::from(count) / FIRST_RANK;
        let mut first = 1.0;
        let mut random = SplitMix64(seed.into());
        while first < last {
            let ranks = [first, last.min(TIER_GROWTH * first)];
            // The grid is just fine enough for a full tier to have a probability of 1 at most. The last tier may be
            // nearly empty, and keeps a full tier's grid because its stars are as faint.
            let grid = CubeGrid(
                (2.0 * ((TIER_GROWTH - 1.0) * first * per_steradian).sqrt()).ceil() as usize,
            );
            // The antiderivative of the relative flux over the relative rank.
            let [from, to] =
                ranks.map(|rank| rank.powf(1.0 + FLUX_EXPONENT) / (1.0 + FLUX_EXPONENT));
            field.tiers.push(TierParameters {
                grid,
                seed: random.bits() as u32,
                ranks,
                probability: (ranks[1] - ranks[0]) * per_steradian * grid.cell_width().powi(2),
                radiance: (to - from) * field.first_flux * per_steradian,
            });
            first *= TIER_GROWTH;
        }
        field
    }

    /// The expected sum of the stars' fluxes, and that of their squares.
    pub(super) fn flux_moments(&self) -> [f64; 2] {
        let last = self.tiers.last().map_or(1.0, |tier| tier.ranks[1]);
        [1, 2].map(|power| {
            let exponent = 1.0 + f64::from(power) * FLUX_EXPONENT;
            FIRST_RANK * (last.powf(exponent) - 1.0) / exponent * self.first_flux.powi(power)
        })
    }

    pub(super) fn grids(&self) -> impl Iterator<Item = CubeGrid> {
        self.tiers.iter().map(|tier| tier.grid)
    }

    pub(super) fn tier(&self, index: usize) -> FaintTier<'_> {
        FaintTier {
            density: &self.density,
            parameters: &self.tiers[index],
            first_flux: self.first_flux,
        }
    }

    /// Offers `collector`, which keeps those in its bounds, the stars of the tier with this index, in every cell that a
    /// box around some directions may touch. Those cells come in *swaths*: parallelograms on one face, with a run of
    /// `width` cells in each row.
    pub(super) fn find(&self, tier: usize, corners: &BoxCorners, collector: &mut StarCollector) {
        let tier = self.tier(tier);
        for swath in tier.grid().swaths(corners) {
            collector.scratch_cells.clear();
            FindOccupiedCells { tier, swath: &swath, cells: collector.scratch_cells }
                .launch(swath.rows.len() * swath.width);
            let count = collector.scratch_cells.len();
            CollectFaintStars { tier, face: swath.face, collector }.launch(count);
        }
    }

    /// The expected radiance of the stars that a beam does not resolve, if its filter has this radius in radians.
    #[inline(always)]
    pub(super) fn unresolved_radiance<V: Real>(
        &self,
        direction: Vector<V>,
        radius: V,
    ) -> Vector<V> {
        let mut radiance = radius.zero();
        for tier in &self.tiers {
            radiance = radiance
                - (resolved_fraction(radius * (1.0 / tier.grid.cell_width())) - 1.0)
                    * tier.radiance;
        }
        Vector::splat(radius, self.mean_color) * (radiance * self.density.mean(direction, radius))
    }
}

/// The temperature in kelvin at a quantile, from 0 to 1, of the bright stars' colors. Their B−V runs from −0.15 to
/// 1.55, and is nearly three times as common at the blue end.
#[inline(always)]
fn kelvin_at_quantile<V: Number>(quantile: V) -> V {
    kelvin_from_color_index(math::polynomial(quantile, &[-0.15, 0.9, 0.8]))
}

/// One tier of faint stars, with all that is needed to compute them. A `cell` is a column and a row on a face.
#[derive(Clone, Copy)]
pub struct FaintTier<'a> {
    density: &'a StarDensity,
    parameters: &'a TierParameters,
    first_flux: f64,
}

impl FaintTier<'_> {
    /// Two of a cell's random numbers, each from 0 to 1. Pair 0 decides whether it has a star, pair 1 places the star,
    /// and pair 2 gives its rank and its color.
    #[inline(always)]
    fn random_pair<V: Real>(
        &self,
        face: V,
        Vector([col, row]): Vector<V, 2>,
        pair: u32,
    ) -> Vector<V, 2> {
        // The multipliers combine the coordinates into one key, and `uniform` maps a hash's high bits to [0, 1).
        let row_hash =
            hash(row.to_int() + (face.to_int() * KEY_MULTIPLIERS[1] + self.parameters.seed));
        let bits = hash(
            col.to_int() * KEY_MULTIPLIERS[0] + row_hash + KEY_MULTIPLIERS[2].wrapping_mul(pair),
        );
        Vector([uniform(bits), uniform(bits << 16)])
    }

    #[inline(always)]
    fn has_star<V: Real>(&self, face: V, cell: Vector<V, 2>) -> V::Mask {
        let middle = self.parameters.grid.uv_at(cell + Vector::filled(face.constant(0.5)));
        let probability = solid_angle_per_area(middle)
            * self.density.nearest(CubePoint { face, uv: middle })
            * self.parameters.probability;
        // A swath's run may reach off the face, where there are no stars.
        middle[0].abs().below(1.0) & self.random_pair(face, cell, 0)[0].lt(probability)
    }

    #[inline(always)]
    fn direction<V: Real>(&self, face: V, cell: Vector<V, 2>) -> Vector<V> {
        CubePoint { face, uv: self.parameters.grid.uv_at(cell + self.random_pair(face, cell, 1)) }
            .direction()
    }

    /// The flux and the temperature of a cell's star.
    #[inline(always)]
    fn flux_and_kelvin<V: Real>(&self, face: V, cell: Vector<V, 2>) -> [V; 2] {
        let (Vector([rank, quantile]), [first, last]) =
            (self.random_pair(face, cell, 2), self.parameters.ranks);
        let rank = rank * (last - first) + first;
        [math::exp(math::ln(rank) * FLUX_EXPONENT) * self.first_flux, kelvin_at_quantile(quantile)]
    }
}

impl GriddedTier for FaintTier<'_> {
    fn grid(&self) -> CubeGrid {
        self.parameters.grid
    }

    #[inline(always)]
    fn fold_cell<V: Real>(
        &self,
        face: V,
        cell: Vector<V, 2>,
        mut sum: Vector<V>,
        add: impl Fn(Vector<V>, PointStar<V>) -> Vector<V>,
    ) -> Vector<V> {
        when!(self.has_star(face, cell) => [sum] {
            sum = add(sum, PointStar::new(self.direction(face, cell), self.flux_and_kelvin(face, cell), 1.0 / self.grid().cell_width()));
        });
        sum
    }
}

/// Lists the cells of a swath that have a star. Few do, so listing them first keeps the next kernel's lanes full.
struct FindOccupiedCells<'a> {
    tier: FaintTier<'a>,
    swath: &'a CellSwath,
    cells: &'a mut SoaBuffer<Vector<f64, 2>>,
}

impl Kernel for FindOccupiedCells<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let swath = self.swath;
        let (col, row) = math::rem_div(item.index(), item.zero + swath.width as f64);
        let cell = Vector([col + swath.first_column(row), row + swath.rows.start as f64]);
        self.cells.push(
            item.zero,
            item.active & self.tier.has_star(item.zero.splat(swath.face as f64), cell),
            cell,
        );
    }
}

/// Computes the star of each cell that [`FindOccupiedCells`] has listed in the collector's scratch queue, and offers
/// it.
struct CollectFaintStars<'a, 'b> {
    tier: FaintTier<'a>,
    face: usize,
    collector: &'a mut StarCollector<'b>,
}

impl Kernel for CollectFaintStars<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (tier, face, cell) =
            (self.tier, item.zero.splat(self.face as f64), self.collector.scratch_cells.get(item));
        // A star carries its grid's resolution, which decides whether a beam resolves it.
        let cells_per_radian = 1.0 / tier.grid().cell_width();
        self.collector.offer(
            item.active,
            tier.direction(face, cell),
            cells_per_radian,
            inlined!(|| tier.flux_and_kelvin(face, cell)),
        );
    }
}
