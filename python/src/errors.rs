//! Converts the Rust renderer's errors to Python's exceptions.
//!
//! A `Report` is an error or a warning about a scene's TOML, and a `DeliveryError` is a failure to make output files.

use kerr_render::output::DeliveryError;
use kerr_render::raster::OutOfMemory;
use kerr_render::render::RenderError;
use kerr_render::scene::Report;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::{PyErr, import_exception};

import_exception!(kerr_render, SceneError);

/// A Python exception. It wraps `PyErr` so that this crate can implement `From` for the renderer's errors, and use `?`.
pub struct Error(PyErr);

pub type Result<T> = std::result::Result<T, Error>;

/// A `SceneError` with no `key`, the attribute that names the scene's setting at fault.
pub fn scene_error(reason: impl ToString) -> Error {
    Error(SceneError::new_err(reason.to_string()))
}

impl From<Error> for PyErr {
    fn from(Error(error): Error) -> Self {
        error
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self(error.into())
    }
}

impl From<OutOfMemory> for Error {
    fn from(error: OutOfMemory) -> Self {
        Self(PyMemoryError::new_err(error.to_string()))
    }
}

impl From<Report> for Error {
    fn from(report: Report) -> Self {
        Self(SceneError::new_err((report_text(&report), report.key().map(String::from))))
    }
}

impl From<RenderError> for Error {
    fn from(error: RenderError) -> Self {
        match error {
            RenderError::Scene(report) => report.into(),
            RenderError::Load(error) => scene_error(error),
            RenderError::Memory(error) => error.into(),
            RenderError::Device(_) | RenderError::Cancelled => {
                Self(PyRuntimeError::new_err(error.to_string()))
            }
        }
    }
}

impl From<DeliveryError> for Error {
    fn from(error: DeliveryError) -> Self {
        match error {
            DeliveryError::Refused(reason) => scene_error(reason),
            DeliveryError::Render(error) => error.into(),
            DeliveryError::Io(error) => error.into(),
        }
    }
}

/// A report's text without its "error: " or "warning: ", since Python shows the exception's or the warning's class.
pub fn report_text(report: &Report) -> String {
    let text = report.to_string();
    text.split_once(": ").map_or(&*text, |(_, rest)| rest).into()
}
