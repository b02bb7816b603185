//! Records the camera of a [`View`] (the still that a user steers in a preview) as a keyframe in the scene's text, and
//! leaves the rest of the text as it was written.
//!
//! A *draft* is a scene's editable TOML, and a *key* is one of its settings, named by a dotted path such as `camera.r`.
//! An animated key's `sources` give the time of each of its values, and the dotted path at which that is written.
//! `base_settings` are the values before any animation is applied. A `Problem` names the key at fault, and a `Report`
//! also locates it in the text.

use std::path::PathBuf;

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, TableLike, value};

use super::evaluate::FRAMING_KEYS;
use super::trajectory::CameraTrajectory;
use crate::kernel::math;
use crate::scene::document::key_path;
use crate::scene::document::write_back::{replace_keeping_comments, spelling_in};
use crate::scene::settings::{Projection, Settings};
use crate::scene::{Animation, Problem, Report, View};

/// The seconds between the last camera keyframe and one that is appended after it.
const APPEND_GAP_SECONDS: f64 = 4.0;
/// A view within this many frames of the last keyframe counts as being at the end. The animation's last frame is one
/// frame before that keyframe.
const NEAR_END_FRAMES: f64 = 1.5;
/// The keys that frame the view of a distant camera (one at infinity, whose `field` is its view's width), in place of
/// [`FRAMING_KEYS`]. A new keyframe has all framing keys.
const DISTANT_FRAMING_KEYS: [&str; 4] =
    ["camera.theta", "camera.phi", "camera.roll", "camera.field"];
/// The keys that a new keyframe has only if the view has changed them.
const KEYS_IF_CHANGED: [&str; 2] = ["black_hole.spin", "film.compensation"];

impl Animation {
    /// Adds `view` as a keyframe. Returns the new animation, its scene's text, and the keyframe's time in seconds.
    ///
    /// The keyframe goes at the view's own frame. But if the view is at or after the last camera keyframe, and nothing
    /// fixes the duration, it is appended four seconds after that keyframe. The new text is treated as the content of
    /// `file`, which is not written.
    pub fn with_keyframe(
        &self,
        view: &View,
        file: Option<PathBuf>,
    ) -> Result<(Self, String, f64), Report> {
        let (seconds, files, view) = (view.seconds, &*view.files, &view.draft);
        let refuse = |problem: Problem| self.draft.error(&problem);
        if self.camera_move.is_some() {
            return Err(refuse(Problem::new(
                "move.file",
                "`move.file` moves this camera, so a keyframe cannot",
            )));
        }
        let camera_keys =
            self.animated_keys.iter().filter(|animated| animated.key.starts_with("camera."));
        let last_time = camera_keys
            .flat_map(|animated| &animated.sources)
            .map(|(time, _)| *time)
            .fold(0.0, f64::max);
        let can_extend = self.timing.duration.is_none() && self.fall.is_none() && !self.loops();
        let is_at_end = last_time == 0.0 || seconds > last_time - NEAR_END_FRAMES / self.fps();
        let time = if can_extend && is_at_end {
            last_time + APPEND_GAP_SECONDS
        } else {
            rounded((seconds * self.fps()).round() / self.fps())
        };

        let mut document: DocumentMut =
            self.draft.text().parse().map_err(|error| refuse(Problem::new("", error)))?;
        let [view_value, base_value, animated_value] =
            [view.settings().map_err(refuse)?, self.base_settings.clone(), self.settings_at(time)]
                .map(number_lookup);
        let framing = if self.base_settings.camera.projection == Projection::Distant {
            &DISTANT_FRAMING_KEYS[..]
        } else {
            &FRAMING_KEYS
        };
        // From the time `release` on, the camera is in free fall, and keyframes cannot set the `CONTROLLED_KEYS`.
        let is_falling = self.fall.as_ref().is_some_and(|fall| time >= fall.release);
        let (mut pinned, mut values) = (Vec::new(), Vec::new());
        for &key in framing
            .iter()
            .chain(&KEYS_IF_CHANGED)
            .filter(|key| !(is_falling && CameraTrajectory::CONTROLLED_KEYS.contains(key)))
        {
            // A view's azimuth wraps at 360°, so add the whole turns that the animation has made by this time.
            let turns = if key == "camera.phi" {
                ((animated_value(key) - view_value(key)) / 360.0).round()
            } else {
                0.0
            };
            let number = rounded(view_value(key) + 360.0 * turns);
            if number != rounded(animated_value(key)) || framing.contains(&key) {
                values.push((key, number));
                // A key that the scene does not give starts from its default only while it has a single keyframe. Pin
                // that default in a keyframe at time 0, so that a second keyframe cannot change how the animation
                // begins.
                // A first source whose path is the key itself is a starting value that no keyframe gives.
                let starts_from_default = self.draft.get(key).is_none()
                    && self.animated_key(key).is_none_or(|animated| animated.sources[0].1 == key);
                pinned.extend(
                    (starts_from_default && time > 0.0).then(|| (key, rounded(base_value(key)))),
                );
            }
        }
        for (time, values) in
            [(0.0, pinned), (time, values)].into_iter().filter(|(_, values)| !values.is_empty())
        {
            upsert_keyframe(&mut document, time, self.fps(), &values);
        }
        let text = document.to_string();
        Ok((Self::from_files(&self.draft.with_text(&text, file)?, files)?, text, time))
    }
}

/// Returns a function from a dotted key to its number in `settings`, defaults included. A key with no number gives 0.
fn number_lookup(settings: Settings) -> impl Fn(&str) -> f64 {
    let table = toml::Table::try_from(settings.with_defaults()).unwrap_or_default();
    move |key| key_path::get(&table, key).and_then(toml::Value::as_float).unwrap_or_default()
}

/// Rounds to seven significant digits. A number that differs from 0 only by rounding error becomes 0.
fn rounded(number: f64) -> f64 {
    if number.abs() < 1e-12 { 0.0 } else { math::round_to_digits(number, 7) }
}

/// Writes `values` into the keyframe that is within half a frame of `time`, and first adds one if there is none.
/// Names are matched as the document spells them, in any letter case.
fn upsert_keyframe(document: &mut DocumentMut, time: f64, fps: f64, values: &[(&str, f64)]) {
    let is_at_time = |keyframe: &dyn TableLike| {
        let written = keyframe
            .get(&spelling_in(keyframe, "time"))
            .and_then(|item| item.as_float().or(item.as_integer().map(|integer| integer as f64)));
        written.is_some_and(|written| (written - time).abs() * fps < 0.5)
    };
    let name = spelling_in(document.as_table(), key_path::KEYFRAME);
    let list = document.entry(&name).or_insert(ArrayOfTables::new().into());
    let find_index = |list: &Item| {
        (0..).map_while(|index: usize| list.get(index)?.as_table_like()).position(is_at_time)
    };
    // The scene may write its keyframes as `[[keyframe]]` tables or as an inline array.
    let new_keyframe = InlineTable::from_iter([("time", time)]);
    match (find_index(list), &mut *list) {
        (None, Item::ArrayOfTables(tables)) => tables.push(new_keyframe.into_table()),
        (None, Item::Value(toml_edit::Value::Array(items))) => items.push(new_keyframe),
        _ => {}
    }
    let Some(keyframe) =
        find_index(list).and_then(|index| list.get_mut(index)?.as_table_like_mut())
    else {
        return;
    };
    for &(key, number) in values {
        let Some((table, name)) = key.split_once('.') else { continue };
        // A new table is written with dotted keys, as `camera.r = 12`.
        let mut dotted = InlineTable::new();
        dotted.set_dotted(true);
        let table = keyframe.entry(&spelling_in(keyframe, table)).or_insert(value(dotted));
        let Some(table) = table.as_table_like_mut() else { continue };
        if let Some(old) =
            table.entry(&spelling_in(table, name)).or_insert(value(number)).as_value_mut()
        {
            replace_keeping_comments(old, number.into());
        }
    }
}
