//! Dotted paths into a tidy scene, such as `camera.r` and `object.2.radius`.

use toml::{Table, Value};

use super::normalize::unknown_key;
use super::spelling::{closest_match, fold_name};
use crate::scene::Problem;
use crate::scene::keys::ROOT;

pub const OBJECT: &str = "object";
pub const KEYFRAME: &str = "keyframe";

/// The value at a path, in which the tables of a list are counted from 1.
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

pub fn remove(scene: &mut Table, path: &str) -> Option<Value> {
    let Some((owner, name)) = path.rsplit_once('.') else { return scene.remove(path) };
    match get_mut(scene, owner)? {
        Value::Table(table) => table.remove(name),
        Value::Array(list) => {
            let index =
                name.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < list.len())?;
            Some(list.remove(index))
        }
        _ => None,
    }
}

/// A path as it is in a tidy scene, however it is spelled.
pub fn normalize(scene: &Table, written: &str) -> Result<String, Problem> {
    let (mut key, mut path, mut names) = (&*ROOT, String::new(), written.split('.').map(str::trim));
    while let Some(name) = names.next() {
        key = key.member(name).ok_or_else(|| unknown_key(name, key, &path))?;
        path += &format!("{}.", key.name);
        if key.name == OBJECT
            && let Some(called) = names.next()
        {
            path += &format!("{}.", object_number(scene, called, OBJECT)?);
        } else if key.repeats
            && let Some(called) = names.next()
        {
            path += &format!("{}.", keyframe_number(scene, called)?);
        }
    }
    path.pop();
    Ok(path)
}

/// The number of a keyframe that the scene has, as it was written.
pub fn keyframe_number(scene: &Table, called: &str) -> Result<usize, Problem> {
    let count = keyframes(scene).len();
    called.parse().ok().filter(|number| (1..=count).contains(number)).ok_or_else(|| {
        Problem::new(KEYFRAME, format!("there is no keyframe `{called}`"))
            .help(format!("the scene has {count}, which are counted from 1"))
    })
}

pub fn keyframes(scene: &Table) -> &[Value] {
    scene.get(KEYFRAME).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

pub fn objects(scene: &Table) -> &[Value] {
    scene.get(OBJECT).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The number of the object that is called this, by its name or by that number. It is written at a `place`.
pub fn object_number(scene: &Table, called: &str, place: &str) -> Result<usize, Problem> {
    let names: Vec<_> =
        objects(scene).iter().map(|object| object.get("name").and_then(Value::as_str)).collect();
    let by_number = called.parse().ok().filter(|number| (1..=names.len()).contains(number));
    let by_name = || {
        names
            .iter()
            .position(|name| name.map(fold_name) == Some(fold_name(called)))
            .map(|index| index + 1)
    };
    by_number.or_else(by_name).ok_or_else(|| {
        Problem::new(place, format!("there is no object `{called}`"))
            .help(format!("the scene has {}, which are counted from 1", names.len()))
            .did_you_mean(
                closest_match(called, names.iter().copied().flatten())
                    .map(|name| format!("`{name}`")),
            )
    })
}
