//! Ending a decoder from another thread, even while the capture thread waits on it.

use std::io;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use ffmpeg_sidecar::child::FfmpegChild;

/// A running ffmpeg, which is killed when dropped.
pub(super) struct Process(Mutex<FfmpegChild>);

impl Process {
    pub fn wait(&self) -> io::Result<ExitStatus> {
        lock(&self.0).wait()
    }

    pub fn kill(&self) {
        let mut child = lock(&self.0);
        let _ = child.kill();
        let _ = child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Knows a source's latest ffmpeg. Its clones share it.
#[derive(Clone, Default)]
pub struct KillSwitch(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    process: Weak<Process>,
    is_thrown: bool,
}

impl KillSwitch {
    /// Kills the present process, and lets no other start.
    pub fn kill(&self) {
        let mut state = lock(&self.0);
        state.is_thrown = true;
        state.process.upgrade().inspect(|process| process.kill());
    }

    /// Starting under the lock leaves no moment at which a new process could be missed.
    pub(super) fn start(
        &self,
        spawn: impl FnOnce() -> anyhow::Result<FfmpegChild>,
    ) -> anyhow::Result<Arc<Process>> {
        let mut state = lock(&self.0);
        anyhow::ensure!(!state.is_thrown, "the source has been closed");
        let process = Arc::new(Process(Mutex::new(spawn()?)));
        state.process = Arc::downgrade(&process);
        Ok(process)
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
