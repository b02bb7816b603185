//! The pipeline from end to end: tiles are traced and shaded on all threads, and the film develops
//! the result. A picture's bytes do not depend on how many threads there are.

mod beam_map;
mod canvas;
mod crop;
mod layers;
mod lighting;
mod meter;
mod movie;
mod picture;
mod radio;
mod shutter;
mod tiling;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

pub(crate) use beam_map::BeamMap;
pub use layers::{Layers, StMap, fates};
pub(crate) use meter::meter;
pub use movie::{Movie, MovieError};
pub use picture::Picture;
pub use radio::Radio;

use crate::raster::{OutOfMemory, Region};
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
    shutter: Option<&'a Shutter>,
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
        self.develop(None, meter(self.scene, self.assets) + self.scene.film.compensation)
    }

    /// Traces the scene's beams, to be kept.
    pub(crate) fn trace(&self) -> BeamMap {
        BeamMap::trace(self.scene, crop::needed(self.scene, self.wanted()))
    }

    /// Makes the picture at an exposure in stops, from kept beams if they serve the scene.
    pub(crate) fn develop(
        &self,
        kept: Option<&BeamMap>,
        stops: f64,
    ) -> Result<Picture, OutOfMemory> {
        self.expose(kept.filter(|map| map.serves(self.scene)), stops)?.develop()
    }

    fn wanted(&self) -> Region {
        let frame = Region::whole(self.scene.optics.size);
        self.options.region.and_then(|region| region.overlap(frame)).unwrap_or(frame)
    }

    /// Lights the tiles that are needed, on all threads.
    fn expose(&self, kept: Option<&BeamMap>, stops: f64) -> Result<Canvas<'a>, OutOfMemory> {
        let Self { scene, shutter, assets, options } = *self;
        let needed = crop::needed(scene, self.wanted());
        let backdrop = crop::backdrop(scene, assets, needed, stops)?;
        let canvas =
            Mutex::new(Canvas::new(scene, stops, backdrop, self.wanted(), options.layers)?);
        let lighting = Lighting::new(scene, shutter, assets);
        let stopped = || options.stop.is_some_and(|stop| stop.load(Ordering::Relaxed));

        let tiles = tiles(scene.optics.size).into_par_iter().enumerate().with_max_len(1);
        tiles.for_each(|(index, region)| {
            let Some(part) = region.overlap(needed) else { return };
            let kept = kept.map_or(&[][..], |map| map.passes(index));
            let (tally, rays) = lighting.light(region, kept, stopped);
            canvas.lock().unwrap_or_else(PoisonError::into_inner).paint(region, &tally, rays);
            (options.progress)(part.size.area() as f64 / needed.size.area() as f64);
        });
        Ok(canvas.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
