//! Reading a draft's keys with their defaults, and giving a key its default again.

use toml::{Table, Value};

use super::key_path;
use crate::scene::{Draft, Problem, Report};

impl Draft {
    /// The value of a key: as it is given, or else its default, if it has one. A whole table has none.
    pub fn value(&self, key: &str) -> Result<Option<Value>, Report> {
        let key = key_path::normalize(self.table(), key).map_err(Problem::into_report)?;
        Ok(if key.contains('.') {
            key_path::get(&self.values(), &key).cloned()
        } else {
            self.get(&key).cloned()
        })
    }

    /// Those of all keys, even in tables that it has not.
    pub fn values(&self) -> Table {
        let Ok(settings) = self.settings() else { return self.table().clone() };
        let [mut values, own] = [settings.with_defaults(), settings]
            .map(|all| Table::try_from(all).unwrap_or_default());
        for (name, value) in own.into_iter().chain(self.table().clone()) {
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

    /// Takes away a key, a table or an object, and returns whether it was given.
    pub fn unset(&mut self, key: &str) -> Result<bool, Report> {
        let key = key_path::normalize(self.table(), key).map_err(Problem::into_report)?;
        let was_given = key_path::remove(self.table_mut(), &key).is_some();
        self.table_mut().retain(|_, value| value.as_array().is_none_or(|list| !list.is_empty()));
        Ok(was_given)
    }
}
