//! From `[[keyframe]]` tables to a track for each key that they set.

use toml::{Table, Value};

use super::Problem;
use super::keys::Key;
use super::settings::{Ease, velocity_table};
use super::track::{Knot, Track};

/// The keys that make a film what it is, and so cannot change within it.
const FIXED: [&str; 4] = ["render.width", "render.height", "film.bit_depth", "animation."];

/// The keys that mean the same after a whole turn.
const ANGLES: [&str; 4] = ["phi", "yaw", "pitch", "roll"];

/// A key, and a track for each of its numbers: one, or three for a velocity.
#[derive(Clone, Debug)]
pub struct Keyed {
    pub key: String,
    /// Where it first appears, for messages.
    pub place: String,
    pub tracks: Vec<Track>,
}

impl Keyed {
    /// The key's value at a moment.
    pub fn at(&self, seconds: f64) -> Value {
        let numbers: Vec<_> = self.tracks.iter().map(|track| track.at(seconds)).collect();
        match numbers[..] {
            [number] if Key::at(&self.key).is_some_and(|key| key.whole) => number.round().into(),
            [number] => number.into(),
            _ => velocity_table(numbers),
        }
    }
}

struct Entry {
    place: String,
    time: f64,
    ease: Ease,
    numbers: Vec<f64>,
}

fn keyframes(scene: &Table) -> impl Iterator<Item = &Table> {
    scene
        .get("keyframe")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_table)
}

fn time_of(keyframe: &Table) -> Option<f64> {
    keyframe.get("time")?.as_float()
}

/// The time of the last keyframe, if that is after the start.
pub fn end(scene: &Table) -> Option<f64> {
    keyframes(scene).filter_map(time_of).filter(|&time| time > 0.0).reduce(f64::max)
}

fn numbers(value: &Value) -> Option<Vec<f64>> {
    match value {
        Value::Float(number) => Some(vec![*number]),
        Value::Integer(number) => Some(vec![*number as f64]),
        _ => value.get("velocity")?.as_array()?.iter().map(Value::as_float).collect(),
    }
}

/// The tracks of a tidy scene. A film that loops does so after `period` seconds.
pub fn tracks(scene: &Table, period: Option<f64>) -> Result<Vec<Keyed>, Problem> {
    let mut keys: Vec<(String, Vec<Entry>)> = Vec::new();
    for (index, keyframe) in keyframes(scene).enumerate() {
        let place = format!("keyframe.{index}");
        let time = time_of(keyframe)
            .ok_or_else(|| Problem::new(&place, "a keyframe needs a `time`, in seconds"))?;
        let ease = keyframe
            .get("ease")
            .and_then(|ease| ease.clone().try_into().ok())
            .unwrap_or(Ease::Smooth);
        for (table, members) in keyframe {
            for (name, value) in members.as_table().into_iter().flatten() {
                let key = format!("{table}.{name}");
                let place = format!("{place}.{table}.{name}");
                let is_fixed = FIXED.iter().any(|fixed| key.starts_with(fixed));
                let numbers =
                    numbers(value).filter(|_| !is_fixed).ok_or_else(|| fixed(&key, &place))?;
                let entry = Entry { place, time, ease, numbers };
                match keys.iter_mut().find(|(known, _)| *known == key) {
                    Some((_, entries)) => entries.push(entry),
                    None => keys.push((key, vec![entry])),
                }
            }
        }
    }
    keys.into_iter().map(|(key, entries)| keyed(scene, key, entries, period)).collect()
}

fn fixed(key: &str, place: &str) -> Problem {
    Problem::new(place, format!("`{key}` cannot change like this during a film"))
        .help("a keyframe sets numbers, but not the picture's size or those of [animation]")
}

fn keyed(
    scene: &Table,
    key: String,
    mut entries: Vec<Entry>,
    period: Option<f64>,
) -> Result<Keyed, Problem> {
    entries.sort_by(|a, b| a.time.total_cmp(&b.time));
    if let Some(pair) = entries.windows(2).find(|pair| pair[0].time == pair[1].time) {
        return Err(Problem::new(
            &pair[1].place,
            format!("two keyframes set `{key}` at {} s", pair[1].time),
        ));
    }
    let place = entries[0].place.clone();
    let (table, name) = key.split_once('.').unwrap_or_default();
    let written = scene.get(table).and_then(|table| table.get(name)).and_then(numbers);
    // With only one keyframe, there would be no motion unless it started from the default.
    let default =
        Key::at(&key).and_then(|key| key.default.as_ref()?.as_f64()).filter(|_| entries.len() == 1);
    if let Some(numbers) =
        written.or(default.map(|default| vec![default])).filter(|_| entries[0].time > 0.0)
    {
        entries.insert(0, Entry { place: key.clone(), time: 0.0, ease: Ease::Smooth, numbers });
    }
    let track = |part: usize| {
        let mut knots: Vec<_> = entries
            .iter()
            .map(|entry| Knot { time: entry.time, value: entry.numbers[part], ease: entry.ease })
            .collect();
        if let Some(period) = period {
            let last = &entries[entries.len() - 1].place;
            let advice = "a key goes back to its first value by itself, \
                if its last keyframe is before the end";
            close(&mut knots, period, ANGLES.contains(&name)).map_err(|fault| {
                Problem::new(last, format!("`{key}` {fault}, so the film cannot loop")).help(advice)
            })?;
        }
        Ok(Track::new(knots, period.is_some()))
    };
    let tracks = (0..entries[0].numbers.len()).map(track).collect::<Result<_, _>>()?;
    Ok(Keyed { key, place, tracks })
}

/// Makes the last knot the first again, a period later.
fn close(knots: &mut Vec<Knot>, period: f64, is_angle: bool) -> Result<(), &'static str> {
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
