//! Writing the changes to a [`Draft`], a scene's editable TOML, back into its text, while keeping the comments, order
//! and spellings of everything else. A name may be spelled in any letter case and with any separators, both of which
//! `fold_name` drops.
//!
//! The [normalized](super::normalize) table of the original text, which has the canonical spellings, is compared with
//! the draft's present one (`table()`), and only the differences are applied to a `toml_edit` document.

use toml::{Table, Value};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::scene::Draft;
use crate::scene::spelling::fold_name;

impl Draft {
    /// The scene's text with every change written into it. Its comments, order and spellings are kept.
    ///
    /// ```
    /// let mut draft = kerr_render::scene::Draft::parse("[Camera]\nR = 20 # near\n")?;
    /// draft.set("camera.r", 12.5)?;
    /// draft.set("disk.outer", 9)?;
    /// assert_eq!(draft.to_text(), "[Camera]\nR = 12.5 # near\n\n[disk]\nouter = 9\n");
    /// # Ok::<(), kerr_render::scene::Report>(())
    /// ```
    pub fn to_text(&self) -> String {
        let written = Self::parse(self.text()).ok().zip(self.text().parse::<DocumentMut>().ok());
        let Some((written, mut document)) = written else { return self.table().to_string() };
        let is_root = true;
        apply_difference(document.as_table_mut(), written.table(), self.table(), is_root);
        document.to_string()
    }
}

/// Edits `table`, whose normalized form is `old`, so that its normalized form becomes `new`. A table that is added to
/// the document's root gets a `[header]`, and any other is written inline.
fn apply_difference(table: &mut dyn TableLike, old: &Table, new: &Table, is_root: bool) {
    for name in old.keys().filter(|name| !new.contains_key(*name)) {
        table.remove(&spelling_in(table, name));
    }
    for (name, value) in new.iter().filter(|(name, value)| old.get(*name) != Some(value)) {
        let spelling = spelling_in(table, name);
        let updated = table
            .get_mut(&spelling)
            .zip(old.get(name))
            .and_then(|(item, old)| update_in_place(item, old, value));
        if updated.is_none() {
            table.insert(
                &spelling,
                if is_root { with_header(format_value(value)) } else { format_value(value).into() },
            );
        }
    }
}

/// Turns an inline table into a `[table]`, and an array of inline tables into `[[tables]]`.
fn with_header(value: toml_edit::Value) -> Item {
    match value {
        toml_edit::Value::InlineTable(table) => table.into_table().into(),
        other => {
            Item::Value(other).into_array_of_tables().map_or_else(|item| item, Item::ArrayOfTables)
        }
    }
}

/// Changes `item` from `old` to `new` where it stands in the text. `None` if its shape does not allow that, as when an
/// array of tables changes its length. The caller then replaces it whole.
fn update_in_place(item: &mut Item, old: &Value, new: &Value) -> Option<()> {
    match (old, new) {
        (Value::Table(old), Value::Table(new)) => {
            let is_root = false;
            apply_difference(item.as_table_like_mut()?, old, new, is_root)
        }
        (Value::Array(old), Value::Array(new))
            if old.len() == new.len() && new.iter().all(Value::is_table) =>
        {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                update_in_place(item.get_mut(index)?, old, new)?;
            }
        }
        _ => replace_keeping_comments(item.as_value_mut()?, format_value(new)),
    }
    Some(())
}

/// Replaces a value, and keeps the spaces and any comment around it.
pub fn replace_keeping_comments(old: &mut toml_edit::Value, mut new: toml_edit::Value) {
    *new.decor_mut() = old.decor().clone();
    *old = new;
}

/// Formats a value as a person would write it: a whole float has no `.0`, and a very large or small one has an
/// exponent.
fn format_value(value: &Value) -> toml_edit::Value {
    let text = match *value {
        Value::Array(ref items) => return items.iter().map(format_value).collect(),
        Value::Table(ref members) => {
            return members
                .iter()
                .map(|(name, value)| (name.as_str(), format_value(value)))
                .collect();
        }
        Value::Float(number) if number != 0.0 && !(1e-4..1e7).contains(&number.abs()) => {
            format!("{number:e}")
        }
        Value::Float(number) => number.to_string(),
        _ => value.to_string(),
    };
    text.parse().unwrap_or_else(|_| text.into())
}

/// The spelling that the key `name` has in `table`, or `name` itself if the table has no such key.
pub fn spelling_in(table: &dyn TableLike, name: &str) -> String {
    table
        .iter()
        .map(|(written, _)| written)
        .find(|written| fold_name(written) == fold_name(name))
        .unwrap_or(name)
        .into()
}
