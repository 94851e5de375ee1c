//! Poses and faces as rows of numbers, which cross to JavaScript in one copy. `module/face.ts` reads them.

use faceswarm_core::{Face, Pose};

/// Stands for a field that a face lacks.
const ABSENT: f32 = f32::NAN;

pub fn of_poses(poses: impl IntoIterator<Item = Pose>) -> Vec<f32> {
    poses.into_iter().flat_map(|Pose { cx, cy, size, roll }| [cx, cy, size, roll]).collect()
}

pub fn of_faces(faces: &[Face]) -> Vec<f64> {
    let row = |&Face { pose, score, landmarks, id, yaw, pitch, .. }: &Face| {
        let fields =
            [pose.cx, pose.cy, pose.size, pose.roll, score, yaw.unwrap_or(ABSENT), pitch.unwrap_or(ABSENT)];
        let points = landmarks.unwrap_or([[ABSENT; 2]; 5]).into_iter().flatten();
        fields.into_iter().chain(points).map(f64::from).chain([id.map_or(ABSENT.into(), |id| id as f64)])
    };
    faces.iter().flat_map(row).collect()
}
