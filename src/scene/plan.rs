//! From a scene as it is written to a film: how long it is, how fast its time runs, and what moves its camera.

use std::sync::Arc;

use super::animation::{Fall, RATE};
use super::dumps::Dumps;
use super::flight::Flight;
use super::moves::Move;
use super::settings::{Aim, CameraPath, DEFAULT_RATE, Motion, Numbers, Settings};
use super::{Animation, Draft, Problem, Report, Scene, frame_rate, keyframes};
use crate::input::Resolver;
use crate::matter::{Model, Scale};

/// The most frames in a film: over eleven hours at 24 a second.
pub const MAX_FRAMES: f64 = 1e6;
/// The seconds of a film whose length nothing decides.
const DEFAULT_DURATION: f64 = 10.0;
/// A film waits for the end of a fall for up to this many seconds after the camera is let go.
const LONGEST_FALL: f64 = 600.0;
/// A flight is followed for this factor longer than the film, so that rounding cannot end it before the last frame.
const OVERRUN: f64 = 1.0 + 1e-9;
/// A fall is waited for until this many times r^1.5 of proper time. One from rest takes 1.1 times, and an orbit 2π.
const PATIENCE: f64 = 30.0;

impl Animation {
    pub(super) fn plan(draft: &Draft, files: &dyn Resolver) -> Result<Self, Problem> {
        let all = draft.settings()?;
        let mut settings = all.animation.clone().unwrap_or_default();
        settings.fps = frame_rate::exact(settings.fps);
        let camera_move = Move::read(&all, &settings, draft.folder(), files)?;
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
        let dumps = Dumps::find(&all, draft.folder(), files, usize::MAX)?;
        let dump_count = dumps.as_ref().map(|dumps| dumps.files.len()).filter(|&count| count > 1);
        let given_seconds = keyed_seconds
            .into_iter()
            .chain(dump_count.map(|count| count as f64 / settings.fps))
            .chain(camera_move.as_ref().map(Move::duration))
            .reduce(f64::max);
        let asked_seconds = settings.duration.or(given_seconds).unwrap_or(DEFAULT_DURATION);

        let still = draft.still();
        let mut start = Settings { camera_move: all.camera_move.clone(), ..still.settings()? };
        let keyed = tracks(asked_seconds)?;
        let has_motion = draft.get("camera.motion").is_some()
            || keyed.iter().any(|keyed| keyed.key == "camera.motion");
        if all.camera.release.is_some() && !has_motion {
            start.camera.motion = Motion::Path;
        }
        let mut animation = Self {
            written: draft.clone().into(),
            still: still.into(),
            start,
            frames: frame_count(asked_seconds, settings.fps)?,
            rate: settings.rate.unwrap_or(DEFAULT_RATE),
            settings,
            keyed: keyed.into(),
            camera_move: camera_move.map(Arc::new),
            dumps: dumps.map(Arc::new),
            release: all.camera.release,
            fall: None,
        };
        animation.suit_plasma();
        match (all.camera.release, all.camera.path) {
            (None, CameraPath::Keyframes) => {}
            (None, CameraPath::Geodesic) => animation.fly(given_seconds)?,
            (Some(release), CameraPath::Keyframes) => animation.let_go(release, given_seconds)?,
            (Some(_), CameraPath::Geodesic) => {
                let problem = Problem::new(
                    "camera.path",
                    "a camera on a geodesic is let go already, and has a `release`",
                );
                return Err(problem.help("remove one of the two"));
            }
        }
        if animation.loops() {
            animation.close_loop(&all)?;
        }
        Ok(animation)
    }

    /// A hot spot goes around once, unless the film has a rate. A snapshot keeps the mass unit that it starts with.
    fn suit_plasma(&mut self) {
        let Some(scene) = self.start.plasma.as_ref().and_then(|_| self.checked_at(0.0).ok()) else {
            return;
        };
        match scene.look.matter.plasma.as_ref().map(|plasma| &plasma.model) {
            Some(Model::HotSpot(spot)) if self.settings.rate.is_none() => {
                self.rate = scene.optics.camera.hole().orbital_period(spot.orbit) / self.duration();
            }
            Some(Model::Snapshot(snapshot)) => {
                if let (Scale::Fitted(fit), Some(plasma)) =
                    (&snapshot.scale, &mut self.start.plasma)
                {
                    plasma.fit = Some(fit.clone());
                }
            }
            _ => {}
        }
    }

    /// Puts the camera on a geodesic for the whole film, which lasts for some `given_seconds` if keyframes or a move do.
    fn fly(&mut self, given_seconds: Option<f64>) -> Result<(), Problem> {
        self.check_keys_after(None)?;
        let start = self.checked_at(0.0)?;
        let whole = natural_proper_time(&start, false).filter(|_| self.keyed(RATE).is_none());
        let flight_seconds = whole
            .zip(self.settings.rate.filter(|&rate| rate > 0.0))
            .map(|(time, rate)| time / rate);
        if let Some(seconds) = self.settings.duration.or(given_seconds).or(flight_seconds) {
            self.frames = frame_count(seconds, self.fps())?;
        }
        self.rate =
            self.settings.rate.or(whole.map(|time| time / self.duration())).unwrap_or(DEFAULT_RATE);
        let proper_time = self.elapsed(self.duration());
        let flight = Flight::new(&start, proper_time * OVERRUN, false)?;
        self.fall = Some(Fall { flight, release: 0.0, aging: 1.0 }.into());

        let closes = Flight::circular_period(&start.optics.camera)
            .is_some_and(|period| is_whole(proper_time / period));
        if self.loops() && !closes {
            let message = "this geodesic does not end where it starts, so the film cannot loop";
            let advice = "motion = \"orbit\" at theta = 90 does, \
                          and without `animation.rate` it goes around just once";
            return Err(Problem::new("animation.loop", message).help(advice));
        }
        Ok(())
    }

    /// Lets the camera go. Its own clock then runs at the pace that it had, so that nothing is seen to speed up.
    fn let_go(&mut self, release: f64, given_seconds: Option<f64>) -> Result<(), Problem> {
        if self.loops() {
            return Err(Problem::new(
                "animation.loop",
                "a camera that is let go does not come back, so the film cannot loop",
            ));
        }
        if self.start.camera.aim == Aim::Radial {
            let message = "a camera that is let go must aim at the hole, since it has no radial axis inside the horizon";
            return Err(Problem::new("camera.aim", message)
                .help("remove `aim`, and turn it with `yaw` and `pitch`"));
        }
        self.check_keys_after(Some(release))?;
        let start = self.checked_at(release)?;
        let (camera, at) = (start.optics.camera, *start.optics.camera.placement());
        let lapse = camera.hole().metric(at.r, at.theta.radians()).alpha;
        let aging = camera
            .velocity()
            .map_or(1.0, |velocity| lapse * (1.0 - velocity.0.norm_squared()).sqrt());
        let fall = |proper_time: f64| {
            Ok(Some(Arc::new(Fall {
                flight: Flight::new(&start, proper_time, true)?,
                release,
                aging,
            })))
        };
        if self.settings.duration.is_none() {
            self.fall =
                natural_proper_time(&start, true).map_or(Ok(None), |time| fall(2.0 * time))?;
            let end =
                self.end_of_fall(release + LONGEST_FALL).unwrap_or(release + DEFAULT_DURATION);
            self.frames = frame_count(end.max(given_seconds.unwrap_or(0.0)), self.fps())?;
        }
        self.fall = fall(
            (self.elapsed(self.duration()) - self.elapsed(release)).max(0.0) * aging * OVERRUN,
        )?;
        Ok(())
    }

    /// Refuses keyframes that would move the camera while it falls: after it is released, or at all.
    fn check_keys_after(&self, release: Option<f64>) -> Result<(), Problem> {
        for keyed in Flight::KEYS.iter().filter_map(|key| self.keyed(key)) {
            let is_late = |(time, place): &&(f64, String)| {
                *place != keyed.key && release.is_none_or(|release| *time > release)
            };
            if let Some((_, place)) = keyed.places.iter().find(is_late) {
                let when =
                    if release.is_some() { "after `camera.release`" } else { "on a geodesic" };
                let advice =
                    "gravity moves this camera; keyframes can turn it, and change anything else";
                return Err(Problem::new(
                    place,
                    format!("a keyframe cannot set `{}` {when}", keyed.key),
                )
                .help(advice));
            }
        }
        Ok(())
    }

    /// Gives the gas the film's period, and checks that each orbit fits it.
    fn close_loop(&mut self, all: &Settings) -> Result<(), Problem> {
        let [first, last] =
            [0.0, self.duration()].map(|seconds| self.settings_at(seconds).camera.time);
        let period = (last - first).abs();
        for (table, is_given) in [("disk.", all.disk.is_some()), ("jet.", all.jet.is_some())] {
            let is_there = is_given || self.keyed.iter().any(|keyed| keyed.key.starts_with(table));
            if is_there && period > 0.0 {
                let key = format!("{table}period");
                let out_of_range = |report: Report| Problem::new(RATE, report.message());
                Arc::make_mut(&mut self.still).set(&key, period).map_err(out_of_range)?;
                self.start.set(&key, &[period]);
            }
        }
        // A scene that is impossible says so when it is asked for.
        let Ok(scene) = self.checked_at(0.0) else { return Ok(()) };
        let (hole, matter) = (scene.optics.camera.hole(), &scene.look.matter);
        let objects = matter.objects.iter().zip(1..).map(|(object, number)| {
            (
                format!("`object.{number}`"),
                format!("object.{number}.motion"),
                object.rate(hole),
                "; or keyframe its `phi`",
            )
        });
        let spot = matter.plasma.as_ref().and_then(|plasma| match plasma.model {
            Model::HotSpot(spot) => {
                Some(("the hot spot".into(), RATE.into(), hole.angular_velocity(spot.orbit), ""))
            }
            _ => None,
        });
        for (name, key, rate, otherwise) in objects.chain(spot) {
            let orbits = rate * period / std::f64::consts::TAU;
            if !is_whole(orbits) {
                let message =
                    format!("{name} goes around {orbits:.4} times, so the film cannot loop");
                let rate = period / orbits * orbits.round().max(1.0) / self.duration();
                let advice =
                    format!("with `animation.rate` = {rate:.8} it ends where it starts{otherwise}");
                return Err(Problem::new(&key, message).help(advice));
            }
        }
        Ok(())
    }
}

/// Whether a number of orbits is whole, to a part in a million, which leaves no seam to be seen.
fn is_whole(orbits: f64) -> bool {
    (orbits - orbits.round()).abs() <= 1e-6 * orbits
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

/// The proper time of a camera's one circular orbit, or of its fall if that ends within a few orbits' time.
fn natural_proper_time(start: &Scene, released: bool) -> Option<f64> {
    let patience = PATIENCE * start.optics.camera.placement().r.powf(1.5);
    let fall = || {
        Some(Flight::new(start, patience, released).ok()?.duration())
            .filter(|&duration| duration < patience)
    };
    Flight::circular_period(&start.optics.camera).or_else(fall)
}
