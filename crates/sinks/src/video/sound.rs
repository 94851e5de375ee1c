//! A video file's sound, for the video that is made from it.

use std::path::{Path, PathBuf};

use faceswarm_ffmpeg::write::Container;

/// The sound tracks of a video file, if it has any.
#[derive(Debug, Clone)]
pub struct Sound {
    pub file: PathBuf,
    /// The first frame's timestamp.
    pub start: f64,
}

impl Sound {
    /// Whether a video of this name can hold sound.
    pub fn fits_in(video: &Path) -> bool {
        Container::for_recording(video).is_some_and(Container::holds_sound)
    }
}
