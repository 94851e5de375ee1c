//! `faceswarm.upright_crop`.

use faceswarm_core::{PixelOrder, Pose};
use numpy::{PyArray1, PyArrayDyn, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::array;
use crate::error::value_error;
use crate::face::Face;
use crate::numbers::whole;

/// The face's square, turned upright and scaled to `side` pixels, which may be 1 to 4096.
///
/// The crop is grey if the picture is, and otherwise has the picture's first three channels in their order.
/// Past the picture's edge the nearest pixel is repeated.
///
/// scale: multiplies the square's size; 1.5 takes in the hair and chin.
#[pyfunction]
#[pyo3(signature = (image, face, side, *, scale=1.0))]
pub fn upright_crop<'py>(
    image: &Bound<'py, PyAny>,
    face: &Face,
    side: i128,
    scale: f32,
) -> PyResult<Bound<'py, PyArrayDyn<u8>>> {
    let (py, side) = (image.py(), whole("side", side)?);
    if !(scale.is_finite() && scale > 0.0) {
        return Err(PyValueError::new_err(format!("scale is {scale}, but must be finite and above 0")));
    }
    let (view, order) = array::view(image, "rgb")?;
    let pose = Pose { size: scale * face.0.pose.size, ..face.0.pose };
    let pixels = py.detach(|| view.upright_crop(pose, side)).map_err(value_error)?;
    match order {
        PixelOrder::Gray => PyArray1::from_iter(py, pixels.into_iter().step_by(3)).reshape(vec![side, side]),
        _ => PyArray1::from_vec(py, pixels).reshape(vec![side, side, 3]),
    }
}
