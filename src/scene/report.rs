//! What is wrong with a scene, and where.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use toml::de::{DeTable, DeValue};

use super::spelling::fold;

/// Something that is wrong with one key.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// The key's dotted path.
    pub key: String,
    pub message: String,
    /// What would work.
    pub help: Option<String>,
}

impl Problem {
    pub fn new(key: &str, message: impl ToString) -> Self {
        Self { key: key.into(), message: message.to_string(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The error, for a problem that has no place in a file.
    pub fn into_report(self) -> Report {
        Report::new(Level::ERROR, &self, Place::Nowhere)
    }

    pub fn did_you_mean(self, guess: Option<String>) -> Self {
        Self { help: guess.map(|guess| format!("did you mean {guess}?")).or(self.help), ..self }
    }
}

/// An error or a warning about a scene. Displayed, it quotes the line and says what would work.
///
/// ```
/// let report = kerr_render::scene::Draft::parse("[camera]\nthetha = 80").unwrap_err();
/// assert_eq!(report.message(), "unknown key `camera.thetha`");
/// assert!(report.to_string().contains("did you mean `theta`?"));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{text}")]
pub struct Report {
    message: String,
    text: String,
}

/// Where a problem is.
pub enum Place<'a> {
    File {
        name: &'a str,
        text: &'a str,
        span: Range<usize>,
    },
    /// Outside the text, as this note says.
    Elsewhere(String),
    Nowhere,
}

impl Report {
    /// What is wrong, on one line and without its place.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(super) fn new(level: Level, problem: &Problem, place: Place) -> Self {
        let mut group = Group::with_title(level.primary_title(&problem.message));
        group = match place {
            Place::File { name, text, span } => group.element(
                Snippet::source(text).path(name).annotation(AnnotationKind::Primary.span(span)),
            ),
            Place::Nowhere => group,
            Place::Elsewhere(note) => group.element(Level::NOTE.message(note)),
        };
        if let Some(help) = &problem.help {
            group = group.element(Level::HELP.message(help));
        }
        Self {
            message: printable(&problem.message),
            text: printable(&Renderer::plain().render(&[group])),
        }
    }
}

/// Text that a terminal will only show, and not obey.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() && c != '\n' { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}

/// Where a key and its value stand in a text, however the key is spelled there.
pub fn span_of(key: &str, text: &str) -> Option<Range<usize>> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let mut value = &root;
    let mut span = None;
    for name in key.split('.') {
        if let (Some(list), Ok(index)) = (value.as_array(), name.parse::<usize>()) {
            let item = list.get(index)?;
            (value, span) = (item.get_ref(), Some(item.span()));
            continue;
        }
        let (written, inner) =
            value.as_table()?.iter().find(|(written, _)| fold(written.get_ref()) == fold(name))?;
        let end = if inner.get_ref().is_table() { 0 } else { inner.span().end };
        (value, span) = (inner.get_ref(), Some(written.span().start..written.span().end.max(end)));
    }
    span
}
