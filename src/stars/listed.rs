//! The stars of a catalog, sorted into tiers and cells.

use nalgebra::Vector3;
use rayon::prelude::*;

use super::Frame;
use super::catalog::Entry;
use super::cube::{Corners, Cube};
use super::nearby::Binned;
use super::star::{Finds, Star, as_points, flux_of, kelvin_of};
use crate::color::Linear;
use crate::lanes::{Bundle, Item, Kernel, Real, Table, Vector, inlined, repeat, when};
use crate::raster::{Border, OutOfMemory, Raster, Size};
use crate::spectrum::Blackbody;
use crate::texture::{Footprint, Texels, Texture, Wrap, place_on_panorama, solid_angle};

/// The brightest tier holds every star that the eye can see, and each next one four times as many.
const FIRST_TIER: usize = 10_000;
/// The most texels of a tier's summed light that one standard deviation of a beam may span.
const LONGEST: f64 = 1.5;

/// A star's direction in the panorama's frame, its flux and its temperature.
type Row = [f32; 5];

#[derive(Debug)]
pub struct Tier {
    pub(super) cube: Cube,
    /// The numbers of their rows, in the order of their cells.
    stars: Table<f32>,
    /// Where each cell's stars begin, and then thrice where the last one's end.
    starts: Table<u32>,
    light: Texture,
    /// The sums of their fluxes, and of the squares of those.
    pub(super) moments: [f64; 2],
}

pub fn tiers(mut catalog: Vec<Entry>, frame: Frame) -> Result<Vec<Tier>, OutOfMemory> {
    catalog.par_sort_by(|a, b| a.magnitude.total_cmp(&b.magnitude));
    let rotation = frame.panorama_from_j2000();
    let star = |entry: &Entry| {
        let [ra, dec] =
            [entry.right_ascension, entry.declination].map(|angle| f64::from(angle).to_radians());
        let [x, y, z] =
            (rotation * Vector3::new(dec.cos() * ra.cos(), dec.cos() * ra.sin(), dec.sin())).into();
        [x, y, z, flux_of(entry.magnitude.into()), kelvin_of(entry.color_index.into())]
            .map(|part| part as f32)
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
    fn new(mut stars: Vec<Row>) -> Result<Self, OutOfMemory> {
        let cube = Cube((stars.len().max(FIRST_TIER) / 6).isqrt());
        let cell = |&[x, y, z, ..]: &Row| cube.index_of([x, y, z]);
        stars.par_sort_by_cached_key(|star| cell(star) as u32);
        let mut starts = vec![0; cube.cells() + 3];
        for star in &stars {
            starts[cell(star) + 1] += 1;
        }
        for cell in 0..cube.cells() + 2 {
            starts[cell + 1] += starts[cell];
        }
        let light = summed_light(&stars, Size { width: 2 * cube.0, height: cube.0 })?;
        let moments = [1, 2]
            .map(|power| stars.iter().map(|&[.., flux, _]| f64::from(flux).powi(power)).sum());
        Ok(Self {
            cube,
            stars: stars.into_flattened().into(),
            starts: starts.into(),
            light,
            moments,
        })
    }

    pub(super) fn find(&self, corners: &Corners, finds: &mut Finds) {
        let mut indices = Vec::new();
        for band in self.cube.bands(corners) {
            for (step, row) in band.rows.clone().enumerate() {
                let start = |col: f64| {
                    self.starts[self.cube.index(band.face, row, (col as usize).min(self.cube.0))]
                };
                let first = band.first(step as f64);
                indices.extend(start(first)..start(first + band.width as f64));
            }
        }
        ReadListed { tier: self, indices: &indices, finds }.launch(indices.len());
    }

    /// The direction and the flux of the star with an index.
    #[inline(always)]
    fn star<V: Real>(&self, index: V::Word) -> (Vector<V>, V) {
        let Vector([x, y, z, flux]) = Vector::from_bits(V::gather_four(&self.stars, index * 5));
        (Vector([x, y, z]), flux)
    }

    #[inline(always)]
    fn kelvin<V: Real>(&self, index: V::Word) -> V {
        V::from_bits(V::gather(&self.stars, index * 5 + 4))
    }

    /// Its light under a Gaussian with these axes and this reach, as far as that does not see it as points.
    #[inline(always)]
    pub(super) fn summed<V: Real>(
        &self,
        direction: Vector<V>,
        axes: [Vector<V>; 2],
        reach: V,
        live: V::Mask,
    ) -> Vector<V> {
        let share = -as_points(reach * (1.0 / self.cube.cell_width())) + 1.0;
        let mut light = Vector::filled(reach.zero());
        when!(live & share.above(0.0) => [light] {
            let footprint = Footprint::on_sphere(direction, axes, None, reach.splat(LONGEST));
            let Vector([red, green, blue, _]) = self.light.sample(&footprint, live & share.above(0.0));
            light = Vector([red, green, blue]) * share;
        });
        light
    }
}

impl Binned for &Tier {
    fn cube(&self) -> Cube {
        self.cube
    }

    #[inline(always)]
    fn fold<V: Real>(
        &self,
        face: V,
        Vector([col, row]): Vector<V, 2>,
        mut sum: Vector<V>,
        add: impl Fn(Vector<V>, Star<V>) -> Vector<V>,
    ) -> Vector<V> {
        let side = self.cube.0 as u32;
        let [first, end, ..] =
            V::gather_four(&self.starts, (face.whole() * side + row.whole()) * side + col.whole());
        repeat!(for step in V::from_whole(end + first * 1u32.wrapping_neg()) => [sum] {
            let index = first + step.whole();
            let (direction, flux) = self.star(index);
            sum = add(sum, Star::new(direction, [flux, self.kelvin(index)], 1.0 / self.cube.cell_width()));
        });
        sum
    }
}

struct ReadListed<'a, 'b> {
    tier: &'a Tier,
    indices: &'a [u32],
    finds: &'a mut Finds<'b>,
}

impl Kernel for ReadListed<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (tier, index) = (self.tier, V::gather(self.indices, item.index().whole()));
        let (direction, flux) = tier.star::<V>(index);
        let shine = inlined!(|| [flux, tier.kelvin::<V>(index)]);
        self.finds.offer(item.exists, direction, 1.0 / tier.cube.cell_width(), shine);
    }
}

/// A panorama of the stars' flux per solid angle.
fn summed_light(stars: &[Row], size: Size) -> Result<Texture, OutOfMemory> {
    let mut flux = Raster::<Linear>::new(size)?;
    for &[x, y, z, own, kelvin] in stars {
        let Vector([u, v]) = place_on_panorama(Vector([x, y, z].map(f64::from)));
        let col = Border::Wrap.index((u * size.width as f64) as isize, size.width);
        let row = Border::Mirror.index((v * size.height as f64) as isize, size.height);
        flux.values_mut()[row * size.width + col] += Blackbody::new(kelvin).color() * own;
    }
    let texels = Texels::draw(size, |row, light| {
        let per_steradian = 1.0 / solid_angle(size, row);
        light
            .iter_mut()
            .zip(flux.row(row))
            .for_each(|(light, &flux)| *light = flux * per_steradian);
    })?;
    Texture::new(texels, Wrap::Sphere)
}
