//! The rule for what `--blur` hides. In each frame, that is:
//!
//! - every reported face;
//! - every place that the tracker has not reported but suspects;
//! - the place where each track was last seen, for a second ([`LastSeen`]);
//! - in a written video, the place of each new track, in the frames before it was found ([`Hindsight`]).

use std::collections::{BTreeMap, HashSet, VecDeque};

use anyhow::Result;
use faceswarm_core::{Face, Pose};

use super::processed::{Processed, ProcessedCopy, Sink};

const LINGER_SECONDS: f64 = 1.0;
const HINDSIGHT_FRAMES: usize = 15;
/// A place hidden in hindsight is this much larger than the face, and larger still for each frame
/// further back, since the face may have moved.
const HINDSIGHT_SCALE: f32 = 1.1;
const HINDSIGHT_GROWTH: f32 = 0.04;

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
    last_ids: HashSet<Option<u64>>,
}

impl<S: Sink> Hindsight<S> {
    pub fn new(sink: S) -> Self {
        Self { sink, waiting: VecDeque::new(), spare: None, last_ids: HashSet::new() }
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
        for face in processed.faces.iter().filter(|face| !self.last_ids.contains(&face.id)) {
            for (age, copy) in self.waiting.iter_mut().rev().enumerate() {
                let size = face.pose.size * (HINDSIGHT_SCALE + HINDSIGHT_GROWTH * age as f32);
                copy.unreported.push(Pose { size, ..face.pose });
            }
        }
        self.last_ids.clear();
        self.last_ids.extend(processed.faces.iter().map(|face| face.id));
        let mut copy = self.spare.take().unwrap_or_default();
        copy.copy_from(processed);
        self.waiting.push_back(copy);
        self.pass_on_all_but(HINDSIGHT_FRAMES)
    }

    fn finish(&mut self) -> Result<()> {
        let passed = self.pass_on_all_but(0);
        passed.and(self.sink.finish())
    }
}
