//! What a network says of one pose: how like a face it is, and which way the face lies.

use crate::pose::{Pose, wrap_degrees};

/// The way to the face, in the frame of the pose that was looked at.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Hint {
    /// Right and down, in face sizes.
    pub shift: [f32; 2],
    pub log_scale: f32,
    /// Points along the face's right. Its length is near 1 if the network is sure, and otherwise less.
    pub turn: [f32; 2],
}

impl Hint {
    /// Where the hint leads from `pose`.
    pub fn target(&self, pose: &Pose) -> Pose {
        let [cx, cy] = pose.to_picture(self.shift);
        let roll = wrap_degrees(pose.roll + libm::atan2f(self.turn[1], self.turn[0]).to_degrees());
        Pose { cx, cy, size: pose.size * libm::expf(self.log_scale), roll }
    }
}

/// The default hint points nowhere.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Observation {
    pub score: f32,
    pub hint: Hint,
}
