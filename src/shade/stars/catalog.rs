//! Star catalogs in CSV, as spreadsheets and archives export them.

use std::borrow::Cow;

/// The most stars in a catalog, and the most bytes in its file.
const MAX_STARS: usize = 50_000_000;
pub const MAX_BYTES: u64 = 4 << 30;

/// The header may follow this many lines of titles and comments.
const MAX_PREAMBLE: usize = 1000;

/// The color of a star that has none: about the Sun's, and about the mean.
const UNKNOWN_COLOR: f32 = 0.65;

/// Each column's name, then what archives call it, best first, in lower case and without punctuation.
const COLUMNS: [(&str, &[&str]); 4] = [
    ("ra_deg", &["radeg", "raj2000", "raicrs", "ra"]),
    ("dec_deg", &["decdeg", "dedeg", "dej2000", "decj2000", "deicrs", "dec"]),
    ("vmag", &["vmag", "vmagmag"]),
    ("b_v", &["bv", "bvmag"]),
];
const RIGHT_ASCENSION: usize = 0;
const DECLINATION: usize = 1;
const MAGNITUDE: usize = 2;
const COLOR: usize = 3;

const NO_HEADER: &str = "no line names the columns ra_deg, dec_deg and vmag; export it as CSV, and give \
    those names to its J2000 degrees and its magnitude, and b_v to any color";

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
    /// How many rows have no place or no magnitude, and the line of the first. Archives have such rows.
    pub unlit: Option<(usize, usize)>,
}

/// The rows of a catalog, or what is wrong with it.
pub fn parse(bytes: &[u8]) -> Result<Rows, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let header = Header::find(&text).ok_or(NO_HEADER)?;
    let mut reader = reader(&text[header.end..], header.delimiter);
    let mut entries = Vec::new();
    let mut unlit = None;
    let mut row = csv::StringRecord::new();
    while reader.read_record(&mut row).map_err(|error| error.to_string())? {
        let line = || {
            let start = header.end + row.position().map_or(0, |position| position.byte() as usize);
            let blank = text[start..].len() - text[start..].trim_start().len();
            text[..start + blank].matches('\n').count() + 1
        };
        let located = |problem: &str| format!("line {}: {problem}", line());
        if header.is_decoration(&row) {
            continue;
        }
        match header.entry(&row).map_err(|problem| located(&problem))? {
            None => unlit.get_or_insert_with(|| (0, line())).0 += 1,
            Some(_) if entries.len() == MAX_STARS || entries.try_reserve(1).is_err() => {
                return Err(located(&format!("no room for more stars; the limit is {MAX_STARS}")));
            }
            Some(entry) => entries.push(entry),
        }
    }
    if entries.is_empty() {
        return Err("it has a header, and no star with a place and a magnitude".into());
    }
    if header.may_be_hours && entries.iter().all(|entry| entry.right_ascension <= 24.0) {
        return Err("its column ra may be in hours; give it in degrees, and name it ra_deg".into());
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
    /// Whether the name of the right ascension leaves its unit open.
    may_be_hours: bool,
    width: usize,
    /// The offset of the line after it.
    end: usize,
}

impl Header {
    fn find(text: &str) -> Option<Self> {
        let mut end = 0;
        text.split_inclusive(['\n', '\r']).take(2 * MAX_PREAMBLE).find_map(|line| {
            end += line.len();
            b",;\t| ".iter().find_map(|&delimiter| {
                let row = reader(line, delimiter).records().next()?.ok()?;
                // VizieR's own columns begin with `_`, and are in degrees where the catalog's may not be.
                let place_of = |name: &&str| {
                    let named = row.iter().enumerate().filter(|(_, cell)| fold(cell) == *name);
                    Some(named.min_by_key(|(_, cell)| !cell.trim().starts_with('_'))?.0)
                };
                let places = COLUMNS.map(|(_, names)| names.iter().find_map(place_of));
                let may_be_hours = fold(&row[places[RIGHT_ASCENSION]?]) == "ra";
                let complete = places[..COLOR].iter().all(Option::is_some);
                complete.then_some(Self { delimiter, places, may_be_hours, width: row.len(), end })
            })
        })
    }

    fn cell<'a>(&self, row: &'a csv::StringRecord, column: usize) -> &'a str {
        self.places[column].and_then(|place| row.get(place)).unwrap_or_default().trim()
    }

    /// Whether a row is empty, a comment, or the units or the dashes that archives put under a header.
    fn is_decoration(&self, row: &csv::StringRecord) -> bool {
        let first = row[0].trim();
        // A spreadsheet's errors, and names such as #12, begin as comments do.
        let is_name = !self.places.contains(&Some(0))
            && first.get(1..).is_some_and(|rest| rest.parse::<u64>().is_ok());
        let is_error = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"].contains(&first);
        first.starts_with('#') && !is_name && !is_error
            || self.cell(row, RIGHT_ASCENSION).eq_ignore_ascii_case("deg")
            || row.iter().all(|cell| cell.trim().bytes().all(|byte| byte == b'-'))
    }

    /// A row's star, or `None` if it says that its place or its magnitude is unknown.
    fn entry(&self, row: &csv::StringRecord) -> Result<Option<Entry>, String> {
        // A note may have several lines, but hardly a star's three numbers.
        let has_rows = |cell: &str| {
            let pieces = cell.split([char::from(self.delimiter), '\n']);
            cell.contains('\n')
                && pieces
                    .filter(|piece| piece.trim().replace(',', ".").parse::<f32>().is_ok())
                    .count()
                    >= 3
        };
        if row.as_slice().contains('\n') && row.iter().any(has_rows) {
            return Err("a quotation mark is not closed, and takes in the rows after it".into());
        }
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
        // Some archives write 99.99 for an unknown magnitude.
        let is_unknown = |column: usize| {
            let cell = self.cell(row, column);
            is_blank(cell) || column >= MAGNITUDE && cell.starts_with("99")
        };
        if row.len() >= self.width && (0..COLOR).any(is_unknown) {
            return Ok(None);
        }
        let in_degrees = |problem: String| problem + ", in degrees";
        Ok(Some(Entry {
            right_ascension: number(RIGHT_ASCENSION, -360.0, 360.0).map_err(in_degrees)?,
            declination: number(DECLINATION, -90.0, 90.0).map_err(in_degrees)?,
            magnitude: number(MAGNITUDE, -30.0, 40.0)?,
            color_index: if is_unknown(COLOR) {
                UNKNOWN_COLOR
            } else {
                number(COLOR, -10.0, 10.0)?
            },
        }))
    }
}

/// Whether a cell says that its value is unknown.
fn is_blank(cell: &str) -> bool {
    !cell.contains(|c: char| c.is_ascii_digit())
        && ["", "na", "nan", "null"].contains(&&*fold(cell))
}

fn fold(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}
