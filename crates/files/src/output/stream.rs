//! A file that grows as a run goes on.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::guard::Outputs;
use super::{lock, place};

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
}

impl Stream {
    /// Whether the next append will wipe an earlier file.
    pub fn holds_earlier(&self) -> bool {
        self.holds_earlier
    }

    /// Adds all of `piece`, or none of it.
    pub fn append(&mut self, piece: &[u8]) -> io::Result<()> {
        if self.holds_earlier {
            self.file.set_len(0)?;
            self.holds_earlier = false;
        }
        if let Err(error) = self.file.write_all(piece) {
            // On a full disk, take back the part that fitted. A device cannot, and need not.
            let _ = self.file.set_len(self.written);
            let _ = io::Seek::seek(&mut self.file, io::SeekFrom::Start(self.written));
            return Err(error);
        }
        self.written += piece.len() as u64;
        Ok(())
    }
}
