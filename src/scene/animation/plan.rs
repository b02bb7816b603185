//! From a scene as it is written to a film: how long it is, how fast its time runs, and what moves its camera.

use std::sync::Arc;

use super::trajectory::CameraTrajectory;
use super::{FallPhase, RATE_KEY};
use super::{frame_rate, keyframes};
use crate::input::Resolver;
use crate::matter::{Model, Scale};
use crate::scene::camera_files::CameraMove;
use crate::scene::check::dumps::DumpSequence;
use crate::scene::settings::{Aim, CameraPath, DEFAULT_RATE, Motion, Numbers, Settings};
use crate::scene::{Animation, Draft, Problem, Report, Scene};

/// The most frames in a film: over eleven hours at 24 a second.
pub const MAX_FRAMES: f64 = 1e6;
/// The seconds of a film whose length nothing decides.
const DEFAULT_DURATION: f64 = 10.0;
/// A film waits for the end of a fall for up to this many seconds after the camera is let go.
const MAX_FALL_SECONDS: f64 = 600.0;
/// A flight is followed for this factor longer than the film, so that rounding cannot end it before the last frame.
const TRAJECTORY_MARGIN: f64 = 1.0 + 1e-9;
/// A fall is waited for until this many times r^1.5 of proper time. One from rest takes 1.1 times, and an orbit 2π.
const FALL_TIME_LIMIT: f64 = 30.0;

impl Animation {
    pub(crate) fn plan(draft: &Draft, files: &dyn Resolver) -> Result<Self, Problem> {
        let all = draft.settings()?;
        let mut timing = all.animation.clone().unwrap_or_default();
        timing.fps = frame_rate::exact_fps(timing.fps);
        let camera_move = CameraMove::read(&all, &timing, draft.folder(), files)?;
        let tracks = |seconds: f64| {
            keyframes::animated_keys(
                draft.table(),
                &all,
                timing.fps,
                timing.loops.then_some(seconds),
            )
        };
        let keyed_seconds = keyframes::last_time(draft.table()).map(|end| {
            // A baked move's last keyframe is a frame too, unless it is the first again in a loop.
            let is_closed = timing.loops && tracks(end).is_ok();
            if keyframes::are_baked(draft.table(), timing.fps) && !is_closed {
                end + 1.0 / timing.fps
            } else {
                end
            }
        });
        let dumps = DumpSequence::find(&all, draft.folder(), files, usize::MAX)?;
        let dump_count = dumps.as_ref().map(|dumps| dumps.files.len()).filter(|&count| count > 1);
        let given_seconds = keyed_seconds
            .into_iter()
            .chain(dump_count.map(|count| count as f64 / timing.fps))
            .chain(camera_move.as_ref().map(CameraMove::duration))
            .reduce(f64::max);
        let asked_seconds = timing.duration.or(given_seconds).unwrap_or(DEFAULT_DURATION);

        let still = draft.without_animation();
        let mut base_settings =
            Settings { camera_move: all.camera_move.clone(), ..still.settings()? };
        let keyed = tracks(asked_seconds)?;
        let has_motion = draft.get("camera.motion").is_some()
            || keyed.iter().any(|keyed| keyed.key == "camera.motion");
        if all.camera.release.is_some() && !has_motion {
            base_settings.camera.motion = Motion::Path;
        }
        let mut animation = Self {
            draft: draft.clone().into(),
            still_draft: still.into(),
            base_settings,
            frames: frame_count(asked_seconds, timing.fps)?,
            rate: timing.rate.unwrap_or(DEFAULT_RATE),
            timing,
            animated_keys: keyed.into(),
            camera_move: camera_move.map(Arc::new),
            dumps: dumps.map(Arc::new),
            release: all.camera.release,
            fall: None,
        };
        animation.apply_plasma_defaults();
        match (all.camera.release, all.camera.path) {
            (None, CameraPath::Keyframes) => {}
            (None, CameraPath::Geodesic) => animation.plan_geodesic(given_seconds)?,
            (Some(release), CameraPath::Keyframes) => {
                animation.plan_release(release, given_seconds)?
            }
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
    fn apply_plasma_defaults(&mut self) {
        let Some(scene) = self.base_settings.plasma.as_ref().and_then(|_| self.check_at(0.0).ok())
        else {
            return;
        };
        match scene.look.matter.plasma.as_ref().map(|plasma| &plasma.model) {
            Some(Model::HotSpot(spot)) if self.timing.rate.is_none() => {
                self.rate = scene.optics.camera.hole().orbital_period(spot.orbit) / self.duration();
            }
            Some(Model::Snapshot(snapshot)) => {
                if let (Scale::Fitted(fit), Some(plasma)) =
                    (&snapshot.scale, &mut self.base_settings.plasma)
                {
                    plasma.fit = Some(fit.clone());
                }
            }
            _ => {}
        }
    }

    /// Puts the camera on a geodesic for the whole film, which lasts for some `given_seconds` if keyframes or a move do.
    fn plan_geodesic(&mut self, given_seconds: Option<f64>) -> Result<(), Problem> {
        self.refuse_keyframes_during_fall(None)?;
        let start = self.check_at(0.0)?;
        let whole =
            orbit_or_fall_time(&start, false).filter(|_| self.animated_keys(RATE_KEY).is_none());
        let flight_seconds =
            whole.zip(self.timing.rate.filter(|&rate| rate > 0.0)).map(|(time, rate)| time / rate);
        if let Some(seconds) = self.timing.duration.or(given_seconds).or(flight_seconds) {
            self.frames = frame_count(seconds, self.fps())?;
        }
        self.rate =
            self.timing.rate.or(whole.map(|time| time / self.duration())).unwrap_or(DEFAULT_RATE);
        let proper_time = self.elapsed_time(self.duration());
        let trajectory = CameraTrajectory::new(&start, proper_time * TRAJECTORY_MARGIN, false)?;
        self.fall = Some(FallPhase { trajectory, release: 0.0, proper_time_rate: 1.0 }.into());

        let closes = CameraTrajectory::circular_period(&start.optics.camera)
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
    fn plan_release(&mut self, release: f64, given_seconds: Option<f64>) -> Result<(), Problem> {
        if self.loops() {
            return Err(Problem::new(
                "animation.loop",
                "a camera that is let go does not come back, so the film cannot loop",
            ));
        }
        if self.base_settings.camera.aim == Aim::Radial {
            let message = "a camera that is let go must aim at the hole, since it has no radial axis inside the horizon";
            return Err(Problem::new("camera.aim", message)
                .help("remove `aim`, and turn it with `yaw` and `pitch`"));
        }
        self.refuse_keyframes_during_fall(Some(release))?;
        let start = self.check_at(release)?;
        let (camera, at) = (start.optics.camera, *start.optics.camera.placement());
        let lapse = camera.hole().metric(at.r, at.theta.radians()).alpha;
        let proper_time_rate = camera
            .velocity()
            .map_or(1.0, |velocity| lapse * (1.0 - velocity.0.norm_squared()).sqrt());
        let fall = |proper_time: f64| {
            Ok(Some(Arc::new(FallPhase {
                trajectory: CameraTrajectory::new(&start, proper_time, true)?,
                release,
                proper_time_rate,
            })))
        };
        if self.timing.duration.is_none() {
            self.fall =
                orbit_or_fall_time(&start, true).map_or(Ok(None), |time| fall(2.0 * time))?;
            let end =
                self.end_of_fall(release + MAX_FALL_SECONDS).unwrap_or(release + DEFAULT_DURATION);
            self.frames = frame_count(end.max(given_seconds.unwrap_or(0.0)), self.fps())?;
        }
        self.fall = fall(
            (self.elapsed_time(self.duration()) - self.elapsed_time(release)).max(0.0)
                * proper_time_rate
                * TRAJECTORY_MARGIN,
        )?;
        Ok(())
    }

    /// Refuses keyframes that would move the camera while it falls: after it is released, or at all.
    fn refuse_keyframes_during_fall(&self, release: Option<f64>) -> Result<(), Problem> {
        for keyed in
            CameraTrajectory::CONTROLLED_KEYS.iter().filter_map(|key| self.animated_keys(key))
        {
            let is_late = |(time, place): &&(f64, String)| {
                *place != keyed.key && release.is_none_or(|release| *time > release)
            };
            if let Some((_, place)) = keyed.sources.iter().find(is_late) {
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
            let is_there =
                is_given || self.animated_keys.iter().any(|keyed| keyed.key.starts_with(table));
            if is_there && period > 0.0 {
                let key = format!("{table}period");
                let out_of_range = |report: Report| Problem::new(RATE_KEY, report.message());
                Arc::make_mut(&mut self.still_draft).set(&key, period).map_err(out_of_range)?;
                self.base_settings.set(&key, &[period]);
            }
        }
        // A scene that is impossible says so when it is asked for.
        let Ok(scene) = self.check_at(0.0) else { return Ok(()) };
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
            Model::HotSpot(spot) => Some((
                "the hot spot".into(),
                RATE_KEY.into(),
                hole.angular_velocity(spot.orbit),
                "",
            )),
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
fn orbit_or_fall_time(start: &Scene, released: bool) -> Option<f64> {
    let patience = FALL_TIME_LIMIT * start.optics.camera.placement().r.powf(1.5);
    let fall = || {
        Some(CameraTrajectory::new(start, patience, released).ok()?.duration())
            .filter(|&duration| duration < patience)
    };
    CameraTrajectory::circular_period(&start.optics.camera).or_else(fall)
}
