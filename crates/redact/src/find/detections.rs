//! What the networks see in each frame.

use anyhow::Result;
use faceswarm_core::{Detector, Face, Model, Pose, Settings, Tracker};
use faceswarm_sinks::hiding;
use faceswarm_sources::Frame;

use crate::sighting::is_sure;

/// Between the searches of a whole frame. A track is followed for as long, each way.
const FULL_SEARCH_SECONDS: f64 = 1.0;
/// A shot starts with searches this close, since all its faces are new and one search can pass over a hard one.
const FIRST_SEARCH_SECONDS: f64 = 0.25;
/// What a place needs that earlier searches of the shot have passed over, and that lies apart from any crowd.
/// Most such places are hands or clutter, which get a new chance in each search.
const LATECOMER_SCORE: f32 = 0.4;

/// The tracker on every frame, and on some the search of a still picture, for fainter faces.
pub(super) struct Detections {
    model: Model,
    asked: Settings,
    tracker: Tracker,
    shot_start: f64,
    next_full_search: f64,
    last_searched_frame: u64,
    pub is_new_shot: bool,
    pub evaluations: u64,
    /// Only the tracker's have an id.
    pub faces: Vec<Face>,
    /// What `detect` would report, but the tracker has not confirmed.
    pub glimpses: Vec<Face>,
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
            shot_start: 0.0,
            next_full_search: 0.0,
            last_searched_frame: 0,
            is_new_shot: false,
            evaluations: 0,
            faces: Vec::new(),
            glimpses: Vec::new(),
        })
    }

    /// Tracks are `expected` at these places. A face can be followed back through `held_frames`.
    pub fn search(
        &mut self,
        frame: &Frame,
        expected: impl Iterator<Item = Pose>,
        held_frames: u64,
    ) -> Result<()> {
        self.tracker.track_image(frame.view(), frame.time).clone_into(&mut self.faces);
        let clear = self.asked.threshold.unwrap_or(self.model.threshold());
        self.glimpses.clear();
        self.glimpses.extend(self.tracker.unconfirmed().filter(|face| face.score >= clear));
        (self.is_new_shot, self.evaluations) = (self.tracker.is_new_shot(), self.tracker.evaluations());
        if self.is_new_shot {
            (self.shot_start, self.next_full_search) = (frame.time, frame.time);
        }
        if frame.time >= self.next_full_search || frame.number >= self.last_searched_frame + held_frames {
            self.last_searched_frame = frame.number;
            let shot_age = frame.time - self.shot_start;
            self.next_full_search = frame.time + shot_age.clamp(FIRST_SEARCH_SECONDS, FULL_SEARCH_SECONDS);
            let (mut faces, evaluations) = self.search_in_full(frame, &self.faces, 1.0)?;
            if !self.is_new_shot && self.asked.threshold.is_none() {
                let sure: Vec<_> =
                    self.faces.iter().chain(&faces).filter(|face| is_sure(face)).copied().collect();
                let expected: Vec<_> = expected.collect();
                faces.retain(|face| is_credible_latecomer(face, &expected, &sure));
            }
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

fn is_credible_latecomer(Face { pose, score, .. }: &Face, expected: &[Pose], sure: &[Face]) -> bool {
    // In a crowd, the people at one distance have heads of about one size, at about one height.
    let is_abreast = |Face { pose: other, .. }: &&Face| {
        pose.size.max(other.size) < 1.5 * pose.size.min(other.size) && (pose.cy - other.cy).abs() < other.size
    };
    *score >= LATECOMER_SCORE
        || sure.is_empty()
        || sure.iter().filter(is_abreast).count() >= 2
        || expected.iter().any(|place| is_same_face(place, pose))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_searches_are_no_further_apart_than_a_face_can_be_followed_back() {
        let mut detections = Detections::new(&Model::default(), &Settings::default(), [64, 48]).unwrap();
        let (mut frame, mut searched) = (Frame::default(), Vec::new());
        frame.picture = image::RgbImage::new(64, 48).into();
        for number in 0..100 {
            (frame.number, frame.time) = (number, number as f64 / 1000.0);
            detections.search(&frame, std::iter::empty(), 32).unwrap();
            searched.push(detections.last_searched_frame);
        }
        searched.dedup();
        assert_eq!(searched, [0, 32, 64, 96]);
    }

    #[test]
    fn a_faint_latecomer_counts_in_a_row_of_faces_or_on_a_track_or_alone_but_not_as_a_hand() {
        let face = |cx, cy, score| Face::new(Pose { cx, cy, size: 50.0, roll: 0.0 }, score);
        let (sure, hand) = ([face(100.0, 100.0, 0.99), face(200.0, 90.0, 0.9)], face(130.0, 220.0, 0.1));
        assert!(!is_credible_latecomer(&hand, &[sure[0].pose], &sure));
        assert!(is_credible_latecomer(&hand, &[hand.pose], &sure));
        assert!(is_credible_latecomer(&hand, &[], &[]));
        assert!(is_credible_latecomer(&face(300.0, 120.0, 0.1), &[], &sure));
        assert!(!is_credible_latecomer(&face(300.0, 120.0, 0.1), &[], &sure[..1]));
        assert!(is_credible_latecomer(&face(130.0, 220.0, 0.5), &[], &sure));
    }
}
