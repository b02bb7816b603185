//! Millions of faint stars that follow the Milky Way, and are never stored.
//!
//! Each cell of a tier's grid holds at most one, which a hash of the cell's place makes or omits.

use super::Frame;
use super::cube_grid::{BoxCorners, CellSwath, CubeGrid, CubePoint, solid_angle_per_area};
use super::density::StarDensity;
use super::star::{PointStar, StarCollector, flux_from_magnitude, kelvin_from_color_index};
use super::tier::{GriddedTier, resolved_fraction};
use crate::kernel::random::{KEY_MULTIPLIERS, SplitMix64, hash, uniform};
use crate::kernel::{Bundle, Item, Kernel, Number, Real, SoaBuffer, Vector, inlined, math, when};
use crate::spectrum::BlackbodyLanes;
use crate::texture::Texture;

/// They go on where the bright catalog ends, with 9,000 stars brighter than magnitude 6.5. From
/// there the count grows as 10^(0.45 m), so a star's flux is a power of its rank.
const FIRST_RANK: f64 = 9000.0;
const FIRST_MAGNITUDE: f64 = 6.5;
const FLUX_EXPONENT: f64 = -0.4 / 0.45;
/// Each tier ends at this many times the rank that it begins with.
const TIER_GROWTH: f64 = 4.0;

#[derive(Debug)]
pub struct FaintStars {
    density: StarDensity,
    tiers: Vec<TierParameters>,
    first_flux: f64,
    mean_color: [f64; 3],
}

#[derive(Debug)]
struct TierParameters {
    grid: CubeGrid,
    seed: u32,
    /// Its first and last rank, over `FIRST_RANK`.
    ranks: [f64; 2],
    /// The chance of a star in a cell in the middle of a face, where the crowding is 1.
    probability: f64,
    /// Its flux per solid angle there.
    radiance: f64,
}

impl FaintStars {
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

        let per_steradian = FIRST_RANK / field.density.integral();
        let last = 1.0 + f64::from(count) / FIRST_RANK;
        let mut first = 1.0;
        let mut random = SplitMix64(seed.into());
        while first < last {
            let ranks = [first, last.min(TIER_GROWTH * first)];
            // The last tier may be nearly empty. It keeps a full one's grid, as its stars are as faint.
            let grid = CubeGrid(
                (2.0 * ((TIER_GROWTH - 1.0) * first * per_steradian).sqrt()).ceil() as usize,
            );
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

    /// The sums of their fluxes, and of the squares of those.
    pub(super) fn flux_moments(&self) -> [f64; 2] {
        let last = self.tiers.last().map_or(1.0, |tier| tier.ranks[1]);
        [1, 2].map(|power| {
            let index = 1.0 + f64::from(power) * FLUX_EXPONENT;
            FIRST_RANK * (last.powf(index) - 1.0) / index * self.first_flux.powi(power)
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

    pub(super) fn find(&self, tier: usize, corners: &BoxCorners, collector: &mut StarCollector) {
        let tier = self.tier(tier);
        for band in tier.grid().swaths(corners) {
            collector.scratch_cells.clear();
            FindOccupiedCells { tier, swath: &band, cells: collector.scratch_cells }
                .launch(band.rows.len() * band.width);
            let count = collector.scratch_cells.len();
            CollectFaintStars { tier, face: band.face, collector }.launch(count);
        }
    }

    /// The expected light, under a beam with this reach, of those that it does not see as points.
    #[inline(always)]
    pub(super) fn unresolved_radiance<V: Real>(&self, direction: Vector<V>, reach: V) -> Vector<V> {
        let mut radiance = reach.zero();
        for tier in &self.tiers {
            radiance = radiance
                - (resolved_fraction(reach * (1.0 / tier.grid.cell_width())) - 1.0) * tier.radiance;
        }
        Vector::splat(reach, self.mean_color) * (radiance * self.density.mean(direction, reach))
    }
}

/// The temperature at a quantile of the bright catalog's colors, where B−V is nearly even from
/// −0.15 to 1.55 and a little more often blue.
#[inline(always)]
fn kelvin_at_quantile<V: Number>(quantile: V) -> V {
    kelvin_from_color_index(math::polynomial(quantile, &[-0.15, 0.9, 0.8]))
}

/// A tier, with all that decides its stars.
#[derive(Clone, Copy)]
pub struct FaintTier<'a> {
    density: &'a StarDensity,
    parameters: &'a TierParameters,
    first_flux: f64,
}

impl FaintTier<'_> {
    /// One pair of the numbers, each from 0 to 1, that are drawn for a cell.
    #[inline(always)]
    fn random_pair<V: Real>(
        &self,
        face: V,
        Vector([col, row]): Vector<V, 2>,
        pair: u32,
    ) -> Vector<V, 2> {
        let line = hash(row.to_int() + (face.to_int() * KEY_MULTIPLIERS[1] + self.parameters.seed));
        let bits =
            hash(col.to_int() * KEY_MULTIPLIERS[0] + line + KEY_MULTIPLIERS[2].wrapping_mul(pair));
        Vector([uniform(bits), uniform(bits << 16)])
    }

    #[inline(always)]
    fn has_star<V: Real>(&self, face: V, cell: Vector<V, 2>) -> V::Mask {
        let middle = self.parameters.grid.uv_at(cell + Vector::filled(face.constant(0.5)));
        let chance = solid_angle_per_area(middle)
            * self.density.nearest(CubePoint { face, uv: middle })
            * self.parameters.probability;
        middle[0].abs().below(1.0) & self.random_pair(face, cell, 0)[0].lt(chance)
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

/// Lists the cells of a band that have a star, which few do.
struct FindOccupiedCells<'a> {
    tier: FaintTier<'a>,
    swath: &'a CellSwath,
    cells: &'a mut SoaBuffer<Vector<f64, 2>>,
}

impl Kernel for FindOccupiedCells<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let band = self.swath;
        let (col, row) = math::rem_div(item.index(), item.zero + band.width as f64);
        let cell = Vector([col + band.first_column(row), row + band.rows.start as f64]);
        self.cells.push(
            item.zero,
            item.active & self.tier.has_star(item.zero.splat(band.face as f64), cell),
            cell,
        );
    }
}

/// Gives each of those its star.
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
        let density = 1.0 / tier.grid().cell_width();
        self.collector.offer(
            item.active,
            tier.direction(face, cell),
            density,
            inlined!(|| tier.flux_and_kelvin(face, cell)),
        );
    }
}
