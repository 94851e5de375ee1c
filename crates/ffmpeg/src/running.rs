//! An ffmpeg whose messages are listened to, and which is killed when dropped.

use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, bail};
use ffmpeg_sidecar::child::FfmpegChild;
use ffmpeg_sidecar::command::FfmpegCommand;

use super::lines::{complaint, lines};
use super::process::spawn;

/// After these ffmpeg may still end with status 0.
const WRITE_ERRORS: [&str; 3] = ["Error writing", "Error closing", "No space left"];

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
                // While an input is opened, its decoders complain of whatever precedes its first key frame.
                let first = first.filter(|_| !line.starts_with("[info] Input #"));
                match (first, complaint(&line)) {
                    (Some(first), Some(words)) if is_write_error(words) && !is_write_error(&first) => {
                        Some(words.into())
                    }
                    (first, words) => first.or(words.map(Into::into)),
                }
            })
        };
        Ok(Self { child, listener: Some(thread::spawn(listen)) })
    }

    /// Waits for its end. If it failed, the error is the complaint most likely to say why.
    pub fn finish(&mut self) -> Result<()> {
        let status = self.child.wait()?;
        match self.listener.take().and_then(|listener| listener.join().ok()).flatten() {
            Some(words) if !status.success() || is_write_error(&words) => bail!("{words}"),
            _ if status.success() => Ok(()),
            _ => bail!("ffmpeg ended with {status}"),
        }
    }
}

fn is_write_error(words: &str) -> bool {
    WRITE_ERRORS.iter().any(|error| words.contains(error))
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
