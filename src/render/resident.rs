//! A picture that stays on a GPU, from its rays to its codes.

use super::lighting::Lighting;
use super::picture::{Codes, pixel_bytes};
use super::tiling::strips;
use super::{Exposure, Keep, Picture, RenderError, Renderer};
use crate::beams::{Grid, Lattice, Points, Sampling};
use crate::color::Linear;
use crate::film::Encoding;
use crate::lanes::gpu::{Fault, Gpu};
use crate::lanes::{Item, Kernel, Real};
use crate::raster::{Band, Bands, OutOfMemory, Pixels, Raster, Region, Size};
use crate::trace::Tracer;

impl Renderer<'_> {
    /// Whether its picture can. Otherwise each tile is read back, and the CPU develops it.
    pub(super) fn can_stay(&self) -> bool {
        let size = self.scene.optics.size;
        let is_plain = !self.options.layers && self.scene.look.matter.band().is_none();
        is_plain && self.wanted().size == size && size.area() <= Bands::MOST_PIXELS
    }

    pub(super) fn develop_on(&self, gpu: &Gpu, exposure: Exposure) -> Result<Picture, RenderError> {
        let (film, size, projection) = (self.scene.film, self.scene.optics.size, self.projection());
        let (mut bands, rays) = self.expose_on(gpu, exposure.stops)?;
        self.check_shutter()?;
        film.spread(&mut bands, self.needed(), projection, &|_| Err(Fault::Full))?;
        let part = |rows: &std::ops::Range<usize>| Region {
            left: 0,
            top: rows.start,
            size: Size { height: rows.len(), ..size },
        };
        let mut picture = self.picture(Raster::empty(), exposure, rays);
        if let Keep::Codes { deep } = self.options.keep {
            let (mut bytes, pitch) =
                (OutOfMemory::zeroed(size, pixel_bytes(deep))?, size.width * pixel_bytes(deep));
            bands.read(|rows, band| {
                let encoding = Encoding {
                    grade: &picture.grade,
                    deep,
                    dither: film.dither,
                    region: part(&rows),
                };
                encoding.write_band(band, &mut bytes[rows.start * pitch..rows.end * pitch]);
            })?;
            picture.codes = Some(Codes { deep, bytes });
        } else {
            picture.light = Raster::zeroed(size)?;
            bands.read(|rows, band| {
                let pixels =
                    &mut picture.light.values_mut()[rows.start * size.width..rows.end * size.width];
                ReadBand { band, pixels }.launch_on_gpu(band.len());
            })?;
            picture
                .light
                .update_rows(|row, pixels| projection.mask(size, Region::whole(size), row, pixels));
        }
        Ok(picture)
    }

    /// For the benchmark: traces a ray through each pixel on a GPU, and does nothing else. Returns how many.
    #[doc(hidden)]
    pub fn trace_on_gpu(&self) -> Result<usize, RenderError> {
        let (gpu, tracer) =
            (self.device.working().ok_or(Fault::Full)?, Tracer::new(&self.scene.optics));
        let trace = |tile: Region| {
            let lattice = Lattice::new(tile, Sampling::Fixed(1), 0);
            gpu.run(|| {
                Grid::trace(&tracer, lattice, &Points::pixels(&lattice, tracer.optics()), false)
                    .traced
            })
        };
        Ok(strips(self.needed(), false).into_iter().map(trace).sum::<Result<_, _>>()?)
    }

    /// The exposed light, and how many rays it took.
    fn expose_on(&self, gpu: &Gpu, stops: f64) -> Result<(Bands, usize), RenderError> {
        let Self { scene, shutter, assets, options, .. } = self;
        let lighting = Lighting::new(scene, shutter.clone(), assets.props(&scene.optics)?, false);
        let (size, gain) = (scene.optics.size, scene.film.gain(stops).with_alpha(0.0));
        let (mut bands, mut rays) = (Bands::new(gpu, size), 0);
        for tiles in strips(self.needed(), lighting.rays_move()).chunk_by(|a, b| a.top == b.top) {
            let part = Region {
                left: 0,
                top: tiles[0].top,
                size: Size { width: size.width, ..tiles[0].size },
            };
            let mut band = gpu.run(|| Band::new(part.size.area()))?;
            for &tile in tiles {
                lighting.light_on(gpu, tile, options, &mut |tile, tally| {
                    tally.paste(gain, Linear::rgb(0.0, 0.0, 0.0), &mut band, part);
                    rays += tally.rays;
                    (options.progress)(tile.size.area() as f64 / size.area() as f64);
                })?;
            }
            bands.push(&band)?;
        }
        Ok((bands, rays))
    }
}

struct ReadBand<'a> {
    band: &'a Band,
    pixels: &'a mut [Linear],
}

impl Kernel for ReadBand<'_> {
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.pixels.put(item, self.band.own(item));
    }
}
