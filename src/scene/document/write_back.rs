//! Writing a draft's changes into its text, and leaving all else there as it was written.

use toml::{Table, Value};
use toml_edit::{DocumentMut, Item, TableLike};

use super::spelling::fold_name;
use crate::scene::Draft;

impl Draft {
    /// Its text with every change in it, and with its comments, its order and its spellings.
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
        apply_difference(document.as_table_mut(), written.table(), self.table(), true);
        document.to_string()
    }
}

/// Makes a table that says one thing say another. The tables that are added to the root get headers.
fn apply_difference(table: &mut dyn TableLike, old: &Table, new: &Table, is_root: bool) {
    for name in old.keys().filter(|name| !new.contains_key(*name)) {
        table.remove(&spelling_in(table, name));
    }
    for (name, value) in new.iter().filter(|(name, value)| old.get(*name) != Some(value)) {
        let own = spelling_in(table, name);
        let kept = table
            .get_mut(&own)
            .zip(old.get(name))
            .and_then(|(item, old)| update_in_place(item, old, value));
        if kept.is_none() {
            table.insert(
                &own,
                if is_root { with_header(format_value(value)) } else { format_value(value).into() },
            );
        }
    }
}

fn with_header(value: toml_edit::Value) -> Item {
    match value {
        toml_edit::Value::InlineTable(table) => table.into_table().into(),
        other => {
            Item::Value(other).into_array_of_tables().map_or_else(|item| item, Item::ArrayOfTables)
        }
    }
}

/// Changes an item where it stands, if it keeps its shape.
fn update_in_place(item: &mut Item, old: &Value, new: &Value) -> Option<()> {
    match (old, new) {
        (Value::Table(old), Value::Table(new)) => {
            apply_difference(item.as_table_like_mut()?, old, new, false)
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

/// Replaces a value, and keeps any comment after it.
pub fn replace_keeping_comments(old: &mut toml_edit::Value, mut new: toml_edit::Value) {
    *new.decor_mut() = old.decor().clone();
    *old = new;
}

/// A value as a person would write it.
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

/// The name of a key in a table, as it is spelled there.
pub fn spelling_in(table: &dyn TableLike, name: &str) -> String {
    table
        .iter()
        .map(|(written, _)| written)
        .find(|written| fold_name(written) == fold_name(name))
        .unwrap_or(name)
        .into()
}
