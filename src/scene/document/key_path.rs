//! Dotted key paths, such as `camera.r` and `object.2.radius`, into a scene's [normalized](super::normalize) table: its
//! TOML, with names and types in canonical form.
//!
//! A number in a path selects an entry of an array of tables, counted from 1. Users may also select an object by its
//! name, which [`normalize`] turns into its number. An *object* is a planet or a star.
//!
//! [`ROOT`] is the tree of declared [`Key`]s, in which one that `repeats` is an array of tables. Names are compared
//! after [`fold_name`], which drops letter case and separators. A `Problem` is an error about one key.

use toml::{Table, Value};

use super::unknown_key::unknown_key;
use crate::scene::Problem;
use crate::scene::keys::{Key, ROOT};
use crate::scene::spelling::{closest_match, fold_name};

/// The name of the `[[object]]` array of tables.
pub const OBJECT: &str = "object";
/// The name of the `[[keyframe]]` array of tables.
pub const KEYFRAME: &str = "keyframe";

/// The prefix of a path that sets the value from which a key's keyframes start, as in `keyframe.0.camera.r`.
pub const START: &str = "keyframe.0.";

/// The value at a normalized path.
pub fn get<'a>(scene: &'a Table, path: &str) -> Option<&'a Value> {
    let mut names = path.split('.');
    let first = scene.get(names.next()?)?;
    names.try_fold(first, |value, name| match value {
        Value::Array(list) => list.get(index_of(name)?),
        _ => value.get(name),
    })
}

fn get_mut<'a>(scene: &'a mut Table, path: &str) -> Option<&'a mut Value> {
    let mut names = path.split('.');
    let first = scene.get_mut(names.next()?)?;
    names.try_fold(first, |value, name| match value {
        Value::Array(list) => list.get_mut(index_of(name)?),
        _ => value.get_mut(name),
    })
}

fn index_of(number: &str) -> Option<usize> {
    number.parse::<usize>().ok()?.checked_sub(1)
}

/// Sets the value at a normalized path, and adds the tables and the list's entry that lead to it. An empty table leaves
/// one that is there as it is.
pub fn insert(scene: &mut Table, path: &str, value: Value) {
    if let Some(old) = get_mut(scene, path) {
        if value.as_table().is_none_or(|members| !members.is_empty()) {
            *old = value;
        }
        return;
    }
    let Some((parent, name)) = path.rsplit_once('.') else {
        return drop(scene.insert(path.into(), value));
    };
    match get_mut(scene, parent) {
        Some(Value::Array(list)) => list.push(value),
        Some(Value::Table(table)) => drop(table.insert(name.into(), value)),
        _ if is_list(parent) => insert(scene, parent, vec![value].into()),
        _ => insert(scene, parent, nest(&[name], value)),
    }
}

/// Removes and returns the value at a normalized path, which may be a whole table or an entry of an array.
pub fn remove(scene: &mut Table, path: &str) -> Option<Value> {
    let Some((parent, name)) = path.rsplit_once('.') else { return scene.remove(path) };
    match get_mut(scene, parent)? {
        Value::Table(table) => table.remove(name),
        Value::Array(list) => {
            let index = index_of(name).filter(|&index| index < list.len())?;
            Some(list.remove(index))
        }
        _ => None,
    }
}

/// The value within tables of these names: `["a", "b"]` gives `{ a = { b = value } }`.
pub fn nest(names: &[impl AsRef<str>], value: Value) -> Value {
    let wrap = |value, name: &str| Table::from_iter([(name.into(), value)]).into();
    names.iter().map(AsRef::as_ref).rfold(value, wrap)
}

/// Whether a normalized path is that of a whole array of tables.
pub fn is_list(path: &str) -> bool {
    [OBJECT, KEYFRAME].contains(&path)
}

/// The list's name and the entry's number, if a normalized path is that of a whole object or keyframe.
pub fn list_entry(path: &str) -> Option<(&str, usize)> {
    let (list, number) = path.split_once('.').filter(|(list, _)| is_list(list))?;
    Some((list, number.parse().ok()?))
}

/// Whether `path` is `outer`, or leads through it.
pub fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether a normalized path is that of a table of keys, and not of one key, whose value may be an inline table too.
pub fn is_table(path: &str) -> bool {
    let (mut key, mut names) = (&*ROOT, path.split('.'));
    while let Some(member) = names.next().and_then(|name| member(key, name)) {
        key = member;
        if key.repeats {
            names.next();
        }
    }
    !key.members.is_empty()
}

/// The declaration of `name` within `table`. A keyframe holds any of the scene's tables, besides its own keys.
pub fn member<'a>(table: &'a Key, name: &str) -> Option<&'a Key> {
    let in_keyframe = |member: &&Key| table.name == KEYFRAME && member.name != KEYFRAME;
    table.member(name).or_else(|| ROOT.member(name).filter(in_keyframe))
}

/// The names that follow [`START`], if these begin with it in any spelling.
pub fn after_start<'a>(names: &'a [&'a str]) -> Option<&'a [&'a str]> {
    match names {
        [list, "0", rest @ ..] if fold_name(list) == KEYFRAME && !rest.is_empty() => Some(rest),
        _ => None,
    }
}

/// The canonical form of a path as a user has `written` it: `Object.Miller.R` may become `object.2.r`.
pub fn normalize(scene: &Table, written: &str) -> Result<String, Problem> {
    let names = Vec::from_iter(written.split('.').map(str::trim));
    let mut names = after_start(&names).unwrap_or(&names).iter();
    let (mut key, mut path) = (&*ROOT, String::new());
    while let Some(name) = names.next() {
        let dot = if path.is_empty() { "" } else { "." };
        key = member(key, name).ok_or_else(|| unknown_key(name, key, &format!("{path}{dot}")))?;
        path += &format!("{dot}{}", key.name);
        if key.repeats
            && let Some(id) = names.next()
        {
            path = match is_list(&path) {
                true => format!("{path}.{}", entry_number(scene, key, id)?),
                false => join(scene, &path, id)?,
            };
        }
    }
    Ok(path)
}

/// Adds a normalized name to a normalized path, which may be empty. A keyframe refers to an object by its name or by
/// its number, so there the path takes whichever the keyframe already has.
pub fn join(scene: &Table, path: &str, name: &str) -> Result<String, Problem> {
    if path.is_empty() {
        return Ok(name.into());
    }
    if !matches!(Vec::from_iter(path.split('.'))[..], [KEYFRAME, _, OBJECT]) {
        return Ok(format!("{path}.{name}"));
    }
    let number = object_number(scene, name, path)?;
    let mut ids = get(scene, path).and_then(Value::as_table).into_iter().flat_map(Table::keys);
    let id = ids.find(|id| object_number(scene, id, path) == Ok(number));
    Ok(format!("{path}.{}", id.map_or(name, String::as_str)))
}

/// The number, from 1, of the entry `id` in the `list` of objects or of keyframes.
pub fn entry_number(scene: &Table, list: &Key, id: &str) -> Result<usize, Problem> {
    if list.name == OBJECT {
        return object_number(scene, id, OBJECT);
    }
    let count = keyframes(scene).len();
    id.parse().ok().filter(|number| (1..=count).contains(number)).ok_or_else(|| {
        Problem::new(KEYFRAME, format!("there is no keyframe `{id}`"))
            .help(format!("the scene has {count}, which are counted from 1"))
    })
}

/// The paths at which keyframes give `key` a value, such as `keyframe.2.camera.r` for `camera.r`.
pub fn keyframed_at(scene: &Table, key: &str) -> Vec<String> {
    let Some((table, name)) = key.rsplit_once('.') else { return Vec::new() };
    let path_in = |(keyframe, number): (&Value, usize)| {
        let members = match list_entry(table) {
            Some((OBJECT, object)) => {
                let is_given = |(id, members): &(&String, &Value)| {
                    members.get(name).is_some() && object_number(scene, id, OBJECT) == Ok(object)
                };
                format!("{OBJECT}.{}", keyframe.get(OBJECT)?.as_table()?.iter().find(is_given)?.0)
            }
            _ => keyframe.get(table)?.get(name).map(|_| table.into())?,
        };
        Some(format!("{KEYFRAME}.{number}.{members}.{name}"))
    };
    keyframes(scene).iter().zip(1..).filter_map(path_in).collect()
}

pub fn keyframes(scene: &Table) -> &[Value] {
    scene.get(KEYFRAME).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

pub fn objects(scene: &Table) -> &[Value] {
    scene.get(OBJECT).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The number, from 1, of the object whose name or number is `id`. A failure is reported at the key `error_path`.
pub fn object_number(scene: &Table, id: &str, error_path: &str) -> Result<usize, Problem> {
    let names: Vec<_> =
        objects(scene).iter().map(|object| object.get("name").and_then(Value::as_str)).collect();
    let by_number = id.parse().ok().filter(|number| (1..=names.len()).contains(number));
    let by_name = || {
        names
            .iter()
            .position(|name| name.map(fold_name) == Some(fold_name(id)))
            .map(|index| index + 1)
    };
    by_number.or_else(by_name).ok_or_else(|| {
        Problem::new(error_path, format!("there is no object `{id}`"))
            .help(format!("the scene has {}, which are counted from 1", names.len()))
            .did_you_mean(
                closest_match(id, names.iter().copied().flatten()).map(|name| format!("`{name}`")),
            )
    })
}
