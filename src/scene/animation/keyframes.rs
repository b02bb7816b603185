//! From `[[keyframe]]` tables to a track for each key that they set.

use toml::{Table, Value};

use super::track::{Knot, Track};
use crate::scene::Problem;
use crate::scene::document::key_path::{self, OBJECT};
use crate::scene::keys::Key;
use crate::scene::settings::{Ease, Numbers, Settings, velocity_table};

/// The keys that make a film what it is, and so cannot change within it. One that ends in a dot is a whole table.
const FIXED_KEYS: [&str; 9] = [
    "render.width",
    "render.height",
    "film.bit_depth",
    "camera.release",
    "animation.fps",
    "animation.duration",
    "animation.shutter",
    "move.",
    "output.",
];

/// The keys that mean the same after a whole turn.
const ANGLE_SUFFIXES: [&str; 4] = [".phi", ".yaw", ".pitch", ".roll"];

/// Keyframes that are no more than this many seconds apart are taken to be baked: written by a program, whose angles
/// may wrap around at ±180° or 360°. No person means a camera to make half a turn so fast.
const BAKED_GAP_SECONDS: f64 = 0.25;
/// So are those within this many frames, which is one and some rounding, however low the frame rate is.
const BAKED_GAP_FRAMES: f64 = 1.5;

/// A key, and a track for each of its numbers: one, or three for a velocity.
#[derive(Clone, Debug)]
pub struct AnimatedKey {
    pub key: String,
    /// The time of each value that it is given, in order, and where that is written.
    pub sources: Vec<(f64, String)>,
    pub tracks: Vec<Track>,
}

impl AnimatedKey {
    /// Where a keyframe first sets it.
    pub fn first_keyframe_path(&self) -> &str {
        let mut places = self.sources.iter().map(|(_, place)| place);
        places.find(|place| **place != self.key).unwrap_or(&self.key)
    }

    fn components_at(&self, seconds: f64) -> Vec<f64> {
        self.tracks.iter().map(|track| track.at(seconds)).collect()
    }

    /// Gives the key its value at a moment.
    pub fn apply(&self, seconds: f64, settings: &mut Settings) {
        settings.set(&self.key, &self.components_at(seconds));
    }

    /// That value as it would be written.
    pub fn toml_value_at(&self, seconds: f64) -> Value {
        let numbers = self.components_at(seconds);
        match numbers[..] {
            [number] if Key::at(&self.key).is_some_and(|key| key.whole) => number.round().into(),
            [number] => number.into(),
            _ => velocity_table(numbers),
        }
    }
}

/// The value that one keyframe gives one key.
struct KeyframeValue {
    /// The dotted path at which it is written, for messages.
    path: String,
    time: f64,
    ease: Ease,
    components: Vec<f64>,
}

fn keyframes(scene: &Table) -> impl Iterator<Item = &Table> {
    key_path::keyframes(scene).iter().filter_map(Value::as_table)
}

fn time_of(keyframe: &Table) -> Option<f64> {
    keyframe.get("time")?.as_float()
}

/// The time of the last keyframe, if that is after the start.
pub fn last_time(scene: &Table) -> Option<f64> {
    keyframes(scene).filter_map(time_of).filter(|&time| time > 0.0).reduce(f64::max)
}

/// Whether the keyframes begin at the start, and come one to a frame.
pub fn are_baked(scene: &Table, fps: f64) -> bool {
    let times = || keyframes(scene).filter_map(time_of);
    let Some(end) = last_time(scene) else { return false };
    // Times are written rounded.
    let is_frame_before_end = |time: f64| ((end - time) * fps - 1.0).abs() < 0.25;
    times().any(|time| time == 0.0)
        && times().count() as f64 > (end * fps).round()
        && times().filter(|&time| time < end).reduce(f64::max).is_some_and(is_frame_before_end)
}

fn components(value: &Value) -> Option<Vec<f64>> {
    match value {
        Value::Float(number) => Some(vec![*number]),
        Value::Integer(number) => Some(vec![*number as f64]),
        _ => value.get("velocity")?.as_array()?.iter().map(Value::as_float).collect(),
    }
}

/// The tracks of a tidy scene with these settings. A film that loops does so after `period` seconds.
pub fn animated_keys(
    scene: &Table,
    settings: &Settings,
    fps: f64,
    period: Option<f64>,
) -> Result<Vec<AnimatedKey>, Problem> {
    let mut keys: Vec<(String, Vec<KeyframeValue>)> = Vec::new();
    for (index, keyframe) in keyframes(scene).enumerate() {
        let place = format!("keyframe.{}", index + 1);
        let time = time_of(keyframe)
            .ok_or_else(|| Problem::new(&place, "a keyframe needs a `time`, in seconds"))?;
        let ease = keyframe
            .get("ease")
            .and_then(|ease| ease.clone().try_into().ok())
            .unwrap_or(Ease::Smooth);
        for (table, place, members) in tables_in_keyframe(keyframe, &place, scene)? {
            for (name, value) in members {
                let (key, path) = (format!("{table}.{name}"), format!("{place}.{name}"));
                let is_fixed = FIXED_KEYS.iter().any(|fixed| key.starts_with(fixed));
                let components = components(value)
                    .filter(|_| !is_fixed)
                    .ok_or_else(|| not_animatable(&key, &path))?;
                let entry = KeyframeValue { path, time, ease, components };
                match keys.iter_mut().find(|(known, _)| *known == key) {
                    Some((_, entries)) => entries.push(entry),
                    None => keys.push((key, vec![entry])),
                }
            }
        }
    }
    let defaults = Table::try_from(settings.with_defaults()).unwrap_or_default();
    let track = |(key, entries): (String, Vec<KeyframeValue>)| {
        // With only one keyframe, there would be no motion unless it started from the default.
        let source = if entries.len() == 1 { &defaults } else { scene };
        let start = key_path::get(source, &key).and_then(components);
        animate_key(key, start, entries, fps, period)
    };
    keys.into_iter().map(track).collect()
}

/// The tables within the keyframe at a `place`. For each it gives the path of the scene's table that it changes, such as
/// `object.2`; the path at which it is written, such as `keyframe.1.object.miller`; and its keys.
fn tables_in_keyframe<'a>(
    keyframe: &'a Table,
    place: &str,
    scene: &Table,
) -> Result<Vec<(String, String, &'a Table)>, Problem> {
    let members =
        |table: &'a Table| table.iter().filter_map(|(name, value)| Some((name, value.as_table()?)));
    let mut tables = Vec::new();
    for (name, table) in members(keyframe) {
        if name != OBJECT {
            tables.push((name.clone(), format!("{place}.{name}"), table));
            continue;
        }
        for (called, table) in members(table) {
            let place = format!("{place}.{name}.{called}");
            tables.push((
                format!("{name}.{}", key_path::object_number(scene, called, &place)?),
                place,
                table,
            ));
        }
    }
    Ok(tables)
}

fn not_animatable(key: &str, place: &str) -> Problem {
    Problem::new(place, format!("`{key}` cannot change like this during a film"))
        .help("a keyframe sets numbers, but not the picture's size, nor those of [animation] other than `rate`")
}

/// The tracks through a key's entries, from the value that it has at the `start` if it has one.
fn animate_key(
    key: String,
    start: Option<Vec<f64>>,
    mut entries: Vec<KeyframeValue>,
    fps: f64,
    period: Option<f64>,
) -> Result<AnimatedKey, Problem> {
    entries.sort_by(|a, b| a.time.total_cmp(&b.time));
    if let Some(pair) = entries.windows(2).find(|pair| pair[0].time == pair[1].time) {
        return Err(Problem::new(
            &pair[1].path,
            format!("two keyframes set `{key}` at {} s", pair[1].time),
        ));
    }

    match start {
        _ if entries[0].time == 0.0 => {}
        Some(components) => {
            entries.insert(
                0,
                KeyframeValue { path: key.clone(), time: 0.0, ease: Ease::Smooth, components },
            );
        }
        None if entries.len() == 1 => {
            return Err(Problem::new(
                &entries[0].path,
                format!("`{key}` has no number to start from"),
            )
            .help("give it one in its own table, or in a keyframe at time 0"));
        }
        None => {}
    }
    let is_angle = ANGLE_SUFFIXES.iter().any(|name| key.ends_with(name));
    let track = |part: usize| {
        let mut knots: Vec<_> = entries
            .iter()
            .map(|entry| Knot { time: entry.time, value: entry.components[part], ease: entry.ease })
            .collect();
        if is_angle {
            unwrap_angles(&mut knots, fps);
        }
        if let Some(period) = period {
            let last = &entries[entries.len() - 1].path;
            let advice = "a key goes back to its first value by itself, \
                if its last keyframe is before the end";
            close_loop(&mut knots, period, is_angle).map_err(|fault| {
                Problem::new(last, format!("`{key}` {fault}, so the film cannot loop")).help(advice)
            })?;
        }
        Ok(Track::new(knots, period.is_some()))
    };
    let tracks = (0..entries[0].components.len()).map(track).collect::<Result<_, _>>()?;
    let sources = entries.into_iter().map(|entry| (entry.time, entry.path)).collect();
    Ok(AnimatedKey { key, sources, tracks })
}

/// Adds whole turns to an angle's knots, so that it goes the short way between those that were baked.
fn unwrap_angles(knots: &mut [Knot], fps: f64) {
    let mut turns = 0.0;
    for index in 1..knots.len() {
        let (last, next) = (knots[index - 1], &mut knots[index]);
        let (gap, step) = (next.time - last.time, next.value + 360.0 * turns - last.value);
        // One whole turn in one long frame is how star trails are made.
        let is_trail = gap > BAKED_GAP_SECONDS && step % 360.0 == 0.0;
        if gap <= BAKED_GAP_SECONDS.max(BAKED_GAP_FRAMES / fps) && step.abs() > 180.0 && !is_trail {
            turns -= (step / 360.0).round();
        }
        next.value += 360.0 * turns;
    }
}

/// Closes a loop: sees that the last knot repeats the first, a period later, and adds such a knot if there is room.
/// An angle may have made whole turns by then. The error ends a sentence about the key.
fn close_loop(knots: &mut Vec<Knot>, period: f64, is_angle: bool) -> Result<(), &'static str> {
    let first = knots[0];
    let last = knots[knots.len() - 1];
    let turns = if is_angle { ((last.value - first.value) / 360.0).round() } else { 0.0 };
    let again = Knot { time: first.time + period, value: first.value + 360.0 * turns, ..first };
    if last.time > period * (1.0 + 1e-9) {
        Err("has a keyframe after the end")
    } else if last.time < again.time * (1.0 - 1e-9) {
        knots.push(again);
        Ok(())
    } else if (last.value - again.value).abs() > 1e-9 * again.value.abs().max(1.0) {
        Err("does not end where it starts")
    } else {
        Ok(())
    }
}
