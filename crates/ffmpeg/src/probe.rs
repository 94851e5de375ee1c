//! What `ffprobe` says of a file.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use ffmpeg_sidecar::ffprobe::ffprobe_path;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::lines::lines;
use super::process::{NotInstalled, file_argument, shield_from_ctrl_c};

/// The formats whose clock may jump where a recording was paused or joined.
const BROADCAST_FORMATS: [&str; 5] = ["mpegts", "mpeg", "hls", "ogg", "dhav"];

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Probe {
    pub streams: Vec<Stream>,
    pub format: Format,
    pub chapters: Vec<Chapter>,
    pub frames: Vec<Frame>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Chapter {
    pub end_time: String,
    pub tags: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Frame {
    pub stream_index: usize,
    pub side_data_list: Vec<SideData>,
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
    pub profile: String,
    pub width: u32,
    pub height: u32,
    pub pix_fmt: String,
    pub time_base: String,
    pub start_time: String,
    pub r_frame_rate: String,
    pub field_order: String,
    pub color_range: Option<String>,
    pub color_space: Option<String>,
    pub color_transfer: Option<String>,
    pub color_primaries: Option<String>,
    pub chroma_location: Option<String>,
    pub channels: u32,
    pub sample_rate: String,
    pub nb_frames: String,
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

    /// Of the streams that `specifier` names, as ffmpeg spells it.
    pub fn with_first_frame(path: &Path, specifier: &str) -> Result<Self> {
        ask(path, &["-select_streams", specifier, "-show_streams", "-show_frames", "-read_intervals", "%+#1"])
    }

    /// The video that a player shows. An animated AVIF also has a still, for viewers that play nothing.
    pub fn video(&self) -> Option<&Stream> {
        let videos = self.streams.iter().filter(|stream| stream.is_video() && !stream.is("attached_pic"));
        videos.min_by_key(|video| (video.is_still(), !video.is("default")))
    }
}

impl Stream {
    pub fn is_video(&self) -> bool {
        self.codec_type == "video"
    }

    pub fn is_still(&self) -> bool {
        self.nb_frames == "1"
    }

    pub fn is(&self, disposition: &str) -> bool {
        self.disposition.get(disposition) == Some(&1)
    }
}

/// The seconds past which a gap in a file of this format is a jump of its clock, which players skip.
pub fn longest_gap(format: &str) -> f64 {
    if BROADCAST_FORMATS.contains(&format) { 10.0 } else { f64::INFINITY }
}

/// From `30000/1001` or `4:3`. Neither part is zero.
pub(super) fn ratio(text: &str) -> Option<[u32; 2]> {
    let (above, below) = text.split_once(['/', ':'])?;
    Some([above.parse().ok()?, below.parse().ok()?]).filter(|parts| !parts.contains(&0))
}

fn ask(path: &Path, options: &[&str]) -> Result<Probe> {
    let mut answer = Vec::new();
    run_ffprobe(path, &[&["-of", "json"], options].concat(), |mut pipe| pipe.read_to_end(&mut answer))??;
    serde_json::from_str(&String::from_utf8_lossy(&answer)).context("ffprobe's answer makes no sense")
}

/// `read` is given the answer as it comes. An error gives the bare cause.
pub(super) fn run_ffprobe<T>(
    path: &Path,
    options: &[&str],
    read: impl FnOnce(ChildStdout) -> T,
) -> Result<T> {
    let (mut command, address) = (Command::new(ffprobe_path()), file_argument(path));
    command.args(["-v", "error"]).args(options).arg(&address);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    shield_from_ctrl_c(&mut command);
    let mut child = command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => NotInstalled.into(),
        _ => anyhow!("cannot start ffprobe: {error}"),
    })?;
    let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).context("ffprobe has no pipes")?;
    let listener = thread::spawn(move || lines(stderr).last());
    let answer = read(stdout);
    let words = listener.join().ok().flatten().unwrap_or_else(|| "ffprobe failed".into());
    ensure!(child.wait()?.success(), "{}", words.trim().replace(&format!("{}: ", address.display()), ""));
    Ok(answer)
}
