//! `faceswarm report`: one HTML page about a log.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use faceswarm_log::report::{CropFolder, OPENING, render};
use faceswarm_media::files::output::Outputs;
use faceswarm_media::files::walk;
use faceswarm_media::say;

use super::UsageError;
use super::console::print;

/// Endings that promise something other than a page.
#[rustfmt::skip]
const OTHER_FORMATS: &[&str] = &[
    "csv", "tsv", "xls", "xlsx", "ods", "json", "jsonl", "xml", "md", "pdf", "doc", "docx", "svg", "png", "jpg", "jpeg",
];

/// Write one self-contained HTML page about a recording
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  faceswarm report day.jsonl
  faceswarm report day.jsonl --crops faces/
  zcat day.jsonl.gz | faceswarm report - --output day.html")]
pub(crate) struct Report {
    /// A log from `run` or `detect`, as JSON Lines or CSV; `-` is standard input
    log: PathBuf,
    /// The page to write; `-` is standard output [default: the log's name, ending in .html]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show each track's face, from the folder that `run --crops` wrote
    #[arg(long, value_name = "DIR")]
    crops: Option<PathBuf>,
    /// Replace the file even if it is not an earlier report
    #[arg(long)]
    overwrite: bool,
}

impl Report {
    pub fn execute(self) -> Result<ExitCode> {
        let is_piped = |path: &Path| path == Path::new("-");
        let beside = || if is_piped(&self.log) { self.log.clone() } else { self.log.with_extension("html") };
        let path = self.output.clone().unwrap_or_else(beside);
        let crops = self.crops.as_deref().map(CropFolder::open).transpose()?;
        let mut outputs = Outputs::new(self.overwrite || is_report(&path));
        if !is_piped(&path) {
            outputs.protect(&self.log);
            crops.iter().flat_map(CropFolder::files).for_each(|crop| outputs.protect(crop));
            outputs.reserve(&path)?;
            check_ending(&path)?;
        }
        let page = render(&self.log, crops.as_ref())?;
        if is_piped(&path) {
            print(&page.html)?;
        } else {
            outputs.write(&path, page.html.as_bytes())?;
            say!("wrote {}", path.display());
        }
        Ok(ExitCode::from(u8::from(page.unreadable_crops > 0)))
    }
}

fn check_ending(page: &Path) -> Result<()> {
    let message = format!(
        "a report is an HTML page, so {} would not be what its name says; end --output in .html. \
         For a table of faces, use `faceswarm run --log FILE.csv`",
        page.display()
    );
    ensure!(!walk::has_extension(page, OTHER_FORMATS), UsageError(message));
    Ok(())
}

/// An earlier report holds nothing that its log does not, so it may be replaced unasked.
fn is_report(path: &Path) -> bool {
    let mut start = [0; OPENING.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == OPENING.as_bytes()
}
