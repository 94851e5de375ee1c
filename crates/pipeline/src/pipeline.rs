//! The loop. The log gets every processed frame before anything else does, and the window may skip some.

use std::time::{Duration, Instant};

use anyhow::Result;
use faceswarm_core::flight::Watch;
use faceswarm_core::{Crop, People};
use faceswarm_files::output::Recording;
use faceswarm_log::{
    EndRecord, FaceRecord, FrameRecord, GapRecord, Record, RunLog, logged_milliseconds, logged_time,
    milliseconds,
};
use faceswarm_sinks::controls::Controls;
use faceswarm_sinks::{Findings, Processed, ProcessedCopy, Sink};
use faceswarm_sources::handoff::Outlet;
use faceswarm_sources::{Event, Frame, Source};
use indicatif::ProgressBar;

use crate::framing::Framing;
use crate::note::Note;
use crate::search::{Identity, Search};

/// The longest that a request to stop goes unnoticed.
const POLL_TIMEOUT: Duration = Duration::from_millis(100);
const PROGRESS_EVERY: Duration = Duration::from_millis(250);

pub struct Pipeline<'a> {
    pub source: Source,
    search: Search<'a>,
    /// With it, the window and the sinks get its crop in place of the frame.
    pub framing: Option<Framing>,
    pub log: Option<RunLog>,
    /// So that a replay can hide all that this run does.
    pub logs_unreported: bool,
    pub sinks: Vec<Box<dyn Sink + 'a>>,
    /// Where one of the sinks writes its video.
    pub recording: Option<Recording>,
    pub most_frames: Option<u64>,
    /// A live source cannot be held, so pausing it freezes only the picture.
    pub is_live: bool,
    /// Whether a sink draws the swarms. The window decides for itself.
    pub draws_particles: bool,
    pub progress: ProgressBar,
    pub tell: fn(Note),
    /// Words an error for the log.
    pub describe: fn(&anyhow::Error) -> String,
}

#[derive(Debug, Default)]
pub struct Summary {
    pub frames: u64,
    pub frames_with_faces: u64,
    pub dropped: u64,
    pub damaged: u64,
    pub search_ms: f64,
    pub elapsed: Duration,
}

impl<'a> Pipeline<'a> {
    /// Every frame to the source's end, with no output yet.
    pub fn new(source: Source, search: Search<'a>) -> Self {
        Self {
            source,
            search,
            framing: None,
            log: None,
            logs_unreported: false,
            sinks: Vec::new(),
            recording: None,
            most_frames: None,
            is_live: false,
            draws_particles: false,
            progress: ProgressBar::hidden(),
            tell: drop,
            describe: ToString::to_string,
        }
    }

    /// Whatever goes wrong, every output is closed properly. The first error is the one reported.
    pub fn run(mut self, controls: &Controls, window: Option<Outlet<ProcessedCopy>>) -> Result<Summary> {
        let (mut summary, started) = (Summary::default(), Instant::now());
        let mut outcome = self.process(controls, window.as_ref(), &mut summary);
        self.progress.finish_and_clear();
        (summary.dropped, summary.damaged, summary.elapsed) =
            (self.source.dropped(), self.source.damaged(), started.elapsed());
        drop(self.source);
        match (&self.framing, &self.search.people) {
            (Some(framing), _) => framing.last_note().into_iter().for_each(self.tell),
            (None, Some((people, Identity::Shown))) => (self.tell)(Note::ToldApart(people.count())),
            _ => {}
        }
        for sink in &mut self.sinks {
            let finished = sink.finish();
            self.recording
                .iter_mut()
                .filter(|_| finished.is_err() && sink.writes_video())
                .for_each(Recording::withdraw);
            outcome = outcome.and(finished);
        }
        outcome = outcome.and_then(|()| self.recording.map_or(Ok(()), Recording::commit));
        if let Some(log) = &mut self.log {
            let Summary { frames, dropped, damaged, .. } = summary;
            let error = outcome.as_ref().err().map(self.describe);
            outcome = outcome.and(log.end(EndRecord { frames, dropped, damaged, error }));
        }
        outcome.map(|()| summary)
    }

    fn process(
        &mut self,
        controls: &Controls,
        window: Option<&Outlet<ProcessedCopy>>,
        summary: &mut Summary,
    ) -> Result<()> {
        let mut record = Record::Frame(FrameRecord::default());
        let (mut last_time, mut progress_shown) = (0.0, Instant::now());
        while !controls.is_stopping()
            && self.most_frames.is_none_or(|most| summary.frames < most)
            && self.sinks.iter().all(|sink| sink.wants_more())
        {
            if controls.is_paused() && !self.is_live {
                std::thread::sleep(POLL_TIMEOUT / 4);
                continue;
            }
            let (dropped, damaged) = (self.source.dropped(), self.source.damaged());
            let frame = match self.source.poll(POLL_TIMEOUT) {
                Ok(Event::Frame(frame)) => frame,
                Ok(Event::Idle) => continue,
                Ok(Event::Gap(reason)) => {
                    controls.note_gap(reason);
                    let gap = || GapRecord { time: last_time, reason: reason.into() };
                    self.log.iter_mut().try_for_each(|log| log.gap(gap()))?;
                    self.sinks.iter_mut().for_each(|sink| sink.note_gap());
                    continue;
                }
                // Ctrl-C also reaches whatever feeds us, and its dying is no fault.
                Err(error) if !controls.is_stopping() => return Err(error),
                Err(_) => break,
                Ok(Event::End) => return self.search.finder.finish(),
            };
            let people_before = self.search.people.as_ref().map(|(people, _)| people.count());
            // A window may be paused first, and asked for the particles then.
            let unasked = if window.is_some() { Watch::Needed } else { Watch::Off };
            let is_asked = self.draws_particles || controls.shows_particles();
            self.search.finder.watch_swarms(if is_asked { Watch::Always } else { unasked });
            self.search.next(frame)?;
            if let Some(((people, Identity::Shown), before)) = self.search.people.as_ref().zip(people_before)
                && (before..people.count()).contains(&(People::MAX as u64))
            {
                (self.tell)(Note::RosterFull);
            }
            let (found, crop) =
                (&self.search.found, self.framing.as_mut().map(|framing| framing.aim(frame, &self.search)));
            if let Some(log) = &mut self.log {
                describe(
                    frame,
                    found,
                    crop,
                    self.logs_unreported,
                    controls.take_window_latency(),
                    &mut record,
                );
                log.frame(&record, EndRecord { frames: summary.frames, dropped, damaged, error: None })?;
            }
            last_time = frame.time;
            summary.frames += 1;
            summary.frames_with_faces += u64::from(!found.faces().is_empty());
            summary.search_ms += f64::from(found.search_ms);
            controls.count_frame(frame, found.search_ms, dropped, damaged);

            let processed = match self.framing.as_mut().zip(crop) {
                Some((framing, crop)) => Processed::of(framing.cut_out(frame, crop)?, Findings::NONE),
                None => Processed { frame, found, flight: self.search.finder.flight() },
            };
            if let Some(window) = window {
                let mut copy =
                    window.take_back().or_else(|| window.spare().ok().flatten()).unwrap_or_default();
                copy.copy_from(processed);
                window.send(copy);
            }
            self.sinks.iter_mut().try_for_each(|sink| sink.accept(processed))?;
            if frame.arrived > progress_shown + PROGRESS_EVERY {
                progress_shown = frame.arrived;
                self.progress.set_position(summary.frames);
                self.progress.set_message(format!(
                    "{} in view  {}",
                    found.faces().len(),
                    controls.status_line()
                ));
            }
        }
        Ok(())
    }
}

/// Fills in a frame record, keeping its buffer of faces.
fn describe(
    frame: &Frame,
    found: &Findings,
    crop: Option<Crop>,
    with_unreported: bool,
    window_latency: Option<Duration>,
    record: &mut Record,
) {
    let Record::Frame(record) = record else { return };
    (record.frame, record.time) = (frame.number, logged_time(frame.time));
    (record.width, record.height) = (frame.width() as u32, frame.height() as u32);
    record.faces.clear();
    let named = |face| FaceRecord { name: found.name_of(face).map(String::from), ..FaceRecord::from(face) };
    record.faces.extend(found.faces().iter().map(named));
    (record.cut, record.crop) = (found.is_new_shot && frame.number > 0, crop.map(Into::into));
    let place = |face| FaceRecord { landmarks: None, ..FaceRecord::from(face) };
    record.unreported = with_unreported.then(|| found.unreported().iter().map(place).collect());
    (record.evaluations, record.search_ms) = (found.evaluations, logged_milliseconds(found.search_ms));
    record.latency_ms = Some(milliseconds(frame.arrived.elapsed()));
    record.window_latency_ms = window_latency.map(milliseconds);
}
