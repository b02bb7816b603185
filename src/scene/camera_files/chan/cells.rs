//! Splits a line of a `.chan` file into cells, as a 3D program, a text editor or a spreadsheet
//! saves them. It knows nothing of what the columns mean.

use crate::input::parse_number;

/// The cells of a line that has no comment. They are separated by white space, and by semicolons or else by commas,
/// unless those are decimal commas. A cell between two such separators may be empty.
pub fn split(line: &str) -> Vec<&str> {
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == ',' || c == ';');
    let is_decimal_comma = |(index, _): (usize, &str)| {
        line[..index].ends_with(|c: char| c.is_ascii_digit())
            && line[index + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    let has_decimal_commas =
        line.contains(char::is_whitespace) && line.match_indices(',').all(is_decimal_comma);
    let separator = if line.contains(';') || has_decimal_commas { ';' } else { ',' };
    let mut is_quoted = false;
    let fields = line.split(|c: char| {
        is_quoted ^= c == '"';
        c == separator && !is_quoted
    });
    let fields = fields.filter(|_| !line.is_empty());
    let cells = fields.flat_map(|field| {
        field.split_whitespace().chain(Some("").filter(|_| field.trim().is_empty()))
    });
    cells.map(|cell| cell.trim_matches('"')).collect()
}

/// Whether a line before the first row is meant as that row, even if it has a typing mistake, and not as a title. It
/// is if it starts with a number and is mostly numbers, or if it has more numbers than a title would.
pub fn is_row(cells: &[&str]) -> bool {
    let count = cells.iter().filter_map(|cell| parse_number(cell)).count();
    let starts_with_number = cells.first().is_some_and(|cell| parse_number(cell).is_some());
    starts_with_number && 2 * count > cells.len() || count >= 5
}
