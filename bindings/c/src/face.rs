//! Faces as C sees them.

use faceswarm_core::{Face, Pose};

/// A rotated square, in pixels from the centre of the top-left pixel, with y pointing down.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct faceswarm_face {
    /// The track's number, from 1. It is 0 from a detector.
    pub id: u64,
    /// Halfway between the midpoint of the eyes and the centre of the mouth.
    pub cx: f32,
    pub cy: f32,
    /// The side: about forehead to chin.
    pub size: f32,
    /// Degrees from -180 to 180, clockwise on screen, 0 when upright.
    pub roll: f32,
    /// Degrees by which the nose turns to the right of the upright face.
    pub yaw: f32,
    /// Degrees by which the nose rises.
    pub pitch: f32,
    /// From 0 to 1; higher is surer.
    pub score: f32,
    /// x and y of the eye on the left of the upright face, the other eye, the nose tip, and the left and right
    /// mouth corners.
    pub landmarks: [[f32; 2]; 5],
    /// Whether `yaw` and `pitch` are known. The paper model gives neither these nor landmarks.
    pub has_direction: bool,
    pub has_landmarks: bool,
    pub reserved: [u32; 12],
}

/// Faces that belong to a detector or a tracker, and are valid until it searches again, is reset or is freed.
#[repr(C)]
pub struct faceswarm_faces {
    pub items: *const faceswarm_face,
    pub count: usize,
}

impl Default for faceswarm_faces {
    fn default() -> Self {
        Self { items: std::ptr::null(), count: 0 }
    }
}

impl faceswarm_faces {
    /// Keeps `faces` in `store`, and points at them.
    pub fn lend(store: &mut Vec<faceswarm_face>, faces: impl IntoIterator<Item = Face>) -> Self {
        store.clear();
        store.extend(faces.into_iter().map(faceswarm_face::from));
        Self { items: store.as_ptr(), count: store.len() }
    }
}

impl From<Face> for faceswarm_face {
    fn from(Face { pose: Pose { cx, cy, size, roll }, score, landmarks, id, yaw, pitch, .. }: Face) -> Self {
        Self {
            id: id.unwrap_or(0),
            cx,
            cy,
            size,
            roll,
            yaw: yaw.unwrap_or(0.0),
            pitch: pitch.unwrap_or(0.0),
            score,
            landmarks: landmarks.unwrap_or_default(),
            has_direction: yaw.is_some() && pitch.is_some(),
            has_landmarks: landmarks.is_some(),
            reserved: [0; 12],
        }
    }
}

impl From<&faceswarm_face> for Face {
    fn from(given: &faceswarm_face) -> Self {
        let mut face =
            Face::new(Pose { cx: given.cx, cy: given.cy, size: given.size, roll: given.roll }, given.score);
        face.id = (given.id != 0).then_some(given.id);
        face.landmarks = given.has_landmarks.then_some(given.landmarks);
        [face.yaw, face.pitch] = [given.yaw, given.pitch].map(|angle| given.has_direction.then_some(angle));
        face
    }
}
