//! Evaluates an [`Animation`] at a time: the [`Settings`] that validation (*the checks*) then turns into a scene.
//!
//! Keyframes, GRMHD dumps (a simulation's output files) and any camera file are applied first. Then either free fall
//! moves the camera, from the time of its `release`, or, with `motion = "path"`, the camera gets the velocity of its
//! keyframed path, which sets its aberration and Doppler shift.
//!
//! A parameter named `seconds` is playback time. *Scene time* (`camera.time`) is in M, the hole's mass. A *key* is a
//! setting's dotted path in the scene file, and a camera's *turn* is its yaw, pitch and roll. `base_settings` are the
//! values before any animation is applied.

use super::RATE_KEY;
use crate::kernel::math::bisect;
use crate::kerr::BlackHole;
use crate::scene::camera_files::MAX_COAST_FRAMES;
use crate::scene::keys::Key;
use crate::scene::settings::{Animatable, Camera, Motion, Projection, Settings};
use crate::scene::{Animation, Problem};
use crate::trace::camera_time_offset;

/// The step of the finite difference that gives a path's velocity, in seconds.
const DIFFERENCE_STEP_SECONDS: f64 = 1e-6;
/// Stands for the speed of a camera that moves while no scene time passes. The checks refuse it, like any speed over 1.
const INFINITE_SPEED: f64 = 999.0;
/// The keys whose rates of change make the velocity of a camera with `motion = "path"`.
const PATH_KEYS: [&str; 4] = ["camera.r", "camera.theta", "camera.phi", "camera.time"];
/// The keys that frame a view. `camera.fov` is last, so that a camera file with no lens (field of view) can leave it
/// out.
pub const FRAMING_KEYS: [&str; 7] = [
    "camera.r",
    "camera.theta",
    "camera.phi",
    "camera.yaw",
    "camera.pitch",
    "camera.roll",
    "camera.fov",
];

impl Animation {
    /// The settings at a time, not yet checked.
    pub(super) fn settings_at(&self, seconds: f64) -> Settings {
        let mut settings = self.keyframed_settings_at(seconds);
        match self.fall.as_deref().filter(|fall| seconds >= fall.release) {
            Some(fall) => {
                let proper_time = (self.elapsed_time(seconds) - self.elapsed_time(fall.release))
                    * fall.proper_time_rate;
                fall.trajectory.apply(&mut settings.camera, proper_time);
                // A camera file gives the whole orientation, so it needs no extra roll to carry it over a pole.
                if let Some(roll) =
                    fall.trajectory.polar_roll(proper_time).filter(|_| self.camera_move.is_none())
                {
                    settings.camera.set_turn(settings.camera.turn().after_roll(roll));
                }
            }
            None => self.apply_path_velocity(&mut settings, seconds),
        }
        settings
    }

    /// The time in M that has passed after `seconds` of playback: the integral of `animation.rate`, which is
    /// `self.rate`, or a spline (`tracks[0]`) if it has keyframes.
    pub(super) fn elapsed_time(&self, seconds: f64) -> f64 {
        self.animated_key(RATE_KEY)
            .map_or(self.rate * seconds, |rate| rate.tracks[0].integral(seconds))
    }

    /// The time, in seconds, at which a falling camera reaches the end of its trajectory. `None` if there is no fall,
    /// or if it lasts past the time `latest`.
    pub(super) fn end_of_fall(&self, latest: f64) -> Option<f64> {
        let fall = self.fall.as_ref()?;
        let is_still_falling = |seconds: f64| {
            (self.elapsed_time(seconds) - self.elapsed_time(fall.release)) * fall.proper_time_rate
                <= fall.trajectory.duration()
        };
        (!is_still_falling(latest)).then(|| bisect(fall.release, latest, is_still_falling))
    }

    /// The keys that the camera file (`move.file`) sets. There are none without such a file.
    pub(super) fn camera_move_keys(&self) -> &'static [&'static str] {
        let sets_fov = |has_lens: bool| {
            has_lens && self.base_settings.camera.projection == Projection::Perspective
        };
        match &self.camera_move {
            None => &[],
            Some(camera_move) if sets_fov(camera_move.has_lens) => &FRAMING_KEYS,
            Some(_) => &FRAMING_KEYS[..FRAMING_KEYS.len() - 1],
        }
    }

    /// Rewords a problem with the camera's velocity or position if the user did not write that value, because it came
    /// from the camera's path or from a camera file.
    pub(super) fn blame_camera_path(&self, mut problem: Problem) -> Problem {
        if self.base_settings.camera.motion == Motion::Path && problem.key == "camera.motion" {
            problem.message = problem
                .message
                .replace("`camera.motion` is impossible", "the camera's path outruns light");
            let scale = if self.camera_move.is_some() {
                "; and see that `move.scale` is the M in one of the file's units"
            } else {
                ""
            };
            problem.help = Some(format!(
                "give the move more seconds, or raise `animation.rate` so that more time passes in each{scale}"
            ));
        }
        if self.camera_move_keys().contains(&problem.key.as_str()) {
            problem = Problem { key: "move.file".into(), ..problem }.help(
                "the hole is at the file's origin, and `move.scale` is the M in one of its units",
            );
        }
        problem
    }

    /// The settings as the keyframes, the dumps and any camera file give them, before free fall or the path's velocity
    /// is applied.
    fn keyframed_settings_at(&self, seconds: f64) -> Settings {
        let mut settings = self.base_settings.clone();
        settings.camera.time += self.elapsed_time(seconds);
        self.animated_keys.iter().for_each(|animated| animated.apply(seconds, &mut settings));
        if settings.camera.motion == Motion::Path {
            self.coast(&mut settings, seconds);
        }
        if let Some(dumps) = &self.dumps {
            dumps.apply(seconds / self.duration(), &mut settings);
        }
        if let Some(camera_move) = &self.camera_move {
            camera_move.pose_at(seconds, self.release).apply(&mut settings.camera);
        }
        settings
    }

    /// Keeps a keyframed path moving until the release, or else the film's end, if it ends within about a frame of
    /// that. A path with a keyframe for each frame does, and the view would jump if the camera stopped there.
    fn coast(&self, settings: &mut Settings, seconds: f64) {
        let (end, max_gap) =
            (self.release.unwrap_or(self.duration()), MAX_COAST_FRAMES / self.fps());
        for animated in PATH_KEYS.iter().filter_map(|key| self.animated_key(key)) {
            let is_in_range = |value: &f64| {
                let range = Key::at(&animated.key).and_then(|key| key.range);
                range.is_some_and(|[low, high]| (low..=high).contains(value))
            };
            if let Some(value) =
                animated.tracks[0].coasting_at(seconds, end, max_gap).filter(is_in_range)
            {
                settings.set(&animated.key, &[value]);
            }
        }
    }

    /// For `motion = "path"`, gives the camera the velocity of its path.
    ///
    /// `animation.rate` is then the rate of Boyer–Lindquist time at the camera. Scene time lags that by about the light
    /// travel time from the hole, so it runs faster while the camera flies inward. If `camera.time` has keyframes,
    /// those give the scene time, and the Boyer–Lindquist time is derived from it.
    fn apply_path_velocity(&self, settings: &mut Settings, seconds: f64) {
        let follows_path = settings.camera.motion == Motion::Path
            && settings.camera.projection != Projection::Distant;
        let Some(hole) = BlackHole::new(settings.black_hole.spin).filter(|_| follows_path) else {
            return;
        };
        // The Boyer–Lindquist time at the camera, less the scene time.
        let time_offset = |camera: &Camera| camera_time_offset(hole, camera.r);
        let has_time_keyframes = self.animated_key("camera.time").is_some();
        // A backward difference, so that a camera which is released at its last keyframe keeps the speed that it came
        // with.
        let earlier = (seconds - DIFFERENCE_STEP_SECONDS).max(0.0);
        let [from, to] = [earlier, earlier + DIFFERENCE_STEP_SECONDS]
            .map(|seconds| self.keyframed_settings_at(seconds).camera);
        let coordinate_time = to.time - from.time
            + if has_time_keyframes { time_offset(&to) - time_offset(&from) } else { 0.0 };
        settings.camera.motion =
            Motion::Velocity(velocity_relative_to_fido(hole, [&from, &to], coordinate_time));
        if !has_time_keyframes {
            settings.camera.time += time_offset(&self.keyframed_settings_at(0.0).camera)
                - time_offset(&settings.camera);
        }
    }
}

/// The velocity of a camera that makes the short move `from` → `to` in the Boyer–Lindquist interval `time`, as the FIDO
/// (the zero-angular-momentum observer) measures it. The components are along r, θ and φ, in units of c.
fn velocity_relative_to_fido(hole: BlackHole, [from, to]: [&Camera; 2], time: f64) -> [f64; 3] {
    // The displacement along (e_r, e_φ, −e_θ), with r, θ and φ taken as spherical coordinates in flat space.
    let step = to.local_to_world().inverse() * (to.position() - from.position());
    if time <= 0.0 && step.norm() > 0.0 {
        return [INFINITE_SPEED, 0.0, 0.0];
    }
    // (dr/dt, r sinθ dφ/dt, −r dθ/dt)
    let rates = step / time.max(f64::MIN_POSITIVE);
    // The metric functions, in the symbols of James et al. 2015: ρ² = r² + a² cos²θ, Σ² = (r² + a²)² − a² Δ sin²θ.
    let m = hole.metric(to.r, to.theta.to_radians());
    // Proper lengths per coordinate time. That along φ is ϖ (dφ/dt − ω), with ϖ = Σ sinθ/ρ and the frame dragging ω.
    let along_r = m.rho / m.delta.sqrt() * rates.x;
    let along_theta = -m.rho * rates.z / to.r;
    let along_phi = m.sigma / m.rho * rates.y / to.r - m.varpi * m.omega;
    // The lapse α turns coordinate time into the FIDO's proper time.
    [along_r, along_theta, along_phi].map(|component| component / m.alpha)
}
