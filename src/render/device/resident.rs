//! A picture that stays on a GPU, from its rays to its codes.

use crate::beams::{Lattice, PointSet, RayGrid, Sampling};
use crate::color::Linear;
use crate::film::SrgbEncoding;
use crate::kernel::gpu::{Gpu, GpuError};
use crate::kernel::{Item, Kernel, Real};
use crate::raster::{OutOfMemory, PixelBuffer, Raster, Region, Size, Strip, StripImage};
use crate::render::picture::{Codes, bytes_per_pixel};
use crate::render::tiles::tile_renderer::TileRenderer;
use crate::render::tiles::tiling::gpu_tiles;
use crate::render::{Exposure, Keep, Picture, RenderError, Renderer};
use crate::trace::Tracer;

impl Renderer<'_> {
    /// Whether its picture can. Otherwise each tile is read back, and the CPU develops it.
    pub(crate) fn can_stay_on_gpu(&self) -> bool {
        let size = self.scene.optics.size;
        let is_plain = !self.options.layers && self.scene.look.matter.band().is_none();
        is_plain && self.output_region().size == size && size.area() <= StripImage::MAX_PIXELS
    }

    pub(crate) fn render_resident(
        &self,
        gpu: &Gpu,
        exposure: Exposure,
    ) -> Result<Picture, RenderError> {
        let (film, size, projection) = (self.scene.film, self.scene.optics.size, self.projection());
        let (mut bands, rays) = self.render_strips(gpu, exposure.stops)?;
        self.check_shutter()?;
        film.add_glare(&mut bands, self.traced_cutout(), projection, &|_| {
            Err(GpuError::OutOfMemory)
        })?;
        let part = |rows: &std::ops::Range<usize>| Region {
            left: 0,
            top: rows.start,
            size: Size { height: rows.len(), ..size },
        };
        let mut picture = self.plain_picture(Raster::empty(), exposure, rays);
        if let Keep::Codes { deep: is_16_bit } = self.options.keep {
            let (mut bytes, pitch) = (
                OutOfMemory::zeroed(size, bytes_per_pixel(is_16_bit))?,
                size.width * bytes_per_pixel(is_16_bit),
            );
            bands.for_each_strip(|rows, band| {
                let encoding = SrgbEncoding {
                    grade: &picture.grade,
                    deep: is_16_bit,
                    dither: film.dither,
                    region: part(&rows),
                };
                encoding.write_strip(band, &mut bytes[rows.start * pitch..rows.end * pitch]);
            })?;
            picture.codes = Some(Codes { is_16_bit, bytes });
        } else {
            picture.light = Raster::zeroed(size)?;
            bands.for_each_strip(|rows, strip| {
                let pixels =
                    &mut picture.light.values_mut()[rows.start * size.width..rows.end * size.width];
                ReadStrip { strip, pixels }.launch_on_gpu(strip.len());
            })?;
            picture.light.update_rows(|row, pixels| {
                projection.clear_uncovered(size, Region::whole(size), row, pixels)
            });
        }
        Ok(picture)
    }

    /// For the benchmark: traces a ray through each pixel on a GPU, and does nothing else. Returns how many.
    #[doc(hidden)]
    pub fn trace_on_gpu(&self) -> Result<usize, RenderError> {
        let (gpu, tracer) = (
            self.device.working_gpu().ok_or(GpuError::OutOfMemory)?,
            Tracer::new(&self.scene.optics),
        );
        let trace = |tile: Region| {
            let lattice = Lattice::new(tile, Sampling::Fixed(1), 0);
            gpu.run(|| {
                RayGrid::trace(
                    &tracer,
                    lattice,
                    &PointSet::pixels(&lattice, tracer.optics()),
                    false,
                )
                .rays_traced
            })
        };
        Ok(gpu_tiles(self.traced_cutout(), false).into_iter().map(trace).sum::<Result<_, _>>()?)
    }

    /// The exposed light, and how many rays it took.
    fn render_strips(&self, gpu: &Gpu, stops: f64) -> Result<(StripImage, usize), RenderError> {
        let Self { scene, shutter, assets, options, .. } = self;
        let lighting =
            TileRenderer::new(scene, shutter.clone(), assets.resources(&scene.optics)?, false);
        let (size, gain) = (scene.optics.size, scene.film.gain(stops).with_alpha(0.0));
        let (mut bands, mut rays) = (StripImage::new(gpu, size), 0);
        for tiles in
            gpu_tiles(self.traced_cutout(), lighting.rays_move()).chunk_by(|a, b| a.top == b.top)
        {
            let part = Region {
                left: 0,
                top: tiles[0].top,
                size: Size { width: size.width, ..tiles[0].size },
            };
            let mut band = gpu.run(|| Strip::new(part.size.area()))?;
            for &tile in tiles {
                lighting.render_on_gpu(gpu, tile, options, &mut |tile, tally| {
                    tally.paste(gain, Linear::rgb(0.0, 0.0, 0.0), &mut band, part);
                    rays += tally.rays_traced;
                    (options.progress)(tile.size.area() as f64 / size.area() as f64);
                })?;
            }
            bands.push(&band)?;
        }
        Ok((bands, rays))
    }
}

struct ReadStrip<'a> {
    strip: &'a Strip,
    pixels: &'a mut [Linear],
}

impl Kernel for ReadStrip<'_> {
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.pixels.store_pixel(item, self.strip.load_pixel(item));
    }
}
