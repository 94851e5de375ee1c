//! `faceswarm detect`: still pictures, several at a time, logged in order as they finish.

mod jobs;
mod list;
mod ordered_log;
mod pictures;
mod search;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use faceswarm_core::Detector;
use faceswarm_files::output::{self, Outputs};
use faceswarm_files::text::Text;
use faceswarm_files::walk;
use faceswarm_log::{LogWriter, Record, RunRecord};
use faceswarm_sinks::overlay::{Draw, Style};
use rayon::prelude::*;

use self::ordered_log::OrderedLog;
use self::pictures::PictureWriter;
use self::search::search;
use super::search_flags::SearchFlags;
use super::usage::UsageError;
use crate::messages::{say, tell};
use crate::signals;

const EXAMPLES: &str = "\
Examples:
  faceswarm detect photo.jpg
  faceswarm detect - < photo.jpg
  faceswarm detect holiday/ --log faces.csv --crops faces/
  faceswarm detect holiday/ --blur --draw none --output hidden/ --log /dev/null
  find . -name '*.jpg' -mtime -7 | faceswarm detect --files-from -";

/// Find the faces in still pictures and folders of them
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Detect {
    /// Pictures, and folders to search at any depth; `-` is a picture on standard input
    #[arg(value_name = "PATH", required_unless_present = "files_from")]
    paths: Vec<PathBuf>,
    /// Also take the paths in this file, one a line; `-` is standard input
    #[arg(long, value_name = "LIST")]
    files_from: Option<PathBuf>,
    /// Write the faces as JSON Lines, or as CSV if the name ends in .csv; `-` is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    log: PathBuf,
    /// Write annotated copies here
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Save each face here, upright
    #[arg(long, value_name = "DIR")]
    crops: Option<PathBuf>,
    /// Hide the faces in --output, small and faint ones too; `faceswarm redact` is the surer way
    #[arg(long)]
    blur: bool,
    /// The marks on each face in --output: `all` or `none`
    #[arg(long, value_name = "MARKS", default_value = "all")]
    draw: Draw,
    /// Replace outputs that already exist
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    search: SearchFlags,
}

impl Detect {
    pub fn execute(&self) -> Result<ExitCode> {
        let (mut settings, model) = (self.search.settings()?, self.search.load_model()?);
        if self.blur && self.output.is_none() {
            say!("--blur has no effect without --output DIR; the inputs are never changed");
        }
        let from_stdin = self.paths.iter().chain(&self.files_from).filter(|path| *path == Path::new("-"));
        ensure!(
            from_stdin.count() <= 1,
            UsageError("`-` is named twice, but standard input can be read only once".into())
        );
        let list = self.files_from.as_deref().map(Text::open).transpose()?;
        let mut outputs = self.reserve()?;
        self.folders().try_for_each(output::create_folder)?;

        let stop = signals::stop_flag()?;
        let listed = list.map(|list| list::paths(list, stop.clone())).into_iter().flatten();
        let named = self.paths.iter().cloned().map(Ok).chain(listed);
        let mut later =
            jobs::jobs(named, &self.folders().collect::<Vec<_>>()).take_while(|_| !stop.load(Relaxed));
        // Any input could be what an output lands on, so all must be known before one file is replaced.
        let known: Vec<_> = if self.may_replace() { later.by_ref().collect() } else { Vec::new() };
        known.iter().flatten().for_each(|job| outputs.protect(&job.path));
        if !self.logs_to_stdout() {
            outputs.reserve(&self.log)?;
        }
        let is_single = self.files_from.is_none() && matches!(&self.paths[..], [only] if !only.is_dir());
        if !is_single {
            // A thread for each picture beats threads within one.
            settings.threads = 1;
        }
        let writer = PictureWriter {
            outputs: &outputs,
            copies: self.output.as_deref(),
            crops: self.crops.as_deref(),
            style: Style { blur: self.blur, draw: self.draw, ..Style::default() },
            model: &model,
            settings: &settings,
        };
        known.iter().flatten().try_for_each(|job| writer.check(job))?;

        let is_watched = self.logs_to_stdout() && std::io::stdout().is_terminal();
        let log = Mutex::new(OrderedLog::new(self.start_log(&outputs)?, !(is_single || is_watched)));
        let detector = || Detector::new(&model, &settings).expect("the settings were checked");
        let jobs = (0..).zip(known.into_iter().chain(later)).take_while(|_| !stop.load(Relaxed));
        let process = |detector: &mut Detector, (number, job)| {
            let outcome = search(job, detector, &writer);
            log.lock().unwrap_or_else(PoisonError::into_inner).enter(number, outcome, &stop);
        };
        if is_single {
            jobs.for_each(|job| process(&mut detector(), job));
        } else {
            jobs.par_bridge().for_each_init(detector, process);
        }
        log.into_inner().unwrap_or_else(PoisonError::into_inner).close(stop.load(Relaxed))
    }

    fn logs_to_stdout(&self) -> bool {
        self.log == Path::new("-")
    }

    fn folders(&self) -> impl Iterator<Item = &Path> {
        self.output.iter().chain(&self.crops).map(PathBuf::as_path)
    }

    fn may_replace(&self) -> bool {
        let holds_files =
            |folder: &Path| folder.read_dir().map_or(true, |mut entries| entries.next().is_some());
        self.overwrite && (self.log.is_file() || self.folders().any(holds_files))
    }

    fn reserve(&self) -> Result<Outputs> {
        let mut outputs = Outputs::new(self.overwrite);
        let named = self.paths.iter().chain(&self.files_from).map(PathBuf::as_path);
        named.chain(self.search.model_file()).for_each(|input| outputs.protect(input));
        if !self.logs_to_stdout() {
            // `--log *.jpg`, with the log's own name forgotten, must not cost a photo.
            let misuse = format!(
                "--log would write over {}; give the log a name such as faces.jsonl",
                self.log.display()
            );
            ensure!(!walk::is_picture(&self.log), UsageError(misuse));
            outputs.check(&self.log)?;
        }
        Ok(outputs)
    }

    fn start_log(&self, outputs: &Outputs) -> Result<LogWriter> {
        let mut log = LogWriter::create(&self.log, outputs, true, tell)?;
        if self.folders().next().is_some() {
            log.outlive_reader();
        }
        let source = match (&self.paths[..], &self.files_from) {
            ([only], None) | ([], Some(only)) => only.display().to_string(),
            (paths, list) => {
                format!("{} and {} more", paths[0].display(), paths.len() - 1 + list.iter().len())
            }
        };
        log.write(&Record::Run(RunRecord::new(source, self.search.describe())))?;
        Ok(log)
    }
}
