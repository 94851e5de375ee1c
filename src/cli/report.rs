//! `faceswarm report`: one HTML page about a log.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use faceswarm_log::LogReader;
use faceswarm_log::report::{OPENING, page};
use faceswarm_media::files::output::Outputs;
use faceswarm_media::say;

use super::console::print;

/// Write one self-contained HTML page about a recording
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  faceswarm report day.jsonl
  zcat day.jsonl.gz | faceswarm report - --output day.html")]
pub(crate) struct Report {
    /// A log from `run` or `detect`, as JSON Lines or CSV; `-` is standard input
    log: PathBuf,
    /// The page to write; `-` is standard output [default: the log's name, ending in .html]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file even if it is not an earlier report
    #[arg(long)]
    overwrite: bool,
}

impl Report {
    pub fn execute(self) -> Result<ExitCode> {
        let is_piped = |path: &Path| path == Path::new("-");
        let beside = || if is_piped(&self.log) { self.log.clone() } else { self.log.with_extension("html") };
        let path = self.output.clone().unwrap_or_else(beside);
        let name = if is_piped(&self.log) { "standard input".into() } else { self.log.display().to_string() };
        let records = LogReader::open(&self.log)?;
        if is_piped(&path) {
            return print(&page(&name, records)?).map(|()| ExitCode::SUCCESS);
        }
        let mut outputs = Outputs::new(self.overwrite || is_report(&path));
        outputs.protect(&self.log);
        outputs.reserve(&path)?;
        outputs.write(&path, page(&name, records)?.as_bytes())?;
        say!("wrote {}", path.display());
        Ok(ExitCode::SUCCESS)
    }
}

/// An earlier report holds nothing that its log does not, so it may be replaced unasked.
fn is_report(path: &Path) -> bool {
    let mut start = [0; OPENING.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == OPENING.as_bytes()
}
