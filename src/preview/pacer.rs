//! Frame pacing for the preview: when the next frame is due, at which [`Quality`], and how far playback advances.
//! It knows nothing of the scene.
//!
//! The caller says whether the view *is animated*: whether it changes with time even when there is no input. From the
//! fastest to the best, a frame is `Retraced` (coarsely, since the paths of its light rays keep changing), `Reshaded`
//! (its rays are fixed, and only their shading changes), or `Final` (nothing changes).

use std::time::{Duration, Instant};

use super::renderer::{FRAME_PERIOD, Quality};

/// How long the rays must stay unchanged before the picture is drawn at a better quality.
const SETTLE_TIME: Duration = Duration::from_millis(200);
/// The most seconds by which playback advances in one frame, however long the frame took.
const MAX_TIME_STEP: f64 = 2.0;
/// The newest frame's weight in the exponential moving average of frame times, which the status line shows.
const FRAME_TIME_SMOOTHING: f64 = 0.15;

/// The clock of the preview's event loop.
pub struct FramePacer {
    pub paused: bool,
    /// The quality of the picture on the screen, or `None` if it is out of date.
    pub drawn_quality: Option<Quality>,
    /// Until this instant the rays count as changing, and frames are [`Quality::Retraced`].
    moving_until: Instant,
    /// When the last frame began.
    last_frame: Instant,
    /// The moving average of the time between frames, in seconds.
    mean_frame_time: f64,
}

impl FramePacer {
    pub fn new() -> Self {
        Self {
            paused: false,
            drawn_quality: None,
            moving_until: Instant::now() + FRAME_PERIOD,
            last_frame: Instant::now() - FRAME_PERIOD,
            mean_frame_time: FRAME_PERIOD.as_secs_f64(),
        }
    }

    /// The quality at which a frame should be drawn now.
    pub fn quality(&self, is_animated: bool) -> Quality {
        if Instant::now() < self.moving_until {
            Quality::Retraced
        } else if is_animated && !self.paused {
            Quality::Reshaded
        } else {
            Quality::Final
        }
    }

    /// Whether the final picture is on the screen, so that only an event can change it.
    pub fn is_idle(&self, is_animated: bool) -> bool {
        self.drawn_quality == Some(Quality::Final) && self.quality(is_animated) == Quality::Final
    }

    /// The earliest instant at which the next frame may begin.
    pub fn next_frame(&self) -> Instant {
        self.last_frame + FRAME_PERIOD
    }

    /// Begins a frame. Returns the seconds by which playback advances, or `None` if it is paused or still. Time that
    /// was spent idle does not count.
    pub fn begin_frame(&mut self, quality: Quality) -> Option<f64> {
        let elapsed = self.last_frame.elapsed().as_secs_f64().min(MAX_TIME_STEP);
        self.last_frame = Instant::now();
        if self.paused || quality == Quality::Final || self.drawn_quality == Some(Quality::Final) {
            return None;
        }
        self.mean_frame_time += FRAME_TIME_SMOOTHING * (elapsed - self.mean_frame_time);
        Some(elapsed)
    }

    /// Marks the picture as out of date. `rays_changed` says that it must be traced again, and not only shaded.
    pub fn invalidate(&mut self, rays_changed: bool) {
        if self.drawn_quality.take() == Some(Quality::Final) {
            // After an idle spell, the next frame is due at once and advances playback by only one period.
            self.last_frame = Instant::now() - FRAME_PERIOD;
        }
        if rays_changed || self.paused {
            self.moving_until = Instant::now() + SETTLE_TIME;
        }
    }

    /// The state of playback for the status line: "paused", "still" or the frame rate.
    pub fn summary(&self, is_animated: bool) -> String {
        match self.quality(is_animated) {
            _ if self.paused => "paused".into(),
            Quality::Final => "still".into(),
            _ => format!("{:.0} fps", 1.0 / self.mean_frame_time),
        }
    }
}
