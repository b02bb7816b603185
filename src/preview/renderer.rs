//! The preview's frames: how many rays each gets, and what is kept from one to the next.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::beams::Sampling;
use crate::raster::Size;
use crate::render::{
    BeamCache, Device, Exposure, Options, Picture, RenderError, Renderer, meter,
    peak_film_intensity,
};
use crate::scene::{Animation, Scene};
use crate::shade::Assets;

/// The time from one frame to the next.
pub const FRAME_PERIOD: Duration = Duration::from_micros(33_333);

/// The exposure of a picture that moves is metered this often, and eased toward the reading.
const METERING_PERIOD: Duration = Duration::from_millis(400);
/// The part of the way to that reading which each frame goes.
const EXPOSURE_EASING: f64 = 0.2;
/// Within this many stops of it the exposure rests, so that cells are not sent again for a change that cannot be seen.
const EXPOSURE_DEADBAND: f64 = 0.01;

/// A moving picture starts with no more pixels than this, until its cost is known.
const INITIAL_PIXELS: f64 = 60_000.0;
/// However slow it is, it is not given fewer than this, or nothing could be made out.
const MIN_PIXELS: f64 = 4096.0;

/// The part of its time that a frame should take to make. The rest is left for the terminal and for slower frames.
const TARGET_LOAD: f64 = 0.7;
/// A frame that takes over this part of its time is about to be late.
const HEAVY_LOAD: f64 = 0.95;
/// One that takes under this part could have about twice the pixels.
const LIGHT_LOAD: f64 = 0.4;
/// The part of the way to its goal, in ratio, that a budget falls after a heavy frame.
const SHRINK_RATE: f64 = 0.25;
/// The same as it rises after a light one. That is slower, since a late frame is worse than a coarse one.
const GROW_RATE: f64 = 0.1;

/// How good a frame must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// The rays change with every frame, so there are few.
    Retraced,
    /// The rays stay, and are shaded again as the camera circles and the disk turns.
    Reshaded,
    /// All is at rest, and the picture is the one that a file would get.
    Final,
}

/// Makes the preview's pictures.
#[derive(Default)]
pub struct PreviewRenderer {
    pub(super) device: Device,
    /// The beams that were last traced, which a turning picture shades again.
    cached_beams: Option<Arc<BeamCache>>,
    auto_exposure: Option<EasedExposure>,
    /// A film of an intensity that is playing, and its greatest intensity if that could be found.
    film_peak: Option<(Rc<Animation>, Option<f64>)>,
    retrace_budget: PixelBudget,
    reshade_budget: PixelBudget,
    /// The last frame's quality and size, if its cost is typical of that quality.
    timed_frame: Option<(Quality, Size)>,
}

/// The exposure in use and the last reading, both without compensation, and when that was taken.
#[derive(Debug)]
struct EasedExposure {
    current: f64,
    reading: f64,
    read_at: Instant,
}

impl PreviewRenderer {
    pub(super) fn on(device: Device) -> Self {
        Self { device, ..Self::default() }
    }

    /// A picture of the scene in this shape, with fewer pixels if the pace needs that. A final one
    /// is abandoned when `stop` is set.
    pub fn render(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        shape: Size,
        quality: Quality,
        stop: &AtomicBool,
    ) -> Result<Option<Picture>, RenderError> {
        let peak = self.film_peak.as_ref().and_then(|(_, peak)| *peak);
        let exposure = Exposure { stops: self.update_exposure(scene, assets, quality)?, peak };
        let frame = |size: Size, sampling: Sampling| {
            scene.modified(|frame| (frame.optics.size, frame.sampling) = (size, sampling))
        };
        // A GPU keeps no rays, and traces them again.
        let is_on_gpu = self.device.is_gpu();
        let turning = (quality == Quality::Reshaded)
            .then(|| frame(self.reshade_budget.fit(shape), Sampling::Auto));
        let (frame, quality) =
            match (turning.filter(|frame| is_on_gpu || BeamCache::supports(frame)), quality) {
                (Some(turning), _) => (turning, quality),
                (None, Quality::Final) => (frame(shape, scene.sampling), quality),
                (None, _) => {
                    (frame(self.retrace_budget.fit(shape), Sampling::Quick), Quality::Retraced)
                }
            };
        let stop = (quality == Quality::Final).then_some(stop);
        let renderer = Renderer::new(&frame, assets)
            .on(&self.device)
            .with(Options { stop, ..Options::default() });
        let reused =
            is_on_gpu || self.cached_beams.as_ref().is_some_and(|map| map.is_valid_for(&frame));
        self.timed_frame =
            (reused || quality == Quality::Retraced).then_some((quality, frame.optics.size));
        if quality == Quality::Reshaded && !reused {
            self.cached_beams = Some(renderer.trace_beams());
        }
        match renderer.render_cached(self.cached_beams.as_ref(), exposure) {
            Err(RenderError::Cancelled) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Gives all frames of a film of an intensity one scale, as a file's have, or else each picture its own.
    pub fn set_film(&mut self, film: Option<&Rc<Animation>>, assets: &Assets, shape: Size) {
        let known = self
            .film_peak
            .take()
            .filter(|(known, _)| film.is_some_and(|film| Rc::ptr_eq(film, known)));
        let find = |film: &Rc<Animation>| {
            (film.clone(), peak_film_intensity(film, assets, shape.area()).ok())
        };
        self.film_peak = known.or_else(|| film.map(find));
    }

    /// Takes note of how long the last frame took to make.
    pub fn record_frame_time(&mut self, time: Duration) {
        match self.timed_frame.take() {
            Some((Quality::Retraced, size)) => self.retrace_budget.adjust(size, time),
            Some((Quality::Reshaded, size)) => self.reshade_budget.adjust(size, time),
            Some((Quality::Final, _)) | None => {}
        }
    }

    /// The exposure in stops that a file would get, or while the picture moves one that eases toward it.
    fn update_exposure(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        quality: Quality,
    ) -> Result<f64, RenderError> {
        let eases = quality != Quality::Final && scene.film.exposure.is_none();
        let metered = match self.auto_exposure.take().filter(|_| eases) {
            Some(recent) if recent.read_at.elapsed() < METERING_PERIOD => recent,
            old => {
                let reading = meter(scene, assets)?;
                EasedExposure {
                    current: old.map_or(reading, |old| old.current),
                    reading,
                    read_at: Instant::now(),
                }
            }
        };
        let metered = self.auto_exposure.insert(metered);
        if (metered.reading - metered.current).abs() >= EXPOSURE_DEADBAND {
            metered.current += EXPOSURE_EASING * (metered.reading - metered.current);
        }
        Ok(metered.current + scene.film.compensation)
    }
}

/// How many pixels fit in a frame's time.
#[derive(Debug)]
struct PixelBudget(f64);

impl Default for PixelBudget {
    fn default() -> Self {
        Self(INITIAL_PIXELS)
    }
}

impl PixelBudget {
    /// A shape, with its area halved until it fits.
    fn fit(&self, shape: Size) -> Size {
        let halvings = (shape.area() as f64 / self.0).log2().round().max(0.0);
        let shrunk = |side: usize| (side as f64 / (halvings / 2.0).exp2()).ceil() as usize;
        Size { width: shrunk(shape.width), height: shrunk(shape.height) }
    }

    /// Moves toward a frame that takes [`TARGET_LOAD`] of its time, but only when one is well off that pace, since
    /// each change of size costs a new trace.
    fn adjust(&mut self, size: Size, took: Duration) {
        let load = took.as_secs_f64() / FRAME_PERIOD.as_secs_f64();
        let haste = match load {
            HEAVY_LOAD.. => SHRINK_RATE,
            ..LIGHT_LOAD => GROW_RATE,
            _ => return,
        };
        let goal = TARGET_LOAD * size.area() as f64 / load;
        self.0 = (self.0 * (goal / self.0).powf(haste)).max(MIN_PIXELS);
    }
}
