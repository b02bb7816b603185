//! Adding a keyframe to a scene's text, and leaving all else in it as it was written.

use std::path::PathBuf;

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, TableLike, value};

use super::flight::Flight;
use super::moment::FRAMING;
use super::rewriting::{replace, spelled};
use super::settings::{Projection, Settings};
use super::{Animation, Problem, Report, View, paths};
use crate::lanes::math;

/// A keyframe that is added at the end of a film comes this many seconds after the last.
const GAP: f64 = 4.0;
/// A view that is within this many frames of the last keyframe counts as being at the film's end. The last frame is
/// one before it.
const NEAR_END: f64 = 1.5;
/// The keys that frame a distant view, in place of [`FRAMING`]. A new keyframe has all that frame its view.
const DISTANT_FRAMING: [&str; 4] = ["camera.theta", "camera.phi", "camera.roll", "camera.field"];
/// The keys that it has only if the view has changed them.
const OTHERS: [&str; 2] = ["black_hole.spin", "film.compensation"];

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
        let refuse = |problem: Problem| self.written.error(&problem);
        if self.camera_move.is_some() {
            return Err(refuse(Problem::new(
                "move.file",
                "`move.file` moves this camera, so a keyframe cannot",
            )));
        }
        let of_camera = self.keyed.iter().filter(|keyed| keyed.key.starts_with("camera."));
        let last =
            of_camera.flat_map(|keyed| &keyed.places).map(|(time, _)| *time).fold(0.0, f64::max);
        let grows = self.settings.duration.is_none() && self.fall.is_none() && !self.loops();
        let is_at_end = last == 0.0 || seconds > last - NEAR_END / self.fps();
        let time = if grows && is_at_end {
            last + GAP
        } else {
            rounded((seconds * self.fps()).round() / self.fps())
        };

        let mut document: DocumentMut =
            self.written.text().parse().map_err(|error| refuse(Problem::new("", error)))?;
        let [wanted, start, then] =
            [view.settings().map_err(refuse)?, self.start.clone(), self.settings_at(time)]
                .map(numbers);
        let framing = if self.start.camera.projection == Projection::Distant {
            &DISTANT_FRAMING[..]
        } else {
            &FRAMING
        };
        let is_falling = self.fall.as_ref().is_some_and(|fall| time >= fall.release);
        let (mut pinned, mut values) = (Vec::new(), Vec::new());
        for &key in
            framing.iter().chain(&OTHERS).filter(|key| !(is_falling && Flight::KEYS.contains(key)))
        {
            // A view's azimuth wraps at 360°, so it takes the whole turns that the film has made by then.
            let turns =
                if key == "camera.phi" { ((then(key) - wanted(key)) / 360.0).round() } else { 0.0 };
            let number = rounded(wanted(key) + 360.0 * turns);
            if number != rounded(then(key)) || framing.contains(&key) {
                values.push((key, number));
                // A key starts from its default only while it has a single keyframe. So that a second one
                // cannot change how the film begins, that default is pinned in a keyframe at time 0.
                let is_new = self.written.get(key).is_none()
                    && self.keyed(key).is_none_or(|keyed| keyed.places[0].1 == key);
                pinned.extend((is_new && time > 0.0).then(|| (key, rounded(start(key)))));
            }
        }
        for (time, values) in
            [(0.0, pinned), (time, values)].into_iter().filter(|(_, values)| !values.is_empty())
        {
            put(&mut document, time, self.fps(), &values);
        }
        let text = document.to_string();
        Ok((Self::from_files(&self.written.rewritten(&text, file)?, files)?, text, time))
    }
}

/// The number at each key of some settings.
fn numbers(settings: Settings) -> impl Fn(&str) -> f64 {
    let table = toml::Table::try_from(settings.filled()).unwrap_or_default();
    move |key| paths::get(&table, key).and_then(toml::Value::as_float).unwrap_or_default()
}

/// Seven significant digits. What is 0 but for a rounding error is written as 0.
fn rounded(number: f64) -> f64 {
    if number.abs() < 1e-12 { 0.0 } else { math::rounded(number, 7) }
}

/// Sets some keys in the keyframe of a frame, which is added if there is none.
fn put(document: &mut DocumentMut, time: f64, fps: f64, values: &[(&str, f64)]) {
    let is_then = |keyframe: &dyn TableLike| {
        let written = keyframe
            .get(&spelled(keyframe, "time"))
            .and_then(|at| at.as_float().or(at.as_integer().map(|at| at as f64)));
        written.is_some_and(|written| (written - time).abs() * fps < 0.5)
    };
    let name = spelled(document.as_table(), paths::KEYFRAME);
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
        if let Some(table) =
            keyframe.entry(&spelled(keyframe, table)).or_insert(value(dotted)).as_table_like_mut()
        {
            let old = table.entry(&spelled(table, name)).or_insert(value(number));
            old.as_value_mut().into_iter().for_each(|old| replace(old, number.into()));
        }
    }
}
