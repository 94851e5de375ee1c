//! A face as the verifier saw it, and when two are the same.

use crate::face::Face;
use crate::model::verifier::Verification;
use crate::pose::{Pose, wrap_degrees};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Detection {
    pub pose: Pose,
    pub log_odds: f32,
    /// In the frame of `pose`.
    pub landmarks: [[f32; 2]; 5],
    /// Yaw and pitch.
    pub direction: Option<[f32; 2]>,
}

impl Detection {
    pub fn new(seen_from: &Pose, verification: &Verification) -> Self {
        let Verification { observation, landmarks, direction } = *verification;
        let mut pose = observation.hint.target(seen_from);
        // Where both eyes show, their line is a second estimate of the roll, with errors partly its own.
        let [across, down] = [0, 1].map(|axis| landmarks[1][axis] - landmarks[0][axis]);
        let eye_line = seen_from.roll + libm::atan2f(down, across).to_degrees();
        let trust = ((across - 0.25) * 4.0).clamp(0.0, 0.5);
        pose.roll = wrap_degrees(pose.roll + trust * wrap_degrees(eye_line - pose.roll));
        let landmarks = landmarks.map(|point| pose.to_face(seen_from.to_picture(point)));
        Self { pose, log_odds: observation.score, landmarks, direction }
    }

    pub fn face(&self) -> Face {
        let landmarks = Some(self.landmarks.map(|point| self.pose.to_picture(point)));
        let [yaw, pitch] = [0, 1].map(|angle| self.direction.map(|direction| direction[angle]));
        Face { landmarks, yaw, pitch, ..Face::new(self.pose, 1.0 / (1.0 + libm::expf(-self.log_odds))) }
    }

    pub fn is_same_face(&self, other: &Self) -> bool {
        overlaps(&self.pose, &other.pose) || overlaps(&other.pose, &self.pose)
    }
}

/// Whether `other` is the face at `face` again, or a part of it.
pub(crate) fn overlaps(face: &Pose, other: &Pose) -> bool {
    other.size < 2.2 * face.size && face.distance(other) < 0.4 * face.size.max(0.8 * other.size)
}
