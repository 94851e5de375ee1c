//! `faceswarm report`: one HTML page about a log, or a table of its people.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use faceswarm_core::Visits;
use faceswarm_files::output::Outputs;
use faceswarm_files::walk;
use faceswarm_log::report::{CropFolder, OPENING, people_table, render};

use super::UsageError;
use super::console::{print, ranged};
use crate::messages::{say, tell};

/// Endings that promise something other than a page or CSV.
#[rustfmt::skip]
const OTHER_FORMATS: &[&str] = &[
    "tsv", "xls", "xlsx", "ods", "json", "jsonl", "xml", "md", "pdf", "doc", "docx", "svg", "png", "jpg", "jpeg",
];

/// Write one self-contained HTML page about a recording, or a table of the people in it
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  faceswarm report day.jsonl
  faceswarm report day.jsonl --crops faces/
  faceswarm report day.jsonl --output people.csv
  zcat day.jsonl.gz | faceswarm report - --output day.html")]
pub(crate) struct Report {
    /// A log from `run` or `detect`, as JSON Lines or CSV; `-` is standard input
    log: PathBuf,
    /// The page to write, or the table if the name ends in .csv; `-` is standard output [default: the log's name, ending in .html]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show each person's or track's face, from the folder that `run --crops` wrote
    #[arg(long, value_name = "DIR")]
    crops: Option<PathBuf>,
    /// An absence of this long ends a visit
    #[arg(long, value_name = "SECONDS", default_value_t = Visits::LEAVE_AFTER)]
    #[arg(value_parser = ranged(0.0, 86_400.0), allow_negative_numbers = true)]
    leave_after: f32,
    /// Replace the file even if it is not an earlier report
    #[arg(long)]
    overwrite: bool,
}

impl Report {
    pub fn execute(self) -> Result<ExitCode> {
        let is_piped = |path: &Path| path == Path::new("-");
        let beside = || if is_piped(&self.log) { self.log.clone() } else { self.log.with_extension("html") };
        let path = self.output.clone().unwrap_or_else(beside);
        let is_table = walk::has_extension(&path, &["csv"]);
        let misuse = "--crops is for a page, and a table has no pictures; leave it out";
        ensure!(!is_table || self.crops.is_none(), UsageError(misuse.into()));
        let crops = self.crops.as_deref().map(CropFolder::open).transpose()?;
        let mut outputs = Outputs::new(self.overwrite || is_report(&path));
        if !is_piped(&path) {
            outputs.protect(&self.log);
            crops.iter().flat_map(CropFolder::files).for_each(|crop| outputs.protect(crop));
            outputs.reserve(&path)?;
            check_ending(&path)?;
        }
        let (text, unreadable_crops) = if is_table {
            (people_table(&self.log, self.leave_after.into(), tell)?, 0)
        } else {
            let page = render(&self.log, crops.as_ref(), self.leave_after.into(), tell)?;
            (page.html, page.unreadable_crops)
        };
        if is_piped(&path) {
            print(&text)?;
        } else {
            outputs.write(&path, text.as_bytes())?;
            say!("wrote {}", path.display());
        }
        Ok(ExitCode::from(u8::from(unreadable_crops > 0)))
    }
}

fn check_ending(page: &Path) -> Result<()> {
    let message = format!(
        "{} would not be what its name says; end --output in .html for a page, or in .csv for a table of people",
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
