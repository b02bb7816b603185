//! Star catalogs in CSV, as spreadsheets and archives export them.

use std::borrow::Cow;

/// The most stars in a catalog, and the most bytes in its file.
const MAX_STARS: usize = 50_000_000;
pub const MAX_BYTES: u64 = 4 << 30;

/// The header may follow this many lines of titles and comments.
const MAX_PREAMBLE: usize = 1000;

/// The color of a star that has none: about the Sun's, and about the mean.
const UNKNOWN_COLOR: f32 = 0.65;

/// Each column's name, then what archives call it, in lower case and without punctuation.
const COLUMNS: [(&str, &[&str]); 4] = [
    ("ra_deg", &["radeg", "raj2000", "raicrs"]),
    ("dec_deg", &["decdeg", "dedeg", "dej2000", "decj2000", "deicrs"]),
    ("vmag", &["vmag"]),
    ("b_v", &["bv"]),
];
const RIGHT_ASCENSION: usize = 0;
const DECLINATION: usize = 1;
const MAGNITUDE: usize = 2;
const COLOR: usize = 3;

/// One row: J2000 degrees, the V magnitude and B−V.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub right_ascension: f32,
    pub declination: f32,
    pub magnitude: f32,
    pub color_index: f32,
}

/// The Bright Star Catalogue, 5th revised edition (Hoffleit and Warren 1991).
pub const BRIGHT: &[u8] = include_bytes!("../../../data/bright-stars.csv");

/// What a catalog holds.
pub struct Rows {
    pub entries: Vec<Entry>,
    /// How many rows have no magnitude, and the line of the first. Archives have such rows.
    pub unlit: Option<(usize, usize)>,
}

/// The rows of a catalog, or what is wrong with it.
pub fn parse(bytes: &[u8]) -> Result<Rows, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let header = Header::find(&text).ok_or(
        "no line names the columns ra_deg, dec_deg and vmag (and b_v, if the stars have colors)",
    )?;
    let mut reader = reader(&text[header.end..], header.delimiter);
    let mut entries = Vec::new();
    let mut unlit = None;
    let mut row = csv::StringRecord::new();
    while reader.read_record(&mut row).map_err(|error| error.to_string())? {
        let cells = || row.iter().map(str::trim);
        // Archives rule off the header with dashes, and give its units between the two.
        let is_rule = cells().all(|cell| cell.bytes().all(|byte| byte == b'-'));
        let is_units =
            entries.is_empty() && header.cell(&row, RIGHT_ASCENSION).eq_ignore_ascii_case("deg");
        if is_rule || is_units || is_comment(row[0].trim()) {
            continue;
        }
        let line = || {
            let start = header.end + row.position().map_or(0, |position| position.byte() as usize);
            let blank = text[start..].len() - text[start..].trim_start().len();
            text[..start + blank].matches('\n').count() + 1
        };
        if row.len() == header.width && is_blank(header.cell(&row, MAGNITUDE)) {
            unlit.get_or_insert_with(|| (0, line())).0 += 1;
            continue;
        }
        if entries.len() == MAX_STARS || entries.try_reserve(1).is_err() {
            return Err(format!(
                "line {}: no room for more stars; the limit is {MAX_STARS}",
                line()
            ));
        }
        entries.push(header.entry(&row).map_err(|problem| format!("line {}: {problem}", line()))?);
    }
    if entries.is_empty() {
        return Err("it has a header, and no star with a magnitude".into());
    }
    Ok(Rows { entries, unlit })
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

struct Header {
    delimiter: u8,
    /// Where each of `COLUMNS` is.
    places: [Option<usize>; 4],
    width: usize,
    /// The offset of the line after it.
    end: usize,
}

impl Header {
    fn find(text: &str) -> Option<Self> {
        let mut end = 0;
        text.split_inclusive(['\n', '\r']).take(2 * MAX_PREAMBLE).find_map(|line| {
            end += line.len();
            b",;\t|".iter().find_map(|&delimiter| {
                let row = reader(line, delimiter).records().next()?.ok()?;
                let places = COLUMNS
                    .map(|(_, names)| row.iter().position(|cell| names.contains(&&*fold(cell))));
                let complete = places[..COLOR].iter().all(Option::is_some);
                complete.then_some(Self { delimiter, places, width: row.len(), end })
            })
        })
    }

    fn cell<'a>(&self, row: &'a csv::StringRecord, column: usize) -> &'a str {
        self.places[column].and_then(|place| row.get(place)).unwrap_or_default().trim()
    }

    fn entry(&self, row: &csv::StringRecord) -> Result<Entry, String> {
        if row.iter().skip(self.width).any(|cell| !cell.trim().is_empty()) {
            return Err(format!(
                "{} cells under a header of {}; with decimal commas, separate cells with semicolons",
                row.len(),
                self.width
            ));
        }
        let number = |column: usize, low: f32, high: f32| {
            let name = COLUMNS[column].0;
            let cell = self.cell(row, column);
            let plain = match cell.contains([',', '−']) {
                true => Cow::Owned(cell.replace(',', ".").replace('−', "-")),
                false => Cow::Borrowed(cell),
            };
            let value = plain.parse().ok().filter(|value| (low..=high).contains(value));
            value.ok_or_else(|| {
                format!("{name} is {cell:.40?}, and must be a number from {low} to {high}")
            })
        };
        let colorless = is_blank(self.cell(row, COLOR));
        Ok(Entry {
            right_ascension: number(RIGHT_ASCENSION, -360.0, 360.0)?,
            declination: number(DECLINATION, -90.0, 90.0)?,
            magnitude: number(MAGNITUDE, -30.0, 40.0)?,
            color_index: if colorless { UNKNOWN_COLOR } else { number(COLOR, -10.0, 10.0)? },
        })
    }
}

/// Whether a row's first cell makes it a comment. A spreadsheet's errors begin in the same way.
fn is_comment(cell: &str) -> bool {
    cell.starts_with('#')
        && !["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"].contains(&cell)
}

/// Whether a cell says that its value is unknown.
fn is_blank(cell: &str) -> bool {
    !cell.contains(|c: char| c.is_ascii_digit())
        && ["", "na", "nan", "null"].contains(&&*fold(cell))
}

fn fold(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}
