//! Reads a scene's `[[keyframe]]` tables into an [`AnimatedKey`] for each key that they set, with a spline ([`Track`])
//! for each of its components.
//!
//! A *key* is one of the scene's settings, named by a dotted path such as `camera.r`. Times are in seconds of playback,
//! and each `scene` parameter is the scene's TOML, with names and types in canonical form. *Baked* keyframes are those
//! that a program has written, as a rule one for each frame. A `Knot` is a spline's value at one keyframe, with its
//! `Ease` (the rule for its slopes). Messages call an animation a film.

use toml::{Table, Value};

use super::track::{Knot, Track};
use crate::scene::Problem;
use crate::scene::document::key_path::{self, OBJECT};
use crate::scene::keys::Key;
use crate::scene::settings::{Animatable, Ease, Settings, velocity_table};

/// The numeric keys that cannot change during an animation. An entry that ends in a dot stands for a whole table.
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

/// The endings of the keys that are angles, whose meaning repeats every 360°.
const ANGLE_SUFFIXES: [&str; 4] = [".phi", ".yaw", ".pitch", ".roll"];

/// Keyframes at most this many seconds apart are taken to be baked, so their angles may wrap around at ±180° or 360°.
/// No person means a camera to make half a turn so fast.
const BAKED_GAP_SECONDS: f64 = 0.25;
/// Keyframes at most this many frames apart (one, and some rounding) are also taken to be baked, at any frame rate.
const BAKED_GAP_FRAMES: f64 = 1.5;

/// A scene key that has keyframes.
#[derive(Clone, Debug)]
pub struct AnimatedKey {
    /// The key's dotted path, such as `camera.r`.
    pub key: String,
    /// For each of its values, in order: the time, and the dotted path at which it is written, such as
    /// `keyframe.2.camera.r`. A starting value that no keyframe gives has `key` itself as its path.
    pub sources: Vec<(f64, String)>,
    /// A track for each component: one for a number, and three for a velocity.
    pub tracks: Vec<Track>,
}

impl AnimatedKey {
    /// The dotted path of the earliest keyframe value of this key.
    pub fn first_keyframe_path(&self) -> &str {
        let mut paths = self.sources.iter().map(|(_, path)| path);
        paths.find(|path| **path != self.key).unwrap_or(&self.key)
    }

    fn components_at(&self, seconds: f64) -> Vec<f64> {
        self.tracks.iter().map(|track| track.at(seconds)).collect()
    }

    /// Sets the key in `settings` to its value at a time.
    pub fn apply(&self, seconds: f64, settings: &mut Settings) {
        settings.set(&self.key, &self.components_at(seconds));
    }

    /// The key's value at a time, as a scene file would have it.
    pub fn toml_value_at(&self, seconds: f64) -> Value {
        let numbers = self.components_at(seconds);
        match numbers[..] {
            // A key that is declared `whole` takes only integers.
            [number] if Key::at(&self.key).is_some_and(|key| key.whole) => number.round().into(),
            [number] => number.into(),
            _ => velocity_table(numbers),
        }
    }
}

/// The value that one keyframe gives one key.
struct KeyframeValue {
    /// The dotted path at which the value is written, for messages.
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

/// Whether the keyframes are baked one to a frame: they begin at time 0, there are enough for every frame, and the last
/// two are a frame apart.
pub fn are_baked(scene: &Table, fps: f64) -> bool {
    let times = || keyframes(scene).filter_map(time_of);
    let Some(end) = last_time(scene) else { return false };
    // Times are written rounded, so allow a quarter of a frame.
    let is_frame_before_end = |time: f64| ((end - time) * fps - 1.0).abs() < 0.25;
    times().any(|time| time == 0.0)
        && times().count() as f64 > (end * fps).round()
        && times().filter(|&time| time < end).reduce(f64::max).is_some_and(is_frame_before_end)
}

/// The components of a number (one) or of `{ velocity = [..] }` (three). `None` for any value that cannot be animated.
pub fn components(value: &Value) -> Option<Vec<f64>> {
    match value {
        Value::Float(number) => Some(vec![*number]),
        Value::Integer(number) => Some(vec![*number as f64]),
        _ => value.get("velocity")?.as_array()?.iter().map(Value::as_float).collect(),
    }
}

/// Builds the tracks of every key that has keyframes. `settings` are `scene` deserialized, and give the defaults.
/// `period` is the duration in seconds, if the animation loops.
pub fn animated_keys(
    scene: &Table,
    settings: &Settings,
    fps: f64,
    period: Option<f64>,
) -> Result<Vec<AnimatedKey>, Problem> {
    let mut keys: Vec<(String, Vec<KeyframeValue>)> = Vec::new();
    for (index, keyframe) in keyframes(scene).enumerate() {
        let keyframe_path = format!("keyframe.{}", index + 1);
        let time = time_of(keyframe)
            .ok_or_else(|| Problem::new(&keyframe_path, "a keyframe needs a `time`, in seconds"))?;
        let ease = keyframe
            .get("ease")
            .and_then(|ease| ease.clone().try_into().ok())
            .unwrap_or(Ease::Smooth);
        for (table, table_path, members) in tables_in_keyframe(keyframe, &keyframe_path, scene)? {
            for (name, value) in members {
                let (key, path) = (format!("{table}.{name}"), format!("{table_path}.{name}"));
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
    let animate = |(key, entries): (String, Vec<KeyframeValue>)| {
        // A key starts from the value that the scene gives it. With only one keyframe it may also start from its
        // default, since there would otherwise be no motion.
        let source = if entries.len() == 1 { &defaults } else { scene };
        let start = key_path::get(source, &key).and_then(components);
        animate_key(key, start, entries, fps, period)
    };
    keys.into_iter().map(animate).collect()
}

/// The tables within the keyframe at `path`. For each it gives the path of the scene's table that it changes, such as
/// `object.2`; the path at which it is written, such as `keyframe.1.object.miller` for the object (a planet or a star)
/// that is named "miller"; and its keys.
fn tables_in_keyframe<'a>(
    keyframe: &'a Table,
    path: &str,
    scene: &Table,
) -> Result<Vec<(String, String, &'a Table)>, Problem> {
    let members =
        |table: &'a Table| table.iter().filter_map(|(name, value)| Some((name, value.as_table()?)));
    let mut tables = Vec::new();
    for (name, table) in members(keyframe) {
        if name != OBJECT {
            tables.push((name.clone(), format!("{path}.{name}"), table));
            continue;
        }
        for (id, table) in members(table) {
            let path = format!("{path}.{name}.{id}");
            tables.push((
                format!("{name}.{}", key_path::object_number(scene, id, &path)?),
                path,
                table,
            ));
        }
    }
    Ok(tables)
}

fn not_animatable(key: &str, path: &str) -> Problem {
    Problem::new(path, format!("`{key}` cannot change like this during a film"))
        .help("a keyframe sets numbers, but not the picture's size, nor those of [animation] other than `rate`")
}

/// Builds the tracks through a key's keyframe values. If none of them is at time 0, any `start` value is put there.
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
    let track = |component: usize| {
        let mut knots: Vec<_> = entries
            .iter()
            .map(|entry| Knot {
                time: entry.time,
                value: entry.components[component],
                ease: entry.ease,
            })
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

/// Adds multiples of 360° to an angle's knots, so that it takes the short way between baked keyframes.
fn unwrap_angles(knots: &mut [Knot], fps: f64) {
    let mut turns = 0.0;
    for index in 1..knots.len() {
        let (previous, next) = (knots[index - 1], &mut knots[index]);
        let (gap, step) = (next.time - previous.time, next.value + 360.0 * turns - previous.value);
        // Whole turns within one long frame are deliberate: that is how star trails are made.
        let is_star_trail = gap > BAKED_GAP_SECONDS && step % 360.0 == 0.0;
        if gap <= BAKED_GAP_SECONDS.max(BAKED_GAP_FRAMES / fps)
            && step.abs() > 180.0
            && !is_star_trail
        {
            turns -= (step / 360.0).round();
        }
        next.value += 360.0 * turns;
    }
}

/// Makes the last knot repeat the first, one `period` later, by adding such a knot if there is room. An angle may have
/// made whole turns by then. The error is the predicate of a sentence whose subject is the key.
fn close_loop(knots: &mut Vec<Knot>, period: f64, is_angle: bool) -> Result<(), &'static str> {
    let first = knots[0];
    let last = knots[knots.len() - 1];
    let turns = if is_angle { ((last.value - first.value) / 360.0).round() } else { 0.0 };
    let closing = Knot { time: first.time + period, value: first.value + 360.0 * turns, ..first };
    if last.time > period * (1.0 + 1e-9) {
        Err("has a keyframe after the end")
    } else if last.time < closing.time * (1.0 - 1e-9) {
        knots.push(closing);
        Ok(())
    } else if (last.value - closing.value).abs() > 1e-9 * closing.value.abs().max(1.0) {
        Err("does not end where it starts")
    } else {
        Ok(())
    }
}
