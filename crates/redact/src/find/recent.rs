//! The latest frames of a shot, held back so that a face can be followed to before it was found.

use std::collections::VecDeque;

use faceswarm_core::{Face, Pose};
use faceswarm_sinks::hiding::{Head, is_under};
use faceswarm_sources::Frame;

use super::detections::is_same_face;
use super::follower::Follower;
use crate::sighting::{detected, followed, is_detected};

/// Frames are held for a second, as far as these limits allow.
const SECONDS: f64 = 1.0;
const MOST_FRAMES: usize = 120;
const MOST_PIXELS: usize = 1 << 28;

/// A frame and every place to hide in it.
#[derive(Default)]
pub(crate) struct Searched {
    pub frame: Frame,
    pub faces: Vec<Face>,
    /// Clear faces that are on no track yet, and may be gone before they can be.
    pub glimpses: Vec<Face>,
    pub is_new_shot: bool,
    pub evaluations: u64,
    pub search_ms: f32,
}

impl Searched {
    /// Hides each glimpse that no other cover takes in, under a number of its own after `last_id`.
    pub fn settle(&mut self, last_id: &mut u64) -> &mut Self {
        for face in self.glimpses.drain(..) {
            if !self.faces.iter().any(|hidden| is_under(&face.pose, &hidden.pose)) {
                *last_id += 1;
                self.faces.push(detected(*last_id, face));
            }
        }
        self
    }
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Recent(pub VecDeque<Searched>);

impl Recent {
    /// The most frames like this one that are held.
    pub fn capacity(frame: &Frame) -> usize {
        MOST_FRAMES.min(MOST_PIXELS / (frame.width() * frame.height())).max(1)
    }

    /// The oldest frame, if no face that is yet to be found can be followed back to it.
    pub fn take_settled(&mut self) -> Option<Searched> {
        let (oldest, newest) = (&self.0.front()?.frame, &self.0.back()?.frame);
        let is_settled = newest.time - oldest.time > SECONDS || self.0.len() > Self::capacity(oldest);
        is_settled.then(|| self.0.pop_front())?
    }

    /// Follows a face of the next frame backwards, as far as where it was last detected.
    pub fn follow_back(&mut self, id: u64, mut follower: Follower) {
        for searched in self.0.iter_mut().rev() {
            let own = searched.faces.iter().position(|face| face.id == Some(id));
            if own.is_some_and(|own| is_detected(&searched.faces[own])) {
                return;
            }
            let Some(pose) = follower.follow(searched.frame.gray(), searched.frame.time) else { return };
            match own {
                // Followed from both ends of a gap, it is at one of the two places or between them.
                Some(own) => searched.faces[own].pose = enclosing(searched.faces[own].pose, pose),
                None if searched.faces.iter().any(|face| is_detected(face) && covers(&face.pose, &pose)) => {}
                None => searched.faces.push(followed(id, pose)),
            }
        }
    }
}

fn covers(detected: &Pose, followed: &Pose) -> bool {
    is_same_face(detected, followed)
        && detected.distance(followed) < 0.2 * detected.size
        && followed.size < 1.3 * detected.size
}

/// The smallest place whose cover takes in the covers of both.
pub(super) fn enclosing(one: Pose, other: Pose) -> Pose {
    let per_radius = 1.0 / Head { centre: [0.0; 2], size: 1.0 }.radius();
    let (larger, smaller) = if one.size >= other.size { (one, other) } else { (other, one) };
    let distance = per_radius * larger.distance(&smaller);
    if distance + smaller.size <= larger.size {
        return larger;
    }
    let size = (distance + larger.size + smaller.size) / 2.0;
    let share = (size - larger.size) / distance;
    Pose {
        cx: larger.cx + share * (smaller.cx - larger.cx),
        cy: larger.cy + share * (smaller.cy - larger.cy),
        size,
        ..larger
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cover_of_a_gap_takes_in_both_guesses() {
        let radius = |pose: &Pose| Head { centre: [0.0; 2], size: pose.size }.radius();
        let one = Pose { cx: 10.0, cy: 10.0, size: 40.0, roll: 0.0 };
        for other in
            [one, Pose { cx: 12.0, size: 10.0, ..one }, Pose { cx: 50.0, cy: 40.0, size: 60.0, ..one }]
        {
            let both = enclosing(one, other);
            let spare = [one, other].map(|pose| radius(&both) - both.distance(&pose) - radius(&pose));
            assert!(spare[0].min(spare[1]).abs() < 1e-3, "{spare:?}");
        }
    }
}
