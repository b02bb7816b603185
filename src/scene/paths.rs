//! Dotted paths into a tidy scene, such as `camera.r` and `object.2.radius`.

use toml::{Table, Value};

use super::Problem;
use super::spelling::{closest, fold};

pub const OBJECT: &str = "object";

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

pub fn objects(scene: &Table) -> &[Value] {
    scene.get(OBJECT).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The number of the object that is called this, by its name or by that number. It is written at a `place`.
pub fn object_number(scene: &Table, called: &str, place: &str) -> Result<usize, Problem> {
    let names: Vec<_> =
        objects(scene).iter().map(|object| object.get("name").and_then(Value::as_str)).collect();
    let by_number = called.parse().ok().filter(|number| (1..=names.len()).contains(number));
    let by_name = || {
        names.iter().position(|name| name.map(fold) == Some(fold(called))).map(|index| index + 1)
    };
    by_number.or_else(by_name).ok_or_else(|| {
        Problem::new(place, format!("there is no object `{called}`"))
            .help(format!("the scene has {}, which are counted from 1", names.len()))
            .did_you_mean(
                closest(called, names.iter().copied().flatten()).map(|name| format!("`{name}`")),
            )
    })
}
