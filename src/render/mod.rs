//! The pipeline from end to end: tiles are traced and shaded on all threads or on a GPU, and the film develops
//! the result. A picture's bytes do not depend on how many threads there are.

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
use tiles::tiling::cpu_tiles;

/// What is wanted of a render, besides the picture of its scene.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// A crop. Only its part within the frame counts, and without such a part there is no crop.
    pub region: Option<Region>,
    /// Whether the picture gets its [`Layers`].
    pub layers: bool,
    /// Which of those.
    pub picks: Picks,
    /// What the picture is needed as.
    pub keep: Keep,
    /// Is called, from any thread, with the part of the picture that each finished tile was.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// Once this is set, the render soon ends as [cancelled](RenderError::Cancelled).
    pub stop: Option<&'a AtomicBool>,
}

/// What a picture must have. Light is four times as much to read back from a GPU as codes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// Its [light](Picture::light), from which all else can be made.
    Light,
    /// Its [codes](Picture::to_srgb).
    Codes {
        /// Whether they have 16 bits, and not 8.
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
    /// Fails once the render has been stopped.
    pub(crate) fn check_cancelled(&self) -> Result<(), RenderError> {
        if self.is_cancelled() { Err(RenderError::Cancelled) } else { Ok(()) }
    }

    fn is_cancelled(&self) -> bool {
        self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
    }
}

/// How light is scaled.
#[derive(Clone, Copy, Debug)]
pub struct Exposure {
    /// Each doubles it. They include any compensation.
    pub stops: f64,
    /// The intensity, in janskys per steradian, that has the light 1 at 0 stops. Without it,
    /// that is the picture's greatest.
    pub peak: Option<f64>,
}

/// Renders a scene. It has its own copy of that scene and a share in its assets, and borrows nothing but any
/// [`Options`].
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
    shutter: Option<Arc<Shutter>>,
    /// For motion vectors: the scene a little later, and how many frames that is.
    motion_reference: Option<(Arc<Scene>, f64)>,
    assets: Assets,
    device: Device,
    options: Options<'a>,
}

impl Renderer<'static> {
    /// A renderer for a scene, whose textures and stars are in `assets`.
    pub fn new(scene: &Scene, assets: &Assets) -> Self {
        Self {
            scene: scene.clone(),
            shutter: None,
            motion_reference: None,
            assets: assets.clone(),
            device: Device::default(),
            options: Options::default(),
        }
    }
}

impl<'a> Renderer<'a> {
    /// The same, with other options.
    pub fn with<'b>(self, options: Options<'b>) -> Renderer<'b> {
        Renderer {
            scene: self.scene,
            shutter: self.shutter,
            motion_reference: self.motion_reference,
            assets: self.assets,
            device: self.device,
            options,
        }
    }

    /// The same, on another device than the CPU.
    pub fn on(self, device: &Device) -> Self {
        Self { device: device.clone(), ..self }
    }

    /// What it renders.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Its textures and stars.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// Gives it another scene, and loads only what that needs and it does not have. If that fails, it keeps the
    /// scene that it had.
    pub fn set_scene(&mut self, scene: &Scene) -> Result<(), LoadError> {
        (self.assets, self.scene) = (self.assets.reload(&scene.look)?, scene.clone());
        Ok(())
    }

    /// Traces, shades and develops the picture.
    pub fn render(&self) -> Result<Picture, RenderError> {
        self.render_cached(None, self.exposure()?)
    }

    /// Begins the picture on the CPU, for a host that takes it on a tile at a time.
    pub fn start(&self) -> Result<Job<'a>, RenderError> {
        self.start_with(self.exposure()?)
    }

    /// The same with an exposure that is known already.
    pub fn start_with(&self, exposure: Exposure) -> Result<Job<'a>, RenderError> {
        Job::new(self.clone().on(&Device::default()), None, exposure)
    }

    /// The whole picture, with such an exposure.
    pub fn render_with(&self, exposure: Exposure) -> Result<Picture, RenderError> {
        self.render_cached(None, exposure)
    }

    /// The scene's own exposure, or else the meter's.
    pub fn exposure(&self) -> Result<Exposure, RenderError> {
        // The whole sky may have yet to be decoded, which takes one thread about as long as the meter does.
        let (stops, _) = rayon::join(
            || meter(&self.scene, &self.assets),
            || self.assets.resources(&self.scene.optics),
        );
        Ok(Exposure { stops: stops? + self.scene.film.compensation, peak: None })
    }

    /// Traces the scene's beams, to be kept.
    pub(crate) fn trace_beams(&self) -> Arc<BeamCache> {
        BeamCache::trace(&self.scene, self.traced_cutout()).into()
    }

    /// Makes the picture, from kept beams if they serve the scene.
    pub(crate) fn render_cached(
        &self,
        kept: Option<&Arc<BeamCache>>,
        exposure: Exposure,
    ) -> Result<Picture, RenderError> {
        let kept = kept.filter(|map| map.is_valid_for(&self.scene));
        self.device.with_cpu_fallback(|| match self.device.working_gpu() {
            Some(gpu) if self.can_stay_on_gpu() => self.render_resident(gpu, exposure),
            _ => Job::new(self.clone(), kept.cloned(), exposure)?.finish(),
        })
    }

    /// Fails if the scene was impossible at any moment that the picture has needed.
    fn check_shutter(&self) -> Result<(), RenderError> {
        Ok(self.shutter.as_deref().map_or(Ok(()), Shutter::check)?)
    }

    fn projection(&self) -> Projection {
        self.scene.optics.camera.placement().projection
    }

    fn output_region(&self) -> Region {
        let frame = Region::whole(self.scene.optics.size);
        self.options.region.and_then(|region| region.overlap(frame)).unwrap_or(frame)
    }

    /// The part of the frame that must be rendered in full.
    fn traced_cutout(&self) -> CropWindow {
        self.scene.film.required_cutout(
            self.scene.optics.size,
            self.output_region(),
            self.projection(),
        )
    }

    /// A renderer of a changed scene, over the same shutter and with no options but the stop.
    fn with_changed_scene(&self, change: impl Fn(&Scene) -> Scene + Send + Sync + 'static) -> Self {
        Self {
            scene: change(&self.scene),
            shutter: self.shutter.clone().map(|shutter| shutter.map_scenes(change).into()),
            motion_reference: None,
            assets: self.assets.clone(),
            device: self.device.clone(),
            options: Options { stop: self.options.stop, ..Options::default() },
        }
    }
}
