//! Renders the frames of an animation: gives each frame its shutter (the span of time for motion blur) and its
//! exposure, and reuses work between frames.
//!
//! A frame is the same whether it is rendered alone or after others, so a job can be split or resumed. The caches here
//! only save time. Frames are numbered from 1, and times are in seconds of the animation. An *intensity* is the
//! monochromatic light of a radio source, which is normalized by its peak rather than metered.
//!
//! A scene has a radio source if its matter has an observing `band`. Its `look` is what shading depends on, which names
//! the [`Assets`] (textures and other files) to load, and its `film` holds the exposure settings. In
//! `peak_film_intensity` and `whole_film_readings`, "film" means the animation.

use std::collections::HashMap;
use std::sync::Arc;

use super::meter::{meter, peak_film_intensity, readings_around, whole_film_readings};
use super::motion_blur::shutter::Shutter;
use super::{BeamCache, Device, Exposure, Options, Picture, RenderError, Renderer};
use crate::assets::Assets;
use crate::scene::{Animation, Report, Scene};

/// About how many pixels a thumbnail has.
const THUMBNAIL_PIXELS: usize = 1 << 14;

/// About the most pixels in the render that measures an animation's peak intensity.
const PEAK_PROBE_PIXELS: usize = 1 << 20;

/// The time step of the finite difference that gives motion vectors, in frames. With a shorter one, the rays'
/// integration errors would show in the vectors.
const MOTION_STEP_FRAMES: f64 = 0.2;

/// Renders the frames of an animation.
///
/// ```
/// use kerr_render::render::{Movie, Options};
/// use kerr_render::scene::{Animation, Draft};
///
/// let mut draft = Draft::open("orbit")?;
/// draft.set("render.width", 32)?;
/// let animation = Animation::new(&draft)?;
/// let mut movie = Movie::new(&animation, Default::default());
/// movie.frame(1, Some(2), Options::default())?;
/// // The camera only circles, so the first frame's rays serve the second.
/// assert_eq!(movie.frame(2, None, Options::default())?.rays, 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Movie {
    pub(super) animation: Animation,
    pub(super) assets: Assets,
    pub(super) device: Device,
    /// The traced beams (rays with their footprints) of an earlier frame, while later frames can reuse them.
    beam_cache: Option<Arc<BeamCache>>,
    /// The light meter's readings so far, in stops, keyed by the bits of their times.
    readings: HashMap<u64, f64>,
    /// Whether all frames get one exposure.
    has_one_exposure: bool,
    /// The greatest intensity in the whole animation, in janskys per steradian, once it has been measured.
    peak_intensity: Option<f64>,
}

impl Movie {
    /// Creates a CPU renderer for an animation. It reuses what `assets` holds, and loads the rest as frames need it.
    pub fn new(animation: &Animation, assets: Assets) -> Self {
        let has_one_exposure = animation.loops();
        Self {
            animation: animation.clone(),
            assets,
            device: Device::default(),
            beam_cache: None,
            readings: HashMap::new(),
            has_one_exposure,
            peak_intensity: None,
        }
    }

    /// Uses one automatic exposure for the whole animation, so that its frames' linear light can be compared. By
    /// default the exposure follows the scene's brightness, unless the animation loops.
    pub fn with_one_exposure(self) -> Self {
        Self { has_one_exposure: true, ..self }
    }

    /// Gives the value 1 to this intensity, in janskys per steradian, in place of the animation's greatest. That saves
    /// the search for it, which costs about twenty small renders.
    pub fn with_peak(self, peak: f64) -> Self {
        Self { peak_intensity: Some(peak), ..self }
    }

    /// Selects the device to render on. The default is the CPU.
    pub fn on(self, device: &Device) -> Self {
        Self { device: device.clone(), ..self }
    }

    /// The assets of the frame that was last rendered.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// Replaces the assets with some that were loaded elsewhere, so that they need not be loaded again.
    pub fn set_assets(&mut self, assets: &Assets) {
        self.assets = assets.clone();
    }

    /// Returns the scene halfway through the time that a frame's shutter is open.
    pub fn scene(&self, frame: u32) -> Result<Scene, Report> {
        let [open, close] = self.animation.shutter(frame);
        self.animation.scene_at(open + (close - open) * 0.5)
    }

    /// Renders a frame. `next` is the frame that the caller will ask for next, if it knows: on the CPU, if the two have
    /// the same rays, those are traced once and cached.
    pub fn frame(
        &mut self,
        frame: u32,
        next: Option<u32>,
        options: Options,
    ) -> Result<Picture, RenderError> {
        let renderer = self.renderer(frame, options)?;
        let (scene, exposure) = (renderer.scene.clone(), self.exposure_of(frame)?);
        let next = next.map(|next| self.scene(next)).transpose()?;

        self.beam_cache.take_if(|cache| !cache.is_valid_for(&scene));
        let next_shares_beams = next.is_some_and(|next| next.shares_beams_with(&scene));
        let mut rays_for_cache = 0;
        if self.beam_cache.is_none()
            && next_shares_beams
            && !self.device.is_gpu()
            && BeamCache::supports(&scene)
        {
            rays_for_cache = self.beam_cache.insert(renderer.trace_beams()).rays();
        }
        let picture = renderer.render_cached(self.beam_cache.as_ref(), exposure)?;

        Ok(Picture { rays: rays_for_cache + picture.rays, ..picture })
    }

    /// Returns the renderer of a frame, with its motion blur. Render with [`exposure_of`](Self::exposure_of) that
    /// frame, or the picture will be metered as a still.
    pub fn renderer<'a>(
        &mut self,
        frame: u32,
        options: Options<'a>,
    ) -> Result<Renderer<'a>, RenderError> {
        let (scene, [open, close]) = (self.scene(frame)?, self.animation.shutter(frame));
        let animation = self.animation.clone();
        let scene_at_fraction =
            move |fraction: f64| animation.scene_at(open + (close - open) * fraction);
        let shutter =
            (close > open).then(|| Shutter::new(scene_at_fraction).map(Arc::new)).transpose()?;
        self.assets = self.assets.reload(&scene.look)?;
        let renderer = Renderer::new(&scene, &self.assets).with(options);
        Ok(Renderer { shutter, ..self.placed_in_film(renderer, open.midpoint(close)) })
    }

    /// Gives a renderer this movie's device, and what it needs to know of the animation around the time `seconds`.
    fn placed_in_film<'a>(&self, renderer: Renderer<'a>, seconds: f64) -> Renderer<'a> {
        Renderer {
            motion_reference: self.motion_reference(seconds, renderer.options),
            is_in_dump_sequence: self.animation.has_dump_sequence(),
            ..renderer.on(&self.device)
        }
    }

    /// Returns a frame's exposure. An automatic one is smoothed over time, or is the same for all frames.
    pub fn exposure_of(&mut self, frame: u32) -> Result<Exposure, RenderError> {
        let scene = self.scene(frame)?;
        let [open, _] = self.animation.shutter(frame);
        self.exposure_at(&scene, open)
    }

    /// Renders the scene at time 0 as a still: it has no motion blur, and no other time affects its exposure.
    pub fn still(&self, options: Options) -> Result<Picture, RenderError> {
        let scene = self.animation.scene_at(0.0)?;
        let renderer = Renderer::new(&scene, &self.assets.reload(&scene.look)?).with(options);
        self.placed_in_film(renderer, 0.0).render()
    }

    /// If AOVs (`layers`) are wanted, returns the second scene for motion vectors and its offset from `seconds` in
    /// frames. That scene is slightly later, or slightly earlier if the later one is invalid.
    fn motion_reference(&self, seconds: f64, options: Options) -> Option<(Arc<Scene>, f64)> {
        let scene_at_offset = |frames: f64| {
            Some((
                self.animation.scene_at(seconds + frames / self.animation.fps()).ok()?.into(),
                frames,
            ))
        };
        [MOTION_STEP_FRAMES, -MOTION_STEP_FRAMES]
            .into_iter()
            .filter(|_| options.layers)
            .find_map(scene_at_offset)
    }

    /// Renders a small picture of a frame, with no motion blur. A GIF's palette is trained on these.
    pub fn thumbnail(&mut self, frame: u32) -> Result<Picture, RenderError> {
        let [open, _] = self.animation.shutter(frame);
        let scene = self.animation.scene_at(open)?.with_pixel_count(THUMBNAIL_PIXELS);
        let exposure = self.exposure_at(&scene, open)?;
        let beam_cache = None;
        Renderer::new(&scene, &self.assets.reload(&scene.look)?).render_cached(beam_cache, exposure)
    }

    /// Returns the exposure for `scene`, which is the animation at the time `seconds`.
    fn exposure_at(&mut self, scene: &Scene, seconds: f64) -> Result<Exposure, RenderError> {
        let mut stops = scene.film.exposure.unwrap_or(0.0);
        if scene.film.exposure.is_none() {
            // Each is a time at which to meter, with its weight.
            let readings = match self.has_one_exposure {
                true => whole_film_readings(&self.animation),
                false => readings_around(&self.animation, seconds),
            };
            for (time, weight) in readings {
                stops += self.cached_reading(time)? * weight;
            }
        }
        // If the intensity is steady, each frame's own peak is the animation's.
        if scene.look.matter.band().is_some()
            && self.peak_intensity.is_none()
            && !self.animation.has_steady_intensity()
        {
            self.peak_intensity =
                Some(peak_film_intensity(&self.animation, &self.assets, PEAK_PROBE_PIXELS)?);
        }
        Ok(Exposure { stops: stops + scene.film.compensation, peak: self.peak_intensity })
    }

    /// Meters the animation at a time, in stops, unless that has been done already.
    fn cached_reading(&mut self, seconds: f64) -> Result<f64, RenderError> {
        if let Some(&stops) = self.readings.get(&seconds.to_bits()) {
            return Ok(stops);
        }
        // In a metering scene each animated brightness is at its maximum, so that the meter does not undo a fade.
        let scene = self.animation.metering_scene_at(seconds)?;
        let stops = meter(&scene, &self.assets.reload(&scene.look)?)?;
        self.readings.insert(seconds.to_bits(), stops);
        Ok(stops)
    }
}
