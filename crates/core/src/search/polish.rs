//! Makes a new face depend on the picture alone, and not on how the swarm came to it.

use super::detection::Detection;
use super::space::Space;
use super::swarm::Tolerance;
use crate::pose::{Pose, wrap_degrees};

/// The verifier tends to agree with any size that is nearly right, so it looks from this factor off, both ways.
const BRACKET: f32 = 1.15;
/// Two views that disagree by more than this say nothing of the pose.
const AGREEMENT: Tolerance = Tolerance { distance: 0.15, ratio: 1.3, degrees: 20.0 };

pub(super) fn polishing_views(pose: &Pose) -> [Pose; 2] {
    [BRACKET, 1.0 / BRACKET].map(|zoom| Pose { size: pose.size * zoom, ..*pose })
}

/// Corrects `detection` by what its [`polishing_views`] gave, whose errors are partly their own.
pub(super) fn polish(detection: &mut Detection, [wide, close]: [Detection; 2], space: &Space) {
    let first = *detection;
    let mean = |of: &dyn Fn(&Detection) -> f32| (of(&first) + of(&wide) + of(&close)) / 3.0;
    detection.log_odds = mean(&|view| view.log_odds);
    let pose = Pose {
        cx: mean(&|view| view.pose.cx),
        cy: mean(&|view| view.pose.cy),
        size: (wide.pose.size * close.pose.size).sqrt(),
        roll: wrap_degrees(first.pose.roll + mean(&|view| wrap_degrees(view.pose.roll - first.pose.roll))),
    };
    if !AGREEMENT.matches(&wide.pose, &close.pose) || !space.admits(&pose) {
        return;
    }
    detection.pose = pose;
    detection.direction =
        first.direction.map(|own| [0, 1].map(|angle| mean(&|view| view.direction.unwrap_or(own)[angle])));
    detection.landmarks = std::array::from_fn(|point| {
        pose.to_face([0, 1].map(|axis| mean(&|view| view.pose.to_picture(view.landmarks[point])[axis])))
    });
}

/// Sorts `detections`, surest first, and drops each that is a surer one again, or borrows from it.
pub(super) fn keep_distinct(detections: &mut Vec<Detection>) {
    detections.sort_unstable_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
    let mut kept = 0;
    for index in 0..detections.len() {
        let next = detections[index];
        if !detections[..kept].iter().any(|surer| surer.is_same_face(&next) || share_an_eye(surer, &next)) {
            detections[kept] = next;
            kept += 1;
        }
    }
    detections.truncate(kept);
}

/// Half of a face and some background can pass for a second face beside it.
fn share_an_eye(a: &Detection, b: &Detection) -> bool {
    let size = a.pose.size.min(b.pose.size);
    let eyes = |face: &Detection| [0, 1].map(|eye| face.pose.to_picture(face.landmarks[eye]));
    let is_eye_of_b =
        |[x, y]: [f32; 2]| eyes(b).iter().any(|eye| libm::hypotf(eye[0] - x, eye[1] - y) < 0.1 * size);
    a.pose.distance(&b.pose) < size && eyes(a).into_iter().any(is_eye_of_b)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(cx: f32, log_odds: f32) -> Detection {
        let landmarks = [[-0.21, -0.2], [0.21, -0.2], [0.0, 0.0], [-0.15, 0.2], [0.15, 0.2]];
        Detection { pose: Pose { cx, cy: 0.0, size: 100.0, roll: 0.0 }, log_odds, landmarks, direction: None }
    }

    #[test]
    fn a_face_that_borrows_an_eye_is_dropped_and_one_cheek_to_cheek_is_kept() {
        let mut detections = vec![at(-43.0, 1.0), at(0.0, 9.0), at(5.0, 2.0), at(65.0, 3.0)];
        keep_distinct(&mut detections);
        assert_eq!(detections.iter().map(|detection| detection.pose.cx).collect::<Vec<_>>(), [0.0, 65.0]);
    }
}
