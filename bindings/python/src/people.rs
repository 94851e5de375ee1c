//! `faceswarm.People`.

use faceswarm_core::Embedding;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::face::{self, Face};
use crate::numbers::{finite, whole};
use crate::shared::Shared;
use crate::{array, recogniser};

/// Gives the tracks of one person one number, and splits a track that passes from one person to another.
///
/// It makes mistakes, and more for some groups than for others: never use it to control access or to
/// accuse anyone.
///
/// model: as for Recogniser.
#[pyclass(module = "faceswarm", frozen)]
pub struct People(Shared<faceswarm_core::People>);

#[pymethods]
impl People {
    #[new]
    #[pyo3(signature = (*, model=None))]
    fn new(model: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        Ok(Self(Shared::new(faceswarm_core::People::new(recogniser::load(model)?))))
    }

    /// A tracker's faces again, each with its person once that is known. Call it for every frame.
    ///
    /// A track that has passed to someone else gets a new id, and later tracks' ids make room for it.
    ///
    /// frame, time, order: as for Tracker.track.
    #[pyo3(signature = (frame, time, faces, order="rgb"))]
    fn identify(
        &self,
        frame: &Bound<'_, PyAny>,
        time: f64,
        faces: Vec<PyRef<'_, Face>>,
        order: &str,
    ) -> PyResult<Vec<Face>> {
        let (time, mut faces) = (finite("time", time)?, face::tracked(&faces)?);
        let (view, _) = array::view(frame, order)?;
        self.0.with(frame.py(), |people| people.identify(view, time, &mut faces));
        Ok(face::list(&faces))
    }

    /// The id of the track in the last frame that is most like the person in a photo, if any is like enough.
    ///
    /// photo: a vector from Recogniser.embed.
    /// last: the last answer. It stands while that track is out of view, and until it is clearly a stranger's.
    #[pyo3(signature = (photo, last=None))]
    fn find(&self, py: Python<'_>, photo: Vec<f32>, last: Option<i128>) -> PyResult<Option<u64>> {
        let Some(photo) = photo.try_into().ok().and_then(Embedding::from_values) else {
            return Err(PyValueError::new_err(format!(
                "photo must be {} finite numbers that are not all zero, as Recogniser.embed gives",
                Embedding::LEN
            )));
        };
        let last = last.map(|last| whole("last", last)).transpose()?;
        Ok(self.0.with(py, |people| people.find(&photo, last)))
    }

    /// How many people have been told apart.
    #[getter]
    fn count(&self, py: Python<'_>) -> u64 {
        self.0.with(py, |people| people.count())
    }
}
