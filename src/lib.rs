//! Finds and follows faces in pictures and video, at any size and any tilt.
//!
//! A [`Detector`] searches still pictures and a [`Tracker`] follows faces through video. Both take
//! grey pixels that you own, as a [`GrayView`], and give [`Face`]s. Neither does any I/O, and the
//! [`Model`]s are built in.
//!
//! ```
//! use faceswarm::{Detector, GrayView, Model, Settings};
//!
//! // 320 by 240 pixels, in rows that start 384 bytes apart.
//! let pixels = vec![128; 384 * 240];
//! let picture = GrayView::new(&pixels, 320, 240, 384)?;
//!
//! let mut settings = Settings::default();
//! settings.min_face = Some(40.0);
//! let mut detector = Detector::new(&Model::default(), &settings)?;
//! assert!(detector.detect(picture).is_empty());
//! # Ok::<(), faceswarm::Error>(())
//! ```
//!
//! The default features build the `faceswarm` program. For the library alone, which needs no
//! system package, turn them off; add `image` for views of that crate's grey pictures.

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
#[cfg(feature = "gallery")]
mod gallery;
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
