//! Records the camera of a [`View`] (the still that a user steers in a preview) as a keyframe in the scene's text, and
//! leaves the rest of the text as it was written.
//!
//! A *draft* is a scene's editable TOML, and a *key* is one of its settings, named by a dotted path such as `camera.r`.
//! An *override* is a value that was set after the text was parsed, as by `--set`. It is not in the scene's file, which
//! must make sense without it. A `Problem` names the key at fault, and a `Report` also locates it in the text.

use std::path::PathBuf;

use toml::Value;

use super::evaluate::FRAMING_KEYS;
use super::trajectory::CameraTrajectory;
use crate::input::Resolver;
use crate::kernel::math;
use crate::scene::document::key_path::{self, KEYFRAME};
use crate::scene::settings::{Projection, Settings};
use crate::scene::{Animation, Draft, Problem, Report, View};

/// The seconds between the last camera keyframe and one that is appended after it.
const APPEND_GAP_SECONDS: f64 = 4.0;
/// A view within this many frames of the last keyframe counts as being at the end. The animation's last frame is one
/// frame before that keyframe.
const NEAR_END_FRAMES: f64 = 1.5;
/// The keys that frame the view of a distant camera (one at infinity, whose `field` is its view's width), in place of
/// [`FRAMING_KEYS`]. A new keyframe has all framing keys.
const DISTANT_FRAMING_KEYS: [&str; 4] =
    ["camera.theta", "camera.phi", "camera.roll", "camera.field"];
/// The keys whose meaning depends on the projection.
const LENS_KEYS: [&str; 2] = ["camera.fov", "camera.field"];
/// The keys that a new keyframe has only if the view has changed them.
const KEYS_IF_CHANGED: [&str; 2] = ["black_hole.spin", "film.compensation"];

impl Animation {
    /// Adds `view` as a keyframe. Returns the new animation, its scene's text, and the keyframe's time in seconds.
    ///
    /// The keyframe goes at the view's own frame. But if the view is at or after the last camera keyframe, and nothing
    /// fixes the duration, it is appended four seconds after that keyframe. The new text is treated as the content of
    /// `file`, which is not written.
    ///
    /// The new animation keeps the overrides, except those of the keyframe's keys. The keyframe has no field of view if
    /// an override has changed the projection, and is refused if the text would be valid only with the overrides.
    pub fn with_keyframe(
        &self,
        view: &View,
        file: Option<PathBuf>,
    ) -> Result<(Self, String, f64), Report> {
        let refuse = |problem: Problem| self.draft.error(&problem);
        if self.camera_move.is_some() {
            return Err(refuse(Problem::new(
                "move.file",
                "`move.file` moves this camera, so a keyframe cannot",
            )));
        }
        let written = self.draft.without_overrides();
        let time = self.new_keyframe_time(&written, view.seconds);
        let values = self.keyframe_values(&view.draft, time).map_err(refuse)?;

        let mut keyed = written.clone();
        let defaults = number_lookup(written.settings().map_err(refuse)?);
        let pinned =
            values.iter().filter(|(key, _)| time > 0.0 && starts_from_default(&written, key));
        let pinned = Vec::from_iter(pinned.map(|&(key, _)| (key, rounded(defaults(key)))));
        self.set_keyframe(&mut keyed, 0.0, &pinned)?;
        self.set_keyframe(&mut keyed, time, &values)?;
        let keyed = Draft::from_bytes(keyed.to_bytes(), file.as_deref())?;

        let mut overridden = keyed.clone();
        overridden.repeat_overrides(&self.draft, |key| {
            !key_path::is_within(key, KEYFRAME) && values.iter().all(|(written, _)| *written != key)
        })?;
        let check = |draft: &Draft| checked_film(draft, time, &*view.files);
        let film = check(&overridden)?;
        if let Err(report) = check(&keyed)
            && check(&written).is_ok()
        {
            let message = format!("without this run's `--set`, {}", report.message());
            return Err(Problem::new("", message).into_report());
        }
        Ok((film, keyed.to_text(), time))
    }

    /// The time of a keyframe for the view at `seconds`, in the scene as it is `written`.
    fn new_keyframe_time(&self, written: &Draft, seconds: f64) -> f64 {
        let sets_camera = |keyframe: &&Value| {
            keyframe.get("camera").and_then(Value::as_table).is_some_and(|keys| !keys.is_empty())
        };
        let keyframes = key_path::keyframes(written.table()).iter().filter(sets_camera);
        let last_time = keyframes.filter_map(time_of).fold(0.0, f64::max);
        let can_extend = self.timing.duration.is_none() && self.fall.is_none() && !self.loops();
        let is_at_end = last_time == 0.0 || seconds > last_time - NEAR_END_FRAMES / self.fps();
        if can_extend && is_at_end {
            last_time + APPEND_GAP_SECONDS
        } else {
            rounded((seconds * self.fps()).round() / self.fps())
        }
    }

    /// The keys and the values of a keyframe that shows `view` at this time.
    fn keyframe_values(
        &self,
        view: &Draft,
        time: f64,
    ) -> Result<Vec<(&'static str, f64)>, Problem> {
        let [view_value, animated_value] =
            [view.settings()?, self.settings_at(time)].map(number_lookup);
        let framing = if self.base_settings.camera.projection == Projection::Distant {
            &DISTANT_FRAMING_KEYS[..]
        } else {
            &FRAMING_KEYS
        };
        // From the time `release` on, the camera is in free fall, and keyframes cannot set the `CONTROLLED_KEYS`.
        let is_falling = self.fall.as_ref().is_some_and(|fall| time >= fall.release);
        let is_excluded = |key: &str| {
            is_falling && CameraTrajectory::CONTROLLED_KEYS.contains(&key)
                || self.draft.changes_projection() && LENS_KEYS.contains(&key)
        };
        let value_of = |&key: &&'static str| {
            // A view's azimuth wraps at 360°, so add the whole turns that the animation has made by this time.
            let turns = if key == "camera.phi" {
                ((animated_value(key) - view_value(key)) / 360.0).round()
            } else {
                0.0
            };
            let number = rounded(view_value(key) + 360.0 * turns);
            (number != rounded(animated_value(key)) || framing.contains(&key))
                .then_some((key, number))
        };
        let keys = framing.iter().chain(&KEYS_IF_CHANGED).filter(|key| !is_excluded(key));
        Ok(keys.filter_map(value_of).collect())
    }

    /// Sets any `values` in the keyframe that is within half a frame of `time`, and first adds one if there is none.
    fn set_keyframe(
        &self,
        draft: &mut Draft,
        time: f64,
        values: &[(&str, f64)],
    ) -> Result<(), Report> {
        let keyframes = key_path::keyframes(draft.table());
        let found = keyframes.iter().position(|keyframe| {
            time_of(keyframe).is_some_and(|written| (written - time).abs() * self.fps() < 0.5)
        });
        let number = found.unwrap_or(keyframes.len()) + 1;
        let new_time = (found.is_none() && !values.is_empty()).then_some(("time", time));
        let mut keys = new_time.iter().chain(values);
        keys.try_for_each(|&(key, value)| draft.set(&format!("{KEYFRAME}.{number}.{key}"), value))
    }
}

/// The animation of a draft, if its scene is valid at its start and at `time`.
fn checked_film(draft: &Draft, time: f64, files: &dyn Resolver) -> Result<Animation, Report> {
    let film = Animation::from_files(draft, files)?;
    film.scene_at(0.0).and(film.scene_at(time)).map(|_| film)
}

fn time_of(keyframe: &Value) -> Option<f64> {
    keyframe.get("time")?.as_float()
}

/// Whether a key starts from its default. It does so only while it has at most one keyframe. So that default is pinned
/// in a keyframe at time 0, where a further keyframe cannot change how the animation begins.
fn starts_from_default(draft: &Draft, key: &str) -> bool {
    let keyframes = key_path::keyframes(draft.table()).iter();
    let has_key =
        |keyframe: &&Value| keyframe.as_table().and_then(|keys| key_path::get(keys, key)).is_some();
    let times = Vec::from_iter(keyframes.filter(has_key).filter_map(time_of));
    draft.get(key).is_none() && times.len() <= 1 && !times.contains(&0.0)
}

/// Returns a function from a dotted key to its number in `settings`, defaults included. A key with no number gives 0.
fn number_lookup(settings: Settings) -> impl Fn(&str) -> f64 {
    let table = toml::Table::try_from(settings.with_defaults()).unwrap_or_default();
    move |key| key_path::get(&table, key).and_then(Value::as_float).unwrap_or_default()
}

/// Rounds to seven significant digits. A number that differs from 0 only by rounding error becomes 0.
fn rounded(number: f64) -> f64 {
    if number.abs() < 1e-12 { 0.0 } else { math::round_to_digits(number, 7) }
}
