//! An object's fields as a dictionary.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

/// As in the log, those that are `None` or `False` are left out.
pub fn present<'py>(object: &Bound<'py, PyAny>, names: &[&str]) -> PyResult<Bound<'py, PyDict>> {
    let fields = PyDict::new(object.py());
    for &name in names {
        let value = object.getattr(name)?;
        if !value.is_none() && !value.is(&*PyBool::new(object.py(), false)) {
            fields.set_item(name, value)?;
        }
    }
    Ok(fields)
}
