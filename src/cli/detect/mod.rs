//! `faceswarm detect`: still pictures, several at a time, logged in order as they finish.

mod jobs;

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use anyhow::{Result, anyhow, bail, ensure};
use faceswarm_core::{Detector, Face, GrayView};
use faceswarm_log::{EndRecord, FaceRecord, FrameRecord, LogWriter, Record, RunRecord, milliseconds};
use faceswarm_media::files::text::Text;
use faceswarm_media::files::{output, picture, walk};
use faceswarm_media::say;
use faceswarm_media::sink::overlay::{self, Style};
use faceswarm_media::sink::{Canvas, crops};
use image::RgbImage;
use indicatif::{ProgressBar, ProgressStyle};
use jobs::{Job, with_ending};
use rayon::prelude::*;

use super::UsageError;
use super::search_flags::SearchFlags;

const EXAMPLES: &str = "\
Examples:
  faceswarm detect photo.jpg
  faceswarm detect holiday/ --log faces.csv --crops faces/
  faceswarm detect holiday/ --blur --output hidden/ --log /dev/null
  find . -name '*.jpg' -mtime -7 | faceswarm detect --files-from -";

/// Find the faces in still pictures and folders of them
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Detect {
    /// Pictures, and folders to search at any depth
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
    /// Hide the faces in --output; a face that is missed is not hidden
    #[arg(long)]
    blur: bool,
    /// Replace outputs that already exist
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    search: SearchFlags,
}

/// What became of one picture.
enum Outcome {
    Searched(FrameRecord),
    Unreadable(anyhow::Error),
    /// An output could not be written, which ends the batch.
    Failed(anyhow::Error),
}

impl Detect {
    pub fn execute(&self) -> Result<ExitCode> {
        let settings = self.search.settings()?;
        let model = self.search.load_model()?;
        if self.blur && self.output.is_none() {
            say!("--blur has no effect without --output DIR; the inputs are never changed");
        }
        let list = self.files_from.as_deref().map(Text::open).transpose()?;
        let is_single = list.is_none() && matches!(&self.paths[..], [only] if !only.is_dir());
        let mut ledger = Ledger::new(
            self.start_log()?,
            !(is_single || self.logs_to_stdout() && std::io::stdout().is_terminal()),
        );
        let output_folders: Vec<&Path> =
            self.output.iter().chain(&self.crops).map(PathBuf::as_path).collect();
        output_folders.iter().try_for_each(|folder| output::create_folder(folder))?;
        // While a list is being typed or piped, Ctrl-C has to end the wait for its next line.
        let stop = if self.files_from.as_deref() == Some(Path::new("-")) {
            Default::default()
        } else {
            faceswarm_media::controls::stop_flag()?
        };
        let jobs = (0..)
            .zip(jobs::jobs(self.paths.clone(), list, &output_folders))
            .take_while(|_| !stop.load(Relaxed));

        if is_single {
            let mut detector = Detector::new(&model, &settings)?;
            jobs.for_each(|(number, job)| {
                ledger.enter(number, self.process(number, job, &mut detector), &stop)
            });
        } else {
            // A thread for each picture beats threads within one.
            let mut settings = settings.clone();
            settings.threads = 1;
            let detector = || Detector::new(&model, &settings).expect("the settings were checked");
            let ledger = Mutex::new(&mut ledger);
            jobs.par_bridge().for_each_init(detector, |detector, (number, job)| {
                let outcome = self.process(number, job, detector);
                ledger.lock().unwrap_or_else(PoisonError::into_inner).enter(number, outcome, &stop);
            });
        }
        ledger.close(stop.load(Relaxed))
    }

    fn logs_to_stdout(&self) -> bool {
        self.log == Path::new("-")
    }

    fn start_log(&self) -> Result<LogWriter> {
        // `--log *.jpg`, with the log's own name forgotten, must not cost a photo.
        let is_input = |input: &PathBuf| output::same_file(input, &self.log);
        if !self.logs_to_stdout() && (walk::is_picture(&self.log) || self.files_from.iter().any(is_input)) {
            bail!(UsageError(format!(
                "--log would write over {}; give the log a name such as faces.jsonl",
                self.log.display()
            )));
        }
        let mut log = LogWriter::create(&self.log, self.overwrite, true)?;
        let source = match (&self.paths[..], &self.files_from) {
            ([only], None) | ([], Some(only)) => only.display().to_string(),
            (paths, list) => {
                format!("{} and {} more", paths[0].display(), paths.len() - 1 + list.iter().len())
            }
        };
        log.write(&Record::Run(RunRecord::new(source, self.search.describe())))?;
        Ok(log)
    }

    fn process(&self, number: u64, job: Result<Job>, detector: &mut Detector) -> Outcome {
        let searched = job.and_then(|job| {
            let gray = picture::load_gray(&job.path)?;
            let started = Instant::now();
            let faces = detector.detect(GrayView::try_from(&gray)?).to_vec();
            let record = FrameRecord {
                search_ms: milliseconds(started.elapsed()),
                file: Some(job.path.to_string_lossy().into_owned()),
                frame: number,
                width: gray.width(),
                height: gray.height(),
                faces: faces.iter().map(FaceRecord::from).collect(),
                evaluations: detector.evaluations(),
                ..FrameRecord::default()
            };
            drop(gray);
            let needs_colour = self.output.is_some() || (self.crops.is_some() && !faces.is_empty());
            let colour = needs_colour.then(|| picture::load_rgb(&job.path)).transpose()?;
            Ok(match colour.map_or(Ok(()), |colour| self.save(&job, &colour, &faces)) {
                Ok(()) => Outcome::Searched(record),
                Err(error) => Outcome::Failed(error),
            })
        });
        searched.unwrap_or_else(Outcome::Unreadable)
    }

    fn save(&self, job: &Job, picture: &RgbImage, faces: &[Face]) -> Result<()> {
        let write = |picture: &RgbImage, folder: &Path, ending: &str| {
            let path = folder.join(with_ending(&job.stem, ending));
            ensure!(
                !output::same_file(&path, &job.path),
                "{} is the input itself; name another folder for outputs",
                path.display()
            );
            output::create_folder(path.parent().unwrap_or(folder))?;
            picture::save(picture, &path, self.overwrite)
        };
        if let Some(folder) = &self.crops {
            for (number, face) in (1..).zip(faces) {
                write(&crops::portrait(picture, face.pose), folder, &format!("-face-{number}.png"))?;
            }
        }
        if let Some(folder) = &self.output {
            let mut canvas = Canvas::from_rgb(picture);
            overlay::draw(&mut canvas, faces, &[], &[], Style { blur: self.blur, ..Style::default() });
            let own_extension = job.path.extension().filter(|_| picture::is_jpeg_name(&job.path));
            write(
                &canvas.to_rgb(),
                folder,
                &format!(".{}", own_extension.unwrap_or("png".as_ref()).display()),
            )?;
        }
        Ok(())
    }
}

/// Puts outcomes back in order and logs each as soon as those before it are in.
struct Ledger {
    log: LogWriter,
    waiting: BTreeMap<u64, Outcome>,
    next: u64,
    end: EndRecord,
    failure: Option<anyhow::Error>,
    progress: ProgressBar,
}

impl Ledger {
    fn new(log: LogWriter, show_progress: bool) -> Self {
        let style =
            ProgressStyle::with_template("{pos} pictures in {elapsed}").expect("the template is well formed");
        let progress =
            if show_progress { ProgressBar::no_length().with_style(style) } else { ProgressBar::hidden() };
        Self { log, waiting: BTreeMap::new(), next: 0, end: EndRecord::default(), failure: None, progress }
    }

    fn enter(&mut self, number: u64, outcome: Outcome, stop: &AtomicBool) {
        self.waiting.insert(number, outcome);
        while self.failure.is_none()
            && let Some(outcome) = self.waiting.remove(&self.next)
        {
            self.next += 1;
            self.progress.inc(1);
            match outcome {
                Outcome::Searched(record) => {
                    self.failure = self.log.write(&Record::Frame(record)).err();
                    self.end.frames += u64::from(self.failure.is_none());
                }
                Outcome::Unreadable(error) => {
                    say!("{error:#}");
                    self.end.damaged += 1;
                }
                Outcome::Failed(error) => self.failure = Some(error),
            }
        }
        stop.fetch_or(self.failure.is_some(), Relaxed);
    }

    fn close(mut self, stopped: bool) -> Result<ExitCode> {
        self.progress.finish_and_clear();
        let failure =
            self.failure.or_else(|| stopped.then(|| anyhow!("stopped after {} pictures", self.next)));
        self.end.error = failure.as_ref().map(|error| format!("{error:#}"));
        let status = if self.end.damaged > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        let ended = self.log.write(&Record::End(self.end));
        failure.map_or(ended, Err).map(|()| status)
    }
}
