//! The stars of a catalog, sorted into tiers and cells.

use nalgebra::Vector3;
use rayon::prelude::*;

use super::catalog::Entry;
use super::cube::{Bounds, Cube};
use super::{Frame, Sight, Star};
use crate::color::Linear;
use crate::raster::{Border, OutOfMemory, Raster, Size};
use crate::shade::place_on_panorama;
use crate::shade::spectrum::Shifts;
use crate::shade::texture::{Footprint, Surface, Texel, Texels, Texture, solid_angle};

/// The brightest tier holds every star that the eye can see, and each next one four times as many.
const FIRST_TIER: usize = 10_000;

#[derive(Debug)]
pub struct Tier {
    pub(super) cube: Cube,
    /// In the order of their cells.
    stars: Vec<Star>,
    /// Where each cell's stars begin, and where the last one's end.
    starts: Vec<u32>,
    light: Texture,
    /// The sums of their fluxes, and of the squares of those.
    pub(super) moments: [f64; 2],
}

pub fn tiers(mut catalog: Vec<Entry>, frame: Frame) -> Result<Vec<Tier>, OutOfMemory> {
    catalog.par_sort_by(|a, b| a.magnitude.total_cmp(&b.magnitude));
    let rotation = frame.panorama_from_j2000();
    let star = |entry: &Entry| {
        let (ra, dec) = (entry.right_ascension.to_radians(), entry.declination.to_radians());
        Star {
            direction: rotation
                * Vector3::new(dec.cos() * ra.cos(), dec.cos() * ra.sin(), dec.sin()),
            flux: Star::flux_of(entry.magnitude),
            kelvin: Star::kelvin_of(entry.color_index),
        }
    };
    let mut tiers = Vec::new();
    let mut rest = &catalog[..];
    let mut room = FIRST_TIER;
    while !rest.is_empty() {
        let (entries, fainter) = rest.split_at(room.min(rest.len()));
        tiers.push(Tier::new(entries.par_iter().map(star).collect())?);
        (rest, room) = (fainter, 4 * room);
    }
    Ok(tiers)
}

impl Tier {
    fn new(mut stars: Vec<Star>) -> Result<Self, OutOfMemory> {
        let cube = Cube((stars.len().max(FIRST_TIER) / 6).isqrt());
        stars.par_sort_by_cached_key(|star| cube.index_of(&star.direction) as u32);
        let mut starts = vec![0; cube.cells() + 1];
        for star in &stars {
            starts[cube.index_of(&star.direction) + 1] += 1;
        }
        for cell in 0..cube.cells() {
            starts[cell + 1] += starts[cell];
        }
        let light = summed_light(&stars, Size { width: 2 * cube.0, height: cube.0 })?;
        let moments =
            [1, 2].map(|power| stars.iter().map(|star| f64::from(star.flux).powi(power)).sum());
        Ok(Self { cube, stars, starts, light, moments })
    }

    pub(super) fn find(&self, bounds: &Bounds, found: &mut Vec<Star>) {
        self.cube.for_each_run(bounds, |face, row, cols| {
            let [from, to] =
                [cols.start, cols.end].map(|col| self.starts[self.cube.index(face, row, col)]);
            let run = &self.stars[from as usize..to as usize];
            found.extend(run.iter().filter(|star| bounds.contains(&star.direction)));
        });
    }

    pub(super) fn summed(&self, sight: &Sight) -> Linear {
        self.light.sample(&Footprint::on_sphere(sight.direction, sight.axes, None, 1.5))
    }
}

/// A panorama of the stars' flux per solid angle.
fn summed_light(stars: &[Star], size: Size) -> Result<Texture, OutOfMemory> {
    let mut flux = Raster::<Linear>::new(size)?;
    for star in stars {
        let [u, v] = place_on_panorama(star.direction);
        let col = Border::Wrap.index((u * size.width as f32) as isize, size.width);
        let row = Border::Mirror.index((v * size.height as f32) as isize, size.height);
        flux.values_mut()[row * size.width + col] += star.light(Shifts::None, 1.0);
    }
    let texels = Raster::from_rows(size, |row, texels| {
        let per_steradian = 1.0 / solid_angle(size, row);
        for (texel, &flux) in texels.iter_mut().zip(flux.row(row)) {
            *texel = Texel::from(flux * per_steradian);
        }
    })?;
    Texture::new(Texels::Floats(texels), Surface::Sphere)
}
