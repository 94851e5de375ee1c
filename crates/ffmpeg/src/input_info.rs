//! What ffmpeg says of its input on opening it.

use std::collections::BTreeMap;

use faceswarm_pictures::pixels::Size;
use ffmpeg_sidecar::log_parser::try_parse_duration;

use super::lines::Line;

/// What ffmpeg itself assumes when a video states no rate.
const UNKNOWN_FPS: f64 = 25.0;

#[derive(Debug, Clone, Default)]
pub struct InputInfo {
    /// ffmpeg's name for the container, such as `mpjpeg` or `matroska,webm`.
    pub format: String,
    /// In seconds, of the longest stream, which may be the sound.
    pub duration: Option<f64>,
    fps: Option<f64>,
    /// By index, without cover pictures.
    videos: BTreeMap<u32, VideoStream>,
    /// What follows describes the output.
    is_listed: bool,
}

#[derive(Debug, Clone)]
struct VideoStream {
    is_default: bool,
    size: Option<Size>,
}

impl InputInfo {
    /// The stated rate. Frames' own times are the truth.
    pub fn fps(&self) -> f64 {
        self.fps.unwrap_or(UNKNOWN_FPS)
    }

    /// How many frames there are, roughly.
    pub fn frames(&self) -> Option<u64> {
        self.duration.map(|seconds| (seconds * self.fps()).round() as u64)
    }

    /// The index of the video stream that a player shows, unless that is simply the first.
    pub(super) fn later_default_video(&self) -> Option<u32> {
        let (position, (&index, _)) =
            self.videos.iter().enumerate().find(|(_, (_, video))| video.is_default)?;
        (position > 0).then_some(index)
    }

    /// The stored size of the video that a player shows.
    pub(super) fn size(&self) -> Option<Size> {
        self.videos.values().min_by_key(|video| !video.is_default)?.size
    }

    pub(super) fn read(&mut self, text: &str) {
        let Some(Line { level: "info", speaker, words }) = Line::parse(text) else { return };
        if words.starts_with("config in ") && speaker.contains("showinfo") {
            self.fps = self.fps.or_else(|| {
                let (frames, seconds) = words.split_once("frame_rate: ")?.1.split_once('/')?;
                Some(frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?).filter(|fps| fps.is_normal())
            });
        }
        self.is_listed |= words == "Stream mapping:" || words.starts_with("Output #0, ");
        if self.is_listed {
            return;
        }
        if let Some((format, _)) =
            words.strip_prefix("Input #0, ").and_then(|rest| rest.split_once(", from "))
        {
            self.format = format.into();
        } else if let Some(stream) = words.strip_prefix("Stream #0:") {
            self.videos.extend(video_stream(stream));
        } else if words.starts_with("Duration: ") {
            self.duration = try_parse_duration(text).filter(|&seconds| seconds > 0.0);
        }
    }
}

/// From `1[0x2](und): Video: h264 (High), yuv420p, 640x360 [SAR 1:1 DAR 16:9], 25 fps (default)`.
fn video_stream(words: &str) -> Option<(u32, VideoStream)> {
    let (name, about) =
        words.split_once(": Video: ").filter(|(_, about)| !about.contains("(attached pic)"))?;
    let index = name.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()?;
    let size = about.split([' ', ',']).find_map(|word| word.parse().ok());
    Some((index, VideoStream { is_default: about.contains("(default)"), size }))
}
