//! Normalization: from TOML as people type it to TOML that deserializes into
//! [`Settings`](crate::scene::settings::Settings).
//!
//! Key names and *words* (the values of an enumeration, such as `"free-fall"`) may be written in any letter case and
//! with any separators. An integer may stand for a float and the reverse, and a number or a boolean may be in quotes.
//! The result has one spelling and one type for each. An unknown key, or a value that its [`Key`] does not allow, is a
//! [`Problem`]. Each `path` parameter is the dotted path of the value, for messages.
//!
//! A `Key` declares what one setting or table accepts, and `ROOT` is the tree of them all. A key that `repeats` is an
//! array of tables, a `whole` one takes only integers, `takes_flag` means a boolean, `inline` lists the inline tables
//! that it takes, and `colors` is the most hex colors. `word_like` finds the word that a misspelling stands for, and
//! `takes()` says in English what the key accepts.

use toml::{Table, Value};

use super::key_path::{self, KEYFRAME};
use super::unknown_key::unknown_key;
use crate::scene::Problem;
use crate::scene::keys::Key;
use crate::scene::settings::HexColor;
use crate::scene::spelling::{
    DECIMAL_POINT_HELP, FORWARD_SLASHES_HELP, fold_name, with_slashes, without_comma,
};

/// Normalizes a table whose keys `declared` lists. `path` has a final dot, or is empty for the whole scene.
pub fn normalize_table(written: &Table, declared: &Key, path: &str) -> Result<Table, Problem> {
    let mut normalized = Table::new();
    for (name, written) in written {
        let key =
            key_path::member(declared, name).ok_or_else(|| unknown_key(name, declared, path))?;
        let path = format!("{path}{}", key.name);
        if normalized.insert(key.name.clone(), normalize_value(written, key, &path)?).is_some() {
            return Err(Problem::new(&path, format!("`{path}` is given twice, in two spellings")));
        }
    }
    Ok(normalized)
}

fn normalize_value(written: &Value, key: &Key, path: &str) -> Result<Value, Problem> {
    if let Some(max_count) = key.colors {
        return normalize_colors(written, max_count).ok_or_else(|| invalid_value(key, path));
    }
    match written {
        // A word such as "4444", or a camera's number, needs no quotes.
        Value::Integer(integer)
            if key.range.is_none()
                && (key.takes_text || key.words().next().is_some())
                && !key.takes_path =>
        {
            normalize_string(&integer.to_string(), key, path)
        }
        Value::Integer(integer) => normalize_number(*integer as f64, key, path),
        Value::Float(float) => normalize_number(*float, key, path),
        Value::String(text) => normalize_string(text, key, path),
        Value::Boolean(_) if key.takes_flag => Ok(written.clone()),
        _ if key.repeats && path.starts_with(KEYFRAME) && key.name != KEYFRAME => {
            normalize_keyframed_objects(written, key, path)
        }
        Value::Array(items) if key.repeats => {
            let item = |(index, item): (usize, &Value)| {
                let members = item.as_table().ok_or_else(|| invalid_value(key, path))?;
                normalize_table(members, key, &format!("{path}.{}.", index + 1)).map(Value::Table)
            };
            items.iter().enumerate().map(item).collect::<Result<_, _>>().map(Value::Array)
        }
        Value::Table(members) if !key.members.is_empty() && !key.repeats => {
            normalize_table(members, key, &format!("{path}.")).map(Value::Table)
        }
        Value::Table(members) if !key.inline.is_empty() => {
            normalize_velocity(members, key).ok_or_else(|| invalid_value(key, path))
        }
        _ => Err(invalid_value(key, path)),
    }
}

/// Within a keyframe, `object` (the planets and stars) is not an array but a table, keyed by the objects' names or
/// numbers.
fn normalize_keyframed_objects(written: &Value, key: &Key, path: &str) -> Result<Value, Problem> {
    let which_object = |path: &str, name: &str| {
        Problem::new(path, "a keyframe sets the keys of one object")
            .help(format!("say which object, by its number or its name: object.1.{name} = …"))
    };
    let normalize_object = |(id, members): (&String, &Value)| {
        let path = format!("{path}.{id}");
        let members = members.as_table().ok_or_else(|| which_object(&path, id))?;
        Ok((id.clone(), normalize_table(members, key, &format!("{path}."))?.into()))
    };
    let objects = written.as_table().ok_or_else(|| which_object(path, "r"))?;
    objects.iter().map(normalize_object).collect::<Result<_, _>>().map(Value::Table)
}

fn invalid_value(key: &Key, path: &str) -> Problem {
    Problem::new(path, format!("`{path}` must be {}", key.takes()))
}

fn normalize_number(value: f64, key: &Key, path: &str) -> Result<Value, Problem> {
    let in_range = key.range.is_some_and(|[low, high]| (low..=high).contains(&value));
    match (in_range, key.whole) {
        (true, false) => Ok(Value::Float(value)),
        (true, true) if value.fract() == 0.0 => Ok(Value::Integer(value as i64)),
        _ => Err(invalid_value(key, path)),
    }
}

/// Normalizes a string. It may be a word, free text or a file name, or else a number, a ratio such as `"24000/1001"`
/// or a boolean that was put in quotes.
fn normalize_string(text: &str, key: &Key, path: &str) -> Result<Value, Problem> {
    let parse = |text: &str| text.trim().replace(',', ".").parse::<f64>().ok();
    let as_number = match text.split_once('/') {
        Some((numerator, denominator)) if key.takes_ratio => parse(numerator)
            .zip(parse(denominator))
            .map(|(numerator, denominator)| numerator / denominator),
        _ => parse(text).filter(|_| key.range.is_some()),
    };
    if let Some(word) = key.words().find(|word| fold_name(word) == fold_name(text)) {
        return Ok(word.into());
    }
    match (as_number, fold_name(text).parse()) {
        (_, Ok(flag)) if key.takes_flag => Ok(Value::Boolean(flag)),
        (Some(_), _) if text.contains(',') => {
            Err(invalid_value(key, path)
                .help(format!("{DECIMAL_POINT_HELP}: {}", without_comma(text))))
        }
        (Some(value), _) => normalize_number(value, key, path),
        _ if key.takes_text => Ok(text.into()),
        _ if key.takes_path => normalize_file_name(text, path),
        _ => Err(invalid_value(key, path).did_you_mean(key.word_like(text))),
    }
}

/// Rejects a file name with control characters. These come from a Windows path in double quotes, whose backslashes TOML
/// has read as the escapes `\t`, `\n` and so on.
fn normalize_file_name(text: &str, path: &str) -> Result<Value, Problem> {
    if !text.contains(char::is_control) {
        return Ok(text.into());
    }
    let escapes = "\t\n\r\x08\x0c\x1b".chars().zip("tnrbfe".chars());
    let as_typed = escapes.fold(text.to_owned(), |text, (control, letter)| {
        text.replace(control, &format!("\\{letter}"))
    });
    Err(Problem::new(path, format!("a backslash in `{path}` was read as an escape"))
        .help(format!("{FORWARD_SLASHES_HELP}: {}", with_slashes(&as_typed))))
}

/// Normalizes one hex color, or a list of up to `max_count`.
///
/// A shell removes the quotes from the value of the command line's `--set`. So a list may arrive as one string, and a
/// color with no letters in it as a six-digit integer.
fn normalize_colors(written: &Value, max_count: usize) -> Option<Value> {
    let text = |value: &Value| match value {
        Value::Integer(digits @ 100_000..) => Some(digits.to_string()),
        other => other.as_str().map(String::from),
    };
    let texts: Vec<String> = match written {
        Value::Array(items) => items.iter().map(text).collect::<Option<_>>()?,
        one => text(one)?
            .split([',', ' ', '[', ']'])
            .filter(|text| !text.is_empty())
            .map(String::from)
            .collect(),
    };
    let is_valid = (1..=max_count).contains(&texts.len())
        && texts.iter().all(|text| HexColor::parse(text).is_some());
    is_valid.then(|| if max_count == 1 { texts[0].clone().into() } else { texts.into() })
}

/// Normalizes an inline table such as `{ velocity = [0, 0, 0.5] }`. `None` unless it has exactly one key, which `key`
/// allows, with three finite numbers.
fn normalize_velocity(members: &Table, key: &Key) -> Option<Value> {
    let (name, components) = members.iter().next().filter(|_| members.len() == 1)?;
    let number =
        |value: &Value| value.as_float().or(value.as_integer().map(|integer| integer as f64));
    let components: Vec<f64> = components.as_array()?.iter().map(number).collect::<Option<_>>()?;
    let (name, _) = key.inline.iter().find(|(known, _)| *known == fold_name(name))?;
    let is_valid = components.len() == 3 && components.iter().all(|v| v.is_finite());
    is_valid.then(|| Table::from_iter([(name.clone(), components.into())]).into())
}
