//! From TOML as people type it to TOML as [`Settings`](crate::scene::settings::Settings) takes it.
//!
//! Names and words may have any letter case and separators, and a whole number may be written as a
//! float. Anything that is not a known key with a possible value is a [`Problem`].

use toml::{Table, Value};

use super::key_path::KEYFRAME;
use super::spelling::{
    DECIMAL_POINT_HELP, FORWARD_SLASHES_HELP, closest_match, fold_name, with_slashes, without_comma,
};
use crate::scene::Problem;
use crate::scene::keys::{Key, ROOT};
use crate::scene::settings::HexColor;

/// The tidy form of a table whose keys are `known`. `path` is its dotted name with a final dot.
pub fn normalize_table(written: &Table, known: &Key, path: &str) -> Result<Table, Problem> {
    let mut tidy = Table::new();
    for (name, written) in written {
        // A keyframe holds any of the scene's tables, besides its own keys.
        let borrowed =
            || ROOT.member(name).filter(|table| known.name == KEYFRAME && table.name != KEYFRAME);
        let key =
            known.member(name).or_else(borrowed).ok_or_else(|| unknown_key(name, known, path))?;
        let path = format!("{path}{}", key.name);
        if tidy.insert(key.name.clone(), normalize_value(written, key, &path)?).is_some() {
            return Err(Problem::new(&path, format!("`{path}` is given twice, in two spellings")));
        }
    }
    Ok(tidy)
}

fn normalize_value(written: &Value, key: &Key, path: &str) -> Result<Value, Problem> {
    if let Some(most) = key.colors {
        return normalize_colors(written, most).ok_or_else(|| invalid_value(key, path));
    }
    match written {
        // A word such as "4444" needs no quotes.
        Value::Integer(whole)
            if key.range.is_none() && key.words().next().is_some() && !key.takes_path =>
        {
            normalize_string(&whole.to_string(), key, path)
        }
        Value::Integer(whole) => normalize_number(*whole as f64, key, path),
        Value::Float(float) => normalize_number(*float, key, path),
        Value::String(text) => normalize_string(text, key, path),
        Value::Boolean(_) if key.takes_flag => Ok(written.clone()),
        // A keyframe has objects by their names or their numbers.
        Value::Table(objects)
            if key.repeats && path.starts_with(KEYFRAME) && key.name != KEYFRAME =>
        {
            let object = |(name, members): (&String, &Value)| {
                let advice =
                    format!("say which object, by its number or its name: object.1.{name} = …");
                let unnamed = || {
                    Problem::new(
                        &format!("{path}.{name}"),
                        "a keyframe sets the keys of one object",
                    )
                    .help(advice)
                };
                Ok((
                    name.clone(),
                    normalize_table(
                        members.as_table().ok_or_else(unnamed)?,
                        key,
                        &format!("{path}.{name}."),
                    )?
                    .into(),
                ))
            };
            objects.iter().map(object).collect::<Result<_, _>>().map(Value::Table)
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

/// A word or a file's name, or a number or a flag that was put in quotes.
fn normalize_string(text: &str, key: &Key, path: &str) -> Result<Value, Problem> {
    let parse = |text: &str| text.trim().replace(',', ".").parse::<f64>().ok();
    let as_number = match text.split_once('/') {
        Some((over, under)) if key.takes_ratio => {
            parse(over).zip(parse(under)).map(|(over, under)| over / under)
        }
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

/// In double quotes, the backslashes of a Windows path may have been read as `\t`, `\n` and so on.
fn normalize_file_name(text: &str, path: &str) -> Result<Value, Problem> {
    if !text.contains(char::is_control) {
        return Ok(text.into());
    }
    let escapes = "\t\n\r\x08\x0c\x1b".chars().zip("tnrbfe".chars());
    let typed = escapes
        .fold(text.to_owned(), |text, (read, letter)| text.replace(read, &format!("\\{letter}")));
    Err(Problem::new(path, format!("a backslash in `{path}` was read as an escape"))
        .help(format!("{FORWARD_SLASHES_HELP}: {}", with_slashes(&typed))))
}

/// One color, or a list of up to `most`. A shell takes the quotes off, which leaves a list as one text, and a color
/// with no letters as a number.
fn normalize_colors(written: &Value, most: usize) -> Option<Value> {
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
    let is_sound = (1..=most).contains(&texts.len())
        && texts.iter().all(|text| HexColor::parse(text).is_some());
    is_sound.then(|| if most == 1 { texts[0].clone().into() } else { texts.into() })
}

/// An inline table such as `{ velocity = [0, 0, 0.5] }`, if its one key is known and has three finite numbers.
fn normalize_velocity(members: &Table, key: &Key) -> Option<Value> {
    let (name, components) = members.iter().next().filter(|_| members.len() == 1)?;
    let number = |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
    let components: Vec<f64> = components.as_array()?.iter().map(number).collect::<Option<_>>()?;
    let (name, _) = key.inline.iter().find(|(known, _)| *known == fold_name(name))?;
    let sound = components.len() == 3 && components.iter().all(|v| v.is_finite());
    sound.then(|| Table::from_iter([(name.clone(), components.into())]).into())
}

/// The problem of a `name` that is not in the `known` table, with a guess at what was meant.
pub fn unknown_key(name: &str, known: &Key, path: &str) -> Problem {
    let full = format!("{path}{name}");
    let problem = Problem::new(&full, format!("unknown key `{full}`"));
    let names = || known.members.iter().map(|key| key.name.as_str());
    let homes = ROOT
        .members
        .iter()
        .filter(|table| !table.repeats)
        .filter_map(|table| Some(format!("`{}.{}`", table.name, table.member(name)?.name)));
    let homes: Vec<_> = homes.collect();
    let tables =
        ROOT.members.iter().map(|table| table.name.as_str()).filter(|_| known.name == KEYFRAME);
    match closest_match(name, names().chain(tables)) {
        // An object shares many names with other tables.
        Some(name) if known.repeats && known.name != KEYFRAME => {
            problem.did_you_mean(Some(format!("`{name}`")))
        }
        _ if !homes.is_empty() => problem.did_you_mean(Some(homes.join(" or "))),
        Some(name) => problem.did_you_mean(Some(format!("`{name}`"))),
        None => {
            problem.help(format!("the keys here are {}", names().collect::<Vec<_>>().join(", ")))
        }
    }
}
