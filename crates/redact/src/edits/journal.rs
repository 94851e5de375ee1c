//! Reading the entries of an edits file, and adding to them.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, bail, ensure};
use faceswarm_files::json;
use faceswarm_files::output::Stream;
use faceswarm_files::text::Text;
use serde::{Deserialize, Serialize};

use super::state::{Edits, Entry};
use crate::digest;

/// A correction of an unknown kind is an error, since passing over it might uncover someone.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Line {
    Edit(Entry),
    #[serde(other)]
    OfTheLog,
}

impl Edits {
    /// A last line that was cut short is left out: the editor had not yet shown it as done.
    pub fn read(path: &Path) -> Result<Self> {
        let (mut text, mut edits) = (Text::open(path)?, Self::default());
        while let Some(line) = text.next_line()? {
            let has_verb = line.contains("\"do\":");
            match json::parse_line(line) {
                Ok(Line::Edit(entry)) => edits.take(entry),
                Ok(Line::OfTheLog) => {
                    ensure!(!has_verb, "{}: the type of a correction is `edit`", text.place())
                }
                Err(error) if error.is_eof() && text.line_is_cut() => {}
                Err(error) => {
                    bail!("{}: not a line of an edits file ({})", text.place(), json::cause(&error))
                }
            }
        }
        Ok(edits)
    }

    /// Whether the editor wrote this very file.
    pub fn has_written(&self, copy: &Path) -> bool {
        !self.written.is_empty()
            && copy.is_file()
            && digest::of_file(copy, &AtomicBool::default())
                .is_ok_and(|digest| self.written.contains(&digest))
    }
}

/// An edits file, which no other program can add to meanwhile.
pub struct Journal {
    pub edits: Edits,
    pub name: String,
    pub(crate) options: String,
    file: Stream,
}

impl Journal {
    /// `options` name whatever else bears on the copies. An export with others is out of date.
    pub fn open(path: &Path, options: String) -> Result<Self> {
        // First, so that nothing is cut from a file of another kind.
        Edits::read(path)?;
        let file = Stream::resume(path, |line| serde_json::from_slice::<serde_json::Value>(line).is_ok())?;
        let mut edits = Edits::read(path)?;
        edits.is_exported &= edits.exported_with == options;
        Ok(Self { edits, name: path.display().to_string(), options, file })
    }

    /// It is on the disk before it takes effect.
    pub fn add(&mut self, entry: Entry) -> Result<()> {
        let line = serde_json::to_string(&Line::Edit(entry.clone()))? + "\n";
        let saved = self.file.append_durably(line.as_bytes());
        saved.with_context(|| format!("cannot save the change in {}", self.name))?;
        self.edits.take(entry);
        Ok(())
    }
}
