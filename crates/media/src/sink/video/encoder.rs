//! Screen pixels in, a video file out, by the `ffmpeg` program.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, bail};
use ffmpeg_sidecar::child::FfmpegChild;
use ffmpeg_sidecar::command::FfmpegCommand;

use super::output::VideoOutput;
use super::sound::Sound;
use crate::ffmpeg;
use crate::files::walk;
use crate::pixels::{Matrix, Size};

/// The formats that are sure to keep colour tags.
const TAGGED: [&str; 5] = ["mp4", "m4v", "mov", "mkv", "webm"];

pub(super) struct Encoder {
    path: PathBuf,
    child: FfmpegChild,
    input: Option<ChildStdin>,
    /// Gives ffmpeg's first complaint.
    listener: Option<JoinHandle<Option<String>>>,
}

impl Encoder {
    pub fn start(path: &Path, size: Size, fps: f64, sound: Option<&Sound>) -> Result<Self> {
        let cannot_write = || format!("cannot write {}", path.display());
        size.check_video_limit().with_context(cannot_write)?;
        let mut command = ffmpeg::command();
        command.format("rawvideo").pix_fmt(if cfg!(target_endian = "little") { "bgr0" } else { "0rgb" });
        command.size(size.width, size.height).args(["-framerate", &fps.to_string()]).input("pipe:0");
        sound.inspect(|sound| sound.add_to(&mut command, path));
        set_colours(&mut command, path, size);
        set_quality(&mut command, path);
        command.overwrite().output(ffmpeg::file_argument(path));
        shield_from_ctrl_c(command.as_inner_mut());
        let mut child = ffmpeg::spawn(&mut command).with_context(cannot_write)?;
        let (input, stderr) = child.take_stdin().zip(child.take_stderr()).context("ffmpeg has no pipes")?;
        ffmpeg::widen_pipe(&input);
        let listen = move || {
            ffmpeg::lines(stderr)
                .fold(None, |first, line| first.or_else(|| ffmpeg::complaint(&line).map(str::to_owned)))
        };
        Ok(Self { path: path.into(), child, input: Some(input), listener: Some(thread::spawn(listen)) })
    }
}

impl VideoOutput for Encoder {
    fn write(&mut self, pixels: &[u32]) -> Result<()> {
        if self.input.as_mut().is_some_and(|input| input.write_all(bytemuck::cast_slice(pixels)).is_ok()) {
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

/// 4:2:0 with even sides, which is what players can show. Pictures have colours of their own.
fn set_colours(command: &mut FfmpegCommand, path: &Path, size: Size) {
    if walk::is_picture(path) {
        return;
    }
    // Where the tags may be lost, the matrix is the one that a player will guess.
    let is_bt709 = walk::has_extension(path, &TAGGED) || Matrix::usual_for(size) == Matrix::Bt709;
    let matrix = if is_bt709 { "bt709" } else { "smpte170m" };
    let filters = [
        "pad=ceil(iw/2)*2:ceil(ih/2)*2",
        &format!("scale=out_color_matrix={matrix}:out_range=tv,format=yuv420p"),
        &format!("setparams=range=tv:colorspace={matrix}:color_primaries=bt709:color_trc=bt709"),
    ];
    command.args(["-vf", &filters.join(",")]);
    // Before ffmpeg 5, an encoder does not take its tags from the frames.
    command.args([
        "-color_range",
        "tv",
        "-colorspace",
        matrix,
        "-color_primaries",
        "bt709",
        "-color_trc",
        "bt709",
    ]);
}

/// Fast enough to keep up with a camera.
fn set_quality(command: &mut FfmpegCommand, path: &Path) {
    if walk::has_extension(path, &["mp4", "m4v", "mov", "mkv"]) {
        command.preset("veryfast");
    } else if walk::has_extension(path, &["webm"]) {
        command.args(["-deadline", "realtime", "-cpu-used", "8"]);
    } else {
        command.args(["-q:v", "3"]);
    }
}

/// It then ends when its input does, and leaves a whole file even if we are killed.
fn shield_from_ctrl_c(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const NEW_PROCESS_GROUP_AND_NO_WINDOW: u32 = 0x0800_0200;
        std::os::windows::process::CommandExt::creation_flags(command, NEW_PROCESS_GROUP_AND_NO_WINDOW);
    }
}
