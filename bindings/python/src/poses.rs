//! Many squares as one array.

use faceswarm_core::Pose;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

pub type Poses<'py> = Bound<'py, PyArray2<f32>>;

pub fn rows(py: Python<'_>, poses: Vec<Pose>) -> PyResult<Poses<'_>> {
    let values = poses.iter().flat_map(|pose| [pose.cx, pose.cy, pose.size, pose.roll]);
    PyArray1::from_iter(py, values).reshape([poses.len(), 4])
}
