//! `faceswarm.Recogniser`.

use numpy::PyArray1;
use pyo3::prelude::*;

use crate::error::value_error;
use crate::face::Face;
use crate::shared::Shared;
use crate::{array, model};

/// Tells whether two faces are one person: they are if embed(...) @ embed(...) >= threshold.
///
/// It makes mistakes, and more for some groups than for others: never use it to control access or to
/// accuse anyone. In many places the law treats its vectors as biometric data.
///
/// model: the path or bytes of an identity network's file. By default the built-in one.
#[pyclass(module = "faceswarm", frozen)]
pub struct Recogniser {
    engine: Shared<faceswarm_core::Recogniser>,
    /// The least similarity for "the same person". About one pair of strangers in a thousand reaches it.
    #[pyo3(get)]
    threshold: f32,
}

pub fn load(model: Option<&Bound<'_, PyAny>>) -> PyResult<faceswarm_core::Recogniser> {
    match model.map(model::file_bytes).transpose()? {
        Some(bytes) => faceswarm_core::Recogniser::from_bytes(bytes.as_bytes()).map_err(value_error),
        None => Ok(faceswarm_core::Recogniser::default()),
    }
}

#[pymethods]
impl Recogniser {
    #[new]
    #[pyo3(signature = (*, model=None))]
    fn new(model: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let engine = load(model)?;
        Ok(Self { threshold: engine.threshold(), engine: Shared::new(engine) })
    }

    /// A float32 vector of 128 values and unit length, or None if the face is too small, blurred or turned
    /// away to be known.
    ///
    /// image, order: as for Detector.detect.
    #[pyo3(signature = (image, face, order="rgb"))]
    fn embed<'py>(
        &self,
        image: &Bound<'py, PyAny>,
        face: &Face,
        order: &str,
    ) -> PyResult<Option<Bound<'py, PyArray1<f32>>>> {
        let (view, _) = array::view(image, order)?;
        let embedding = self.engine.with(image.py(), |recogniser| recogniser.embed(view, &face.0));
        Ok(embedding.map(|embedding| PyArray1::from_slice(image.py(), embedding.values())))
    }

    fn __repr__(&self) -> String {
        format!("<Recogniser with threshold {}>", self.threshold)
    }
}
