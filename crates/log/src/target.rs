//! Where lines go: a file that grows, or standard output.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use faceswarm_files::output::{Outputs, Stream};

use super::note::Note;

pub(super) struct Target {
    /// What the lines make up, for messages.
    content: &'static str,
    pub name: String,
    place: Place,
    /// A closed pipe is then no error.
    pub outlives_reader: bool,
    pub tell: fn(Note),
}

enum Place {
    File(Stream),
    Stdout,
    /// The reader has gone.
    Nowhere,
}

impl Target {
    /// `-` is standard output.
    pub fn open(content: &'static str, path: &Path, outputs: &Outputs, tell: fn(Note)) -> Result<Self> {
        let (place, name) = match path.to_str() {
            Some("-") => (Place::Stdout, "standard output".into()),
            _ => (Place::File(outputs.stream(path)?), path.display().to_string()),
        };
        Ok(Self { content, name, place, outlives_reader: false, tell })
    }

    /// Whether the next send will wipe an earlier file.
    pub fn holds_earlier(&self) -> bool {
        matches!(&self.place, Place::File(file) if file.holds_earlier())
    }

    /// Sends whole lines at once.
    pub fn send(&mut self, lines: &[u8]) -> Result<()> {
        let sent = match &mut self.place {
            Place::File(file) => file.append(lines),
            Place::Stdout => io::stdout().write_all(lines),
            Place::Nowhere => Ok(()),
        };
        match sent {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe && self.outlives_reader => {
                (self.tell)(Note::ReaderGone { content: self.content });
                self.place = Place::Nowhere;
                Ok(())
            }
            sent => sent.with_context(|| format!("cannot write the {} to {}", self.content, self.name)),
        }
    }
}
