//! `faceswarm redact`: one file after another, each written whole or not at all.

mod flags;
mod jobs;
mod typed;

use std::path::{Path, is_separator};
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow, ensure};
use faceswarm_ffmpeg::rewrite::is_video_name;
use faceswarm_files::output::{self, Outputs};
use faceswarm_files::walk;
use faceswarm_log::{EndRecord, LogWriter, Record, RunRecord};
use faceswarm_redact::{Keep, Options, Redacted, Redactor, Replay, Review};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Map, Value};

pub(crate) use self::flags::Redact;
use self::jobs::Job;
use super::portrait::Portraits;
use super::usage::UsageError;
use crate::cures::{describe, say_error};
use crate::messages::{say, tell};
use crate::signals;

impl Redact {
    pub fn execute(&self) -> Result<ExitCode> {
        let options = self.options()?;
        let jobs = self.jobs()?;
        let outputs = self.reserve(&jobs)?;
        let (keep, replay) = (self.keep(jobs.len())?, self.replay()?);
        let settings = replay.as_ref().map_or_else(|| self.search.describe(), |log| log.settings.clone());
        let stop = signals::stop_flag()?;
        let mut redactor = Redactor::new(&options, &outputs, replay, stop.clone(), progress_bar());
        (redactor.keep, redactor.review) =
            (keep, self.review.as_ref().map(|_| Review::new(self.numbering_log())));
        redactor.log =
            self.log.as_deref().map(|path| self.start_log(path, settings, &outputs)).transpose()?;

        let (count, mut failed) = (jobs.len(), 0);
        for job in jobs.into_iter().take_while(|_| !stop.load(Relaxed)) {
            let done = job.and_then(|Job { source, target }| {
                target.parent().map_or(Ok(()), output::create_folder)?;
                let Redacted { summary, remarks } = redactor.redact(&source, &target)?;
                say!("{}: {summary}", target.display());
                remarks.iter().for_each(|remark| say!("{}: {remark}", source.display()));
                Ok(())
            });
            if let (Err(error), false) = (done, stop.load(Relaxed)) {
                say_error(&error);
                redactor.review.iter_mut().for_each(|review| review.add_failure(describe(&error)));
                failed += 1;
            }
        }
        let outcome = if stop.load(Relaxed) {
            Err(anyhow!("stopped; only the files named above were written"))
        } else if failed < count {
            self.conclude(&redactor, &outputs)
        } else {
            Ok(())
        };
        if let Some(log) = &mut redactor.log {
            let error = outcome.as_ref().err().map(describe);
            log.write(&Record::End(EndRecord {
                frames: redactor.frames,
                dropped: 0,
                damaged: failed as u64,
                error,
            }))?;
        }
        if failed > 0 && count > 1 {
            say!("{failed} of {count} inputs failed, and have no copy");
        }
        outcome.map(|()| if failed > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn is_one_input(&self) -> bool {
        matches!(&self.paths[..], [only] if !only.is_dir())
    }

    fn options(&self) -> Result<Options> {
        let misuse = "--hide is a place in one picture or video; give just that one";
        ensure!(self.hide.is_empty() || self.is_one_input(), UsageError(misuse.into()));
        let misuse = "--keep-id needs --replay with the log that gave the number, since each search numbers its tracks anew; make one with --log";
        ensure!(self.keep_id.is_empty() || self.replay.is_some(), UsageError(misuse.into()));
        let (settings, model) = (self.search.settings()?, self.search.load_model()?);
        if self.search.model == Path::new("paper") && self.replay.is_none() {
            say!("the `paper` model finds one face in a frame at most, and any other will show");
        }
        let (cover, regions) = (self.style.into(), self.hide.clone());
        Ok(Options { model, settings, cover, crf: self.crf, regions, is_one_input: self.is_one_input() })
    }

    fn jobs(&self) -> Result<Vec<Result<Job>>> {
        let (output, is_stream) = (&self.output, |path: &std::path::PathBuf| path == Path::new("-"));
        let misuse =
            "`redact` reads its input twice and checks what it writes, so it takes files and not `-`";
        ensure!(!self.paths.iter().chain([output]).any(is_stream), UsageError(misuse.into()));
        let is_folder = output.is_dir()
            || output.to_string_lossy().ends_with(is_separator)
            || output.extension().is_none();
        if self.is_one_input() && !is_folder {
            return Ok(vec![Ok(Job { source: self.paths[0].clone(), target: output.clone() })]);
        }
        let misuse = format!("several inputs need a folder for --output, which {} is not", output.display());
        ensure!(output.is_dir() || !(output.exists() || is_media_name(output)), UsageError(misuse));
        Ok(jobs::into_folder(&self.paths, output))
    }

    /// Before any work, so that a refusal costs nothing.
    fn reserve(&self, jobs: &[Result<Job>]) -> Result<Outputs> {
        let mut outputs = Outputs::new(self.overwrite);
        let sources = jobs.iter().flatten().map(|job| &job.source).chain(&self.keep).chain(&self.replay);
        sources.map(AsRef::as_ref).chain(self.search.model_file()).for_each(|input| outputs.protect(input));
        for Job { target, .. } in jobs.iter().flatten() {
            if *target == self.output {
                outputs.reserve(target)?;
            } else {
                // Its folder is made when its turn comes.
                outputs.reserve_kept(target).and_then(|()| outputs.check(target))?;
            }
        }
        let log = self.log.iter().filter(|log| *log != Path::new("-")).map(|log| ("--log", log));
        for (flag, path) in log.chain(self.review.iter().map(|page| ("--review", page))) {
            let misuse = format!("{flag} would write over {}; give it a name of its own", path.display());
            ensure!(!is_media_name(path), UsageError(misuse));
            outputs.reserve(path)?;
        }
        Ok(outputs)
    }

    fn keep(&self, files: usize) -> Result<Keep> {
        let mut portraits = std::cell::LazyCell::new(Portraits::new);
        let embedded =
            self.keep.iter().map(|photo| Ok((photo.display().to_string(), portraits.embed(photo)?)));
        Ok(Keep::new(embedded.collect::<Result<_>>()?, &self.keep_id, files))
    }

    /// A search flag may be given again as it was for the log. Any other would have no effect.
    fn replay(&self) -> Result<Option<Replay>> {
        let Some(log) = &self.replay else { return Ok(None) };
        let replay = Replay::open(log, tell)?;
        for (name, value) in self.search.describe().iter().filter(|(name, _)| self.typed.0.contains(name)) {
            let is_logged =
                |logged: &Value| logged == value || value.is_f64() && logged.as_f64() == value.as_f64();
            let (flag, log) = (name.replace('_', "-"), log.display());
            let misuse = format!(
                "--replay does not search, and {log} was not made with --{flag} {value}; leave out one of the two"
            );
            ensure!(replay.settings.get(name).is_some_and(is_logged), UsageError(misuse));
        }
        Ok(Some(replay))
    }

    /// The log that has this run's track numbers, if one can be replayed.
    fn numbering_log(&self) -> Option<&Path> {
        self.replay.as_deref().or(self.log.as_deref().filter(|log| !walk::has_extension(log, &["csv"])))
    }

    fn start_log(
        &self,
        path: &Path,
        mut settings: Map<String, Value>,
        outputs: &Outputs,
    ) -> Result<LogWriter> {
        let mut source = self.paths[0].display().to_string();
        settings.insert("command".into(), "redact".into());
        settings.extend(self.replay.iter().map(|log| ("replay".into(), log.to_string_lossy().into())));
        if self.paths.len() > 1 {
            source += &format!(" and {} more", self.paths.len() - 1);
        }
        let mut log =
            LogWriter::create(path, outputs, !self.is_one_input() || walk::is_picture(&self.paths[0]), tell)?;
        log.outlive_reader();
        log.write(&Record::Run(RunRecord::new(source, settings)))?;
        Ok(log)
    }

    fn conclude(&self, redactor: &Redactor<'_>, outputs: &Outputs) -> Result<()> {
        let summary = redactor.keep.summary(self.numbering_log());
        summary.iter().for_each(|line| say!("{line}"));
        match self.review.as_ref().zip(redactor.review.as_ref()) {
            Some((page, review)) => {
                outputs.write(page, review.page(&summary).as_bytes())?;
                say!("{} shows the hidden faces; do not publish it", page.display());
            }
            None => say!("a face that was missed still shows, so check the result; --review PAGE helps"),
        }
        redactor.keep.unseen_id().map_or(Ok(()), |id| Err(anyhow!("--keep-id {id} names no track")))
    }
}

fn is_media_name(path: &Path) -> bool {
    walk::is_picture(path) || is_video_name(path)
}

/// It shows only on a terminal.
fn progress_bar() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left").expect("a valid template");
    ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)
}
