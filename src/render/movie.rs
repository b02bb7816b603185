//! The frames of a film. Each is the same whether it is rendered alone or after others: what is
//! kept between them only saves time.

use std::collections::HashMap;
use std::sync::Arc;

use super::meter::{meter, peak_film_intensity, readings_around, whole_film_readings};
use super::{BeamCache, Device, Exposure, Options, Picture, RenderError, Renderer, Shutter};
use crate::scene::{Animation, Report, Scene};
use crate::shade::Assets;

/// About how many pixels a thumbnail has.
const THUMBNAIL_PIXELS: usize = 1 << 14;

/// A film of an intensity has the scale of its brightest moment, at no more than this many pixels.
const PEAK_PROBE_PIXELS: usize = 1 << 20;

/// Motion is measured over this part of a frame. Over less, the rays' own errors would show in it.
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
    beam_cache: Option<Arc<BeamCache>>,
    /// The meter's readings so far, by the bits of their times.
    readings: HashMap<u64, f64>,
    /// Whether all frames get one exposure.
    has_one_exposure: bool,
    /// The greatest intensity in the whole film, once that is known.
    peak_intensity: Option<f64>,
}

impl Movie {
    /// A renderer of this animation, which starts with any `assets` that are already loaded.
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

    /// The same with one automatic exposure for the whole film, so that its frames' linear light can be
    /// compared. Otherwise the exposure follows the light, except in a loop.
    pub fn with_one_exposure(self) -> Self {
        Self { has_one_exposure: true, ..self }
    }

    /// The same, on another device than the CPU.
    pub fn on(self, device: &Device) -> Self {
        Self { device: device.clone(), ..self }
    }

    /// The textures and stars of the last frame.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// Gives it assets that were loaded elsewhere, so that it need not load them again.
    pub fn set_assets(&mut self, assets: &Assets) {
        self.assets = assets.clone();
    }

    /// The scene in the middle of a frame's exposure.
    pub fn scene(&self, frame: u32) -> Result<Scene, Report> {
        let [open, close] = self.animation.shutter(frame);
        self.animation.scene_at(open + (close - open) * 0.5)
    }

    /// Renders a frame. If the `next` to be rendered has the same rays, the CPU keeps them for it.
    pub fn frame(
        &mut self,
        frame: u32,
        next: Option<u32>,
        options: Options,
    ) -> Result<Picture, RenderError> {
        let renderer = self.renderer(frame, options)?;
        let (scene, exposure) = (renderer.scene.clone(), self.exposure_of(frame)?);
        let next = next.map(|next| self.scene(next)).transpose()?;

        self.beam_cache.take_if(|map| !map.is_valid_for(&scene));
        let will_serve = next.is_some_and(|next| next.shares_beams_with(&scene));
        let mut traced = 0;
        if self.beam_cache.is_none()
            && will_serve
            && !self.device.is_gpu()
            && BeamCache::supports(&scene)
        {
            traced = self.beam_cache.insert(renderer.trace_beams()).rays();
        }
        let picture = renderer.render_cached(self.beam_cache.as_ref(), exposure)?;

        Ok(Picture { rays: traced + picture.rays, ..picture })
    }

    /// The renderer of a frame, with its shutter. It is to be given [that frame's exposure](Self::exposure_of).
    pub fn renderer<'a>(
        &mut self,
        frame: u32,
        options: Options<'a>,
    ) -> Result<Renderer<'a>, RenderError> {
        let (scene, [open, close]) = (self.scene(frame)?, self.animation.shutter(frame));
        let animation = self.animation.clone();
        let during = move |part: f64| animation.scene_at(open + (close - open) * part);
        let shutter = (close > open).then(|| Shutter::new(during).map(Arc::new)).transpose()?;
        self.assets = self.assets.reload(&scene.look)?;
        let renderer = Renderer::new(&scene, &self.assets).on(&self.device).with(options);
        Ok(Renderer {
            shutter,
            motion_reference: self.motion_reference(open.midpoint(close), options),
            ..renderer
        })
    }

    /// The exposure of a frame.
    pub fn exposure_of(&mut self, frame: u32) -> Result<Exposure, RenderError> {
        self.exposure_at(&self.scene(frame)?, self.animation.shutter(frame)[0])
    }

    /// Renders the start as a still, which is sharp and is metered on itself alone.
    pub fn still(&self, options: Options) -> Result<Picture, RenderError> {
        let scene = self.animation.scene_at(0.0)?;
        let renderer =
            Renderer::new(&scene, &self.assets.reload(&scene.look)?).on(&self.device).with(options);
        Renderer { motion_reference: self.motion_reference(0.0, options), ..renderer }.render()
    }

    /// The scene just after a moment, or else just before it, if motion vectors may be wanted.
    fn motion_reference(&self, seconds: f64, options: Options) -> Option<(Arc<Scene>, f64)> {
        let scene = |frames: f64| {
            Some((
                self.animation.scene_at(seconds + frames / self.animation.fps()).ok()?.into(),
                frames,
            ))
        };
        [MOTION_STEP_FRAMES, -MOTION_STEP_FRAMES]
            .into_iter()
            .filter(|_| options.layers)
            .find_map(scene)
    }

    /// A small, sharp picture of a frame, to learn the film's colors from.
    pub fn thumbnail(&mut self, frame: u32) -> Result<Picture, RenderError> {
        let [open, _] = self.animation.shutter(frame);
        let scene = self.animation.scene_at(open)?.with_pixel_count(THUMBNAIL_PIXELS);
        let exposure = self.exposure_at(&scene, open)?;
        Renderer::new(&scene, &self.assets.reload(&scene.look)?).render_cached(None, exposure)
    }

    /// The exposure of the scene at a moment.
    fn exposure_at(&mut self, scene: &Scene, seconds: f64) -> Result<Exposure, RenderError> {
        let mut stops = scene.film.exposure.unwrap_or(0.0);
        if scene.film.exposure.is_none() {
            let readings = match self.has_one_exposure {
                true => whole_film_readings(&self.animation),
                false => readings_around(&self.animation, seconds),
            };
            for (time, weight) in readings {
                stops += self.cached_reading(time)? * weight;
            }
        }
        if scene.look.matter.band().is_some() && self.peak_intensity.is_none() {
            self.peak_intensity =
                Some(peak_film_intensity(&self.animation, &self.assets, PEAK_PROBE_PIXELS)?);
        }
        Ok(Exposure { stops: stops + scene.film.compensation, peak: self.peak_intensity })
    }

    fn cached_reading(&mut self, seconds: f64) -> Result<f64, RenderError> {
        if let Some(&stops) = self.readings.get(&seconds.to_bits()) {
            return Ok(stops);
        }
        let scene = self.animation.metering_scene_at(seconds)?;
        let stops = meter(&scene, &self.assets.reload(&scene.look)?)?;
        self.readings.insert(seconds.to_bits(), stops);
        Ok(stops)
    }
}
