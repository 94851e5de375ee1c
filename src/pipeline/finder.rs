//! Where a frame's faces come from: the tracker, or a recorded log.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use faceswarm_core::{Face, Pose, Tracker};
use faceswarm_log::{FaceRecord, FrameRecord, LogReader, Record, milliseconds};
use faceswarm_media::source::Frame;

/// How long the place where a face was last seen stays among the unreported.
const LINGER_SECONDS: f64 = 1.0;

pub(crate) enum Finder {
    Search(Box<Tracker>),
    Replay(Box<Replay>),
}

/// What was found in the latest frame.
#[derive(Default)]
pub(super) struct Findings {
    pub faces: Vec<Face>,
    pub unreported: Vec<Pose>,
    pub evaluations: u64,
    pub search_ms: f32,
    /// Each recent track's last sighting and its time.
    last_seen: Vec<(Face, f64)>,
}

impl Finder {
    pub(super) fn find(&mut self, frame: &Frame, found: &mut Findings) -> Result<()> {
        found.faces.clear();
        found.unreported.clear();
        match self {
            Self::Search(tracker) => {
                let started = Instant::now();
                found.faces.extend_from_slice(tracker.track(frame.gray(), frame.time));
                found.search_ms = milliseconds(started.elapsed());
                found.evaluations = tracker.evaluations();
                found.unreported.extend(tracker.unreported());
            }
            Self::Replay(replay) => {
                let record = replay.record_for(frame.number)?.unwrap_or_default();
                found.faces.extend(record.faces.iter().map(|face| fitted(face, &record, frame)));
                (found.evaluations, found.search_ms) = (record.evaluations, record.search_ms);
            }
        }
        let is_missing = |seen: &Face| seen.id.is_some() && found.faces.iter().all(|face| face.id != seen.id);
        found.last_seen.retain(|(seen, time)| frame.time - time <= LINGER_SECONDS && is_missing(seen));
        found.unreported.extend(found.last_seen.iter().map(|(seen, _)| seen.pose));
        found.last_seen.extend(found.faces.iter().map(|face| (*face, frame.time)));
        Ok(())
    }

    pub(super) fn particles(&self) -> &[Pose] {
        match self {
            Self::Search(tracker) => tracker.particles(),
            Self::Replay(_) => &[],
        }
    }
}

/// A face from a log that may have been made at another `--size`.
fn fitted(face: &FaceRecord, record: &FrameRecord, frame: &Frame) -> Face {
    let ratio = |now: usize, then: u32| if then == 0 { 1.0 } else { now as f32 / then as f32 };
    let (across, down) = (ratio(frame.width(), record.width), ratio(frame.height(), record.height));
    let place = |[x, y]: [f32; 2]| [x * across + (across - 1.0) / 2.0, y * down + (down - 1.0) / 2.0];
    let [cx, cy] = place([face.cx, face.cy]);
    let pose = Pose { cx, cy, size: face.size * across.max(down), roll: face.roll };
    let mut fitted = face.face();
    (fitted.pose, fitted.landmarks) = (pose, face.landmarks.map(|points| points.map(place)));
    fitted
}

/// A log read in step with its video.
pub(crate) struct Replay {
    log: LogReader,
    name: String,
    ahead: Option<FrameRecord>,
}

impl Replay {
    pub fn open(path: &Path) -> Result<Self> {
        let mut replay = Self { log: LogReader::open(path)?, name: path.display().to_string(), ahead: None };
        replay.ahead = replay.next_frame()?;
        Ok(replay)
    }

    fn record_for(&mut self, number: u64) -> Result<Option<FrameRecord>> {
        while let Some(record) = self.ahead.take_if(|record| record.frame <= number) {
            self.ahead = self.next_frame()?;
            if let Some(next) = &self.ahead {
                let (name, this, next) = (&self.name, record.frame, next.frame);
                ensure!(
                    next > this,
                    "{name}: frame {next} comes after frame {this}; --replay needs one run, sorted by frame"
                );
            }
            if record.frame == number {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }

    fn next_frame(&mut self) -> Result<Option<FrameRecord>> {
        for record in &mut self.log {
            if let Record::Frame(frame) = record? {
                return Ok(Some(frame));
            }
        }
        Ok(None)
    }
}
