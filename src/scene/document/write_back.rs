//! The one writer of scene files, which the preview, Python and the studio all use. It writes a [`Draft`]'s overrides
//! into the bytes that were read, and changes no other byte.
//!
//! Each override is compared with the [normalized](super::normalize) value that it replaces, and only the differences
//! are [spliced](super::splicing) in. So a key that is set to the value that it has keeps its spelling.

use toml::Value;

use super::source::Source;
use super::{key_path, splicing};
use crate::scene::{Draft, Key};

/// A list that was set whole, and needs more edits than this, is written anew. Each edit parses the text again.
const MAX_EDITS: usize = 200;

/// A change to the text, at a path of names.
enum Edit<'a> {
    Set(Vec<String>, &'a Value),
    /// Adds an entry to a list, before the one that has this number.
    Insert(Vec<String>, &'a Value),
    Remove(Vec<String>),
}

impl Draft {
    /// The scene's file with each [`set`](Self::set) and [`unset`](Self::unset) key written into it. All other bytes
    /// are as they were read: comments, spellings, line endings and the encoding.
    ///
    /// The file still has the [displaced keys](Self::displaced_keys), since nobody asked to change those.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.edited_source().0
    }

    /// The text of [`Self::to_bytes`], with no byte order mark, and with each line ended by LF.
    ///
    /// ```
    /// let mut draft = kerr_render::scene::Draft::parse("[Camera]\nR = 20 # near\n")?;
    /// draft.set("camera.r", 12.5)?;
    /// draft.set("disk.outer", 9)?;
    /// assert_eq!(draft.to_text(), "[Camera]\nR = 12.5 # near\n\n[disk]\nouter = 9\n");
    /// # Ok::<(), kerr_render::scene::Report>(())
    /// ```
    pub fn to_text(&self) -> String {
        self.edited_source().text()
    }

    fn edited_source(&self) -> Source {
        let (mut source, mut table) = (self.parsed.source.clone(), self.parsed.table.clone());
        for change in self.overrides.iter() {
            let before = table.clone();
            change.apply(&mut table);
            let mut path = Vec::from_iter(change.key().split('.').map(String::from));
            let [old, new] = [&before, &table].map(|table| key_path::get(table, change.key()));
            match new.filter(|_| change.value.is_some()) {
                Some(new) => write_difference(&mut source, path, old, new),
                None => {
                    // A list goes with its last entry.
                    let remains = table.contains_key(&path[0]);
                    path.truncate(if remains { path.len() } else { 1 });
                    splicing::remove(&mut source, &path);
                    // An empty `[disk]` is still a disk, though its last dotted key was all that said so.
                    let is_optional = Key::at(&path[0]).is_some_and(|table| table.optional);
                    if remains && is_optional && !splicing::contains(&source, &path[..1]) {
                        splicing::insert(&mut source, &path[..1], &table[&path[0]]);
                    }
                }
            }
        }
        source
    }
}

fn write_difference(source: &mut Source, path: Vec<String>, old: Option<&Value>, new: &Value) {
    let mut edits = difference(path.clone(), old, new);
    if edits.len() > MAX_EDITS {
        edits = vec![Edit::Set(path, new)];
    }
    for edit in edits {
        match edit {
            Edit::Set(path, value) => splicing::set(source, &path, value),
            Edit::Insert(path, value) => splicing::insert(source, &path, value),
            Edit::Remove(path) => splicing::remove(source, &path),
        }
    }
}

/// The edits, in order, that turn the `old` value at `path` into `new`.
fn difference<'a>(path: Vec<String>, old: Option<&Value>, new: &'a Value) -> Vec<Edit<'a>> {
    let within = |name: &str| [&path[..], &[name.into()]].concat();
    match (old, new) {
        _ if old == Some(new) => Vec::new(),
        (Some(Value::Table(old)), Value::Table(new)) => {
            let changed =
                new.iter().flat_map(|(name, value)| difference(within(name), old.get(name), value));
            let removed = old.keys().filter(|name| !new.contains_key(*name));
            changed.chain(removed.map(|name| Edit::Remove(within(name)))).collect()
        }
        (Some(Value::Array(old)), Value::Array(new)) if new.iter().all(Value::is_table) => {
            // The entries that both lists end with stay, with their comments. The others are paired in order.
            let ending = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
            let [old_count, new_count] = [old.len() - ending, new.len() - ending];
            let entry = |index: usize| within(&(index + 1).to_string());
            let changed = (0..old_count.min(new_count))
                .flat_map(|index| difference(entry(index), old.get(index), &new[index]));
            let added = (old_count..new_count).map(|index| Edit::Insert(entry(index), &new[index]));
            let removed = (new_count..old_count).rev().map(|index| Edit::Remove(entry(index)));
            changed.chain(added).chain(removed).collect()
        }
        _ => vec![Edit::Set(path, new)],
    }
}
