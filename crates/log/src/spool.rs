//! Frame records kept on disk, so that memory barely grows with a video's length.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result};

use crate::record::FrameRecord;

/// The records of some numbered inputs, in a file with no name, which goes however the program ends.
pub struct Spool {
    file: File,
    /// Each record's input and frame, and where it starts and how long it is.
    index: Vec<((u32, u64), u64, u32)>,
    is_sorted: bool,
}

impl Spool {
    pub fn new() -> Result<Self> {
        let file = tempfile::tempfile().context("cannot make a temporary file; check TMPDIR")?;
        Ok(Self { file, index: Vec::new(), is_sorted: true })
    }

    pub fn push(&mut self, input: u32, record: &FrameRecord) -> Result<()> {
        let (key, bytes, start) =
            ((input, record.frame), serde_json::to_vec(record)?, self.file.seek(SeekFrom::End(0))?);
        self.file.write_all(&bytes).context("cannot write a temporary file; check the space in TMPDIR")?;
        self.is_sorted &= self.index.last().is_none_or(|last| last.0 <= key);
        self.index.push((key, start, bytes.len() as u32));
        Ok(())
    }

    /// Several records of one frame are given as one.
    pub fn get(&mut self, input: u32, frame: u64) -> Result<Option<FrameRecord>> {
        let (first, mut whole) =
            (self.sorted().partition_point(|entry| entry.0 < (input, frame)), None::<FrameRecord>);
        for &(_, start, length) in self.index[first..].iter().take_while(|entry| entry.0 == (input, frame)) {
            let mut bytes = vec![0; length as usize];
            self.file.seek(SeekFrom::Start(start))?;
            self.file.read_exact(&mut bytes).context("cannot read a temporary file")?;
            let mut record: FrameRecord = serde_json::from_slice(&bytes)?;
            if let Some(mut earlier) = whole.take() {
                // A row that somebody added may lack all but its face.
                if earlier.width != 0 {
                    std::mem::swap(&mut earlier, &mut record);
                }
                record.faces.append(&mut earlier.faces);
            }
            whole = Some(record);
        }
        Ok(whole)
    }

    /// The highest frame number of an input.
    pub fn last(&mut self, input: u32) -> Option<u64> {
        let index = self.sorted();
        let ((owner, frame), ..) = *index[..index.partition_point(|entry| entry.0.0 <= input)].last()?;
        (owner == input).then_some(frame)
    }

    fn sorted(&mut self) -> &[((u32, u64), u64, u32)] {
        if !std::mem::replace(&mut self.is_sorted, true) {
            self.index.sort_unstable();
        }
        &self.index
    }
}
