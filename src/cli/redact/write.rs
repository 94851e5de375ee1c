//! Writing the copies, for the command and for the editor's export alike.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, anyhow, ensure};
use faceswarm_editor::Report;
use faceswarm_files::output::Outputs;
use faceswarm_log::{EndRecord, Record};
use faceswarm_redact::{Edits, Error, Options, Redacted, Redactor, Review, Session};
use indicatif::ProgressBar;

use super::flags::Redact;
use super::jobs::{Job, do_each};
use crate::cures::describe;
use crate::messages::say;

impl Redact {
    pub(super) fn write_copies(
        &self,
        options: &Options,
        edits: Edits,
        session: Option<&Session>,
        stop: &Arc<AtomicBool>,
        progress: &ProgressBar,
    ) -> Result<Report> {
        let jobs = self.jobs()?;
        let outputs = self.reserve(&jobs, session.map(|_| &edits))?;
        let (keep, mut replay) = (
            self.keep(&options.identity, jobs.len())?,
            self.open_log(self.edits_file().as_deref(), &options.identity)?,
        );
        replay.as_mut().map_or(Ok(()), |log| edits.check(log))?;
        let settings = self.logged_settings(replay.as_ref(), &options.identity);
        let mut redactor = Redactor::new(options, &outputs, replay, stop.clone(), progress.clone());
        (redactor.keep, redactor.edits, redactor.review) =
            (keep, edits, self.review.as_ref().map(|_| Review::default()));
        redactor.log =
            self.log.as_deref().map(|path| self.start_log(path, settings, false, &outputs)).transpose()?;

        let (count, mut lines) = (jobs.len(), Vec::new());
        let failures = do_each(jobs, stop, progress, |Job { source, target }| {
            let Redacted { summary, remarks } =
                redactor.redact(source, target).map_err(|error| {
                    match session.is_some() && target.exists() {
                        true => error.context(format!(
                            "{} is still the earlier copy, without your latest corrections",
                            target.display()
                        )),
                        false => error,
                    }
                })?;
            let remarks = remarks.iter().map(|remark| format!("{}: {remark}", source.display()));
            for line in [format!("{}: {summary}", target.display())].into_iter().chain(remarks) {
                say!("{line}");
                lines.push(line);
            }
            session.map_or(Ok(()), |session| session.note_written(target))
        });
        let outcome = match stop.load(Relaxed) {
            true => Err(anyhow!("stopped; only the files named above were written")),
            false if failures.len() < count => self.conclude(&redactor, &failures, &outputs, &mut lines),
            false => Ok(()),
        };
        if let Some(log) = &mut redactor.log {
            let (damaged, error) = (failures.len() as u64, outcome.as_ref().err().map(describe));
            log.write(&Record::End(EndRecord { frames: redactor.frames, dropped: 0, damaged, error }))?;
        }
        if !failures.is_empty() && count > 1 {
            say!("{} of {count} inputs failed, and have no new copy", failures.len());
        }
        lines.splice(..0, failures.iter().map(|failure| format!("Not written: {failure}")));
        outcome.map(|()| Report { lines, is_whole: failures.is_empty() })
    }

    fn conclude(
        &self,
        redactor: &Redactor<'_>,
        failures: &[String],
        outputs: &Outputs,
        lines: &mut Vec<String>,
    ) -> Result<()> {
        let summary = redactor.keep.summary();
        summary.iter().for_each(|line| say!("{line}"));
        if redactor.keep.has_near_matches() && !self.edit {
            say!("to spare one that you have checked, use --edit, or {}", self.how_to_spare());
        }
        match self.review.as_ref().zip(redactor.review.as_ref()) {
            Some((page, review)) => {
                let html = review.page(&summary, failures, &self.editor_command(), &self.how_to_spare());
                outputs.write(page, html.as_bytes())?;
                say!("{} shows the hidden faces; do not publish it", page.display());
            }
            None if self.edits_file().is_none() => {
                say!("a face that was missed still shows, so check the result; --edit helps")
            }
            None => {}
        }
        lines.extend(summary);
        let unseen = redactor.keep.unseen_id();
        ensure!(unseen.is_none(), Error::UnknownTrack(unseen.unwrap_or(0)));
        Ok(())
    }
}
