//! Parses one row of a star catalog, given its cells and the roles that the header gave its columns.
//!
//! The *roles* list the columns of each angle, best first, and those of the magnitudes. A column's `kind` is an angle's
//! unit or a magnitude's passband. A *visual* passband is near enough to Johnson's V to say how bright a star is.
//! `settings` are the user's own choice of columns and unit, and `normalized` keeps only ASCII letters and digits, in
//! lower case.

use csv::StringRecord;

use super::angle;
use super::columns::{CatalogColumn, ColumnRoles, ColumnUnit};
use super::entry::CatalogEntry;
use super::photometry::{self, Passband};
use super::settings::Columns;
use super::text::{has_digit, normalized, parse_number};

/// Only the Sun has an apparent magnitude below this.
const SUN_MAGNITUDE_LIMIT: f64 = -26.0;
/// No real magnitude or color index is further from 0 than these, so a column with such a value holds something else.
const MAX_MAGNITUDE: f64 = 40.0;
const MAX_COLOR_INDEX: f64 = 10.0;

/// What a row of a table turned out to be.
pub enum ParsedRow {
    Star(CatalogEntry),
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
    let first = text(roles.right_ascension[0].index);
    if !has_digit(first) && angle::unit_named(first).is_some() {
        return read_units(cells, roles, settings).map(|()| ParsedRow::Skipped);
    }

    // A cell that a short row lacks does not count as blank, so that the row is reported as an error.
    let is_given = |index: usize| !cells.get(index).is_some_and(is_blank);
    let ra = roles.right_ascension.iter_mut().find(|column| is_given(column.index));
    let dec = roles.declination.iter().find(|column| is_given(column.index));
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
    let right_ascension = angle::right_ascension(ra_text, &mut ra.kind).ok_or_else(|| {
        error(
            ra,
            ra_text,
            "a right ascension of up to 24 hours or 360 degrees; `stars.ra_unit` says which",
        )
    })?;
    // A small sexagesimal angle with no unit's letter is likely to be in hours, though its column says degrees.
    let is_in_doubt =
        ra.kind == ColumnUnit::Degrees && settings.unit.is_none() && right_ascension <= 24.0;
    if is_in_doubt && parse_number(ra_text).is_none() && !ra_text.contains(['h', 'd', '°']) {
        return Err(error(ra, ra_text, "in hours or in degrees; say which with `stars.ra_unit`"));
    }
    let declination = angle::declination(dec_text, dec.kind)
        .ok_or_else(|| error(dec, dec_text, "a declination from -90 to 90 degrees"))?;
    // `has_sun` marks a catalog that is known to list the Sun.
    if roles.has_sun && magnitude < SUN_MAGNITUDE_LIMIT {
        return Ok(ParsedRow::Skipped);
    }
    let [right_ascension, declination, magnitude, color_index] =
        [right_ascension, declination, magnitude, color].map(|value| value as f32);
    Ok(ParsedRow::Star(CatalogEntry { right_ascension, declination, magnitude, color_index }))
}

/// Reads the row of units that archives put under a header into `roles`. The scene's settings overrule it.
fn read_units(
    cells: &StringRecord,
    roles: &mut ColumnRoles,
    settings: &Columns,
) -> Result<(), String> {
    let text = |index: usize| cells.get(index).unwrap_or_default().trim();
    let columns = roles.right_ascension.iter_mut().chain(&mut roles.declination);
    for column in columns.filter(|_| settings.unit.is_none()) {
        column.kind = angle::unit_named(text(column.index)).unwrap_or(column.kind);
    }
    // A unit with `/` or `%` shows that a column is no magnitude, such as a velocity in km/s under the name V.
    let is_not_magnitude =
        |column: &&CatalogColumn<Passband>| text(column.index).contains(['/', '%']);
    match roles.passbands.iter().find(is_not_magnitude).filter(|_| settings.magnitude.is_none()) {
        Some(CatalogColumn { index, name, .. }) => Err(format!(
            "{name} is in {:.40}, and so no magnitude; name one with `stars.magnitude_column`",
            text(*index)
        )),
        None => Ok(()),
    }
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
