//! Millions of faint stars that follow the Milky Way, and are never stored.
//!
//! Each cell of a tier's grid holds at most one, which a hash of the cell's place makes or omits.

use super::Frame;
use super::crowding::Crowding;
use super::cube::{Band, Corners, Cube, Face, OnCube, foreshortening};
use super::star::{Finds, as_points, flux_of, kelvin_of};
use crate::lanes::random::{Random, STRIDES, hash, uniform};
use crate::lanes::{Bundle, Item, Kernel, Number, Planes, Real, Vector, inlined, math};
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
    tiers: Vec<Tier>,
    first_flux: f64,
    mean_color: [f64; 3],
}

#[derive(Debug)]
struct Tier {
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
            field.tiers.push(Tier {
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

    pub(super) fn find(&self, tier: usize, corners: &Corners, finds: &mut Finds) {
        let tier = &self.tiers[tier];
        for band in tier.cube.bands(corners) {
            finds.cells.clear();
            FindFaint { crowding: &self.crowding, tier, band: &band, cells: finds.cells }
                .launch(band.rows.len() * band.width);
            let count = finds.cells.len();
            DrawFaint {
                tier,
                face: band.face,
                axes: Face::new(band.face),
                first_flux: self.first_flux,
                finds,
            }
            .launch(count);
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

impl Tier {
    /// One pair of the numbers, each from 0 to 1, that are drawn for a cell.
    #[inline(always)]
    fn draw<V: Real>(
        &self,
        face: usize,
        Vector([col, row]): Vector<V, 2>,
        pair: u32,
    ) -> Vector<V, 2> {
        let line = hash(row.whole() + self.seed.wrapping_add(STRIDES[1].wrapping_mul(face as u32)));
        let bits = hash(col.whole() * STRIDES[0] + line + STRIDES[2].wrapping_mul(pair));
        Vector([uniform(bits), uniform(bits << 16)])
    }
}

/// Lists the cells of a band that have a star, which few do.
struct FindFaint<'a> {
    crowding: &'a Crowding,
    tier: &'a Tier,
    band: &'a Band,
    cells: &'a mut Planes<Vector<f64, 2>>,
}

impl Kernel for FindFaint<'_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (&Tier { cube, chance, .. }, band) = (self.tier, self.band);
        let (col, row) = math::remainder(item.index(), item.zero + band.width as f64);
        let cell = Vector([col + band.first(row), row + band.rows.start as f64]);
        let middle = cube.place(cell + Vector::filled(item.zero + 0.5));
        let crowding =
            self.crowding.near(OnCube { face: item.zero + band.face as f64, at: middle });
        let has_star =
            self.tier.draw(band.face, cell, 0)[0].lt(foreshortening(middle) * crowding * chance);
        self.cells.push(item.zero, item.exists & middle[0].abs().below(1.0) & has_star, cell);
    }
}

/// Gives each of those its star.
struct DrawFaint<'a, 'b> {
    tier: &'a Tier,
    face: usize,
    axes: Face,
    first_flux: f64,
    finds: &'a mut Finds<'b>,
}

impl Kernel for DrawFaint<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (tier @ &Tier { cube, ranks, .. }, face, first_flux) =
            (self.tier, self.face, self.first_flux);
        let cell = self.finds.cells.get(item);
        let direction = self.axes.direction(cube.place(cell + tier.draw(face, cell, 1)));
        let shine = inlined!(|| {
            let Vector([rank, quantile]) = tier.draw(face, cell, 2);
            let rank = rank * (ranks[1] - ranks[0]) + ranks[0];
            [math::exp(math::ln(rank) * FLUX_INDEX) * first_flux, kelvin_at(quantile)]
        });
        self.finds.offer(item.exists, direction, 1.0 / cube.cell_width(), shine);
    }
}
