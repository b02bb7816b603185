//! Parses star catalogs, as archives publish them and as spreadsheets save them: delimited or aligned text.
//!
//! [`table`] finds each header and splits the rows into cells. [`columns`] and [`positions`] work out from the header's
//! names and its [`notes`] which [`roles`] the columns have. [`row`] makes a star of each row, with [`angle`] and
//! [`photometry`], and [`system`] rotates it to J2000. Where a needed column's name, unit or coordinate system could
//! mean two things, that is an error, which the user settles in the scene's [`Columns`].

mod angle;
mod columns;
mod entry;
mod notes;
mod photometry;
mod positions;
mod roles;
mod row;
mod settings;
mod system;
mod table;
mod text;

use std::borrow::Cow;
use std::io::Read;

use flate2::read::MultiGzDecoder;

use crate::file_kind;
pub use entry::CatalogEntry;
use notes::Notes;
use row::ParsedRow;
pub use settings::{AngleUnit, Columns, Coordinates};
use system::CoordinateSystem;
use table::{NO_HEADER, TableLayout};
use text::{line_at, normalized};

/// The most stars in a catalog.
const MAX_STARS: usize = 50_000_000;
/// The most bytes in a catalog's file, before and after decompression.
pub const MAX_BYTES: u64 = 4 << 30;

/// Phrases that mark tables whose cells have fixed columns and no names above them, and what a message calls each.
const FIXED_WIDTH_FORMATS: [(&str, &str); 4] = [
    ("Byte-by-byte Description", "a CDS or AAS machine-readable table, or its ReadMe"),
    ("\\fixlen", "an IPAC table"),
    ("double|", "an IPAC table"),
    ("double |", "an IPAC table"),
];
/// How much of a file is searched for the cause of a failure.
const MAX_DIAGNOSED_BYTES: usize = 1 << 20;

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
        let system = roles.position.system;
        // The first star and the equinox of each run of stars that share one.
        let mut runs: Vec<(usize, f64)> = Vec::new();
        let line = |offset: usize| line_at(text, offset);
        let end = table.for_each_row(text, |cells, offset| {
            match row::parse_row(cells, &mut roles, settings) {
                Ok(ParsedRow::Star(..))
                    if self.entries.len() == MAX_STARS || self.entries.try_reserve(1).is_err() =>
                {
                    return Err(format!("no room for more stars; the limit is {MAX_STARS}"));
                }
                Ok(ParsedRow::Star(entry, equinox)) => {
                    let equinox = equinox.unwrap_or(system.equinox);
                    if runs.last().is_none_or(|&(_, last)| last != equinox) {
                        runs.push((self.entries.len(), equinox));
                    }
                    self.entries.push(entry);
                }
                Ok(ParsedRow::Incomplete) => {
                    self.incomplete.get_or_insert_with(|| (0, line(offset))).0 += 1
                }
                Ok(ParsedRow::Skipped) => {}
                Err(problem) => return Err(problem),
            }
            Ok(())
        })?;
        angle::resolve_units(&mut self.entries[first..], &roles.position)?;
        let mut rest = &mut self.entries[..];
        for (start, equinox) in runs.into_iter().rev() {
            let (earlier, run) = rest.split_at_mut(start);
            CoordinateSystem { equinox, ..system }.convert_to_j2000(run);
            rest = earlier;
        }
        Ok(end)
    }
}

/// Parses a catalog's file, which may be gzipped. An error is a message for the user, in which "it" is the file.
pub fn parse(bytes: &[u8], settings: &Columns) -> Result<ParsedCatalog, String> {
    let bytes = decompressed(bytes)?;
    let other_format = |kind: &str| format!("it is {kind}; export the table as CSV");
    if let Some(kind) = file_kind::recognize(&bytes) {
        return Err(other_format(kind));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    parse_tables(&text, settings).map_err(|problem| {
        let start = &text[..text.floor_char_boundary(MAX_DIAGNOSED_BYTES)];
        let requested = [("ra", &settings.right_ascension), ("dec", &settings.declination)];
        let missing = requested.into_iter().find_map(|(key, name)| {
            name.as_ref()
                .filter(|name| !normalized(start).contains(&normalized(name)))
                .map(|name| (key, name))
        });
        match (FIXED_WIDTH_FORMATS.iter().find(|(phrase, _)| start.contains(phrase)), missing) {
            (Some((_, kind)), _) => other_format(kind),
            _ if problem != NO_HEADER => problem,
            _ if start.contains('\0') => "it is not text in UTF-8; export the table as CSV".into(),
            _ if start.trim_start().starts_with(['{', '[']) => other_format("JSON"),
            (_, Some((key, name))) => format!("it has no column {name:?} for `stars.{key}_column`"),
            _ => problem,
        }
    })
}

/// Reads every table of stars in a catalog's text.
fn parse_tables(text: &str, settings: &Columns) -> Result<ParsedCatalog, String> {
    let mut catalog = ParsedCatalog::default();
    // `find` seeks the next table from a byte offset, and has two errors: the outer for an ambiguous header, and the
    // inner for no usable one. After the first table, the inner one only ends the file. A table's `roles` say which of
    // its columns hold what.
    let mut next = TableLayout::find(text, 0, settings, &Notes::default())?.map(Some)?;
    while let Some(table) = next {
        let end = catalog.read_table(text, &table, settings)?;
        let found = TableLayout::find(text, end, settings, &table.notes)?;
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
