//! Finds the tables in a star catalog's text, and splits their rows into cells.
//!
//! A table is either *delimited*, as CSV is, or *aligned*, with its cells separated by spaces. Titles and comments may
//! come before its header, the header may itself be a comment, and a *rule*, a line of dashes, may lie under it.
//! Offsets are in bytes from the start of the text. A table's *roles* say which columns hold the two angles (right
//! ascension and declination) and the magnitudes, and `settings` are the user's own choice of those columns. VizieR and
//! SIMBAD are archives of catalogs.

use std::ops::Range;

use csv::StringRecord;

use super::columns::HeaderMatch;
use super::notes::Notes;
use super::roles::ColumnRoles;
use super::settings::Columns;
use super::text::{has_digit, line_at};
use super::{angle, positions, row};
use crate::input::parse_number;

/// The first header may follow this many lines of titles and comments.
const MAX_PREAMBLE_LINES: usize = 10_000;
const MAX_HEADER_BYTES: usize = 1 << 16;
/// The most text before a header that is searched for its coordinate system.
const MAX_NOTES_BYTES: usize = 1 << 18;
/// The first row is sought within this many lines after a header.
const MAX_GAP_LINES: usize = 100;
/// The delimiters that are tried on a header, in this order.
const DELIMITERS: [u8; 5] = *b",;\t| ";
/// The message for a text in which no line is a header.
pub const NO_HEADER: &str = "no line names the columns of a position and a magnitude; call them ra_deg, dec_deg and \
    vmag, with glon and glat for galactic coordinates or elon and elat for ecliptic ones. Or name them with \
    `stars.ra_column`, `stars.dec_column` and `stars.magnitude_column`, and their system with `stars.coordinates`";

/// A format with no header: its delimiter, its number of columns, and the index and a name for each column that is
/// read.
type HeaderlessFormat = (u8, usize, &'static [(usize, &'static str)]);
/// The Hipparcos and Tycho files that the CDS archive publishes with no header, with its catalog numbers: hip_main.dat
/// (I/239), tyc2.dat (I/259) and hip2.dat (I/311).
const HEADERLESS_FORMATS: [HeaderlessFormat; 3] = [
    (
        b'|',
        78,
        &[(3, "RAhms"), (4, "DEdms"), (5, "Vmag"), (8, "_RAdeg"), (9, "_DEdeg"), (37, "B-V")],
    ),
    (
        b'|',
        32,
        &[
            (2, "_RAmdeg"),
            (3, "_DEmdeg"),
            (17, "BTmag"),
            (19, "VTmag"),
            (24, "RAdeg"),
            (25, "DEdeg"),
        ],
    ),
    (b' ', 41, &[(4, "RArad"), (5, "DErad"), (19, "Hpmag"), (23, "B-V")]),
];

/// Where one table begins, how its rows are split, and what its columns hold.
pub struct TableLayout {
    pub roles: Box<ColumnRoles>,
    /// What the text around the header says of the coordinates, which also holds for later tables that do not say.
    pub notes: Notes,
    /// A space means that the table is aligned, and stands for any run of white space.
    delimiter: u8,
    column_count: usize,
    /// For an aligned table, the range of characters that each name or its rule takes up in its line. It is empty if
    /// the header's words are not its names one for one.
    spans: Vec<Range<usize>>,
    /// Whether `spans` are from a rule, whose dashes are as wide as their column's cells.
    is_ruled: bool,
    /// The offset of the line after the header.
    start: usize,
}

impl TableLayout {
    /// Finds the first table of stars from the offset `from` on. The inner error says why there is none, which is fatal
    /// only if no table came before. The outer error is for an ambiguous header, which is always fatal.
    pub fn find(
        text: &str,
        from: usize,
        settings: &Columns,
        earlier_notes: &Notes,
    ) -> Result<Result<Self, String>, String> {
        let mut found = Self::headerless(text, from, settings).ok_or(NO_HEADER.into());
        let limit = if from == 0 { MAX_PREAMBLE_LINES } else { usize::MAX };
        for (offset, line) in lines(text, from).take(if found.is_ok() { 0 } else { limit }) {
            let is_comment = line.trim_start().starts_with('#');
            let notes = || {
                let below =
                    lines(text, offset + line.len()).take(MAX_GAP_LINES).map(|(_, line)| line);
                let comments = String::from_iter(below.take_while(|line| line.starts_with('#')));
                let start =
                    text.ceil_char_boundary(offset.saturating_sub(MAX_NOTES_BYTES).max(from));
                Notes::parse(&format!("{}{comments}", &text[start..offset])).or(earlier_notes)
            };
            match Self::from_header(text, offset, line, settings, &notes) {
                // A comment may merely describe the columns, so keep looking for a true header after it.
                Some(Ok(table)) if is_comment => found = Ok(table),
                Some(Ok(table)) => return Ok(Ok(table)),
                Some(Err(HeaderMatch::Ambiguous(problem))) if !is_comment => return Err(problem),
                Some(Err(HeaderMatch::Unusable(problem) | HeaderMatch::Ambiguous(problem)))
                    if !is_comment || found.is_err() =>
                {
                    found = Err(problem)
                }
                _ if found.is_ok() && !is_comment => break,
                _ => {}
            }
        }
        Ok(found)
    }

    /// Tries the `line` at `offset` as a header, with each delimiter. It is `None` if the line does not name both
    /// angles, and an error if it does but cannot be used. `notes` reads the text around the line.
    fn from_header(
        text: &str,
        offset: usize,
        line: &str,
        settings: &Columns,
        notes: &dyn Fn() -> Notes,
    ) -> Option<Result<Self, HeaderMatch>> {
        if line.len() > MAX_HEADER_BYTES || !positions::may_name_longitude(line, settings) {
            return None;
        }
        let start = offset + line.len();
        let mut problem = None;
        for delimiter in
            DELIMITERS.into_iter().filter(|&delimiter| line.contains(char::from(delimiter)))
        {
            let mut names = split(line, delimiter);
            if !is_header(names.iter().map(String::as_str), settings) {
                continue;
            }
            let notes = notes();
            let mut below = lines(text, start)
                .take(MAX_GAP_LINES)
                .map(|(_, line)| line)
                .filter(|line| !line.starts_with('#'))
                .take(3);
            let first_row = below.clone().find(|line| has_digit(line));
            let rule = below.find(|line| is_rule(line)).map(word_spans).unwrap_or_default();
            let mut spans = word_spans(line);
            let is_comment = line.trim_start().starts_with('#');
            // In `# ra, dec` the `#` is a word of the line, but only a part of the first name.
            if names.first().is_some_and(|name| name.starts_with("# ")) {
                spans.remove(0);
            }
            if is_comment && delimiter == b' ' {
                join_units(&mut names, &mut spans);
            }
            // A header that a script wrote as a comment need not have the delimiter of its rows.
            let delimiter = first_row
                .filter(|row| is_comment && split(row, delimiter).len() == 1)
                .and_then(|row| DELIMITERS.into_iter().find(|&other| split(row, other).len() > 1))
                .unwrap_or(delimiter);
            // A `#` by itself begins a comment, unless the rows have a column for it, as SIMBAD's have.
            let cell_count = first_row.map(|line| split(line, delimiter).len());
            while cell_count != Some(names.len())
                && names.first().is_some_and(|name| name == "#" || name.ends_with(':'))
            {
                names.remove(0);
                spans.drain(..spans.len().min(1));
            }
            let is_ruled = rule.len() == names.len();
            // A comment that merely describes the columns has more or fewer words than a row has cells.
            let is_sentence =
                is_comment && delimiter == b' ' && cell_count != Some(names.len()) && !is_ruled;
            match HeaderMatch::parse(
                &Vec::from_iter(names.iter().map(|name| name.trim_start_matches(['#', ' ']))),
                settings,
                &notes,
            ) {
                HeaderMatch::None => {}
                _ if is_sentence => {}
                HeaderMatch::Complete(mut roles) => {
                    // Astropy's Enhanced CSV declares its units in a preamble.
                    if text.starts_with("# %ECSV") && !is_comment {
                        let unit = |name: &String| {
                            angle::unit_declared(&text[..offset], name).unwrap_or_default()
                        };
                        let units = Vec::from_iter(names.iter().map(unit));
                        if let Err(problem) =
                            row::read_units(|index| &units[index], &mut roles, settings)
                        {
                            return Some(Err(HeaderMatch::Ambiguous(problem)));
                        }
                    }
                    let (column_count, spans) = (names.len(), if is_ruled { rule } else { spans });
                    let spans = if spans.len() == column_count { spans } else { Vec::new() };
                    return Some(Ok(Self {
                        roles,
                        notes,
                        delimiter,
                        column_count,
                        spans,
                        is_ruled,
                        start,
                    }));
                }
                other => problem = problem.or(Some(other)),
            }
        }
        problem.map(Err)
    }

    /// The layout of a file whose first line fits a format that is [known to have no header](HEADERLESS_FORMATS).
    fn headerless(text: &str, from: usize, settings: &Columns) -> Option<Self> {
        let (_, line) = lines(text, from)
            .next()
            .filter(|(_, line)| from == 0 && line.len() < MAX_HEADER_BYTES)?;
        // Each row of hip_main.dat begins with `H|`.
        let is_data = line.starts_with("H|")
            || !line.contains(|c: char| c.is_ascii_lowercase())
                && line.trim_start().starts_with(|c: char| c.is_ascii_digit());
        let &(delimiter, column_count, known) = HEADERLESS_FORMATS
            .iter()
            .find(|(delimiter, width, _)| is_data && split(line, *delimiter).len() == *width)?;
        let mut names = vec![""; column_count];
        known.iter().for_each(|&(index, name)| names[index] = name);
        let notes = Notes::default();
        let HeaderMatch::Complete(roles) = HeaderMatch::parse(&names, settings, &notes) else {
            return None;
        };
        Some(Self {
            roles,
            notes,
            delimiter,
            column_count,
            spans: Vec::new(),
            is_ruled: false,
            start: 0,
        })
    }

    /// Calls `read` with the cells and the offset of each row, and returns the offset at which the table ends.
    pub fn for_each_row(
        &self,
        text: &str,
        mut read: impl FnMut(&StringRecord, usize) -> Result<(), String>,
    ) -> Result<usize, String> {
        let mut delimited = reader(&text[self.start..], self.delimiter);
        let mut aligned = lines(text, self.start);
        let mut cells = StringRecord::new();
        loop {
            let (offset, fits) = if self.delimiter == b' ' {
                let Some((offset, line)) = aligned.next() else { return Ok(text.len()) };
                (offset, self.split_aligned(line, &mut cells))
            } else if delimited.read_record(&mut cells).map_err(|error| error.to_string())? {
                (
                    self.start + cells.position().map_or(0, |at| at.byte() as usize),
                    self.check_delimited(&cells),
                )
            } else {
                return Ok(text.len());
            };
            if self.is_decoration(&cells) {
                // VizieR begins each further table with one of these comments.
                let is_next = |start: &&str| text[offset..].trim_start().starts_with(start);
                if cells.as_slice().starts_with('#')
                    && ["#Table\t", "#RESOURCE="].iter().any(is_next)
                {
                    return Ok(offset);
                }
                continue;
            }
            match fits.and_then(|()| read(&cells, offset)) {
                // A row that does not parse may be the header of the next table.
                Err(_) if offset > 0 && is_header(cells.iter(), &Columns::default()) => {
                    return Ok(offset);
                }
                outcome => outcome
                    .map_err(|problem| format!("line {}: {problem}", line_at(text, offset)))?,
            }
        }
    }

    /// Whether a row is empty, a comment, or a rule.
    fn is_decoration(&self, cells: &StringRecord) -> bool {
        let first = cells.get(0).unwrap_or_default().trim();
        // A spreadsheet's error values, and stars' names such as #12, begin as comments do.
        let is_name =
            || self.roles.position.longitude[0].index > 0 && first[1..].parse::<u64>().is_ok();
        let is_error =
            || ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"].contains(&first);
        first.starts_with('#') && !is_name() && !is_error() || cells.iter().all(is_rule)
    }

    /// Refuses a delimited row that has been split wrongly.
    fn check_delimited(&self, cells: &StringRecord) -> Result<(), String> {
        // A quoted cell may be a note of several lines. But if it holds three numbers, as a star has, an unclosed quote
        // has swallowed a row.
        let has_rows = |cell: &str| {
            let pieces = cell.split([char::from(self.delimiter), '\n']);
            cell.contains('\n')
                && pieces.filter_map(|piece| parse_number(piece.trim())).count() >= 3
        };
        if cells.as_slice().contains('\n') && cells.iter().any(has_rows) {
            return Err("a quotation mark is not closed, and takes in the rows after it".into());
        }
        if cells.iter().skip(self.column_count).any(|cell| !cell.trim().is_empty()) {
            return Err(format!(
                "{} cells under a header of {}; with decimal commas, separate cells with semicolons",
                cells.len(),
                self.column_count
            ));
        }
        Ok(())
    }

    /// Whether a row that is one cell short must be lacking just a color index in the last column. It is if it has a
    /// number for every other column that is read, and no more numbers.
    fn lacks_only_color(&self, cells: &[String]) -> bool {
        let ColumnRoles { position, passbands, .. } = &*self.roles;
        let numbers = cells.iter().filter_map(|cell| parse_number(cell)).count();
        passbands.iter().any(|column| column.index == cells.len() && column.kind.is_color())
            && numbers + 1 == position.longitude.len() + position.latitude.len() + passbands.len()
    }

    /// Splits a line of an aligned table into `cells`, at its spaces. Where a cell is empty or has spaces in it, each
    /// word goes to the column whose span it overlaps.
    fn split_aligned(&self, line: &str, cells: &mut StringRecord) -> Result<(), String> {
        let column_count = self.column_count;
        cells.clear();
        cells.extend(line.split_whitespace());
        if cells.len() == column_count && !self.is_ruled && !line.contains('"') {
            return Ok(());
        }
        let plain = split(line, b' ');
        let mut placed = vec![String::new(); column_count];
        let is_placed = (self.is_ruled || plain.len() != column_count)
            && word_spans(line).iter().zip(&plain).all(|(word, text)| {
                let mut under = (0..self.spans.len()).filter(|&index| {
                    word.start < self.spans[index].end && self.spans[index].start < word.end
                });
                let (Some(column), None) = (under.next(), under.next()) else { return false };
                // Without a rule, a cell may take several words only if the line has more words than columns.
                let is_free =
                    placed[column].is_empty() || self.is_ruled || plain.len() > column_count;
                placed[column] = format!("{} {text}", placed[column]);
                is_free
            });
        // Some programs put one space between cells, and so two around an empty one.
        let single_spaced: Vec<_> = line.trim_end_matches(['\r', '\n']).split(' ').collect();
        *cells = match plain.len() {
            _ if line.trim_start().starts_with('#') => plain.into(),
            _ if is_placed => placed.into(),
            count if count != column_count && single_spaced.len() == column_count => {
                single_spaced.into()
            }
            count if count + 1 == column_count && self.lacks_only_color(&plain) => {
                [plain, vec![String::new()]].concat().into()
            }
            _ => plain.into(),
        };
        match cells.len() {
            count if count == column_count => Ok(()),
            count => Err(format!(
                "{count} cells under a header of {column_count}, and they do not line up with it; separate cells with commas"
            )),
        }
    }
}

/// Joins each name to a bracketed unit after it, as in `RA (deg)`, in a header that was split at its spaces.
fn join_units(names: &mut Vec<String>, spans: &mut Vec<Range<usize>>) {
    let mut joined: Vec<(String, Range<usize>)> = Vec::new();
    for (name, span) in names.drain(..).zip(spans.drain(..)) {
        match joined.last_mut().filter(|_| name.starts_with(['(', '['])) {
            Some((last, over)) => (*last, over.end) = (format!("{last} {name}"), span.end),
            None => joined.push((name, span)),
        }
    }
    (*names, *spans) = joined.into_iter().unzip();
}

/// The lines that are not blank, from the offset `from` on, each with its own offset.
fn lines(text: &str, from: usize) -> impl Iterator<Item = (usize, &str)> + Clone {
    let all = text[from..].split_inclusive(['\n', '\r']);
    let placed =
        all.scan(from, |next, line| Some((std::mem::replace(next, *next + line.len()), line)));
    placed.filter(|(_, line)| !line.trim().is_empty())
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// Splits one line into trimmed cells, without their quotes.
fn split(line: &str, delimiter: u8) -> Vec<String> {
    if delimiter == b' ' {
        let letters: Vec<_> = line.chars().collect();
        return word_spans(line)
            .into_iter()
            .map(|word| String::from_iter(&letters[word]).trim_matches('"').into())
            .collect();
    }
    let cells = reader(line, delimiter).records().next().and_then(Result::ok).unwrap_or_default();
    cells.iter().map(|cell| cell.trim().into()).collect()
}

/// The range of characters, not bytes, of each word of a line. A word in quotes may have spaces in it.
fn word_spans(line: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut is_quoted = false;
    for (place, letter) in
        line.chars().enumerate().filter(|(_, letter)| !matches!(letter, '\r' | '\n'))
    {
        match words.last_mut().filter(|word| word.end == place) {
            _ if letter.is_whitespace() && !is_quoted => continue,
            Some(word) => (word.end, is_quoted) = (place + 1, is_quoted && letter != '"'),
            None => {
                words.push(place..place + 1);
                is_quoted = letter == '"';
            }
        }
    }
    words
}

/// Whether a text is only dashes, equals signs and spaces, or is empty.
fn is_rule(text: &str) -> bool {
    text.trim().bytes().all(|byte| matches!(byte, b'-' | b'=' | b' '))
}

/// Whether some cells may name both angles of a position, as a header does.
fn is_header<'a>(cells: impl Iterator<Item = &'a str>, settings: &Columns) -> bool {
    let notes = Notes { has_sky_coord: true, ..Notes::default() };
    positions::find(&Vec::from_iter(cells.map(str::trim)), settings, &notes).is_some()
}
