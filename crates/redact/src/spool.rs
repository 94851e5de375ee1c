//! The faces of every frame, kept on disk between the passes, so that memory does not grow with the video.

use std::fs::File;
use std::io::{BufReader, BufWriter, Seek, SeekFrom, Write};

use anyhow::{Context, Result};
use faceswarm_log::FrameRecord;

const CANNOT_WRITE: &str = "cannot write a temporary file; check the space in TMPDIR";

/// A file with no name, which goes however the program ends.
pub(crate) struct Spool(BufWriter<File>);

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self(BufWriter::new(tempfile::tempfile().context(CANNOT_WRITE)?)))
    }

    pub fn push(&mut self, record: &FrameRecord) -> Result<()> {
        serde_json::to_writer(&mut self.0, record).context(CANNOT_WRITE)
    }

    /// Where the next record will start.
    pub fn position(&mut self) -> Result<u64> {
        self.0.stream_position().context(CANNOT_WRITE)
    }

    /// The records from a position on. Push nothing afterwards, and read through one of these at a time.
    pub fn read_from(&mut self, position: u64) -> Result<impl Iterator<Item = Result<FrameRecord>> + use<>> {
        self.0.flush().context(CANNOT_WRITE)?;
        let mut file = self.0.get_ref().try_clone()?;
        file.seek(SeekFrom::Start(position))?;
        let records = serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter();
        Ok(records.map(|record| record.context("cannot read a temporary file")))
    }
}
