//! The flags of `redact`.

use std::path::PathBuf;

use faceswarm_core::CoverStyle;
use faceswarm_redact::Region;

use super::typed::Typed;
use crate::cli::console::ranged;
use crate::cli::identity_flags::IdentityFlags;
use crate::cli::search_flags::SearchFlags;

const EXAMPLES: &str = "\
Examples:
  faceswarm redact clip.mp4 --output safe.mp4
  faceswarm redact photos/ --output safe/ --style mosaic
  faceswarm redact clip.mp4 --output safe.mp4 --edit
  faceswarm redact clip.mp4 --output safe.mp4 --keep reporter.jpg --review check.html
  faceswarm redact clip.mp4 --output safe.mp4 --keep Ann --known family/
  faceswarm redact clip.mp4 --output safe.mp4 --hide 40,60,100,120@3.5-7";

/// Hide the faces in videos and pictures, and change nothing else
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Redact {
    /// Videos, pictures, and folders of them at any depth
    #[arg(value_name = "PATH", required = true)]
    pub(super) paths: Vec<PathBuf>,
    /// The copy to write, or a folder for the copies
    #[arg(long, value_name = "PATH")]
    pub(super) output: PathBuf,
    /// Check and correct the result in a browser, and export it from there
    #[arg(long, conflicts_with_all = ["log", "review"])]
    pub(super) edit: bool,
    /// The file in which --edit keeps the search and your corrections; alone, it applies them [default: beside the output]
    #[arg(long, value_name = "FILE")]
    pub(super) edits: Option<PathBuf>,
    /// The editor's port [default: a free one]
    #[arg(long, default_value_t = 0, hide_default_value = true, requires = "edit")]
    pub(super) port: u16,
    /// What covers a face
    #[arg(long, value_enum, default_value_t = Style::Blur)]
    pub(super) style: Style,
    /// Spare the person in this photo, or with this name in --known; may be repeated
    #[arg(long, value_name = "PHOTO|NAME")]
    pub(super) keep: Vec<PathBuf>,
    /// The people whom --keep may name: a gallery, or a folder with a folder of photos for each name
    #[arg(long, value_name = "PATH", requires = "keep")]
    pub(super) known: Option<PathBuf>,
    /// Spare the track with this number in the --replay log and on its review page; may be repeated
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pub(super) keep_id: Vec<u64>,
    /// Also cover this rectangle, from its top left corner, between these times; may be repeated
    #[arg(long, value_name = "X,Y,W,H@START-END", allow_hyphen_values = true)]
    pub(super) hide: Vec<Region>,
    /// Write a short HTML record of the result and its doubts; it shows the faces
    #[arg(long, value_name = "PAGE")]
    pub(super) review: Option<PathBuf>,
    /// Write every place that was found as JSON Lines, for --replay; `-` is standard output
    #[arg(long, value_name = "FILE")]
    pub(super) log: Option<PathBuf>,
    /// Take the faces from this log, and do not search
    #[arg(long, value_name = "LOG")]
    pub(super) replay: Option<PathBuf>,
    /// A video's quality, from 0 (best and largest) to 51
    #[arg(long, default_value_t = 18.0, value_parser = ranged(0.0, 51.0), allow_negative_numbers = true)]
    pub(super) crf: f32,
    /// Replace outputs that already exist
    #[arg(long)]
    pub(super) overwrite: bool,
    // Before `search`, which takes its values out of the matches.
    #[command(flatten)]
    pub(super) typed: Typed,
    #[command(flatten)]
    pub(super) search: SearchFlags,
    #[command(flatten)]
    pub(super) identity: IdentityFlags,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(super) enum Style {
    Blur,
    Mosaic,
    Solid,
}

impl From<Style> for CoverStyle {
    fn from(style: Style) -> Self {
        match style {
            Style::Blur => Self::Blur,
            Style::Mosaic => Self::Mosaic,
            Style::Solid => Self::Solid,
        }
    }
}
