//! `--replay`: the faces from a log, in place of a search. A log that may be of another file is refused,
//! since its covers would lie beside the faces.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use faceswarm_core::Face;
use faceswarm_log::{FaceRecord, LogReader, Record};
use faceswarm_media::say;
use faceswarm_media::source::Frame;

use crate::spool::Spool;

/// Seconds by which a frame's time may differ from the log's.
const TIME_TOLERANCE: f64 = 0.005;

pub struct Replay {
    name: String,
    spool: Spool,
    /// For each `file`: where its records start, and how many there are.
    files: HashMap<Option<String>, (u64, usize)>,
    /// The length of the one input that the log was made from.
    bytes: Option<u64>,
}

/// One file's records, which are checked against its frames as they are taken.
pub(crate) struct Playback {
    cure: String,
    records: Box<dyn Iterator<Item = Result<faceswarm_log::FrameRecord>>>,
}

impl Replay {
    /// Reads the whole log, so that a bad line is found before any work is done.
    pub fn open(path: &Path) -> Result<Self> {
        let (log, name) = (LogReader::open(path)?, path.display().to_string());
        ensure!(
            !log.omits_empty_frames(),
            "{name} is CSV, which does not say which frames were searched; give --replay a .jsonl log"
        );
        let mut replay = Self { name, spool: Spool::new()?, files: HashMap::new(), bytes: None };
        let (mut current, mut is_of_redact) = (None, false);
        for record in log {
            match record? {
                Record::Run(run) => {
                    is_of_redact = run.settings.get("command").is_some_and(|command| command == "redact");
                    replay.bytes = run.settings.get("bytes").and_then(|bytes| bytes.as_u64());
                }
                Record::Frame(frame) => {
                    if current.replace(frame.file.clone()).as_ref() != Some(&frame.file) {
                        let earlier = replay.files.insert(frame.file.clone(), (replay.spool.position()?, 0));
                        ensure!(
                            earlier.is_none(),
                            "{} has the frames of one file in two places",
                            replay.name
                        );
                    }
                    replay.files.entry(frame.file.clone()).and_modify(|(_, count)| *count += 1);
                    replay.spool.push(&frame)?;
                }
                _ => {}
            }
        }
        if !is_of_redact {
            say!(
                "{} is not from `redact`, so it may lack small and faint faces, which will show",
                replay.name
            );
        }
        Ok(replay)
    }

    /// `is_only_input` lets a log that names no file stand for it.
    pub(crate) fn play(&mut self, source: &Path, is_only_input: bool) -> Result<Playback> {
        let cure = format!("{} is not the whole log of {}; search it again", self.name, source.display());
        let named = self.files.get(&Some(source.to_string_lossy().into_owned()));
        let only = self.files.values().next().filter(|_| is_only_input && self.files.len() == 1);
        let &(position, count) = named.or(only).with_context(|| cure.clone())?;
        if let (Some(logged), Ok(found)) = (self.bytes, source.metadata()) {
            ensure!(logged == found.len(), "{cure} (the log is of a file of {logged} bytes)");
        }
        Ok(Playback { cure, records: Box::new(self.spool.read_from(position)?.take(count)) })
    }
}

impl Playback {
    pub fn faces_of(&mut self, frame: &Frame) -> Result<Vec<Face>> {
        let (cure, number) = (&self.cure, frame.number);
        let Some(record) = self.records.next().transpose()? else {
            bail!("{cure} (it ends before frame {number})")
        };
        ensure!(
            (record.width as usize, record.height as usize) == (frame.width(), frame.height())
                && (record.file.is_some() || record.frame == number)
                && (record.time - frame.time).abs() <= TIME_TOLERANCE,
            "{cure} (frame {number} is missing, or has another size or time)"
        );
        let suspected = record.unreported.iter().flatten().map(|place| Face::new(place.pose(), 0.0));
        Ok(record.faces.iter().map(FaceRecord::face).chain(suspected).collect())
    }

    pub fn finish(mut self) -> Result<()> {
        ensure!(self.records.next().is_none(), "{} (it has more frames)", self.cure);
        Ok(())
    }
}
