//! The log of a batch whose pictures finish in any order.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, anyhow};
use faceswarm_log::{EndRecord, FrameRecord, LogWriter, Record};
use indicatif::{ProgressBar, ProgressStyle};

use crate::cures::{describe, say_error};

/// What became of one picture.
#[allow(clippy::large_enum_variant, reason = "nearly every outcome is the large one")]
pub(super) enum Outcome {
    Searched(FrameRecord),
    Unreadable(anyhow::Error),
    /// An output could not be written, which ends the batch.
    Failed(anyhow::Error),
}

/// Puts outcomes back in order and logs each as soon as those before it are in.
pub(super) struct OrderedLog {
    log: LogWriter,
    waiting: BTreeMap<u64, Vec<Outcome>>,
    next_file: u64,
    end: EndRecord,
    failure: Option<anyhow::Error>,
    progress: ProgressBar,
}

impl OrderedLog {
    pub fn new(log: LogWriter, show_progress: bool) -> Self {
        let style =
            ProgressStyle::with_template("{pos} pictures in {elapsed}").expect("the template is well formed");
        let progress =
            if show_progress { ProgressBar::no_length().with_style(style) } else { ProgressBar::hidden() };
        Self {
            log,
            waiting: BTreeMap::new(),
            next_file: 0,
            end: EndRecord::default(),
            failure: None,
            progress,
        }
    }

    /// Takes the pages of the file with this number.
    pub fn enter(&mut self, number: u64, pages: Vec<Outcome>, stop: &AtomicBool) {
        self.waiting.insert(number, pages);
        while self.failure.is_none()
            && let Some(pages) = self.waiting.remove(&self.next_file)
        {
            self.next_file += 1;
            self.failure = pages.into_iter().try_for_each(|page| self.write(page)).err();
        }
        stop.fetch_or(self.failure.is_some(), Relaxed);
    }

    fn write(&mut self, outcome: Outcome) -> Result<()> {
        self.progress.inc(1);
        match outcome {
            Outcome::Searched(record) => {
                self.log.write(&Record::Frame(FrameRecord {
                    frame: self.end.frames + self.end.damaged,
                    ..record
                }))?;
                self.end.frames += 1;
            }
            Outcome::Unreadable(error) => {
                say_error(&error);
                self.end.damaged += 1;
            }
            Outcome::Failed(error) => return Err(error),
        }
        Ok(())
    }

    pub fn close(mut self, stopped: bool) -> Result<ExitCode> {
        self.progress.finish_and_clear();
        let failure =
            self.failure.or_else(|| stopped.then(|| anyhow!("stopped after {} pictures", self.next_file)));
        self.end.error = failure.as_ref().map(describe);
        let status = if self.end.damaged > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        let ended = self.log.write(&Record::End(self.end));
        failure.map_or(ended, Err).map(|()| status)
    }
}
