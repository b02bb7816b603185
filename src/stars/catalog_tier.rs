//! A catalog's stars, sorted by brightness into [tiers](super::tier), and within each tier by the cells of its grid.
//!
//! A *tier* is the stars in one range of brightness. Its *grid* is a cube map over the sky, with about one star for
//! each cell. It also has a low-resolution panorama of its mean radiance, for beams (bundles of rays) that are too wide
//! to resolve its stars as points. Directions are in the coordinates of the sky's panorama.
//!
//! A `Kernel` is a compute kernel, and `V` has one of its items per SIMD lane; see [`crate::kernel`]. `when!` and
//! `repeat!` are a masked `if` and loop, and list what they change. `gather` reads a 32-bit word of a table in each
//! lane, and `gather4` four in a row.

use rayon::prelude::*;

use super::Frame;
use super::catalog::CatalogEntry;
use super::cube_grid::{BoxCorners, CubeGrid};
use super::star::{PointStar, StarCollector, flux_from_magnitude, kelvin_from_color_index};
use super::tier::{GriddedTier, resolved_fraction};
use crate::color::Linear;
use crate::kernel::{Bundle as _, Item, Kernel, LookupTable, Real, Vector, inlined, repeat, when};
use crate::raster::{BorderMode, OutOfMemory, Raster, Size};
use crate::spectrum::Blackbody;
use crate::texture::{Footprint, TexelImage, Texture, TextureMapping, equirect_uv, solid_angle};

/// The size of the brightest tier, which is enough for every star that the eye can see. Each next is four times as
/// large.
const FIRST_TIER_STARS: usize = 10_000;
/// The most texels of a tier's radiance map that one standard deviation of a beam's Gaussian may span.
const MAX_ANISOTROPY: f64 = 1.5;

/// A star's unit direction (x, y, z), its flux, and its temperature in kelvin.
type PackedStar = [f32; 5];

/// The stars of a catalog in one range of brightness.
#[derive(Debug)]
pub struct CatalogTier {
    pub(super) grid: CubeGrid,
    /// The [`PackedStar`]s, flattened, in the order of their cells.
    stars: LookupTable<f32>,
    /// The index of each cell's first star. The count of stars follows three times, so that any cell can gather four.
    cell_starts: LookupTable<u32>,
    /// The stars' flux per solid angle, as an equirectangular panorama.
    radiance_map: Texture,
    /// The sum of the stars' fluxes, and the sum of their squares.
    pub(super) flux_moments: [f64; 2],
}

/// Splits a catalog into tiers, brightest first, for a panorama in the coordinates `frame`.
pub fn catalog_tiers(
    mut catalog: Vec<CatalogEntry>,
    frame: Frame,
) -> Result<Vec<CatalogTier>, OutOfMemory> {
    catalog.par_sort_by(|a, b| a.magnitude.total_cmp(&b.magnitude));
    let rotation = frame.panorama_from_j2000();
    let star = |entry: &CatalogEntry| {
        let [x, y, z] = (rotation * entry.direction()).into();
        [
            x,
            y,
            z,
            flux_from_magnitude(entry.magnitude.into()),
            kelvin_from_color_index(entry.color_index.into()),
        ]
        .map(|part| part as f32)
    };
    let mut tiers = Vec::new();
    let mut rest = &catalog[..];
    let mut capacity = FIRST_TIER_STARS;
    while !rest.is_empty() {
        let (entries, fainter) = rest.split_at(capacity.min(rest.len()));
        tiers.push(CatalogTier::new(entries.par_iter().map(star).collect())?);
        (rest, capacity) = (fainter, 4 * capacity);
    }
    Ok(tiers)
}

impl CatalogTier {
    fn new(mut stars: Vec<PackedStar>) -> Result<Self, OutOfMemory> {
        // The grid's one field is the number of cells along an edge of the cube.
        let grid = CubeGrid((stars.len().max(FIRST_TIER_STARS) / 6).isqrt());
        let cell = |&[x, y, z, ..]: &PackedStar| grid.index_of([x, y, z]);
        stars.par_sort_by_cached_key(|star| cell(star) as u32);
        let mut starts = vec![0; grid.cell_count() + 3];
        for star in &stars {
            starts[cell(star) + 1] += 1;
        }
        for cell in 0..grid.cell_count() + 2 {
            starts[cell + 1] += starts[cell];
        }
        let radiance_map = radiance_map(&stars, Size { width: 2 * grid.0, height: grid.0 })?;
        let flux_moments = [1, 2]
            .map(|power| stars.iter().map(|&[.., flux, _]| f64::from(flux).powi(power)).sum());
        Ok(Self {
            grid,
            stars: stars.into_flattened().into(),
            cell_starts: starts.into(),
            radiance_map,
            flux_moments,
        })
    }

    /// Offers `collector` the stars in every cell that a box around some directions may touch.
    pub(super) fn find(&self, corners: &BoxCorners, collector: &mut StarCollector) {
        let mut indices = Vec::new();
        // A swath is a parallelogram of cells on one face: a run of `width` cells in each of its rows.
        for swath in self.grid.swaths(corners) {
            for (step, row) in swath.rows.clone().enumerate() {
                let start = |col: f64| {
                    self.cell_starts
                        [self.grid.index(swath.face, row, (col as usize).min(self.grid.0))]
                };
                let first = swath.first_column(step as f64);
                indices.extend(start(first)..start(first + swath.width as f64));
            }
        }
        CollectCatalogStars { tier: self, indices: &indices, collector }.launch(indices.len());
    }

    /// The direction and the flux of the star with an index.
    #[inline(always)]
    fn direction_and_flux<V: Real>(&self, index: V::Word) -> (Vector<V>, V) {
        let Vector([x, y, z, flux]) = Vector::from_bits(V::gather4(&self.stars, index * 5));
        (Vector([x, y, z]), flux)
    }

    #[inline(always)]
    fn kelvin<V: Real>(&self, index: V::Word) -> V {
        V::from_bits(V::gather(&self.stars, index * 5 + 4))
    }

    /// The mean radiance of the tier, as far as a beam does not resolve it. `axes` are one standard deviation of the
    /// beam's Gaussian, and `radius` is where it is cut off, in radians. `live` masks the lanes in use.
    #[inline(always)]
    pub(super) fn unresolved_radiance<V: Real>(
        &self,
        direction: Vector<V>,
        axes: [Vector<V>; 2],
        radius: V,
        live: V::Mask,
    ) -> Vector<V> {
        let unresolved = -resolved_fraction(radius * (1.0 / self.grid.cell_width())) + 1.0;
        let mut radiance = Vector::filled(radius.zero());
        when!(live & unresolved.above(0.0) => [radiance] {
            let footprint = Footprint::on_sphere(direction, axes, None, radius.splat(MAX_ANISOTROPY));
            let Vector([red, green, blue, _]) = self.radiance_map.sample(&footprint, live & unresolved.above(0.0));
            radiance = Vector([red, green, blue]) * unresolved;
        });
        radiance
    }
}

impl GriddedTier for &CatalogTier {
    fn grid(&self) -> CubeGrid {
        self.grid
    }

    #[inline(always)]
    fn fold_cell<V: Real>(
        &self,
        face: V,
        Vector([col, row]): Vector<V, 2>,
        mut sum: Vector<V>,
        add: impl Fn(Vector<V>, PointStar<V>) -> Vector<V>,
    ) -> Vector<V> {
        let side = self.grid.0 as u32;
        let [first, end, ..] = V::gather4(
            &self.cell_starts,
            (face.to_int() * side + row.to_int()) * side + col.to_int(),
        );
        // The count is `end - first`. Integer lanes have no subtraction, so `first` is multiplied by −1.
        repeat!(for step in V::from_int(end + first * 1u32.wrapping_neg()) => [sum] {
            let index = first + step.to_int();
            let (direction, flux) = self.direction_and_flux(index);
            sum = add(sum, PointStar::new(direction, [flux, self.kelvin(index)], 1.0 / self.grid.cell_width()));
        });
        sum
    }
}

/// Offers a collector each of a tier's stars whose index is in `indices`.
struct CollectCatalogStars<'a, 'b> {
    tier: &'a CatalogTier,
    indices: &'a [u32],
    collector: &'a mut StarCollector<'b>,
}

impl Kernel for CollectCatalogStars<'_, '_> {
    #[inline(always)]
    fn run<V: Real>(&mut self, item: Item<V>) {
        let (tier, index) = (self.tier, V::gather(self.indices, item.index().to_int()));
        let (direction, flux) = tier.direction_and_flux::<V>(index);
        let flux_and_kelvin = inlined!(|| [flux, tier.kelvin::<V>(index)]);
        self.collector.offer(item.active, direction, 1.0 / tier.grid.cell_width(), flux_and_kelvin);
    }
}

/// An equirectangular panorama of the stars' flux per solid angle.
fn radiance_map(stars: &[PackedStar], size: Size) -> Result<Texture, OutOfMemory> {
    let mut flux = Raster::<Linear>::new(size)?;
    for &[x, y, z, star_flux, kelvin] in stars {
        let Vector([u, v]) = equirect_uv(Vector([x, y, z].map(f64::from)));
        let col = BorderMode::Wrap.index((u * size.width as f64) as isize, size.width);
        let row = BorderMode::Mirror.index((v * size.height as f64) as isize, size.height);
        flux.values_mut()[row * size.width + col] += Blackbody::new(kelvin).color() * star_flux;
    }
    let texels = TexelImage::draw(size, |row, radiance| {
        let per_steradian = 1.0 / solid_angle(size, row);
        radiance
            .iter_mut()
            .zip(flux.row(row))
            .for_each(|(radiance, &flux)| *radiance = flux * per_steradian);
    })?;
    Texture::new(texels, TextureMapping::Sphere)
}
