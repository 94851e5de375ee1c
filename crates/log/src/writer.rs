//! Writing a log so that it is whole whenever the program stops.

use std::path::Path;

use anyhow::Result;
use faceswarm_files::output::Outputs;
use faceswarm_files::walk;

use super::csv::{self, Extras};
use super::note::Note;
use super::record::Record;
use super::target::Target;

/// Each record goes out at once and whole. An earlier log is kept until there is a result to put in its place.
pub struct LogWriter {
    target: Target,
    /// `None` for JSON Lines.
    csv: Option<Extras>,
    unsent: Vec<u8>,
}

impl LogWriter {
    /// `-` is standard output, and a name ending in `.csv` gives CSV. `with_file` adds that column.
    pub fn create(path: &Path, outputs: &Outputs, with_file: bool, tell: fn(Note)) -> Result<Self> {
        Self::with_extras(path, outputs, Extras { file: with_file, person: false }, tell)
    }

    /// For a video whose faces have persons, which in CSV take a column.
    pub fn with_persons(path: &Path, outputs: &Outputs, tell: fn(Note)) -> Result<Self> {
        Self::with_extras(path, outputs, Extras { file: false, person: true }, tell)
    }

    fn with_extras(path: &Path, outputs: &Outputs, extras: Extras, tell: fn(Note)) -> Result<Self> {
        let target = Target::open("log", path, outputs, tell)?;
        let (csv, mut unsent) = (walk::has_extension(path, &["csv"]).then_some(extras), Vec::new());
        csv.inspect(|&extras| csv::write_header(extras, &mut unsent));
        Ok(Self { target, csv, unsent })
    }

    /// Makes a closed pipe no error, for a command that has other outputs to finish.
    pub fn outlive_reader(&mut self) {
        self.target.outlives_reader = true;
    }

    pub fn write(&mut self, record: &Record) -> Result<()> {
        encode(record, self.csv, &mut self.unsent)?;
        if self.target.holds_earlier() && !is_result(record) {
            if let Record::End(_) = record {
                (self.target.tell)(Note::NothingSearched { log: self.target.name.clone() });
            }
            return Ok(());
        }
        let sent = self.target.send(&self.unsent);
        self.unsent.clear();
        sent
    }
}

fn is_result(record: &Record) -> bool {
    match record {
        Record::Frame(_) => true,
        Record::End(end) => end.error.is_none() && end.damaged == 0,
        _ => false,
    }
}

fn encode(record: &Record, csv: Option<Extras>, out: &mut Vec<u8>) -> Result<()> {
    match (record, csv) {
        (Record::Frame(frame), Some(extras)) => csv::write_rows(frame, extras, out)?,
        (_, Some(_)) => {}
        (_, None) => {
            serde_json::to_writer(&mut *out, record)?;
            out.push(b'\n');
        }
    }
    Ok(())
}
