//! `--output`: the annotated video, encoded by the `ffmpeg` program.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ChildStdin;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, bail};
use ffmpeg_sidecar::child::FfmpegChild;
use image::imageops::{self, FilterType};

use super::overlay::{Style, draw_frame};
use super::{Canvas, Processed, Sink};
use crate::ffmpeg;
use crate::files::walk;
use crate::source::y4m::widen_pipe;

/// A longer gap in the source is shortened to this.
const LONGEST_FREEZE_SECONDS: f64 = 60.0;

pub struct VideoWriter {
    encoder: Encoder,
    size: (usize, usize),
    style: Style,
    canvas: Canvas,
    clock: Clock,
}

impl VideoWriter {
    /// `path` is from a [`Recording`](crate::files::output::Recording). `size` is the first frame's.
    pub fn create(path: &Path, size: (usize, usize), fps: f64, style: Style) -> Result<Self> {
        // Some files state their timer's rate, such as 1000, for their frame rate.
        let fps = if (0.01..=240.0).contains(&fps) { fps } else { 30.0 };
        let encoder = Encoder::start(path, size, fps)?;
        let clock = Clock { fps, start: None, written: 0 };
        Ok(Self { encoder, size, style, canvas: Canvas::default(), clock })
    }
}

impl Sink for VideoWriter {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()> {
        let Some(repeats) = self.clock.repeats_before(processed.frame.time) else { return Ok(()) };
        (0..repeats).try_for_each(|_| self.encoder.write(&self.canvas))?;
        draw_frame(&mut self.canvas, processed, self.style);
        if (self.canvas.width, self.canvas.height) != self.size {
            let (width, height) = (self.size.0 as u32, self.size.1 as u32);
            self.canvas = Canvas::from_rgb(&imageops::resize(
                &self.canvas.to_rgb(),
                width,
                height,
                FilterType::Triangle,
            ));
        }
        self.encoder.write(&self.canvas)
    }

    fn finish(&mut self) -> Result<()> {
        self.encoder.finish()
    }
}

/// Fits frames that come at any times to a steady rate, so that the video plays at true speed.
struct Clock {
    fps: f64,
    start: Option<f64>,
    written: u64,
}

impl Clock {
    /// How often to repeat the last frame before this one, or `None` if this one is too early to show.
    fn repeats_before(&mut self, time: f64) -> Option<u64> {
        let start = self.start.get_or_insert(time);
        let behind = (time - *start) * self.fps - self.written as f64;
        if behind < -1.5 {
            return None;
        }
        let too_long = (behind - LONGEST_FREEZE_SECONDS * self.fps).max(0.0);
        *start += too_long / self.fps;
        // Jitter of less than three quarters of a frame repeats nothing.
        let repeats = (behind - too_long + 0.25) as u64;
        self.written += repeats + 1;
        Some(repeats)
    }
}

struct Encoder {
    path: PathBuf,
    child: FfmpegChild,
    input: Option<ChildStdin>,
    /// Gives ffmpeg's first complaint.
    listener: Option<JoinHandle<Option<String>>>,
}

impl Encoder {
    fn start(path: &Path, (width, height): (usize, usize), fps: f64) -> Result<Self> {
        let mut command = ffmpeg::command();
        command.format("rawvideo").pix_fmt(if cfg!(target_endian = "little") { "bgr0" } else { "0rgb" });
        command.size(width as u32, height as u32).args(["-framerate", &fps.to_string()]).input("pipe:0");
        if !walk::has_extension(path, &["gif"]) {
            // What players can show, and it needs even sides.
            command.args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2"]).pix_fmt("yuv420p");
        }
        if walk::has_extension(path, &["mp4", "m4v", "mov", "mkv"]) {
            command.preset("veryfast");
        } else if walk::has_extension(path, &["webm"]) {
            command.args(["-deadline", "realtime", "-cpu-used", "8"]);
        } else {
            command.args(["-q:v", "3"]);
        }
        command.overwrite().output(ffmpeg::file_argument(path));
        // Out of Ctrl-C's reach, it ends when its input does and leaves a whole file, even if we are killed.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command.as_inner_mut(), 0);
        #[cfg(windows)]
        {
            const NEW_PROCESS_GROUP_AND_NO_WINDOW: u32 = 0x0800_0200;
            std::os::windows::process::CommandExt::creation_flags(
                command.as_inner_mut(),
                NEW_PROCESS_GROUP_AND_NO_WINDOW,
            );
        }
        let mut child = ffmpeg::spawn(&mut command)?;
        let (input, stderr) = child.take_stdin().zip(child.take_stderr()).context("ffmpeg has no pipes")?;
        widen_pipe(&input);
        let listen = move || {
            ffmpeg::lines(stderr)
                .fold(None, |first, line| first.or_else(|| ffmpeg::complaint(&line).map(str::to_owned)))
        };
        Ok(Self { path: path.into(), child, input: Some(input), listener: Some(thread::spawn(listen)) })
    }

    fn write(&mut self, canvas: &Canvas) -> Result<()> {
        if self
            .input
            .as_mut()
            .is_some_and(|input| input.write_all(bytemuck::cast_slice(&canvas.pixels)).is_ok())
        {
            return Ok(());
        }
        self.finish()?;
        bail!("cannot write {}: ffmpeg stopped early", self.path.display())
    }

    fn finish(&mut self) -> Result<()> {
        self.input = None;
        let status = self.child.wait()?;
        let cause = match self.listener.take().and_then(|listener| listener.join().ok()).flatten() {
            None if status.success() => return Ok(()),
            None => format!("ffmpeg ended with {status}"),
            Some(words) if words.contains("output format") => {
                "ffmpeg knows no video format by that ending; use .mp4".into()
            }
            Some(words) => words.replace(&format!("{}: ", ffmpeg::file_argument(&self.path).display()), ""),
        };
        bail!("cannot write {}: {cause}", self.path.display())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repeats(times: &[f64]) -> Vec<Option<u64>> {
        let mut clock = Clock { fps: 10.0, start: None, written: 0 };
        times.iter().map(|&time| clock.repeats_before(time)).collect()
    }

    #[test]
    fn frames_on_time_are_written_once_each() {
        assert_eq!(repeats(&[5.0, 5.14, 5.17, 5.3]), [Some(0); 4]);
    }

    #[test]
    fn gaps_are_filled_up_to_a_limit_and_bursts_are_thinned() {
        assert_eq!(
            repeats(&[0.0, 0.3, 0.31, 0.32, 9000.0, 9000.1]),
            [Some(0), Some(2), Some(0), None, Some(600), Some(0)]
        );
    }
}
