//! The rule for what is hidden: how hard faces are looked for (the settings here),
//! and the circle that covers each ([`Head`]). `redact` adds a second pass. In its one pass, `--blur` hides:
//!
//! - every reported face;
//! - every place that the tracker has not reported but suspects;
//! - the place where each track was last seen, for a second ([`LastSeen`]);
//! - in a written video, the place of each new track, in the frames before it was found ([`Hindsight`]).

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;
use faceswarm_core::{Face, Pose, Settings};

pub use super::blur::{Cover, Head, Plane, Sample};
use super::processed::{Processed, ProcessedCopy, Sink};

const LINGER_SECONDS: f64 = 1.0;
const HINDSIGHT_FRAMES: usize = 15;
/// A place hidden in hindsight is this much larger than the face, and larger still for each frame
/// further back, since the face may have moved.
const HINDSIGHT_SCALE: f32 = 1.1;
const HINDSIGHT_GROWTH: f32 = 0.04;

/// In pixels. Below it a face is a few dots.
const SMALLEST_FACE: f32 = 16.0;
/// A frame's shorter side over the smallest face that is looked for in it.
const SMALLEST_IN_VIDEO: f32 = 36.0;
/// Both are far below a model's own, since a patch of wall hidden costs less than a face shown. A tracker's is
/// the higher, as it gives a look-alike a chance in every frame.
const TRACKER_THRESHOLD: f32 = 0.25;
const DETECTOR_THRESHOLD: f32 = 0.04;
/// One such search finds more faces, and fewer look-alikes, than two at half the effort.
const DETECTOR_EFFORT: f32 = 4.0;

/// For a tracker that hides faces in frames of this size. Whatever the user has left open errs towards finding more.
pub fn tracker_settings(asked: &Settings, [width, height]: [usize; 2]) -> Settings {
    with_defaults(asked, width.min(height) as f32 / SMALLEST_IN_VIDEO, TRACKER_THRESHOLD, 1.0)
}

/// The same for a detector that searches some frames of a video in full. See [`is_worth_hiding`].
pub fn frame_settings(asked: &Settings, [width, height]: [usize; 2]) -> Settings {
    with_defaults(asked, width.min(height) as f32 / SMALLEST_IN_VIDEO, DETECTOR_THRESHOLD, DETECTOR_EFFORT)
}

/// The same for a still picture, which has one chance and time to spare.
pub fn picture_settings(asked: &Settings, [width, height]: [usize; 2]) -> Settings {
    with_defaults(asked, width.min(height) as f32 / 100.0, DETECTOR_THRESHOLD, DETECTOR_EFFORT)
}

/// Of a detector's faces. Unless the user has set the threshold, a faint one needs a higher score the more of
/// the picture it would cost, and if it is far from upright, as few faces and most look-alikes are.
pub fn is_worth_hiding(face: &Face, asked: &Settings, [width, height]: [usize; 2]) -> bool {
    let area = (10.0 * face.pose.size / width.min(height) as f32).max(1.0).powi(2);
    let tilt = if face.pose.roll.abs() > 45.0 { 10.0 } else { 1.0 };
    asked.threshold.is_some() || face.score >= (DETECTOR_THRESHOLD * area * tilt).min(0.5)
}

fn with_defaults(settings: &Settings, min_face: f32, threshold: f32, effort: f32) -> Settings {
    let mut settings = settings.clone();
    let min_face = min_face.max(SMALLEST_FACE).min(settings.max_face.unwrap_or(f32::MAX));
    settings.min_face.get_or_insert(min_face);
    settings.threshold.get_or_insert(threshold);
    (settings.effort, settings.thorough) = ((effort * settings.effort).min(100.0), true);
    settings
}

/// Whether the cover of `hidden` takes in the middle half of `face`.
pub fn is_under(face: &Pose, hidden: &Pose) -> bool {
    face.distance(hidden) + 0.25 * face.size <= Head { centre: [0.0; 2], size: hidden.size }.radius()
}

/// Whether the cover of either would do for the other.
pub fn is_same_place(one: &Pose, other: &Pose) -> bool {
    is_under(one, other) && is_under(other, one)
}

/// The places to hide in one frame.
pub(super) fn places<'a>(faces: &'a [Face], unreported: &'a [Pose]) -> impl Iterator<Item = &'a Pose> {
    faces.iter().map(|face| &face.pose).chain(unreported)
}

/// Where and when each recent track was last reported.
#[derive(Default)]
pub struct LastSeen(BTreeMap<u64, (Pose, f64)>);

impl LastSeen {
    /// Notes a frame's faces, and adds the places of the tracks that it lacks to `unreported`.
    pub fn update(&mut self, faces: &[Face], time: f64, unreported: &mut Vec<Pose>) {
        let tracked = || faces.iter().filter_map(|face| Some((face.id?, (face.pose, time))));
        for (id, _) in tracked() {
            self.0.remove(&id);
        }
        self.0.retain(|_, (_, seen)| time - *seen <= LINGER_SECONDS);
        unreported.extend(self.0.values().map(|(pose, _)| pose));
        self.0.extend(tracked());
    }
}

/// Holds frames back from a sink, so that a face can be hidden in those from before it was found.
pub struct Hindsight<S> {
    sink: S,
    waiting: VecDeque<ProcessedCopy>,
    spare: Option<ProcessedCopy>,
}

impl<S: Sink> Hindsight<S> {
    pub fn new(sink: S) -> Self {
        Self { sink, waiting: VecDeque::new(), spare: None }
    }

    fn pass_on_all_but(&mut self, keep: usize) -> Result<()> {
        while self.waiting.len() > keep
            && let Some(copy) = self.waiting.pop_front()
        {
            self.sink.accept(copy.processed())?;
            self.spare = Some(copy);
        }
        Ok(())
    }
}

impl<S: Sink> Sink for Hindsight<S> {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()> {
        let last = self.waiting.back().map_or(Vec::new(), |last| last.faces.clone());
        // In a replay, a face of the log can take over from one that only the search had.
        let has_ended = |old: &Face| processed.faces.iter().all(|face| face.id != old.id);
        let is_new = |face: &&Face| {
            !last
                .iter()
                .any(|old| old.id == face.id || has_ended(old) && is_same_place(&old.pose, &face.pose))
        };
        for face in processed.faces.iter().filter(is_new) {
            for (age, copy) in self.waiting.iter_mut().rev().enumerate() {
                let size = face.pose.size * (HINDSIGHT_SCALE + HINDSIGHT_GROWTH * age as f32);
                copy.unreported.push(Pose { size, ..face.pose });
            }
        }
        let mut copy = self.spare.take().unwrap_or_default();
        copy.copy_from(processed);
        self.waiting.push_back(copy);
        self.pass_on_all_but(HINDSIGHT_FRAMES)
    }

    fn writes_video(&self) -> bool {
        self.sink.writes_video()
    }

    fn finish(&mut self) -> Result<()> {
        let passed = self.pass_on_all_but(0);
        passed.and(self.sink.finish())
    }
}
