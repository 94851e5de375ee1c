//! What is known about the latest frame.

use std::time::{Duration, Instant};

use faceswarm_core::{Face, Pose, Tracker};
use faceswarm_log::milliseconds;
use faceswarm_sinks::Processed;
use faceswarm_sources::Frame;

use crate::people::Identifier;

#[derive(Default)]
pub(super) struct Found {
    pub faces: Vec<Face>,
    /// The person of each face, as far as it goes.
    pub persons: Vec<Option<u64>>,
    /// Where faces may be that were not reported.
    pub unreported: Vec<Pose>,
    pub is_new_shot: bool,
    pub evaluations: u64,
    pub search_ms: f32,
}

impl Found {
    /// Keeps the buffers.
    pub fn clear(&mut self) {
        self.faces.clear();
        self.persons.clear();
        self.unreported.clear();
        (self.is_new_shot, self.evaluations, self.search_ms) = (false, 0, 0.0);
    }

    pub fn in_frame<'a>(&'a self, frame: &'a Frame) -> Processed<'a> {
        let Self { faces, persons, unreported, .. } = self;
        Processed { faces, persons, unreported, ..Processed::bare(frame) }
    }

    /// Its time is part of the search's.
    pub fn identify(&mut self, identifier: &mut Identifier, frame: &Frame) {
        let started = Instant::now();
        identifier.identify(frame, &self.faces, &mut self.persons);
        self.search_ms = milliseconds(
            Duration::try_from_secs_f32(self.search_ms / 1e3)
                .unwrap_or_default()
                .saturating_add(started.elapsed()),
        );
    }

    /// Adds what the tracker makes of `frame`.
    pub fn track(&mut self, tracker: &mut Tracker, frame: &Frame) {
        let started = Instant::now();
        self.faces.extend_from_slice(tracker.track_image(frame.view(), frame.time));
        self.search_ms = milliseconds(started.elapsed());
        (self.is_new_shot, self.evaluations) = (tracker.is_new_shot(), tracker.evaluations());
        self.unreported.extend(tracker.unreported());
    }
}
