//! Copying a video with its pixels changed, and nothing else.
//!
//! ```text
//! source ──▶ ffmpeg ──frames at their own depth──▶ caller ──frames with their timestamps──▶ ffmpeg ──▶ copy
//!    └───────────────────────────── sound, subtitles, chapters ────────────────────────────────┘
//! ```

mod colours;
mod encoding;
mod notes;
mod original;
mod plan;
mod raw;
mod reader;

pub use self::plan::Plan;
pub use self::raw::{PlaneShape, RawFrame, Samples};
pub use super::write::is_video_name;
