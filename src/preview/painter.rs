//! The preview's frames: how many rays each gets, and what is kept from one to the next.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::beams::Sampling;
use crate::raster::Size;
use crate::render::{
    BeamMap, Device, Exposure, Options, Picture, RenderError, Renderer, greatest_intensity, meter,
};
use crate::scene::{Animation, Scene};
use crate::shade::Assets;

/// The time from one frame to the next.
pub const FRAME: Duration = Duration::from_micros(33_333);

/// The exposure of a picture that moves is metered this often, and eased toward the reading.
const METERING: Duration = Duration::from_millis(400);
/// The part of the way to that reading which each frame goes.
const EASING: f64 = 0.2;
/// Within this many stops of it the exposure rests, so that cells are not sent again for a change that cannot be seen.
const CLOSE_ENOUGH: f64 = 0.01;

/// A moving picture starts with no more pixels than this, until its cost is known.
const FIRST_PIXELS: f64 = 60_000.0;
/// However slow it is, it is not given fewer than this, or nothing could be made out.
const FEWEST_PIXELS: f64 = 4096.0;

/// The part of its time that a frame should take to make. The rest is left for the terminal and for slower frames.
const GOAL_LOAD: f64 = 0.7;
/// A frame that takes over this part of its time is about to be late.
const HEAVY_LOAD: f64 = 0.95;
/// One that takes under this part could have about twice the pixels.
const LIGHT_LOAD: f64 = 0.4;
/// The part of the way to its goal, in ratio, that a budget falls after a heavy frame.
const SHRINKING: f64 = 0.25;
/// The same as it rises after a light one. That is slower, since a late frame is worse than a coarse one.
const GROWING: f64 = 0.1;

/// How good a frame must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// The rays change with every frame, so there are few.
    Moving,
    /// The rays stay, and are shaded again as the camera circles and the disk turns.
    Turning,
    /// All is at rest, and the picture is the one that a file would get.
    Final,
}

/// Makes the preview's pictures.
#[derive(Default)]
pub struct Painter {
    pub(super) device: Device,
    /// The beams that were last traced, which a turning picture shades again.
    kept: Option<Arc<BeamMap>>,
    metered: Option<Metered>,
    /// A film of an intensity that is playing, and its greatest intensity if that could be found.
    film: Option<(Rc<Animation>, Option<f64>)>,
    moving: Budget,
    turning: Budget,
    /// The last frame's quality and size, if its cost is typical of that quality.
    last: Option<(Quality, Size)>,
}

/// The exposure in use and the last reading, both without compensation, and when that was taken.
#[derive(Debug)]
struct Metered {
    used: f64,
    reading: f64,
    at: Instant,
}

impl Painter {
    pub(super) fn on(device: Device) -> Self {
        Self { device, ..Self::default() }
    }

    /// A picture of the scene in this shape, with fewer pixels if the pace needs that. A final one
    /// is abandoned when `stop` is set.
    pub fn paint(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        shape: Size,
        quality: Quality,
        stop: &AtomicBool,
    ) -> Result<Option<Picture>, RenderError> {
        let peak = self.film.as_ref().and_then(|(_, peak)| *peak);
        let exposure = Exposure { stops: self.expose(scene, assets, quality)?, peak };
        let frame = |size: Size, sampling: Sampling| {
            scene.changed(|frame| (frame.optics.size, frame.sampling) = (size, sampling))
        };
        // A GPU keeps no rays, and traces them again.
        let is_on_gpu = self.device.is_gpu();
        let turning =
            (quality == Quality::Turning).then(|| frame(self.turning.fit(shape), Sampling::Auto));
        let (frame, quality) =
            match (turning.filter(|frame| is_on_gpu || BeamMap::can_keep(frame)), quality) {
                (Some(turning), _) => (turning, quality),
                (None, Quality::Final) => (frame(shape, scene.sampling), quality),
                (None, _) => (frame(self.moving.fit(shape), Sampling::Quick), Quality::Moving),
            };
        let stop = (quality == Quality::Final).then_some(stop);
        let renderer = Renderer::new(&frame, assets)
            .on(&self.device)
            .with(Options { stop, ..Options::default() });
        let reused = is_on_gpu || self.kept.as_ref().is_some_and(|map| map.serves(&frame));
        self.last = (reused || quality == Quality::Moving).then_some((quality, frame.optics.size));
        if quality == Quality::Turning && !reused {
            self.kept = Some(renderer.trace());
        }
        match renderer.develop(self.kept.as_ref(), exposure) {
            Err(RenderError::Cancelled) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Gives all frames of a film of an intensity one scale, as a file's have, or else each picture its own.
    pub fn follow(&mut self, film: Option<&Rc<Animation>>, assets: &Assets, shape: Size) {
        let known =
            self.film.take().filter(|(known, _)| film.is_some_and(|film| Rc::ptr_eq(film, known)));
        let find = |film: &Rc<Animation>| {
            (film.clone(), greatest_intensity(film, assets, shape.area()).ok())
        };
        self.film = known.or_else(|| film.map(find));
    }

    /// Takes note of how long the last frame took to make.
    pub fn took(&mut self, time: Duration) {
        match self.last.take() {
            Some((Quality::Moving, size)) => self.moving.adjust(size, time),
            Some((Quality::Turning, size)) => self.turning.adjust(size, time),
            Some((Quality::Final, _)) | None => {}
        }
    }

    /// The exposure in stops that a file would get, or while the picture moves one that eases toward it.
    fn expose(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        quality: Quality,
    ) -> Result<f64, RenderError> {
        let eases = quality != Quality::Final && scene.film.exposure.is_none();
        let metered = match self.metered.take().filter(|_| eases) {
            Some(recent) if recent.at.elapsed() < METERING => recent,
            old => {
                let reading = meter(scene, assets)?;
                Metered { used: old.map_or(reading, |old| old.used), reading, at: Instant::now() }
            }
        };
        let metered = self.metered.insert(metered);
        if (metered.reading - metered.used).abs() >= CLOSE_ENOUGH {
            metered.used += EASING * (metered.reading - metered.used);
        }
        Ok(metered.used + scene.film.compensation)
    }
}

/// How many pixels fit in a frame's time.
#[derive(Debug)]
struct Budget(f64);

impl Default for Budget {
    fn default() -> Self {
        Self(FIRST_PIXELS)
    }
}

impl Budget {
    /// A shape, with its area halved until it fits.
    fn fit(&self, shape: Size) -> Size {
        let halvings = (shape.area() as f64 / self.0).log2().round().max(0.0);
        let shrunk = |side: usize| (side as f64 / (halvings / 2.0).exp2()).ceil() as usize;
        Size { width: shrunk(shape.width), height: shrunk(shape.height) }
    }

    /// Moves toward a frame that takes [`GOAL_LOAD`] of its time, but only when one is well off that pace, since
    /// each change of size costs a new trace.
    fn adjust(&mut self, size: Size, took: Duration) {
        let load = took.as_secs_f64() / FRAME.as_secs_f64();
        let haste = match load {
            HEAVY_LOAD.. => SHRINKING,
            ..LIGHT_LOAD => GROWING,
            _ => return,
        };
        let goal = GOAL_LOAD * size.area() as f64 / load;
        self.0 = (self.0 * (goal / self.0).powf(haste)).max(FEWEST_PIXELS);
    }
}
