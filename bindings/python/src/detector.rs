//! `faceswarm.Detector`.

use pyo3::prelude::*;

use crate::error::value_error;
use crate::face::{self, Face};
use crate::shared::Shared;
use crate::{array, model, settings};

/// Finds the faces in still pictures. It keeps its buffers, so reuse one for many pictures.
///
/// model: "default", "paper", or the path or bytes of a model file.
/// min_face: the smallest face to look for, in pixels, 8 or more. By default 24, or a fiftieth of the
///     shorter side if that is more.
/// max_face: the largest. By default, one that fills the picture.
/// max_roll: the largest tilt either way, 0 to 180 degrees. By default any.
/// threshold: the least score to report, 0 to 1. By default the model's own.
/// effort: multiplies the search budget, 0.05 to 100.
/// seed: the same pixels, settings and seed give the same faces.
/// threads: the most threads that one search may use.
///
/// Threads that share one take turns; give each its own to work at once.
#[pyclass(module = "faceswarm", frozen)]
pub struct Detector {
    engine: Shared<faceswarm_core::Detector>,
    repr: String,
}

#[pymethods]
impl Detector {
    #[new]
    #[pyo3(signature = (
        *, model=None, min_face=None, max_face=None, max_roll=None, threshold=None, effort=1.0, seed=0, threads=1
    ))]
    #[allow(clippy::too_many_arguments, reason = "Python's keywords")]
    fn new(
        model: Option<&Bound<'_, PyAny>>,
        min_face: Option<f32>,
        max_face: Option<f32>,
        max_roll: Option<f32>,
        threshold: Option<f32>,
        effort: f32,
        seed: i128,
        threads: i128,
    ) -> PyResult<Self> {
        let settings = settings::new([min_face, max_face, max_roll, threshold], effort, seed, threads)?;
        let engine = faceswarm_core::Detector::new(&model::load(model)?, &settings).map_err(value_error)?;
        Ok(Self { engine: Shared::new(engine), repr: settings::repr("Detector", model, &settings)? })
    }

    /// The faces in a picture, surest first.
    ///
    /// image: a uint8 array of (height, width), or (height, width, 3 or 4). It is not copied.
    /// order: "rgb", or "bgr" for pictures from OpenCV. A fourth channel is ignored.
    #[pyo3(signature = (image, order="rgb"))]
    fn detect(&self, image: &Bound<'_, PyAny>, order: &str) -> PyResult<Vec<Face>> {
        let (view, _) = array::view(image, order)?;
        Ok(self.engine.with(image.py(), |detector| face::list(detector.detect_image(view))))
    }

    /// How many classifier calls the last picture took.
    #[getter]
    fn evaluations(&self, py: Python<'_>) -> u64 {
        self.engine.with(py, |detector| detector.evaluations())
    }

    fn __repr__(&self) -> &str {
        &self.repr
    }
}
