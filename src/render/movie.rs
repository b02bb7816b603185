//! The frames of a film. Each is the same whether it is rendered alone or after others: what is
//! kept between them only saves time.

use std::collections::HashMap;

use super::{BeamMap, Options, Picture, Renderer, Shutter};
use crate::raster::OutOfMemory;
use crate::scene::{Animation, Report, Scene};
use crate::shade::{Assets, LoadError};

/// The exposure is metered about this often, in seconds, and at least at this many places.
const METERING: f64 = 1.0;
const LEAST_READINGS: f64 = 4.0;
/// A loop gets one exposure, the mean of this many readings.
const LOOP_READINGS: u32 = 6;

/// Beams are kept if there are no more than this many, which take about this many bytes each.
const MOST_KEPT: usize = 1 << 25;
const BEAM_BYTES: usize = 128;

/// Why a frame could not be rendered.
#[derive(Debug, thiserror::Error)]
pub enum MovieError {
    /// Its scene is impossible.
    #[error(transparent)]
    Scene(#[from] Report),
    /// Its files could not be loaded.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// There is no room for it.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
}

/// Renders the frames of an animation.
pub struct Movie<'a> {
    animation: &'a Animation,
    assets: Assets,
    kept: Option<BeamMap>,
    /// The meter's readings so far, by the bits of their times.
    readings: HashMap<u64, f64>,
}

impl<'a> Movie<'a> {
    /// A renderer of this animation, which starts with any `assets` that are already loaded.
    pub fn new(animation: &'a Animation, assets: Assets) -> Self {
        Self { animation, assets, kept: None, readings: HashMap::new() }
    }

    /// The scene in the middle of a frame's exposure.
    pub fn scene(&self, frame: u32) -> Result<Scene, Report> {
        let [open, close] = self.animation.shutter(frame);
        self.animation.scene_at(open + (close - open) * 0.5)
    }

    /// Renders a frame. If the `next` to be rendered has the same rays, they are kept for it.
    pub fn frame(
        &mut self,
        frame: u32,
        next: Option<u32>,
        options: Options,
    ) -> Result<Picture, MovieError> {
        let [open, close] = self.animation.shutter(frame);
        let scene = self.scene(frame)?;
        let shutter = (close > open)
            .then(|| Shutter::new(|part| self.animation.scene_at(open + (close - open) * part)));
        let shutter = shutter.transpose()?;
        let exposure = self.exposure(&scene, open)?;
        self.assets = self.assets.reload(&scene.look)?;
        let next = next.map(|next| self.scene(next)).transpose()?;

        let renderer = match &shutter {
            Some(shutter) => Renderer::blurred(shutter, &self.assets),
            None => Renderer::new(&scene, &self.assets),
        };
        let renderer = renderer.with(options);
        self.kept.take_if(|map| !map.serves(&scene));
        let size = scene.optics.size;
        let passes = scene.sampling.passes() as usize;
        let mut rays = 0;
        if self.kept.is_none()
            && next.is_some_and(|next| {
                (&next.optics, next.sampling) == (&scene.optics, scene.sampling)
            })
            && size.area() * passes <= MOST_KEPT
            && OutOfMemory::probe(size, 2 * BEAM_BYTES * passes).is_ok()
        {
            rays = self.kept.insert(renderer.trace()).rays();
        }
        let picture = renderer.develop(self.kept.as_ref(), exposure)?;
        Ok(Picture { rays: rays + picture.rays, ..picture })
    }

    /// A small, sharp picture of a moment, to learn the film's colors from.
    pub fn thumbnail(&mut self, seconds: f64) -> Result<Picture, MovieError> {
        let scene = self.animation.scene_at(seconds)?.with_pixels(1 << 14);
        let exposure = self.exposure(&scene, seconds)?;
        Ok(Renderer::new(&scene, &self.assets.reload(&scene.look)?).develop(None, exposure)?)
    }

    /// The exposure in stops of the scene at a moment. An automatic one is a cubic B-spline through
    /// readings at fixed times, so it cannot flicker.
    pub fn exposure(&mut self, scene: &Scene, seconds: f64) -> Result<f64, MovieError> {
        let duration = self.animation.duration();
        let readings: Vec<(f64, f64)> = match scene.film.exposure {
            Some(stops) => return Ok(stops + scene.film.compensation),
            None if self.animation.loops() => {
                let part = 1.0 / f64::from(LOOP_READINGS);
                (0..LOOP_READINGS).map(|index| (f64::from(index) * part * duration, part)).collect()
            }
            None => {
                let spans = (duration / METERING).round().max(LEAST_READINGS);
                let place = seconds / duration * spans;
                let t = place.fract();
                let s = 1.0 - place.fract();
                let weights = [
                    s * s * s,
                    4.0 + 3.0 * t * t * (t - 2.0),
                    4.0 + 3.0 * s * s * (s - 2.0),
                    t * t * t,
                ];
                let time = |offset: i32| {
                    (place.floor() + f64::from(offset)).clamp(0.0, spans) / spans * duration
                };
                (-1..).zip(weights).map(|(offset, weight)| (time(offset), weight / 6.0)).collect()
            }
        };
        let weighed = readings.into_iter().map(|(time, weight)| Ok(self.reading(time)? * weight));
        Ok(weighed.sum::<Result<f64, MovieError>>()? + scene.film.compensation)
    }

    fn reading(&mut self, seconds: f64) -> Result<f64, MovieError> {
        if let Some(&stops) = self.readings.get(&seconds.to_bits()) {
            return Ok(stops);
        }
        // The film's very end is in no frame, and need not be possible.
        let scene = self
            .animation
            .metered_at(seconds.min(self.animation.shutter(self.animation.frames())[0]))?;
        let stops = Renderer::new(&scene, &self.assets.reload(&scene.look)?).exposure();
        self.readings.insert(seconds.to_bits(), stops);
        Ok(stops)
    }
}
