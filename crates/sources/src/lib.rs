//! Where frames come from. Every source is read on a capture thread that feeds a channel.
//!
//! ```text
//! camera, video, stream, y4m, pictures, demo ──reader──▶ capture ──channel──▶ Source
//! ```
//!
//! It never searches for faces. It is a part of the `faceswarm` program, with no stable interface.

#[cfg(feature = "camera")]
pub mod camera;
mod capture;
mod channel;
pub mod demo;
mod error;
mod frame;
mod handle;
pub mod handoff;
mod note;
mod open;
mod pacer;
mod pictures;
mod reader;
mod spec;
mod stream;
mod timeline;
mod video;
pub mod y4m;

pub use error::Error;
pub use frame::Frame;
pub use handle::{Event, Source};
pub use note::Note;
pub use reader::SourceInfo;
pub use spec::{CameraChoice, NoCamera, SourceOptions, SourceSpec};
pub use timeline::Timeline;
