//! The kinds of video file that can be written.

use std::path::Path;

use faceswarm_files::walk;

#[derive(Debug, PartialEq)]
pub struct Container {
    endings: &'static [&'static str],
    pub muxer: &'static str,
    /// The codecs that are kept in it. The first serves for any other.
    codecs: &'static [&'static str],
    /// For an ffmpeg that cannot write those.
    spare_codecs: &'static [&'static str],
    /// For sound that is not copied, the best first.
    pub sound_encoders: &'static [&'static str],
}

const fn container(
    endings: &'static [&'static str],
    muxer: &'static str,
    [codecs, spare_codecs, sound_encoders]: [&'static [&'static str]; 3],
) -> Container {
    Container { endings, muxer, codecs, spare_codecs, sound_encoders }
}

static CONTAINERS: [Container; 16] = [
    container(&["mp4", "m4v"], "mp4", [&["h264", "hevc", "vp9"], &["vp9", "mpeg4"], &["aac"]]),
    container(&["mov"], "mov", [&["h264", "hevc", "prores", "mjpeg", "qtrle"], &["mpeg4"], &["aac"]]),
    container(&["3gp"], "3gp", [&["h264"], &["mpeg4"], &["aac"]]),
    container(
        &["mkv"],
        "matroska",
        [&["h264", "hevc", "vp9", "prores", "ffv1"], &["vp9", "mpeg4"], &["aac"]],
    ),
    container(&["webm"], "webm", [&["vp9"], &["vp8", "av1"], &["libopus", "libvorbis"]]),
    container(&["avi"], "avi", [&["mpeg4", "h264", "mjpeg", "ffv1"], &[], &["libmp3lame", "ac3"]]),
    container(&["wmv", "asf"], "asf", [&["wmv2"], &[], &["wmav2"]]),
    container(&["ts", "mts", "m2ts"], "mpegts", [&["h264", "hevc", "mpeg2video"], &["mpeg2video"], &["aac"]]),
    container(&["mpg", "mpeg", "vob"], "vob", [&["mpeg2video"], &[], &["mp2"]]),
    container(&["mxf"], "mxf", [&["mpeg2video", "h264", "prores"], &[], &["pcm_s16le"]]),
    container(&["flv"], "flv", [&["h264"], &["flv1"], &["aac"]]),
    container(&["ogv"], "ogg", [&["theora"], &["vp8"], &["libvorbis", "libopus"]]),
    container(&["y4m"], "yuv4mpegpipe", [&["rawvideo"], &[], &[]]),
    container(&["gif"], "gif", [&["gif"], &[], &[]]),
    container(&["apng", "png"], "apng", [&["apng"], &[], &[]]),
    container(&["avif"], "avif", [&["av1"], &[], &[]]),
];
/// A playlist and its segments, which can be recorded but cannot take a name all at once.
static HLS: Container = container(&["m3u8"], "hls", [&["h264"], &["mpeg2video"], &["aac"]]);

/// Whether the name is that of a video that can be written, and not of a picture.
pub fn is_video_name(path: &Path) -> bool {
    Container::named(path).is_some() && !walk::is_picture(path)
}

impl Container {
    pub fn named(path: &Path) -> Option<&'static Self> {
        CONTAINERS.iter().find(|container| walk::has_extension(path, container.endings))
    }

    /// Nothing for pictures and for unknown endings, which are left to ffmpeg.
    pub fn for_recording(path: &Path) -> Option<&'static Self> {
        let playlist = walk::has_extension(path, HLS.endings).then_some(&HLS);
        playlist.or(Self::named(path)).filter(|_| !walk::is_picture(path))
    }

    /// The codecs to try for a video that came in `own`, the best first.
    pub fn codecs_for(&self, own: &str) -> Vec<&'static str> {
        let kept = self.codecs.iter().find(|&&codec| codec == own);
        let others = self.codecs[..1].iter().chain(self.spare_codecs).filter(|&codec| Some(codec) != kept);
        kept.into_iter().chain(others).copied().collect()
    }

    pub fn demuxer(&self) -> &'static str {
        match self.muxer {
            "vob" => "mpeg",
            "avif" => "mov",
            same => same,
        }
    }

    pub fn is_playlist(&self) -> bool {
        *self == HLS
    }

    pub fn is_quicktime(&self) -> bool {
        matches!(self.muxer, "mp4" | "mov" | "3gp")
    }

    pub fn holds_sound(&self) -> bool {
        !self.sound_encoders.is_empty()
    }

    /// Whether its frames come at one rate, so that their times are only their places in the file.
    pub fn has_fixed_rate(&self) -> bool {
        matches!(self.muxer, "yuv4mpegpipe" | "avi" | "mxf" | "vob" | "ogg")
    }
}
