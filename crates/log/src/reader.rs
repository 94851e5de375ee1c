//! Reading a log of any length in constant memory.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use faceswarm_files::json;
use faceswarm_files::table::Table;
use faceswarm_files::text::Text;

use super::csv;
use super::error::Error;
use super::note::Note;
use super::record::{Record, check_format};

/// The records of a log, in order. A last line that was cut short is left out, and so are lines of
/// unknown types. A CSV log gives only the frames with faces, and its runs if it has their column. It ends after an error.
pub struct LogReader {
    state: State,
    /// Told of each line with faces that is left out.
    tell: fn(Note),
    skips_empty_frames: bool,
}

enum State {
    Json { text: Text, first: Option<Box<Record>> },
    Csv(Box<csv::Frames>),
    Done,
}

impl LogReader {
    /// The content tells JSON Lines from CSV. `-` is standard input.
    pub fn open(path: &Path, tell: fn(Note)) -> Result<Self> {
        Ok(Self { tell, ..Self::new(Text::open(path)?)? })
    }

    /// Unlike [`Self::open`], it does not tell what it leaves out.
    pub fn new(mut text: Text) -> Result<Self> {
        let Some(line) = text.next_line()? else {
            bail!(Error::Empty { log: text.name().into() });
        };
        if !line.trim_start().starts_with(['{', '[']) {
            let frames = csv::Frames::new(Table::from_header(text)?)?;
            return Ok(Self { state: State::Csv(Box::new(frames)), tell: drop, skips_empty_frames: false });
        }
        let parsed = json::parse_line(line);
        let first = Some(Box::new(checked(parsed, &text)?));
        Ok(Self { state: State::Json { text, first }, tell: drop, skips_empty_frames: false })
    }

    /// Passes over most frames that have no face without parsing them, which is many times quicker.
    pub(super) fn without_empty_frames(self) -> Self {
        Self { skips_empty_frames: true, ..self }
    }

    /// Whether frames without faces are missing from it. Ask before reading.
    pub fn omits_empty_frames(&self) -> bool {
        matches!(self.state, State::Csv(_))
    }

    fn read(&mut self) -> Result<Option<Record>> {
        match &mut self.state {
            State::Json { text, first } => first.take().map_or_else(
                || next_json(text, self.skips_empty_frames, self.tell),
                |first| Ok(Some(*first)),
            ),
            State::Csv(frames) => frames.next(self.tell),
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

fn next_json(text: &mut Text, skips_empty_frames: bool, tell: fn(Note)) -> Result<Option<Record>> {
    let line = match text.next_bytes()?.map(std::str::from_utf8) {
        None => return Ok(None),
        Some(Ok(line)) => line,
        Some(Err(error)) => {
            // A kill may fall in the middle of a name's letter.
            let is_cut = error.error_len().is_none() && text.line_is_cut();
            ensure!(is_cut, "{}: the text is not UTF-8; save the file as UTF-8", text.place());
            tell(Note::CutLine { place: text.place() });
            return Ok(None);
        }
    };
    if skips_empty_frames && line.contains(r#""faces":[]"#) {
        return Ok(Some(Record::Unknown));
    }
    match json::parse_line(line) {
        Ok(Record::Unknown) if line.contains("\"faces\"") => {
            tell(Note::NotAFrame { place: text.place() });
            Ok(Some(Record::Unknown))
        }
        Err(error) if error.is_eof() && text.line_is_cut() => {
            tell(Note::CutLine { place: text.place() });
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
