//! `--output`: the annotated video, encoded by the `ffmpeg` program.

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ChildStdin;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, bail};
use faceswarm_core::Pose;
use ffmpeg_sidecar::child::FfmpegChild;
use image::imageops::{self, FilterType};

use super::overlay::Style;
use super::{Canvas, Processed, Shot, Sink};
use crate::ffmpeg;
use crate::files::walk;
use crate::source::y4m::widen_pipe;

/// With blur, frames wait this long, so that a face can be hidden in those from before it was found.
const HINDSIGHT_FRAMES: usize = 15;
/// A longer gap in the source is shortened to this.
const LONGEST_FREEZE_SECONDS: f64 = 60.0;

pub struct VideoWriter {
    encoder: Encoder,
    size: (usize, usize),
    style: Style,
    waiting: VecDeque<Shot>,
    spare: Option<Shot>,
    canvas: Canvas,
    clock: Clock,
}

impl VideoWriter {
    /// Replaces what is at `path`, so check first. `size` is the first frame's.
    pub fn create(path: &Path, size: (usize, usize), fps: f64, style: Style) -> Result<Self> {
        // Some files state their timer's rate, such as 1000, for their frame rate.
        let fps = if (0.01..=240.0).contains(&fps) { fps } else { 30.0 };
        let encoder = Encoder::start(path, size, fps)?;
        let clock = Clock { fps, start: None, written: 0 };
        Ok(Self {
            encoder,
            size,
            style,
            waiting: VecDeque::new(),
            spare: None,
            canvas: Canvas::default(),
            clock,
        })
    }

    fn hide_in_hindsight(&mut self, processed: Processed<'_>) {
        let Some(last) = self.waiting.back() else { return };
        let newcomers: Vec<_> = processed
            .faces
            .iter()
            .filter(|face| last.faces.iter().all(|known| known.id != face.id))
            .collect();
        for (age, shot) in self.waiting.iter_mut().rev().enumerate() {
            // The further back, the further it may have moved.
            let grown = |pose: Pose| Pose { size: pose.size * (1.1 + 0.04 * age as f32), ..pose };
            shot.unreported.extend(newcomers.iter().map(|face| grown(face.pose)));
        }
    }

    fn write_down_to(&mut self, keep: usize) -> Result<()> {
        while self.waiting.len() > keep
            && let Some(shot) = self.waiting.pop_front()
        {
            let Some(repeats) = self.clock.repeats_before(shot.frame.time) else { continue };
            (0..repeats).try_for_each(|_| self.encoder.write(&self.canvas))?;
            shot.draw(&mut self.canvas, self.style);
            if (self.canvas.width, self.canvas.height) != self.size {
                let (width, height) = (self.size.0 as u32, self.size.1 as u32);
                self.canvas = Canvas::from_rgb(&imageops::resize(
                    &self.canvas.to_rgb(),
                    width,
                    height,
                    FilterType::Triangle,
                ));
            }
            self.encoder.write(&self.canvas)?;
            self.spare = Some(shot);
        }
        Ok(())
    }
}

impl Sink for VideoWriter {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()> {
        if self.style.blur {
            self.hide_in_hindsight(processed);
        }
        let mut shot = self.spare.take().unwrap_or_default();
        shot.copy_from(processed);
        self.waiting.push_back(shot);
        self.write_down_to(if self.style.blur { HINDSIGHT_FRAMES } else { 0 })
    }

    fn finish(&mut self) -> Result<()> {
        self.write_down_to(0)?;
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
