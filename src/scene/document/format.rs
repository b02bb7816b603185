//! New TOML for a scene's text, written as a person would write it.

use toml::{Table, Value};

use super::source::{NO_BREAK_SPACE, escape};

/// A value on one line. A whole float has no `.0`, and a very large or small one has an exponent.
pub fn value(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(self::value)).join(", "))
        }
        Value::Table(members) if members.is_empty() => "{}".into(),
        Value::Table(members) => format!("{{ {} }}", Vec::from_iter(pairs(members)).join(", ")),
        Value::Float(number) if *number != 0.0 && !(1e-4..1e7).contains(&number.abs()) => {
            format!("{number:e}")
        }
        Value::Float(number) => number.to_string(),
        Value::String(text) => quoted(text),
        _ => value.to_string(),
    }
}

/// One name of a key, in quotes if it needs them.
pub fn name(name: &str) -> String {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    if !name.is_empty() && name.bytes().all(is_bare) { name.into() } else { quoted(name) }
}

/// A header such as `[disk]`, and a line for each key of the table.
pub fn section(header: &str, table: &Value) -> String {
    let lines = table.as_table().into_iter().flat_map(pairs);
    std::iter::once(header.into()).chain(lines).map(|line: String| line + "\n").collect()
}

fn pairs(members: &Table) -> impl Iterator<Item = String> {
    members.iter().map(|(key, member)| format!("{} = {}", name(key), value(member)))
}

fn quoted(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escape(&text, |c| c.is_control() || c == NO_BREAK_SPACE))
}
