//! The video that is copied, as ffmpeg decodes it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use crossbeam_channel::unbounded;
use faceswarm_pictures::pixels::Size;
use ffmpeg_sidecar::command::FfmpegCommand;

use super::raw::{RawFormat, RawFrame};
use crate::probe::{Probe, Stream, ratio};
use crate::process::{command, file_argument, passthrough};
use crate::running::Running;
use crate::view::View;

pub(super) struct Original {
    pub path: PathBuf,
    pub video: Stream,
    pub view: View,
    pub format: RawFormat,
    pub time_base: [u32; 2],
    /// Of the first frame, cropped and upright.
    pub size: Size,
    pub pixel_shape: Option<[u32; 2]>,
}

impl Original {
    /// An error gives the bare cause.
    pub fn open(path: &Path, probe: &Probe) -> Result<Self> {
        let video = probe.video().context("it has no video")?.clone();
        let mut original = Self {
            path: path.into(),
            view: View::of(path)?,
            format: RawFormat::holding(if alpha_decoder(&video).is_some() {
                "yuva420p"
            } else {
                &video.pix_fmt
            }),
            time_base: ratio(&video.time_base).context("it has no clock")?,
            size: Size { width: video.width, height: video.height },
            pixel_shape: None,
            video,
        };
        (original.size, original.pixel_shape) = original.first_frame_shape()?;
        original.size.check_video_limit()?;
        Ok(original)
    }

    pub fn blank_frame(&self) -> RawFrame {
        RawFrame::new(
            self.format,
            [self.size.width as usize, self.size.height as usize],
            self.is_full_range(),
        )
    }

    pub fn is_full_range(&self) -> bool {
        self.video.color_range.as_deref() == Some("pc") || self.video.pix_fmt.starts_with("yuvj")
    }

    /// The pixel format that the frames come in. Full range has names of its own, lest it be converted.
    pub fn decoded_format(&self) -> String {
        let is_jpeg = self.video.pix_fmt.starts_with("yuvj");
        self.format.name().replace("yuv", if is_jpeg { "yuvj" } else { "yuv" })
    }

    /// It lacks only its output. `showinfo` describes each frame, after `filters`.
    pub fn decode_command(&self, filters: &str) -> FfmpegCommand {
        let mut command = command();
        if let Some(decoder) = alpha_decoder(&self.video) {
            command.args([&format!("-c:{}", self.video.index), decoder]);
        }
        command.arg("-copyts").args(self.view.input_option()).input(file_argument(&self.path));
        command.map(format!("0:{}", self.video.index)).args(passthrough());
        command.args(["-vf", &self.view.filters_before(&format!("{filters},showinfo=checksum=0"))]);
        command
    }

    /// The stream's header tells only how frames are stored.
    fn first_frame_shape(&self) -> Result<(Size, Option<[u32; 2]>)> {
        let (sender, described) = unbounded();
        let mut command = self.decode_command("null");
        let mut ffmpeg = Running::start(command.frames(1).format("null").output("-"), move |line| {
            if let Some((_, fields)) = frame_description(line) {
                let field = |name| fields.split_ascii_whitespace().find_map(|field| field.strip_prefix(name));
                let sides = field("s:").and_then(|size| ratio(&size.replace('x', ":")));
                let _ = sender.send((sides, field("sar:").and_then(ratio)));
            }
        })?;
        ffmpeg.finish()?;
        let Ok((Some([width, height]), pixel_shape)) = described.recv() else { bail!("it has no frames") };
        Ok((Size { width, height }, pixel_shape))
    }
}

/// VP8 and VP9 keep their alpha beside the frames, where ffmpeg's own decoders do not look. Without it, whatever
/// was keyed out would come to light.
fn alpha_decoder(video: &Stream) -> Option<&'static str> {
    let has_alpha =
        video.tags.iter().any(|(name, value)| name.eq_ignore_ascii_case("alpha_mode") && value != "0");
    match video.codec_name.as_str() {
        "vp8" if has_alpha => Some("libvpx"),
        "vp9" if has_alpha => Some("libvpx-vp9"),
        _ => None,
    }
}

/// The timestamp and the later fields of a frame's line from `showinfo`. The program's own lines quote tags,
/// which may look like anything.
pub(super) fn frame_description(line: &str) -> Option<(Option<i64>, &str)> {
    let (before, after) = line.split_once(" pts_time:").filter(|_| !line.starts_with("[info] "))?;
    Some((before.rsplit_once(" pts:")?.1.trim().parse().ok(), after))
}
