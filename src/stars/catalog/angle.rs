//! Parses a star's two angles into degrees, from decimal or sexagesimal text, and settles their unit. The *longitude*
//! may be a right ascension, and the *latitude* a declination.
//!
//! A column's unit is *undetermined* if its name gives none (`Unnamed`), or says radians (`NamedRadians`), since some
//! archives give degrees under such a name. A *cell* is one field of a catalog's table.
//! `normalized` keeps only ASCII letters and digits, in lower case.

use std::f32::consts::{FRAC_PI_2, TAU};

use super::entry::CatalogEntry;
use super::roles::{ColumnUnit, PositionColumns};
use super::system::Plane;
use super::text::normalized;
use crate::input::parse_number;

/// A cell's longitude in degrees, or `None` if it is malformed or out of range.
///
/// If the column's `unit` is undetermined, a plain number is returned as it is, for [`resolve_units`]. A sexagesimal
/// angle shows that such a column is in hours if the `plane` is the equator, and otherwise in degrees, and sets `unit`.
pub fn longitude(cell: &str, unit: &mut ColumnUnit, plane: Plane) -> Option<f64> {
    if let Some(value) = parse_number(cell) {
        return in_degrees(value, *unit, 360.0);
    }
    if plane != Plane::Equator {
        *unit = ColumnUnit::Degrees;
    } else if unit.is_undetermined() {
        *unit = ColumnUnit::Hours;
    }
    let is_degrees =
        *unit == ColumnUnit::Degrees && !cell.contains('h') || cell.contains(['d', '°']);
    in_degrees(
        sexagesimal(cell)?,
        if is_degrees { ColumnUnit::Degrees } else { ColumnUnit::Hours },
        360.0,
    )
}

/// A cell's latitude in degrees, or `None` if it is malformed or out of range. A plain number of undetermined unit
/// is returned as it is, for [`resolve_units`].
pub fn latitude(cell: &str, unit: ColumnUnit) -> Option<f64> {
    match parse_number(cell) {
        Some(value) => in_degrees(value, unit, 90.0),
        None => in_degrees(sexagesimal(cell)?, ColumnUnit::Degrees, 90.0),
    }
}

/// Splits a cell that has both angles. The declination begins at its sign, or else halfway through the cell's words.
pub fn split_coordinates(cell: &str) -> [&str; 2] {
    let parts = || cell.split_whitespace();
    let signed = parts().skip(1).find(|part| part.starts_with(['+', '-', '−']));
    let second = signed.or_else(|| parts().nth(parts().count() / 2)).unwrap_or(cell);
    let (first, second) = cell.split_at(second.as_ptr().addr() - cell.as_ptr().addr());
    [first.trim(), second]
}

/// The unit that a word names, as in the row of units that archives put under a header.
pub fn unit_named(cell: &str) -> Option<ColumnUnit> {
    match &*normalized(cell) {
        "deg" | "degree" | "degrees" | "dms" => Some(ColumnUnit::Degrees),
        "h" | "hour" | "hours" | "hourangle" | "hms" => Some(ColumnUnit::Hours),
        "rad" | "radian" | "radians" => Some(ColumnUnit::Radians),
        _ => None,
    }
}

/// The unit that the YAML preamble of an ECSV (Astropy's Enhanced CSV) table declares for the column with this name.
pub fn unit_declared(preamble: &str, name: &str) -> Option<String> {
    let value = |entry: &str, key: &str| {
        Some(
            entry
                .split_once(key)?
                .1
                .split([',', '}', '\n'])
                .next()?
                .trim()
                .trim_matches('\'')
                .to_owned(),
        )
    };
    let mut entries = preamble.split("# - ");
    let entry =
        entries.find(|entry| value(entry, "name: ").is_some_and(|declared| declared == name))?;
    value(entry, "unit: ")
}

/// Settles any unit that is still undetermined after a whole table is read, from the range of its values.
///
/// Columns that are named as radians are converted to degrees if all their values fit that. A right ascension of no
/// known unit is in degrees if any value is over 24, and is otherwise an error. Another longitude is in degrees
/// unless all positions could be in radians.
pub fn resolve_units(
    entries: &mut [CatalogEntry],
    position: &PositionColumns,
) -> Result<(), String> {
    // A column of undetermined unit is its angle's only one. A column's `kind` is its unit.
    let (ra, dec) = (&position.longitude[0], &position.latitude[0]);
    let all = |test: &dyn Fn(&CatalogEntry) -> bool| entries.iter().all(test);
    if ra.kind == ColumnUnit::Unnamed && !entries.is_empty() {
        let other_unit = if position.system.plane == Plane::Equator {
            all(&|entry| entry.right_ascension <= 24.0).then_some("hours")
        } else {
            let is_small = |entry: &CatalogEntry| {
                entry.right_ascension.abs() <= TAU && entry.declination.abs() <= FRAC_PI_2
            };
            // Stars at the origin are there in any unit.
            let is_at_origin =
                |entry: &CatalogEntry| entry.right_ascension == 0.0 && entry.declination == 0.0;
            (all(&is_small) && !all(&is_at_origin)).then_some("radians")
        };
        if let Some(unit) = other_unit {
            let name = &ra.name;
            return Err(format!(
                "its column {name} may be in {unit} or in degrees; say which with `stars.ra_unit`"
            ));
        }
    }
    // Rounding can take a number just past the end of its range.
    let is_within = |angle: f32, unit: ColumnUnit, end: f32| {
        unit != ColumnUnit::NamedRadians || angle.abs() < end + 1e-3
    };
    if all(&|entry| {
        is_within(entry.right_ascension, ra.kind, TAU)
            && is_within(entry.declination, dec.kind, FRAC_PI_2)
    }) {
        let [ra_scale, dec_scale] = [ra, dec].map(|column| {
            if column.kind == ColumnUnit::NamedRadians { 1f32.to_degrees() } else { 1.0 }
        });
        for entry in entries {
            (entry.right_ascension, entry.declination) =
                (entry.right_ascension * ra_scale, entry.declination * dec_scale);
        }
    }
    Ok(())
}

/// Converts an angle to degrees. It is `None` if the result is further from 0 than `max_degrees`, but for rounding.
fn in_degrees(value: f64, unit: ColumnUnit, max_degrees: f64) -> Option<f64> {
    let degrees = match unit {
        ColumnUnit::Hours => 15.0 * value,
        ColumnUnit::Radians => value.to_degrees(),
        _ => value,
    };
    (degrees.abs() < max_degrees + 0.01).then_some(degrees)
}

/// Parses an angle such as `-00 30 15.2`, `06:45:09` or `6h45m`, into the unit of its first part.
fn sexagesimal(cell: &str) -> Option<f64> {
    let digits = cell.trim_start_matches(['+', '-', '−']);
    let parts = digits
        .split([' ', ':', 'h', 'd', 'm', 's', '°', '\'', '"', '′', '″'])
        .filter(|part| !part.is_empty());
    let parts: Vec<f64> = parts.map(parse_number).collect::<Option<_>>()?;
    let (last, leading) = parts.split_last()?;
    let is_valid = parts.len() <= 3
        && leading.iter().all(|part| part.fract() == 0.0)
        && *last >= 0.0
        && parts[1..].iter().all(|part| (0.0..=60.0).contains(part));
    let size = parts.iter().rev().fold(0.0, |smaller, part| part + smaller / 60.0);
    is_valid.then_some(if cell.starts_with(['-', '−']) { -size } else { size })
}
