//! A *draft*, which is a scene's TOML before it is checked, and the conversion of its values to and from Python's.

use std::path::PathBuf;

use kerr_render::output::{DeliveryError, Destination};
use kerr_render::scene;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use toml::Value;

use crate::errors::Result;

/// A key that was set to a value, or with `None` removed.
type Change<'a, 'py> = (&'a str, Option<Bound<'py, PyAny>>);

/// A scene's TOML, with its comments. It is immutable, so threads and rendered images can share it.
#[pyclass(frozen, module = "kerr_render._native")]
pub struct Draft(pub scene::Draft);

#[pymethods]
impl Draft {
    /// Parses a scene file's bytes. Paths in it are relative to the folder of `file`, or without one to the current
    /// folder.
    #[new]
    fn new(source: &[u8], file: Option<PathBuf>) -> Result<Self> {
        Ok(Self(scene::Draft::from_bytes(source.into(), file.as_deref())?))
    }

    /// Opens a built-in scene or a file. A file's path is made absolute, so that the files that it names are still
    /// found after a `chdir`.
    #[staticmethod]
    fn open(source: PathBuf) -> Result<Self> {
        Ok(Self(scene::Draft::open(if source.is_file() {
            std::path::absolute(source)?
        } else {
            source
        })?))
    }

    fn file(&self) -> Option<PathBuf> {
        self.0.file().map(PathBuf::from)
    }

    fn text(&self) -> String {
        self.0.to_text()
    }

    /// The scene's file with its changes, and with every other byte as it was read.
    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// The bytes that were parsed, without any changes.
    fn source(&self) -> Vec<u8> {
        self.0.without_overrides().to_bytes()
    }

    /// Each key that was set, or with `None` removed, in order.
    fn changes<'py>(&self, py: Python<'py>) -> PyResult<Vec<Change<'_, 'py>>> {
        let convert = |value| python_from_toml(py, value);
        self.0.overrides().map(|(key, value)| Ok((key, value.map(convert).transpose()?))).collect()
    }

    /// The keys of the text that are not used because others were set, such as the keyframes of one.
    fn displaced_keys(&self) -> Vec<String> {
        self.0.displaced_keys()
    }

    /// The files that the scene's settings name, such as its textures.
    fn named_files(&self) -> Vec<PathBuf> {
        self.0.named_files().collect()
    }

    /// Each of the [named files](Self::named_files), with its path as the scene writes it.
    fn paths_as_written(&self) -> Vec<(PathBuf, PathBuf)> {
        self.0.named_files().zip(self.0.written_paths()).collect()
    }

    /// The value of a dotted key, such as `camera.theta`, or its default.
    fn value<'py>(&self, py: Python<'py>, key: &str) -> Result<Option<Bound<'py, PyAny>>> {
        Ok(self.0.value(key)?.map(|value| python_from_toml(py, &value)).transpose()?)
    }

    /// The keys that the text sets, as nested `dict`s, with no defaults.
    fn tables<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        python_from_toml(py, &self.0.table().clone().into())
    }

    fn with_value(&self, key: &str, value: &Bound<PyAny>) -> Result<Self> {
        let mut draft = self.0.clone();
        draft.set(key, toml_from_python(value)?)?;
        Ok(Self(draft))
    }

    fn without(&self, key: &str) -> Result<Self> {
        let mut draft = self.0.clone();
        draft.unset(key)?;
        Ok(Self(draft))
    }

    /// A copy in which each of the [named files](Self::named_files) that is a key of `names` has its new path.
    fn with_files(&self, names: std::collections::HashMap<PathBuf, PathBuf>) -> Self {
        Self(self.0.with_files(|path| names.get(path).cloned()))
    }

    /// Writes `bytes` to a file atomically. It refuses to overwrite any file that the scene names, such as a texture.
    fn write_file(&self, path: PathBuf, bytes: &[u8]) -> Result<()> {
        let destination = Destination::replacing(&path, &self.named_files());
        destination
            .map_err(|error| DeliveryError::refused(&path, error))?
            .write(|file| std::io::Write::write_all(file, bytes))?;
        Ok(())
    }
}

/// Converts `dict`s, `list`s, booleans, numbers and strings. The Python layer has already limited their nesting.
fn toml_from_python(value: &Bound<PyAny>) -> PyResult<Value> {
    if let Ok(table) = value.cast::<PyDict>() {
        let member = |(name, value): (Bound<PyAny>, _)| {
            Ok((name.extract::<String>()?, toml_from_python(&value)?))
        };
        table.iter().map(member).collect::<PyResult<_>>().map(Value::Table)
    } else if let Ok(list) = value.cast::<PyList>() {
        list.iter().map(|item| toml_from_python(&item)).collect::<PyResult<_>>().map(Value::Array)
    } else {
        // A `bool` is also an `int`, and an `int` converts to a `float`, so the order matters.
        (value.extract().map(Value::Boolean))
            .or_else(|_| value.extract().map(Value::Integer))
            .or_else(|_| value.extract().map(Value::Float))
            .or_else(|_| value.extract().map(Value::String))
    }
}

fn python_from_toml<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Boolean(flag) => flag.into_bound_py_any(py),
        Value::Integer(integer) => integer.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::String(text) => text.into_bound_py_any(py),
        Value::Datetime(time) => time.to_string().into_bound_py_any(py),
        Value::Array(items) => items
            .iter()
            .map(|item| python_from_toml(py, item))
            .collect::<PyResult<Vec<_>>>()?
            .into_bound_py_any(py),
        Value::Table(members) => {
            let table = PyDict::new(py);
            members
                .iter()
                .try_for_each(|(name, value)| table.set_item(name, python_from_toml(py, value)?))?;
            Ok(table.into_any())
        }
    }
}
