//! Millions of faint stars that follow the Milky Way, and are never stored.
//!
//! Each cell of a tier's grid holds at most one, which a hash of the cell's index makes or omits.

use nalgebra::Vector3;

use super::crowding::Crowding;
use super::cube::{Bounds, Cube};
use super::{Frame, Sight, Star};
use crate::color::Linear;

use crate::shade::random::Random;
use crate::shade::spectrum::Shifts;
use crate::shade::texture::Texture;

/// They go on where the bright catalog ends, with 9,000 stars brighter than magnitude 6.5. From
/// there the count grows as 10^(0.45 m), so a star's flux is a power of its rank.
const FIRST_RANK: f32 = 9000.0;
const FIRST_MAGNITUDE: f32 = 6.5;
const FLUX_INDEX: f32 = -0.4 / 0.45;

#[derive(Debug)]
pub struct FaintStars {
    crowding: Crowding,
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
    /// The chance of a star in a cell in the middle of a face, where the crowding is 1.
    chance: f32,
    /// Its flux per solid angle there.
    radiance: f32,
}

impl FaintStars {
    pub fn new(count: u32, seed: u32, milky_way: &Texture, frame: Frame) -> Self {
        let colors = (0..64).map(|step| star_of(Vector3::x(), 1.0, (step as f32 + 0.5) / 64.0));
        let mut field = Self {
            crowding: Crowding::new(milky_way, frame),
            tiers: Vec::new(),
            first_flux: Star::flux_of(FIRST_MAGNITUDE),
            mean_color: colors.map(|star| star.light(Shifts::None, 1.0)).sum::<Linear>()
                * (1.0 / 64.0),
        };

        let solid_angle = field.crowding.solid_angle();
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

    /// The sums of their fluxes, and of the squares of those.
    pub(super) fn moments(&self) -> [f64; 2] {
        let last = self.tiers.last().map_or(1.0, |tier| tier.ranks[1]);
        [1, 2].map(|power| {
            let index = 1.0 + power as f32 * FLUX_INDEX;
            f64::from(FIRST_RANK * (last.powf(index) - 1.0) / index)
                * f64::from(self.first_flux).powi(power)
        })
    }

    pub(super) fn cubes(&self) -> impl Iterator<Item = Cube> {
        self.tiers.iter().map(|tier| tier.cube)
    }

    pub(super) fn find(&self, tier: usize, bounds: &Bounds, found: &mut Vec<Star>) {
        let Tier { cube, seed, ranks, chance, .. } = self.tiers[tier];
        cube.for_each_run(bounds, |face, row, cols| {
            let crowding = self.crowding.along(cube, face, row);
            // The foreshortening changes little over eight cells, and costs more than a draw.
            let mut block = usize::MAX;
            let mut likelihood = 0.0;
            for col in cols {
                if block != col & !7 {
                    block = col & !7;
                    likelihood = chance * cube.place(face, row, block, [4.0, 0.5]).foreshortening();
                }
                let mut random = Random(seed ^ (cube.index(face, row, col) as u64) << 20);
                if random.uniform() >= likelihood * crowding(col) {
                    continue;
                }
                let direction =
                    cube.place(face, row, col, [random.uniform(), random.uniform()]).direction();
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
    pub(super) fn summed(&self, sight: &Sight, share: impl Fn(usize) -> f32) -> Linear {
        let tiers = self.tiers.iter().enumerate();
        let radiance: f32 = tiers.map(|(index, tier)| tier.radiance * share(index)).sum();
        self.mean_color * (radiance * self.crowding.mean(sight))
    }
}

/// A star whose color is this quantile of the bright catalog's, where B−V is nearly even from
/// −0.15 to 1.55 and a little more often blue.
fn star_of(direction: Vector3<f32>, flux: f32, quantile: f32) -> Star {
    Star { direction, flux, kelvin: Star::kelvin_of(-0.15 + quantile * (0.9 + 0.8 * quantile)) }
}
