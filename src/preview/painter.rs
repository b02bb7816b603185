//! The preview's frames: how many rays each gets, and what is kept from one to the next.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::beams::Sampling;
use crate::raster::{OutOfMemory, Size};
use crate::render::{BeamMap, Options, Picture, Renderer, meter};
use crate::scene::Scene;
use crate::shade::Assets;

/// The time from one frame to the next.
pub const FRAME: Duration = Duration::from_micros(33_333);

/// The exposure of a picture that moves is metered this often, and eased toward the reading.
const METERING: Duration = Duration::from_millis(400);

/// A moving picture starts with no more pixels than this, until its cost is known.
const FIRST_PIXELS: f64 = 60_000.0;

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
#[derive(Debug, Default)]
pub struct Painter {
    kept: Option<BeamMap>,
    metered: Option<Metered>,
    /// How many pixels fit in a frame's time, when moving and when turning.
    budgets: [Option<f64>; 2],
    /// The last frame's quality and pixels, if its cost is typical of that quality.
    last: Option<(Quality, f64)>,
}

/// The exposure in use and the last reading, both without compensation, and when that was taken.
#[derive(Debug)]
struct Metered {
    used: f64,
    reading: f64,
    at: Instant,
}

impl Painter {
    /// A picture of the scene in this shape, with fewer pixels if the pace needs that. A final one
    /// is abandoned when `stop` is set.
    pub fn paint(
        &mut self,
        scene: &Scene,
        assets: &Assets,
        shape: Size,
        quality: Quality,
        stop: &AtomicBool,
    ) -> Result<Option<Picture>, OutOfMemory> {
        let exposure = self.expose(scene, assets, quality);
        let mut frame = scene.clone();
        // A volume's light is gathered as it is traced, so its rays cannot be kept.
        let quality = if quality == Quality::Turning && scene.optics.volume.is_some() {
            Quality::Moving
        } else {
            quality
        };
        frame.optics.size = self.size(shape, quality);
        frame.sampling = if quality == Quality::Moving { Sampling::Quick } else { Sampling::Auto };
        let renderer = Renderer::new(&frame, assets);
        let reused = self.kept.as_ref().is_some_and(|map| map.serves(&frame));
        self.last = (reused || quality == Quality::Moving)
            .then_some((quality, frame.optics.size.area() as f64));
        if quality == Quality::Final {
            let picture = renderer
                .with(Options { stop: Some(stop), ..Options::default() })
                .develop(self.kept.as_ref(), exposure)?;
            return Ok((!stop.load(Ordering::Relaxed)).then_some(picture));
        }
        if quality == Quality::Turning && !reused {
            self.kept = Some(renderer.trace());
        }
        renderer.develop(self.kept.as_ref(), exposure).map(Some)
    }

    /// Takes note of how long the last frame took to make. Its size changes only when it is well off
    /// the pace, since each change costs a new trace.
    pub fn took(&mut self, time: Duration) {
        let Some((quality, pixels)) = self.last.take() else { return };
        if let Some(budget) = self.budgets.get_mut(quality as usize) {
            let load = time.as_secs_f64() / FRAME.as_secs_f64();
            let old = budget.unwrap_or(FIRST_PIXELS);
            let ease = if load > 0.95 {
                0.25
            } else if load < 0.4 {
                0.1
            } else {
                0.0
            };
            *budget = Some((old * (0.7 * pixels / load / old).powf(ease)).max(4096.0));
        }
    }

    fn size(&self, shape: Size, quality: Quality) -> Size {
        let Some(budget) = self.budgets.get(quality as usize) else { return shape };
        let halvings =
            (shape.area() as f64 / budget.unwrap_or(FIRST_PIXELS)).log2().round().max(0.0);
        let [width, height] = [shape.width, shape.height]
            .map(|side| (side as f64 / (halvings / 2.0).exp2()).ceil() as usize);
        Size { width, height }
    }

    /// The exposure is metered on the scene's own frame, so it is the one that a file would get.
    fn expose(&mut self, scene: &Scene, assets: &Assets, quality: Quality) -> f64 {
        let eases = quality != Quality::Final && scene.film.exposure.is_none();
        let metered = self.metered.take().filter(|_| eases).unwrap_or_else(|| {
            let reading = meter(scene, assets);
            Metered { used: reading, reading, at: Instant::now() }
        });
        let metered = self.metered.insert(metered);
        if metered.at.elapsed() > METERING {
            metered.reading = meter(scene, assets);
            metered.at = Instant::now();
        }
        if (metered.reading - metered.used).abs() >= 0.01 {
            metered.used += 0.2 * (metered.reading - metered.used);
        }
        metered.used + scene.film.compensation
    }
}
