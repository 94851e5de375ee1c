//! Writing a log so that it is whole whenever the program stops.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use faceswarm_media::files::output::{Outputs, Stream};
use faceswarm_media::files::walk;
use faceswarm_media::say;

use super::csv;
use super::record::Record;

/// Each record goes out at once and whole. An earlier log is kept until there is a result to put in its place.
pub struct LogWriter {
    target: Target,
    name: String,
    is_csv: bool,
    outlives_reader: bool,
    unsent: Vec<u8>,
}

enum Target {
    File(Stream),
    Stdout,
    /// The reader has gone.
    Nowhere,
}

impl LogWriter {
    /// `-` is standard output, and a name ending in `.csv` gives CSV. `with_file` adds that column.
    pub fn create(path: &Path, outputs: &Outputs, with_file: bool) -> Result<Self> {
        let (target, name) = match path.to_str() {
            Some("-") => (Target::Stdout, "standard output".into()),
            _ => (Target::File(outputs.stream(path)?), path.display().to_string()),
        };
        let (is_csv, mut unsent) = (walk::has_extension(path, &["csv"]), Vec::new());
        if is_csv {
            csv::write_header(with_file, &mut unsent);
        }
        Ok(Self { target, name, is_csv, outlives_reader: false, unsent })
    }

    /// Makes a closed pipe no error, for a command that has other outputs to finish.
    pub fn outlive_reader(&mut self) {
        self.outlives_reader = true;
    }

    pub fn write(&mut self, record: &Record) -> Result<()> {
        encode(record, self.is_csv, &mut self.unsent)?;
        if matches!(&self.target, Target::File(file) if file.holds_earlier()) && !is_result(record) {
            if let Record::End(_) = record {
                say!("nothing was searched, so {} is as it was", self.name);
            }
            return Ok(());
        }
        let sent = match &mut self.target {
            Target::File(file) => file.append(&self.unsent),
            Target::Stdout => io::stdout().write_all(&self.unsent),
            Target::Nowhere => Ok(()),
        };
        self.unsent.clear();
        match sent {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe && self.outlives_reader => {
                say!("the log's reader has gone; finishing the other outputs");
                self.target = Target::Nowhere;
                Ok(())
            }
            sent => sent.with_context(|| format!("cannot write the log to {}", self.name)),
        }
    }
}

fn is_result(record: &Record) -> bool {
    match record {
        Record::Frame(_) => true,
        Record::End(end) => end.error.is_none() && end.damaged == 0,
        _ => false,
    }
}

fn encode(record: &Record, is_csv: bool, out: &mut Vec<u8>) -> Result<()> {
    match record {
        Record::Frame(frame) if is_csv => csv::write_rows(frame, out)?,
        _ if is_csv => {}
        _ => {
            serde_json::to_writer(&mut *out, record)?;
            out.push(b'\n');
        }
    }
    Ok(())
}
