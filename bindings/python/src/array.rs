//! NumPy arrays as pictures, borrowed in place.

use faceswarm_core::{ImageView, PixelOrder};
use numpy::{PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::error::value_error;

/// The picture in `image`, and what its pixels are. `order` is the caller's word for the colours.
pub fn view<'a>(image: &'a Bound<'_, PyAny>, order: &str) -> PyResult<(ImageView<'a>, PixelOrder)> {
    let array = bytes_array(image)?;
    let order = pixel_order(array, order)?;
    let (shape, strides) = (array.shape(), array.strides());
    let steps = [strides[0], strides[1], strides.get(2).copied().unwrap_or(0)];
    let view = order.view_array(memory(array), shape[1], shape[0], steps).map_err(value_error)?;
    Ok((view, order))
}

fn bytes_array<'a, 'py>(image: &'a Bound<'py, PyAny>) -> PyResult<&'a Bound<'py, PyArrayDyn<u8>>> {
    if let Ok(array) = image.cast() {
        return Ok(array);
    }
    let fault = if let Ok(array) = image.cast::<PyUntypedArray>() {
        format!("has dtype {}; scale it to 0..255 and pass image.astype(numpy.uint8)", array.dtype())
    } else if image.is_none() {
        "is None, which OpenCV gives when it cannot read a file or a camera".into()
    } else {
        let name = image.get_type().name()?;
        format!("is of type {name}; pass cv2.imread(path), or numpy.asarray(image) for a Pillow image")
    };
    Err(PyTypeError::new_err(format!("the picture must be a NumPy array of uint8, but it {fault}")))
}

fn pixel_order(array: &Bound<'_, PyArrayDyn<u8>>, order: &str) -> PyResult<PixelOrder> {
    let [three, four] = match order {
        "rgb" | "rgba" => [PixelOrder::Rgb, PixelOrder::Rgba],
        "bgr" | "bgra" => [PixelOrder::Bgr, PixelOrder::Bgra],
        _ => {
            return Err(PyValueError::new_err(format!("order is {order:?}, but must be \"rgb\" or \"bgr\"")));
        }
    };
    let hint = match array.shape() {
        shape if shape.contains(&0) => ", which is empty",
        [_, _] | [_, _, 1] => return Ok(PixelOrder::Gray),
        [_, _, 3] => return Ok(three),
        [_, _, 4] => return Ok(four),
        [1 | 3 | 4, _, _] => "; if the channels come first, pass image.transpose(1, 2, 0)",
        [_, _, _, _] => "; pass a batch one picture at a time",
        _ => "",
    };
    Err(PyValueError::new_err(format!(
        "the picture must have the shape (height, width) or (height, width, 1, 3 or 4), but has {}{hint}",
        array.getattr("shape")?
    )))
}

/// From the lowest of an array's bytes to the highest. The array is not empty.
#[allow(unsafe_code, reason = "the boundary with NumPy's C arrays")]
fn memory<'a>(array: &'a Bound<'_, PyArrayDyn<u8>>) -> &'a [u8] {
    let reaches = array.shape().iter().zip(array.strides()).map(|(&count, step)| (count as isize - 1) * step);
    let lowest: isize = reaches.clone().map(|reach| reach.min(0)).sum();
    let len = 1 + reaches.map(isize::unsigned_abs).sum::<usize>();
    // SAFETY: an array's elements lie in one allocation, and so does all between them. It lives as long as the
    // reference that we hold. As with NumPy's own functions, the caller must not write to it from another thread.
    unsafe { std::slice::from_raw_parts(array.data().offset(lowest), len) }
}
