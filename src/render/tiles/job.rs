//! A picture that is under way: the tiles that are left, and the canvas that they go on.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::canvas::Canvas;
use super::tile_renderer::TileRenderer;
use super::tiling::gpu_tiles;
use crate::color::Linear;
use crate::kernel::gpu::Gpu;
use crate::raster::{CropWindow, Raster, Region};
use crate::render::telescope::beam;
use crate::render::telescope::stokes_image::StokesImage;
use crate::render::{BeamCache, Exposure, Options, Picture, RenderError, Renderer, cpu_tiles};
use crate::shade::FilmTile;

/// A picture that is under way. A host with no threads, such as a web page, can render a few tiles whenever it
/// has time.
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
    pub(crate) fn new(
        renderer: Renderer<'a>,
        beam_cache: Option<Arc<BeamCache>>,
        exposure: Exposure,
    ) -> Result<Self, RenderError> {
        let queue = TileQueue {
            beam_cache,
            ..renderer.queue_tiles(renderer.traced_cutout(), exposure.stops)?
        };
        Ok(Self { renderer, exposure, queue })
    }

    /// Renders one more tile on this thread, and says where in the frame it is. There is none once all are done.
    /// A job that is cancelled can be taken up again.
    pub fn step(&mut self) -> Result<Option<Region>, RenderError> {
        let Some(&(index, tile)) = self.queue.remaining.last() else { return Ok(None) };
        self.queue.render_tile(index, tile, &self.renderer.options)?;
        Ok(self.queue.remaining.pop().map(|(_, tile)| tile))
    }

    /// How many tiles it has yet to get. At the start, their indices count up from 0.
    pub fn tiles_left(&self) -> usize {
        self.queue.remaining.len()
    }

    /// Takes a tile that a [`Helper`](crate::render::Helper) has made, and says whether it had a place for that.
    pub fn receive(&mut self, index: usize, numbers: &[f32]) -> bool {
        let TileQueue { remaining, canvas, .. } = &mut self.queue;
        let canvas = canvas.get_mut().unwrap_or_else(PoisonError::into_inner);
        let Some(at) = remaining.iter().rposition(|&(own, _)| own == index) else { return false };
        let (tile, area) = (remaining[at].1, remaining[at].1.size.area());
        let fits = numbers.len() == area * (4 + usize::from(canvas.intensity.is_some()));
        if fits {
            let (light, intensity) = numbers.split_at(4 * area);
            canvas.paste(tile, &bytemuck::pod_collect_to_vec(light), intensity);
            remaining.remove(at);
        }
        fits
    }

    /// The exposed light of the tiles so far, before any glare. For a crop it has a margin.
    pub fn light(&mut self) -> &Raster<Linear> {
        &self.queue.canvas.get_mut().unwrap_or_else(PoisonError::into_inner).light
    }

    /// Renders the tiles that are left, on all threads, and develops the picture.
    pub fn finish(self) -> Result<Picture, RenderError> {
        let Self { renderer, exposure, queue } = self;
        renderer.develop_canvas(renderer.complete_canvas(queue)?, exposure)
    }
}

/// The tiles of a cutout.
struct TileQueue {
    tile_renderer: TileRenderer,
    beam_cache: Option<Arc<BeamCache>>,
    gpu: Option<Gpu>,
    cutout: CropWindow,
    canvas: Mutex<Canvas>,
    /// Each with its index, last first.
    remaining: Vec<(usize, Region)>,
}

impl TileQueue {
    pub fn new(renderer: &Renderer, cutout: CropWindow, stops: f64) -> Result<Self, RenderError> {
        let Renderer { scene, shutter, assets, device, options, .. } = renderer;
        raise_malloc_trim_threshold();
        let layered =
            (options.layers && options.picks.needs_passes()).then(|| renderer.output_region());
        let tile_renderer = TileRenderer::new(
            scene,
            shutter.clone(),
            assets.resources(&scene.optics)?,
            layered.is_some(),
        );
        let gpu = device.working_gpu().cloned();
        let tiles = if gpu.is_some() {
            gpu_tiles(cutout, tile_renderer.rays_move())
        } else {
            cpu_tiles(cutout)
        };
        Ok(Self {
            tile_renderer,
            beam_cache: None,
            gpu,
            cutout,
            canvas: Canvas::new(scene, stops, cutout, layered)?.into(),
            remaining: tiles.into_iter().enumerate().rev().collect(),
        })
    }

    fn render_tile(
        &self,
        index: usize,
        tile: Region,
        options: &Options,
    ) -> Result<(), RenderError> {
        let mut take = |tile: Region, tally: &FilmTile| {
            Canvas::add_tile(&self.canvas, tile, tally);
            (options.progress)(
                self.cutout.overlap_area(tile) as f64 / self.cutout.size().area() as f64,
            );
        };
        if let Some(gpu) = &self.gpu {
            return self.tile_renderer.render_on_gpu(gpu, tile, options, &mut take);
        }
        let kept =
            self.beam_cache.as_ref().map_or(&[][..], |map| map.sampling_passes(self.cutout, index));
        take(
            tile,
            &self
                .tile_renderer
                .render(tile, kept, || options.is_cancelled())
                .ok_or(RenderError::Cancelled)?,
        );
        Ok(())
    }

    /// Paints the tiles that are left, on all threads or on a GPU.
    pub fn run(self, options: &Options) -> Result<Canvas, RenderError> {
        let paint = |&(index, tile): &(usize, Region)| self.render_tile(index, tile, options);
        match self.gpu {
            Some(_) => self.remaining.iter().rev().try_for_each(paint)?,
            None => self.remaining.par_iter().rev().with_max_len(1).try_for_each(paint)?,
        }
        Ok(self.canvas.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Each tile takes and frees a few megabytes. glibc hands those back to the system every time, at a fifth of the cost
/// of a plain picture, until it has once seen a larger block freed.
fn raise_malloc_trim_threshold() {
    let mut block = Vec::<u8>::new();
    drop(std::hint::black_box((block.try_reserve_exact(8 << 20), block)));
}

impl Renderer<'_> {
    /// The light in a cutout, with any intensity as seen through its telescope's beam.
    pub(crate) fn render_canvas(
        &self,
        cutout: CropWindow,
        stops: f64,
    ) -> Result<Canvas, RenderError> {
        self.complete_canvas(self.queue_tiles(cutout, stops)?)
    }

    fn queue_tiles(&self, cutout: CropWindow, stops: f64) -> Result<TileQueue, RenderError> {
        let mut painting = TileQueue::new(self, cutout, stops)?;
        // A beam or an observer has a picture of its own, and this one may have nothing else in it.
        let is_bare =
            !self.scene.look.matter.has_color() && self.assets.has_no_sky() && !self.options.layers;
        if is_bare && self.has_separate_intensity() {
            painting.remaining.clear();
        }
        Ok(painting)
    }

    fn has_separate_intensity(&self) -> bool {
        beam::sigma_in_pixels(&self.scene).is_some() || self.scene.uses_polarized_observer()
    }

    fn complete_canvas(&self, painting: TileQueue) -> Result<Canvas, RenderError> {
        if !self.has_separate_intensity() {
            return painting.run(&self.options);
        }
        let canvas = painting.run(&Options { progress: &|_| {}, ..self.options })?;
        let StokesImage { planes, rays } = match beam::sigma_in_pixels(&self.scene) {
            Some(deviation) => beam::convolved_image(self, canvas.cutout, deviation)?,
            None => self.stokes_image(canvas.cutout, &self.options)?,
        };
        let mut planes = planes.into_iter();
        Ok(Canvas {
            intensity: planes.next(),
            polarization: planes.collect(),
            rays: canvas.rays + rays,
            ..canvas
        })
    }

    /// The intensity in a cutout, with no beam.
    pub(crate) fn unconvolved_image(
        &self,
        cutout: CropWindow,
        options: &Options,
    ) -> Result<StokesImage, RenderError> {
        if self.scene.uses_polarized_observer() {
            return self.stokes_image(cutout, options);
        }
        let Canvas { intensity, rays, .. } = TileQueue::new(self, cutout, 0.0)?.run(options)?;
        Ok(StokesImage { planes: intensity.into_iter().collect(), rays })
    }
}
