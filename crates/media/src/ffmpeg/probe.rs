//! What `ffprobe` says of a file.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use ffmpeg_sidecar::ffprobe::ffprobe_path;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::process::{NotInstalled, file_argument};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Probe {
    pub streams: Vec<Stream>,
    pub format: Format,
    pub chapters: Vec<Value>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Format {
    pub format_name: String,
    pub start_time: Option<String>,
    pub tags: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Stream {
    pub index: usize,
    pub codec_type: String,
    pub codec_name: String,
    pub codec_tag_string: String,
    pub width: usize,
    pub height: usize,
    pub pix_fmt: String,
    pub sample_aspect_ratio: String,
    pub time_base: String,
    pub r_frame_rate: String,
    pub field_order: String,
    pub color_range: Option<String>,
    pub color_space: Option<String>,
    pub color_transfer: Option<String>,
    pub color_primaries: Option<String>,
    pub chroma_location: Option<String>,
    pub closed_captions: u8,
    pub nb_read_packets: String,
    pub disposition: BTreeMap<String, u8>,
    pub tags: BTreeMap<String, String>,
    pub side_data_list: Vec<SideData>,
}

pub(super) type SideData = Map<String, Value>;

impl Probe {
    /// An error gives the bare cause.
    pub fn of(path: &Path) -> Result<Self> {
        ask(path, &["-show_streams", "-show_format", "-show_chapters"])
    }

    /// Reads the whole file, to fill in `nb_read_packets`.
    pub fn counting(path: &Path) -> Result<Self> {
        ask(path, &["-show_streams", "-count_packets"])
    }

    /// The video that a player shows, which is the one that [`Decoder`](super::decoder::Decoder) takes.
    pub fn video(&self) -> Option<&Stream> {
        let videos = self.streams.iter().filter(|stream| stream.is_video() && !stream.is("attached_pic"));
        videos.min_by_key(|video| !video.is("default"))
    }
}

impl Stream {
    pub fn is_video(&self) -> bool {
        self.codec_type == "video"
    }

    pub fn is(&self, disposition: &str) -> bool {
        self.disposition.get(disposition) == Some(&1)
    }
}

/// What travels with a stream's first frames, as the levels of HDR10 do.
pub(super) fn frame_side_data(path: &Path, stream: usize) -> Result<Vec<SideData>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Answer {
        frames: Vec<Frame>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Frame {
        side_data_list: Vec<SideData>,
    }
    let options = ["-select_streams", &stream.to_string(), "-show_frames", "-read_intervals", "%+#1"];
    Ok(ask::<Answer>(path, &options)?.frames.into_iter().flat_map(|frame| frame.side_data_list).collect())
}

/// From `30000/1001` or `4:3`. Neither part is zero.
pub(super) fn ratio(text: &str) -> Option<[u32; 2]> {
    let (above, below) = text.split_once(['/', ':'])?;
    Some([above.parse().ok()?, below.parse().ok()?]).filter(|parts| !parts.contains(&0))
}

fn ask<T: DeserializeOwned>(path: &Path, options: &[&str]) -> Result<T> {
    let (mut command, address) = (Command::new(ffprobe_path()), file_argument(path));
    command.args(["-v", "error", "-of", "json"]).args(options).arg(&address).stdin(Stdio::null());
    let answer = command.output().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => NotInstalled.into(),
        _ => anyhow!("cannot start ffprobe: {error}"),
    })?;
    let words = String::from_utf8_lossy(&answer.stderr).replace(&format!("{}: ", address.display()), "");
    ensure!(answer.status.success(), "{}", words.lines().last().unwrap_or("ffprobe failed"));
    serde_json::from_str(&String::from_utf8_lossy(&answer.stdout)).context("ffprobe's answer makes no sense")
}
