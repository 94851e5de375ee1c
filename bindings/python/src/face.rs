//! `faceswarm.Face`.

use faceswarm_core::Pose;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::fields;

/// One face: a rotated square, in pixels from the centre of the top-left pixel, with y pointing down.
///
/// It has the fields of faceswarm's log. Face(**face.to_dict()) makes it again.
#[pyclass(module = "faceswarm", frozen, eq)]
#[derive(PartialEq)]
pub struct Face(pub faceswarm_core::Face);

pub fn list(faces: &[faceswarm_core::Face]) -> Vec<Face> {
    faces.iter().copied().map(Face).collect()
}

/// The core passes over a face without an id, which would hide the mistake of giving it a detector's.
pub fn tracked(faces: &[PyRef<'_, Face>]) -> PyResult<Vec<faceswarm_core::Face>> {
    match faces.iter().position(|face| face.0.id.is_none()) {
        Some(index) => {
            Err(PyValueError::new_err(format!("faces[{index}] has no id; pass a Tracker's faces")))
        }
        None => Ok(faces.iter().map(|face| face.0).collect()),
    }
}

#[pymethods]
impl Face {
    #[new]
    #[pyo3(signature = (
        cx, cy, size, roll=0.0, *, score=1.0, id=None, person=None, followed=false, yaw=None, pitch=None,
        landmarks=None
    ))]
    #[allow(clippy::too_many_arguments, reason = "Python's keywords")]
    fn new(
        cx: f32,
        cy: f32,
        size: f32,
        roll: f32,
        score: f32,
        id: Option<u64>,
        person: Option<u64>,
        followed: bool,
        yaw: Option<f32>,
        pitch: Option<f32>,
        landmarks: Option<[[f32; 2]; 5]>,
    ) -> Self {
        let mut face = faceswarm_core::Face::new(Pose { cx, cy, size, roll }, score);
        (face.id, face.yaw, face.pitch, face.landmarks) = (id, yaw, pitch, landmarks);
        (face.person, face.followed) = (person, followed);
        Self(face)
    }

    /// The track's number, from 1. None from a Detector.
    #[getter]
    fn id(&self) -> Option<u64> {
        self.0.id
    }

    /// A number that the tracks of one person share. None until People.identify knows it.
    #[getter]
    fn person(&self) -> Option<u64> {
        self.0.person
    }

    /// Whether the head was followed by its look, with no face detected in this frame. The score is then 0, and
    /// the landmarks, yaw and pitch are the last detection's, moved with the square.
    #[getter]
    fn followed(&self) -> bool {
        self.0.followed
    }

    /// The x of the point halfway between the midpoint of the eyes and the centre of the mouth.
    #[getter]
    fn cx(&self) -> f32 {
        self.0.pose.cx
    }

    /// The y of that point.
    #[getter]
    fn cy(&self) -> f32 {
        self.0.pose.cy
    }

    /// The square's side: about forehead to chin.
    #[getter]
    fn size(&self) -> f32 {
        self.0.pose.size
    }

    /// Degrees from -180 to 180, clockwise on screen, 0 when upright.
    #[getter]
    fn roll(&self) -> f32 {
        self.0.pose.roll
    }

    /// Degrees by which the nose turns to the right of the upright face. None from the paper model.
    #[getter]
    fn yaw(&self) -> Option<f32> {
        self.0.yaw
    }

    /// Degrees by which the nose rises. None from the paper model.
    #[getter]
    fn pitch(&self) -> Option<f32> {
        self.0.pitch
    }

    /// From 0 to 1; higher is surer.
    #[getter]
    fn score(&self) -> f32 {
        self.0.score
    }

    /// [x, y] of the eye on the left of the upright face, the other eye, the nose tip, and the left and
    /// right mouth corners. None from the paper model.
    #[getter]
    fn landmarks(&self) -> Option<[[f32; 2]; 5]> {
        self.0.landmarks
    }

    /// [x, y] of the square's corners, clockwise from the top left of the upright face. They may lie
    /// outside the picture.
    #[getter]
    fn corners(&self) -> [[f32; 2]; 4] {
        self.0.pose.corners()
    }

    /// (x, y, width, height) of the upright box around the square, cut to a picture of this size, so
    /// that image[y:y + height, x:x + width] is never empty. None if the face lies outside.
    fn clipped_bounds(&self, width: usize, height: usize) -> Option<(usize, usize, usize, usize)> {
        self.0.pose.clipped_bounds(width, height).map(|rect| (rect.x, rect.y, rect.width, rect.height))
    }

    /// The fields as the log has them, for pandas or JSON. Those that are None or False are left out.
    fn to_dict<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyDict>> {
        let names =
            ["id", "person", "cx", "cy", "size", "roll", "yaw", "pitch", "score", "followed", "landmarks"];
        fields::present(this.as_any(), &names)
    }

    /// For pickle and copy.
    fn __getnewargs_ex__<'py>(
        this: &Bound<'py, Self>,
    ) -> PyResult<(Bound<'py, PyTuple>, Bound<'py, PyDict>)> {
        Ok((PyTuple::empty(this.py()), Self::to_dict(this)?))
    }

    fn __repr__(&self) -> String {
        let faceswarm_core::Face { pose: Pose { cx, cy, size, roll }, score, yaw, pitch, .. } = self.0;
        let [id, person] = [("id", self.0.id), ("person", self.0.person)]
            .map(|(name, number)| number.map(|number| format!("{name}={number}, ")).unwrap_or_default());
        let followed = if self.0.followed { ", followed=True" } else { "" };
        let [yaw, pitch] = [("yaw", yaw), ("pitch", pitch)]
            .map(|(name, angle)| angle.map(|angle| format!("{name}={angle:.1}, ")).unwrap_or_default());
        format!(
            "Face({id}{person}cx={cx:.1}, cy={cy:.1}, size={size:.1}, roll={roll:.1}, {yaw}{pitch}score={score:.3}{followed})"
        )
    }
}
