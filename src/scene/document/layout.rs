//! Where each header, key and value stands in the text of a valid scene: a flat concrete syntax tree, built from the
//! events of the TOML parser.

use std::collections::HashMap;
use std::ops::Range;

use toml_parser::parser::{Event, EventKind, parse_document};

use crate::scene::spelling::fold_name;

/// One step of an [`Item`]'s path: a key's name, or the number of an array's entry, counted from 1.
#[derive(Clone)]
pub struct Name {
    /// The name without its letter case and separators.
    folded: String,
    /// Where the text spells the name, with any quotes. It is empty for a number that the text only implies.
    pub spelling: Range<usize>,
}

impl Name {
    fn number(number: usize) -> Self {
        Self { folded: number.to_string(), spelling: 0..0 }
    }
}

/// A `[header]`, a `key = value` pair, or an element of an array.
pub struct Item {
    /// The whole path from the document's root, such as `keyframe.2.camera.r`.
    pub path: Vec<Name>,
    /// The item's own text. That of a header ends at its bracket.
    pub span: Range<usize>,
    /// Where the value starts. `None` for a header.
    pub value_start: Option<usize>,
    /// The index of the header, inline table or array that holds the item. `None` at the document's root.
    pub parent: Option<usize>,
    /// Where the comma after the item is, in an inline table or an array.
    pub comma: Option<usize>,
}

impl Item {
    pub fn is_header(&self) -> bool {
        self.value_start.is_none()
    }

    /// The number of names with which both this item's path and `path` begin, however each spells them.
    pub fn shared_names(&self, path: &[String]) -> usize {
        self.path.iter().zip(path).take_while(|(own, name)| own.folded == fold_name(name)).count()
    }

    /// Whether the item is the one at `path`, or is within that.
    pub fn is_under(&self, path: &[String]) -> bool {
        self.shared_names(path) == path.len()
    }
}

/// The items of a scene's text, in the order in which they start.
pub fn items(text: &str) -> Vec<Item> {
    let source = toml_parser::Source::new(text);
    let mut events = Vec::<Event>::new();
    parse_document(&source.lex().into_vec(), &mut events, &mut ());
    let mut builder = Builder::default();
    for event in events {
        let span = event.span().start()..event.span().end();
        match event.kind() {
            EventKind::SimpleKey => {
                let mut name = String::new();
                source.get(event).inspect(|raw| raw.decode_key(&mut name, &mut ()));
                builder.names.push(Name { folded: fold_name(&name), spelling: span });
            }
            EventKind::StdTableOpen | EventKind::ArrayTableOpen => {
                builder.header_start = span.start
            }
            kind @ (EventKind::StdTableClose | EventKind::ArrayTableClose) => {
                builder.add_header(span.end, kind == EventKind::ArrayTableClose)
            }
            EventKind::Scalar => {
                builder.open_value(span.start);
                builder.close_value(span.end);
            }
            EventKind::InlineTableOpen | EventKind::ArrayOpen => builder.open_value(span.start),
            EventKind::InlineTableClose | EventKind::ArrayClose => builder.close_value(span.end),
            EventKind::ValueSep => builder.items[builder.last_closed].comma = Some(span.start),
            _ => {}
        }
    }
    builder.items
}

#[derive(Default)]
struct Builder {
    items: Vec<Item>,
    /// The current header and each value that has begun but not ended: its index, and its count of items so far.
    open: Vec<(usize, usize)>,
    last_closed: usize,
    /// The parts of the dotted key that is being read.
    names: Vec<Name>,
    header_start: usize,
    /// How many `[[name]]` headers each name has had. A scene has them only at its root.
    entry_counts: HashMap<String, usize>,
}

impl Builder {
    fn add_header(&mut self, end: usize, starts_entry: bool) {
        let mut path = std::mem::take(&mut self.names);
        if starts_entry {
            *self.entry_counts.entry(path[0].folded.clone()).or_default() += 1;
        }
        if let Some(&count) = self.entry_counts.get(&path[0].folded) {
            path.insert(1, Name::number(count));
        }
        self.open = vec![(self.items.len(), 0)];
        let span = self.header_start..end;
        self.items.push(Item { path, span, value_start: None, parent: None, comma: None });
    }

    fn open_value(&mut self, value_start: usize) {
        let start = self.names.first().map_or(value_start, |name| name.spelling.start);
        let (mut path, mut parent) = (Vec::new(), None);
        if let Some((index, count)) = self.open.last_mut() {
            *count += 1;
            (path, parent) = (self.items[*index].path.clone(), Some(*index));
            path.extend(self.names.is_empty().then(|| Name::number(*count)));
        }
        path.append(&mut self.names);
        self.open.push((self.items.len(), 0));
        let (span, value_start) = (start..start, Some(value_start));
        self.items.push(Item { path, span, value_start, parent, comma: None });
    }

    fn close_value(&mut self, end: usize) {
        if let Some((index, _)) = self.open.pop() {
            (self.items[index].span.end, self.last_closed) = (end, index);
        }
    }
}
