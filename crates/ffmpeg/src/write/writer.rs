//! One run of a job: frames in, a checked file out.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ChildStdin;

use anyhow::{Context, Result, anyhow, bail};
use faceswarm_files::output::Draft;

use super::check::{Expected, check};
use super::job::Job;
use crate::process::{file_argument, widen_pipe};
use crate::running::Running;

/// Its errors give the bare cause.
pub struct Writer {
    job: Job,
    path: PathBuf,
    ffmpeg: Running,
    input: Option<ChildStdin>,
    /// Where the frames go first, if the file is to have a rotation.
    unturned: Option<Draft>,
    expected: Expected,
}

impl Writer {
    pub fn start(job: &Job, path: &Path) -> Result<Self> {
        Self::start_as(job, path, false)
    }

    pub(super) fn start_as(job: &Job, path: &Path, is_rehearsal: bool) -> Result<Self> {
        let unturned = (job.rotation != 0).then(|| Draft::beside(path)).transpose()?;
        let mut command = job.encode_command(unturned.as_ref().map_or(path, Draft::path), is_rehearsal);
        let mut ffmpeg = Running::start(&mut command, |_| {})?;
        let input = ffmpeg.child.take_stdin().context("ffmpeg has no pipes")?;
        widen_pipe(&input);
        let expected = Expected { is_rehearsal, frames: 0, seconds: 0.0 };
        let mut writer =
            Self { job: job.clone(), path: path.into(), ffmpeg, input: Some(input), unturned, expected };
        writer.send(&job.feed.header())?;
        Ok(writer)
    }

    pub fn frames(&self) -> u64 {
        self.expected.frames
    }

    pub fn write(&mut self, pixels: &[u8], timestamp: i64) -> Result<()> {
        self.expected.frames += 1;
        self.expected.seconds = self.job.feed.seconds(timestamp);
        self.send(&self.job.feed.frame_header(timestamp)?)?;
        self.send(pixels)
    }

    /// Returns the kinds of side data that the file's video has, as ffprobe names them.
    pub fn finish(&mut self) -> Result<Vec<String>> {
        self.close()?;
        if let Some(unturned) = self.unturned.take() {
            Running::start(&mut self.job.rotate_command(unturned.path(), &self.path), |_| {})?.finish()?;
        }
        check(&self.job, &self.path, self.expected)
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        if self.input.as_mut().is_some_and(|input| input.write_all(bytes).is_ok()) {
            return Ok(());
        }
        self.close()?;
        bail!("ffmpeg stopped early")
    }

    fn close(&mut self) -> Result<()> {
        self.input = None;
        let address = file_argument(&self.path).display().to_string();
        self.ffmpeg.finish().map_err(|error| match error.to_string() {
            words if words.contains("output format") => {
                anyhow!("ffmpeg knows no video format by that ending; use .mp4")
            }
            words if words.contains("Unknown encoder") => {
                anyhow!("{words}; install an ffmpeg that has it, or choose another ending")
            }
            words => anyhow!(words.replace(&format!("{address}: "), "")),
        })
    }
}
