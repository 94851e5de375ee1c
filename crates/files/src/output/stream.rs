//! A file that grows as a run goes on.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::guard::Outputs;
use super::{lock, place};
use crate::text::{MAX_LINE_BYTES, Text};

/// Locked while it is open. Each piece goes to the system at once, so nothing waits in a buffer to be lost.
#[derive(Debug)]
pub struct Stream {
    file: File,
    holds_earlier: bool,
    written: u64,
}

impl Outputs {
    /// What `path` holds stays there until the first [`Stream::append`].
    pub fn stream(&self, path: &Path) -> Result<Stream> {
        self.check(path)?;
        if place::is_device(path) {
            let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
            return Ok(Stream { file, holds_earlier: false, written: 0 });
        }
        let file =
            lock::open(&place::resolved(path), File::options().create(true).create_new(!self.overwrite))?;
        Ok(Stream { holds_earlier: file.metadata()?.len() > 0, file, written: 0 })
    }

    /// [`Stream::resume`], or a new file if there is none.
    pub fn resume(&self, path: &Path, is_whole: impl Fn(&[u8]) -> bool) -> Result<Stream> {
        self.check_is_no_input(path)?;
        if path.is_file() { Stream::resume(path, is_whole) } else { self.stream(path) }
    }
}

/// What [`Stream::resume`] would keep of a file, which stays as it is. `None` if that is nothing.
pub fn whole_lines(path: &Path, is_whole: impl Fn(&[u8]) -> bool) -> Result<Option<Text>> {
    let read = || -> io::Result<_> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        let last = unended_line(&file, length)?;
        let kept = length - if last.is_empty() || is_whole(&last) { 0 } else { last.len() as u64 };
        file.rewind()?;
        Ok((kept > 0).then(|| Text::new(file.take(kept), &path.display().to_string())))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

impl Stream {
    /// Goes on at the end of a file of lines. A last line with no ending is dropped, unless it `is_whole`.
    pub fn resume(path: &Path, is_whole: impl Fn(&[u8]) -> bool) -> Result<Self> {
        let mut file = lock::open(&place::resolved(path), File::options().read(true))?;
        let (length, mut start) = (file.metadata()?.len(), Vec::new());
        let cannot_write = || format!("cannot add to {}", path.display());
        (&file).take(2).read_to_end(&mut start).with_context(cannot_write)?;
        ensure!(!start.contains(&0xff), "{}: it is not UTF-8; save it as UTF-8", cannot_write());
        let last = unended_line(&file, length).with_context(cannot_write)?;
        let is_torn = !last.is_empty() && !is_whole(&last);
        let written = length - if is_torn { last.len() as u64 } else { 0 };
        file.set_len(written).and_then(|()| file.seek(SeekFrom::End(0))).with_context(cannot_write)?;
        let mut stream = Self { file, holds_earlier: false, written };
        if !last.is_empty() && !is_torn {
            stream.append(b"\n").with_context(cannot_write)?;
        }
        Ok(stream)
    }

    /// Whether the next append will wipe an earlier file.
    pub fn holds_earlier(&self) -> bool {
        self.holds_earlier
    }

    /// Whether the next append will be its start.
    pub fn is_new(&self) -> bool {
        self.written == 0
    }

    /// Adds all of `piece`, or none of it.
    pub fn append(&mut self, piece: &[u8]) -> io::Result<()> {
        self.append_then(piece, |_| Ok(()))
    }

    /// The same, and waits until it would outlast a power cut.
    pub fn append_durably(&mut self, piece: &[u8]) -> io::Result<()> {
        self.append_then(piece, File::sync_data)
    }

    fn append_then(&mut self, piece: &[u8], finish: fn(&File) -> io::Result<()>) -> io::Result<()> {
        if self.holds_earlier {
            self.file.set_len(0)?;
            self.holds_earlier = false;
        }
        if let Err(error) = self.file.write_all(piece).and_then(|()| finish(&self.file)) {
            // On a full disk, take back the part that fitted. A device cannot, and need not.
            let _ = self.file.set_len(self.written);
            let _ = self.file.seek(SeekFrom::Start(self.written));
            return Err(error);
        }
        self.written += piece.len() as u64;
        Ok(())
    }
}

/// What follows the last line ending.
fn unended_line(mut file: &File, length: u64) -> io::Result<Vec<u8>> {
    for most in [1, MAX_LINE_BYTES] {
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(length.saturating_sub(most)))?;
        file.read_to_end(&mut tail)?;
        match memchr::memrchr2(b'\n', b'\r', &tail) {
            Some(end) => return Ok(tail.split_off(end + 1)),
            None if length <= most => return Ok(tail),
            None => {}
        }
    }
    Err(io::Error::other("its last line is too long"))
}
