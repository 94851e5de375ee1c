//! Work that takes a while, of which the page shows the progress.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use crossbeam_channel::{Receiver, Sender, unbounded};
use faceswarm_redact::Bounds;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(crate) enum Job {
    Place { id: Option<u64>, input: u32, frame: u64, bounds: Bounds },
    Export,
    Quit,
}

/// What an export wrote.
#[derive(Clone, Serialize)]
pub struct Report {
    pub lines: Vec<String>,
    /// Whether every input has its copy.
    pub is_whole: bool,
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Status {
    /// The kind of job in hand.
    running: Option<&'static str>,
    /// What it is at, and the share of that which is done.
    step: String,
    done: f64,
    /// Of the last job.
    report: Option<Report>,
    error: Option<String>,
}

pub(crate) struct Jobs {
    pub progress: ProgressBar,
    /// The user has asked for a box to be carried no further.
    pub is_enough: AtomicBool,
    status: Mutex<Status>,
    sender: Sender<Job>,
}

impl Jobs {
    pub fn new() -> (Self, Receiver<Job>) {
        let (sender, receiver) = unbounded();
        (
            Self {
                progress: ProgressBar::hidden(),
                is_enough: false.into(),
                status: Mutex::default(),
                sender,
            },
            receiver,
        )
    }

    /// No job can start while the guard is held, so an export never misses a correction.
    pub fn idle(&self) -> Result<MutexGuard<'_, Status>> {
        let status = self.lock();
        ensure!(status.running.is_none(), "Wait for the work in hand to finish.");
        Ok(status)
    }

    pub fn start(&self, job: Job) -> Result<()> {
        let running = Some(if matches!(job, Job::Place { .. }) { "place" } else { "export" });
        *self.idle()? = Status { running, ..Status::default() };
        self.is_enough.store(false, Relaxed);
        self.progress.reset();
        self.progress.set_prefix("");
        self.progress.set_message("");
        self.sender.send(job).map_err(|_| anyhow::anyhow!("The editor has ended."))
    }

    pub fn finish(&self, outcome: Result<Option<Report>, String>) {
        *self.lock() =
            Status { error: outcome.clone().err(), report: outcome.unwrap_or(None), ..Status::default() };
    }

    pub fn status(&self) -> Status {
        let done = self.progress.position() as f64 / self.progress.length().unwrap_or(0).max(1) as f64;
        Status { step: self.progress.prefix() + &self.progress.message(), done, ..self.lock().clone() }
    }

    fn lock(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
