//! Parses star catalogs, as archives publish them and as spreadsheets save them: delimited or aligned text.
//!
//! [`table`] finds each header and splits the rows into cells, [`columns`] works out what the header's names mean, and
//! [`row`] makes a star of each row, with [`angle`] and [`photometry`]. Where a needed column's name or unit could mean
//! two things, that is an error, which the user settles by naming it in the scene's [`Columns`].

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

/// The most stars in a catalog.
const MAX_STARS: usize = 50_000_000;
/// The most bytes in a catalog's file, before and after decompression.
pub const MAX_BYTES: u64 = 4 << 30;

/// The first bytes of formats that are not read, and what a message calls each.
const OTHER_FORMATS: [(&str, &str); 3] = [
    ("<?xml", "a VOTable"),
    ("SIMPLE  =", "a FITS file"),
    ("PK\x03\x04", "a workbook or a ZIP file"),
];

/// The Bright Star Catalogue, 5th revised edition (Hoffleit and Warren 1991).
pub const BRIGHT_STAR_CATALOG: &[u8] = include_bytes!("../../../data/bright-stars.csv");

/// The stars of all the tables in a file, and what there is to warn of.
#[derive(Default)]
pub struct ParsedCatalog {
    pub entries: Vec<CatalogEntry>,
    /// How many rows lack a position or a magnitude, and the line number of the first. Archives have such rows.
    incomplete: Option<(usize, usize)>,
    /// Whether the file has tables with different columns, which may list the same stars.
    is_mixed: bool,
    /// Why the file's last table could not be read, if an earlier one could.
    last_table_error: Option<String>,
}

impl ParsedCatalog {
    /// Messages for the user about what was left out, or may be drawn twice.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let incomplete = self.incomplete.map(|(count, line)| {
            format!("rows with no place or vmag are left out: {count}, from line {line} on")
        });
        let mixed =
            "it has several tables of stars, and a star that is in two of them is drawn twice";
        let skipped_table = self
            .last_table_error
            .as_ref()
            .map(|problem| format!("its last table is left out: {problem}"));
        incomplete.into_iter().chain(self.is_mixed.then(|| mixed.into())).chain(skipped_table)
    }

    /// Appends the stars of one table, and returns the byte offset in `text` at which the table ends.
    fn read_table(
        &mut self,
        text: &str,
        table: &TableLayout,
        settings: &Columns,
    ) -> Result<usize, String> {
        let first = self.entries.len();
        let mut roles = table.roles.clone();
        let line = |offset: usize| line_at(text, offset);
        let end = table.for_each_row(text, |cells, offset| {
            match row::parse_row(cells, &mut roles, settings) {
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

/// Parses a catalog's file, which may be gzipped. An error is a message for the user, in which "it" is the file.
pub fn parse(bytes: &[u8], settings: &Columns) -> Result<ParsedCatalog, String> {
    let bytes = decompressed(bytes)?;
    if let Some((_, kind)) =
        OTHER_FORMATS.iter().find(|(start, _)| bytes.starts_with(start.as_bytes()))
    {
        return Err(format!("it is {kind}; export the table as CSV"));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut catalog = ParsedCatalog::default();
    // `find` seeks the next table from a byte offset, and has two errors: the outer for an ambiguous header, and the
    // inner for no usable one. After the first table, the inner one only ends the file. A table's `roles` say which of
    // its columns hold what.
    let mut next = TableLayout::find(&text, 0, settings)?.map(Some)?;
    while let Some(table) = next {
        let end = catalog.read_table(&text, &table, settings)?;
        let found = TableLayout::find(&text, end, settings)?;
        catalog.last_table_error =
            found.as_ref().err().filter(|problem| *problem != NO_HEADER).cloned();
        next = found.ok();
        catalog.is_mixed |= next.as_ref().is_some_and(|next| next.roles != table.roles);
    }
    if catalog.entries.is_empty() {
        return Err("it has a header, and no star with a place and a magnitude".into());
    }
    Ok(catalog)
}

/// A file's contents, decompressed if it begins with gzip's magic number.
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
