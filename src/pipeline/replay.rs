//! `--replay`: faces from a recorded log.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use anyhow::{Result, ensure};
use faceswarm_core::{Pose, Tracker};
use faceswarm_log::{FrameRecord, LogReader, Record};
use faceswarm_sinks::hiding::is_same_place;
use faceswarm_sources::Frame;

use super::found::Found;
use crate::messages::{say, tell};

pub(crate) struct Replay {
    name: String,
    /// The frames not yet played.
    frames: BTreeMap<u64, FrameRecord>,
    /// Before this frame, one that the log lacks is known to have no face.
    empty_before: u64,
    last_id: u64,
    pub(super) has_persons: bool,
    /// For `--blur`: it searches wherever the log does not say all that there is to hide.
    pub backup: Option<Backup>,
    has_warned: bool,
}

pub(crate) struct Backup {
    pub hiding: Tracker,
    /// It searches as a run without `--blur` does, and so tells what the log held before anyone edited it.
    pub plain: Tracker,
}

impl Replay {
    /// Reads the whole log, so that its lines may be in any order and a bad one is found before any work is done.
    pub fn open(path: &Path) -> Result<Self> {
        let (log, name) = (LogReader::open(path, tell)?, path.display().to_string());
        let omits_empty_frames = log.omits_empty_frames();
        let (mut frames, mut runs) = (BTreeMap::<u64, FrameRecord>::new(), 0);
        for record in log {
            match record? {
                Record::Run(_) => runs += 1,
                Record::Frame(frame) => match frames.entry(frame.frame) {
                    Entry::Vacant(place) => drop(place.insert(frame)),
                    Entry::Occupied(known) => merge(known.into_mut(), frame),
                },
                _ => {}
            }
            ensure!(runs <= 1, "{name} holds more than one run; give --replay the log of this video alone");
        }
        let empty_before = frames.keys().next_back().copied().filter(|_| omits_empty_frames).unwrap_or(0);
        let faces = || frames.values().flat_map(|frame| &frame.faces);
        let last_id = faces().filter_map(|face| face.id).max().unwrap_or(0);
        let has_persons = faces().any(|face| face.person.is_some());
        Ok(Self { name, empty_before, last_id, has_persons, frames, backup: None, has_warned: false })
    }

    pub(super) fn play(&mut self, frame: &Frame, found: &mut Found) {
        let record = self.frames.remove(&frame.number);
        let is_covered = record.is_some() || frame.number < self.empty_before;
        let record = record.unwrap_or_default();
        let mut plain = &[][..];
        if let (Some(backup), None) = (&mut self.backup, &record.unreported) {
            found.track(&mut backup.hiding, frame);
            found
                .faces
                .iter_mut()
                .for_each(|face| face.id = face.id.map(|id| id.saturating_add(self.last_id)));
            plain = backup.plain.track_image(frame.view(), frame.time);
        }
        if !is_covered {
            return self.warn_once(frame.number);
        }
        // Of the faces that it could have held, the log has the last word: somebody may have taken one out.
        let mut others = std::mem::take(&mut found.faces);
        others.retain(|face| !plain.iter().any(|known| is_same_place(&known.pose, &face.pose)));
        let scale = Scale::between(&record, frame);
        found.faces.extend(record.faces.iter().map(|logged| {
            let mut face = logged.face();
            face.pose = scale.pose(face.pose);
            face.landmarks = face.landmarks.map(|points| points.map(|point| scale.point(point)));
            face
        }));
        others.retain(|face| !found.faces.iter().any(|logged| is_same_place(&logged.pose, &face.pose)));
        found.faces.append(&mut others);
        found.persons.extend(record.faces.iter().map(|logged| logged.person));
        found.unreported.extend(record.unreported.iter().flatten().map(|place| scale.pose(place.pose())));
        (found.evaluations, found.search_ms) = (record.evaluations, record.search_ms);
    }

    /// Call it if the video has been played to its end.
    pub(super) fn note_end(&self) {
        if let Some(first) = self.frames.keys().next() {
            say!(
                "{} has frames that were not played, such as {first}; is it the log of this video?",
                self.name
            );
        }
    }

    fn warn_once(&mut self, frame: u64) {
        if !std::mem::replace(&mut self.has_warned, true) {
            let remedy = if self.backup.is_some() { "are searched, for --blur" } else { "get no boxes" };
            say!("{} says nothing about frame {frame}; frames that it does not cover {remedy}", self.name);
        }
    }
}

/// A row that somebody added may lack all but its face.
fn merge(known: &mut FrameRecord, mut more: FrameRecord) {
    if known.width == 0 {
        std::mem::swap(known, &mut more);
    }
    known.faces.append(&mut more.faces);
}

/// From the pixels of a log that was made at another `--size`.
struct Scale([f32; 2]);

impl Scale {
    fn between(record: &FrameRecord, frame: &Frame) -> Self {
        let ratio = |now: usize, then: u32| if then == 0 { 1.0 } else { now as f32 / then as f32 };
        Self([ratio(frame.width(), record.width), ratio(frame.height(), record.height)])
    }

    fn point(&self, point: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| point[axis] * self.0[axis] + (self.0[axis] - 1.0) / 2.0)
    }

    fn pose(&self, pose: Pose) -> Pose {
        let [cx, cy] = self.point([pose.cx, pose.cy]);
        Pose { cx, cy, size: pose.size * self.0[0].max(self.0[1]), roll: pose.roll }
    }
}
