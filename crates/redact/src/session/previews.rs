//! Every frame as a JPEG, so that any browser can show any one at once, whatever the codec.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use faceswarm_pictures::picture::jpeg::Jpeg;
use faceswarm_pictures::pixels::Picture;
use faceswarm_sources::Frame;

use crate::thumbnail;

/// They show the faces, so their file has no name, and goes however the program ends.
pub(super) struct Previews {
    file: Mutex<File>,
    /// Where each starts, and then where the last ends.
    offsets: Vec<u64>,
}

impl Previews {
    pub fn new() -> Result<Self> {
        let file = tempfile::tempfile().context("cannot make a temporary file; check TMPDIR")?;
        Ok(Self { file: file.into(), offsets: vec![0] })
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn push(&mut self, frame: &Frame) -> Result<()> {
        let (bytes, start) = (thumbnail::jpeg(&frame.to_rgb()), self.offsets[self.len()]);
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        let written = file.seek(SeekFrom::Start(start)).and_then(|_| file.write_all(&bytes));
        written.context("cannot write the previews; set TMPDIR to a folder with more space")?;
        self.offsets.push(start + bytes.len() as u64);
        Ok(())
    }

    pub fn jpeg(&self, number: usize) -> Result<Vec<u8>> {
        let (start, mut file) =
            (self.offsets[number], self.file.lock().unwrap_or_else(PoisonError::into_inner));
        let mut bytes = vec![0; (self.offsets[number + 1] - start) as usize];
        file.seek(SeekFrom::Start(start))
            .and_then(|_| file.read_exact(&mut bytes))
            .context("cannot read the previews")?;
        Ok(bytes)
    }

    pub fn picture(&self, number: usize) -> Result<Picture> {
        Jpeg::new(&mut self.jpeg(number)?)?.decode_upright()
    }
}
