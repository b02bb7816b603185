//! From TOML as people type it to TOML as [`Settings`](super::settings::Settings) takes it.
//!
//! Names and words may have any letter case and separators, and a whole number may be written as a
//! float. Anything that is not a known key with a possible value is a [`Problem`].

use toml::{Table, Value};

use super::Problem;
use super::keys::{Key, ROOT, closest, fold};

/// The tidy form of a table whose keys are `known`. `path` is its dotted name with a final dot.
pub fn table(written: &Table, known: &Key, path: &str) -> Result<Table, Problem> {
    let mut tidy = Table::new();
    for (name, written) in written {
        // A keyframe holds any of the scene's tables, besides its own keys.
        let borrowed = || ROOT.member(name).filter(|table| known.repeats && !table.repeats);
        let key = known.member(name).or_else(borrowed).ok_or_else(|| unknown(name, known, path))?;
        let path = format!("{path}{}", key.name);
        if tidy.insert(key.name.clone(), value(written, key, &path)?).is_some() {
            return Err(Problem::new(&path, format!("`{path}` is given twice, in two spellings")));
        }
    }
    Ok(tidy)
}

fn value(written: &Value, key: &Key, path: &str) -> Result<Value, Problem> {
    let wrong = || Problem::new(path, format!("`{path}` must be {}", key.takes()));
    let number = |value: f64| match key.range {
        Some([low, high]) if (low..=high).contains(&value) && !key.whole => Ok(Value::Float(value)),
        Some([low, high]) if (low..=high).contains(&value) && value.fract() == 0.0 => {
            Ok(Value::Integer(value as i64))
        }
        _ => Err(wrong()),
    };
    match written {
        Value::Integer(value) => number(*value as f64),
        Value::Float(value) => number(*value),
        Value::Boolean(_) if key.takes_flag => Ok(written.clone()),
        Value::Array(items) if key.repeats => {
            let item = |(index, item): (usize, &Value)| {
                table(item.as_table().ok_or_else(wrong)?, key, &format!("{path}.{index}."))
                    .map(Value::Table)
            };
            items.iter().enumerate().map(item).collect::<Result<_, _>>().map(Value::Array)
        }
        Value::Table(members) if !key.members.is_empty() && !key.repeats => {
            table(members, key, &format!("{path}.")).map(Value::Table)
        }
        Value::Table(members) if key.inline.is_some() => velocity(members).ok_or_else(wrong),
        Value::String(text) => {
            let words = || key.words.iter().map(|(word, _)| word.as_str());
            if let Some(word) = words().find(|word| fold(word) == fold(text)) {
                Ok(word.into())
            } else if let (true, Ok(flag)) = (key.takes_flag, fold(text).parse()) {
                Ok(Value::Boolean(flag))
            } else if let (Some(_), Ok(value)) = (key.range, text.trim().parse()) {
                number(value)
            } else if let (Some(_), Ok(value)) =
                (key.range, text.trim().replace(',', ".").parse::<f64>())
            {
                Err(wrong()
                    .help(format!("write a decimal point, and no thousands separator: {value}")))
            } else if key.takes_path {
                file_name(text, path)
            } else {
                Err(wrong().did_you_mean(closest(text, words()).map(|word| format!("\"{word}\""))))
            }
        }
        _ => Err(wrong()),
    }
}

/// In double quotes, the backslashes of a Windows path may have been read as `\t`, `\n` and so on.
fn file_name(text: &str, path: &str) -> Result<Value, Problem> {
    if !text.contains(char::is_control) {
        return Ok(text.into());
    }
    let escapes = [
        ('\t', "/t"),
        ('\n', "/n"),
        ('\r', "/r"),
        ('\x08', "/b"),
        ('\x0c', "/f"),
        ('\x1b', "/e"),
        ('\\', "/"),
    ];
    let meant =
        escapes.iter().fold(text.to_owned(), |text, (read, typed)| text.replace(*read, typed));
    Err(Problem::new(path, format!("a backslash in `{path}` was read as an escape"))
        .help(format!("write the path with forward slashes: \"{meant}\"")))
}

fn velocity(members: &Table) -> Option<Value> {
    let (name, components) = members.iter().next().filter(|_| members.len() == 1)?;
    let number = |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
    let components: Vec<f64> = components.as_array()?.iter().map(number).collect::<Option<_>>()?;
    let sound = fold(name) == "velocity"
        && components.len() == 3
        && components.iter().all(|v| v.is_finite());
    sound.then(|| Value::Table(Table::from_iter([("velocity".into(), components.into())])))
}

fn unknown(name: &str, known: &Key, path: &str) -> Problem {
    let full = format!("{path}{name}");
    let problem = Problem::new(&full, format!("unknown key `{full}`"));
    let names = || known.members.iter().map(|key| key.name.as_str());
    let homes = ROOT
        .members
        .iter()
        .filter(|table| !table.repeats)
        .filter_map(|table| Some(format!("`{}.{}`", table.name, table.member(name)?.name)));
    let homes: Vec<_> = homes.collect();
    let tables = ROOT.members.iter().map(|table| table.name.as_str()).filter(|_| known.repeats);
    match closest(name, names().chain(tables)) {
        _ if !homes.is_empty() => problem.did_you_mean(Some(homes.join(" or "))),
        Some(name) => problem.did_you_mean(Some(format!("`{name}`"))),
        None => {
            problem.help(format!("the keys here are {}", names().collect::<Vec<_>>().join(", ")))
        }
    }
}
