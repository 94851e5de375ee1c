//! The lines of `run --events`. See docs/events.md.

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use faceswarm_core::Event;
use faceswarm_files::output::Outputs;
use serde::Serialize;

use super::note::Note;
use super::record::logged_time;
use super::target::Target;

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    event: &'a Event,
    time: f64,
    at: String,
}

pub struct EventWriter(Target);

impl EventWriter {
    /// `-` is standard output.
    pub fn create(path: &Path, outputs: &Outputs, tell: fn(Note)) -> Result<Self> {
        Target::open("event list", path, outputs, tell).map(Self)
    }

    /// Makes a closed pipe no error, for a command that has other outputs to finish.
    pub fn outlive_reader(&mut self) {
        self.0.outlives_reader = true;
    }

    /// Sends the events of the frame at `time`. Having none is a result too, and wipes an earlier file.
    pub fn write(&mut self, time: f64, events: &[Event]) -> Result<()> {
        let mut lines = Vec::new();
        for event in events {
            let at = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
            serde_json::to_writer(&mut lines, &Line { event, time: logged_time(time), at })?;
            lines.push(b'\n');
        }
        self.0.send(&lines)
    }
}
