//! Where a frame's faces come from.

use faceswarm_core::{Pose, Tracker};
use faceswarm_sources::Frame;

use super::found::Found;
use super::replay::Replay;

pub(crate) enum FaceSource {
    Tracker(Box<Tracker>),
    Replay(Box<Replay>),
}

impl FaceSource {
    pub(super) fn find(&mut self, frame: &Frame, found: &mut Found) {
        found.clear();
        match self {
            Self::Tracker(tracker) => found.track(tracker, frame),
            Self::Replay(replay) => replay.play(frame, found),
        }
    }

    pub(super) fn particles(&self) -> &[Pose] {
        match self {
            Self::Tracker(tracker) => tracker.particles(),
            Self::Replay(_) => &[],
        }
    }

    pub(super) fn note_end(&self) {
        if let Self::Replay(replay) = self {
            replay.note_end();
        }
    }
}
