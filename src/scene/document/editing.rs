//! Setting and unsetting the keys of a [`Draft`]. Each change is checked as the scene's text is, and is recorded as
//! [overrides](super::overrides) of single keys.

use annotate_snippets::Level;
use toml::{Table, Value};

use super::key_path::{self, KEYFRAME, START};
use super::normalize::normalize_table;
use super::overrides::Override;
use crate::scene::keys::ROOT;
use crate::scene::report::ProblemLocation;
use crate::scene::{Draft, Problem, Report};

/// The most names in a key's path, as in `keyframe.0.keyframe.1.camera.motion.velocity`.
const MAX_NAMES: usize = 7;

impl Draft {
    /// Overrides the value of a key such as `"camera.r"`, `"object.1.radius"` or `"keyframe.2.camera.r"`. The number
    /// after a list's last adds an entry, and a table is merged into the one that is there. It fails, and changes
    /// nothing, if a key is unknown or a value is out of range.
    ///
    /// The value holds for the whole film, in place of any keyframes that the text gives the key. To set only the value
    /// that those start from, put `keyframe.0.` before the key.
    ///
    /// ```
    /// use kerr_render::scene::{Animation, Draft};
    ///
    /// for (key, halfway) in [("camera.r", 40.0), ("keyframe.0.camera.r", 30.0)] {
    ///     let mut draft = Draft::parse("camera.r = 60\nkeyframe = [{ time = 2, camera.r = 20 }]")?;
    ///     draft.set(key, 40)?;
    ///     assert_eq!(Animation::new(&draft)?.scene_at(1.0)?.optics.camera.placement().r, halfway);
    /// }
    /// # Ok::<(), kerr_render::scene::Report>(())
    /// ```
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), Report> {
        let value = value.into();
        let names = Vec::from_iter(key.splitn(MAX_NAMES, '.').map(str::trim));
        let changes = overrides_for(&self.edited, &names, &value).map_err(|problem| {
            let note = format!("in the setting {key}={value}");
            Report::new(Level::ERROR, &problem, ProblemLocation::Note(note))
        })?;
        self.record(changes);
        Ok(())
    }

    /// Applies an override written as `key=value`, such as `camera.r=12`. The value is read by [`Self::parse_value`].
    pub fn apply(&mut self, setting: &str) -> Result<(), Report> {
        let Some((key, value)) = setting.split_once('=') else {
            let problem = Problem::new("", format!("the setting `{setting}` has no value"))
                .help("write it as table.key=value, such as camera.r=12");
            return Err(problem.into_report());
        };
        self.set(key, Self::parse_value(value))
    }

    /// Parses a value that a user has typed: as TOML, or else as a string without quotes.
    pub fn parse_value(value: &str) -> Value {
        value.trim().parse().unwrap_or_else(|_| Value::from(value.trim()))
    }

    /// Removes a key, a table, an object (a planet or a star) or a keyframe, and returns whether the scene had it.
    pub fn unset(&mut self, key: &str) -> Result<bool, Report> {
        let path = key_path::normalize(&self.edited, key).map_err(Problem::into_report)?;
        Ok(self.remove(&path))
    }

    /// Like [`Self::unset`], for a normalized path.
    pub(super) fn remove(&mut self, path: &str) -> bool {
        let was_given = key_path::get(&self.edited, path).is_some();
        self.record(was_given.then(|| Override { path: path.into(), value: None }));
        was_given
    }

    /// Each key that was set, or with `None` unset, in order. To repeat these on the draft
    /// [without them](Self::without_overrides) gives this draft again.
    pub fn overrides(&self) -> impl Iterator<Item = (&str, Option<&Value>)> {
        self.overrides.iter().map(|change| (change.path.as_str(), change.value.as_ref()))
    }

    /// Repeats those overrides of `other` whose keys are `wanted`.
    pub(crate) fn repeat_overrides(
        &mut self,
        other: &Self,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<(), Report> {
        other.overrides.iter().filter(|change| wanted(change.key())).try_for_each(|change| {
            match &change.value {
                Some(value) => self.set(&change.path, value.clone()),
                None => self.unset(&change.path).map(drop),
            }
        })
    }

    /// A copy without the [displaced keys](Self::displaced_keys), whose file therefore renders as this draft does.
    pub fn without_displaced_keys(&self) -> Self {
        let mut draft = self.clone();
        draft.record(self.displaced_keys().into_iter().map(|path| Override { path, value: None }));
        draft
    }

    /// A copy without `[animation]`, `[move]`, the keyframes, and the keys that make the camera fall.
    pub(crate) fn without_animation(&self) -> Self {
        let mut still = self.clone();
        for path in [KEYFRAME, "animation", "move", "camera.path", "camera.release"] {
            still.remove(path);
        }
        still
    }
}

/// The overrides that set the key with these `names`, as a user has spelled them, to `value`.
fn overrides_for(scene: &Table, names: &[&str], value: &Value) -> Result<Vec<Override>, Problem> {
    if let Some(names) = key_path::after_start(names) {
        let from_start =
            |change: Override| Override { path: format!("{START}{}", change.key()), ..change };
        return Ok(overrides_for(scene, names, value)?.into_iter().map(from_start).collect());
    }
    let (declared, path, names) = match (ROOT.member(names[0]), names) {
        (Some(list), [_, id, names @ ..]) if list.repeats => {
            let count = scene.get(&list.name).and_then(Value::as_array).map_or(0, Vec::len);
            let new_number = id.parse().ok().filter(|&number| number == count + 1);
            let number = new_number.map_or_else(|| key_path::entry_number(scene, list, id), Ok)?;
            (list, format!("{}.{number}.", list.name), names)
        }
        _ => (&*ROOT, String::new(), names),
    };
    // `a.b = value` is normalized as the table `{ a = { b = value } }` in a scene's text would be.
    let entry = path.trim_end_matches('.');
    let Value::Table(written) = key_path::nest(names, value.clone()) else {
        return Err(Problem::new(entry, format!("`{entry}` must be a table"))
            .help(format!("name one of its keys: {entry}.KEY=VALUE")));
    };
    let mut changes = Vec::new();
    split_table(scene, entry, normalize_table(&written, declared, &path)?, &mut changes)?;
    Ok(changes)
}

/// Adds an override for each single key within the normalized table at `path`, which is empty for the whole scene.
fn split_table(
    scene: &Table,
    path: &str,
    table: Table,
    changes: &mut Vec<Override>,
) -> Result<(), Problem> {
    if table.is_empty() {
        changes.push(Override { path: path.into(), value: Some(table.into()) });
        return Ok(());
    }
    for (name, value) in table {
        let path = key_path::join(scene, path, &name)?;
        match value {
            Value::Table(members) if key_path::is_table(&path) => {
                split_table(scene, &path, members, changes)?
            }
            value => changes.push(Override { path, value: Some(value) }),
        }
    }
    Ok(())
}
