//! `faceswarm.Covers`.

use pyo3::prelude::*;

use crate::error::value_error;
use crate::face::{self, Face};
use crate::numbers::finite;
use crate::poses::{self, Poses};
use crate::shared::Shared;
use crate::{array, model, settings};

/// Finds every place to hide in a video: small, faint and brief faces too, and heads that have turned away.
///
/// It takes Detector's keywords, and whatever they leave open errs towards finding more. It costs about as much as
/// a Detector on each frame that moves. A face that is missed still shows.
#[pyclass(module = "faceswarm", frozen)]
pub struct Covers {
    engine: Shared<faceswarm_core::Covers>,
    repr: String,
}

#[pymethods]
impl Covers {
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
        let engine = faceswarm_core::Covers::new(&model::load(model)?, &settings).map_err(value_error)?;
        Ok(Self { engine: Shared::new(engine), repr: settings::repr("Covers", model, &settings)? })
    }

    /// The places to hide in the next frame, each with its track's id. Pass them to hide().
    ///
    /// frame, time, order: as for Tracker.track.
    #[pyo3(signature = (frame, time, order="rgb"))]
    fn find(&self, frame: &Bound<'_, PyAny>, time: f64, order: &str) -> PyResult<Vec<Face>> {
        let (time, (view, _)) = (finite("time", time)?, array::view(frame, order)?);
        Ok(self.engine.with(frame.py(), |covers| face::list(covers.find(view, time))))
    }

    /// The places to hide in a still picture, which has no bearing on the video.
    ///
    /// image, order: as for Detector.detect.
    #[pyo3(signature = (image, order="rgb"))]
    fn find_in_picture(&self, image: &Bound<'_, PyAny>, order: &str) -> PyResult<Vec<Face>> {
        let (view, _) = array::view(image, order)?;
        Ok(self.engine.with(image.py(), |covers| face::list(covers.find_in_picture(view))))
    }

    /// Every square that the swarms looked at in the last frame, as rows of cx, cy, size and roll.
    #[getter]
    fn particles<'py>(&self, py: Python<'py>) -> PyResult<Poses<'py>> {
        poses::rows(py, self.engine.with(py, |covers| covers.particles().to_vec()))
    }

    /// Whether the last frame began a shot.
    #[getter]
    fn is_new_shot(&self, py: Python<'_>) -> bool {
        self.engine.with(py, |covers| covers.is_new_shot())
    }

    /// How many places the last frame or picture had scored.
    #[getter]
    fn evaluations(&self, py: Python<'_>) -> u64 {
        self.engine.with(py, |covers| covers.evaluations())
    }

    fn __repr__(&self) -> &str {
        &self.repr
    }
}
