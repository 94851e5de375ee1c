//! The lines of `run --events`. See docs/events.md.

use std::time::SystemTime;

use anyhow::Result;
use faceswarm_core::Event;
use faceswarm_files::output::Outputs;
use serde::{Deserialize, Serialize};

use super::event_type::EventType;
use super::note::Note;
use super::record::logged_time;
use super::target::{LineFile, Target, is_whole_json};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct EventLine {
    #[serde(rename = "type")]
    pub kind: EventType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub person: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crop: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// A later run wrote it for one that was killed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    pub time: f64,
    at: String,
}

impl EventLine {
    /// It happens now, in the frame at `time`.
    pub fn new(kind: EventType, time: f64) -> Self {
        let at = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        Self { kind, time: logged_time(time), at, ..Self::default() }
    }

    pub fn of(event: Event, time: f64) -> Self {
        let (kind, id, person, seconds) = match event {
            Event::Occupied => (EventType::Occupied, None, None, None),
            Event::Arrive { id, person } => (EventType::Arrive, Some(id), person, None),
            Event::Leave { id, person, seconds } => (EventType::Leave, Some(id), person, Some(seconds)),
            Event::Vacant => (EventType::Vacant, None, None, None),
        };
        Self { id, person, seconds, ..Self::new(kind, time) }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it holds only text and numbers")
    }
}

pub struct EventWriter(Target);

impl EventWriter {
    pub fn create(file: &LineFile, outputs: &Outputs, tell: fn(Note)) -> Result<Self> {
        let mut target = Target::new("event list", file, outputs, tell);
        target.open(file.name.now(), is_whole_json)?;
        Ok(Self(target))
    }

    /// Makes a closed pipe no error, for a command that has other outputs to finish.
    pub fn outlive_reader(&mut self) {
        self.0.outlives_reader = true;
    }

    /// Sends the events of one frame. Having none is a result too, and wipes an earlier file.
    pub fn write(&mut self, events: &[EventLine]) -> Result<()> {
        if let Some(path) = self.0.due() {
            self.0.open(path, is_whole_json)?;
        }
        self.0.send(String::from_iter(events.iter().map(|event| event.to_json() + "\n")).as_bytes())
    }
}
