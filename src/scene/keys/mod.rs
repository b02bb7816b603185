//! The scene keys as data: a tree of [`Key`]s, read from the JSON schema that `schemars` derives from [`Settings`].
//!
//! A *key* is one setting of a scene's TOML file, such as `camera.r`, and a *word* is one of the fixed strings that a
//! key accepts, such as `"free-fall"`. Parsing, error messages, the controls of the studio (the web editor) and the
//! reference in `docs/scene.md` all use this tree.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value as Json;

use super::settings::Settings;
use super::spelling::{closest_match, fold_name};

/// The declaration of one scene key, or of a table of keys: its name, its help text and the values that it accepts.
#[derive(Debug, Default, Serialize)]
pub struct Key {
    /// The key's name within its table.
    pub name: String,
    /// The key's description, in Markdown.
    pub help: String,
    /// The schema that this key was read from, which `docs/scene.md` takes its default from.
    #[cfg(test)]
    #[serde(skip)]
    schema: Json,
    /// The keys of a table. It is empty for any other key.
    pub members: Vec<Key>,
    /// Each word that the key accepts, with its description.
    words: Vec<(String, String)>,
    /// The least and the greatest number that the key accepts. `None` if it accepts no number.
    pub range: Option<[f64; 2]>,
    /// Whether a number must be an integer.
    pub whole: bool,
    /// Whether the key accepts a boolean.
    pub takes_flag: bool,
    /// Whether the key accepts a file's path.
    pub takes_path: bool,
    /// Whether the key accepts free text.
    pub takes_text: bool,
    /// The greatest number of hex colors that the key accepts, if it accepts any. Several are written as a list.
    pub colors: Option<usize>,
    /// Whether a number may be written as a ratio, such as `"24000/1001"`.
    pub takes_ratio: bool,
    /// Whether this is an array of tables, such as `[[object]]`.
    pub repeats: bool,
    /// Whether the key has no constant default: it is either absent, or derived from other keys.
    pub optional: bool,
    /// The inline tables that the key accepts in place of a word, such as `{ velocity = [0, 0, 0.5] }`: the name of
    /// each one's only key, and its description. The description's first code span shows its form.
    pub inline: Vec<(String, String)>,
}

/// The root of the tree, whose members are the scene's tables.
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

    /// Records the kinds of value that `schema` and its alternatives allow.
    ///
    /// The schema marks what a string is for: a color has the format `color`, a ratio has a `pattern`, free text has a
    /// `maxLength`, and any other string is a path. A JSON object with required properties is an inline table.
    fn read_allowed_values(&mut self, schema: &Json) {
        let has_type = |kind: &str| {
            schema["type"] == kind
                || schema["type"].as_array().is_some_and(|kinds| kinds.contains(&kind.into()))
        };
        self.optional |= has_type("null");
        if schema["format"] == "color" || schema["items"]["format"] == "color" {
            self.colors = Some(schema["maxItems"].as_u64().unwrap_or(1) as usize);
            return;
        }
        if has_type("array") {
            self.repeats = true;
            return self.read_allowed_values(&schema["items"]);
        }
        self.whole |= has_type("integer");
        self.takes_flag |= has_type("boolean");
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
            _ => self.takes_path |= has_type("string"),
        }
        let alternatives =
            ["anyOf", "oneOf"].into_iter().filter_map(|list| schema[list].as_array());
        alternatives.flatten().for_each(|alternative| self.read_allowed_values(alternative));
    }

    /// The member of this table with the given name, ignoring letter case and separators.
    pub fn member(&self, name: &str) -> Option<&Key> {
        let name = fold_name(name);
        self.members.iter().find(|member| fold_name(&member.name) == name)
    }

    /// The top-level tables of a scene, such as `[camera]`.
    pub fn tables() -> &'static [Key] {
        &ROOT.members
    }

    /// The key at a dotted path such as `camera.r` or `object.2.radius`. Numbers in the path are skipped.
    pub fn at(path: &str) -> Option<&'static Key> {
        let mut names = path.split('.').filter(|name| name.parse::<usize>().is_err());
        names.try_fold(&*ROOT, |table, name| table.member(name))
    }

    /// The fixed strings that the key accepts, such as `"free-fall"`.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|(word, _)| word.as_str())
    }

    /// The accepted word that a misspelled one most likely stands for, in quotes.
    pub fn word_like(&self, written: &str) -> Option<String> {
        closest_match(written, self.words()).map(|word| format!("\"{word}\""))
    }

    /// This table's TOML header: `[name]`, or `[[name]]` for an array of tables.
    fn header(&self) -> String {
        if self.repeats { format!("[[{}]]", self.name) } else { format!("[{}]", self.name) }
    }

    /// The values that the key accepts, in English, to end a sentence such as "`camera.r` must be …".
    pub fn takes(&self) -> String {
        let mut forms = Vec::new();
        if let Some([low, high]) = self.range {
            let kind = if self.whole { "a whole number" } else { "a number" };
            forms.push(format!("{kind} from {} to {}", format_number(low), format_number(high)));
        }
        forms.extend(self.words().map(|word| format!("\"{word}\"")));
        forms.extend(self.takes_flag.then(|| "true or false".into()));
        forms.extend(self.colors.map(|max_count| match max_count {
            1 => "a color such as \"#ff8040\"".into(),
            _ => format!("a list of up to {max_count} colors, such as [\"#ff8040\", \"#600000\"]"),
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

/// A schema's description, which is the doc comment of its setting, on one line.
fn description(schema: &Json) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

/// Formats a number as a person would write it: with an exponent only if it is very large or small, and that is short.
fn format_number(value: f64) -> String {
    let plain = value == 0.0 || (1e-3..1e6).contains(&value.abs());
    let scientific = format!("{value:e}");
    if plain || scientific.len() > 7 { value.to_string() } else { scientific }
}

#[cfg(test)]
mod reference;
