//! Parses one row of a star catalog, given its cells and the roles that the header gave its columns.
//!
//! The *roles* list the columns of each angle, best first, and those of the magnitudes. A column's `kind` is an angle's
//! unit or a magnitude's passband. A *visual* passband is near enough to Johnson's V to say how bright a star is.
//! `settings` are the user's own choice of columns and unit, and `normalized` keeps only ASCII letters and digits, in
//! lower case.

use csv::StringRecord;

use super::angle;
use super::entry::CatalogEntry;
use super::notes::{epoch_as_equinox, parse_equinox};
use super::photometry::{self, Passband};
use super::roles::{CatalogColumn, ColumnRoles, ColumnUnit, EquinoxColumn};
use super::settings::Columns;
use super::system::{J2000, Plane};
use super::text::{has_digit, normalized};
use crate::input::parse_number;

/// Only the Sun has an apparent magnitude below this.
const SUN_MAGNITUDE_LIMIT: f64 = -26.0;
/// No real magnitude or color index is further from 0 than these, so a column with such a value holds something else.
const MAX_MAGNITUDE: f64 = 40.0;
const MAX_COLOR_INDEX: f64 = 10.0;

/// What a row of a table turned out to be.
pub enum ParsedRow {
    /// A star whose angles are still in the table's system, and any equinox that its row gives.
    Star(CatalogEntry, Option<f64>),
    /// The row says that the star's position or magnitude is unknown.
    Incomplete,
    /// The row gives the columns' units, or is the Sun's.
    Skipped,
}

/// Parses a row, or returns a message for the user. Where a column's name leaves its unit undetermined, a row of units
/// or a sexagesimal angle settles it, and `roles` is updated.
pub fn parse_row(
    cells: &StringRecord,
    roles: &mut ColumnRoles,
    settings: &Columns,
) -> Result<ParsedRow, String> {
    let text = |index: usize| cells.get(index).unwrap_or_default().trim();
    let [first, second] =
        [&roles.position.longitude, &roles.position.latitude].map(|columns| text(columns[0].index));
    if !has_digit(first)
        && [first, second].iter().any(|cell| !has_digit(cell) && is_angle_unit(cell))
    {
        return read_units(text, roles, settings).map(|()| ParsedRow::Skipped);
    }

    // A cell that a short row lacks does not count as blank, so that the row is reported as an error.
    let is_given = |index: usize| !cells.get(index).is_some_and(is_blank);
    let plane = roles.position.system.plane;
    let ra = roles.position.longitude.iter_mut().find(|column| is_given(column.index));
    let dec = roles.position.latitude.iter().find(|column| is_given(column.index));
    let (Some(ra), Some(dec)) = (ra, dec) else { return Ok(ParsedRow::Incomplete) };
    // One for each passband or color index, of which BP−RP is the last.
    let mut magnitudes = [None; Passband::BpMinusRp as usize + 1];
    for CatalogColumn { index, name, kind } in
        roles.passbands.iter().filter(|column| is_given(column.index))
    {
        let limit = if kind.is_color() { MAX_COLOR_INDEX } else { MAX_MAGNITUDE };
        magnitudes[*kind as usize] = match parse_number(text(*index)) {
            Some(value) if is_placeholder(value, *kind) => None,
            Some(value) if value.abs() <= limit => Some(value),
            None if *index >= cells.len() && !kind.is_visual() => None,
            _ => {
                return Err(format!(
                    "{name} is {:.40?}, and must be a number from -{limit} to {limit}",
                    text(*index)
                ));
            }
        };
    }
    let Some([magnitude, color]) = photometry::to_johnson(|band| magnitudes[band as usize]) else {
        return Ok(ParsedRow::Incomplete);
    };
    let [ra_text, dec_text] = if ra.index == dec.index {
        angle::split_coordinates(text(ra.index))
    } else {
        [text(ra.index), text(dec.index)]
    };
    let error = |column: &CatalogColumn<ColumnUnit>, cell: &str, range: &str| {
        format!("{} is {cell:.40?}, and must be {range}", column.name)
    };
    let ranges = if plane == Plane::Equator {
        [
            "a right ascension of up to 24 hours or 360 degrees; `stars.ra_unit` says which",
            "a declination from -90 to 90 degrees",
        ]
    } else {
        ["a longitude of up to 360 degrees", "a latitude from -90 to 90 degrees"]
    };
    let right_ascension = angle::longitude(ra_text, &mut ra.kind, plane)
        .ok_or_else(|| error(ra, ra_text, ranges[0]))?;
    // A small sexagesimal angle with no unit's letter is likely to be in hours, though its column says degrees.
    let is_in_doubt = plane == Plane::Equator
        && ra.kind == ColumnUnit::Degrees
        && settings.unit.is_none()
        && right_ascension <= 24.0;
    if is_in_doubt && parse_number(ra_text).is_none() && !ra_text.contains(['h', 'd', '°']) {
        return Err(error(ra, ra_text, "in hours or in degrees; say which with `stars.ra_unit`"));
    }
    let declination =
        angle::latitude(dec_text, dec.kind).ok_or_else(|| error(dec, dec_text, ranges[1]))?;
    // `has_sun` marks a catalog that is known to list the Sun.
    if roles.has_sun && magnitude < SUN_MAGNITUDE_LIMIT {
        return Ok(ParsedRow::Skipped);
    }
    let [right_ascension, declination, magnitude, color_index] =
        [right_ascension, declination, magnitude, color].map(|value| value as f32);
    let equinox = roles
        .position
        .equinox
        .as_ref()
        .map_or(Ok(None), |column| equinox_of(column, text(column.index)))?;
    Ok(ParsedRow::Star(
        CatalogEntry { right_ascension, declination, magnitude, color_index },
        equinox,
    ))
}

/// The equinox in a row's cell, if it has one.
fn equinox_of(column: &CatalogColumn<EquinoxColumn>, cell: &str) -> Result<Option<f64>, String> {
    match (column.kind, parse_equinox(cell)) {
        (EquinoxColumn::Epoch, _) => match epoch_as_equinox(cell).filter(|&year| year != J2000) {
            Some(_) if !cell.starts_with(['B', 'b']) => Err(format!(
                "{} is {cell}, which may be the equinox or only a date; call the column equinox, or set `stars.coordinates`",
                column.name
            )),
            year => Ok(year),
        },
        (_, None) if cell.eq_ignore_ascii_case("icrs") => Ok(Some(J2000)),
        (_, None) if !is_blank(cell) => Err(format!(
            "{} is {cell:.40?}, and must be a year, such as J2000 or B1950",
            column.name
        )),
        (_, year) => Ok(year),
    }
}

/// Reads the columns' units into `roles`, from the row that archives put under a header or from a file's metadata.
/// `unit_of` gives a column's by its index. The scene's settings overrule them.
pub fn read_units<'a>(
    unit_of: impl Fn(usize) -> &'a str,
    roles: &mut ColumnRoles,
    settings: &Columns,
) -> Result<(), String> {
    for column in roles.position.longitude.iter_mut().chain(&mut roles.position.latitude) {
        let unit = unit_of(column.index);
        match angle::unit_named(unit) {
            None if is_angle_unit(unit) => {
                return Err(format!("{} is in {unit}; convert it to degrees", column.name));
            }
            Some(named) if settings.unit.is_none() => column.kind = named,
            _ => {}
        }
    }
    // Such a unit shows that a column is no magnitude, but a flux or, under the name V, a velocity.
    let is_not_magnitude = |column: &&CatalogColumn<Passband>| {
        ["/", "%", "Jy", "s-1"].iter().any(|part| unit_of(column.index).contains(part))
    };
    match roles.passbands.iter().find(is_not_magnitude).filter(|_| settings.magnitude.is_none()) {
        Some(CatalogColumn { index, name, .. }) => Err(format!(
            "{name} is in {:.40}, and so no magnitude; name one with `stars.magnitude_column`",
            unit_of(*index)
        )),
        None => Ok(()),
    }
}

/// Whether a word is a unit of angle, even one that is not read.
fn is_angle_unit(word: &str) -> bool {
    angle::unit_named(word).is_some() || ["arcmin", "arcsec", "mas"].contains(&&*normalized(word))
}

/// Whether a value stands for "unknown". Archives write 99.99, −999 or −9.99 for a magnitude, and also 9.99 for a
/// color.
fn is_placeholder(value: f64, band: Passband) -> bool {
    let negative = if band.is_color() { -value.abs() } else { value };
    value.abs() >= 99.0 && value.abs().to_string().starts_with("99")
        || [-9.99, -9.999].contains(&negative)
}

/// Whether a cell says that its value is unknown.
fn is_blank(cell: &str) -> bool {
    !has_digit(cell) && ["", "na", "nan", "null", "none", "nocoord"].contains(&&*normalized(cell))
}
