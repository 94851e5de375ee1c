//! Writing a log so that it is whole whenever the program stops.

use std::path::{Path, PathBuf};

use anyhow::Result;
use faceswarm_files::output::Outputs;
use faceswarm_files::walk;

use super::csv::{self, Extras};
use super::note::Note;
use super::record::{Record, RunRecord};
use super::target::{LineFile, Target, is_whole_json};

/// Each record goes out at once and whole. An earlier log is kept until there is a result to put in its place.
pub struct LogWriter {
    pub(super) target: Target,
    /// `None` for JSON Lines.
    pub(super) csv: Option<Extras>,
    /// CSV has no line for it, and may repeat some of it in each row.
    header: RunRecord,
    unsent: Vec<u8>,
}

impl LogWriter {
    /// `-` is standard output, and a name ending in `.csv` gives CSV. `with_file` adds that column.
    pub fn create(path: &Path, outputs: &Outputs, with_file: bool, tell: fn(Note)) -> Result<Self> {
        Self::with_extras(
            &LineFile::plain(path),
            outputs,
            Extras { file: with_file, ..Extras::default() },
            tell,
        )
    }

    pub(super) fn with_extras(
        file: &LineFile,
        outputs: &Outputs,
        extras: Extras,
        tell: fn(Note),
    ) -> Result<Self> {
        let (target, path) = (Target::new("log", file, outputs, tell), file.name.now());
        let csv = walk::has_extension(&path, &["csv"]).then_some(extras);
        let mut writer = Self { target, csv, header: RunRecord::default(), unsent: Vec::new() };
        writer.open(path)?;
        Ok(writer)
    }

    pub(super) fn open(&mut self, path: PathBuf) -> Result<()> {
        let Some(extras) = self.csv else { return self.target.open(path, is_whole_json) };
        let header = csv::header(extras);
        if self.target.appends() && path.is_file() {
            csv::check_header(&path, &header)?;
        }
        self.target.open(path, |line| csv::is_whole(line, &header))?;
        self.unsent = if self.target.is_new() { format!("{header}\n").into() } else { Vec::new() };
        Ok(())
    }

    /// Makes a closed pipe no error, for a command that has other outputs to finish.
    pub fn outlive_reader(&mut self) {
        self.target.outlives_reader = true;
    }

    pub fn write(&mut self, record: &Record) -> Result<()> {
        self.encode(record)?;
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

    fn encode(&mut self, record: &Record) -> Result<()> {
        match (record, self.csv) {
            (Record::Frame(frame), Some(extras)) => {
                csv::write_rows(frame, &self.header, extras, &mut self.unsent)?
            }
            (Record::Run(run), Some(_)) => self.header.clone_from(run),
            (_, Some(_)) => {}
            (_, None) => {
                serde_json::to_writer(&mut self.unsent, record)?;
                self.unsent.push(b'\n');
            }
        }
        Ok(())
    }
}

fn is_result(record: &Record) -> bool {
    match record {
        Record::Frame(_) => true,
        Record::End(end) => end.error.is_none() && end.damaged == 0,
        _ => false,
    }
}
