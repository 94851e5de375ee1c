//! `faceswarm.Tracker`.

use pyo3::prelude::*;

use crate::error::value_error;
use crate::face::{self, Face};
use crate::numbers::finite;
use crate::poses::{Poses, rows};
use crate::shared::Shared;
use crate::{array, model, settings};

/// Follows the faces in one video, giving each a lasting id.
///
/// It takes Detector's keywords, but min_face is by default 24, or a thirtieth of the shorter side if that is more.
/// smoothing: how strongly slow faces are steadied, 0 (off) to 100.
#[pyclass(module = "faceswarm", frozen)]
pub struct Tracker {
    engine: Shared<faceswarm_core::Tracker>,
    repr: String,
}

#[pymethods]
impl Tracker {
    #[new]
    #[pyo3(signature = (
        *, model=None, min_face=None, max_face=None, max_roll=None, threshold=None, effort=1.0, seed=0, threads=1,
        smoothing=1.0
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
        smoothing: f32,
    ) -> PyResult<Self> {
        let mut settings = settings::new([min_face, max_face, max_roll, threshold], effort, seed, threads)?;
        settings.smoothing = smoothing;
        let engine = faceswarm_core::Tracker::new(&model::load(model)?, &settings).map_err(value_error)?;
        Ok(Self { engine: Shared::new(engine), repr: settings::repr("Tracker", model, &settings)? })
    }

    /// The confirmed faces in view in the next frame, by id.
    ///
    /// frame, order: as for Detector.detect.
    /// time: seconds from any fixed moment, such as time.monotonic() or the frame's number over the rate.
    #[pyo3(signature = (frame, time, order="rgb"))]
    fn track(&self, frame: &Bound<'_, PyAny>, time: f64, order: &str) -> PyResult<Vec<Face>> {
        let (time, (view, _)) = (finite("time", time)?, array::view(frame, order)?);
        Ok(self.engine.with(frame.py(), |tracker| face::list(tracker.track_image(view, time))))
    }

    /// Forgets every face, as before a new video or after a seek. Ids start again at 1.
    fn reset(&self, py: Python<'_>) {
        self.engine.with(py, |tracker| tracker.reset());
    }

    /// Where faces may be that the last frame did not report, as rows of cx, cy, size and roll: tracks hidden
    /// for the moment, and new ones awaiting confirmation. To hide faces, use Covers.
    #[getter]
    fn unreported<'py>(&self, py: Python<'py>) -> PyResult<Poses<'py>> {
        rows(py, self.engine.with(py, |tracker| tracker.unreported().collect()))
    }

    /// Every square that the swarms looked at in the last frame, as rows of cx, cy, size and roll.
    #[getter]
    fn particles<'py>(&self, py: Python<'py>) -> PyResult<Poses<'py>> {
        rows(py, self.engine.with(py, |tracker| tracker.particles().to_vec()))
    }

    /// Whether the last frame began a shot: it was the first, changed size, or came after a cut, dissolve or wipe.
    #[getter]
    fn is_new_shot(&self, py: Python<'_>) -> bool {
        self.engine.with(py, |tracker| tracker.is_new_shot())
    }

    /// How many places the last frame had scored, by a classifier or by a head's look.
    #[getter]
    fn evaluations(&self, py: Python<'_>) -> u64 {
        self.engine.with(py, |tracker| tracker.evaluations())
    }

    fn __repr__(&self) -> &str {
        &self.repr
    }
}
