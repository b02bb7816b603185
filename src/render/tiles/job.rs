//! A render in progress: the queue of tiles that remain, and the canvas (frame buffer) that they are copied to.
//!
//! The tiles give the color of every pixel. They also give the monochromatic *intensity* of a radio source (matter that
//! has no color), unless that needs a telescope's beam or polarized transfer. Then [`crate::render::telescope`]
//! computes it separately, and it replaces the canvas's. A `FilmTile` is a tile's summed light, not yet exposed.
//!
//! *Beam* has two meanings here. A telescope's beam is its Gaussian point spread function. The beams of a [`BeamCache`]
//! are traced rays with their footprints, which are kept for each sampling pass (one sample per pixel) over a tile.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::canvas::Canvas;
use super::tile_renderer::TileRenderer;
use super::tiling::{cpu_tiles, gpu_tiles};
use crate::color::Linear;
use crate::kernel::gpu::Gpu;
use crate::raster::{CropWindow, Raster, Region};
use crate::render::telescope::beam;
use crate::render::telescope::stokes_image::StokesImage;
use crate::render::{BeamCache, Exposure, Options, Picture, RenderError, Renderer};
use crate::shade::FilmTile;

/// An incremental render. A host with no threads, such as a web page, can render a few tiles whenever it has time, and
/// show the picture as it grows.
///
/// ```
/// use kerr_render::{assets::Assets, render::Renderer, scene::Draft};
///
/// let scene = Draft::parse("render.width = 96\nsky.texture = 'none'\n[disk]")?.check()?;
/// let renderer = Renderer::new(&scene, &Assets::load(&scene.look)?);
/// let mut job = renderer.start()?;
/// while let Some(tile) = job.step()? {
///     assert!(tile.size.area() < job.light().size().area());
/// }
/// assert_eq!(job.finish()?.light, renderer.render()?.light);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Job<'a> {
    renderer: Renderer<'a>,
    exposure: Exposure,
    queue: TileQueue,
}

impl<'a> Job<'a> {
    pub(in crate::render) fn new(
        renderer: Renderer<'a>,
        beam_cache: Option<Arc<BeamCache>>,
        exposure: Exposure,
    ) -> Result<Self, RenderError> {
        // The traced window is the output region, with the margin that its glare needs.
        let queue = TileQueue {
            beam_cache,
            ..renderer.queue_tiles(renderer.traced_window(), exposure.stops)?
        };
        Ok(Self { renderer, exposure, queue })
    }

    /// Renders one more tile on this thread, and returns its region of the frame, or `None` once all tiles are done.
    /// After a cancellation, the job can be resumed by calling this again.
    pub fn step(&mut self) -> Result<Option<Region>, RenderError> {
        let Some(&(index, tile)) = self.queue.remaining.last() else { return Ok(None) };
        self.queue.render_tile(index, tile, &self.renderer.options)?;
        Ok(self.queue.remaining.pop().map(|(_, tile)| tile))
    }

    /// The number of tiles that remain. In a new job, the tiles' indices run from 0 to one less than this.
    pub fn tiles_left(&self) -> usize {
        self.queue.remaining.len()
    }

    /// Accepts the `numbers` that [`Helper::tile`](crate::render::Helper::tile) returned for `index`. Returns `false`,
    /// and changes nothing, if that tile is not pending or `numbers` has the wrong length.
    pub fn receive(&mut self, index: usize, numbers: &[f32]) -> bool {
        let TileQueue { remaining, canvas, .. } = &mut self.queue;
        let canvas = canvas.get_mut().unwrap_or_else(PoisonError::into_inner);
        let Some(position) = remaining.iter().rposition(|&(pending, _)| pending == index) else {
            return false;
        };
        let (tile, area) = (remaining[position].1, remaining[position].1.size.area());
        // Each pixel has RGBA, and perhaps an intensity.
        let has_right_length =
            numbers.len() == area * (4 + usize::from(canvas.intensity.is_some()));
        if has_right_length {
            let (light, intensity) = numbers.split_at(4 * area);
            canvas.paste(tile, &bytemuck::pod_collect_to_vec(light), intensity);
            remaining.remove(position);
        }
        has_right_length
    }

    /// The exposed linear light of the tiles so far, before glare. For a crop, it includes the margin that glare needs.
    pub fn light(&mut self) -> &Raster<Linear> {
        &self.queue.canvas.get_mut().unwrap_or_else(PoisonError::into_inner).light
    }

    /// Renders the remaining tiles on all threads, and develops the picture: adds glare, and any AOVs.
    pub fn finish(self) -> Result<Picture, RenderError> {
        let Self { renderer, exposure, queue } = self;
        renderer.develop_canvas(renderer.complete_canvas(queue)?, exposure)
    }
}

/// The tiles of a crop window that are yet to be rendered, with all that rendering them needs.
struct TileQueue {
    tile_renderer: TileRenderer,
    /// Traced tiles from an earlier frame of an animation, which need only be shaded.
    beam_cache: Option<Arc<BeamCache>>,
    /// `None` on the CPU.
    gpu: Option<Gpu>,
    window: CropWindow,
    canvas: Mutex<Canvas>,
    /// Each pending tile with its index, in reverse order, so that the next is popped from the end.
    remaining: Vec<(usize, Region)>,
}

impl TileQueue {
    pub fn new(renderer: &Renderer, window: CropWindow, stops: f64) -> Result<Self, RenderError> {
        let Renderer { scene, shutter, assets, device, options, .. } = renderer;
        raise_malloc_trim_threshold();
        // `layers` asks for AOVs, and `picks` says which. The *passes* are those that split the light by origin.
        let aov_region =
            (options.layers && options.picks.needs_passes()).then(|| renderer.output_region());
        let tile_renderer = TileRenderer::new(
            scene,
            shutter.clone(),
            assets.resources(&scene.optics)?,
            aov_region.is_some(),
        );
        let gpu = device.working_gpu().cloned();
        let tiles = if gpu.is_some() {
            gpu_tiles(window, tile_renderer.rays_move())
        } else {
            cpu_tiles(window)
        };
        Ok(Self {
            tile_renderer,
            beam_cache: None,
            gpu,
            window,
            canvas: Canvas::new(scene, stops, window, aov_region)?.into(),
            remaining: tiles.into_iter().enumerate().rev().collect(),
        })
    }

    /// Renders one tile to the canvas, and reports the progress.
    fn render_tile(
        &self,
        index: usize,
        tile: Region,
        options: &Options,
    ) -> Result<(), RenderError> {
        let mut add_to_canvas = |tile: Region, film_tile: &FilmTile| {
            Canvas::add_tile(&self.canvas, tile, film_tile);
            (options.progress)(
                self.window.overlap_area(tile) as f64 / self.window.size().area() as f64,
            );
        };
        if let Some(gpu) = &self.gpu {
            return self.tile_renderer.render_on_gpu(gpu, tile, options, &mut add_to_canvas);
        }
        let cached_beams = self
            .beam_cache
            .as_ref()
            .map_or(&[][..], |cache| cache.sampling_passes(self.window, index));
        let film_tile = self.tile_renderer.render(tile, cached_beams, || options.is_cancelled());
        add_to_canvas(tile, &film_tile.ok_or(RenderError::Cancelled)?);
        Ok(())
    }

    /// Renders the remaining tiles, in parallel on the CPU or in turn on a GPU, and returns the canvas.
    pub fn run(self, options: &Options) -> Result<Canvas, RenderError> {
        let render = |&(index, tile): &(usize, Region)| self.render_tile(index, tile, options);
        match self.gpu {
            Some(_) => self.remaining.iter().rev().try_for_each(render)?,
            None => self.remaining.par_iter().rev().with_max_len(1).try_for_each(render)?,
        }
        Ok(self.canvas.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Allocates and frees 8 MiB, so that glibc's `malloc` keeps freed memory of that size for reuse.
///
/// Each tile allocates and frees a few megabytes. Until glibc has once seen a larger block freed, it returns those to
/// the system every time, which costs a fifth of a simple picture's time.
fn raise_malloc_trim_threshold() {
    let mut block = Vec::<u8>::new();
    drop(std::hint::black_box((block.try_reserve_exact(8 << 20), block)));
}

impl Renderer<'_> {
    /// Renders a crop window to a canvas, exposed by `stops`. Any intensity is convolved with the telescope's beam.
    pub(in crate::render) fn render_canvas(
        &self,
        window: CropWindow,
        stops: f64,
    ) -> Result<Canvas, RenderError> {
        self.complete_canvas(self.queue_tiles(window, stops)?)
    }

    fn queue_tiles(&self, window: CropWindow, stops: f64) -> Result<TileQueue, RenderError> {
        let mut queue = TileQueue::new(self, window, stops)?;
        // If no matter has an RGB color and there is no sky, there is only an intensity. If that is computed
        // separately, the tiles would add nothing.
        let is_only_intensity =
            !self.scene.look.matter.has_color() && self.assets.has_no_sky() && !self.options.layers;
        if is_only_intensity && self.has_separate_intensity() {
            queue.remaining.clear();
        }
        Ok(queue)
    }

    /// Whether the intensity comes from a render of its own: for a telescope's beam, or by the *polarized observer*,
    /// whose rays carry all four Stokes parameters.
    fn has_separate_intensity(&self) -> bool {
        beam::sigma_in_pixels(&self.scene).is_some() || self.scene.uses_polarized_observer()
    }

    /// Renders the queue's remaining tiles, and then any separate intensity.
    fn complete_canvas(&self, queue: TileQueue) -> Result<Canvas, RenderError> {
        if !self.has_separate_intensity() {
            return queue.run(&self.options);
        }
        // Progress is reported by the intensity's render alone.
        let canvas = queue.run(&Options { progress: &|_| {}, ..self.options })?;
        let StokesImage { planes, rays } = match beam::sigma_in_pixels(&self.scene) {
            Some(sigma) => beam::convolved_image(self, canvas.window, sigma)?,
            None => self.stokes_image(canvas.window, &self.options)?,
        };
        // The planes are the images of Stokes I, and then of any Q, U and V.
        let mut planes = planes.into_iter();
        Ok(Canvas {
            intensity: planes.next(),
            polarization: planes.collect(),
            rays: canvas.rays + rays,
            ..canvas
        })
    }

    /// Renders the intensity and any polarization in a crop window, without the telescope's beam.
    pub(in crate::render) fn unconvolved_image(
        &self,
        window: CropWindow,
        options: &Options,
    ) -> Result<StokesImage, RenderError> {
        if self.scene.uses_polarized_observer() {
            return self.stokes_image(window, options);
        }
        let stops = 0.0;
        let Canvas { intensity, rays, .. } = TileQueue::new(self, window, stops)?.run(options)?;
        Ok(StokesImage { planes: intensity.into_iter().collect(), rays })
    }
}
