//! Reading a [`Draft`]'s keys (settings) with their defaults filled in. A draft is a scene's editable TOML: `table()`
//! has only the keys that it gives, and `settings()` deserializes them. `key_path::normalize` gives a path its
//! canonical spelling, or fails for an unknown key.

use toml::{Table, Value};

use super::key_path;
use crate::scene::{Draft, Problem, Report};

impl Draft {
    /// The value at a dotted path such as `"camera.r"`: the one that the scene gives, or else the default, if the key
    /// has one. The name of a whole table gives only what the scene has in it, without defaults.
    pub fn value(&self, key: &str) -> Result<Option<Value>, Report> {
        let key = key_path::normalize(self.table(), key).map_err(Problem::into_report)?;
        Ok(if key.contains('.') {
            key_path::get(&self.values(), &key).cloned()
        } else {
            self.get(&key).cloned()
        })
    }

    /// The values of all keys, with defaults filled in, even in tables that the scene does not have.
    pub fn values(&self) -> Table {
        let Ok(settings) = self.settings() else { return self.table().clone() };
        let [mut values, deserialized] = [settings.with_defaults(), settings]
            .map(|settings| Table::try_from(settings).unwrap_or_default());
        // Lay the scene's own values over the defaults, key by key, and lastly in the form that the draft has them.
        for (name, value) in deserialized.into_iter().chain(self.table().clone()) {
            match (values.get_mut(&name), value) {
                (Some(Value::Table(table)), Value::Table(members)) => table.extend(members),
                (Some(Value::Array(tables)), Value::Array(given)) => {
                    let pairs = tables.iter_mut().zip(given).filter_map(|(table, given)| {
                        table.as_table_mut().zip(given.try_into::<Table>().ok())
                    });
                    pairs.for_each(|(table, members)| table.extend(members));
                }
                (_, value) => drop(values.insert(name, value)),
            }
        }
        values
    }
}
