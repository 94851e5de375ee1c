//! `--replay`: the faces from a log, in place of a search. Each input is known by its digest, since the
//! covers of any other file would lie beside the faces.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use faceswarm_core::Face;
use faceswarm_log::{FaceRecord, FrameRecord, LogReader, Record};
use serde_json::{Map, Value};

use crate::error::Error;
use crate::find::Searched;
use crate::spool::Spool;

/// Seconds by which a frame's time may differ from the log's.
const TIME_TOLERANCE: f64 = 0.005;

pub struct Replay {
    name: String,
    spool: Spool,
    /// By digest, which copies of a file share.
    inputs: HashMap<String, Vec<Input>>,
    /// Of the search that made the log.
    pub settings: Map<String, Value>,
}

/// One file's records in the spool.
struct Input {
    file: Option<String>,
    position: u64,
    frames: usize,
}

/// One file's records, which are checked against its frames as they are taken.
pub(crate) struct Playback {
    cure: String,
    records: Box<dyn Iterator<Item = Result<FrameRecord>>>,
}

impl Replay {
    /// Reads the whole log, so that a bad line is found before any work is done.
    pub fn open(path: &Path, tell: fn(faceswarm_log::Note)) -> Result<Self> {
        let (log, name) = (LogReader::open(path, tell)?, path.display().to_string());
        ensure!(!log.omits_empty_frames(), Error::CsvLog { log: name });
        let (mut spool, mut inputs, mut settings) = (Spool::new()?, Vec::<(String, Input)>::new(), None);
        for record in log {
            match record? {
                Record::Run(run) => ensure!(
                    settings.replace(run.settings).is_none(),
                    "{name} holds more than one run, each with its own track numbers; replay them one by one"
                ),
                Record::Frame(frame) => {
                    match inputs.last_mut() {
                        Some((_, input)) if input.file == frame.file => input.frames += 1,
                        _ => {
                            let digest =
                                frame.digest.clone().ok_or_else(|| Error::NoDigest { log: name.clone() })?;
                            let (file, position) = (frame.file.clone(), spool.position()?);
                            inputs.push((digest, Input { file, position, frames: 1 }));
                        }
                    }
                    spool.push(&frame)?;
                }
                _ => {}
            }
        }
        let mut by_digest = HashMap::<_, Vec<_>>::new();
        inputs.into_iter().for_each(|(digest, input)| by_digest.entry(digest).or_default().push(input));
        Ok(Self { name, spool, inputs: by_digest, settings: settings.unwrap_or_default() })
    }

    pub(crate) fn play(&mut self, source: &Path, digest: &str) -> Result<Playback> {
        let (log, name) = (&self.name, source.to_string_lossy());
        let copies = self.inputs.get(digest).with_context(|| {
            format!("{log} is not the log of {name}, or that file has changed since; search it again")
        })?;
        // Each copy has track numbers of its own.
        let input = copies.iter().find(|copy| copy.file.as_deref() == Some(&name)).unwrap_or(&copies[0]);
        Ok(Playback {
            cure: format!("{log} is not the whole log of {name}; search it again"),
            records: Box::new(self.spool.read_from(input.position)?.take(input.frames)),
        })
    }
}

impl Playback {
    /// Gives the next frame what a search would have.
    pub fn fill_in(&mut self, Searched { frame, faces, is_new_shot, .. }: &mut Searched) -> Result<()> {
        let (cure, number) = (&self.cure, frame.number);
        let Some(record) = self.records.next().transpose()? else {
            bail!("{cure} (it ends before frame {number})")
        };
        ensure!(
            (record.width as usize, record.height as usize) == (frame.width(), frame.height())
                && record.frame == number
                && (record.time - frame.time).abs() <= TIME_TOLERANCE,
            "{cure} (frame {number} is missing, or has another size or time)"
        );
        let suspected = record.unreported.iter().flatten().map(|place| Face::new(place.pose(), 0.0));
        *faces = record.faces.iter().map(FaceRecord::face).chain(suspected).collect();
        *is_new_shot = record.cut || record.page.is_some() || number == 0;
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        ensure!(self.records.next().is_none(), "{} (it has more frames)", self.cure);
        Ok(())
    }
}
