//! Carrying a video file's sound into the video that is made from it.

use std::path::{Path, PathBuf};

use ffmpeg_sidecar::command::FfmpegCommand;

use crate::ffmpeg;
use crate::files::walk;

const FORMATS_FOR_AAC: [&str; 6] = ["mp4", "m4v", "mov", "mkv", "ts", "m3u8"];
const OTHER_FORMATS: [&str; 4] = ["webm", "avi", "mpg", "wmv"];

/// The sound tracks of a video file, if it has any.
#[derive(Debug, Clone)]
pub struct Sound {
    pub file: PathBuf,
    /// Seconds into the file at which the first frame is shown.
    pub start: f64,
}

impl Sound {
    /// Whether a video of this name can hold sound.
    pub fn fits_in(video: &Path) -> bool {
        walk::has_extension(video, &FORMATS_FOR_AAC) || walk::has_extension(video, &OTHER_FORMATS)
    }

    /// Adds the file as the second input, after the frames.
    pub(super) fn add_to(&self, command: &mut FfmpegCommand, video: &Path) {
        command.args(["-itsoffset", &format!("{:.6}", -self.start)]).input(ffmpeg::file_argument(&self.file));
        command.args(["-map", "0:v", "-map", "1:a?", "-b:a", "192k"]);
        // The other formats' codecs refuse that bit rate at a low sample rate.
        command.args(if walk::has_extension(video, &FORMATS_FOR_AAC) {
            ["-c:a", "aac"]
        } else {
            ["-ar", "48000"]
        });
        // Padded with silence at both ends, and cut where the frames end, since a run may be stopped
        // at any moment. A copy could be neither, and few containers take every codec.
        command.args(["-af", "aresample=async=1:first_pts=0,apad", "-shortest"]);
    }
}
