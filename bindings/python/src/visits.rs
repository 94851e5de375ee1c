//! `faceswarm.Visits`.

use pyo3::prelude::*;

use crate::error::value_error;
use crate::event::{self, Event};
use crate::face::{self, Face};
use crate::numbers::finite;
use crate::shared::Shared;

/// Tells who arrives and leaves. A visit goes on while its face is hidden or turns up as another track.
///
/// leave_after: the seconds of absence that end a visit, 0 to 86400. By default 3.
/// expects_persons: whether the faces come from People.identify. An arrival then waits up to 1.5 s for its person.
#[pyclass(module = "faceswarm", frozen)]
pub struct Visits(Shared<faceswarm_core::Visits>);

#[pymethods]
impl Visits {
    #[new]
    #[pyo3(signature = (*, leave_after=faceswarm_core::Visits::LEAVE_AFTER, expects_persons=false))]
    fn new(leave_after: f32, expects_persons: bool) -> PyResult<Self> {
        Ok(Self(Shared::new(faceswarm_core::Visits::new(leave_after, expects_persons).map_err(value_error)?)))
    }

    /// The events of the next frame, given a tracker's faces and the time that it was given. Call it for every frame.
    fn update(&self, py: Python<'_>, faces: Vec<PyRef<'_, Face>>, time: f64) -> PyResult<Vec<Event>> {
        let (faces, time) = (face::tracked(&faces)?, finite("time", time)?);
        Ok(event::list(self.0.with(py, |visits| visits.update(&faces, time))))
    }

    /// The events at the video's end, when everyone leaves.
    fn finish(&self, py: Python<'_>) -> Vec<Event> {
        event::list(self.0.with(py, |visits| visits.finish()))
    }

    /// Call it before the first frame after the source has stalled. Nobody leaves in a gap.
    fn note_gap(&self, py: Python<'_>) {
        self.0.with(py, |visits| visits.note_gap());
    }
}
