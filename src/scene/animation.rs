//! A film, as the still scene at each of its moments.

use toml::{Table, Value};

use super::flight::Flight;
use super::keyframes::{self, Keyed};
use super::keys::Key;
use super::settings::{self, CameraPath};
use super::{Draft, Problem, Report, Scene, idle};

/// The most frames in a film: over eleven hours at 24 a second.
const MAX_FRAMES: f64 = 1e6;

/// In seconds, and in M a second.
const DEFAULT_DURATION: f64 = 10.0;
const DEFAULT_RATE: f64 = 10.0;

/// A scene that changes with time. Any scene is one: its disk turns, if nothing else does.
pub struct Animation {
    /// The scene without its keyframes, and as it was written.
    base: Draft,
    written: Draft,
    settings: settings::Animation,
    frames: u32,
    rate: f64,
    start_time: f64,
    keyed: Vec<Keyed>,
    flight: Option<Flight>,
}

impl Animation {
    /// The film of a scene. This checks the keyframes and the path; each frame is checked when it
    /// is asked for.
    pub fn new(draft: &Draft) -> Result<Self, Report> {
        Self::plan(draft).map_err(|problem| draft.error(&problem))
    }

    fn plan(draft: &Draft) -> Result<Self, Problem> {
        let all = draft.settings()?;
        let settings = all.animation.unwrap_or_default();
        let start = (all.camera.path == CameraPath::Geodesic).then(|| draft.scene()).transpose()?;
        let natural = start.as_ref().and_then(natural_span);
        let fitted = natural.zip(settings.rate).map(|(span, rate)| span / rate);
        let duration = settings
            .duration
            .or(keyframes::end(draft.table()))
            .or(fitted)
            .unwrap_or(DEFAULT_DURATION);
        let frames = (duration * settings.fps).round().max(1.0);
        if frames > MAX_FRAMES {
            let message = format!(
                "`animation.fps` × `animation.duration` is {frames} frames, and the limit is {MAX_FRAMES}"
            );
            return Err(Problem::new("animation.duration", message));
        }
        let length = frames / settings.fps;
        let rate = settings.rate.or(natural.map(|span| span / length)).unwrap_or(DEFAULT_RATE);
        let mut animation = Self {
            keyed: keyframes::tracks(draft.table(), settings.loops.then_some(duration))?,
            flight: start
                .as_ref()
                .map(|scene| Flight::new(scene, rate * length * (1.0 + 1e-9)))
                .transpose()?,
            base: draft.still(),
            written: draft.clone(),
            frames: frames as u32,
            start_time: all.camera.time,
            settings,
            rate,
        };
        if let Some(start) = &start {
            animation.check_flight(start)?;
        }
        if animation.settings.loops && all.disk.is_some() {
            let span = (animation.picture_time(length) - animation.picture_time(0.0)).abs();
            if span > 0.0 {
                animation
                    .base
                    .set("disk.period", span)
                    .map_err(|report| Problem::new("animation.rate", report.message()))?;
            }
        }
        Ok(animation)
    }

    fn check_flight(&self, start: &Scene) -> Result<(), Problem> {
        if let Some(keyed) =
            self.keyed.iter().find(|keyed| Flight::KEYS.contains(&keyed.key.as_str()))
        {
            return Err(Problem::new(
                &keyed.place,
                format!("a keyframe cannot set `{}` on a geodesic", keyed.key),
            )
            .help("gravity moves this camera; keyframes can turn it, and change anything else"));
        }
        let orbits = Flight::circular_period(&start.optics.camera)
            .map(|period| self.rate * self.duration() / period);
        if self.settings.loops
            && !orbits.is_some_and(|orbits| (orbits - orbits.round()).abs() < 1e-6 * orbits)
        {
            return Err(Problem::new("animation.loop", "this geodesic does not end where it starts, so the film cannot loop")
                .help("motion = \"orbit\" at theta = 90 does, and without `animation.rate` it goes around just once"));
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

    /// Whether the film itself sets this key.
    pub fn drives(&self, key: &str) -> bool {
        self.keyed.iter().any(|keyed| keyed.key == key)
            || self.flight.is_some() && Flight::KEYS.contains(&key)
    }

    /// Warnings about keys that have no effect, and about a fall that ends before the film does.
    pub fn warnings(&self) -> Vec<Report> {
        // A key is idle only if it is so both at the start and later on.
        let idle_at = |seconds: f64| {
            self.draft_at(seconds)
                .ok()
                .and_then(|draft| draft.settings().ok())
                .map(|settings| idle::keys(&settings))
        };
        let [mut idle, later] =
            [0.0, 0.618 * self.duration()].map(|seconds| idle_at(seconds).unwrap_or_default());
        idle.retain(|problem| later.contains(problem));
        if self.settings.loops {
            idle.push(Problem::new(
                "disk.period",
                "`disk.period` has no effect in a film that loops, which sets it",
            ));
        }
        let given = idle.into_iter().filter_map(|problem| {
            let keyed = self
                .keyed
                .iter()
                .find(|keyed| keyed.key == problem.key)
                .map(|keyed| keyed.place.clone());
            Some(Problem {
                key: keyed.or(self.written.get(&problem.key).map(|_| problem.key.clone()))?,
                ..problem
            })
        });
        let mut warnings: Vec<_> =
            given.chain(self.overruled()).map(|problem| self.written.warning(&problem)).collect();
        let seconds =
            self.flight.as_ref().map_or(f64::INFINITY, |flight| flight.duration() / self.rate);
        if seconds < self.duration() - 1.0 / self.settings.fps {
            let problem = Problem::new(
                "camera.path",
                format!("the fall ends after {seconds:.2} s, and the camera then stays there"),
            );
            warnings.push(
                self.written.warning(
                    &problem.help("without `animation.rate`, the fall just fills the film"),
                ),
            );
        }
        warnings
    }

    /// The keys that the scene gives, and that a keyframe at time 0 gives another value.
    fn overruled(&self) -> impl Iterator<Item = Problem> {
        let differs = |keyed: &&Keyed| {
            self.written
                .get(&keyed.key)
                .and_then(Value::as_float)
                .is_some_and(|value| value != keyed.tracks[0].at(0.0))
        };
        self.keyed.iter().filter(differs).map(|Keyed { key, .. }| {
            Problem::new(
                key,
                format!("`{key}` has no effect here, since a keyframe sets it at time 0"),
            )
        })
    }

    fn picture_time(&self, seconds: f64) -> f64 {
        match (&self.flight, self.keyed.iter().find(|keyed| keyed.key == "camera.time")) {
            (Some(flight), _) => flight.picture_time(self.rate * seconds),
            (None, Some(keyed)) => keyed.tracks[0].at(seconds),
            (None, None) => self.start_time + self.rate * seconds,
        }
    }

    /// The still at a moment, as a scene that could be saved.
    pub fn draft_at(&self, seconds: f64) -> Result<Draft, Report> {
        let mut draft = self.base.clone();
        draft.set("camera.time", self.picture_time(seconds))?;
        for (key, value) in self.flight.iter().flat_map(|flight| flight.keys(self.rate * seconds)) {
            draft.set(key, value)?;
        }
        for Keyed { key, tracks, .. } in &self.keyed {
            let numbers: Vec<_> = tracks.iter().map(|track| track.at(seconds)).collect();
            let value = match numbers[..] {
                [number] if Key::at(key).is_some_and(|key| key.whole) => number.round().into(),
                [number] => number.into(),
                _ => Value::Table(Table::from_iter([("velocity".into(), numbers.into())])),
            };
            draft.set(key, value)?;
        }
        Ok(draft)
    }

    /// The scene at a moment, if it is possible.
    pub fn scene_at(&self, seconds: f64) -> Result<Scene, Report> {
        self.draft_at(seconds)?.scene().map_err(|mut problem| {
            if seconds > 0.0 {
                problem.message = format!("{} (at {seconds:.3} s of the film)", problem.message);
            }
            let keyed = self.keyed.iter().find(|keyed| keyed.key == problem.key);
            self.written.error(&Problem {
                key: keyed.map_or(problem.key.clone(), |keyed| keyed.place.clone()),
                ..problem
            })
        })
    }

    /// The scene on which the exposure at a moment is metered. Any brightness that has keyframes is
    /// at its greatest there, or the meter would undo every fade.
    pub(crate) fn metered_at(&self, seconds: f64) -> Result<Scene, Report> {
        let mut draft = self.draft_at(seconds)?;
        for keyed in self.keyed.iter().filter(|keyed| keyed.key.ends_with(".brightness")) {
            draft.set(&keyed.key, keyed.tracks[0].greatest())?;
        }
        draft.set("film.compensation", 0)?;
        draft.check()
    }
}

/// The proper time of a camera's one circular orbit, or of its fall if that ends soon: within about
/// what a fall from rest takes, or a few orbits.
fn natural_span(start: &Scene) -> Option<f64> {
    let patience = 30.0 * start.optics.camera.placement().r.powf(1.5);
    let fall = || {
        Some(Flight::new(start, patience).ok()?.duration()).filter(|&duration| duration < patience)
    };
    Flight::circular_period(&start.optics.camera).or_else(fall)
}
