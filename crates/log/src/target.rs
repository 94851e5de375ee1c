//! Where lines go: a file that grows, one for each day, or standard output.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use faceswarm_files::output::{DatedName, Outputs, Stream};

use super::event_type::EventType;
use super::note::Note;

/// What the user asked for. The name `-` is standard output.
#[derive(Debug, Clone)]
pub struct LineFile {
    pub name: DatedName,
    /// What is there is gone on with.
    pub appends: bool,
}

impl LineFile {
    pub fn plain(path: &Path) -> Self {
        Self { name: DatedName::Fixed(path.into()), appends: false }
    }

    /// [`Outputs::reserve`] for the file that is written first.
    pub fn reserve(&self, outputs: &mut Outputs) -> Result<()> {
        let path = self.name.now();
        self.name.make_folder_of(&path)?;
        match self.appends {
            _ if path == Path::new("-") => Ok(()),
            true => outputs.reserve_resumed(&path),
            false => outputs.reserve(&path),
        }
    }
}

/// Whether a last line with no ending is anything but the start of a JSON line of ours, which a power cut may pad.
pub(super) fn is_whole_json(line: &[u8]) -> bool {
    let begins = |kind| {
        line.iter()
            .zip(format!(r#"{{"type":"{kind}""#).bytes())
            .all(|(&byte, ours)| byte == ours || byte == 0)
    };
    let is_ours = ["run", "frame", "gap", "end"].into_iter().chain(EventType::NAMES).any(begins);
    !is_ours || serde_json::from_slice::<serde::de::IgnoredAny>(line).is_ok()
}

pub(super) struct Target {
    /// What the lines make up, for messages.
    content: &'static str,
    pub name: String,
    file: LineFile,
    path: PathBuf,
    outputs: Outputs,
    place: Place,
    /// A closed pipe is then no error.
    pub outlives_reader: bool,
    pub tell: fn(Note),
}

enum Place {
    File(Stream),
    Stdout,
    /// The reader has gone, or nothing is open yet.
    Nowhere,
}

impl Target {
    /// It needs [`Self::open`] next.
    pub fn new(content: &'static str, file: &LineFile, outputs: &Outputs, tell: fn(Note)) -> Self {
        let (name, path, place) = (String::new(), PathBuf::new(), Place::Nowhere);
        Self {
            content,
            name,
            file: file.clone(),
            path,
            outputs: outputs.clone(),
            place,
            outlives_reader: false,
            tell,
        }
    }

    /// The next file, once the date has made it due.
    pub fn due(&self) -> Option<PathBuf> {
        self.file.name.after(&self.path)
    }

    pub fn appends(&self) -> bool {
        self.file.appends
    }

    /// A last line with no ending is removed from a file that is gone on with, unless it `is_whole`.
    pub fn open(&mut self, path: PathBuf, is_whole: impl Fn(&[u8]) -> bool) -> Result<()> {
        self.file.name.make_folder_of(&path)?;
        let name = path.display().to_string();
        let is_kept = |line: &[u8]| {
            let is_whole = is_whole(line);
            if !is_whole {
                (self.tell)(Note::CutLineRemoved { file: name.clone() });
            }
            is_whole
        };
        (self.place, self.name) = match self.file.appends {
            _ if name == "-" => (Place::Stdout, "standard output".into()),
            true => (Place::File(self.outputs.resume(&path, is_kept)?), name),
            false => (Place::File(self.outputs.stream(&path)?), name),
        };
        self.path = path;
        Ok(())
    }

    /// Whether the next send will wipe an earlier file.
    pub fn holds_earlier(&self) -> bool {
        matches!(&self.place, Place::File(file) if file.holds_earlier())
    }

    /// Whether the next send will be its start.
    pub fn is_new(&self) -> bool {
        !matches!(&self.place, Place::File(file) if !file.is_new())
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
