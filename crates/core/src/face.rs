//! What the detector and the tracker report.

use crate::pose::Pose;

/// One face in one picture.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Face {
    /// Where it is.
    pub pose: Pose,
    /// From 0 to 1; higher is surer.
    pub score: f32,
    /// `[x, y]` of the eye on the left of the upright face, the other eye, the nose tip, and the
    /// left and right mouth corners. The `paper` model gives none.
    pub landmarks: Option<[[f32; 2]; 5]>,
    /// The track number, from a [`Tracker`](crate::Tracker) only. It starts at 1 and is never reused.
    pub id: Option<u64>,
    /// Degrees by which the nose turns to the right of the upright face, from a model that gives it.
    pub yaw: Option<f32>,
    /// Degrees by which the nose rises, likewise.
    pub pitch: Option<f32>,
}

impl Face {
    /// A face with only a place and a score, as read back from a log. Set its other fields afterwards.
    pub fn new(pose: Pose, score: f32) -> Self {
        Self { pose, score, landmarks: None, id: None, yaw: None, pitch: None }
    }
}
