//! When the preview draws, and how well. It knows nothing of what is drawn.

use std::time::{Duration, Instant};

use super::Quality;
use super::renderer::FRAME_PERIOD;

/// The rays are refined when they have not changed for this long.
const SETTLE_TIME: Duration = Duration::from_millis(200);
/// However long a frame took, time moves on by no more than this many seconds.
const MAX_TIME_STEP: f64 = 2.0;
/// The weight of each frame in the mean frame rate, which steadies the figure in the status line.
const FRAME_TIME_SMOOTHING: f64 = 0.15;

pub struct FramePacer {
    pub paused: bool,
    /// The quality of the picture on the screen, or `None` if it is out of date.
    pub drawn_quality: Option<Quality>,
    /// Until when the rays count as moving.
    moving_until: Instant,
    last_frame: Instant,
    /// The recent mean time between frames, in seconds.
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

    /// The quality to draw in, for a view that may be `turning` by itself.
    pub fn quality(&self, turning: bool) -> Quality {
        if Instant::now() < self.moving_until {
            Quality::Retraced
        } else if turning && !self.paused {
            Quality::Reshaded
        } else {
            Quality::Final
        }
    }

    /// Whether the picture is finished, and nothing will change it but an event.
    pub fn is_idle(&self, turning: bool) -> bool {
        self.drawn_quality == Some(Quality::Final) && self.quality(turning) == Quality::Final
    }

    /// The soonest that the next frame may begin.
    pub fn next_frame(&self) -> Instant {
        self.last_frame + FRAME_PERIOD
    }

    /// Begins a frame, and returns the seconds by which time moves on for it, if it does. The time
    /// that was spent at rest does not count.
    pub fn begin_frame(&mut self, quality: Quality) -> Option<f64> {
        let elapsed = self.last_frame.elapsed().as_secs_f64().min(MAX_TIME_STEP);
        self.last_frame = Instant::now();
        if self.paused || quality == Quality::Final || self.drawn_quality == Some(Quality::Final) {
            return None;
        }
        self.mean_frame_time += FRAME_TIME_SMOOTHING * (elapsed - self.mean_frame_time);
        Some(elapsed)
    }

    /// Takes note that the picture is out of date, and whether its rays are.
    pub fn invalidate(&mut self, rays_move: bool) {
        if self.drawn_quality.take() == Some(Quality::Final) {
            self.last_frame = Instant::now() - FRAME_PERIOD;
        }
        if rays_move || self.paused {
            self.moving_until = Instant::now() + SETTLE_TIME;
        }
    }

    /// For the status line.
    pub fn summary(&self, turning: bool) -> String {
        match self.quality(turning) {
            _ if self.paused => "paused".into(),
            Quality::Final => "still".into(),
            _ => format!("{:.0} fps", 1.0 / self.mean_frame_time),
        }
    }
}
