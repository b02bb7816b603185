//! The library's errors as Python's exceptions.

use kerr_render::output::DeliveryError;
use kerr_render::raster::OutOfMemory;
use kerr_render::render::RenderError;
use kerr_render::scene::Report;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::{PyErr, import_exception};

import_exception!(kerr_render, SceneError);

/// An exception that `?` makes of any of those.
pub struct Raised(PyErr);

pub type Result<T> = std::result::Result<T, Raised>;

/// A `SceneError` that is about no key.
pub fn refusal(reason: impl ToString) -> Raised {
    Raised(SceneError::new_err(reason.to_string()))
}

impl From<Raised> for PyErr {
    fn from(Raised(error): Raised) -> Self {
        error
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<std::io::Error> for Raised {
    fn from(error: std::io::Error) -> Self {
        Self(error.into())
    }
}

impl From<OutOfMemory> for Raised {
    fn from(error: OutOfMemory) -> Self {
        Self(PyMemoryError::new_err(error.to_string()))
    }
}

impl From<Report> for Raised {
    fn from(report: Report) -> Self {
        Self(SceneError::new_err((told(&report), report.key().map(String::from))))
    }
}

impl From<RenderError> for Raised {
    fn from(error: RenderError) -> Self {
        match error {
            RenderError::Scene(report) => report.into(),
            RenderError::Load(error) => refusal(error),
            RenderError::Memory(error) => error.into(),
            RenderError::Device(_) | RenderError::Cancelled => {
                Self(PyRuntimeError::new_err(error.to_string()))
            }
        }
    }
}

impl From<DeliveryError> for Raised {
    fn from(error: DeliveryError) -> Self {
        match error {
            DeliveryError::Refused(reason) => refusal(reason),
            DeliveryError::Render(error) => error.into(),
            DeliveryError::Io(error) => error.into(),
        }
    }
}

/// A report's text, without the first word, which says what Python says already.
pub fn told(report: &Report) -> String {
    let text = report.to_string();
    text.split_once(": ").map_or(&*text, |(_, rest)| rest).into()
}
