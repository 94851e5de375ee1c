//! What a face's score says about how it came to be hidden.

use faceswarm_core::{Face, Pose};
use faceswarm_sinks::hiding::Head;

/// From this score on, a detection is taken to be a face, and not only something that may be one.
const SURE: f32 = 0.6;
/// How much wider the cover is at a score of 0. The fainter a face, the less exact its place.
const MARGIN: f32 = 0.2;

pub(crate) fn cover_of(face: &Face) -> Head {
    let Pose { cx, cy, size, .. } = face.pose;
    Head { centre: [cx, cy], size: size * (1.0 + MARGIN * (1.0 - face.score.clamp(0.0, 1.0))) }
}

/// A place that a track was followed to by its looks, with no detection. The log gives it a score of 0.
pub(crate) fn followed(id: u64, pose: Pose) -> Face {
    let mut face = Face::new(pose, 0.0);
    face.id = Some(id);
    face
}

/// A detection on a track. Its score is never so low that the log would round it to 0.
pub(crate) fn detected(id: u64, mut face: Face) -> Face {
    (face.id, face.score) = (Some(id), face.score.max(1e-4));
    face
}

pub(crate) fn is_detected(face: &Face) -> bool {
    face.score > 0.0
}

pub(crate) fn is_sure(face: &Face) -> bool {
    face.score >= SURE
}
