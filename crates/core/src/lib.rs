//! Pixels in, faces out: faceswarm's geometry, kernels, networks, swarm, detector and tracker, and
//! what jobs make of its tracks: persons, visits, a crop and covers.
//!
//! It does no I/O and needs no system package, and it gives the same faces on every target.
//! Programs should use the `faceswarm` crate, which re-exports the stable types. The public
//! modules here serve faceswarm's other crates, and may change in any release.

#![warn(missing_docs)]
#![cfg_attr(test, allow(clippy::disallowed_methods))]

// Each uses only those above it. The benchmarks compile this file as a module, hence `pub(crate)`.
pub(crate) mod clock;
pub(crate) mod error;
pub(crate) mod pose;
pub(crate) mod vector;

pub(crate) mod face;
pub mod flight;
pub(crate) mod gray_view;
pub(crate) mod observation;
pub(crate) mod settings;

pub(crate) mod kernels;

pub(crate) mod strided;
pub(crate) mod tracks;

pub mod colour;
pub(crate) mod image_view;
pub mod network;

pub mod crop;
pub(crate) mod pixel_order;

pub(crate) mod model;

pub(crate) mod scorer;

pub(crate) mod search;

pub(crate) mod detector;
#[cfg(feature = "identity")]
pub mod identity;
pub(crate) mod tracker;

pub mod baseline;
pub mod covers;
#[cfg(feature = "identity")]
pub mod people;
pub(crate) mod visits;

pub(crate) mod framing;

pub use covers::{CoverStyle, Covers, hide};
pub use detector::Detector;
pub use error::Error;
pub use face::Face;
pub use framing::{Crop, Framer, FramingSettings, Who};
pub use gray_view::GrayView;
#[cfg(feature = "identity")]
pub use identity::{Embedding, IdentityModel, Recogniser};
pub use image_view::ImageView;
pub use model::Model;
#[cfg(feature = "identity")]
pub use people::People;
pub use pixel_order::PixelOrder;
pub use pose::{Pose, Rect, wrap_degrees};
pub use search::space::Space;
pub use settings::Settings;
pub use tracker::Tracker;
pub use visits::{Event, Visits};

/// The linear SVM's patch and file, for training and scoring it.
pub mod svm {
    pub use crate::model::svm::{AREA, SIDE, SPAN, encode, features};
}
