//! What is wrong, as the page shows it.

use kerr_render::assets::LoadError;
use kerr_render::render::RenderError;
use kerr_render::scene::{Draft, Report};
use serde::Serialize;
use wasm_bindgen::JsValue;

/// It is thrown as its JSON.
#[derive(Default, Serialize)]
pub struct Problem {
    message: String,
    help: Option<String>,
    key: Option<String>,
    /// The line and the column of its start and of its end.
    span: Option<[usize; 4]>,
}

pub type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }

    /// With the line that names any file which could not be loaded.
    pub fn of(error: RenderError, draft: &Draft) -> Self {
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
