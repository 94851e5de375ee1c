//! What one file's log comes to: its shots, its tracks, and where to doubt it. It needs no pixels.

mod doubt;
mod near_misses;

use std::collections::BTreeMap;

use anyhow::Result;
use faceswarm_core::covers::hides;
use faceswarm_core::{Face, Pose};
use faceswarm_log::{FaceRecord, FrameRecord, Spool};

pub use self::doubt::{Doubt, Kind};
use self::near_misses::NearMisses;
use crate::covering::Covering;
use crate::edits::Mark;

/// The risks of each kind of doubt about a track, for one that is surely a face.
const LOST_RISK: f32 = 0.15;
const ADRIFT_RISK: f32 = 0.03;
const SPARED_RISK: f32 = 0.1;
const NEAR_MATCH_RISK: f32 = 0.05;
const CORRECTION_RISK: f32 = 0.5;
/// Below this a doubt is not worth anyone's time.
const LEAST_RISK: f32 = 0.02;
/// Seconds without a detection that are worth a look.
const ADRIFT_SECONDS: f64 = 1.0;

pub(crate) struct TrackSummary {
    pub frames: [u64; 2],
    /// Its best detection, and the frame of that.
    pub best: (u64, Face),
    last_detected: Option<f64>,
    /// Its place in the frame before its first, if that shows.
    late: Option<Pose>,
}

#[derive(Default)]
pub(crate) struct Survey {
    /// Of each frame.
    pub times: Vec<f64>,
    /// The first frame of each shot.
    pub shots: Vec<u64>,
    pub tracks: BTreeMap<u64, TrackSummary>,
    /// Those that no correction adds to.
    doubts: Vec<Doubt>,
}

impl Survey {
    pub fn of(spool: &mut Spool, input: u32) -> Result<Self> {
        let (mut survey, mut near_misses, mut last) =
            (Self::default(), NearMisses::default(), Vec::<Face>::new());
        while let Some(record) = spool.get(input, survey.times.len() as u64)? {
            let (frame, time, faces) =
                (record.frame, record.time, Vec::from_iter(record.faces.iter().map(FaceRecord::face)));
            let is_new_shot = record.cut || record.page.is_some() || frame == 0;
            if is_new_shot {
                survey.end_shot(std::mem::take(&mut near_misses));
                survey.shots.push(frame);
            }
            survey.times.push(time);
            near_misses.forget(time);
            let step = |face: &Face| Some([last.iter().find(|old| old.id == face.id)?.pose, face.pose]);
            near_misses.carry(&Vec::from_iter(faces.iter().filter_map(step)));
            for miss in record.near_misses.iter().filter(|miss| shows(&miss.pose(), &faces)) {
                near_misses.add(miss.face(), frame, time);
            }
            survey.follow_tracks(&record, &faces, if is_new_shot { None } else { Some(&last) });
            last = faces;
        }
        survey.end_shot(near_misses);
        for (&id, TrackSummary { frames: [first, _], best, late, .. }) in &survey.tracks {
            let doubt = |pose| Doubt {
                kind: Kind::FoundLate,
                frame: first - 1,
                pose,
                track: Some(id),
                risk: LOST_RISK,
            };
            survey.doubts.extend(late.filter(|_| best.1.score > 0.0).map(doubt));
        }
        // Whether a track is a face is known only at its end.
        for doubt in &mut survey.doubts {
            doubt.risk *= doubt.track.map_or(1.0, |id| survey.tracks[&id].best.1.score);
        }
        survey.doubts.retain(|doubt| doubt.risk >= LEAST_RISK);
        Ok(survey)
    }

    fn end_shot(&mut self, near_misses: NearMisses) {
        let span = self.shots.last().zip(self.times.last());
        self.doubts
            .extend(near_misses.finish(span.map_or(0.0, |(&first, end)| end - self.times[first as usize])));
    }

    /// `last` are the faces of the frame before, if it is of this shot.
    fn follow_tracks(
        &mut self,
        &FrameRecord { frame, time, width, height, .. }: &FrameRecord,
        faces: &[Face],
        last: Option<&[Face]>,
    ) {
        let is_amid = |Pose { cx, cy, size, .. }: &Pose| {
            [(cx, width), (cy, height)]
                .iter()
                .all(|&(centre, side)| (0.5 * size..side as f32 - 0.5 * size).contains(centre))
        };
        for (id, &face) in faces.iter().filter_map(|face| Some((face.id?, face))) {
            let late =
                || Some(face.pose).filter(|pose| is_amid(pose) && last.is_some_and(|last| shows(pose, last)));
            let new = || TrackSummary {
                frames: [frame; 2],
                best: (frame, face),
                last_detected: None,
                late: late(),
            };
            let track = self.tracks.entry(id).or_insert_with(new);
            track.frames[1] = frame;
            if face.score > track.best.1.score {
                track.best = (frame, face);
            }
            if !face.followed {
                track.last_detected = Some(time);
            } else if track.last_detected.take_if(|then| time - *then > ADRIFT_SECONDS).is_some() {
                self.doubts.push(Doubt {
                    kind: Kind::Adrift,
                    frame,
                    pose: face.pose,
                    track: Some(id),
                    risk: ADRIFT_RISK,
                });
            }
        }
        let is_lost = |old: &&Face| {
            faces.iter().all(|face| face.id != old.id) && is_amid(&old.pose) && shows(&old.pose, faces)
        };
        let lost =
            |old: &Face| Doubt { kind: Kind::Lost, frame, pose: old.pose, track: old.id, risk: LOST_RISK };
        self.doubts.extend(last.into_iter().flatten().filter(is_lost).map(lost));
    }

    /// The first and the last frame of the shot that has `frame`.
    pub fn shot_of(&self, frame: u64) -> [u64; 2] {
        let next = self.shots.partition_point(|&start| start <= frame);
        [self.shots[next - 1], self.shots.get(next).copied().unwrap_or(self.times.len() as u64) - 1]
    }

    /// From when until when a frame is on screen.
    pub fn shown(&self, frame: u64) -> [f64; 2] {
        [0, 1].map(|later| self.times[(frame as usize + later).min(self.times.len() - 1)])
    }

    /// The likeliest leak first. `place` gives a track's pose in a frame.
    pub fn doubts(
        &self,
        covering: &Covering<'_>,
        mut place: impl FnMut(u64, u64) -> Option<Pose>,
    ) -> Vec<Doubt> {
        let is_open = |doubt: &&Doubt| {
            doubt.track.is_none_or(|id| covering.mark(Some(id), self.tracks[&id].best.0) == Mark::Hidden)
        };
        let mut doubts: Vec<_> = self.doubts.iter().filter(is_open).copied().collect();
        for (&id, track) in &self.tracks {
            let mut add = |kind, frame, risk| {
                doubts.extend(place(id, frame).map(|pose| Doubt {
                    kind,
                    frame,
                    pose,
                    track: Some(id),
                    risk,
                }));
            };
            let spared = match (covering.edits.marks.get(&id), covering.decisions.0.get(&id)) {
                // In a photo the user has seen all that there is.
                (Some(Mark::Spared), _) if track.frames[0] < track.frames[1] => {
                    vec![track.frames[0]..=track.frames[1]]
                }
                // A track may start on clutter, and then take a face.
                (Some(Mark::NotAFace), _) if track.frames[0] < track.frames[1] && track.best.1.is_sure() => {
                    add(Kind::Lifted, track.best.0, CORRECTION_RISK);
                    continue;
                }
                (None, Some(decision)) if decision.spared.is_empty() => {
                    add(Kind::NearMatch, track.best.0, NEAR_MATCH_RISK);
                    continue;
                }
                (None, Some(decision)) => decision.spared.clone(),
                _ => continue,
            };
            for (first, last) in spared.into_iter().map(|frames| frames.into_inner()) {
                add(Kind::SparedFrom, first, SPARED_RISK);
                if last > first {
                    add(Kind::SparedUntil, last, SPARED_RISK);
                }
            }
        }
        for (_, drawn) in covering.boxes() {
            for (side, frame) in drawn.frames().into_iter().flatten().enumerate() {
                if frame != drawn.limits[side] && frame != [0, self.times.len() as u64 - 1][side] {
                    // A shot may end in the midst of a dissolve.
                    let risk = if frame == self.shot_of(frame)[side] { LEAST_RISK } else { CORRECTION_RISK };
                    let [left, top, right, bottom] = drawn.bounds[&frame];
                    let pose = Pose {
                        cx: left.midpoint(right),
                        cy: top.midpoint(bottom),
                        size: right - left,
                        roll: 0.0,
                    };
                    doubts.push(Doubt { kind: Kind::BoxEnds, frame, pose, track: None, risk });
                }
            }
        }
        doubts.sort_by(|one, other| other.risk.total_cmp(&one.risk));
        doubts
    }
}

fn shows(pose: &Pose, covered: &[Face]) -> bool {
    !covered.iter().any(|face| hides(&face.pose, pose))
}

/// Where a track is in a frame of one of the inputs.
pub(crate) fn place_in(spool: &mut Spool, input: u32, track: u64, frame: u64) -> Option<Pose> {
    spool.get(input, frame).ok()??.faces.iter().find(|face| face.id == Some(track)).map(FaceRecord::pose)
}
