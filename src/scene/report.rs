//! Errors and warnings about a scene.
//!
//! Validation code returns a [`Problem`], which names a key (a setting) and knows nothing of the scene's TOML text.
//! [`Draft`](super::Draft), which holds that text, then finds the key in it and makes a [`Report`], which is displayed
//! like a compiler's diagnostic.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use toml::de::{DeTable, DeValue};

use super::spelling::fold_name;

/// Something that is wrong with one key, before it has been located in the scene's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// The key's dotted path, such as `camera.r`. It is empty if no one key is at fault.
    pub key: String,
    pub message: String,
    /// Advice on what would work.
    pub help: Option<String>,
}

impl Problem {
    pub fn new(key: &str, message: impl ToString) -> Self {
        Self { key: key.into(), message: message.to_string(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Makes an error report that quotes no line, for a problem that has no location in a file.
    pub fn into_report(self) -> Report {
        Report::new(Level::ERROR, &self, ProblemLocation::Unknown)
    }

    /// Replaces the help with "did you mean `guess`?", if there is a guess.
    pub fn did_you_mean(self, guess: Option<String>) -> Self {
        Self { help: guess.map(|guess| format!("did you mean {guess}?")).or(self.help), ..self }
    }
}

/// An error or a warning about a scene. When displayed, it quotes the offending line and says what would work.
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
    /// The whole diagnostic, formatted for display.
    text: String,
}

/// A position in the text of a scene, as an editor counts it: from 1, and in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    fn from_byte_offset(byte: usize, text: &str) -> Self {
        let before = &text[..text.floor_char_boundary(byte)];
        let line_prefix = before.rsplit('\n').next().unwrap_or_default();
        Self { line: before.matches('\n').count() + 1, column: line_prefix.chars().count() + 1 }
    }
}

/// Where a [`Problem`] is, for a [`Report`] to point at.
pub enum ProblemLocation<'a> {
    /// The byte range `span` in the `text` of the scene file `name`.
    File {
        name: &'a str,
        text: &'a str,
        span: Range<usize>,
    },
    /// Outside the text, as for a default or the command line's `--set`. The string is a note that tells the user
    /// where.
    Note(String),
    Unknown,
}

impl Report {
    /// What is wrong, on one line and without the location.
    pub fn message(&self) -> &str {
        &self.problem.message
    }

    /// The dotted path of the key at fault, if there is one. Objects (planets and stars) and keyframes are numbered
    /// from 1, as in `object.1.radius`.
    pub fn key(&self) -> Option<&str> {
        Some(&*self.problem.key).filter(|key| !key.is_empty())
    }

    /// Advice on what would work.
    pub fn help(&self) -> Option<&str> {
        self.problem.help.as_deref()
    }

    /// The range of the scene's text that is at fault. `None` if the value is not in the text, because it is a default
    /// or was [set](super::Draft::set) afterward.
    pub fn span(&self) -> Option<Range<Position>> {
        self.span.clone()
    }

    pub(super) fn new(level: Level, problem: &Problem, location: ProblemLocation) -> Self {
        let span = match &location {
            ProblemLocation::File { text, span, .. } => Some(
                Position::from_byte_offset(span.start, text)
                    ..Position::from_byte_offset(span.end, text),
            ),
            _ => None,
        };
        let mut group = Group::with_title(level.primary_title(&problem.message));
        group = match location {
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

/// Replaces each control character but the newline with U+FFFD, so that text from a user's file cannot send escape
/// sequences to a terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() && c != '\n' { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}

/// The byte range in `text` of the key at the dotted path `key`, whatever its letter case and separators there
/// (`fold_name` drops both). The range includes the key's value, unless that is a table.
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
        let (written_key, member) = value
            .as_table()?
            .iter()
            .find(|(written_key, _)| fold_name(written_key.get_ref()) == fold_name(name))?;
        let value_end = if member.get_ref().is_table() { 0 } else { member.span().end };
        (value, span) = (
            member.get_ref(),
            Some(written_key.span().start..written_key.span().end.max(value_end)),
        );
    }
    span
}
