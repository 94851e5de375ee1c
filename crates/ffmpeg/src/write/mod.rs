//! The one way to write a video with ffmpeg, for `run`, `follow` and `redact`.
//!
//! ```text
//! Job::rehearse ──▶ Job ──▶ Writer::start, write, finish
//! ```
//!
//! Only ffmpeg knows which encoders it has and what each muxer takes. So a job is rehearsed on a second
//! of blank frames until a way is found for every stream, and every stream of what is written is checked.

mod carried;
mod check;
pub mod codec;
mod container;
mod feed;
mod job;
mod projection;
mod rehearsal;
mod subtitles;
mod track;
mod writer;

pub use carried::Carried;
pub use container::Container;
pub use container::is_video_name;
pub use feed::Feed;
pub use job::{Encoding, Job};
pub use writer::Writer;
