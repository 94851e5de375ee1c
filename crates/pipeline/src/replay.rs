//! Faces from a recorded log, in place of a search.

use anyhow::Result;
use faceswarm_core::{Covers, Face, Model, Pose, Settings, Tracker};
use faceswarm_log::{FaceRecord, FrameRecord, Replay};
use faceswarm_sinks::Findings;
use faceswarm_sources::Frame;

use crate::finder::Finder;
use crate::note::Note;

/// A log that does not say how small a face it looked for is trusted from this share of the shorter side.
const TRUSTED_SIZE: f32 = 0.1;

/// Plays any log, however it was edited. Frames that it lacks have no faces.
pub struct Replayer {
    replay: Replay,
    /// For hiding: it searches wherever the log does not say all that there is to hide. The tracker searches as
    /// the log's run did, and so tells what the log held before anyone edited it.
    backup: Option<(Covers, Tracker)>,
    last_played: u64,
    has_warned: bool,
    tell: fn(Note),
}

impl Replayer {
    pub fn new(replay: Replay, tell: fn(Note)) -> Self {
        Self { replay, backup: None, last_played: 0, has_warned: false, tell }
    }

    /// `first` is the video's first frame.
    pub fn hiding(self, model: &Model, settings: &Settings, first: &Frame) -> Result<Self> {
        let (mut plain, trusted) =
            (settings.clone(), TRUSTED_SIZE * first.width().min(first.height()) as f32);
        plain.min_face.get_or_insert(trusted.max(24.0).min(settings.max_face.unwrap_or(f32::MAX)));
        Ok(Self { backup: Some((Covers::new(model, settings)?, Tracker::new(model, &plain)?)), ..self })
    }
}

impl Finder for Replayer {
    fn find(&mut self, frame: &Frame, found: &mut Findings) -> Result<()> {
        let (replay, mut searched, mut plain) = (&mut self.replay, Findings::default(), &[][..]);
        let record = replay.frames.get(0, frame.number)?;
        self.last_played = frame.number;
        if let Some((covers, tracker)) = &mut self.backup
            && record.as_ref().is_none_or(|record| record.unreported.is_none())
        {
            Finder::find(covers, frame, &mut searched)?;
            searched
                .places
                .iter_mut()
                .for_each(|face| face.id = face.id.map(|id| id.saturating_add(replay.last_id)));
            plain = tracker.track_image(frame.view(), frame.time);
        }
        let is_known_empty =
            replay.omits_empty_frames && replay.frames.last(0).is_some_and(|last| frame.number < last);
        if record.is_none() && !is_known_empty {
            if !std::mem::replace(&mut self.has_warned, true) {
                let (log, are_searched) = (replay.name.clone(), self.backup.is_some());
                (self.tell)(Note::NotInLog { log, frame: frame.number, are_searched });
            }
            *found = searched;
            return Ok(());
        }
        load(&record.unwrap_or_default(), frame, found);
        // Of the faces that it could have held, the log has the last word: somebody may have taken one out.
        let known: Vec<_> =
            plain.iter().filter(|face| !face.followed).chain(found.faces()).copied().collect();
        let is_new = |face: &Face| !known.iter().any(|known| known.pose.is_same_place(&face.pose));
        found.report(searched.faces().iter().copied().filter(is_new));
        found.places.extend(searched.unreported());
        found.is_new_shot |= searched.is_new_shot;
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if let Some(frame) = self.replay.frames.last(0).filter(|&last| last > self.last_played) {
            (self.tell)(Note::NotPlayed { log: self.replay.name.clone(), frame });
        }
        Ok(())
    }
}

/// Fills in `found` as the search did that made `record`, which may have been at another size.
pub fn load(record: &FrameRecord, frame: &Frame, found: &mut Findings) {
    let ratio = |now: usize, then: u32| if then == 0 { 1.0 } else { now as f32 / then as f32 };
    let scale = [ratio(frame.width(), record.width), ratio(frame.height(), record.height)];
    let point = |point: [f32; 2]| [0, 1].map(|axis| point[axis] * scale[axis] + (scale[axis] - 1.0) / 2.0);
    let scaled = |logged: &FaceRecord| {
        let (mut face, [cx, cy]) = (logged.face(), point([logged.cx, logged.cy]));
        face.pose = Pose { cx, cy, size: logged.size * scale[0].max(scale[1]), roll: logged.roll };
        face.landmarks = face.landmarks.map(|points| points.map(point));
        face
    };
    found.report(record.faces.iter().map(scaled));
    found.names.extend(record.faces.iter().filter_map(|face| Some((face.id?, face.name.as_deref()?.into()))));
    found.places.extend(record.unreported.iter().flatten().map(scaled));
    found.near_misses.extend(record.near_misses.iter().map(scaled));
    found.is_new_shot = record.cut || record.page.is_some() || frame.number == 0;
    (found.evaluations, found.search_ms) = (record.evaluations, record.search_ms);
}
