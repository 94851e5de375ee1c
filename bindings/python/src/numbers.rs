//! Checks of arguments whose range the core does not state.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// PyO3 alone would raise an `OverflowError` that does not name the argument.
pub fn whole<T: TryFrom<i128>>(name: &str, value: i128) -> PyResult<T> {
    let fault = if value < 0 { "must not be negative" } else { "must be smaller" };
    value.try_into().map_err(|_| PyValueError::new_err(format!("{name} is {value}, but {fault}")))
}

pub fn finite(name: &str, value: f64) -> PyResult<f64> {
    if value.is_finite() {
        return Ok(value);
    }
    Err(PyValueError::new_err(format!("{name} is {value}, but must be finite")))
}
