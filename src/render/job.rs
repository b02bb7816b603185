//! A picture that is under way: the tiles that are left, and the canvas that they go on.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::canvas::Canvas;
use super::lighting::Lighting;
use super::polarimetry::Observed;
use super::tiling::strips;
use super::{BeamMap, Exposure, Options, Picture, RenderError, Renderer, telescope, tiles};
use crate::color::Linear;
use crate::lanes::gpu::Gpu;
use crate::raster::{Cutout, Raster, Region};
use crate::shade::Tally;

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
    painting: Underway,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        renderer: Renderer<'a>,
        kept: Option<Arc<BeamMap>>,
        exposure: Exposure,
    ) -> Result<Self, RenderError> {
        let painting = Underway { kept, ..renderer.begin(renderer.needed(), exposure.stops)? };
        Ok(Self { renderer, exposure, painting })
    }

    /// Renders one more tile on this thread, and says where in the frame it is. There is none once all are done.
    /// A job that is cancelled can be taken up again.
    pub fn step(&mut self) -> Result<Option<Region>, RenderError> {
        let Some(&(index, tile)) = self.painting.left.last() else { return Ok(None) };
        self.painting.paint(index, tile, &self.renderer.options)?;
        Ok(self.painting.left.pop().map(|(_, tile)| tile))
    }

    /// How many tiles it has yet to get. At the start, their indices count up from 0.
    pub fn tiles_left(&self) -> usize {
        self.painting.left.len()
    }

    /// Takes a tile that a [`Helper`](super::Helper) has made, and says whether it had a place for that.
    pub fn receive(&mut self, index: usize, numbers: &[f32]) -> bool {
        let Underway { left, canvas, .. } = &mut self.painting;
        let canvas = canvas.get_mut().unwrap_or_else(PoisonError::into_inner);
        let Some(at) = left.iter().rposition(|&(own, _)| own == index) else { return false };
        let (tile, area) = (left[at].1, left[at].1.size.area());
        let fits = numbers.len() == area * (4 + usize::from(canvas.intensity.is_some()));
        if fits {
            let (light, intensity) = numbers.split_at(4 * area);
            canvas.paste(tile, &bytemuck::pod_collect_to_vec(light), intensity);
            left.remove(at);
        }
        fits
    }

    /// The exposed light of the tiles so far, before any glare. For a crop it has a margin.
    pub fn light(&mut self) -> &Raster<Linear> {
        &self.painting.canvas.get_mut().unwrap_or_else(PoisonError::into_inner).light
    }

    /// Renders the tiles that are left, on all threads, and develops the picture.
    pub fn finish(self) -> Result<Picture, RenderError> {
        let Self { renderer, exposure, painting } = self;
        renderer.finish(renderer.complete(painting)?, exposure)
    }
}

/// The tiles of a cutout.
struct Underway {
    lighting: Lighting,
    kept: Option<Arc<BeamMap>>,
    gpu: Option<Gpu>,
    cutout: Cutout,
    canvas: Mutex<Canvas>,
    /// Each with its index, last first.
    left: Vec<(usize, Region)>,
}

impl Underway {
    pub fn new(renderer: &Renderer, cutout: Cutout, stops: f64) -> Result<Self, RenderError> {
        let Renderer { scene, shutter, assets, device, options, .. } = renderer;
        keep_freed_memory();
        let layered = (options.layers && options.picks.needs_passes()).then(|| renderer.wanted());
        let lighting =
            Lighting::new(scene, shutter.clone(), assets.props(&scene.optics)?, layered.is_some());
        let gpu = device.working().cloned();
        let tiles =
            if gpu.is_some() { strips(cutout, lighting.rays_move()) } else { tiles(cutout) };
        Ok(Self {
            lighting,
            kept: None,
            gpu,
            cutout,
            canvas: Canvas::new(scene, stops, cutout, layered)?.into(),
            left: tiles.into_iter().enumerate().rev().collect(),
        })
    }

    fn paint(&self, index: usize, tile: Region, options: &Options) -> Result<(), RenderError> {
        let mut take = |tile: Region, tally: &Tally| {
            Canvas::paint(&self.canvas, tile, tally);
            (options.progress)(self.cutout.shared(tile) as f64 / self.cutout.size().area() as f64);
        };
        if let Some(gpu) = &self.gpu {
            return self.lighting.light_on(gpu, tile, options, &mut take);
        }
        let kept = self.kept.as_ref().map_or(&[][..], |map| map.passes(self.cutout, index));
        take(
            tile,
            &self
                .lighting
                .light(tile, kept, || options.is_stopped())
                .ok_or(RenderError::Cancelled)?,
        );
        Ok(())
    }

    /// Paints the tiles that are left, on all threads or on a GPU.
    pub fn run(self, options: &Options) -> Result<Canvas, RenderError> {
        let paint = |&(index, tile): &(usize, Region)| self.paint(index, tile, options);
        match self.gpu {
            Some(_) => self.left.iter().rev().try_for_each(paint)?,
            None => self.left.par_iter().rev().with_max_len(1).try_for_each(paint)?,
        }
        Ok(self.canvas.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Each tile takes and frees a few megabytes. glibc hands those back to the system every time, at a fifth of the cost
/// of a plain picture, until it has once seen a larger block freed.
fn keep_freed_memory() {
    let mut block = Vec::<u8>::new();
    drop(std::hint::black_box((block.try_reserve_exact(8 << 20), block)));
}

impl Renderer<'_> {
    /// The light in a cutout, with any intensity as seen through its telescope's beam.
    pub(super) fn expose(&self, cutout: Cutout, stops: f64) -> Result<Canvas, RenderError> {
        self.complete(self.begin(cutout, stops)?)
    }

    fn begin(&self, cutout: Cutout, stops: f64) -> Result<Underway, RenderError> {
        let mut painting = Underway::new(self, cutout, stops)?;
        // A beam or an observer has a picture of its own, and this one may have nothing else in it.
        let is_bare =
            !self.scene.look.matter.has_color() && self.assets.has_no_sky() && !self.options.layers;
        if is_bare && self.has_own_intensity() {
            painting.left.clear();
        }
        Ok(painting)
    }

    fn has_own_intensity(&self) -> bool {
        telescope::beam_of(&self.scene).is_some() || self.scene.is_observed()
    }

    fn complete(&self, painting: Underway) -> Result<Canvas, RenderError> {
        if !self.has_own_intensity() {
            return painting.run(&self.options);
        }
        let canvas = painting.run(&Options { progress: &|_| {}, ..self.options })?;
        let Observed { planes, rays } = match telescope::beam_of(&self.scene) {
            Some(deviation) => telescope::observe(self, canvas.cutout, deviation)?,
            None => self.polarimetry(canvas.cutout, &self.options)?,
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
    pub(super) fn sharp(&self, cutout: Cutout, options: &Options) -> Result<Observed, RenderError> {
        if self.scene.is_observed() {
            return self.polarimetry(cutout, options);
        }
        let Canvas { intensity, rays, .. } = Underway::new(self, cutout, 0.0)?.run(options)?;
        Ok(Observed { planes: intensity.into_iter().collect(), rays })
    }
}
