//! Adding a keyframe to a scene's text, and leaving all else in it as it was written.

use std::path::PathBuf;

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, TableLike, value};

use super::evaluate::FRAMING_KEYS;
use super::trajectory::CameraTrajectory;
use crate::kernel::math;
use crate::scene::document::key_path;
use crate::scene::document::write_back::{replace_keeping_comments, spelling_in};
use crate::scene::settings::{Projection, Settings};
use crate::scene::{Animation, Problem, Report, View};

/// A keyframe that is added at the end of a film comes this many seconds after the last.
const APPEND_GAP_SECONDS: f64 = 4.0;
/// A view that is within this many frames of the last keyframe counts as being at the film's end. The last frame is
/// one before it.
const NEAR_END_FRAMES: f64 = 1.5;
/// The keys that frame a distant view, in place of [`FRAMING_KEYS`]. A new keyframe has all that frame its view.
const DISTANT_FRAMING_KEYS: [&str; 4] =
    ["camera.theta", "camera.phi", "camera.roll", "camera.field"];
/// The keys that it has only if the view has changed them.
const KEYS_IF_CHANGED: [&str; 2] = ["black_hole.spin", "film.compensation"];

impl Animation {
    /// The film with a `view` as a keyframe, its text, and the second of that keyframe.
    ///
    /// That is the view's own frame. But at the camera's last keyframe or after it, in a film whose length is not given,
    /// it is four seconds after that one. The new text is taken to be in this `file`.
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
        let of_camera = self.animated_keys.iter().filter(|keyed| keyed.key.starts_with("camera."));
        let last =
            of_camera.flat_map(|keyed| &keyed.sources).map(|(time, _)| *time).fold(0.0, f64::max);
        let grows = self.timing.duration.is_none() && self.fall.is_none() && !self.loops();
        let is_at_end = last == 0.0 || seconds > last - NEAR_END_FRAMES / self.fps();
        let time = if grows && is_at_end {
            last + APPEND_GAP_SECONDS
        } else {
            rounded((seconds * self.fps()).round() / self.fps())
        };

        let mut document: DocumentMut =
            self.draft.text().parse().map_err(|error| refuse(Problem::new("", error)))?;
        let [wanted, start, then] =
            [view.settings().map_err(refuse)?, self.base_settings.clone(), self.settings_at(time)]
                .map(number_lookup);
        let framing = if self.base_settings.camera.projection == Projection::Distant {
            &DISTANT_FRAMING_KEYS[..]
        } else {
            &FRAMING_KEYS
        };
        let is_falling = self.fall.as_ref().is_some_and(|fall| time >= fall.release);
        let (mut pinned, mut values) = (Vec::new(), Vec::new());
        for &key in framing
            .iter()
            .chain(&KEYS_IF_CHANGED)
            .filter(|key| !(is_falling && CameraTrajectory::CONTROLLED_KEYS.contains(key)))
        {
            // A view's azimuth wraps at 360°, so it takes the whole turns that the film has made by then.
            let turns =
                if key == "camera.phi" { ((then(key) - wanted(key)) / 360.0).round() } else { 0.0 };
            let number = rounded(wanted(key) + 360.0 * turns);
            if number != rounded(then(key)) || framing.contains(&key) {
                values.push((key, number));
                // A key starts from its default only while it has a single keyframe. So that a second one
                // cannot change how the film begins, that default is pinned in a keyframe at time 0.
                let is_new = self.draft.get(key).is_none()
                    && self.animated_keys(key).is_none_or(|keyed| keyed.sources[0].1 == key);
                pinned.extend((is_new && time > 0.0).then(|| (key, rounded(start(key)))));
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

/// The number at each key of some settings.
fn number_lookup(settings: Settings) -> impl Fn(&str) -> f64 {
    let table = toml::Table::try_from(settings.with_defaults()).unwrap_or_default();
    move |key| key_path::get(&table, key).and_then(toml::Value::as_float).unwrap_or_default()
}

/// Seven significant digits. What is 0 but for a rounding error is written as 0.
fn rounded(number: f64) -> f64 {
    if number.abs() < 1e-12 { 0.0 } else { math::round_to_digits(number, 7) }
}

/// Sets some keys in the keyframe of a frame, which is added if there is none.
fn upsert_keyframe(document: &mut DocumentMut, time: f64, fps: f64, values: &[(&str, f64)]) {
    let is_then = |keyframe: &dyn TableLike| {
        let written = keyframe
            .get(&spelling_in(keyframe, "time"))
            .and_then(|at| at.as_float().or(at.as_integer().map(|at| at as f64)));
        written.is_some_and(|written| (written - time).abs() * fps < 0.5)
    };
    let name = spelling_in(document.as_table(), key_path::KEYFRAME);
    let list = document.entry(&name).or_insert(ArrayOfTables::new().into());
    let keyframe = |list: &Item| {
        (0..).map_while(|index: usize| list.get(index)?.as_table_like()).position(is_then)
    };
    let timed = InlineTable::from_iter([("time", time)]);
    match (keyframe(list), &mut *list) {
        (None, Item::ArrayOfTables(tables)) => tables.push(timed.into_table()),
        (None, Item::Value(toml_edit::Value::Array(items))) => items.push(timed),
        _ => {}
    }
    let Some(keyframe) = keyframe(list).and_then(|index| list.get_mut(index)?.as_table_like_mut())
    else {
        return;
    };
    for (table, name, number) in values
        .iter()
        .filter_map(|(key, number)| key.split_once('.').map(|(table, name)| (table, name, *number)))
    {
        let mut dotted = InlineTable::new();
        dotted.set_dotted(true);
        if let Some(table) = keyframe
            .entry(&spelling_in(keyframe, table))
            .or_insert(value(dotted))
            .as_table_like_mut()
        {
            let old = table.entry(&spelling_in(table, name)).or_insert(value(number));
            old.as_value_mut()
                .into_iter()
                .for_each(|old| replace_keeping_comments(old, number.into()));
        }
    }
}
