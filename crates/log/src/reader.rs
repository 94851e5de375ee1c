//! Reading a log of any length in constant memory.

use std::path::Path;

use anyhow::{Result, bail};
use faceswarm_files::table::Table;
use faceswarm_files::text::Text;
use faceswarm_files::{json, say};

use super::csv;
use super::record::{Record, check_format};

/// The records of a log, in order. A last line that was cut short is left out, and so are lines of
/// unknown types. A CSV log gives only frames, and only those with faces. It ends after an error.
pub struct LogReader {
    state: State,
    /// Told of each line with faces that is left out.
    warn: fn(String),
}

enum State {
    Json { text: Text, first: Option<Box<Record>> },
    Csv(Box<csv::Frames>),
    Done,
}

impl LogReader {
    /// The content tells JSON Lines from CSV. `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self { warn: |warning| say!("{warning}"), ..Self::new(Text::open(path)?)? })
    }

    /// Unlike [`Self::open`], it does not tell the user what it leaves out.
    pub fn new(mut text: Text) -> Result<Self> {
        let Some(line) = text.next_line()? else {
            bail!("{}: the log is empty; `faceswarm run --log FILE` writes one", text.name());
        };
        if !line.trim_start().starts_with(['{', '[']) {
            let frames = csv::Frames::new(Table::from_header(text)?)?;
            return Ok(Self { state: State::Csv(Box::new(frames)), warn: drop });
        }
        let parsed = json::parse_line(line);
        let first = Some(Box::new(checked(parsed, &text)?));
        Ok(Self { state: State::Json { text, first }, warn: drop })
    }

    /// Whether frames without faces are missing from it. Ask before reading.
    pub fn omits_empty_frames(&self) -> bool {
        matches!(self.state, State::Csv(_))
    }

    fn read(&mut self) -> Result<Option<Record>> {
        match &mut self.state {
            State::Json { text, first } => {
                first.take().map_or_else(|| next_json(text, self.warn), |first| Ok(Some(*first)))
            }
            State::Csv(frames) => Ok(frames.next(self.warn)?.map(Record::Frame)),
            State::Done => Ok(None),
        }
    }
}

impl Iterator for LogReader {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Result<Record>> {
        loop {
            match self.read() {
                Ok(Some(Record::Unknown)) => {}
                Ok(Some(record)) => return Some(Ok(record)),
                last => {
                    self.state = State::Done;
                    return last.transpose();
                }
            }
        }
    }
}

fn next_json(text: &mut Text, warn: fn(String)) -> Result<Option<Record>> {
    let Some(line) = text.next_line()? else { return Ok(None) };
    match json::parse_line(line) {
        Ok(Record::Unknown) if line.contains("\"faces\"") => {
            warn(format!(
                "{}: the line has faces, but is left out since its `type` is not \"frame\"",
                text.place()
            ));
            Ok(Some(Record::Unknown))
        }
        Err(error) if error.is_eof() && text.line_is_cut() => {
            warn(format!("{}: the last line is cut short, and is left out", text.place()));
            Ok(None)
        }
        parsed => checked(parsed, text).map(Some),
    }
}

fn checked(parsed: serde_json::Result<Record>, text: &Text) -> Result<Record> {
    match parsed {
        Ok(record) => {
            if let Record::Run(run) = &record {
                check_format(run.format, || text.place())?;
            }
            Ok(record)
        }
        Err(error) => {
            let cause = json::cause(&error);
            bail!(
                "{}: not a line of a faceswarm log, which has one JSON object a line ({cause})",
                text.place()
            )
        }
    }
}
