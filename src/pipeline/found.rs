//! What is known about the latest frame.

use std::time::Instant;

use faceswarm_core::{Face, Pose, Tracker};
use faceswarm_log::milliseconds;
use faceswarm_media::source::Frame;

#[derive(Default)]
pub(super) struct Found {
    pub faces: Vec<Face>,
    /// Where faces may be that were not reported.
    pub unreported: Vec<Pose>,
    pub evaluations: u64,
    pub search_ms: f32,
}

impl Found {
    /// Keeps the buffers.
    pub fn clear(&mut self) {
        self.faces.clear();
        self.unreported.clear();
        (self.evaluations, self.search_ms) = (0, 0.0);
    }

    /// Adds what the tracker makes of `frame`.
    pub fn track(&mut self, tracker: &mut Tracker, frame: &Frame) {
        let started = Instant::now();
        self.faces.extend_from_slice(tracker.track_image(frame.view(), frame.time));
        self.search_ms = milliseconds(started.elapsed());
        self.evaluations = tracker.evaluations();
        self.unreported.extend(tracker.unreported());
    }
}
