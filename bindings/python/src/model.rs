//! The `model` argument.

use std::path::PathBuf;

use faceswarm_core::Model;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::value_error;

/// A built-in model's name, a file's path, or a file's bytes.
pub fn load(model: Option<&Bound<'_, PyAny>>) -> PyResult<Model> {
    let Some(model) = model else { return Ok(Model::default()) };
    match model.extract::<String>().as_deref() {
        Ok("default") => Ok(Model::default()),
        Ok("paper") => Ok(Model::paper()),
        _ => Model::from_bytes(file_bytes(model)?.as_bytes()).map_err(value_error),
    }
}

/// Python reads the file, so that a failure is the usual `OSError` with the file's name.
pub fn file_bytes<'py>(model: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
    if let Ok(bytes) = model.cast::<PyBytes>() {
        return Ok(bytes.clone());
    }
    let Ok(path) = model.extract::<PathBuf>() else {
        let name = model.get_type().name()?;
        return Err(PyTypeError::new_err(format!("model must be a name, a path or bytes, not {name}")));
    };
    let file = model.py().import("io")?.call_method1("open", (path.as_os_str(), "rb"))?;
    let bytes = file.call_method1("read", (Model::MAX_BYTES + 1,));
    file.call_method0("close")?;
    let bytes = bytes?.cast_into::<PyBytes>()?;
    if bytes.as_bytes().len() > Model::MAX_BYTES {
        let limit = Model::MAX_BYTES >> 20;
        return Err(PyValueError::new_err(format!(
            "{} is past a model's limit of {limit} MiB",
            path.display()
        )));
    }
    Ok(bytes)
}
