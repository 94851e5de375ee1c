//! `run --events`: who comes and goes. See docs/events.md.

use anyhow::Result;
use faceswarm_log::EventWriter;
use faceswarm_sinks::{Processed, Sink};

use crate::presence::Presence;

pub(crate) struct EventSink {
    presence: Presence,
    writer: EventWriter,
    last_time: Option<f64>,
}

impl EventSink {
    pub fn new(presence: Presence, writer: EventWriter) -> Self {
        Self { presence, writer, last_time: None }
    }
}

impl Sink for EventSink {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()> {
        let frame = processed.frame;
        let last_time = self.last_time.replace(frame.time).unwrap_or(frame.time);
        if frame.follows_gap {
            self.presence.note_gap();
        }
        let events =
            self.presence.update(frame.seconds_watched_since(last_time), processed.faces_and_persons());
        self.writer.write(frame.time, &events)
    }

    fn finish(&mut self) -> Result<()> {
        self.last_time.map_or(Ok(()), |time| self.writer.write(time, &self.presence.finish()))
    }
}
