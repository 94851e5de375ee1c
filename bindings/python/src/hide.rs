//! `faceswarm.hide`.

use faceswarm_core::CoverStyle;
use numpy::{PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::array;
use crate::error::value_error;
use crate::face::Face;

/// Paints over each of the faces, in the array itself.
///
/// image: as for Detector.detect, with its colours in any order. A fourth channel is taken for alpha.
/// faces: best those from Covers, which miss far fewer than a Tracker's.
/// style: "blur", "mosaic", or "solid" for black.
#[pyfunction]
#[pyo3(signature = (image, faces, style="blur"))]
pub fn hide(image: &Bound<'_, PyAny>, faces: Vec<PyRef<'_, Face>>, style: &str) -> PyResult<()> {
    let (py, style) = (image.py(), parse_style(style)?);
    let faces: Vec<_> = faces.iter().map(|face| face.0).collect();
    let (view, order) = array::view(image, "rgb")?;
    let shape @ [width, _, channels] = [view.width(), view.height(), order.channels()];
    if !image.getattr("flags")?.getattr("writeable")?.is_truthy()? {
        return Err(PyValueError::new_err("the picture is read-only; hide the faces in image.copy()"));
    }
    let paint = |packed: &Bound<'_, PyArrayDyn<u8>>| -> PyResult<()> {
        let mut borrowed = packed.try_readwrite()?;
        let pixels = borrowed.as_slice_mut()?;
        py.detach(|| faceswarm_core::hide(pixels, shape, width * channels, &faces, style))
            .map_err(value_error)
    };
    let array = image.cast::<PyArrayDyn<u8>>()?;
    if array.is_c_contiguous() {
        return paint(array);
    }
    // The core paints only packed rows.
    let copy = array.call_method1("copy", ("C",))?;
    paint(copy.cast()?)?;
    image.set_item(py.Ellipsis(), copy)
}

fn parse_style(style: &str) -> PyResult<CoverStyle> {
    match style {
        "blur" => Ok(CoverStyle::Blur),
        "mosaic" => Ok(CoverStyle::Mosaic),
        "solid" => Ok(CoverStyle::Solid),
        _ => Err(PyValueError::new_err(format!(
            "style is {style:?}, but must be \"blur\", \"mosaic\" or \"solid\""
        ))),
    }
}
