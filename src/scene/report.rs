//! What is wrong with a scene, and where.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use toml::de::{DeTable, DeValue};

use super::document::spelling::fold_name;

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
        Report::new(Level::ERROR, &self, ProblemLocation::Unknown)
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
///
/// assert_eq!((report.key(), report.help()), (Some("camera.thetha"), Some("did you mean `theta`?")));
/// let span = report.span().unwrap();
/// assert_eq!((span.start.line, span.start.column, span.end.column), (2, 1, 12));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{text}")]
pub struct Report {
    problem: Box<Problem>,
    span: Option<Range<Position>>,
    text: String,
}

/// A place in the text of a scene, as an editor counts: from 1, and in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    fn from_byte_offset(byte: usize, text: &str) -> Self {
        let before = &text[..text.floor_char_boundary(byte)];
        let on_its_line = before.rsplit('\n').next().unwrap_or_default();
        Self { line: before.matches('\n').count() + 1, column: on_its_line.chars().count() + 1 }
    }
}

/// Where a problem is.
pub enum ProblemLocation<'a> {
    File {
        name: &'a str,
        text: &'a str,
        span: Range<usize>,
    },
    /// Outside the text, as this note says.
    Note(String),
    Unknown,
}

impl Report {
    /// What is wrong, on one line and without its place.
    pub fn message(&self) -> &str {
        &self.problem.message
    }

    /// The dotted path of the key that it is about, if it is about one. Objects and keyframes are counted from 1.
    pub fn key(&self) -> Option<&str> {
        Some(&*self.problem.key).filter(|key| !key.is_empty())
    }

    /// What would work.
    pub fn help(&self) -> Option<&str> {
        self.problem.help.as_deref()
    }

    /// Where it is in the scene's text. A default or a [setting](super::Draft::set) is not there.
    pub fn span(&self) -> Option<Range<Position>> {
        self.span.clone()
    }

    pub(super) fn new(level: Level, problem: &Problem, place: ProblemLocation) -> Self {
        let span = match &place {
            ProblemLocation::File { text, span, .. } => Some(
                Position::from_byte_offset(span.start, text)
                    ..Position::from_byte_offset(span.end, text),
            ),
            _ => None,
        };
        let mut group = Group::with_title(level.primary_title(&problem.message));
        group = match place {
            ProblemLocation::File { name, text, span } => group.element(
                Snippet::source(text).path(name).annotation(AnnotationKind::Primary.span(span)),
            ),
            ProblemLocation::Unknown => group,
            ProblemLocation::Note(note) => group.element(Level::NOTE.message(note)),
        };
        if let Some(help) = &problem.help {
            group = group.element(Level::HELP.message(help));
        }
        let (key, message) = (printable(&problem.key), printable(&problem.message));
        Self {
            problem: Problem { key, message, help: problem.help.as_deref().map(printable) }.into(),
            span,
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
            let item = list.get(index.checked_sub(1)?)?;
            (value, span) = (item.get_ref(), Some(item.span()));
            continue;
        }
        let (written, inner) = value
            .as_table()?
            .iter()
            .find(|(written, _)| fold_name(written.get_ref()) == fold_name(name))?;
        let end = if inner.get_ref().is_table() { 0 } else { inner.span().end };
        (value, span) = (inner.get_ref(), Some(written.span().start..written.span().end.max(end)));
    }
    span
}
