//! `redact --edit`: search once into the edits file, read the inputs for the editor, and serve it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use faceswarm_files::output::{self, Outputs};
use faceswarm_log::{EndRecord, Record};
use faceswarm_redact::{Edits, Journal, Opening, Options, Redactor, Session};
use faceswarm_server::Server;

use super::flags::Redact;
use super::jobs::{Job, do_each, progress_bar};
use crate::cli::console::print;
use crate::cures::describe;
use crate::messages::say;
use crate::signals;

impl Redact {
    /// Gives whether every input has its copy, with every correction.
    pub(super) fn run_editor(&self, options: &Options) -> Result<bool> {
        let (path, stop) = (self.edits_file().context("the output has no name")?, signals::stop_flag()?);
        let server = Server::bind(self.port, "the editor")?;
        if path.exists() {
            say!("going on with {}", path.display());
        } else if !self.search_into(&path, options, &stop)? {
            return Ok(false);
        }
        let session = Arc::new(self.open_session(&path, options, &stop)?);
        say!("open this address in a browser on this machine; every change is saved in {}", path.display());
        print(&format!("{}\n", server.address))?;
        faceswarm_editor::serve(server, &session, &stop, describe, |progress| {
            let report = self.write_copies(options, session.edits(), Some(&session), &stop, progress)?;
            if report.is_whole {
                session.note_exported()?;
            }
            Ok(report)
        })?;
        let (edits, jobs) = (session.edits(), self.jobs()?);
        let is_done = edits.is_exported
            && jobs.iter().all(|job| job.as_ref().is_ok_and(|job| edits.has_written(&job.target)));
        if !is_done {
            say!("not everything has been exported; run the same command to go on where you were");
        }
        Ok(is_done)
    }

    /// The flags that bear on the copies and are not in the edits file.
    fn copy_options(&self) -> String {
        let (hide, Self { style, keep, keep_id, crf, .. }) =
            (Vec::from_iter(self.hide.iter().map(ToString::to_string)), self);
        let known = self.known.as_ref().map(|known| format!(" {known:?}")).unwrap_or_default();
        format!("{:?}{known}", (self.output.file_name(), style, hide, keep, keep_id, crf))
    }

    /// The file appears once the search is complete. Gives whether any input could be searched.
    fn search_into(&self, path: &Path, options: &Options, stop: &Arc<AtomicBool>) -> Result<bool> {
        let (jobs, progress) = (self.jobs()?, progress_bar());
        let (outputs, replay) = (self.reserve(&jobs, None)?, self.open_log(None, &options.identity)?);
        // A bad photo is better known before the search than after.
        self.keep(&options.identity, jobs.len())?;
        path.parent().map_or(Ok(()), output::create_folder)?;
        let settings = self.logged_settings(replay.as_ref(), &options.identity);
        let (draft, count) = (outputs.draft(path)?, jobs.len());
        let mut redactor = Redactor::new(options, &outputs, replay, stop.clone(), progress.clone());
        redactor.log = Some(self.start_log(draft.path(), settings, true, &Outputs::new(true))?);
        let damaged =
            do_each(jobs, stop, &progress, |Job { source, target }| redactor.search(source, target)).len();
        ensure!(!stop.load(Relaxed), "stopped");
        let end = EndRecord { frames: redactor.frames, damaged: damaged as u64, ..EndRecord::default() };
        redactor.log.take().map_or(Ok(()), |mut log| log.write(&Record::End(end)))?;
        if damaged < count {
            outputs.commit(draft)?;
        }
        Ok(damaged < count)
    }

    fn open_session(&self, path: &Path, options: &Options, stop: &Arc<AtomicBool>) -> Result<Session> {
        let (jobs, progress) = (self.jobs()?, progress_bar());
        let (mut replay, edits) = (self.open_log(Some(path), &options.identity)?, Edits::read(path)?);
        replay.as_mut().map_or(Ok(()), |log| edits.check(log))?;
        let outputs = self.reserve(&jobs, Some(&edits))?;
        let (journal, mut opening, count) =
            (Journal::open(path, self.copy_options())?, Opening::new(&options.identity)?, jobs.len());
        let mut redactor = Redactor::new(options, &outputs, replay, stop.clone(), progress.clone());
        redactor.keep = self.keep(&options.identity, count)?;
        let failed = do_each(jobs, stop, &progress, |Job { source, target }| {
            opening.add(&mut redactor, source, target)
        });
        ensure!(!stop.load(Relaxed), "stopped");
        ensure!(
            failed.len() < count,
            "there is nothing to edit; to search afresh, name a new file with --edits"
        );
        if !failed.is_empty() {
            say!(
                "{} of {count} inputs are left out; redact them on their own, or name a new file with --edits",
                failed.len()
            );
        }
        Session::new(opening, redactor, journal)
    }
}
