//! The settings at a moment of a film: what its keyframes say, and where its camera is, how fast it goes and what its
//! time is.

use super::RATE_KEY;
use crate::kernel::math::bisect;
use crate::kerr::BlackHole;
use crate::scene::settings::{Camera, Motion, Projection, Settings};
use crate::scene::{Animation, Problem};
use crate::trace::camera_time_offset;

/// A path's velocity is found over this many seconds.
const DIFFERENCE_STEP_SECONDS: f64 = 1e-6;
/// Stands for the infinite speed of a camera that moves while no time passes. The checks refuse it, as any over 1.
const INFINITE_SPEED: f64 = 999.0;
/// The keys that frame a view. The lens is last, so that a move which has none can leave it out.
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
    pub(crate) fn settings_at(&self, seconds: f64) -> Settings {
        let mut settings = self.keyframed_settings_at(seconds);
        match self.fall.as_deref().filter(|fall| seconds >= fall.release) {
            Some(fall) => {
                let proper_time = (self.elapsed_time(seconds) - self.elapsed_time(fall.release))
                    * fall.proper_time_rate;
                fall.trajectory.apply(&mut settings.camera, proper_time);
                // A move gives the camera's whole turn, so it needs no roll to carry it over a pole.
                if let Some(bearing) =
                    fall.trajectory.polar_roll(proper_time).filter(|_| self.camera_move.is_none())
                {
                    settings.camera.set_turn(settings.camera.turn().after_roll(bearing));
                }
            }
            None => self.apply_path_velocity(&mut settings, seconds),
        }
        settings
    }

    /// The M that have passed, at the film's rate.
    pub(crate) fn elapsed_time(&self, seconds: f64) -> f64 {
        self.animated_keys(RATE_KEY)
            .map_or(self.rate * seconds, |rate| rate.tracks[0].integral(seconds))
    }

    /// The second at which a falling camera stops, unless that is after the `latest`.
    pub(crate) fn end_of_fall(&self, latest: f64) -> Option<f64> {
        let fall = self.fall.as_ref()?;
        let goes_on = |seconds: f64| {
            (self.elapsed_time(seconds) - self.elapsed_time(fall.release)) * fall.proper_time_rate
                <= fall.trajectory.duration()
        };
        (!goes_on(latest)).then(|| bisect(fall.release, latest, goes_on))
    }

    /// The keys that a move from a file sets.
    pub(crate) fn camera_move_keys(&self) -> &'static [&'static str] {
        let zooms = |has_lens: bool| {
            has_lens && self.base_settings.camera.projection == Projection::Perspective
        };
        match &self.camera_move {
            None => &[],
            Some(camera_move) if zooms(camera_move.has_lens) => &FRAMING_KEYS,
            Some(_) => &FRAMING_KEYS[..FRAMING_KEYS.len() - 1],
        }
    }

    /// Puts a problem with a camera's velocity or its place in terms of its path, if that is where they came from.
    pub(crate) fn blame_camera_path(&self, mut problem: Problem) -> Problem {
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

    /// The settings as the keyframes, the dumps and any move have them, before gravity or a path's velocity has its say.
    fn keyframed_settings_at(&self, seconds: f64) -> Settings {
        let mut settings = self.base_settings.clone();
        settings.camera.time += self.elapsed_time(seconds);
        self.animated_keys.iter().for_each(|keyed| keyed.apply(seconds, &mut settings));
        if let Some(dumps) = &self.dumps {
            dumps.apply(seconds / self.duration(), &mut settings);
        }
        if let Some(camera_move) = &self.camera_move {
            camera_move.pose_at(seconds, self.release).position(&mut settings.camera);
        }
        settings
    }

    /// Gives a camera the velocity of its path, if it is to have that. The film's rate is then that of Boyer–Lindquist
    /// time at the camera, so the picture's time runs faster as it flies toward the hole.
    fn apply_path_velocity(&self, settings: &mut Settings, seconds: f64) {
        let follows = settings.camera.motion == Motion::Path
            && settings.camera.projection != Projection::Distant;
        let Some(hole) = BlackHole::new(settings.black_hole.spin).filter(|_| follows) else {
            return;
        };
        let lead = |camera: &Camera| camera_time_offset(hole, camera.r);
        let is_timed = self.animated_keys("camera.time").is_some();
        // It looks back, so that a camera which is let go at its last keyframe has the speed that it came with.
        let earlier = (seconds - DIFFERENCE_STEP_SECONDS).max(0.0);
        let [from, to] = [earlier, earlier + DIFFERENCE_STEP_SECONDS]
            .map(|seconds| self.keyframed_settings_at(seconds).camera);
        let time = to.time - from.time + if is_timed { lead(&to) - lead(&from) } else { 0.0 };
        settings.camera.motion =
            Motion::Velocity(velocity_relative_to_fido(hole, [&from, &to], time));
        if !is_timed {
            settings.camera.time +=
                lead(&self.keyframed_settings_at(0.0).camera) - lead(&settings.camera);
        }
    }
}

/// The velocity past the FIDO along r, θ and φ, of a camera that makes a short move in some Boyer–Lindquist time.
fn velocity_relative_to_fido(hole: BlackHole, [from, to]: [&Camera; 2], time: f64) -> [f64; 3] {
    let step = to.local_to_world().inverse() * (to.position() - from.position());
    if time <= 0.0 && step.norm() > 0.0 {
        return [INFINITE_SPEED, 0.0, 0.0];
    }
    let (rates, m) = (step / time.max(f64::MIN_POSITIVE), hole.metric(to.r, to.theta.to_radians()));
    let around = m.sigma / m.rho * rates.y / to.r - m.varpi * m.omega;
    [m.rho / m.delta.sqrt() * rates.x, -m.rho * rates.z / to.r, around].map(|part| part / m.alpha)
}
