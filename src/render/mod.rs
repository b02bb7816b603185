//! The pipeline from end to end: tiles are traced and shaded on all threads, and the film develops
//! the result. A picture's bytes do not depend on how many threads there are.

mod beam_map;
mod canvas;
mod develop;
mod layers;
mod lighting;
mod meter;
mod movie;
mod picture;
mod radio;
mod shutter;
mod telescope;
mod tiling;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

pub(crate) use beam_map::BeamMap;
pub use layers::{Layers, StMap, fates};
#[cfg(feature = "terminal")]
pub(crate) use meter::greatest_intensity;
pub(crate) use meter::meter;
pub use movie::{Movie, MovieError};
pub use picture::Picture;
pub use radio::Radio;

use crate::camera::Projection;
use crate::raster::{Cutout, OutOfMemory, Region};
use crate::scene::Scene;
use crate::shade::Assets;
use canvas::Canvas;
use lighting::Lighting;
use shutter::Shutter;
use tiling::tiles;

/// What is wanted of a render, besides the picture of its scene.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// A crop. Only its part within the frame counts, and without such a part there is no crop.
    pub region: Option<Region>,
    /// Whether the picture gets its [`Layers`].
    pub layers: bool,
    /// Is called, from any thread, with the part of the picture that each finished tile was.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// Once this is set all tiles are skipped, and what is returned is incomplete.
    pub stop: Option<&'a AtomicBool>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { region: None, layers: false, progress: &|_| {}, stop: None }
    }
}

/// How light is scaled.
#[derive(Clone, Copy)]
pub(crate) struct Exposure {
    pub stops: f64,
    /// The intensity of a plasma, in janskys per steradian, that has the light 1 at 0 stops. Without it,
    /// that is the picture's greatest.
    pub peak: Option<f64>,
}

/// Renders a scene.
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
#[derive(Clone, Copy)]
pub struct Renderer<'a> {
    scene: &'a Scene,
    shutter: Option<&'a Shutter<'a>>,
    assets: &'a Assets,
    options: Options<'a>,
}

impl<'a> Renderer<'a> {
    /// A renderer for a scene, whose textures and stars are in `assets`.
    pub fn new(scene: &'a Scene, assets: &'a Assets) -> Self {
        Self { scene, shutter: None, assets, options: Options::default() }
    }

    /// The same, with other options.
    pub fn with(self, options: Options<'a>) -> Self {
        Self { options, ..self }
    }

    /// Traces, shades and develops the picture. Each tile's rays are dropped once it is shaded.
    pub fn render(&self) -> Result<Picture, OutOfMemory> {
        let stops = meter(self.scene, self.assets) + self.scene.film.compensation;
        self.develop(None, Exposure { stops, peak: None })
    }

    /// Traces the scene's beams, to be kept.
    pub(crate) fn trace(&self) -> BeamMap {
        BeamMap::trace(self.scene, self.needed())
    }

    /// Makes the picture, from kept beams if they serve the scene.
    pub(crate) fn develop(
        &self,
        kept: Option<&BeamMap>,
        exposure: Exposure,
    ) -> Result<Picture, OutOfMemory> {
        let kept = kept.filter(|map| map.serves(self.scene));
        self.finish(self.expose(kept, self.needed(), exposure.stops)?, exposure)
    }

    fn projection(&self) -> Projection {
        self.scene.optics.camera.placement().projection
    }

    fn wanted(&self) -> Region {
        let frame = Region::whole(self.scene.optics.size);
        self.options.region.and_then(|region| region.overlap(frame)).unwrap_or(frame)
    }

    /// The part of the frame that must be rendered in full.
    fn needed(&self) -> Cutout {
        self.scene.film.needs(self.scene.optics.size, self.wanted(), self.projection())
    }

    /// Does some work with a renderer of a changed scene, over the same shutter and with no options.
    fn changed<T>(
        &self,
        change: impl Fn(&Scene) -> Scene + Sync,
        work: impl FnOnce(&Renderer) -> T,
    ) -> T {
        let scene = change(self.scene);
        let shutter = self.shutter.map(|shutter| shutter.changed(&change));
        let options = Options { stop: self.options.stop, ..Options::default() };
        work(&Renderer { scene: &scene, shutter: shutter.as_ref(), assets: self.assets, options })
    }

    /// The light in a cutout, with any plasma as seen through its telescope's beam.
    fn expose(
        &self,
        kept: Option<&BeamMap>,
        cutout: Cutout,
        stops: f64,
    ) -> Result<Canvas, OutOfMemory> {
        let Some(deviation) = telescope::beam_of(self.scene) else {
            return self.paint(kept, cutout, stops);
        };
        let is_bare =
            self.scene.optics.disk.is_none() && self.assets.has_no_sky() && !self.options.layers;
        let mut canvas = match is_bare {
            true => Canvas::new(self.scene, stops, cutout, None)?,
            false => self
                .with(Options { progress: &|_| {}, ..self.options })
                .paint(kept, cutout, stops)?,
        };
        let (intensity, rays) = telescope::observe(self, cutout, deviation)?;
        (canvas.intensity, canvas.rays) = (Some(intensity), canvas.rays + rays);
        Ok(canvas)
    }

    /// Lights the tiles of a cutout, on all threads.
    fn paint(
        &self,
        kept: Option<&BeamMap>,
        cutout: Cutout,
        stops: f64,
    ) -> Result<Canvas, OutOfMemory> {
        let Self { scene, shutter, assets, options } = *self;
        let layered = options.layers.then(|| self.wanted());
        let canvas = Mutex::new(Canvas::new(scene, stops, cutout, layered)?);
        let lighting = Lighting::new(scene, shutter, assets);
        let stopped = || options.stop.is_some_and(|stop| stop.load(Ordering::Relaxed));
        tiles(cutout).into_par_iter().enumerate().with_max_len(1).for_each(|(index, tile)| {
            let tally =
                lighting.light(tile, kept.map_or(&[], |map| map.passes(cutout, index)), stopped);
            canvas.lock().unwrap_or_else(PoisonError::into_inner).paint(tile, &tally);
            (options.progress)(cutout.shared(tile) as f64 / cutout.size().area() as f64);
        });
        Ok(canvas.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
