//! The scene keys as data, read from the schema of [`Settings`].

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value as Json;

use super::document::spelling::{closest_match, fold_name};
use super::settings::Settings;

/// One key, or one table of them.
#[derive(Debug, Default, Serialize)]
pub struct Key {
    /// Its name within its table.
    pub name: String,
    /// What it means.
    pub help: String,
    /// What it was read from, for the reference.
    #[cfg(test)]
    #[serde(skip)]
    schema: Json,
    /// The keys in it, if it is a table.
    pub members: Vec<Key>,
    /// The words that it takes, with their meanings.
    words: Vec<(String, String)>,
    /// The least and the greatest number that it takes.
    pub range: Option<[f64; 2]>,
    /// Whether that must be a whole one.
    pub whole: bool,
    /// Whether it takes true and false.
    pub takes_flag: bool,
    /// Whether it takes a file's name.
    pub takes_path: bool,
    /// Whether it takes any text.
    pub takes_text: bool,
    /// How many colors it takes at the most, if it takes any. Several are a list.
    pub colors: Option<usize>,
    /// Whether a number may be written as one over another.
    pub takes_ratio: bool,
    /// Whether it is a list of tables.
    pub repeats: bool,
    /// Whether it can be absent, with no default.
    pub optional: bool,
    /// The one key of each inline table that it takes in place of a word, and what that means.
    pub inline: Vec<(String, String)>,
}

/// The table of all tables.
pub static ROOT: LazyLock<Key> = LazyLock::new(|| Key::new("", &schema()));

/// The JSON schema of a scene file, for editors.
pub fn schema() -> Json {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Settings>().to_value()
}

impl Key {
    fn new(name: &str, schema: &Json) -> Self {
        let mut key = Self { name: name.into(), help: description(schema), ..Self::default() };
        #[cfg(test)]
        {
            key.schema = schema.clone();
        }
        key.range = schema["minimum"].as_f64().zip(schema["maximum"].as_f64()).map(Into::into);
        key.read_allowed_values(schema);
        key
    }

    /// Notes what a schema and its alternatives allow.
    fn read_allowed_values(&mut self, schema: &Json) {
        let is = |kind: &str| {
            schema["type"] == kind
                || schema["type"].as_array().is_some_and(|kinds| kinds.contains(&kind.into()))
        };
        self.optional |= is("null");
        if schema["format"] == "color" || schema["items"]["format"] == "color" {
            self.colors = Some(schema["maxItems"].as_u64().unwrap_or(1) as usize);
            return;
        }
        if is("array") {
            self.repeats = true;
            return self.read_allowed_values(&schema["items"]);
        }
        self.whole |= is("integer");
        self.takes_flag |= is("boolean");
        match (schema["const"].as_str(), schema["properties"].as_object()) {
            (Some(word), _) => self.words.push((word.into(), description(schema))),
            (_, Some(members)) if schema.get("required").is_some() => {
                self.inline.extend(members.keys().map(|name| (name.clone(), description(schema))))
            }
            (_, Some(members)) => {
                self.members.extend(members.iter().map(|(name, key)| Self::new(name, key)))
            }
            _ if schema.get("pattern").is_some() => self.takes_ratio = true,
            _ if schema.get("maxLength").is_some() => self.takes_text = true,
            _ => self.takes_path |= is("string"),
        }
        let alternatives =
            ["anyOf", "oneOf"].into_iter().filter_map(|list| schema[list].as_array());
        alternatives.flatten().for_each(|alternative| self.read_allowed_values(alternative));
    }

    /// The member with this name, however it is spelled.
    pub fn member(&self, name: &str) -> Option<&Key> {
        let name = fold_name(name);
        self.members.iter().find(|member| fold_name(&member.name) == name)
    }

    /// The tables of a scene.
    pub fn tables() -> &'static [Key] {
        &ROOT.members
    }

    /// The key at a dotted path, in which a list of tables is followed by the number of one.
    pub fn at(path: &str) -> Option<&'static Key> {
        let mut names = path.split('.').filter(|name| name.parse::<usize>().is_err());
        names.try_fold(&*ROOT, |table, name| table.member(name))
    }

    /// The words that it takes.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|(word, _)| word.as_str())
    }

    /// The word that a misspelled one most likely stands for, in quotes.
    pub fn word_like(&self, written: &str) -> Option<String> {
        closest_match(written, self.words()).map(|word| format!("\"{word}\""))
    }

    fn header(&self) -> String {
        if self.repeats { format!("[[{}]]", self.name) } else { format!("[{}]", self.name) }
    }

    /// What it takes, as the end of a sentence.
    pub fn takes(&self) -> String {
        let mut forms = Vec::new();
        if let Some([low, high]) = self.range {
            let kind = if self.whole { "a whole number" } else { "a number" };
            forms.push(format!("{kind} from {} to {}", format_number(low), format_number(high)));
        }
        forms.extend(self.words().map(|word| format!("\"{word}\"")));
        forms.extend(self.takes_flag.then(|| "true or false".into()));
        forms.extend(self.colors.map(|most| match most {
            1 => "a color such as \"#ff8040\"".into(),
            _ => format!("a list of up to {most} colors, such as [\"#ff8040\", \"#600000\"]"),
        }));
        forms.extend(self.takes_ratio.then(|| "a ratio in quotes".into()));
        forms.extend(self.takes_text.then(|| "text in quotes".into()));
        forms.extend(self.takes_path.then(|| "a file's name in quotes".into()));
        forms.extend(
            self.inline.iter().filter_map(|(_, doc)| doc.split('`').nth(1).map(String::from)),
        );
        forms.extend(
            (!self.members.is_empty()).then(|| format!("a table, written {}", self.header())),
        );
        match forms.split_last() {
            Some((last, [])) => last.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
            None => String::new(),
        }
    }
}

fn description(schema: &Json) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

/// A number as a person would write it.
fn format_number(value: f64) -> String {
    let plain = value == 0.0 || (1e-3..1e6).contains(&value.abs());
    let scientific = format!("{value:e}");
    if plain || scientific.len() > 7 { value.to_string() } else { scientific }
}

#[cfg(test)]
mod reference;
