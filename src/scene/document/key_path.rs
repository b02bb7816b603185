//! Dotted key paths, such as `camera.r` and `object.2.radius`, into a scene's [normalized](super::normalize) table: its
//! TOML, with names and types in canonical form.
//!
//! A number in a path selects an entry of an array of tables, counted from 1. Users may also select an object by its
//! name, which [`normalize`] turns into its number. An *object* is a planet or a star.
//!
//! [`ROOT`] is the tree of declared [`Key`]s, in which one that `repeats` is an array of tables. Names are compared
//! after [`fold_name`], which drops letter case and separators. A `Problem` is an error about one key.

use toml::{Table, Value};

use crate::scene::Problem;
use crate::scene::keys::{Key, ROOT};
use crate::scene::spelling::{closest_match, fold_name};

/// The name of the `[[object]]` array of tables.
pub const OBJECT: &str = "object";
/// The name of the `[[keyframe]]` array of tables.
pub const KEYFRAME: &str = "keyframe";

/// The value at a normalized path.
pub fn get<'a>(scene: &'a Table, path: &str) -> Option<&'a Value> {
    let mut names = path.split('.');
    let first = scene.get(names.next()?)?;
    names.try_fold(first, |value, name| match name.parse::<usize>() {
        Ok(number) => value.get(number.checked_sub(1)?),
        Err(_) => value.get(name),
    })
}

pub fn get_mut<'a>(scene: &'a mut Table, path: &str) -> Option<&'a mut Value> {
    let mut names = path.split('.');
    let first = scene.get_mut(names.next()?)?;
    names.try_fold(first, |value, name| match name.parse::<usize>() {
        Ok(number) => value.get_mut(number.checked_sub(1)?),
        Err(_) => value.get_mut(name),
    })
}

/// Removes and returns the value at a normalized path, which may be a whole table or an entry of an array.
pub fn remove(scene: &mut Table, path: &str) -> Option<Value> {
    let Some((parent, name)) = path.rsplit_once('.') else { return scene.remove(path) };
    match get_mut(scene, parent)? {
        Value::Table(table) => table.remove(name),
        Value::Array(list) => {
            let index =
                name.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < list.len())?;
            Some(list.remove(index))
        }
        _ => None,
    }
}

/// The canonical form of a path as a user has `written` it: `Object.Miller.R` may become `object.2.r`.
pub fn normalize(scene: &Table, written: &str) -> Result<String, Problem> {
    let (mut key, mut path, mut names) = (&*ROOT, String::new(), written.split('.').map(str::trim));
    while let Some(name) = names.next() {
        key = key.member(name).ok_or_else(|| unknown_key(name, key, &path))?;
        path += &format!("{}.", key.name);
        if key.name == OBJECT
            && let Some(id) = names.next()
        {
            path += &format!("{}.", object_number(scene, id, OBJECT)?);
        } else if key.repeats
            && let Some(id) = names.next()
        {
            path += &format!("{}.", keyframe_number(scene, id)?);
        }
    }
    path.pop();
    Ok(path)
}

/// Parses `id` as the number of one of the scene's keyframes, which are counted from 1 in the order written.
pub fn keyframe_number(scene: &Table, id: &str) -> Result<usize, Problem> {
    let count = keyframes(scene).len();
    id.parse().ok().filter(|number| (1..=count).contains(number)).ok_or_else(|| {
        Problem::new(KEYFRAME, format!("there is no keyframe `{id}`"))
            .help(format!("the scene has {count}, which are counted from 1"))
    })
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

/// The error for a `name` that is not a key of the table `parent`, with a guess at what was meant. `path` is that
/// table's dotted path, with a final dot.
pub fn unknown_key(name: &str, parent: &Key, path: &str) -> Problem {
    let full_path = format!("{path}{name}");
    let problem = Problem::new(&full_path, format!("unknown key `{full_path}`"));
    let valid_names = || parent.members.iter().map(|key| key.name.as_str());
    let in_other_tables: Vec<_> = ROOT
        .members
        .iter()
        .filter(|table| !table.repeats)
        .filter_map(|table| Some(format!("`{}.{}`", table.name, table.member(name)?.name)))
        .collect();
    // A keyframe may also hold any of the scene's tables.
    let table_names =
        ROOT.members.iter().map(|table| table.name.as_str()).filter(|_| parent.name == KEYFRAME);
    match closest_match(name, valid_names().chain(table_names)) {
        // An object shares many names with other tables, so a near miss among its own keys is the better guess.
        Some(name) if parent.repeats && parent.name != KEYFRAME => {
            problem.did_you_mean(Some(format!("`{name}`")))
        }
        _ if !in_other_tables.is_empty() => {
            problem.did_you_mean(Some(in_other_tables.join(" or ")))
        }
        Some(name) => problem.did_you_mean(Some(format!("`{name}`"))),
        None => problem
            .help(format!("the keys here are {}", valid_names().collect::<Vec<_>>().join(", "))),
    }
}
