//! A star's place, as one number or as sexagesimal ones.

use std::f32::consts::{FRAC_PI_2, TAU};

use super::columns::{ColumnRoles, ColumnUnit};
use super::entry::CatalogEntry;
use super::text::{normalized, parse_number};

/// The degrees in a cell with a right ascension. A plain number whose unit is still open is left as it is, for [`settle`].
/// A sexagesimal one shows that such a column is in hours.
pub fn right_ascension(cell: &str, unit: &mut ColumnUnit) -> Option<f64> {
    if let Some(value) = parse_number(cell) {
        return in_degrees(value, *unit, 360.0);
    }
    if unit.is_undetermined() {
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

/// The same for a declination.
pub fn declination(cell: &str, unit: ColumnUnit) -> Option<f64> {
    match parse_number(cell) {
        Some(value) => in_degrees(value, unit, 90.0),
        None => in_degrees(sexagesimal(cell)?, ColumnUnit::Degrees, 90.0),
    }
}

/// The two angles in a cell that has both, of which the second begins at its sign, or else halfway.
pub fn split_coordinates(cell: &str) -> [&str; 2] {
    let parts = || cell.split_whitespace();
    let signed = parts().skip(1).find(|part| part.starts_with(['+', '-', '−']));
    let second = signed.or_else(|| parts().nth(parts().count() / 2)).unwrap_or(cell);
    let (first, second) = cell.split_at(second.as_ptr().addr() - cell.as_ptr().addr());
    [first.trim(), second]
}

/// The unit in a cell of the row of units that archives put under a header.
pub fn unit_named(cell: &str) -> Option<ColumnUnit> {
    match &*normalized(cell) {
        "deg" | "degree" | "degrees" | "dms" => Some(ColumnUnit::Degrees),
        "h" | "hour" | "hours" | "hourangle" | "hms" => Some(ColumnUnit::Hours),
        "rad" | "radians" => Some(ColumnUnit::Radians),
        _ => None,
    }
}

/// The unit that the YAML above an ECSV table gives a column.
pub fn unit_declared(preamble: &str, name: &str) -> Option<ColumnUnit> {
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
    let entry = entries.find(|entry| value(entry, "name: ").is_some_and(|own| own == name))?;
    unit_named(&value(entry, "unit: ")?)
}

/// Puts a whole table into degrees, where only the range of its numbers can tell their unit.
pub fn resolve_units(entries: &mut [CatalogEntry], roles: &ColumnRoles) -> Result<(), String> {
    let (ra, dec) = (&roles.right_ascension[0], &roles.declination[0]);
    let all = |test: &dyn Fn(&CatalogEntry) -> bool| entries.iter().all(test);
    if ra.kind == ColumnUnit::Unnamed
        && !entries.is_empty()
        && all(&|entry| entry.right_ascension <= 24.0)
    {
        return Err(format!(
            "its column {} may be in hours or in degrees; say which with `stars.ra_unit`",
            ra.name
        ));
    }
    // Rounding can take a number just past the end of its range.
    let is_within = |angle: f32, unit: ColumnUnit, end: f32| {
        unit != ColumnUnit::NamedRadians || angle.abs() < end + 1e-3
    };
    if all(&|entry| {
        is_within(entry.right_ascension, ra.kind, TAU)
            && is_within(entry.declination, dec.kind, FRAC_PI_2)
    }) {
        let [across, up] = [ra, dec].map(|column| {
            if column.kind == ColumnUnit::NamedRadians { 1f32.to_degrees() } else { 1.0 }
        });
        for entry in entries {
            (entry.right_ascension, entry.declination) =
                (entry.right_ascension * across, entry.declination * up);
        }
    }
    Ok(())
}

fn in_degrees(value: f64, unit: ColumnUnit, most: f64) -> Option<f64> {
    let degrees = match unit {
        ColumnUnit::Hours => 15.0 * value,
        ColumnUnit::Radians => value.to_degrees(),
        _ => value,
    };
    (degrees.abs() < most + 0.01).then_some(degrees)
}

/// A number such as `-00 30 15.2`, `06:45:09` or `6h45m`.
fn sexagesimal(cell: &str) -> Option<f64> {
    let digits = cell.trim_start_matches(['+', '-', '−']);
    let parts = digits
        .split([' ', ':', 'h', 'd', 'm', 's', '°', '\'', '"', '′', '″'])
        .filter(|part| !part.is_empty());
    let parts: Vec<f64> = parts.map(parse_number).collect::<Option<_>>()?;
    let (last, wholes) = parts.split_last()?;
    let is_sound = parts.len() <= 3
        && wholes.iter().all(|part| part.fract() == 0.0)
        && *last >= 0.0
        && parts[1..].iter().all(|part| (0.0..=60.0).contains(part));
    let size = parts.iter().rev().fold(0.0, |smaller, part| part + smaller / 60.0);
    is_sound.then_some(if cell.starts_with(['-', '−']) { -size } else { size })
}
