//! What the detector and the tracker report.

use crate::pose::Pose;

/// Faces that buffers have room for from the start, so that a busier frame does not allocate.
pub(crate) const RESERVED_FACES: usize = 64;

/// One face in one picture.
///
/// With the `serde` feature it has the log's fields: those of the pose lie beside the others, and absent ones are
/// left out.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Face {
    /// Where it is.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub pose: Pose,
    /// From 0 to 1; higher is surer.
    pub score: f32,
    /// `[x, y]` of the eye on the left of the upright face, the other eye, the nose tip, and the
    /// left and right mouth corners. The `paper` model gives none.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub landmarks: Option<[[f32; 2]; 5]>,
    /// The track number, from a [`Tracker`](crate::Tracker) only. It starts at 1 and is not reused until a reset.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub id: Option<u64>,
    /// A number that the tracks of one person share, from `People::identify` only, once it is known.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub person: Option<u64>,
    /// No face was detected in this frame, and the head was followed by its look. The score is then 0, and the
    /// landmarks, yaw and pitch are the last detection's, moved with the square.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub followed: bool,
    /// Degrees by which the nose turns to the right of the upright face, from a model that gives it.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub yaw: Option<f32>,
    /// Degrees by which the nose rises, likewise.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub pitch: Option<f32>,
}

impl Face {
    /// A face with only a place and a score, as read back from a log. Set its other fields afterwards.
    pub fn new(pose: Pose, score: f32) -> Self {
        Self { pose, score, landmarks: None, id: None, person: None, followed: false, yaw: None, pitch: None }
    }

    /// Whether it is taken to be a face, and not only something that may be one.
    #[doc(hidden)]
    pub fn is_sure(&self) -> bool {
        self.score >= 0.6
    }
}

#[cfg(all(test, feature = "serde"))]
mod tests {
    use serde_json::{from_value, json, to_value};

    use super::*;

    #[test]
    fn a_face_is_serialised_as_in_the_log_and_read_back_from_one() {
        let face = Face { id: Some(3), ..Face::new(Pose { cx: 1.5, cy: 2.0, size: 30.0, roll: -4.0 }, 0.75) };
        let mut logged = json!({"id": 3, "cx": 1.5, "cy": 2.0, "size": 30.0, "roll": -4.0, "score": 0.75});
        assert_eq!(to_value(face).unwrap(), logged);
        logged["unknown"] = json!(1);
        assert_eq!(from_value::<Face>(logged).unwrap(), face);
    }
}
