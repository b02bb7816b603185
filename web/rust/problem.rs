//! The renderer's errors and warnings, in the form that the web page shows and marks in its editor. A `Report` is one
//! about a scene's TOML text.

use kerr_render::assets::LoadError;
use kerr_render::render::RenderError;
use kerr_render::scene::{Draft, Report};
use serde::Serialize;
use wasm_bindgen::JsValue;

/// An error or a warning. As an error, it is thrown to JavaScript as a string of JSON.
#[derive(Default, Serialize)]
pub struct Problem {
    message: String,
    /// Advice on what would work.
    help: Option<String>,
    /// The dotted TOML path of the setting at fault, such as `camera.r`.
    key: Option<String>,
    /// The fault's place in the scene's text: start line, start column, end line and end column, all counted from 1.
    span: Option<[usize; 4]>,
}

pub type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }

    /// Converts a render's error. If a file could not be loaded, the problem points at the line that names the file in
    /// `draft`, the scene's parsed text.
    pub fn from_render_error(error: RenderError, draft: &Draft) -> Self {
        match error {
            RenderError::Scene(report) => report.into(),
            RenderError::Load(ref cause @ LoadError::File { .. }) => Self {
                help: None,
                ..draft.locate(cause).map_or_else(|| Self::new(&error), Self::from)
            },
            other => Self::new(other),
        }
    }
}

impl From<Report> for Problem {
    fn from(report: Report) -> Self {
        Self {
            message: report.message().into(),
            help: report.help().map(String::from),
            key: report.key().map(String::from),
            span: report
                .span()
                .map(|span| [span.start.line, span.start.column, span.end.line, span.end.column]),
        }
    }
}

impl From<Problem> for JsValue {
    fn from(problem: Problem) -> Self {
        serde_json::json!(problem).to_string().into()
    }
}
