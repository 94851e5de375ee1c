//! Writing a log so that it is whole whenever the program stops.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use faceswarm_media::files::{output, walk};

use super::{Record, csv};

/// Each record goes to the system in one write, so nothing waits in a buffer to be lost.
pub struct LogWriter {
    /// `None` is standard output.
    file: Option<File>,
    name: String,
    is_csv: bool,
    line: Vec<u8>,
    written: u64,
}

impl LogWriter {
    /// `-` is standard output, and a name ending in `.csv` gives CSV. `with_file` adds that column.
    pub fn create(path: &Path, overwrite: bool, with_file: bool) -> Result<Self> {
        let (file, name) = match path.to_str() {
            Some("-") => (None, "standard output".into()),
            _ => (Some(output::create(path, overwrite)?), path.display().to_string()),
        };
        let mut writer =
            Self { file, name, is_csv: walk::has_extension(path, &["csv"]), line: Vec::new(), written: 0 };
        if writer.is_csv {
            csv::write_header(with_file, &mut writer.line);
            writer.send()?;
        }
        Ok(writer)
    }

    pub fn write(&mut self, record: &Record) -> Result<()> {
        self.line.clear();
        encode(record, self.is_csv, &mut self.line)?;
        self.send()
    }

    fn send(&mut self) -> Result<()> {
        let sent = match &mut self.file {
            // On a full disk, take back the part of the line that fitted.
            Some(file) => file.write_all(&self.line).inspect_err(|_| drop(file.set_len(self.written))),
            None => io::stdout().write_all(&self.line),
        };
        sent.with_context(|| format!("cannot write the log to {}", self.name))?;
        self.written += self.line.len() as u64;
        Ok(())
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
