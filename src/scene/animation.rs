//! A film, as the still scene at each of its moments.

use std::sync::Arc;

use rayon::prelude::*;

use super::flight::Flight;
use super::keyframes::{self, Keyed};
use super::settings::{self, CameraPath, Numbers, Settings};
use super::track::Track;
use super::{Draft, Problem, Report, Scene, check, frame_rate};

/// The most frames in a film: over eleven hours at 24 a second.
const MAX_FRAMES: f64 = 1e6;

/// In seconds, and in M a second.
const DEFAULT_DURATION: f64 = 10.0;
const DEFAULT_RATE: f64 = 10.0;

/// A scene that changes with time. Any scene is one: its disk turns, if nothing else does. Its text is read once, and a
/// moment of it is then cheap, as a clone of it is.
///
/// ```
/// use kerr_render::scene::{Animation, Draft};
///
/// let draft = Draft::parse("camera.r = 60\nkeyframe = [{ time = 2, camera.r = 20 }]")?;
/// let film = Animation::new(&draft)?;
/// assert_eq!(film.frames(), 48);
/// assert_eq!(film.scene_at(1.0)?.optics.camera.placement().r, 40.0);
/// # Ok::<(), kerr_render::scene::Report>(())
/// ```
#[derive(Clone)]
pub struct Animation {
    /// The scene as it was written, and without its keyframes.
    written: Arc<Draft>,
    still: Arc<Draft>,
    /// The settings of that still, which time then changes.
    start: Settings,
    settings: settings::Animation,
    frames: u32,
    rate: f64,
    pub(super) keyed: Arc<[Keyed]>,
    flight: Option<Arc<Flight>>,
}

impl Animation {
    /// The film of a scene. This checks the keyframes and the path; each frame is checked when it
    /// is asked for.
    pub fn new(draft: &Draft) -> Result<Self, Report> {
        Self::plan(draft).map_err(|problem| draft.error(&problem))
    }

    fn plan(draft: &Draft) -> Result<Self, Problem> {
        let all = draft.settings()?;
        let mut settings = all.animation.clone().unwrap_or_default();
        settings.fps = frame_rate::exact(settings.fps);
        let start = (all.camera.path == CameraPath::Geodesic).then(|| draft.scene()).transpose()?;
        let whole_flight = start.as_ref().and_then(natural_proper_time);
        let flight_seconds = whole_flight
            .zip(settings.rate.filter(|&rate| rate > 0.0))
            .map(|(time, rate)| time / rate);
        let tracks = |seconds: f64| {
            keyframes::tracks(draft.table(), &all, settings.fps, settings.loops.then_some(seconds))
        };
        let keyed_seconds = keyframes::end(draft.table()).map(|end| {
            // A baked move's last keyframe is a frame too, unless it is the first again in a loop.
            let is_closed = settings.loops && tracks(end).is_ok();
            if keyframes::are_baked(draft.table(), settings.fps) && !is_closed {
                end + 1.0 / settings.fps
            } else {
                end
            }
        });
        let asked_seconds =
            settings.duration.or(keyed_seconds).or(flight_seconds).unwrap_or(DEFAULT_DURATION);
        let frames = frame_count(asked_seconds, settings.fps)?;
        let seconds = f64::from(frames) / settings.fps;
        let rate =
            settings.rate.or(whole_flight.map(|time| time / seconds)).unwrap_or(DEFAULT_RATE);
        let fly = |scene: &Scene| Flight::new(scene, rate * seconds * (1.0 + 1e-9));
        let mut animation = Self {
            keyed: tracks(asked_seconds)?.into(),
            flight: start.as_ref().map(fly).transpose()?.map(Arc::new),
            written: draft.clone().into(),
            still: draft.still().into(),
            start: draft.still().settings()?,
            frames,
            settings,
            rate,
        };
        if let Some(start) = &start {
            animation.check_flight(start)?;
        }
        let period = (animation.picture_time(seconds) - animation.picture_time(0.0)).abs();
        for (table, is_given) in [("disk.", all.disk.is_some()), ("jet.", all.jet.is_some())] {
            let is_there =
                is_given || animation.keyed.iter().any(|keyed| keyed.key.starts_with(table));
            if animation.loops() && is_there && period > 0.0 {
                let key = format!("{table}period");
                let out_of_range =
                    |report: Report| Problem::new("animation.rate", report.message());
                Arc::make_mut(&mut animation.still).set(&key, period).map_err(out_of_range)?;
                animation.start.set(&key, &[period]);
            }
        }
        Ok(animation)
    }

    fn check_flight(&self, start: &Scene) -> Result<(), Problem> {
        if let Some(keyed @ Keyed { key, .. }) = Flight::KEYS.iter().find_map(|key| self.keyed(key))
        {
            let advice =
                "gravity moves this camera; keyframes can turn it, and change anything else";
            let message = format!("a keyframe cannot set `{key}` on a geodesic");
            return Err(Problem::new(keyed.first_place(), message).help(advice));
        }
        let closes = Flight::circular_period(&start.optics.camera).is_some_and(|period| {
            let orbits = self.rate * self.duration() / period;
            (orbits - orbits.round()).abs() < 1e-6 * orbits
        });
        if self.loops() && !closes {
            let message = "this geodesic does not end where it starts, so the film cannot loop";
            let advice = "motion = \"orbit\" at theta = 90 does, \
                and without `animation.rate` it goes around just once";
            return Err(Problem::new("animation.loop", message).help(advice));
        }
        Ok(())
    }

    /// The number of frames. They are numbered from 1.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.settings.fps
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f64 {
        f64::from(self.frames) / self.settings.fps
    }

    /// Whether its end joins its start.
    pub fn loops(&self) -> bool {
        self.settings.loops
    }

    /// The seconds at which a frame's shutter opens and closes.
    pub fn shutter(&self, frame: u32) -> [f64; 2] {
        [0.0, self.settings.shutter].map(|part| (f64::from(frame) - 1.0 + part) / self.settings.fps)
    }

    /// The scene as it was written.
    pub fn draft(&self) -> &Draft {
        &self.written
    }

    /// Whether the film itself sets a key, such as `"camera.fov"`.
    pub fn drives(&self, key: &str) -> bool {
        self.keyed(key).is_some() || self.flight.is_some() && Flight::KEYS.contains(&key)
    }

    pub(super) fn keyed(&self, key: &str) -> Option<&Keyed> {
        self.keyed.iter().find(|keyed| keyed.key == key)
    }

    /// The seconds after which a falling camera has stopped, if that is before the last frame.
    pub(super) fn early_stop(&self) -> Option<f64> {
        let seconds = self.flight.as_ref()?.duration() / self.rate;
        (seconds < self.duration() - 1.0 / self.settings.fps).then_some(seconds)
    }

    fn picture_time(&self, seconds: f64) -> f64 {
        match (&self.flight, self.keyed("camera.time")) {
            (Some(flight), _) => flight.picture_time(self.rate * seconds),
            (None, Some(keyed)) => keyed.tracks[0].at(seconds),
            (None, None) => self.start.camera.time + self.rate * seconds,
        }
    }

    pub(super) fn settings_at(&self, seconds: f64) -> Settings {
        let mut settings = self.start.clone();
        settings.camera.time = self.picture_time(seconds);
        self.keyed.iter().for_each(|keyed| keyed.apply(seconds, &mut settings));
        if let Some(flight) = &self.flight {
            flight.place(&mut settings.camera, self.rate * seconds);
        }
        settings
    }

    fn check(&self, settings: &Settings) -> Result<Scene, Problem> {
        check::scene(settings, self.written.folder())
    }

    /// The still at a moment, as a scene that could be saved.
    pub fn draft_at(&self, seconds: f64) -> Result<Draft, Report> {
        let mut draft = Draft::clone(&self.still);
        for keyed in self.keyed.iter() {
            draft.set(&keyed.key, keyed.written(seconds))?;
        }
        let [before, now] = [&self.start.camera, &self.settings_at(seconds).camera]
            .map(|camera| toml::Table::try_from(camera).unwrap_or_default());
        for (name, value) in now.into_iter().filter(|(name, value)| before.get(name) != Some(value))
        {
            draft.set(&format!("camera.{name}"), value)?;
        }
        Ok(draft)
    }

    /// The scene at a moment, if it is possible.
    pub fn scene_at(&self, seconds: f64) -> Result<Scene, Report> {
        self.check(&self.settings_at(seconds)).map_err(|mut problem| {
            if seconds > 0.0 {
                problem.message += &format!(" (at {seconds:.3} s of the film)");
            }
            if let Some(place) = self.keyframe_at_fault(&problem.key, seconds) {
                problem.key = place.into();
            }
            self.written.error(&problem)
        })
    }

    /// The place of the keyframe that makes a key impossible at a moment, if one does. It may set another
    /// key, as one for the spin can put the camera inside the horizon.
    fn keyframe_at_fault(&self, key: &str, seconds: f64) -> Option<&str> {
        let is_cause = |keyed: &&Keyed| {
            let mut settings = self.settings_at(seconds);
            keyed.apply(0.0, &mut settings);
            self.check(&settings).is_ok()
        };
        let keyed = self.keyed.iter().find(is_cause).or_else(|| self.keyed(key))?;
        let is_impossible = |time: f64| self.check(&self.settings_at(time)).is_err();
        let next = keyed.places.partition_point(|(time, _)| *time <= seconds);
        let before = keyed.places.get(next.wrapping_sub(1));
        let (_, place) = before
            .filter(|(time, _)| is_impossible(*time))
            .or(keyed.places.get(next))
            .or(before)?;
        Some(place)
    }

    /// All that decides its frames, as text that does not depend on how the scene was written.
    pub(super) fn meaning(&self) -> Result<String, Report> {
        let mut tracks: Vec<_> =
            self.keyed.iter().map(|keyed| (&keyed.key, &keyed.tracks)).collect();
        tracks.sort_by_key(|(key, _)| *key);
        let settings::Animation { fps, shutter, loops, .. } = self.settings;
        let timing = (fps, shutter, loops, self.frames, self.rate, self.flight.is_some());
        // A default may follow a key that moves, as the disk's inner edge does the spin.
        let [last, _] = self.shutter(self.frames);
        let mut times: Vec<_> =
            self.extremes().map(|seconds| seconds.min(last)).chain([last]).collect();
        times.sort_by(f64::total_cmp);
        let later: Vec<_> = times.into_iter().flat_map(|seconds| self.scene_at(seconds)).collect();
        Ok(format!("{:?}", (self.scene_at(0.0)?, later, timing, tracks)))
    }

    /// Checks that the scene is possible as each of these frames begins and ends. Where the shutter
    /// is open, the moments in between are checked as they are rendered.
    pub fn check_frames(&self, frames: &[u32]) -> Result<(), Report> {
        let moments = frames.par_iter().flat_map_iter(|&frame| self.shutter(frame));
        moments.find_map_first(|seconds| self.scene_at(seconds).err()).map_or(Ok(()), Err)
    }

    /// The seconds at which some key is at its least or its greatest.
    pub(crate) fn extremes(&self) -> impl Iterator<Item = f64> {
        self.keyed.iter().flat_map(|keyed| &keyed.tracks).flat_map(Track::extremes)
    }

    /// The scene on which the exposure at a moment is metered. Any brightness or opacity that has keyframes
    /// is at its greatest there, or the meter would undo every fade.
    pub(crate) fn metered_at(&self, seconds: f64) -> Result<Scene, Report> {
        // The film's very end is in no frame, and need not be possible.
        let [open, close] = self.shutter(self.frames);
        let mut settings = self.settings_at(seconds.min(open.midpoint(close)));
        for keyed in self
            .keyed
            .iter()
            .filter(|keyed| keyed.key.ends_with(".brightness") || keyed.key == "disk.opacity")
        {
            settings.set(&keyed.key, &[keyed.tracks[0].greatest()]);
        }
        self.check(&settings).map_err(|problem| self.written.error(&problem))
    }
}

fn frame_count(seconds: f64, fps: f64) -> Result<u32, Problem> {
    let frames = (seconds * fps).round().max(1.0);
    if frames > MAX_FRAMES {
        let count = format!("`animation.fps` × `animation.duration` is {frames} frames");
        return Err(Problem::new(
            "animation.duration",
            format!("{count}, and the limit is {MAX_FRAMES}"),
        ));
    }
    Ok(frames as u32)
}

/// The proper time of a camera's one circular orbit, or of its fall if that ends soon: within about
/// what a fall from rest takes, or a few orbits.
fn natural_proper_time(start: &Scene) -> Option<f64> {
    let patience = 30.0 * start.optics.camera.placement().r.powf(1.5);
    let fall = || {
        Some(Flight::new(start, patience).ok()?.duration()).filter(|&duration| duration < patience)
    };
    Flight::circular_period(&start.optics.camera).or_else(fall)
}
