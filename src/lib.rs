//! Finds and follows faces in pictures and video, at any size and any tilt.

mod detector;
mod error;
mod face;
mod frame;
mod model;
mod pose;
mod pyramid;
mod search;
mod settings;
mod tracker;

#[cfg(feature = "cli")]
mod benchmark;
#[cfg(feature = "cli")]
mod evaluate;
#[cfg(feature = "cli")]
mod ffmpeg;
#[cfg(feature = "cli")]
mod files;
#[cfg(feature = "cli")]
mod handoff;
#[cfg(feature = "cli")]
mod log;
#[cfg(feature = "cli")]
mod messages;
#[cfg(feature = "cli")]
mod pipeline;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod sink;
#[cfg(feature = "cli")]
mod source;
#[cfg(feature = "cli")]
mod train;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
// Public for the benchmarks alone; it may change in any release.
#[doc(hidden)]
pub mod kernels;

pub use detector::Detector;
pub use error::Error;
pub use face::Face;
pub use frame::GrayView;
pub use model::Model;
pub use pose::{Pose, Rect};
pub use settings::Settings;
pub use tracker::Tracker;
