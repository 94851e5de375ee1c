//! The flags that `run` and `follow` share.

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::PathBuf;

use faceswarm_pictures::pixels::Size;
use faceswarm_pipeline::Area;

#[derive(Debug, clap::Args)]
pub(crate) struct PlaybackFlags {
    /// A camera (index, device or name), a video file or address, a folder of frames, `-` for y4m on
    /// standard input, or `demo` [default: the first working camera]
    pub source: Option<OsString>,
    /// Write the faces as JSON Lines, or as CSV if the name ends in .csv; `-` is standard output, and a name such as
    /// %Y-%m-%d.jsonl gives a file for each day
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// Open no window; any source but a camera then runs as fast as it can
    #[arg(long)]
    pub headless: bool,
    /// Write the video: a file in the format that its ending says, `-` for y4m on standard output, or a
    /// v4l2loopback device such as /dev/video10
    #[arg(long, value_name = "VIDEO")]
    pub output: Option<PathBuf>,
    /// Replace outputs that already exist
    #[arg(long)]
    pub overwrite: bool,
    /// Stop after this many frames
    #[arg(long, value_name = "N")]
    pub frames: Option<NonZeroU64>,
    /// The size to ask a camera for; any other source is scaled to it
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// The rate to ask a camera for, or the rate of a folder or the demo [default: 30]
    #[arg(long, value_name = "N", value_parser = frame_rate, allow_negative_numbers = true)]
    pub fps: Option<f64>,
    /// Pass over faces whose centre is in this rectangle, such as a poster or a television; may be repeated
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    pub ignore: Vec<Area>,
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|fps| (0.01..=1000.0).contains(fps)).ok_or("give a rate from 0.01 to 1000")
}
