//! Saving a scene changes the keys that were edited, and no other byte.
//!
//! The property test writes scenes in the forms that people use, and keeps its own model of their values. Each value
//! has its own digits, by which the test finds it in the text without parsing that.

use std::collections::BTreeMap;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use kerr_render::scene::{Animation, Draft, View};
use proptest::prelude::*;
use toml::Value;

use crate::support::*;

/// Some tables, and some of their keys, all of which take numbers between 0.5 and 0.8.
const TABLES: [(&str, &[&str]); 6] = [
    ("black_hole", &["spin", "ra"]),
    ("camera", &["r", "theta", "fov"]),
    ("disk", &["opacity", "dust"]),
    ("film", &["glare", "glare_size"]),
    ("object", &["phi", "radius"]),
    ("keyframe", &["time", "camera.r", "camera.phi", "film.glare_size"]),
];

fn is_list(table: &str) -> bool {
    ["object", "keyframe"].contains(&table)
}

/// Random choices, which proptest shrinks toward the first of each.
struct Choices(std::vec::IntoIter<u8>);

impl Choices {
    fn below(&mut self, count: usize) -> usize {
        usize::from(self.0.next().unwrap_or(0)) % count
    }

    fn one_of<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }
}

/// What a scene should mean.
#[derive(Debug, Default, PartialEq)]
struct Model {
    /// Each key's value, by its dotted path.
    values: BTreeMap<String, f64>,
    /// The number of disks, of objects and of keyframes. An empty one counts.
    counts: BTreeMap<&'static str, usize>,
}

impl Model {
    fn of(draft: &Draft) -> Self {
        let mut model = Self::default();
        for (name, _) in TABLES {
            let Some(value) = draft.table().get(name) else { continue };
            model.add_values(name.into(), value);
            model.add_table(name, value.as_array().map_or(1, Vec::len));
        }
        model
    }

    fn add_values(&mut self, path: String, value: &Value) {
        match value {
            Value::Table(members) => members
                .iter()
                .for_each(|(name, value)| self.add_values(format!("{path}.{name}"), value)),
            Value::Array(entries) => (1..)
                .zip(entries)
                .for_each(|(number, value)| self.add_values(format!("{path}.{number}"), value)),
            _ => _ = self.values.insert(path, value.as_float().unwrap()),
        }
    }

    fn count(&self, table: &str) -> usize {
        self.counts.get(table).copied().unwrap_or(0)
    }

    /// Notes that the scene has a table, or at least this many entries of a list.
    fn add_table(&mut self, table: &'static str, count: usize) {
        if is_list(table) || table == "disk" {
            self.counts.insert(table, count.max(self.count(table)));
        }
    }

    /// Removes a key, a table or a list's entry, and returns the values that go with it.
    fn remove(&mut self, path: &str) -> Vec<f64> {
        let is_removed =
            |key: &String, _: &mut f64| format!("{key}.").starts_with(&format!("{path}."));
        let removed =
            Vec::from_iter(self.values.extract_if(.., is_removed).map(|(_, value)| value));
        match Vec::from_iter(path.split('.'))[..] {
            [table] => _ = self.counts.remove(table),
            [list, number] if is_list(list) => {
                for later in number.parse::<usize>().unwrap() + 1..=self.count(list) {
                    let [from, to] = [later, later - 1].map(|number| format!("{list}.{number}."));
                    let values = std::mem::take(&mut self.values).into_iter();
                    self.values =
                        values.map(|(key, value)| (key.replace(&from, &to), value)).collect();
                }
                *self.counts.get_mut(list).unwrap() -= 1;
                self.counts.retain(|_, count| *count > 0);
            }
            _ => {}
        }
        removed
    }
}

/// Writes a random scene, as a person might.
struct Author<'a> {
    choices: &'a mut Choices,
    model: Model,
    /// Which spelling of the names this file has.
    spelling: usize,
    comment_count: usize,
}

impl Author<'_> {
    fn write(choices: &mut Choices) -> (String, Model) {
        let spelling = choices.below(4);
        let mut author = Author { choices, model: Model::default(), spelling, comment_count: 0 };
        let (mut root, mut sections) = (Vec::new(), Vec::new());
        for (table, keys) in TABLES {
            let (pairs, more_sections) = match author.choices.below(4) {
                0 => continue,
                form if is_list(table) => author.list(table, keys, form),
                form => author.table(table, keys, form),
            };
            // The dotted keys of several tables may be mixed, and so may the entries of two lists.
            for (parts, new) in [(&mut root, pairs), (&mut sections, more_sections)] {
                let mut place = 0;
                for part in new {
                    place += author.choices.below(parts.len() - place + 1);
                    parts.insert(place, part);
                    place += 1;
                }
            }
        }
        let root = String::from_iter(root.iter().map(|pair| author.line(pair)));
        (
            format!("# Café scene\n{root}{}{}", sections.concat(), author.comment_above()),
            author.model,
        )
    }

    /// A table's pairs for the document's root, and its sections.
    fn table(
        &mut self,
        table: &'static str,
        keys: &[&str],
        form: usize,
    ) -> (Vec<String>, Vec<String>) {
        let (name, pairs) = (self.spell(table), self.pairs(table, keys));
        self.model.add_table(table, 1);
        match form {
            1 => (Vec::new(), vec![self.section(&format!("[{name}]"), &pairs)]),
            2 if !pairs.is_empty() => {
                (pairs.iter().map(|pair| format!("{name}.{pair}")).collect(), Vec::new())
            }
            _ => (vec![format!("{name} = {}", self.inline(["{", "}"], &pairs))], Vec::new()),
        }
    }

    fn list(
        &mut self,
        list: &'static str,
        keys: &[&str],
        form: usize,
    ) -> (Vec<String>, Vec<String>) {
        let (name, count) = (self.spell(list), 1 + self.choices.below(3));
        self.model.add_table(list, count);
        let entries = (1..=count).map(|number| {
            let pairs = self.pairs(&format!("{list}.{number}"), keys);
            if form == 1 {
                return self.inline(["{", "}"], &pairs);
            }
            let camera = self.spell("camera");
            let prefix = format!("{camera}.");
            let of_camera = Vec::from_iter(
                pairs.iter().filter_map(|pair| Some(pair.strip_prefix(&prefix)?.to_owned())),
            );
            let mut others =
                Vec::from_iter(pairs.iter().filter(|pair| !pair.starts_with(&prefix)).cloned());
            let header = format!("[[{name}]]");
            match self.choices.below(3) {
                1 if !of_camera.is_empty() => {
                    self.section(&header, &others)
                        + &self.section(&format!("[{name}.{camera}]"), &of_camera)
                }
                2 if !of_camera.is_empty() => {
                    others.push(format!("{camera} = {}", self.inline(["{", "}"], &of_camera)));
                    self.section(&header, &others)
                }
                _ => self.section(&header, &pairs),
            }
        });
        let entries = Vec::from_iter(entries);
        match form {
            1 => (vec![format!("{name} = {}", self.inline(["[", "]"], &entries))], Vec::new()),
            _ => (Vec::new(), entries),
        }
    }

    /// `key = value` for some of the keys of the table at `path`.
    fn pairs(&mut self, path: &str, keys: &[&str]) -> Vec<String> {
        let mut pairs = Vec::new();
        for key in keys {
            if self.choices.below(4) > 0 {
                let digits = format!("0.5{:03}1", self.model.values.len());
                self.model.values.insert(format!("{path}.{key}"), digits.parse().unwrap());
                let pair = self.choices.one_of(&[
                    " = N",
                    "=N",
                    "\t=  +N",
                    " = N00",
                    " = 'N'",
                    "\u{a0}=\u{a0}N",
                ]);
                pairs.push(self.spell(key) + &pair.replace('N', &digits));
            }
        }
        pairs
    }

    fn spell(&self, key: &str) -> String {
        match self.spelling {
            0 => key.into(),
            1 => key.to_uppercase(),
            2 => key.replace('_', "-"),
            _ => format!("\"{}\"", key.replace('_', " ").replace('.', "\".\"")),
        }
    }

    fn section(&mut self, header: &str, pairs: &[String]) -> String {
        self.line(header) + &String::from_iter(pairs.iter().map(|pair| self.line(pair)))
    }

    /// An inline table or an array, on one line or with a line for each item.
    fn inline(&mut self, [open, close]: [&str; 2], items: &[String]) -> String {
        let form = self.choices.below(4);
        let mut lines = |final_comma: &str| {
            let comma = |index: usize| if index + 1 < items.len() { "," } else { final_comma };
            let lines = items
                .iter()
                .enumerate()
                .map(|(index, item)| self.line(&format!("{item}{}", comma(index))));
            format!("{open}\n{}{close}", String::from_iter(lines).replace("note", "inner"))
        };
        match form {
            0 => format!("{open} {} {close}", items.join(", ")),
            1 => format!("{open}{}{close}", items.join(",")),
            2 => lines(","),
            _ => lines(""),
        }
    }

    fn line(&mut self, text: &str) -> String {
        let indent = self.choices.one_of(&["", "  ", "\t"]);
        let ending = self.choices.one_of(&["", " ", "   # déjà vu, [r] = {", "#°"]);
        format!("{}{indent}{text}{ending}\n", self.comment_above())
    }

    fn comment_above(&mut self) -> String {
        self.comment_count += 1;
        let comment = self.choices.one_of(&["", "", "\n", "# note N € \"\n", "\n  # [note N]\n\n"]);
        comment.replace('N', &self.comment_count.to_string())
    }
}

/// The ways in which editors encode a file. Each is one to one, so equal texts mean equal bytes.
#[derive(Clone, Copy, Debug)]
enum Encoding {
    Utf8,
    Windows1252,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Windows1252 => WINDOWS_1252.encode(text).0.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    fn decode(self, bytes: &[u8]) -> String {
        let encoding = [UTF_8, WINDOWS_1252, UTF_16LE, UTF_16BE][self as usize];
        encoding.decode_without_bom_handling_and_without_replacement(bytes).unwrap().into()
    }
}

fn is_subsequence<T: PartialEq>(
    part: impl IntoIterator<Item = T>,
    whole: impl IntoIterator<Item = T>,
) -> bool {
    let mut whole = whole.into_iter();
    part.into_iter().all(|item| whole.any(|other| other == item))
}

/// One random edit: its path, and its value or `None` for a removal.
fn random_edit(choices: &mut Choices, model: &mut Model, step: usize) -> (String, Option<f64>) {
    let (table, keys) = choices.one_of(&TABLES);
    let is_removal = choices.below(2) == 0 && (!is_list(table) || model.count(table) > 0);
    let number = 1 + choices.below((model.count(table) + usize::from(!is_removal)).max(1));
    let entry = if is_list(table) { format!(".{number}") } else { String::new() };
    let path = format!("{table}{entry}.{}", choices.one_of(keys));
    if is_removal {
        let names = Vec::from_iter(path.split('.'));
        return (names[..names.len().min(choices.one_of(&[9, 9, 3, 2, 2, 1]))].join("."), None);
    }
    model.add_table(table, if is_list(table) { number } else { 1 });
    (path, Some(format!("0.7{step}1").parse().unwrap()))
}

fn edit(draft: &mut Draft, path: &str, value: Option<f64>) {
    match value {
        Some(value) => draft.set(path, value).unwrap(),
        None => _ = draft.unset(path).unwrap(),
    }
}

/// Asserts that `after` is `before` with one value in place of the `old` one, however that was written.
fn assert_replaced(before: &str, after: &str, old: f64, new: f64) {
    let forms = [format!("'{old}'"), format!("+{old}"), format!("{old}00"), old.to_string()];
    let written = forms.iter().find(|form| before.contains(*form)).unwrap();
    assert_eq!(after, before.replace(written, &new.to_string()));
}

/// Asserts that `after` is `before` with a little more text, and with at most one of its lines changed.
fn assert_added(before: &str, after: &str, newline: &str) {
    let changed =
        before.split(newline).filter(|line| !after.split(newline).any(|other| other == *line));
    assert!(is_subsequence(before.chars(), after.chars()), "{before}\n----\n{after}");
    assert!(changed.count() <= 1 && after.len() < before.len() + 80, "{before}\n----\n{after}");
}

/// Removes `path` from the model. Asserts that `after` is `before` with less text, and has each line that is a comment
/// or has only other values. A comment between the brackets of a removed table may go with it.
fn assert_removed(before: &str, after: &str, newline: &str, path: &str, kept: &mut Model) {
    let is_one_key = kept.values.contains_key(path);
    let removed = kept.remove(path);
    let has = |line: &str, value: &f64| line.contains(&value.to_string());
    let must_stay = before.split(newline).filter(|line| {
        // A line with a bracket may hold an empty table that was removed.
        let has_bracket = line.split('#').next().unwrap().contains(['{', '}', '[', ']']);
        line.contains("Café")
            || (line.contains("note") || line.contains("inner") && is_one_key) && !has_bracket
            || kept.values.values().any(|value| has(line, value))
                && !removed.iter().any(|value| has(line, value))
                && !has_bracket
    });
    assert!(is_subsequence(must_stay, after.split(newline)), "{before}\n----\n{after}");
    // A disk whose last dotted key has gone gets an empty section.
    let section =
        after.to_lowercase().rfind("[disk]").filter(|_| !before.to_lowercase().contains("[disk]"));
    let shorter = after[..section.unwrap_or(after.len())].trim_end();
    assert!(is_subsequence(shorter.chars(), before.chars()), "{before}\n----\n{after}");
}

proptest! {
    #![proptest_config(seeded_config(250))]

    #[test]
    fn random_edits_take_effect_and_keep_every_other_byte(
        choices in proptest::collection::vec(any::<u8>(), 400),
    ) {
        let mut choices = Choices(choices.into_iter());
        let (encoding, mark) = choices.one_of(&[
            (Encoding::Utf8, ""), (Encoding::Utf8, "\u{feff}"), (Encoding::Windows1252, ""),
            (Encoding::Utf16Le, "\u{feff}"), (Encoding::Utf16Be, "\u{feff}"),
        ]);
        let (newline, has_final_newline) = (choices.one_of(&["\n", "\r\n", "\r"]), choices.below(3) > 0);
        let (mut text, mut model) = Author::write(&mut choices);
        if let Encoding::Windows1252 = encoding {
            text = text.replace('\u{a0}', " ");
        }
        text.truncate(text.len() - usize::from(!has_final_newline && text.lines().count() > 1));
        let mut bytes = encoding.encode(&format!("{mark}{}", text.replace('\n', newline)));
        let open = |bytes: &[u8]| Draft::from_bytes(bytes.into(), None).unwrap_or_else(|report| panic!("{report}"));
        let mut all_at_once = open(&bytes);
        prop_assert_eq!(&Model::of(&all_at_once), &model);
        prop_assert_eq!(&all_at_once.to_bytes(), &bytes);

        for step in 0..8 {
            let (path, value) = random_edit(&mut choices, &mut model, step);
            let mut draft = open(&bytes);
            edit(&mut draft, &path, value);
            edit(&mut all_at_once, &path, value);
            let saved = draft.to_bytes();
            let [before, after] = [&bytes, &saved].map(|bytes| encoding.decode(bytes));
            match value.map(|value| (model.values.insert(path.clone(), value), value)) {
                Some((Some(old), new)) => assert_replaced(&before, &after, old, new),
                Some((None, _)) => assert_added(&before, &after, newline),
                None => assert_removed(&before, &after, newline, &path, &mut model),
            }
            prop_assert!(after.starts_with(mark) && !after.replace(newline, "").contains(['\r', '\n']));
            prop_assert_eq!(&Model::of(&open(&saved)), &model, "{} in\n{}", path, after);
            bytes = saved;
        }
        prop_assert_eq!(Model::of(&open(&all_at_once.to_bytes())), model);
    }
}

/// The text after some settings. One with no `=` is a key to remove.
fn edited(text: &str, settings: &[&str]) -> String {
    let mut draft = Draft::parse(text).unwrap();
    for setting in settings {
        match setting.contains('=') {
            true => draft.apply(setting).unwrap(),
            false => assert!(draft.unset(setting).unwrap()),
        }
    }
    draft.to_text()
}

#[test]
fn a_new_key_follows_the_form_of_its_neighbors() {
    for (text, setting, wanted) in [
        (
            "[Camera]\n  r = 9 # a\n\n# b\n[sky]",
            "camera.phi=1",
            "[Camera]\n  r = 9 # a\n  phi = 1\n\n# b\n[sky]",
        ),
        (
            "Camera.r = 9\nsky.yaw = 2\n",
            "camera.phi=1",
            "Camera.r = 9\nCamera.phi = 1\nsky.yaw = 2\n",
        ),
        ("camera = { r = 9 } # a", "camera.phi=1", "camera = { r = 9, phi = 1 } # a"),
        ("camera = {}", "camera.phi=1e9", "camera = { phi = 1e9 }"),
        (
            "[Camera.motion]\nvelocity = [0, 0, 0]\n",
            "camera.r=9",
            "[Camera.motion]\nvelocity = [0, 0, 0]\n\n[Camera]\nr = 9\n",
        ),
        (
            "camera.motion.velocity = [0, 0, 0]\n",
            "camera.motion=orbit",
            "[camera]\nmotion = \"orbit\"\n",
        ),
        (
            "[[object]]\n\n# a\n[sky]\n",
            "object.2.r=9",
            "[[object]]\n\n[[object]]\nr = 9\n\n# a\n[sky]\n",
        ),
        ("camera.r = 1e1", "camera.r=10", "camera.r = 1e1"),
        ("", r#"black_hole.name='"a\'"#, "[black_hole]\nname = \"\\\"a\\\\\"\n"),
    ] {
        assert_eq!(edited(text, &[setting]), wanted);
    }
}

#[test]
fn the_comments_of_a_list_stay_with_their_entries() {
    let entries = [
        "[[object]] # one\nr = 9\n",
        "[[object]] # two\nr = 9\n",
        "[[object]] # three\nr = 30.0\n",
    ];
    let text = format!("# Mine\n{}", entries.join("\n"));
    let [_, second, third] = entries;
    assert_eq!(edited(&text, &["object.1"]), format!("# Mine\n\n{second}\n{third}"));
    // Python sets a whole list.
    let longer = edited(&text, &["object=[{r=9},{r=9},{r=20},{r=30}]"]);
    assert_eq!(longer, text.replace(third, &format!("[[object]]\nr = 20\n\n{third}")));
    let baked = Vec::from_iter((0..300).map(|time| format!("{{time={time}}}"))).join(",");
    let baked = edited("[[keyframe]]\ntime = 0.5", &[&format!("keyframe=[{baked}]")]);
    assert_eq!(animation(&baked, "").frames(), 299 * 24);
}

#[test]
fn a_new_name_with_an_accent_is_read_back_from_a_file_that_is_not_utf8() {
    let mut draft = Draft::from_bytes(b"# caf\xe9\r\nsky.texture = 'grid'".into(), None).unwrap();
    draft.set("sky.texture", "lactée.png").unwrap();
    assert_eq!(draft.to_bytes(), b"# caf\xe9\r\nsky.texture = \"lact\\u00E9e.png\"");
}

#[test]
fn a_keyframes_own_key_is_set_read_and_removed_by_its_path() {
    let text = "[[object]]\nname = 'Miller'\n[[keyframe]]\ntime = 2\ncamera.r = 20\nobject.miller.r = 30\n";
    let settings = ["Keyframe.1.Camera.R=25", "keyframe.1.object.1.r=35"];
    assert_eq!(edited(text, &settings), text.replace("20", "25").replace("30", "35"));
    assert_eq!(edited(text, &["keyframe.1.camera.r"]), text.replace("camera.r = 20\n", ""));
    let film = overridden(text, &settings.join(" "));
    assert_eq!(film.scene_at(2.0).unwrap().optics.camera.placement().r, 25.0);
    assert_eq!(film.draft().value("keyframe.1.camera.r").unwrap(), Some(25.0.into()));
}

/// Adds the first view of a scene with `settings` as a keyframe, as the preview's `k` does.
fn add_keyframe(draft: Draft, settings: &str) -> Result<(Animation, String), String> {
    let film = Animation::new(&with_settings(draft, settings)).unwrap();
    let view = View::new(film.clone().into(), 0.0).unwrap();
    let added = film.with_keyframe(&view, None).map_err(|report| report.message().to_owned())?;
    Ok((added.0, added.1))
}

#[test]
fn a_keyframe_leaves_a_file_that_opens_without_the_overrides() {
    let still = || Draft::parse("camera.r = 50\n[jet]\n").unwrap();
    let (_, text) =
        add_keyframe(still(), "camera.projection=fisheye camera.fov=250 camera.r=30").unwrap();
    let end = *animation(&text, "").scene_at(4.0).unwrap().optics.camera.placement();
    assert_eq!((end.r, end.projection.field()), (30.0, 45.0));

    let refusal = add_keyframe(still(), "camera.motion=free-fall camera.r=1.5");
    assert!(refusal.is_err_and(|message| message.contains("--set") && message.contains("horizon")));
}

#[test]
fn a_key_that_was_unset_stays_so_when_a_keyframe_is_added() {
    let mut draft = Draft::parse("camera.r = 50\n[jet]\n").unwrap();
    draft.unset("jet").unwrap();
    let (film, text) = add_keyframe(draft, "").unwrap();
    assert!(film.scene_at(0.0).unwrap().look.matter.jet.is_none() && text.contains("[jet]"));
}
