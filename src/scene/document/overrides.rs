//! [`Overrides`]: the keys that were set or unset after a scene's text was parsed, as by `--set`, and the rules by
//! which they take precedence over that text.
//!
//! An override replaces all that the text says about its key, which includes the key's keyframes. Overrides do not
//! replace one another's keyframes, so a film can be put together from overrides in any order.
//!
//! Each path is a [normalized](super::key_path::normalize) one, and each `scene` a normalized table.

use std::collections::BTreeSet;

use toml::{Table, Value};

use super::key_path::{self, KEYFRAME, START};

/// The projections whose purpose is to show the whole sky, or half of it.
const WIDE_PROJECTIONS: [&str; 3] = ["dome", "equirectangular", "fisheye"];
const PROJECTION: &str = "camera.projection";
const FOV: &str = "camera.fov";

/// One key that was set or unset.
#[derive(Clone, Debug)]
pub struct Override {
    /// The key's dotted path. It begins with [`START`] if the key's keyframes are to stay.
    pub path: String,
    /// The new value, or `None` for a removal. An empty table adds that table if the scene lacks it.
    pub value: Option<Value>,
}

impl Override {
    /// The dotted path of what is changed.
    pub fn key(&self) -> &str {
        self.path.strip_prefix(START).unwrap_or(&self.path)
    }

    pub fn apply(&self, scene: &mut Table) {
        match &self.value {
            Some(value) => key_path::insert(scene, self.key(), value.clone()),
            None => drop(key_path::remove(scene, self.key())),
        }
        // An empty list of keyframes would make a film of a still.
        scene.retain(|_, value| value.as_array().is_none_or(|list| !list.is_empty()));
    }

    fn is_empty_table(&self) -> bool {
        self.value.as_ref().and_then(Value::as_table).is_some_and(Table::is_empty)
    }

    /// Whether a path may mean something else after this override than before it.
    fn restructures(&self) -> bool {
        self.value.is_none() || key_path::is_list(self.key())
    }
}

/// A scene's overrides.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// The overrides in order, each with the path that it had at the time.
    log: Vec<Override>,
    /// The paths whose present values come from overrides. A list that was set whole is here by its name.
    paths: BTreeSet<String>,
}

impl Overrides {
    pub fn iter(&self) -> impl Iterator<Item = &Override> {
        self.log.iter()
    }

    /// Adds an override. It takes the place of an earlier one of its key, since a preview sets some in every frame.
    pub fn push(&mut self, change: Override) {
        let key = change.key();
        if !change.is_empty_table() {
            let own_key = |path: &str| key_path::is_within(path.trim_start_matches(START), key);
            self.paths.retain(|path| !own_key(path));
            match change.value {
                Some(_) => self.paths.extend([key.into(), change.path.clone()]),
                None => self.paths = self.paths.iter().map(|path| renumbered(path, key)).collect(),
            }
        }
        if change.restructures() && !key.contains('.') {
            self.log.retain(|earlier| !key_path::is_within(earlier.key(), key));
        }
        let mut recent = self.log.iter_mut().rev().take_while(|earlier| !earlier.restructures());
        match recent.find(|earlier| earlier.key() == key && !change.restructures()) {
            Some(earlier) => *earlier = change,
            None => self.log.push(change),
        }
    }

    /// Whether the value at `path` comes from an override.
    pub fn contains(&self, path: &str) -> bool {
        let list = path.split('.').next().unwrap_or(path);
        self.paths.contains(path) || self.paths.contains(list)
    }

    /// Whether an entry was removed from the list that `path` is in, so that the text numbers the entries otherwise.
    pub fn renumbers(&self, path: &str) -> bool {
        let removed = self.log.iter().filter(|change| change.value.is_none());
        removed
            .filter_map(|change| key_path::list_entry(change.key()))
            .any(|(list, _)| key_path::is_within(path, list))
    }

    /// Whether an override gives `key` a keyframe or a starting value, and so means it to be animated.
    pub fn animates(&self, scene: &Table, key: &str) -> bool {
        self.paths.contains(&format!("{START}{key}"))
            || key_path::keyframed_at(scene, key).iter().any(|path| self.contains(path))
    }

    /// The overridden keys that keep their values for the whole film, though the text has keyframes for them.
    pub fn held_keys<'a>(&'a self, scene: &'a Table) -> impl Iterator<Item = &'a str> {
        let is_held = |key: &&str| {
            !key_path::is_within(key, KEYFRAME)
                && !key_path::keyframed_at(scene, key).is_empty()
                && !self.animates(scene, key)
        };
        self.paths.iter().map(String::as_str).filter(is_held)
    }

    /// The paths of the values in `scene` that the overrides of other paths displace. `scene` has the overrides, and
    /// `written` is the text's own table.
    ///
    /// These are the keyframe values of the [held keys](Self::held_keys), and a field of view that was chosen for
    /// another projection: 44° of a dome would not even show the hole.
    pub fn displaced(&self, scene: &Table, written: &Table) -> Vec<String> {
        let mut keys = BTreeSet::from_iter(self.held_keys(scene));
        let widens =
            changed_projection(scene, written).is_some_and(|name| WIDE_PROJECTIONS.contains(&name));
        keys.extend((widens && !self.animates(scene, FOV)).then_some(FOV));
        let has_written_fov = key_path::get(scene, FOV).is_some() && !self.contains(FOV);
        let keyframed = keys.into_iter().flat_map(|key| key_path::keyframed_at(scene, key));
        (widens && has_written_fov).then(|| FOV.into()).into_iter().chain(keyframed).collect()
    }
}

/// The projection of `scene`, if it is not that of `written`.
pub fn changed_projection<'a>(scene: &'a Table, written: &Table) -> Option<&'a str> {
    fn projection(table: &Table) -> &str {
        key_path::get(table, PROJECTION).and_then(Value::as_str).unwrap_or("perspective")
    }
    Some(projection(scene)).filter(|name| *name != projection(written))
}

/// What `path` becomes once the path `removed` is gone: if that is an entry of a list, the later entries move up.
fn renumbered(path: &str, removed: &str) -> String {
    let (prefix, key) = path.split_at(path.len() - path.trim_start_matches(START).len());
    let moved = || {
        let (list, removed_number) = key_path::list_entry(removed)?;
        let (number, rest) = key.strip_prefix(list)?.strip_prefix('.')?.split_once('.')?;
        let number = number.parse::<usize>().ok().filter(|&number| number > removed_number)?;
        Some(format!("{prefix}{list}.{}.{rest}", number - 1))
    };
    moved().unwrap_or_else(|| path.into())
}
