//! The GPU-resident path: a frame (a whole, uncropped picture) stays in GPU memory through tracing, shading, glare and
//! sRGB encoding, and only the result is read back.
//!
//! The frame is held as *strips* of whole rows, since one buffer cannot hold a large picture. A picture that cannot
//! take this path is still traced and shaded on the GPU, but each tile (a rectangle of pixels) is read back, and the
//! CPU does the rest. The compute kernel here is written over [`crate::kernel`], with one item (a pixel) per SIMD lane.
//!
//! A scene's `optics` are all that its rays depend on, and its `film` holds the settings of exposure, glare (bloom) and
//! tone mapping. A picture's `grade` is its display transform, and a `film_tile` holds a tile's sums of samples.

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
    /// Whether the picture can take the resident path. It must be a whole frame within the size limit, with no AOVs
    /// (`layers`) and no radio source (matter with an observing `band`).
    pub(in crate::render) fn can_stay_on_gpu(&self) -> bool {
        let size = self.scene.optics.size;
        let is_plain = !self.options.layers && self.scene.look.matter.band().is_none();
        is_plain && self.output_region().size == size && size.area() <= StripImage::MAX_PIXELS
    }

    /// Renders and develops the picture on a GPU, and reads back its sRGB code values or its linear light.
    pub(in crate::render) fn render_resident(
        &self,
        gpu: &Gpu,
        exposure: Exposure,
    ) -> Result<Picture, RenderError> {
        let (film, size, projection) = (self.scene.film, self.scene.optics.size, self.projection());
        let (mut strips, rays) = self.render_strips(gpu, exposure.stops)?;
        // This fails if motion blur has sampled a time at which the scene is invalid.
        self.check_shutter()?;
        // The callback renders a crop's surroundings. It is never called for a whole frame.
        film.add_glare(&mut strips, self.traced_window(), projection, &|_| {
            Err(GpuError::OutOfMemory)
        })?;
        let strip_region = |rows: &std::ops::Range<usize>| Region {
            left: 0,
            top: rows.start,
            size: Size { height: rows.len(), ..size },
        };
        let mut picture = self.plain_picture(Raster::empty(), exposure, rays);
        if let Keep::Codes { deep: is_16_bit } = self.options.keep {
            let (mut bytes, stride) = (
                OutOfMemory::zeroed(size, bytes_per_pixel(is_16_bit))?,
                size.width * bytes_per_pixel(is_16_bit),
            );
            strips.for_each_strip(|rows, strip| {
                let encoding = SrgbEncoding {
                    grade: &picture.grade,
                    deep: is_16_bit,
                    dither: film.dither,
                    region: strip_region(&rows),
                };
                encoding.write_strip(strip, &mut bytes[rows.start * stride..rows.end * stride]);
            })?;
            picture.codes = Some(Codes { is_16_bit, bytes });
        } else {
            picture.light = Raster::zeroed(size)?;
            strips.for_each_strip(|rows, strip| {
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

    /// For the benchmark: traces one ray per pixel on the GPU, with no shading. Returns the number of rays traced.
    #[doc(hidden)]
    pub fn trace_on_gpu(&self) -> Result<usize, RenderError> {
        let no_gpu = || RenderError::Device("the renderer has no GPU".into());
        let (gpu, tracer) =
            (self.device.working_gpu().ok_or_else(no_gpu)?, Tracer::new(&self.scene.optics));
        // `rays_move` says whether motion blur must trace the rays at several times.
        let (pass, rays_move) = (0, false);
        let trace = |tile: Region| {
            // A lattice lays out one sampling pass, a ray for each pixel of the tile. A point set is a subset of it.
            let lattice = Lattice::new(tile, Sampling::Fixed(1), pass);
            gpu.run(|| {
                RayGrid::trace(
                    &tracer,
                    lattice,
                    &PointSet::pixels(&lattice, tracer.optics()),
                    rays_move,
                )
                .rays_traced
            })
        };
        Ok(gpu_tiles(self.traced_window(), rays_move)
            .into_iter()
            .map(trace)
            .sum::<Result<_, _>>()?)
    }

    /// Renders each row of GPU tiles into one strip. Returns the exposed light before glare, and the number of rays
    /// traced.
    fn render_strips(&self, gpu: &Gpu, stops: f64) -> Result<(StripImage, usize), RenderError> {
        let Self { scene, shutter, assets, options, .. } = self;
        let has_aovs = false;
        let tile_renderer =
            TileRenderer::new(scene, shutter.clone(), assets.resources(&scene.optics)?, has_aovs);
        // Each pixel is its sum × `gain` + `offset`, which exposes it and makes it opaque.
        let (size, gain) = (scene.optics.size, scene.film.gain(stops).with_alpha(0.0));
        let offset = Linear::rgb(0.0, 0.0, 0.0);
        let (mut strips, mut rays) = (StripImage::new(gpu, size), 0);
        // `traced_window` is the part of the frame to render, which here is all of it.
        for tiles in gpu_tiles(self.traced_window(), tile_renderer.rays_move())
            .chunk_by(|a, b| a.top == b.top)
        {
            let strip_region = Region {
                left: 0,
                top: tiles[0].top,
                size: Size { width: size.width, ..tiles[0].size },
            };
            let mut strip = gpu.run(|| Strip::new(strip_region.size.area()))?;
            for &tile in tiles {
                tile_renderer.render_on_gpu(gpu, tile, options, &mut |tile, film_tile| {
                    film_tile.paste(gain, offset, &mut strip, strip_region);
                    rays += film_tile.rays_traced;
                    (options.progress)(tile.size.area() as f64 / size.area() as f64);
                })?;
            }
            strips.push(&strip)?;
        }
        Ok((strips, rays))
    }
}

/// The kernel that reads a strip's pixels back to CPU memory.
struct ReadStrip<'a> {
    strip: &'a Strip,
    pixels: &'a mut [Linear],
}

impl Kernel for ReadStrip<'_> {
    fn run<V: Real>(&mut self, item: Item<V>) {
        self.pixels.store_pixel(item, self.strip.load_pixel(item));
    }
}
