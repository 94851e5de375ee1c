//! The kinds of video file that can be written.

use std::path::Path;

use crate::files::walk;

#[derive(Debug, PartialEq)]
pub(super) struct Container {
    endings: &'static [&'static str],
    pub muxer: &'static str,
    /// The codecs that are kept in it. The first serves for any other.
    pub codecs: &'static [&'static str],
}

const fn container(
    endings: &'static [&'static str],
    muxer: &'static str,
    codecs: &'static [&'static str],
) -> Container {
    Container { endings, muxer, codecs }
}

static CONTAINERS: [Container; 15] = [
    container(&["mp4", "m4v"], "mp4", &["h264", "hevc", "vp9"]),
    container(&["mov"], "mov", &["h264", "hevc", "prores", "mjpeg", "qtrle"]),
    container(&["3gp"], "3gp", &["h264"]),
    container(&["mkv"], "matroska", &["h264", "hevc", "vp9", "prores", "ffv1"]),
    container(&["webm"], "webm", &["vp9"]),
    container(&["avi"], "avi", &["mpeg4", "h264", "mjpeg", "ffv1"]),
    container(&["wmv", "asf"], "asf", &["wmv2"]),
    container(&["ts", "mts", "m2ts"], "mpegts", &["h264", "hevc", "mpeg2video"]),
    container(&["mpg", "mpeg", "vob"], "vob", &["mpeg2video"]),
    container(&["mxf"], "mxf", &["mpeg2video", "h264", "prores"]),
    container(&["flv"], "flv", &["h264"]),
    container(&["ogv"], "ogg", &["theora"]),
    container(&["y4m"], "yuv4mpegpipe", &["rawvideo"]),
    container(&["gif"], "gif", &["gif"]),
    container(&["apng", "png"], "apng", &["apng"]),
];

/// Whether the name is that of a video that can be written, and not of a picture.
pub fn is_video_name(path: &Path) -> bool {
    Container::named(path).is_some() && !walk::is_picture(path)
}

impl Container {
    pub fn named(path: &Path) -> Option<&'static Self> {
        CONTAINERS.iter().find(|container| walk::has_extension(path, container.endings))
    }

    pub fn is_quicktime(&self) -> bool {
        matches!(self.muxer, "mp4" | "mov" | "3gp")
    }

    pub fn holds_sound(&self) -> bool {
        !matches!(self.muxer, "yuv4mpegpipe" | "gif" | "apng")
    }

    /// Whether its frames come at one rate, so that their times are only their places in the file.
    pub fn has_fixed_rate(&self) -> bool {
        matches!(self.muxer, "yuv4mpegpipe" | "avi" | "mxf" | "vob" | "ogg")
    }
}
