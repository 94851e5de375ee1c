//! Faces as C sees them.

use faceswarm_core::{Face, Pose};

use crate::pointer::check_array;
use crate::status::Failure;
use crate::status::faceswarm_status::FACESWARM_BAD_ARGUMENT;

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
    /// A number that the tracks of one person share, from 1. It is 0 until `faceswarm_people_identify` knows it.
    pub person: u64,
    /// No face was detected in this frame, and the head was followed by its look. The score is then 0, and the
    /// landmarks, yaw and pitch are the last detection's, moved with the square.
    pub followed: bool,
    pub reserved: [u32; 9],
}

/// Faces that the library gives belong to the object that gave them, and are valid until it gives others, is reset or
/// is freed. Those that it takes may be anyone's, and `items` may be NULL if `count` is 0.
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

    /// # Safety
    /// `items` is null, or points to `count` faces.
    pub unsafe fn read(&self) -> Result<Vec<Face>, Failure> {
        if self.count == 0 {
            return Ok(Vec::new());
        }
        check_array(self.items, self.count, "faces.items", "faces")?;
        // SAFETY: it is not null, and the caller vouches for the rest.
        Ok(unsafe { std::slice::from_raw_parts(self.items, self.count) }.iter().map(Face::from).collect())
    }

    /// The core passes over a face without an id, which would hide the mistake of giving it a detector's.
    ///
    /// # Safety
    /// As for [`Self::read`].
    pub unsafe fn read_tracked(&self) -> Result<Vec<Face>, Failure> {
        // SAFETY: the caller vouches for the faces.
        let faces = unsafe { self.read() }?;
        let Some(index) = faces.iter().position(|face| face.id.is_none()) else { return Ok(faces) };
        Err(Failure(
            FACESWARM_BAD_ARGUMENT,
            format!("faces.items[{index}] has no id; pass a tracker's faces"),
        ))
    }
}

impl From<Face> for faceswarm_face {
    fn from(face: Face) -> Self {
        let Face { pose: Pose { cx, cy, size, roll }, score, landmarks, id, yaw, pitch, .. } = face;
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
            person: face.person.unwrap_or(0),
            followed: face.followed,
            reserved: [0; 9],
        }
    }
}

impl From<&faceswarm_face> for Face {
    fn from(given: &faceswarm_face) -> Self {
        let mut face =
            Face::new(Pose { cx: given.cx, cy: given.cy, size: given.size, roll: given.roll }, given.score);
        [face.id, face.person] = [given.id, given.person].map(|number| (number != 0).then_some(number));
        face.followed = given.followed;
        face.landmarks = given.has_landmarks.then_some(given.landmarks);
        [face.yaw, face.pitch] = [given.yaw, given.pitch].map(|angle| given.has_direction.then_some(angle));
        face
    }
}
