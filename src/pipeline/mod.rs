//! The threads of `run` and `follow`, and the loop that `gallery add` shares.
//!
//! ```text
//! source ──frames──▶ worker ──newest frame─▶ window (main thread)
//! (capture thread)     └──▶ log, then sinks
//! ```
//!
//! The log gets every processed frame before anything else does. The window may skip some.
//! With a framer, the window and the sinks get its crop in place of the frame.

mod face_source;
mod found;
mod replay;

use std::time::{Duration, Instant};

use anyhow::Result;
pub(crate) use face_source::FaceSource;
use faceswarm_files::output::Recording;
use faceswarm_log::{
    EndRecord, FaceRecord, FrameRecord, GapRecord, LogWriter, Record, logged_time, milliseconds,
};
use faceswarm_pictures::pixels::Region;
use faceswarm_sinks::controls::Controls;
use faceswarm_sinks::hiding::LastSeen;
use faceswarm_sinks::{Processed, ProcessedCopy, Sink};
use faceswarm_sources::handoff::Outlet;
use faceswarm_sources::{Event, Frame, Source};
use found::Found;
use indicatif::ProgressBar;
pub(crate) use replay::{Backup, Replay};

use crate::cures;
use crate::framing::Framer;
use crate::people::Identifier;

/// The longest that a request to stop goes unnoticed.
const POLL_TIMEOUT: Duration = Duration::from_millis(100);
const PROGRESS_EVERY: Duration = Duration::from_millis(250);

pub(crate) struct Pipeline<'a> {
    pub source: Source,
    pub faces: FaceSource,
    pub identifier: Option<Identifier>,
    pub framer: Option<Framer>,
    pub log: Option<LogWriter>,
    /// So that a replay can hide all that this run does.
    pub logs_unreported: bool,
    pub sinks: Vec<Box<dyn Sink + 'a>>,
    /// Where one of the sinks writes its video.
    pub recording: Option<Recording>,
    pub most_frames: Option<u64>,
    /// A live source cannot be held, so pausing it freezes only the picture.
    pub is_live: bool,
    pub progress: ProgressBar,
}

#[derive(Debug, Default)]
pub(crate) struct Summary {
    pub frames: u64,
    pub frames_with_faces: u64,
    pub dropped: u64,
    pub damaged: u64,
    pub search_ms: f64,
    pub elapsed: Duration,
}

impl<'a> Pipeline<'a> {
    /// Every frame to the source's end, with no output yet.
    pub fn new(source: Source, faces: FaceSource) -> Self {
        Self {
            source,
            faces,
            identifier: None,
            framer: None,
            log: None,
            logs_unreported: false,
            sinks: Vec::new(),
            recording: None,
            most_frames: None,
            is_live: false,
            progress: ProgressBar::hidden(),
        }
    }

    /// Whether any face may have a person.
    pub fn has_persons(&self) -> bool {
        self.identifier.is_some() || matches!(&self.faces, FaceSource::Replay(replay) if replay.has_persons)
    }

    pub fn run_headless(self, controls: &Controls) -> Result<Summary> {
        self.work(controls, None)
    }

    #[cfg(feature = "window")]
    pub fn run_in(
        self,
        window: &mut faceswarm_sinks::window::PreviewWindow,
        controls: &Controls,
    ) -> Result<Summary> {
        let (outlet, copies) = faceswarm_sources::handoff::channel(1);
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || self.work(controls, Some(outlet)));
            let shown = window.show(&copies, controls);
            controls.stop();
            let summary = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            shown.and(summary)
        })
    }

    /// Whatever goes wrong, every output is closed properly. The first error is the one reported.
    fn work(mut self, controls: &Controls, window: Option<Outlet<ProcessedCopy>>) -> Result<Summary> {
        let (mut summary, started) = (Summary::default(), Instant::now());
        let mut outcome = self.process(controls, window.as_ref(), &mut summary);
        self.progress.finish_and_clear();
        (summary.dropped, summary.damaged, summary.elapsed) =
            (self.source.dropped(), self.source.damaged(), started.elapsed());
        drop(self.source);
        self.identifier.iter().for_each(Identifier::note_end);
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
            let error = outcome.as_ref().err().map(cures::describe);
            outcome = outcome.and(log.write(&Record::End(EndRecord { frames, dropped, damaged, error })));
        }
        outcome.map(|()| summary)
    }

    fn process(
        &mut self,
        controls: &Controls,
        window: Option<&Outlet<ProcessedCopy>>,
        summary: &mut Summary,
    ) -> Result<()> {
        let (mut found, mut record) = (Found::default(), Record::Frame(FrameRecord::default()));
        let mut last_seen = LastSeen::default();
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
                    let gap = Record::Gap(GapRecord { time: last_time, reason: reason.into() });
                    self.log.iter_mut().try_for_each(|log| log.write(&gap))?;
                    continue;
                }
                // Ctrl-C also reaches whatever feeds us, and its dying is no fault.
                Err(error) if !controls.is_stopping() => return Err(error),
                Err(_) => break,
                Ok(Event::End) => {
                    self.faces.note_end();
                    break;
                }
            };
            self.faces.find(frame, &mut found);
            self.identifier.iter_mut().for_each(|identifier| found.identify(identifier, frame));
            let crop =
                self.framer.as_mut().map(|framer| framer.aim(found.in_frame(frame), found.is_new_shot));
            if let Some(log) = &mut self.log {
                describe(
                    frame,
                    &found,
                    crop,
                    self.logs_unreported,
                    controls.take_window_latency(),
                    &mut record,
                );
                log.write(&record)?;
            }
            last_time = frame.time;
            summary.frames += 1;
            summary.frames_with_faces += u64::from(!found.faces.is_empty());
            summary.search_ms += f64::from(found.search_ms);
            controls.count_frame(frame, found.search_ms, dropped, damaged);

            last_seen.update(&found.faces, frame.time, &mut found.unreported);
            let processed = match self.framer.as_mut().zip(crop) {
                Some((framer, crop)) => framer.crop(frame, crop)?,
                None => Processed { particles: self.faces.particles(), ..found.in_frame(frame) },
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
                    found.faces.len(),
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
    found: &Found,
    crop: Option<Region>,
    with_unreported: bool,
    window_latency: Option<Duration>,
    record: &mut Record,
) {
    let Record::Frame(record) = record else { return };
    (record.frame, record.time) = (frame.number, logged_time(frame.time));
    (record.width, record.height) = (frame.width() as u32, frame.height() as u32);
    record.faces.clear();
    let faces = found.in_frame(frame).faces_and_persons();
    record.faces.extend(faces.map(|(face, person)| FaceRecord { person, ..face.into() }));
    record.crop = crop.map(Into::into);
    record.unreported = with_unreported.then(|| found.unreported.iter().map(Into::into).collect());
    (record.evaluations, record.search_ms) = (found.evaluations, found.search_ms);
    record.latency_ms = Some(milliseconds(frame.arrived.elapsed()));
    record.window_latency_ms = window_latency.map(milliseconds);
}
