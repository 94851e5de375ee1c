//! `--replay`: each input is known by its digest, since the covers of any other file would lie beside the faces.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use faceswarm_log::Replay;
use faceswarm_pipeline::Finder;
use faceswarm_sinks::Findings;
use faceswarm_sources::Frame;

use crate::error::Error;

/// Seconds by which a frame's time may differ from the log's.
const TIME_TOLERANCE: f64 = 0.005;

/// Fails unless the log says which files and frames it is of.
pub fn open_replay(path: &Path, tell: fn(faceswarm_log::Note)) -> Result<Replay> {
    let mut replay = Replay::open(path, tell)?;
    ensure!(!replay.omits_empty_frames, Error::CsvLog { log: replay.name });
    ensure!(
        !replay.inputs.is_empty() || replay.frames.last(0).is_none(),
        Error::NoDigest { log: replay.name }
    );
    Ok(replay)
}

/// One file's records, which are checked against its frames as they are taken.
pub(crate) struct Playback<'a> {
    replay: &'a mut Replay,
    pub input: u32,
    cure: String,
    last_played: Option<u64>,
}

impl<'a> Playback<'a> {
    pub fn new(replay: &'a mut Replay, source: &Path, digest: &str) -> Result<Self> {
        let (log, name) = (&replay.name, source.to_string_lossy());
        let copies = (0..).zip(&replay.inputs).filter(|(_, (_, own))| own == digest);
        // Each copy has track numbers of its own, however its path is spelt now.
        let shared_ending = |file: &Option<String>| {
            let pairs =
                Path::new(file.as_deref().unwrap_or("")).components().rev().zip(source.components().rev());
            pairs.take_while(|(logged, given)| logged == given).count()
        };
        let (input, _) =
            copies.min_by_key(|(_, (file, _))| Reverse(shared_ending(file))).with_context(|| {
                format!("{log} is not the log of {name}, or that file has changed since; search it again")
            })?;
        Ok(Self {
            cure: format!("{log} is not the whole log of {name}; search it again"),
            replay,
            input,
            last_played: None,
        })
    }
}

impl Finder for Playback<'_> {
    fn find(&mut self, frame: &Frame, found: &mut Findings) -> Result<()> {
        let (cure, number) = (&self.cure, *self.last_played.insert(frame.number));
        let record = self.replay.frames.get(self.input, number)?.filter(|record| {
            (record.width as usize, record.height as usize) == (frame.width(), frame.height())
                && (record.time - frame.time).abs() <= TIME_TOLERANCE
        });
        let record = record
            .with_context(|| format!("{cure} (frame {number} is missing, or has another size or time)"))?;
        faceswarm_pipeline::load(&record, frame, found);
        (found.evaluations, found.search_ms) = (0, 0.0);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        ensure!(
            self.replay.frames.last(self.input) <= self.last_played,
            "{} (it has more frames)",
            self.cure
        );
        Ok(())
    }
}
