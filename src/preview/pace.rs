//! When the preview draws, and how well. It knows nothing of what is drawn.

use std::time::{Duration, Instant};

use super::Quality;
use super::painter::FRAME;

/// The rays are refined when they have not changed for this long.
const SETTLING: Duration = Duration::from_millis(200);
/// However long a frame took, time moves on by no more than this many seconds.
const LONGEST_STEP: f64 = 2.0;
/// The weight of each frame in the mean frame rate, which steadies the figure in the status line.
const SMOOTHING: f64 = 0.15;

pub struct Pace {
    pub paused: bool,
    /// The quality of the picture on the screen, or `None` if it is out of date.
    pub drawn: Option<Quality>,
    /// Until when the rays count as moving.
    moving: Instant,
    last_frame: Instant,
    /// The recent mean time between frames, in seconds.
    frame_time: f64,
}

impl Pace {
    pub fn new() -> Self {
        Self {
            paused: false,
            drawn: None,
            moving: Instant::now() + FRAME,
            last_frame: Instant::now() - FRAME,
            frame_time: FRAME.as_secs_f64(),
        }
    }

    /// The quality to draw in, for a view that may be `turning` by itself.
    pub fn quality(&self, turning: bool) -> Quality {
        if Instant::now() < self.moving {
            Quality::Moving
        } else if turning && !self.paused {
            Quality::Turning
        } else {
            Quality::Final
        }
    }

    /// Whether the picture is finished, and nothing will change it but an event.
    pub fn at_rest(&self, turning: bool) -> bool {
        self.drawn == Some(Quality::Final) && self.quality(turning) == Quality::Final
    }

    /// The soonest that the next frame may begin.
    pub fn next_frame(&self) -> Instant {
        self.last_frame + FRAME
    }

    /// Begins a frame, and returns the seconds by which time moves on for it, if it does. The time
    /// that was spent at rest does not count.
    pub fn begin_frame(&mut self, quality: Quality) -> Option<f64> {
        let elapsed = self.last_frame.elapsed().as_secs_f64().min(LONGEST_STEP);
        self.last_frame = Instant::now();
        if self.paused || quality == Quality::Final || self.drawn == Some(Quality::Final) {
            return None;
        }
        self.frame_time += SMOOTHING * (elapsed - self.frame_time);
        Some(elapsed)
    }

    /// Takes note that the picture is out of date, and whether its rays are.
    pub fn outdate(&mut self, rays_move: bool) {
        if self.drawn.take() == Some(Quality::Final) {
            self.last_frame = Instant::now() - FRAME;
        }
        if rays_move || self.paused {
            self.moving = Instant::now() + SETTLING;
        }
    }

    /// For the status line.
    pub fn summary(&self, turning: bool) -> String {
        match self.quality(turning) {
            _ if self.paused => "paused".into(),
            Quality::Final => "still".into(),
            _ => format!("{:.0} fps", 1.0 / self.frame_time),
        }
    }
}
