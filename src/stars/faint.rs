//! Millions of faint stars that follow the Milky Way, and are never stored.
//!
//! Each cell of a tier's grid holds at most one, which a hash of the cell's place makes or omits.

use super::Frame;
use super::crowding::Crowding;
use super::cube::{Corners, Cube, OnCube, Swath, foreshortening};
use super::nearby::Binned;
use super::star::{Finds, Star, as_points, flux_of, kelvin_of};
use crate::lanes::random::{Random, STRIDES, hash, uniform};
use crate::lanes::{Bundle, Item, Kernel, Number, Planes, Real, Vector, inlined, math, when};
use crate::spectrum::Radiator;
use crate::texture::Texture;

/// They go on where the bright catalog ends, with 9,000 stars brighter than magnitude 6.5. From
/// there the count grows as 10^(0.45 m), so a star's flux is a power of its rank.
const FIRST_RANK: f64 = 9000.0;
const FIRST_MAGNITUDE: f64 = 6.5;
const FLUX_INDEX: f64 = -0.4 / 0.45;
/// Each tier ends at this many times the rank that it begins with.
const GROWTH: f64 = 4.0;

#[derive(Debug)]
pub struct FaintStars {
    crowding: Crowding,
    tiers: Vec<Ranks>,
    first_flux: f64,
    mean_color: [f64; 3],
}

#[derive(Debug)]
struct Ranks {
    cube: Cube,
    seed: u32,
    /// Its first and last rank, over `FIRST_RANK`.
    ranks: [f64; 2],
    /// The chance of a star in a cell in the middle of a face, where the crowding is 1.
    chance: f64,
    /// Its flux per solid angle there.
    radiance: f64,
}

impl FaintStars {
    pub fn new(count: u32, seed: u32, milky_way: &Texture, frame: Frame) -> Self {
        let colors =
            (0..64).map(|step| Radiator::new(kelvin_at((f64::from(step) + 0.5) / 64.0)).color);
        let mut field = Self {
            crowding: Crowding::new(milky_way, frame),
            tiers: Vec::new(),
            first_flux: flux_of(FIRST_MAGNITUDE),
            mean_color: colors
                .fold(Vector::filled(0.0), |sum, color| sum.plus(color, 1.0 / 64.0))
                .0,
        };

        let per_steradian = FIRST_RANK / field.crowding.solid_angle();
        let last = 1.0 + f64::from(count) / FIRST_RANK;
        let mut first = 1.0;
        let mut random = Random(seed.into());
        while first < last {
            let ranks = [first, last.min(GROWTH * first)];
            // The last tier may be nearly empty. It keeps a full one's grid, as its stars are as faint.
            let cube =
                Cube((2.0 * ((GROWTH - 1.0) * first * per_steradian).sqrt()).ceil() as usize);
            let [from, to] = ranks.map(|rank| rank.powf(1.0 + FLUX_INDEX) / (1.0 + FLUX_INDEX));
            field.tiers.push(Ranks {
                cube,
                seed: random.bits() as u32,
                ranks,
                chance: (ranks[1] - ranks[0]) * per_steradian * cube.cell_width().powi(2),
                radiance: (to - from) * field.first_flux * per_steradian,
            });
            first *= GROWTH;
        }
        field
    }

    /// The sums of their fluxes, and of the squares of those.
    pub(super) fn moments(&self) -> [f64; 2] {
        let last = self.tiers.last().map_or(1.0, |tier| tier.ranks[1]);
        [1, 2].map(|power| {
            let index = 1.0 + f64::from(power) * FLUX_INDEX;
            FIRST_RANK * (last.powf(index) - 1.0) / index * self.first_flux.powi(power)
        })
    }

    pub(super) fn cubes(&self) -> impl Iterator<Item = Cube> {
        self.tiers.iter().map(|tier| tier.cube)
    }

    pub(super) fn tier(&self, index: usize) -> FaintTier<'_> {
        FaintTier {
            crowding: &self.crowding,
            tier: &self.tiers[index],
            first_flux: self.first_flux,
        }
    }

    pub(super) fn find(&self, tier: usize, corners: &Corners, finds: &mut Finds) {
        let tier = self.tier(tier);
        for band in tier.cube().bands(corners) {
            finds.cells.clear();
            FindFaint { tier, band: &band, cells: finds.cells }
                .launch(band.rows.len() * band.width);
            let count = finds.cells.len();
            DrawFaint { tier, face: band.face, finds }.launch(count);
        }
    }

    /// The expected light, under a beam with this reach, of those that it does not see as points.
    #[inline(always)]
    pub(super) fn summed<V: Real>(&self, direction: Vector<V>, reach: V) -> Vector<V> {
        let mut radiance = reach.zero();
        for tier in &self.tiers {
            radiance = radiance
                - (as_points(reach * (1.0 / tier.cube.cell_width())) - 1.0) * tier.radiance;
        }
        Vector::splat(reach, self.mean_color) * (radiance * self.crowding.mean(direction, reach))
    }
}

/// The temperature at a quantile of the bright catalog's colors, where B−V is nearly even from
/// −0.15 to 1.55 and a little more often blue.
#[inline(always)]
fn kelvin_at<V: Number>(quantile: V) -> V {
    kelvin_of(math::polynomial(quantile, &[-0.15, 0.9, 0.8]))
}

/// A tier, with all that decides its stars.
#[derive(Clone, Copy)]
pub struct FaintTier<'a> {
    crowding: &'a Crowding,
    tier: &'a Ranks,
    first_flux: f64,
}

impl FaintTier<'_> {
    /// One pair of the numbers, each from 0 to 1, that are drawn for a cell.
    #[inline(always)]
    fn draw<V: Real>(&self, face: V, Vector([col, row]): Vector<V, 2>, pair: u32) -> Vector<V, 2> {
        let line = hash(row.whole() + (face.whole() * STRIDES[1] + self.tier.seed));
        let bits = hash(col.whole() * STRIDES[0] + line + STRIDES[2].wrapping_mul(pair));
        Vector([uniform(bits), uniform(bits << 16)])
    }

    #[inline(always)]
    fn has_star<V: Real>(&self, face: V, cell: Vector<V, 2>) -> V::Mask {
        let middle = self.tier.cube.place(cell + Vector::filled(face.constant(0.5)));
        let chance = foreshortening(middle)
            * self.crowding.near(OnCube { face, at: middle })
            * self.tier.chance;
        middle[0].abs().below(1.0) & self.draw(face, cell, 0)[0].lt(chance)
    }

    #[inline(always)]
    fn direction<V: Real>(&self, face: V, cell: Vector<V, 2>) -> Vector<V> {
        OnCube { face, at: self.tier.cube.place(cell + self.draw(face, cell, 1)) }.direction()
    }

    /// The flux and the temperature of a cell's star.
    #[inline(always)]
    fn shine<V: Real>(&self, face: V, cell: Vector<V, 2>) -> [V; 2] {
        let (Vector([rank, quantile]), [first, last]) = (self.draw(face, cell, 2), self.tier.ranks);
        let rank = rank * (last - first) + first;
        [math::exp(math::ln(rank) * FLUX_INDEX) * self.first_flux, kelvin_at(quantile)]
    }
}

impl Binned for FaintTier<'_> {
    fn cube(&self) -> Cube {
        self.tier.cube
    }

    #[inline(always)]
    fn fold<V: Real>(
        &self,
        face: V,
        cell: Vector<V, 2>,
        mut sum: Vector<V>,
        add: impl Fn(Vector<V>, Star<V>) -> Vector<V>,
    ) -> Vector<V> {
        when!(self.has_star(face, cell) => [sum] {
            sum = add(sum, Star::new(self.direction(face, cell), self.shine(face, cell), 1.0 / self.cube().cell_width()));
        });
        sum
    }
}

/// Lists the cells of a band that have a star, which few do.
struct FindFaint<'a> {
    tier: FaintTier<'a>,
    band: &'a Swath,
    cells: &'a mut Planes<Vector<f64, 2>>,
}

impl Kernel for FindFaint<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let band = self.band;
        let (col, row) = math::remainder(item.index(), item.zero + band.width as f64);
        let cell = Vector([col + band.first(row), row + band.rows.start as f64]);
        self.cells.push(
            item.zero,
            item.exists & self.tier.has_star(item.zero.splat(band.face as f64), cell),
            cell,
        );
    }
}

/// Gives each of those its star.
struct DrawFaint<'a, 'b> {
    tier: FaintTier<'a>,
    face: usize,
    finds: &'a mut Finds<'b>,
}

impl Kernel for DrawFaint<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (tier, face, cell) =
            (self.tier, item.zero.splat(self.face as f64), self.finds.cells.get(item));
        let density = 1.0 / tier.cube().cell_width();
        self.finds.offer(
            item.exists,
            tier.direction(face, cell),
            density,
            inlined!(|| tier.shine(face, cell)),
        );
    }
}
