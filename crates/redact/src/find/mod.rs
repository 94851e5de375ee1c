//! Finding every place to hide in a video.
//!
//! Detections are joined into tracks. Where a track has none, it is followed by its looks: forwards from
//! the last detection, and backwards from the next through the frames that are held back.

mod detections;
mod follower;
mod recent;
mod template;

use std::time::Instant;

use anyhow::Result;
use faceswarm_core::{Detector, Face, Model, Settings};
use faceswarm_log::milliseconds;
use faceswarm_sinks::hiding;
use faceswarm_sources::Frame;

use self::detections::{Detections, is_same_face};
use self::follower::Follower;
pub(crate) use self::recent::Searched;
use self::recent::{Recent, enclosing};
use crate::sighting::{detected, followed, is_sure};

/// How long a track is followed after a detection: any track, and one that has been sure for as long.
const LEAST_FOLLOW_SECONDS: f64 = 1.0;
const MOST_FOLLOW_SECONDS: f64 = 4.0;
/// How long its looks may hold a track against the detections.
const DISPUTE_SECONDS: f64 = 0.5;
/// A shot's last frame is searched only for latecomers.
const LAST_FRAME_EFFORT: f32 = 0.5;
/// A flash can pass for a cut, so a head that is this like itself afterwards is followed on, as a new track.
const SAME_AFTER_CUT: f32 = 0.85;

/// Fills in the faces of a still picture, numbered after `last_id`.
pub(crate) fn in_picture(
    searched: &mut Searched,
    model: &Model,
    asked: &Settings,
    last_id: &mut u64,
) -> Result<()> {
    let extent = [searched.frame.width(), searched.frame.height()];
    let mut detector = Detector::new(model, &hiding::picture_settings(asked, extent))?;
    let found = detector.detect_image(searched.frame.view());
    for &face in found.iter().filter(|face| hiding::is_worth_hiding(face, asked, extent)) {
        *last_id += 1;
        searched.faces.push(detected(*last_id, face));
    }
    searched.evaluations = detector.evaluations();
    Ok(())
}

struct Track {
    id: u64,
    /// The tracker's id for the latest detection.
    tracker_id: Option<u64>,
    follower: Follower,
    was_detected: bool,
    last_detected: f64,
    sure_seconds: f64,
}

pub(crate) struct Finder {
    detections: Detections,
    tracks: Vec<Track>,
    recent: Recent,
    spare: Option<Searched>,
    last_time: f64,
    pub last_id: u64,
}

impl Finder {
    /// Its tracks are numbered after `last_id`.
    pub fn new(model: &Model, asked: &Settings, extent: [usize; 2], last_id: u64) -> Result<Self> {
        let (detections, recent) = (Detections::new(model, asked, extent)?, Recent::default());
        Ok(Self { detections, tracks: Vec::new(), recent, spare: None, last_time: 0.0, last_id })
    }

    /// Searches the next frame, and gives `settled` the earlier ones that nothing can change any more.
    pub fn search(
        &mut self,
        frame: &Frame,
        mut settled: impl FnMut(&mut Searched) -> Result<()>,
    ) -> Result<()> {
        let (started, mut searched) = (Instant::now(), self.spare.take().unwrap_or_default());
        let expected = self.tracks.iter().map(|track| track.follower.expected());
        self.detections.search(frame, expected, Recent::capacity(frame) as u64)?;
        (searched.is_new_shot, searched.evaluations) =
            (self.detections.is_new_shot, self.detections.evaluations);
        if searched.is_new_shot {
            self.search_last_frame()?;
            self.recent.0.drain(..).try_for_each(|mut earlier| settled(earlier.settle(&mut self.last_id)))?;
            self.end_shot(frame);
        }
        searched.faces.clear();
        searched.glimpses.clone_from(&self.detections.glimpses);
        self.advance(frame, &mut searched.faces);
        searched.frame.copy_from(frame);
        searched.search_ms = milliseconds(started.elapsed());
        self.recent.0.push_back(searched);
        while let Some(mut earlier) = self.recent.take_settled() {
            settled(earlier.settle(&mut self.last_id))?;
            self.spare = Some(earlier);
        }
        Ok(())
    }

    /// The frames that are still held back.
    pub fn finish(&mut self) -> Result<impl Iterator<Item = Searched> + use<>> {
        self.search_last_frame()?;
        for searched in &mut self.recent.0 {
            searched.settle(&mut self.last_id);
        }
        Ok(std::mem::take(&mut self.recent.0).into_iter())
    }

    /// Of a shot. Whoever came into view since the last full search has no later one to be followed back from.
    fn search_last_frame(&mut self) -> Result<()> {
        let Some(mut last) = self.recent.0.pop_back() else { return Ok(()) };
        let (faces, evaluations) =
            self.detections.search_in_full(&last.frame, &last.faces, LAST_FRAME_EFFORT)?;
        for face in faces {
            self.last_id += 1;
            self.recent
                .follow_back(self.last_id, Follower::new(last.frame.gray(), face.pose, last.frame.time));
            last.faces.push(detected(self.last_id, face));
        }
        last.evaluations += evaluations;
        self.recent.0.push_back(last);
        Ok(())
    }

    fn end_shot(&mut self, frame: &Frame) {
        self.tracks.retain(|track| track.follower.likeness(frame.gray()) >= SAME_AFTER_CUT);
        for track in &mut self.tracks {
            self.last_id += 1;
            (track.id, track.tracker_id) = (self.last_id, None);
        }
    }

    /// Moves every track on to `frame`, and starts one for each detection that is left over.
    fn advance(&mut self, frame: &Frame, faces: &mut Vec<Face>) {
        let (gray, time, pairs) = (frame.gray(), frame.time, self.associate());
        let step = time - std::mem::replace(&mut self.last_time, time);
        let mut earlier: Vec<_> = self.tracks.drain(..).map(Some).collect();
        for (face, pair) in self.detections.faces.iter().zip(pairs) {
            let fresh = Follower::new(gray, face.pose, time);
            let mut track = match pair.and_then(|index| earlier[index].take()) {
                // A sure detection can lie beside its face for a few frames, so then both places are covered.
                Some(mut track)
                    if time - track.last_detected < DISPUTE_SECONDS
                        && track.follower.contradicts(gray, &face.pose) =>
                {
                    let by_looks = track.follower.follow(gray, time).unwrap_or(face.pose);
                    faces.push(followed(track.id, enclosing(by_looks, face.pose)));
                    self.tracks.push(track);
                    continue;
                }
                Some(mut track) => {
                    track.follower.see(gray, face.pose, time);
                    track
                }
                None => {
                    self.last_id += 1;
                    let (id, follower) = (self.last_id, fresh.clone());
                    Track {
                        id,
                        tracker_id: None,
                        follower,
                        was_detected: false,
                        last_detected: time,
                        sure_seconds: 0.0,
                    }
                }
            };
            if !track.was_detected {
                self.recent.follow_back(track.id, fresh);
            }
            (track.tracker_id, track.was_detected, track.last_detected) = (face.id, true, time);
            track.sure_seconds += if is_sure(face) { step } else { 0.0 };
            faces.push(detected(track.id, *face));
            self.tracks.push(track);
        }
        for mut track in earlier.into_iter().flatten() {
            let patience = track.sure_seconds.clamp(LEAST_FOLLOW_SECONDS, MOST_FOLLOW_SECONDS);
            if time - track.last_detected <= patience
                && let Some(pose) = track.follower.follow(gray, time)
            {
                track.was_detected = false;
                faces.push(followed(track.id, pose));
                self.tracks.push(track);
            }
        }
    }

    /// For each detection, the index of its track: the nearest. The tracker's word lets a track reach
    /// further, but only from the last frame, since a track that it has lost may take over a neighbour.
    fn associate(&self) -> Vec<Option<usize>> {
        let faces = &self.detections.faces;
        let mut candidates = Vec::new();
        for (t, track) in self.tracks.iter().enumerate() {
            let expected = track.follower.expected();
            for (f, face) in faces.iter().enumerate() {
                let distance = expected.distance(&face.pose) / expected.size;
                let is_vouched_for = track.was_detected && face.id.is_some() && face.id == track.tracker_id;
                if (is_vouched_for && distance < 1.0) || is_same_face(&expected, &face.pose) {
                    candidates.push((distance, t, f));
                }
            }
        }
        candidates.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (mut pairs, mut is_taken) = (vec![None; faces.len()], vec![false; self.tracks.len()]);
        for (_, t, f) in candidates {
            if pairs[f].is_none() && !is_taken[t] {
                (pairs[f], is_taken[t]) = (Some(t), true);
            }
        }
        pairs
    }
}
