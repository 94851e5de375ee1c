//! A log whose frames can be had in any order, for `--replay`.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use crate::note::Note;
use crate::reader::LogReader;
use crate::record::Record;
use crate::run_log::Labels;
use crate::spool::Spool;

pub struct Replay {
    pub name: String,
    /// Of the search that made the log.
    pub settings: Map<String, Value>,
    pub frames: Spool,
    /// The name and the digest of each input of `frames`. A log without digests is all one input, with no entry.
    pub inputs: Vec<(Option<String>, String)>,
    pub omits_empty_frames: bool,
    pub last_id: u64,
    pub labels: Labels,
}

impl Replay {
    /// Reads the whole log, so that its lines may be in any order and a bad one is found before any work is done.
    pub fn open(path: &Path, tell: fn(Note)) -> Result<Self> {
        let (log, name) = (LogReader::open(path, tell)?, path.display().to_string());
        let (omits_empty_frames, mut frames, mut inputs) =
            (log.omits_empty_frames(), Spool::new()?, Vec::new());
        let (mut settings, mut last_id, mut labels) = (None, 0, Labels::default());
        for record in log {
            match record? {
                Record::Run(run) => ensure!(
                    settings.replace(run.settings).is_none(),
                    "{name} holds more than one run; replay them one by one"
                ),
                Record::Frame(frame) => {
                    ensure!(frame.unlogged == 0, "{name} was thinned, and lacks frames that a replay needs");
                    if let Some(digest) = &frame.digest
                        && inputs.last().is_none_or(|(file, _)| *file != frame.file)
                    {
                        inputs.push((frame.file.clone(), digest.clone()));
                    }
                    last_id = frame.faces.iter().filter_map(|face| face.id).fold(last_id, u64::max);
                    labels.persons |= frame.faces.iter().any(|face| face.person.is_some());
                    labels.names |= frame.faces.iter().any(|face| face.name.is_some());
                    frames.push(inputs.len().saturating_sub(1) as u32, &frame)?;
                }
                _ => {}
            }
        }
        Ok(Self {
            name,
            settings: settings.unwrap_or_default(),
            frames,
            inputs,
            omits_empty_frames,
            last_id,
            labels,
        })
    }
}
