//! An ffmpeg whose messages are listened to, and which is killed when dropped.

use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, bail};
use ffmpeg_sidecar::child::FfmpegChild;
use ffmpeg_sidecar::command::FfmpegCommand;

use crate::ffmpeg::lines::{complaint, lines};
use crate::ffmpeg::process::spawn;

pub(super) struct Running {
    pub child: FfmpegChild,
    listener: Option<JoinHandle<Option<String>>>,
}

impl Running {
    /// `hear` is given each line of its standard error, on another thread.
    pub fn start(command: &mut FfmpegCommand, mut hear: impl FnMut(&str) + Send + 'static) -> Result<Self> {
        let mut child = spawn(command)?;
        let stderr = child.take_stderr().context("ffmpeg has no pipes")?;
        let listen = move || {
            lines(stderr).fold(None, |first: Option<String>, line| {
                hear(&line);
                first.or_else(|| complaint(&line).map(str::to_owned))
            })
        };
        Ok(Self { child, listener: Some(thread::spawn(listen)) })
    }

    /// Waits for its end. Returns its first complaint, which is the error if it failed.
    pub fn finish(&mut self) -> Result<Option<String>> {
        let status = self.child.wait()?;
        match self.listener.take().and_then(|listener| listener.join().ok()).flatten() {
            complaint if status.success() => Ok(complaint),
            Some(words) => bail!("{words}"),
            None => bail!("ffmpeg ended with {status}"),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
