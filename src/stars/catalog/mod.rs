//! Star catalogs as archives publish them and spreadsheets save them.
//!
//! `table` finds the header and splits the rows, `columns` says what the names mean, and `star` reads one
//! row. A column is never guessed: a name or a unit that could mean two things is an error.

mod angle;
mod columns;
mod entry;
mod photometry;
mod row;
mod settings;
mod table;
mod text;

use std::borrow::Cow;
use std::io::Read;

use flate2::read::MultiGzDecoder;

pub use entry::CatalogEntry;
use row::ParsedRow;
pub use settings::{AngleUnit, Columns};
use table::{NO_HEADER, TableLayout};
use text::line_at;

/// The most stars in a catalog, and the most bytes in its file, packed or unpacked.
const MAX_STARS: usize = 50_000_000;
pub const MAX_BYTES: u64 = 4 << 30;

/// How files that are no plain table begin.
const OTHER_FORMATS: [(&str, &str); 3] = [
    ("<?xml", "a VOTable"),
    ("SIMPLE  =", "a FITS file"),
    ("PK\x03\x04", "a workbook or a ZIP file"),
];

/// The Bright Star Catalogue, 5th revised edition (Hoffleit and Warren 1991).
pub const BRIGHT_STAR_CATALOG: &[u8] = include_bytes!("../../../data/bright-stars.csv");

/// What a catalog holds.
#[derive(Default)]
pub struct ParsedCatalog {
    pub entries: Vec<CatalogEntry>,
    /// How many rows have no place or no magnitude, and the line of the first. Archives have such rows.
    incomplete: Option<(usize, usize)>,
    /// Whether its stars are from tables with different columns.
    is_mixed: bool,
    /// Why its last table is not read.
    last_table_error: Option<String>,
}

impl ParsedCatalog {
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let unlit = self.incomplete.map(|(count, line)| {
            format!("rows with no place or vmag are left out: {count}, from line {line} on")
        });
        let mixed =
            "it has several tables of stars, and a star that is in two of them is drawn twice";
        let unread = self
            .last_table_error
            .as_ref()
            .map(|problem| format!("its last table is left out: {problem}"));
        unlit.into_iter().chain(self.is_mixed.then(|| mixed.into())).chain(unread)
    }

    /// Reads a table's rows, and returns the offset at which they end.
    fn read_table(
        &mut self,
        text: &str,
        table: &TableLayout,
        asked: &Columns,
    ) -> Result<usize, String> {
        let first = self.entries.len();
        let mut roles = table.roles.clone();
        let line = |offset: usize| line_at(text, offset);
        let end = table.for_each_row(text, |cells, offset| {
            match row::parse_row(cells, &mut roles, asked) {
                Ok(ParsedRow::Star(_))
                    if self.entries.len() == MAX_STARS || self.entries.try_reserve(1).is_err() =>
                {
                    return Err(format!("no room for more stars; the limit is {MAX_STARS}"));
                }
                Ok(ParsedRow::Star(entry)) => self.entries.push(entry),
                Ok(ParsedRow::Incomplete) => {
                    self.incomplete.get_or_insert_with(|| (0, line(offset))).0 += 1
                }
                Ok(ParsedRow::Skipped) => {}
                Err(problem) => return Err(problem),
            }
            Ok(())
        })?;
        angle::resolve_units(&mut self.entries[first..], &roles)?;
        Ok(end)
    }
}

/// The stars of a catalog, or what is wrong with it.
pub fn parse(bytes: &[u8], asked: &Columns) -> Result<ParsedCatalog, String> {
    let bytes = decompressed(bytes)?;
    if let Some((_, kind)) =
        OTHER_FORMATS.iter().find(|(start, _)| bytes.starts_with(start.as_bytes()))
    {
        return Err(format!("it is {kind}; export the table as CSV"));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut rows = ParsedCatalog::default();
    let mut next = TableLayout::find(&text, 0, asked)?.map(Some)?;
    while let Some(table) = next {
        let end = rows.read_table(&text, &table, asked)?;
        let found = TableLayout::find(&text, end, asked)?;
        rows.last_table_error =
            found.as_ref().err().filter(|problem| *problem != NO_HEADER).cloned();
        next = found.ok();
        rows.is_mixed |= next.as_ref().is_some_and(|next| next.roles != table.roles);
    }
    if rows.entries.is_empty() {
        return Err("it has a header, and no star with a place and a magnitude".into());
    }
    Ok(rows)
}

/// The bytes of a file that may be gzipped.
fn decompressed(bytes: &[u8]) -> Result<Cow<'_, [u8]>, String> {
    if !bytes.starts_with(b"\x1f\x8b") {
        return Ok(bytes.into());
    }
    let mut text = Vec::new();
    let read = MultiGzDecoder::new(bytes).take(MAX_BYTES + 1).read_to_end(&mut text);
    match read.map_err(|error| format!("it cannot be unpacked: {error}"))? as u64 {
        ..=MAX_BYTES => Ok(text.into()),
        _ => Err(format!("unpacked, it is over the limit of {} MiB", MAX_BYTES >> 20)),
    }
}
