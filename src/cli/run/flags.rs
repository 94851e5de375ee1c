//! The flags of `run`.

use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use clap::Parser;
use faceswarm_core::Settings;
use faceswarm_media::sink::overlay::{Draw, Style};
use faceswarm_media::source::Size;

use crate::cli::search_flags::SearchFlags;

const EXAMPLES: &str = "\
Keys: Q or Esc quit, Space pause, M mirror, P particles, S snapshot

Examples:
  faceswarm run --size 1280x720 --log today.jsonl
  faceswarm run demo --particles
  faceswarm run clip.mp4 --headless --blur --output hidden.mp4
  faceswarm run clip.mp4 --replay clip.jsonl
  ffmpeg -i clip.mp4 -f yuv4mpegpipe - | faceswarm run - --headless --log -";

/// Follow the faces in a camera, a video or the demo
#[derive(Debug, Parser)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Run {
    /// A camera (index, device or name), a video file or address, a folder of frames, `-` for y4m on
    /// standard input, or `demo` [default: the first working camera]
    pub(super) source: Option<OsString>,
    /// Write the faces as JSON Lines, or as CSV if the name ends in .csv; `-` is standard output
    #[arg(long, value_name = "FILE")]
    pub(super) log: Option<PathBuf>,
    /// Open no window; any source but a camera then runs as fast as it can
    #[arg(long)]
    pub(super) headless: bool,
    /// Write the annotated video, in the format that the name's ending says
    #[arg(long, value_name = "VIDEO")]
    pub(super) output: Option<PathBuf>,
    /// Save the best frame of each track here, upright
    #[arg(long, value_name = "DIR")]
    pub(super) crops: Option<PathBuf>,
    /// Store the best frame of each track in this gallery, to search with `gallery serve`
    #[cfg(feature = "gallery")]
    #[arg(long, value_name = "FILE")]
    pub(super) gallery: Option<PathBuf>,
    /// Hide faces in the window and in --output; a face that is missed is not hidden
    #[arg(long)]
    pub(super) blur: bool,
    /// The marks on each face in the window and in --output: `all` or `none`
    #[arg(long, value_name = "MARKS", default_value = "all")]
    pub(super) draw: Draw,
    /// Draw the swarm's particles in the window and in --output
    #[arg(long)]
    pub(super) particles: bool,
    /// Draw the faces of a recorded log, in place of searching
    #[arg(long, value_name = "LOG", requires = "source")]
    pub(super) replay: Option<PathBuf>,
    /// Replace outputs that already exist
    #[arg(long)]
    pub(super) overwrite: bool,
    /// Stop after this many frames
    #[arg(long, value_name = "N")]
    pub(super) frames: Option<NonZeroU64>,
    /// The size to ask a camera for; any other source is scaled to it
    #[arg(long, value_name = "WxH")]
    pub(super) size: Option<Size>,
    /// The rate to ask a camera for, or the rate of a folder or the demo [default: 30]
    #[arg(long, value_name = "N", value_parser = frame_rate, allow_negative_numbers = true)]
    pub(super) fps: Option<f64>,
    /// How strongly slow faces are steadied; 0 is off
    #[arg(long, value_name = "N", default_value_t = Settings::default().smoothing, allow_negative_numbers = true)]
    pub(super) smoothing: f32,
    #[command(flatten)]
    pub(super) search: SearchFlags,
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|fps| (0.01..=1000.0).contains(fps)).ok_or("give a rate from 0.01 to 1000")
}

impl Run {
    /// Whether anything but the log and the window gets the frames.
    pub(super) fn has_sinks(&self) -> bool {
        self.output.is_some() || self.crops.is_some() || self.gallery().is_some()
    }

    pub(super) fn gallery(&self) -> Option<&Path> {
        #[cfg(feature = "gallery")]
        return self.gallery.as_deref();
        #[cfg(not(feature = "gallery"))]
        None
    }

    pub(super) fn style(&self) -> Style {
        Style { draw: self.draw, blur: self.blur, particles: self.particles, mirror: false }
    }
}
