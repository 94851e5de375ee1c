//! What the networks see in each frame.

use anyhow::Result;
use faceswarm_core::{Detector, Face, Model, Pose, Settings, Tracker};
use faceswarm_media::sink::hiding;
use faceswarm_media::source::Frame;

/// Between the searches of a whole frame. A track is followed for as long, each way.
const FULL_SEARCH_SECONDS: f64 = 1.0;

/// The tracker on every frame, and on some the search of a still picture, for smaller and fainter faces.
pub(super) struct Detections {
    model: Model,
    asked: Settings,
    tracker: Tracker,
    next_full_search: f64,
    pub is_new_shot: bool,
    pub evaluations: u64,
    /// Only the tracker's have an id.
    pub faces: Vec<Face>,
}

impl Detections {
    pub fn new(model: &Model, asked: &Settings, extent: [usize; 2]) -> Result<Self> {
        let mut tracking = hiding::tracker_settings(asked, extent);
        // A smoothed pose lags behind a face that jumps, and a cover must not.
        tracking.smoothing = 0.0;
        Ok(Self {
            model: model.clone(),
            asked: asked.clone(),
            tracker: Tracker::new(model, &tracking)?,
            next_full_search: 0.0,
            is_new_shot: false,
            evaluations: 0,
            faces: Vec::new(),
        })
    }

    pub fn search(&mut self, frame: &Frame) -> Result<()> {
        self.tracker.track_image(frame.view(), frame.time).clone_into(&mut self.faces);
        (self.is_new_shot, self.evaluations) = (self.tracker.is_new_shot(), self.tracker.evaluations());
        if self.is_new_shot || frame.time >= self.next_full_search {
            self.next_full_search = frame.time + FULL_SEARCH_SECONDS;
            let (faces, evaluations) = self.search_in_full(frame, &self.faces, 1.0)?;
            self.faces.extend(faces);
            self.evaluations += evaluations;
        }
        Ok(())
    }

    /// The faces that are not yet `known`, and the evaluations that it took. `effort` is a share of the usual.
    pub fn search_in_full(&self, frame: &Frame, known: &[Face], effort: f32) -> Result<(Vec<Face>, u64)> {
        let extent = [frame.width(), frame.height()];
        let mut settings = hiding::frame_settings(&self.asked, extent);
        // With a seed of its own, each search of a still scene looks in other places.
        settings.seed = settings.seed.wrapping_add(frame.number);
        settings.effort *= effort;
        let mut detector = Detector::new(&self.model, &settings)?;
        let is_new = |face: &&Face| !known.iter().any(|known| is_same_face(&known.pose, &face.pose));
        let found = detector.detect_image(frame.view()).iter().filter(is_new);
        let faces =
            found.filter(|face| hiding::is_worth_hiding(face, &self.asked, extent)).copied().collect();
        Ok((faces, detector.evaluations()))
    }
}

/// Whether two places in one frame, or a place and where a track is expected, are taken for one face.
pub(super) fn is_same_face(one: &Pose, other: &Pose) -> bool {
    let (smaller, larger) = (one.size.min(other.size), one.size.max(other.size));
    one.distance(other) < 0.45 * larger && larger < 1.7 * smaller
}
