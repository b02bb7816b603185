//! Plans an [`Animation`] from a [`Draft`], a scene's editable TOML: its duration, its rate (the time in M, the hole's
//! mass, that passes in a second of playback), and what moves its camera. Messages call an animation a film.
//!
//! `animation.duration` and `animation.rate` decide if they are given. Otherwise the duration is that of the content
//! (the keyframes, GRMHD dumps or camera file), or else of the camera's one orbit or fall.
//!
//! A *dump*, or *snapshot*, is a plasma (GRMHD) simulation's state at one time, and a *hot spot* is an orbiting blob of
//! plasma. A checked [`Scene`] has its camera and hole in `optics`, and its matter in `look`; a camera's `placement()`
//! has its r and θ. `base_settings` are the scene's values before any animation is applied, and `check_at` validates
//! and builds the scene at a time in seconds.

use std::sync::Arc;

use super::trajectory::CameraTrajectory;
use super::{FallPhase, RATE_KEY, frame_rate, keyframes};
use crate::input::Resolver;
use crate::matter::{Model, Scale};
use crate::scene::camera_files::CameraMove;
use crate::scene::check::dumps::DumpSequence;
use crate::scene::settings::{
    Aim, Animatable, CameraPath, DEFAULT_RATE, MAX_FRAMES, Motion, Settings,
};
use crate::scene::{Animation, Draft, Problem, Report, Scene};

/// The duration in seconds when nothing else decides it.
const DEFAULT_DURATION: f64 = 10.0;
/// The most seconds after a release for which an animation is extended to reach the end of the fall.
const MAX_FALL_SECONDS: f64 = 600.0;
/// The factor by which a trajectory outlasts the animation, so that rounding cannot end it before the last frame.
const TRAJECTORY_MARGIN: f64 = 1.0 + 1e-9;
/// The longest proper time that counts as a fall, in units of r^1.5 at the starting radius r. A fall from rest takes
/// 1.1, and a circular orbit 2π.
const FALL_TIME_LIMIT: f64 = 30.0;

impl Animation {
    /// Plans an animation. Of numbered dumps it opens only the first.
    pub(in crate::scene) fn plan(draft: &Draft, files: &dyn Resolver) -> Result<Self, Problem> {
        let settings = draft.settings()?;
        let mut timing = settings.animation.clone().unwrap_or_default();
        timing.fps = frame_rate::exact_fps(timing.fps);
        let camera_move = CameraMove::read(&settings, &timing, draft.folder(), files)?;
        let build_tracks = |seconds: f64| {
            keyframes::animated_keys(
                draft.table(),
                &settings,
                timing.fps,
                timing.loops.then_some(seconds),
            )
        };
        let keyframe_seconds = keyframes::last_time(draft.table()).map(|end| {
            // If there is a keyframe for each frame, the last one is a frame too, unless it only closes a loop.
            let is_closed = timing.loops && build_tracks(end).is_ok();
            if keyframes::are_baked(draft.table(), timing.fps) && !is_closed {
                end + 1.0 / timing.fps
            } else {
                end
            }
        });
        let max_dumps = usize::MAX;
        let dumps = DumpSequence::find(&settings, draft.folder(), files, max_dumps)?;
        let dump_count = dumps.as_ref().map(|dumps| dumps.files.len()).filter(|&count| count > 1);
        let content_seconds = keyframe_seconds
            .into_iter()
            .chain(dump_count.map(|count| count as f64 / timing.fps))
            .chain(camera_move.as_ref().map(CameraMove::duration))
            .reduce(f64::max);
        let duration = timing.duration.or(content_seconds).unwrap_or(DEFAULT_DURATION);

        let still = draft.without_animation();
        let mut base_settings =
            Settings { camera_move: settings.camera_move.clone(), ..still.settings()? };
        let animated_keys = build_tracks(duration)?;
        let has_motion = draft.get("camera.motion").is_some()
            || animated_keys.iter().any(|animated| animated.key == "camera.motion");
        if settings.camera.release.is_some() && !has_motion {
            // The camera takes the velocity of its keyframed path into the fall.
            base_settings.camera.motion = Motion::Path;
        }
        let mut animation = Self {
            draft: draft.clone().into(),
            still_draft: still.into(),
            base_settings,
            frames: frame_count(duration, timing.fps)?,
            rate: timing.rate.unwrap_or(DEFAULT_RATE),
            timing,
            animated_keys: animated_keys.into(),
            camera_move: camera_move.map(Arc::new),
            dumps: dumps.map(Arc::new),
            release: settings.camera.release,
            fall: None,
        };
        animation.apply_plasma_defaults();
        match (settings.camera.release, settings.camera.path) {
            (None, CameraPath::Keyframes) => {}
            (None, CameraPath::Geodesic) => animation.plan_geodesic(content_seconds)?,
            (Some(release), CameraPath::Keyframes) => {
                animation.plan_release(release, content_seconds)?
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
            animation.close_loop(&settings)?;
        }
        Ok(animation)
    }

    /// Applies the defaults that depend on the plasma. A hot spot orbits once, at the radius `orbit`, unless
    /// `animation.rate` is given. A snapshot whose unit of mass (its scale of density) is fitted to an observed flux
    /// keeps the fit of time 0, so that its flux can vary.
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

    /// Plans `camera.path = "geodesic"`: the camera falls freely throughout, and the rate is that of its proper time.
    /// `content_seconds` is the duration of any keyframes, dumps or camera file.
    fn plan_geodesic(&mut self, content_seconds: Option<f64>) -> Result<(), Problem> {
        self.refuse_keyframes_during_fall(None)?;
        let (start, released) = (self.check_at(0.0)?, false);
        let natural_proper_time =
            orbit_or_fall_time(&start, released).filter(|_| self.animated_key(RATE_KEY).is_none());
        let natural_seconds = natural_proper_time
            .zip(self.timing.rate.filter(|&rate| rate > 0.0))
            .map(|(time, rate)| time / rate);
        if let Some(seconds) = self.timing.duration.or(content_seconds).or(natural_seconds) {
            self.frames = frame_count(seconds, self.fps())?;
        }
        self.rate = self
            .timing
            .rate
            .or(natural_proper_time.map(|time| time / self.duration()))
            .unwrap_or(DEFAULT_RATE);
        let proper_time = self.elapsed_time(self.duration());
        let trajectory = CameraTrajectory::new(&start, proper_time * TRAJECTORY_MARGIN, released)?;
        self.fall = Some(FallPhase { trajectory, release: 0.0, proper_time_rate: 1.0 }.into());

        let makes_whole_orbits = CameraTrajectory::circular_period(&start.optics.camera)
            .is_some_and(|period| is_whole(proper_time / period));
        if self.loops() && !makes_whole_orbits {
            let message = "this geodesic does not end where it starts, so the film cannot loop";
            let advice = "motion = \"orbit\" at theta = 90 does, \
                          and without `animation.rate` it goes around just once";
            return Err(Problem::new("animation.loop", message).help(advice));
        }
        Ok(())
    }

    /// Plans `camera.release`: the camera follows its path until `release` seconds, and then falls freely. Its proper
    /// time goes on at the rate that it had at the release, so that nothing is seen to speed up.
    fn plan_release(&mut self, release: f64, content_seconds: Option<f64>) -> Result<(), Problem> {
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
        let (start, released) = (self.check_at(release)?, true);
        let (camera, placement) = (start.optics.camera, *start.optics.camera.placement());
        let lapse = camera.hole().metric(placement.r, placement.theta.radians()).alpha;
        // dτ/dt = α √(1 − v²), with the lapse α and the speed v relative to the FIDO (the zero-angular-momentum
        // observer).
        let proper_time_rate = camera
            .velocity()
            .map_or(1.0, |velocity| lapse * (1.0 - velocity.0.norm_squared()).sqrt());
        let fall_lasting = |proper_time: f64| {
            Ok(Some(Arc::new(FallPhase {
                trajectory: CameraTrajectory::new(&start, proper_time, released)?,
                release,
                proper_time_rate,
            })))
        };
        if self.timing.duration.is_none() {
            // Follow a trial fall well past its end, to find how many seconds it takes.
            self.fall = orbit_or_fall_time(&start, released)
                .map_or(Ok(None), |time| fall_lasting(2.0 * time))?;
            let end =
                self.end_of_fall(release + MAX_FALL_SECONDS).unwrap_or(release + DEFAULT_DURATION);
            self.frames = frame_count(end.max(content_seconds.unwrap_or(0.0)), self.fps())?;
        }
        self.fall = fall_lasting(
            (self.elapsed_time(self.duration()) - self.elapsed_time(release)).max(0.0)
                * proper_time_rate
                * TRAJECTORY_MARGIN,
        )?;
        Ok(())
    }

    /// Refuses keyframes of the keys that free fall controls: those after `release`, or all of them if it is `None`.
    fn refuse_keyframes_during_fall(&self, release: Option<f64>) -> Result<(), Problem> {
        for animated in
            CameraTrajectory::CONTROLLED_KEYS.iter().filter_map(|key| self.animated_key(key))
        {
            // Each source is a value's time and dotted path. That path is the key itself if no keyframe gives it.
            let is_during_fall = |(time, path): &&(f64, String)| {
                *path != animated.key && release.is_none_or(|release| *time > release)
            };
            if let Some((_, path)) = animated.sources.iter().find(is_during_fall) {
                let when =
                    if release.is_some() { "after `camera.release`" } else { "on a geodesic" };
                let advice =
                    "gravity moves this camera; keyframes can turn it, and change anything else";
                return Err(Problem::new(
                    path,
                    format!("a keyframe cannot set `{}` {when}", animated.key),
                )
                .help(advice));
            }
        }
        Ok(())
    }

    /// Makes the animation loop: gives the disk and the jet its span of scene time as their period, and checks that
    /// each orbiting object or hot spot makes a whole number of orbits.
    fn close_loop(&mut self, settings: &Settings) -> Result<(), Problem> {
        let [first, last] =
            [0.0, self.duration()].map(|seconds| self.settings_at(seconds).camera.time);
        let period = (last - first).abs();
        for (table, is_given) in
            [("disk.", settings.disk.is_some()), ("jet.", settings.jet.is_some())]
        {
            // Keyframes alone can bring a disk or a jet into a scene.
            let is_present = is_given
                || self.animated_keys.iter().any(|animated| animated.key.starts_with(table));
            if is_present && period > 0.0 {
                let key = format!("{table}period");
                let out_of_range = |report: Report| Problem::new(RATE_KEY, report.message());
                Arc::make_mut(&mut self.still_draft).set(&key, period).map_err(out_of_range)?;
                self.base_settings.set(&key, &[period]);
            }
        }
        // An invalid scene is reported later, when a frame is asked for.
        let Ok(scene) = self.check_at(0.0) else { return Ok(()) };
        let (hole, matter) = (scene.optics.camera.hole(), &scene.look.matter);
        // For each orbiting body: its name, the key to blame, its angular velocity, and any further advice.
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
        for (name, key, angular_velocity, more_advice) in objects.chain(spot) {
            let orbits = angular_velocity * period / std::f64::consts::TAU;
            if !is_whole(orbits) {
                let message =
                    format!("{name} goes around {orbits:.4} times, so the film cannot loop");
                let rate = period / orbits * orbits.round().max(1.0) / self.duration();
                let advice = format!(
                    "with `animation.rate` = {rate:.8} it ends where it starts{more_advice}"
                );
                return Err(Problem::new(&key, message).help(advice));
            }
        }
        Ok(())
    }
}

/// Whether a number of orbits is an integer to a part in a million, which leaves no visible seam.
fn is_whole(orbits: f64) -> bool {
    (orbits - orbits.round()).abs() <= 1e-6 * orbits
}

/// The whole number of frames that is nearest to a duration, and at least 1.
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

/// The proper time of the camera's one circular orbit, or else of its fall. `None` if the fall does not end within
/// [`FALL_TIME_LIMIT`]. A camera that was `released` (by `camera.release`) may cross the horizon whatever its motion.
fn orbit_or_fall_time(start: &Scene, released: bool) -> Option<f64> {
    let time_limit = FALL_TIME_LIMIT * start.optics.camera.placement().r.powf(1.5);
    let fall = || {
        Some(CameraTrajectory::new(start, time_limit, released).ok()?.duration())
            .filter(|&duration| duration < time_limit)
    };
    CameraTrajectory::circular_period(&start.optics.camera).or_else(fall)
}
