//! Finds and follows faces in pictures and video, at any size and any tilt.
//!
//! A [`Detector`] searches still pictures and a [`Tracker`] follows faces through video. Both take
//! pixels that you own, as an [`ImageView`] or a [`GrayView`], and give [`Face`]s. Neither does any I/O, and the
//! [`Model`]s are built in. [`Visits`] tells who comes and goes, a [`Framer`] steers a crop, and [`Covers`] finds
//! what to [`hide`].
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
//! system package, turn them off; add `image` for views of that crate's pictures, `identity` to
//! know a person again, and `serde` to store faces and settings.

#![warn(missing_docs)]

pub use faceswarm_core::{
    CoverStyle, Covers, Crop, Detector, Error, Event, Face, Framer, FramingSettings, GrayView, ImageView,
    Model, Pose, Rect, Settings, Tracker, Visits, Who, hide,
};
#[cfg(feature = "identity")]
pub use faceswarm_core::{Embedding, People, Recogniser};
