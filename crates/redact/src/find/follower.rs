//! One head, followed from a detection through other frames, in either direction of time.

use faceswarm_core::{GrayView, Pose};

use super::template::Template;

/// Below this correlation the head is taken to be out of sight.
const IN_SIGHT: f32 = 0.5;
/// From this correlation on, its looks outweigh a detection that is this many sizes away.
const PLAIN_TO_SEE: f32 = 0.9;
const APART: f32 = 0.2;
/// How quickly the template takes on a turning head's looks, and the velocity a change of speed.
const ADAPTATION: f32 = 0.3;
const RESPONSE: f32 = 0.5;
/// Out of sight, the place is covered for this long, and grows by this many sizes a second.
const BLIND_SECONDS: f64 = 0.4;
const BLIND_GROWTH: f32 = 0.8;

#[derive(Clone)]
pub(super) struct Follower {
    pub pose: Pose,
    /// Pixels a frame.
    velocity: [f32; 2],
    template: Template,
    last_in_sight: f64,
}

impl Follower {
    pub fn new(gray: GrayView<'_>, pose: Pose, time: f64) -> Self {
        Self { pose, velocity: [0.0; 2], template: Template::of(gray, pose), last_in_sight: time }
    }

    pub fn expected(&self) -> Pose {
        Pose { cx: self.pose.cx + self.velocity[0], cy: self.pose.cy + self.velocity[1], ..self.pose }
    }

    /// Takes a detection in the next frame.
    pub fn see(&mut self, gray: GrayView<'_>, pose: Pose, time: f64) {
        self.move_to(pose, time);
        self.template = Template::of(gray, pose);
    }

    /// Goes on to the next frame by looks. Returns the place to hide, unless the head has gone.
    pub fn follow(&mut self, gray: GrayView<'_>, time: f64) -> Option<Pose> {
        let found = self.template.find(gray, self.expected());
        if found.correlation >= IN_SIGHT {
            self.move_to(found.pose, time);
            self.template.move_towards(&Template::of(gray, found.pose), ADAPTATION);
        } else {
            self.pose = self.expected();
            self.velocity = self.velocity.map(|speed| 0.9 * speed);
        }
        let blind = (time - self.last_in_sight).abs();
        let size = self.pose.size * (1.0 + BLIND_GROWTH * blind as f32);
        let is_in_frame = self.pose.clipped_bounds(gray.width(), gray.height()).is_some();
        (is_in_frame && blind <= BLIND_SECONDS).then_some(Pose { size, ..self.pose })
    }

    /// Whether the head is plainly somewhere else in the next frame than a detection of it says.
    pub fn contradicts(&self, gray: GrayView<'_>, detected: &Pose) -> bool {
        let is_apart = |pose: &Pose| pose.distance(detected) > APART * self.pose.size;
        is_apart(&self.expected()) && {
            let found = self.template.find(gray, self.expected());
            found.correlation >= PLAIN_TO_SEE && is_apart(&found.pose)
        }
    }

    /// How like the head the next frame is, near where it is expected.
    pub fn likeness(&self, gray: GrayView<'_>) -> f32 {
        self.template.find(gray, self.expected()).correlation
    }

    fn move_to(&mut self, pose: Pose, time: f64) {
        for (speed, moved) in self.velocity.iter_mut().zip([pose.cx - self.pose.cx, pose.cy - self.pose.cy]) {
            *speed += RESPONSE * (moved - *speed);
        }
        (self.pose, self.last_in_sight) = (pose, time);
    }
}
