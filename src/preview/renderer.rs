//! Renders the preview's frames within a time budget, on top of [`Renderer`].
//!
//! Three things keep it interactive. Dynamic resolution scaling fits the number of pixels to the frame period. While
//! the rays do not change, their beams (rays with pixel footprints) are cached and only shaded again. Automatic
//! exposure is metered a few times a second and eased in between. The constants are tuned by eye.
//!
//! A frame's *load* is the time that it took to make, divided by [`FRAME_PERIOD`]. A scene's `optics` are all that its
//! rays depend on, such as the camera and the picture's size. `scene.film` is the camera's film, with its exposure
//! settings, but "film" elsewhere here means an animation. `Assets` are a scene's loaded files, such as textures, and
//! `Sampling` sets how many rays its pixels get.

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

/// The shortest time from one frame to the next: 30 frames per second.
pub const FRAME_PERIOD: Duration = Duration::from_micros(33_333);

/// How often automatic exposure is metered while the picture changes.
const METERING_PERIOD: Duration = Duration::from_millis(400);
/// The fraction of the way to the meter's reading that the exposure moves in each frame.
const EXPOSURE_EASING: f64 = 0.2;
/// Within this many stops of the reading the exposure holds, so that the terminal is not redrawn for an unseen change.
const EXPOSURE_DEADBAND: f64 = 0.01;

/// The pixel budget before any frame has been timed.
const INITIAL_PIXELS: f64 = 60_000.0;
/// The least pixel budget, however slow the frames are. With fewer pixels nothing could be made out.
const MIN_PIXELS: f64 = 4096.0;

/// The load to aim for. The rest of the period is left for the terminal, and for frames that are slower than usual.
const TARGET_LOAD: f64 = 0.7;
/// Above this load a frame is nearly late, and the budget shrinks.
const HEAVY_LOAD: f64 = 0.95;
/// Below this load a frame could have about twice the pixels, and the budget grows.
const LIGHT_LOAD: f64 = 0.4;
/// The fraction of the way to its target, on a logarithmic scale, that the budget moves after a heavy frame.
const SHRINK_RATE: f64 = 0.25;
/// Like [`SHRINK_RATE`], after a light frame. It is smaller, since a late frame is worse than a coarse one.
const GROW_RATE: f64 = 0.1;

/// How a frame of the preview is rendered, from the fastest to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// The rays change with every frame, so few are traced, with the quickest sampling.
    Retraced,
    /// The rays are fixed, and are only shaded again as the camera circles the hole's spin axis and its accretion disk
    /// turns.
    Reshaded,
    /// Nothing changes, so the picture has full resolution and the sampling that a file would get.
    Final,
}

/// Renders the preview's frames, and holds what carries over from one to the next.
#[derive(Default)]
pub struct PreviewRenderer {
    pub(super) device: Device,
    /// The beams that were last traced for a [`Quality::Reshaded`] frame.
    cached_beams: Option<Arc<BeamCache>>,
    auto_exposure: Option<EasedExposure>,
    /// The animation that [`Self::set_film`] was given, and its peak radio intensity if that could be found.
    film_peak: Option<(Rc<Animation>, Option<f64>)>,
    retrace_budget: PixelBudget,
    reshade_budget: PixelBudget,
    /// The last frame's quality and size, or `None` if its time is not typical (it had to fill the beam cache).
    timed_frame: Option<(Quality, Size)>,
}

/// The state of automatic exposure. Values are in stops, without the scene's exposure compensation.
#[derive(Debug)]
struct EasedExposure {
    /// The exposure in use.
    current: f64,
    /// The meter's last reading, which `current` eases toward.
    reading: f64,
    read_at: Instant,
}

impl PreviewRenderer {
    pub(super) fn on(device: Device) -> Self {
        Self { device, ..Self::default() }
    }

    /// Renders a frame with the aspect ratio of `full_size`. Below [`Quality::Final`] it has as many of those pixels
    /// as the budget allows. A final frame is abandoned when `stop` is set, and the result is then `None`.
    pub fn render(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        full_size: Size,
        quality: Quality,
        stop: &AtomicBool,
    ) -> Result<Option<Picture>, RenderError> {
        let peak = self.film_peak.as_ref().and_then(|(_, peak)| *peak);
        let exposure = Exposure { stops: self.update_exposure(scene, assets, quality)?, peak };
        let resized = |size: Size, sampling: Sampling| {
            scene.modified(|frame| (frame.optics.size, frame.sampling) = (size, sampling))
        };
        // A GPU has no beam cache: it traces every frame again. On the CPU, a scene whose beams cannot be cached
        // falls back from `Reshaded` to `Retraced`.
        let is_on_gpu = self.device.is_gpu();
        let reshaded = (quality == Quality::Reshaded)
            .then(|| resized(self.reshade_budget.fit(full_size), Sampling::Auto))
            .filter(|frame| is_on_gpu || BeamCache::supports(frame));
        let (frame, quality) = match (reshaded, quality) {
            (Some(reshaded), _) => (reshaded, quality),
            (None, Quality::Final) => (resized(full_size, scene.sampling), quality),
            (None, _) => {
                (resized(self.retrace_budget.fit(full_size), Sampling::Quick), Quality::Retraced)
            }
        };
        let stop = (quality == Quality::Final).then_some(stop);
        let renderer = Renderer::new(&frame, assets)
            .on(&self.device)
            .with(Options { stop, ..Options::default() });
        let needs_no_cache_fill =
            is_on_gpu || self.cached_beams.as_ref().is_some_and(|cache| cache.is_valid_for(&frame));
        self.timed_frame = (needs_no_cache_fill || quality == Quality::Retraced)
            .then_some((quality, frame.optics.size));
        if quality == Quality::Reshaded && !needs_no_cache_fill {
            self.cached_beams = Some(renderer.trace_beams());
        }
        match renderer.render_cached(self.cached_beams.as_ref(), exposure) {
            Err(RenderError::Cancelled) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Sets the animation that is playing, if its matter emits a radio intensity and not a color. All its frames are
    /// then scaled to one peak intensity, as they are in a file. With `None`, each picture is scaled to its own peak.
    pub fn set_film(&mut self, film: Option<&Rc<Animation>>, assets: &Assets, full_size: Size) {
        let cached = self
            .film_peak
            .take()
            .filter(|(cached, _)| film.is_some_and(|film| Rc::ptr_eq(film, cached)));
        let find = |film: &Rc<Animation>| {
            let search = || peak_film_intensity(film, assets, full_size.area()).ok();
            (film.clone(), if film.has_steady_intensity() { None } else { search() })
        };
        self.film_peak = cached.or_else(|| film.map(find));
    }

    /// Adapts the pixel budget to the time that the last frame took to make.
    pub fn record_frame_time(&mut self, time: Duration) {
        match self.timed_frame.take() {
            Some((Quality::Retraced, size)) => self.retrace_budget.adjust(size, time),
            Some((Quality::Reshaded, size)) => self.reshade_budget.adjust(size, time),
            Some((Quality::Final, _)) | None => {}
        }
    }

    /// Returns a frame's exposure, in stops. A final frame gets the exposure that a file would. In other frames,
    /// automatic exposure eases toward the meter's last reading.
    fn update_exposure(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        quality: Quality,
    ) -> Result<f64, RenderError> {
        // A scene that sets no exposure has an automatic one.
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

/// An estimate of how many pixels can be rendered in one frame period.
#[derive(Debug)]
struct PixelBudget(f64);

impl Default for PixelBudget {
    fn default() -> Self {
        Self(INITIAL_PIXELS)
    }
}

impl PixelBudget {
    /// `full_size`, with its area halved the whole number of times that brings it nearest to the budget.
    fn fit(&self, full_size: Size) -> Size {
        let halvings = (full_size.area() as f64 / self.0).log2().round().max(0.0);
        let shrunk = |side: usize| (side as f64 / (halvings / 2.0).exp2()).ceil() as usize;
        Size { width: shrunk(full_size.width), height: shrunk(full_size.height) }
    }

    /// Moves the budget toward [`TARGET_LOAD`], given that a frame of `size` took `frame_time`. It holds between
    /// [`LIGHT_LOAD`] and [`HEAVY_LOAD`], since each change of size invalidates the beam cache.
    fn adjust(&mut self, size: Size, frame_time: Duration) {
        let load = frame_time.as_secs_f64() / FRAME_PERIOD.as_secs_f64();
        let rate = match load {
            HEAVY_LOAD.. => SHRINK_RATE,
            ..LIGHT_LOAD => GROW_RATE,
            _ => return,
        };
        let target = TARGET_LOAD * size.area() as f64 / load;
        self.0 = (self.0 * (target / self.0).powf(rate)).max(MIN_PIXELS);
    }
}
