//! Files that appear whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, anyhow};

use super::draft::Draft;
use super::guard::Outputs;
use super::place;

impl Outputs {
    /// If this fails, `path` is as it was and nothing is left beside it.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.check(path)?;
        let written = if place::is_device(path) { fs::write(path, bytes) } else { replace(path, bytes) };
        written.map_err(|error| anyhow!("cannot write {}: {error}", path.display()))
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = Draft::beside(path)?;
    draft.file.write_all(bytes)?;
    draft.put_in_place()
}
