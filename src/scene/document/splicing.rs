//! Sets, inserts and removes one value in a scene's text, by splices that touch nothing else. The text may write a
//! table under a header, with dotted keys or inline, and a new key follows that form and the spelling of its neighbors.
//!
//! A comment on a line of its own stays, unless it is between the brackets of a value that is removed. One at the end
//! of a line goes with that line.
//!
//! A `path` is a list of names from the document's root, in which a number is an array's entry, counted from 1.

use std::ops::Range;

use toml::Value;

use super::layout::{self, Item};
use super::source::{Source, Splice};
use super::{format, key_path};

/// Gives the key at `path` this value, and adds the key if the text lacks it.
pub fn set(source: &mut Source, path: &[String], value: &Value) {
    let document = Document::new(source);
    let is_at_path = |item: &&Item| item.path.len() == path.len() && item.is_under(path);
    match document.items.iter().find(is_at_path) {
        Some(&Item { value_start: Some(start), ref span, .. }) => {
            source.splice(vec![Splice(start..span.end, format::value(value))])
        }
        _ => {
            remove(source, path);
            insert(source, path, value);
        }
    }
}

/// Adds a key that the text lacks, or an entry of an array before the one that has its number.
pub fn insert(source: &mut Source, path: &[String], value: &Value) {
    source.splice(Document::new(source).insertion(path, value));
}

/// Removes all that the text has at `path`.
pub fn remove(source: &mut Source, path: &[String]) {
    let lines = Document::new(source).line_removals(path);
    if !lines.is_empty() {
        return source.splice(lines);
    }
    // Neighbors in an inline table share commas, so they go one at a time. A removal renumbers an array's entries.
    loop {
        let document = Document::new(source);
        let Some(item) = document.items.iter().find(|item| item.is_under(path)) else { return };
        source.splice(document.inline_removal(item));
        if item.path.len() == path.len() {
            return;
        }
    }
}

/// Whether the text has anything at `path`.
pub fn contains(source: &Source, path: &[String]) -> bool {
    Document::new(source).items.iter().any(|item| item.is_under(path))
}

struct Document {
    text: String,
    items: Vec<Item>,
}

fn insert_at(offset: usize, text: String) -> Splice {
    Splice(offset..offset, text)
}

fn delete(range: Range<usize>) -> Splice {
    Splice(range, String::new())
}

impl Document {
    fn new(source: &Source) -> Self {
        let text = source.toml();
        Self { items: layout::items(&text), text }
    }

    fn insertion(&self, path: &[String], value: &Value) -> Vec<Splice> {
        let holds_path = |(_, item): &(usize, &Item)| {
            item.path.len() < path.len() && item.shared_names(path) == item.path.len()
        };
        let holder = self.items.iter().enumerate().filter(holds_path);
        let (parent, holder) = holder.max_by_key(|(_, item)| item.path.len()).unzip();
        let depth = holder.map_or(0, |holder| holder.path.len());
        let siblings = Vec::from_iter(
            self.items.iter().filter(|item| item.parent == parent && !item.is_header()),
        );
        let pair = || {
            let names = Vec::from_iter((depth..path.len()).map(|end| self.spelling(&path[..=end])));
            format!("{} = {}", names.join("."), format::value(value))
        };
        match holder.and_then(|holder| holder.value_start) {
            Some(open) if self.text[open..].starts_with('[') => {
                let element = format::value(&key_path::nest(&path[depth + 1..], value.clone()));
                match path[depth].parse().ok().and_then(|number: usize| siblings.get(number - 1)) {
                    Some(next) => vec![self.element_before(next, element)],
                    None => self.inline_appendage(open, siblings.last().copied(), element),
                }
            }
            Some(open) => self.inline_appendage(open, siblings.last().copied(), pair()),
            None => {
                // The last of the keys that have most of the path, so that dotted keys of one table stay together.
                let nearest = siblings.into_iter().max_by_key(|item| item.shared_names(path));
                match nearest.filter(|item| item.shared_names(path) > 0).or(holder) {
                    Some(previous) => vec![self.line_after(previous, pair())],
                    None => vec![self.new_sections(path, value)],
                }
            }
        }
    }

    /// The last name of `path`, as the text spells it anywhere. Two spellings of one table would make two tables.
    fn spelling(&self, path: &[String]) -> String {
        let last = path.len() - 1;
        match self.items.iter().find(|item| item.is_under(path)) {
            Some(item) => self.text[item.path[last].spelling.clone()].into(),
            None => format::name(&path[last]),
        }
    }

    /// Writes a new `[table]` at the end of the text, or new `[[tables]]` in their place among the others.
    fn new_sections(&self, path: &[String], value: &Value) -> Splice {
        let name = self.spelling(&path[..1]);
        let entry = |table: &Value| format::section(&format!("[[{name}]]"), table);
        let (sections, next_header) = match value {
            Value::Array(entries) if path.len() == 1 => {
                (Vec::from_iter(entries.iter().map(entry)).join("\n"), None)
            }
            _ if key_path::is_list(&path[0]) => {
                let after_list = || {
                    let last = self.items.iter().rposition(|item| item.is_under(&path[..1]))?;
                    self.items.get(last + 1)
                };
                let displaced = self.items.iter().find(|item| item.is_under(&path[..2]));
                (entry(&key_path::nest(&path[2..], value.clone())), displaced.or_else(after_list))
            }
            _ => {
                let table = key_path::nest(&path[1..], value.clone());
                (format::section(&format!("[{name}]"), &table), None)
            }
        };
        if let Some(header) = next_header {
            return insert_at(self.start_of_comments_above(header), sections + "\n");
        }
        let newlines = self.text.len() - self.text.trim_end_matches('\n').len();
        let gap = if self.text.is_empty() { 0 } else { 2usize.saturating_sub(newlines) };
        insert_at(self.text.len(), "\n".repeat(gap) + &sections)
    }

    fn start_of_comments_above(&self, header: &Item) -> usize {
        let ends = self.items.iter().map(|item| item.span.end);
        let previous_end = ends.filter(|&end| end <= header.span.start).max().unwrap_or(0);
        let mut start = self.line_start(header.span.start);
        while let Some(above) = start.checked_sub(1).map(|newline| self.line_start(newline))
            && above >= previous_end
            && self.text[above..start].trim_start().starts_with('#')
        {
            start = above;
        }
        start
    }

    /// A new line under the one on which `previous` ends, with the same indentation.
    fn line_after(&self, previous: &Item, line: String) -> Splice {
        insert_at(self.line_end(previous.span.end), format!("\n{}{line}", self.indent(previous)))
    }

    fn element_before(&self, next: &Item, element: String) -> Splice {
        let gap =
            if self.has_own_lines(next) { format!("\n{}", self.indent(next)) } else { " ".into() };
        insert_at(next.span.start, format!("{element},{gap}"))
    }

    /// Adds an item after the `last` one of the inline table or array whose bracket is at `open`.
    fn inline_appendage(&self, open: usize, last: Option<&Item>, item: String) -> Vec<Splice> {
        let Some(last) = last else {
            let padded = match &self.text[open..] {
                rest if rest.starts_with("{}") => format!(" {item} "),
                rest if rest.starts_with('{') => format!(" {item}"),
                _ => item,
            };
            return vec![insert_at(open + 1, padded)];
        };
        match last.comma {
            Some(comma) if self.has_own_lines(last) && comma < self.line_end(last.span.end) => {
                vec![self.line_after(last, item + ",")]
            }
            None if self.has_own_lines(last) => {
                vec![insert_at(last.span.end, ",".into()), self.line_after(last, item)]
            }
            _ => vec![insert_at(last.span.end, format!(", {item}"))],
        }
    }

    /// Deletes the lines of the headers and the pairs under `path` that are not inline.
    fn line_removals(&self, path: &[String]) -> Vec<Splice> {
        let mut runs = Vec::<Range<usize>>::new();
        for item in self.items.iter().filter(|item| item.is_under(path) && !self.is_inline(item)) {
            let lines = self.lines_of(item);
            match runs.last_mut() {
                Some(run) if run.end == lines.start => run.end = lines.end,
                _ => runs.push(lines),
            }
        }
        // Lines that stand between two blank ones take one of those along.
        let with_blank_line = |Range { start, end }| {
            let is_apart = self.text[..start].ends_with("\n\n")
                && (end == self.text.len() || self.text[end..].starts_with('\n'));
            delete(start - usize::from(is_apart)..end)
        };
        runs.into_iter().map(with_blank_line).collect()
    }

    /// Deletes an item of an inline table or an array, and one comma.
    fn inline_removal(&self, item: &Item) -> Vec<Splice> {
        let Range { start, end } = item.span;
        let before = self.text[..start].trim_end_matches([' ', '\t']);
        let range = match item.comma {
            _ if self.has_own_lines(item) => self.lines_of(item),
            Some(comma) if self.after_spaces(end) == comma => start..self.after_spaces(comma + 1),
            None if before.ends_with(',') => before.len() - 1..end,
            _ => start..self.after_spaces(end),
        };
        let far_comma = item.comma.filter(|comma| !range.contains(comma));
        far_comma.map(|comma| comma..comma + 1).into_iter().chain([range]).map(delete).collect()
    }

    fn is_inline(&self, item: &Item) -> bool {
        item.parent.is_some_and(|parent| !self.items[parent].is_header())
    }

    /// Whether an item shares its lines with nothing but its comma and a comment.
    fn has_own_lines(&self, item: &Item) -> bool {
        let before = &self.text[self.line_start(item.span.start)..item.span.start];
        let after = &self.text[item.span.end..self.line_end(item.span.end)];
        let after = after.trim_start_matches([' ', '\t', ',']);
        before.trim().is_empty() && (after.is_empty() || after.starts_with('#'))
    }

    /// The whole lines that an item is on, with the last one's newline.
    fn lines_of(&self, item: &Item) -> Range<usize> {
        self.line_start(item.span.start)..self.text.len().min(self.line_end(item.span.end) + 1)
    }

    fn indent(&self, item: &Item) -> &str {
        let start = self.line_start(item.span.start);
        &self.text[start..self.after_spaces(start)]
    }

    fn after_spaces(&self, offset: usize) -> usize {
        self.text.len() - self.text[offset..].trim_start_matches([' ', '\t']).len()
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |length| offset + length)
    }
}
