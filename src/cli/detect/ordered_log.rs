//! The log of a batch whose pictures finish in any order.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, anyhow};
use faceswarm_log::{EndRecord, FrameRecord, LogWriter, Record};
use faceswarm_media::say;
use indicatif::{ProgressBar, ProgressStyle};

/// What became of one picture.
pub(super) enum Outcome {
    Searched(FrameRecord),
    Unreadable(anyhow::Error),
    /// An output could not be written, which ends the batch.
    Failed(anyhow::Error),
}

/// Puts outcomes back in order and logs each as soon as those before it are in.
pub(super) struct OrderedLog {
    log: LogWriter,
    waiting: BTreeMap<u64, Outcome>,
    next: u64,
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
        Self { log, waiting: BTreeMap::new(), next: 0, end: EndRecord::default(), failure: None, progress }
    }

    pub fn enter(&mut self, number: u64, outcome: Outcome, stop: &AtomicBool) {
        self.waiting.insert(number, outcome);
        while self.failure.is_none()
            && let Some(outcome) = self.waiting.remove(&self.next)
        {
            self.next += 1;
            self.progress.inc(1);
            match outcome {
                Outcome::Searched(record) => {
                    self.failure =
                        self.log.write(&Record::Frame(FrameRecord { frame: self.next - 1, ..record })).err();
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

    pub fn close(mut self, stopped: bool) -> Result<ExitCode> {
        self.progress.finish_and_clear();
        let failure =
            self.failure.or_else(|| stopped.then(|| anyhow!("stopped after {} pictures", self.next)));
        self.end.error = failure.as_ref().map(|error| format!("{error:#}"));
        let status = if self.end.damaged > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        let ended = self.log.write(&Record::End(self.end));
        failure.map_or(ended, Err).map(|()| status)
    }
}
