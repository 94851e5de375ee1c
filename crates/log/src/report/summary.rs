//! A log of any length boiled down, line by line, to what the page shows.

use std::collections::HashMap;

use super::angles::{Angle, CircularMean};
use super::runs::Runs;
use super::statistics::Histogram;
use super::timeline::{Slice, Timeline};
use super::times::Times;
use super::track::{TrackSlice, TrackSummary, Visit};
use crate::thinning::is_jump;
use crate::{FaceRecord, FrameRecord, Record, RunRecord};

/// Cells of the heat map along each side of the frame.
pub(super) const HEAT_SIDE: usize = 60;
/// Past this many tracks the briefest finished ones are only counted, which bounds memory.
const MAX_TRACKS: usize = 40_000;
const MAX_GAPS: usize = 500;
/// A CSV log leaves out frames without a face. Missing frames that lasted longer than this many
/// seconds are taken for those, and not for dropped ones.
const LONGEST_DROP: f64 = 0.5;
/// Times are held below this, about 30 years, so that sums stay finite.
const MAX_SECONDS: f64 = 1e9;

/// Which of the log's [numberings](Runs::numberings) a track is of, and its id.
pub(super) type TrackKey = (u64, u64);

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Counting {
    /// An absence of this many seconds ends a visit.
    pub leave_after: f64,
    /// No track is left out, however many there are.
    pub is_complete: bool,
}

/// A stretch without frames.
#[derive(Debug)]
pub(super) struct Gap {
    pub start: f64,
    pub end: Option<f64>,
    pub reason: String,
}

#[derive(Debug, Default)]
pub(super) struct LogSummary {
    /// The first run's header. A CSV log has none.
    pub run: Option<RunRecord>,
    pub runs: Runs,
    pub times: Times,
    pub ends: u64,
    pub error: Option<String>,
    /// The log is `detect`'s. Its "seconds" count pictures.
    pub of_pictures: bool,
    pub frames: u64,
    /// As the end lines say. For a run that has none, the frames that its numbers skip.
    pub dropped: u64,
    pub damaged: u64,
    pub faces: u64,
    pub has_persons: bool,
    pub has_names: bool,
    pub frame_size: (u32, u32),
    pub timeline: Timeline,
    /// Time covered by frames, and by frames with a face.
    pub seconds: f64,
    pub seconds_with_faces: f64,
    pub tracks: HashMap<TrackKey, TrackSummary>,
    /// Tracks that are no longer in `tracks`.
    pub omitted_tracks: usize,
    pub gaps: Vec<Gap>,
    pub gap_count: u64,
    /// Face centres per cell, row by row.
    pub heat: Vec<u64>,
    pub search: Histogram,
    pub latency: Histogram,
    pub window_latency: Histogram,
    counting: Counting,
    /// How long the gaps so far lasted, and when an open one began.
    gap_seconds: f64,
    gap_start: Option<f64>,
    /// A frame lasts until the next, so it is entered one line late.
    pending: Option<FrameRecord>,
    /// How long the last frame lasted, and for how many frames of the source.
    period: f64,
    period_frames: u64,
    /// The same seconds for the last few, before any was taken for a gap.
    recent_periods: [f64; 3],
    /// Frames that this run's numbers have skipped so far.
    skipped: u64,
}

impl LogSummary {
    pub fn of(
        records: impl Iterator<Item = anyhow::Result<Record>>,
        counting: Counting,
    ) -> anyhow::Result<Self> {
        let mut summary =
            Self { heat: vec![0; HEAT_SIDE * HEAT_SIDE], period_frames: 1, counting, ..Self::default() };
        for record in records {
            summary.read(record?);
        }
        summary.close_run();
        summary.times = Times::new(summary.runs.origin, [summary.timeline.start, summary.timeline.end]);
        Ok(summary)
    }

    pub fn track_count(&self) -> usize {
        self.tracks.len() + self.omitted_tracks
    }

    /// A log with no header is taken for CSV, which leaves out the frames that have no face.
    pub fn has_every_frame(&self) -> bool {
        self.runs.headers > 0
    }

    fn close_run(&mut self) {
        self.close_frame(None);
        let skipped = std::mem::take(&mut self.skipped);
        if self.has_every_frame() {
            self.dropped = self.dropped.saturating_add(skipped);
        }
    }

    fn read(&mut self, record: Record) {
        match record {
            Record::Run(run) => {
                self.close_run();
                self.runs.begin(&run);
                self.run.get_or_insert(run);
            }
            Record::Frame(mut frame) => {
                frame.unlogged = frame.unlogged.min(u32::MAX.into());
                if self.frames == 0 {
                    (self.of_pictures, self.frame_size) = (frame.file.is_some(), (frame.width, frame.height));
                }
                let is_restart = self.runs.enter(&frame, self.timeline.end);
                let so_far = self.pending.as_ref().map_or(self.timeline.latest, |last| last.time);
                let time = if self.of_pictures { self.frames as f64 } else { frame.time + self.runs.offset };
                frame.time = time.max(so_far).min(MAX_SECONDS);
                self.close_frame(Some(&frame));
                if is_restart {
                    self.restart(frame.time);
                }
                if let Some(gap) = self.gaps.last_mut() {
                    gap.end.get_or_insert(frame.time);
                }
                self.gap_seconds += self.gap_start.take().map_or(0.0, |start| (frame.time - start).max(0.0));
                self.frames += 1 + frame.unlogged;
                self.pending = Some(frame);
            }
            Record::Gap(gap) => {
                self.close_frame(None);
                self.open_gap(&gap.reason);
            }
            Record::End(end) => {
                self.ends += 1;
                self.skipped = 0;
                self.dropped = self.dropped.saturating_add(end.dropped);
                self.damaged = self.damaged.saturating_add(end.damaged);
                self.error = self.error.take().or(end.error);
            }
            Record::Unknown => {}
        }
    }

    /// It lasts until the next frame.
    fn open_gap(&mut self, reason: &str) {
        self.gap_count += 1;
        self.gap_start = Some(self.timeline.end);
        if self.gaps.len() < MAX_GAPS && self.gaps.last().is_none_or(|last| last.end.is_some()) {
            self.gaps.push(Gap {
                start: self.timeline.end,
                end: None,
                reason: reason.chars().take(100).collect(),
            });
        }
    }

    /// No visit outlasts its run, as in the events.
    fn restart(&mut self, time: f64) {
        if time > self.timeline.end + LONGEST_DROP && self.has_every_frame() && self.gap_start.is_none() {
            self.open_gap("the program was not running");
        }
        self.gap_seconds -= self.counting.leave_after + 1.0;
    }

    /// Sets how long `frame` lasted, and gives whether a gap follows it.
    fn time_frame(&mut self, frame: &FrameRecord, next: &FrameRecord) -> bool {
        let (apart, frames) = (next.time - frame.time, 1 + next.unlogged);
        let steps = next.frame.saturating_sub(frame.frame).max(frames);
        let were_left_out = apart / frames as f64 > LONGEST_DROP && !self.has_every_frame();
        let period = apart / if were_left_out { steps } else { frames } as f64;
        let usual = self.recent_periods.into_iter().filter(|&period| period > 0.0).reduce(f64::min);
        self.recent_periods = [period, self.recent_periods[0], self.recent_periods[1]];
        self.skipped = self.skipped.saturating_add(steps - frames);
        let is_gap = is_jump(period, usual.unwrap_or(0.0));
        if !is_gap {
            (self.period, self.period_frames) = (period, if were_left_out { 1 } else { steps / frames });
        }
        is_gap
    }

    /// Enters the pending frame, and those that were thinned out after it. With no `next` to end it, it lasts as long as the one before.
    fn close_frame(&mut self, next: Option<&FrameRecord>) {
        let Some(frame) = self.pending.take() else { return };
        if self.of_pictures {
            self.period = 1.0;
        }
        let is_before_gap = next.is_some_and(|next| !self.of_pictures && self.time_frame(&frame, next));
        let frames = 1 + next.map_or(0, |next| next.unlogged);
        let seconds = self.period * frames as f64;
        let entry = Slice::of(&frame, frames, self.period_frames.saturating_mul(frames), seconds);
        let (slice, halvings) = self.timeline.add(frame.time, entry);
        if is_before_gap {
            self.open_gap("none came");
        }
        if halvings > 0 {
            self.tracks.values_mut().for_each(|track| track.coarsen(halvings));
        }
        self.seconds += seconds;
        self.seconds_with_faces += if frame.faces.is_empty() { 0.0 } else { seconds };
        self.search.add(frame.search_ms);
        frame.latency_ms.inspect(|&ms| self.latency.add(ms));
        frame.window_latency_ms.inspect(|&ms| self.window_latency.add(ms));
        for face in &frame.faces {
            self.add_face(face, &frame, frames, slice);
        }
        if self.tracks.len() > MAX_TRACKS && !self.counting.is_complete {
            self.omit_brief_tracks(frame.time);
        }
    }

    fn add_face(&mut self, face: &FaceRecord, frame: &FrameRecord, frames: u64, slice: usize) {
        let seconds = self.period * frames as f64;
        self.faces += 1;
        if frame.width > 0 && frame.height > 0 {
            let cell = |place: f32, side: u32| {
                ((place / side as f32 * HEAT_SIDE as f32) as usize).min(HEAT_SIDE - 1)
            };
            self.heat[cell(face.cy, frame.height) * HEAT_SIDE + cell(face.cx, frame.width)] += frames;
        }
        let Some(id) = face.id else { return };
        let track = self.tracks.entry((self.runs.numberings, id)).or_insert_with(|| TrackSummary {
            first: frame.time,
            frame_numbers: [frame.frame; 2],
            ..TrackSummary::default()
        });
        track.last = frame.time + seconds;
        track.frame_numbers[1] = frame.frame.saturating_add(frames - 1);
        track.seconds += seconds;
        track.frames += frames;
        track.size.add(face.size);
        if !face.followed {
            track.score.add(face.score);
            face.yaw.inspect(|&yaw| track.yaw.add(yaw));
            face.pitch.inspect(|&pitch| track.pitch.add(pitch));
        }
        track.person = face.person.or(track.person);
        let is_outdone = !face.followed && frame.faces.iter().any(|other| other.name == track.name);
        if face.name.is_some() || is_outdone {
            track.name.clone_from(&face.name);
        }
        self.has_persons |= face.person.is_some();
        self.has_names |= face.name.is_some();
        let from = frame.time - self.gap_seconds;
        // The slack allows for the rounding of the log's times.
        track.add_visit(Visit {
            first: frame.time,
            last: track.last,
            seconds,
            from,
            open_until: from + seconds + (self.counting.leave_after - 1e-5).max(1e-5),
        });
        track.add_slice(TrackSlice {
            slice,
            angles: Angle::ALL.map(|angle| CircularMean::of(angle.of(face))),
        });
    }

    fn omit_brief_tracks(&mut self, now: f64) {
        let is_over = |track: &TrackSummary| track.last < now - 5.0;
        let mut ranked: Vec<_> =
            self.tracks.iter().map(|(&key, track)| (is_over(track), u64::MAX - track.frames, key)).collect();
        ranked.sort_unstable();
        for (.., key) in &ranked[MAX_TRACKS / 2..] {
            self.tracks.remove(key);
            self.omitted_tracks += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::GapRecord;

    /// Frame `number` at 10 frames a second.
    fn frame(number: u64, ids: &[u64]) -> Record {
        let face =
            |&id: &u64| FaceRecord { id: Some(id), cx: 95.0, cy: 5.0, size: 9.0, ..FaceRecord::default() };
        let faces = ids.iter().map(face).collect();
        Record::Frame(FrameRecord {
            frame: number,
            time: number as f64 / 10.0,
            width: 100,
            height: 100,
            faces,
            ..FrameRecord::default()
        })
    }

    fn summary(records: impl IntoIterator<Item = Record>) -> LogSummary {
        LogSummary::of(records.into_iter().map(Ok), Counting { leave_after: 3.0, is_complete: false })
            .unwrap()
    }

    #[track_caller]
    fn assert_near(value: f64, expected: f64) {
        assert!((value - expected).abs() < 1e-6, "{value} is not {expected}");
    }

    #[test]
    fn time_in_view_leaves_out_absences_whether_or_not_empty_frames_are_logged() {
        let in_view = |number: &u64| !(10..40).contains(number);
        let whole = summary((0..50).map(|number| frame(number, if in_view(&number) { &[7] } else { &[] })));
        let as_csv = summary((0..50).filter(in_view).map(|number| frame(number, &[7])));
        for summary in [whole, as_csv] {
            let track = &summary.tracks[&(0, 7)];
            assert_near(track.seconds, 2.0);
            assert_near(track.last, 5.0);
            assert_eq!(summary.heat[3 * HEAT_SIDE + 57], 20);
        }
    }

    #[test]
    fn dropped_frames_count_as_time_in_view_and_gaps_do_not() {
        let mut later = frame(5, &[1]);
        if let Record::Frame(frame) = &mut later {
            frame.time = 60.0;
        }
        let gap = Record::Gap(GapRecord { time: 2.4, reason: "unplugged".into() });
        let summary = summary([frame(0, &[1]), frame(2, &[1]), frame(4, &[1]), gap, later]);
        assert_near(summary.tracks[&(0, 1)].seconds, 0.8);
        assert_eq!((summary.gaps[0].end, summary.tracks[&(0, 1)].visits.len()), (Some(60.0), 1));
    }

    #[test]
    fn a_gap_that_no_line_marks_is_no_time_in_view_either() {
        for (has_header, skipped) in [(true, 0), (false, 0), (true, 600)] {
            let later = |number: u64| match frame(number + skipped, &[1]) {
                Record::Frame(frame) => {
                    Record::Frame(FrameRecord { time: 60.0 + number as f64 / 10.0, ..frame })
                }
                other => other,
            };
            let header = has_header.then(|| Record::Run(RunRecord::default()));
            let summary =
                summary(header.into_iter().chain((0..10).map(|n| frame(n, &[1]))).chain((10..20).map(later)));
            assert_near(summary.tracks.values().map(|track| track.seconds).sum(), 2.0);
            assert_eq!((summary.gap_count, summary.gaps[0].end), (1, Some(61.0)));
        }
    }

    #[test]
    fn joined_logs_follow_one_another_and_keep_their_tracks_apart() {
        let run = || {
            std::iter::once(Record::Run(RunRecord::default()))
                .chain((0..10).map(|number| frame(number, &[1])))
        };
        let summary = summary(run().chain(run()));
        assert_near(summary.tracks[&(2, 1)].first, 1.0);
        assert_near(summary.timeline.end, 2.0);
    }

    #[test]
    fn countless_brief_tracks_are_counted_without_pushing_out_a_long_one() {
        let summary = summary((0..100_000).map(|number| frame(number, &[0, number + 1])));
        assert!(summary.tracks.len() <= MAX_TRACKS);
        assert_eq!(summary.tracks.len() + summary.omitted_tracks, 100_001);
        assert_eq!(summary.tracks[&(0, 0)].slices.len(), summary.timeline.slices.len());
    }
}
