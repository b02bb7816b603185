//! The rendering pipeline, from a [`Scene`] to a [`Picture`]. Start with [`Renderer`] for one picture, or [`Movie`] for
//! the frames of an animation.
//!
//! | step | module | what happens |
//! | --- | --- | --- |
//! | 1 | `meter` | The exposure is chosen from small probe renders, unless the scene sets it. |
//! | 2 | `tiles` | The frame is cut into tiles. Each is traced and shaded, and copied to a canvas of linear light. |
//! | | `motion_blur` | The time that the shutter is open is subdivided as far as each pixel's motion needs. |
//! | | `device` | The tiles run on all CPU threads or on a GPU. If the GPU fails, the CPU takes over. |
//! | 3 | `telescope` | For a radio source, the Stokes images are computed and convolved with the telescope's beam. |
//! | 4 | `develop` | Glare (bloom) is added, and the canvas is cropped to a [`Picture`]. |
//! | 5 | `aov` | Any AOVs (arbitrary output variables, which users know as "layers") are traced and attached. |
//!
//! The *frame* is the whole picture, before any crop. Matter emits one of two kinds of light. *Color* is linear RGB. An
//! *intensity* is one number, the specific intensity at a telescope's observing frequency; it comes from a *radio
//! source*, and is kept apart from the color until step 4.
//!
//! A scene's `optics` are all that its rays depend on, such as the camera and the frame's size. Its `look` is what
//! shading depends on, and its `film` holds the settings of exposure, glare and tone mapping.
//!
//! A picture's bytes do not depend on the number of threads.

mod aov;
mod develop;
mod device;
mod error;
mod meter;
mod motion_blur;
mod movie;
mod picture;
mod telescope;
mod tiles;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use crate::polarimetry::Totals;
pub use aov::fates::{fates, fates_on};
pub use aov::layers::Layers;
pub use aov::outlines::{Outline, outlines};
pub use aov::picks::{Layer, Picks};
pub use aov::st_map::StMap;
pub use device::Device;
pub use error::RenderError;
pub(crate) use meter::meter;
#[cfg(feature = "terminal")]
pub(crate) use meter::peak_film_intensity;
pub use movie::Movie;
pub use picture::{Codes, Picture};
pub use telescope::photometry::Unobservable;
pub use telescope::radio::Radio;
pub(crate) use tiles::beam_cache::BeamCache;
pub use tiles::helper::Helper;
pub use tiles::job::Job;

use crate::assets::{Assets, LoadError};
use crate::camera::Projection;
pub use crate::kernel::gpu::Usage;
#[cfg(feature = "gpu")]
pub use crate::kernel::gpu::driver::{Adapter, FaultInjection};
#[cfg(all(feature = "gpu", target_family = "wasm"))]
pub use crate::kernel::gpu::waiting::Waiter;
use crate::raster::{CropWindow, Region};
use crate::scene::Scene;
use motion_blur::shutter::Shutter;

/// The settings of a render that are not part of its scene: the crop, the outputs, progress and cancellation.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The region to render, in pixels. It is clipped to the frame. If it is `None`, or wholly outside the frame, the
    /// whole frame is rendered.
    pub region: Option<Region>,
    /// Whether to render the picture's AOVs, its [`Layers`].
    pub layers: bool,
    /// Which AOVs to render if `layers` is set.
    pub picks: Picks,
    /// The form in which the caller needs the pixels.
    pub keep: Keep,
    /// Called from any thread after each tile, with the fraction of the picture that this tile covers.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// A cancellation flag. Soon after it is set, the render returns [`RenderError::Cancelled`].
    pub stop: Option<&'a AtomicBool>,
}

/// The form in which a caller needs a picture's pixels. It matters only on a GPU, where linear light is four times as
/// many bytes to read back as 8-bit sRGB is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// [Linear light](Picture::light), from which every other form can be made.
    Light,
    /// Only the tone-mapped [sRGB code values](Picture::to_srgb).
    Codes {
        /// Whether each channel has 16 bits rather than 8.
        deep: bool,
    },
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            region: None,
            layers: false,
            picks: Picks::ALL,
            keep: Keep::Light,
            progress: &|_| {},
            stop: None,
        }
    }
}

impl Options<'_> {
    /// Returns [`RenderError::Cancelled`] if the `stop` flag is set.
    pub(crate) fn check_cancelled(&self) -> Result<(), RenderError> {
        if self.is_cancelled() { Err(RenderError::Cancelled) } else { Ok(()) }
    }

    fn is_cancelled(&self) -> bool {
        self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
    }
}

/// The scale from a scene's light to a picture's linear values.
#[derive(Clone, Copy, Debug)]
pub struct Exposure {
    /// The exposure in stops, including any compensation: color is multiplied by 2^`stops`.
    pub stops: f64,
    /// For a radio source, the intensity that becomes the value 1 at 0 stops, in janskys per steradian. `None` stands
    /// for the greatest intensity in the frame.
    pub peak: Option<f64>,
}

/// Renders one scene. It owns a copy of the scene and shares the assets, so it borrows only what its [`Options`] do.
///
/// ```
/// use kerr_render::raster::{Region, Size};
/// use kerr_render::render::{Options, Renderer};
/// use kerr_render::{scene::Draft, shade::Assets, trace::Fate};
///
/// let mut draft = Draft::open("terminal")?;
/// draft.set("render.width", 160)?;
/// let scene = draft.check()?;
/// let assets = Assets::load(&scene.look)?;
///
/// let corner = Region::whole(Size { width: 4, height: 4 });
/// let options = Options { region: Some(corner), layers: true, ..Options::default() };
/// let picture = Renderer::new(&scene, &assets).with(options).render()?;
/// assert!(matches!(picture.layers.unwrap().fates.row(0)[0], Fate::Sky { .. }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Renderer<'a> {
    scene: Scene,
    /// The scene over the time that the shutter is open, or `None` for a picture with no motion blur.
    shutter: Option<Arc<Shutter>>,
    /// For motion vectors: the scene at a nearby time, and that time's offset in frames of the animation, which may be
    /// negative.
    motion_reference: Option<(Arc<Scene>, f64)>,
    /// Whether the picture is one of a film of numbered GRMHD dumps, which each have their own time.
    is_in_dump_sequence: bool,
    assets: Assets,
    device: Device,
    options: Options<'a>,
}

impl Renderer<'static> {
    /// Creates a CPU renderer with default options. `assets` must hold the scene's textures and stars.
    pub fn new(scene: &Scene, assets: &Assets) -> Self {
        Self {
            scene: scene.clone(),
            shutter: None,
            motion_reference: None,
            is_in_dump_sequence: false,
            assets: assets.clone(),
            device: Device::default(),
            options: Options::default(),
        }
    }
}

impl<'a> Renderer<'a> {
    /// Replaces the renderer's options.
    pub fn with<'b>(self, options: Options<'b>) -> Renderer<'b> {
        Renderer {
            scene: self.scene,
            shutter: self.shutter,
            motion_reference: self.motion_reference,
            is_in_dump_sequence: self.is_in_dump_sequence,
            assets: self.assets,
            device: self.device,
            options,
        }
    }

    /// Selects the device to render on. The default is the CPU.
    pub fn on(self, device: &Device) -> Self {
        Self { device: device.clone(), ..self }
    }

    /// The scene that is rendered.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene's loaded textures, stars and other data.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// Replaces the scene, and loads only the assets that are not loaded yet. If loading fails, the old scene stays.
    /// The new scene is a still, even if the old one was a frame of a film.
    pub fn set_scene(&mut self, scene: &Scene) -> Result<(), LoadError> {
        (self.assets, self.scene) = (self.assets.reload(&scene.look)?, scene.clone());
        (self.shutter, self.motion_reference, self.is_in_dump_sequence) = (None, None, false);
        Ok(())
    }

    /// Meters, traces, shades and develops the picture.
    pub fn render(&self) -> Result<Picture, RenderError> {
        let beam_cache = None;
        self.render_cached(beam_cache, self.exposure()?)
    }

    /// Starts an incremental render, which the caller advances one tile at a time. It runs on the CPU, whatever the
    /// renderer's device is.
    pub fn start(&self) -> Result<Job<'a>, RenderError> {
        self.start_with(self.exposure()?)
    }

    /// Like [`start`](Self::start), but with a given exposure in place of the scene's.
    pub fn start_with(&self, exposure: Exposure) -> Result<Job<'a>, RenderError> {
        let (cpu, beam_cache) = (Device::default(), None);
        Job::new(self.clone().on(&cpu), beam_cache, exposure)
    }

    /// Like [`render`](Self::render), but with a given exposure in place of the scene's.
    pub fn render_with(&self, exposure: Exposure) -> Result<Picture, RenderError> {
        let beam_cache = None;
        self.render_cached(beam_cache, exposure)
    }

    /// Returns the exposure that the scene sets, or meters the scene if it sets none. The scene's exposure compensation
    /// is included.
    pub fn exposure(&self) -> Result<Exposure, RenderError> {
        // The sky's texture may not be decoded yet. That takes one thread about as long as metering, so overlap them.
        let (stops, _) = rayon::join(
            || meter(&self.scene, &self.assets),
            || self.assets.resources(&self.scene.optics),
        );
        Ok(Exposure { stops: stops? + self.scene.film.compensation, peak: None })
    }

    /// Traces the picture's beams (here, rays with their pixel footprints) without shading them, for reuse by several
    /// pictures.
    pub(crate) fn trace_beams(&self) -> Arc<BeamCache> {
        BeamCache::trace(&self.scene, self.traced_window()).into()
    }

    /// Renders the picture on the renderer's device. On the CPU, `beam_cache` replaces tracing if it is valid for the
    /// scene.
    pub(crate) fn render_cached(
        &self,
        beam_cache: Option<&Arc<BeamCache>>,
        exposure: Exposure,
    ) -> Result<Picture, RenderError> {
        let beam_cache = beam_cache.filter(|cache| cache.is_valid_for(&self.scene));
        self.with_cpu_fallback(|renderer| match self.device.working_gpu() {
            Some(gpu) if self.can_stay_on_gpu() => renderer.render_resident(gpu, exposure),
            _ => Job::new(renderer, beam_cache.cloned(), exposure)?.finish(),
        })
    }

    /// Fails if the scene was invalid at any time within the open shutter that the render has sampled. Call it after
    /// the tiles are rendered, since those scenes are built on demand.
    fn check_shutter(&self) -> Result<(), RenderError> {
        Ok(self.shutter.as_deref().map_or(Ok(()), Shutter::check)?)
    }

    fn projection(&self) -> Projection {
        self.scene.optics.camera.placement().projection
    }

    /// The region of the frame that the finished picture covers.
    fn output_region(&self) -> Region {
        let frame = Region::whole(self.scene.optics.size);
        self.options.region.and_then(|region| region.overlap(frame)).unwrap_or(frame)
    }

    /// The part of the frame to render at full resolution: the output region, and the margin that its glare needs.
    fn traced_window(&self) -> CropWindow {
        self.scene.film.required_window(
            self.scene.optics.size,
            self.output_region(),
            self.projection(),
        )
    }

    /// Returns a renderer for an auxiliary picture, with `change` applied to the scene at every time of the shutter.
    /// Of the options it keeps only the cancellation flag.
    fn with_changed_scene(&self, change: impl Fn(&Scene) -> Scene + Send + Sync + 'static) -> Self {
        Self {
            scene: change(&self.scene),
            shutter: self.shutter.clone().map(|shutter| shutter.map_scenes(change).into()),
            motion_reference: None,
            is_in_dump_sequence: self.is_in_dump_sequence,
            assets: self.assets.clone(),
            device: self.device.clone(),
            options: Options { stop: self.options.stop, ..Options::default() },
        }
    }
}
