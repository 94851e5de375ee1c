//! `run --events`: who comes and goes. See docs/events.md.

use anyhow::Result;
use faceswarm_core::Visits;
use faceswarm_log::EventWriter;
use faceswarm_sinks::{Processed, Sink};

pub struct EventSink {
    visits: Visits,
    writer: EventWriter,
    last_time: Option<f64>,
}

impl EventSink {
    pub fn new(visits: Visits, writer: EventWriter) -> Self {
        Self { visits, writer, last_time: None }
    }
}

impl Sink for EventSink {
    fn accept(&mut self, Processed { frame, found, .. }: Processed<'_>) -> Result<()> {
        if frame.follows_gap {
            self.visits.note_gap();
        }
        self.last_time = Some(frame.time);
        self.writer.write(frame.time, &self.visits.update(found.faces(), frame.time))
    }

    fn finish(&mut self) -> Result<()> {
        self.last_time.map_or(Ok(()), |time| self.writer.write(time, &self.visits.finish()))
    }
}
