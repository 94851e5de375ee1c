//! The library's refusals as exceptions.

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

pub fn value_error(error: faceswarm_core::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}
