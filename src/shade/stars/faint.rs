//! Millions of faint stars that follow the Milky Way, and are never stored.
//!
//! Each cell of a tier's grid holds at most one, which a hash of the cell's index makes or omits.

use nalgebra::Vector3;
use rayon::prelude::*;

use super::cube::{Bounds, Cube, Place};
use super::{Frame, Star};
use crate::color::Linear;
use crate::lanes::math;
use crate::shade::random::Random;
use crate::shade::spectrum::Shifts;
use crate::shade::texture::{Footprint, Texture};

/// They go on where the bright catalog ends, with 9,000 stars brighter than magnitude 6.5. From
/// there the count grows as 10^(0.45 m), so a star's flux is a power of its rank.
const FIRST_RANK: f32 = 9000.0;
const FIRST_MAGNITUDE: f32 = 6.5;
const FLUX_INDEX: f32 = -0.4 / 0.45;

/// The density is kept at the corners of this many cells along each edge of the cube.
const DENSITY_CELLS: usize = 48;

#[derive(Debug)]
pub struct FaintStars {
    /// The chance of a star at each corner, from 0 to 1.
    density: Vec<f32>,
    tiers: Vec<Tier>,
    first_flux: f32,
    mean_color: Linear,
}

#[derive(Debug)]
struct Tier {
    cube: Cube,
    seed: u64,
    /// Its first and last rank, over `FIRST_RANK`.
    ranks: [f32; 2],
    /// The chance of a star in a cell in the middle of a face, where the density is 1.
    chance: f32,
    /// Its flux per solid angle there.
    radiance: f32,
}

impl FaintStars {
    pub fn new(count: u32, seed: u32, milky_way: &Texture, frame: Frame) -> Self {
        let to_galactic =
            Frame::Galactic.panorama_from_j2000() * frame.panorama_from_j2000().transpose();
        let side = DENSITY_CELLS + 1;
        let corners = (0..6 * side * side).into_par_iter().map(|index| {
            let at = [index % side, index / side % side]
                .map(|i| 2.0 * i as f32 / DENSITY_CELLS as f32 - 1.0);
            let direction = to_galactic * Place { face: index / (side * side), at }.direction();
            let east = direction.cross(&Vector3::new(0.01, 0.02, 1.0)).normalize() * 0.012;
            let footprint =
                Footprint::on_sphere(direction, [east, direction.cross(&east)], None, 4.0);
            // The galaxy's plane has about ten times the stars of its poles.
            (milky_way.sample(&footprint).luminance() / 0.12).powf(0.6).min(1.0)
        });
        let colors = (0..64).map(|step| star_of(Vector3::x(), 1.0, (step as f32 + 0.5) / 64.0));
        let mut field = Self {
            density: corners.collect(),
            tiers: Vec::new(),
            first_flux: Star::flux_of(FIRST_MAGNITUDE),
            mean_color: colors.map(|star| star.light(Shifts::None, 1.0)).sum::<Linear>()
                * (1.0 / 64.0),
        };

        let solid_angle = field.weighted_solid_angle();
        let last = 1.0 + count as f32 / FIRST_RANK;
        let mut first = 1.0f32;
        let mut random = Random(seed.into());
        while first < last {
            let ranks = [first, last.min(4.0 * first)];
            let per_steradian = FIRST_RANK / solid_angle;
            // The last tier may be nearly empty. It keeps a full one's grid, as its stars are as faint.
            let cube = Cube((2.0 * (3.0 * first * per_steradian).sqrt()).ceil() as usize);
            let [from, to] = ranks.map(|rank| rank.powf(1.0 + FLUX_INDEX) / (1.0 + FLUX_INDEX));
            field.tiers.push(Tier {
                cube,
                seed: random.bits(),
                ranks,
                chance: (ranks[1] - ranks[0]) * per_steradian * cube.cell_width().powi(2),
                radiance: (to - from) * field.first_flux * per_steradian,
            });
            first *= 4.0;
        }
        field
    }

    /// The integral of the density over the sphere.
    fn weighted_solid_angle(&self) -> f32 {
        let cube = Cube(DENSITY_CELLS);
        let places = (0..cube.cells()).map(|index| {
            place_in(cube, index / cube.0.pow(2), index / cube.0 % cube.0, index % cube.0, [0.5; 2])
        });
        let sum: f32 = places.map(|place| self.density(place) * place.foreshortening()).sum();
        sum * cube.cell_width().powi(2)
    }

    #[inline]
    fn density(&self, Place { face, at }: Place) -> f32 {
        let [(col, across), (row, down)] = at.map(|at| {
            let scaled = (at + 1.0) * (DENSITY_CELLS as f32 / 2.0);
            let whole = math::cell(scaled).clamp(0, DENSITY_CELLS as i32 - 1);
            (whole as usize, scaled - whole as f32)
        });
        let [top, bottom] = [row, row + 1].map(|row| {
            let pair = &self.density[Cube(DENSITY_CELLS + 1).index(face, row, col)..][..2];
            pair[0] + (pair[1] - pair[0]) * across
        });
        top + (bottom - top) * down
    }

    pub(super) fn cubes(&self) -> impl Iterator<Item = Cube> {
        self.tiers.iter().map(|tier| tier.cube)
    }

    pub(super) fn find(&self, tier: usize, bounds: &Bounds, found: &mut Vec<Star>) {
        let Tier { cube, seed, ranks, chance, .. } = self.tiers[tier];
        cube.for_each_run(bounds, |face, row, cols| {
            // The density changes little over eight cells, and costs more than a draw.
            let mut block = usize::MAX;
            let mut likelihood = 0.0;
            for col in cols {
                if block != col & !7 {
                    block = col & !7;
                    let middle = place_in(cube, face, row, block, [4.0, 0.5]);
                    likelihood = chance * self.density(middle) * middle.foreshortening();
                }
                let mut random = Random(seed ^ (cube.index(face, row, col) as u64) << 20);
                if random.uniform() >= likelihood {
                    continue;
                }
                let direction =
                    place_in(cube, face, row, col, [random.uniform(), random.uniform()])
                        .direction();
                if bounds.contains(&direction) {
                    let rank = ranks[0] + (ranks[1] - ranks[0]) * random.uniform();
                    found.push(star_of(
                        direction,
                        self.first_flux * rank.powf(FLUX_INDEX),
                        random.uniform(),
                    ));
                }
            }
        });
    }

    /// The expected light of the part `share(tier)` of each tier.
    pub(super) fn summed(&self, direction: &Vector3<f32>, share: impl Fn(usize) -> f32) -> Linear {
        let tiers = self.tiers.iter().enumerate();
        let radiance: f32 = tiers.map(|(index, tier)| tier.radiance * share(index)).sum();
        self.mean_color * (radiance * self.density(Place::of(direction)))
    }
}

#[inline]
fn place_in(cube: Cube, face: usize, row: usize, col: usize, within: [f32; 2]) -> Place {
    let at = [col as i32 as f32 + within[0], row as i32 as f32 + within[1]];
    Place { face, at: at.map(|at| at * cube.cell_width() - 1.0) }
}

/// A star whose color is this quantile of the bright catalog's, where B−V is nearly even from
/// −0.15 to 1.55 and a little more often blue.
fn star_of(direction: Vector3<f32>, flux: f32, quantile: f32) -> Star {
    Star { direction, flux, kelvin: Star::kelvin_of(-0.15 + quantile * (0.9 + 0.8 * quantile)) }
}
