//! Pixels in, faces out: faceswarm's geometry, kernels, networks, swarm, detector and tracker.
//!
//! It does no I/O and needs no system package. Programs should use the `faceswarm` crate, which
//! re-exports the part of this one that is stable.

#![warn(missing_docs)]

mod detector;
mod error;
mod face;
mod frame;
#[doc(hidden)]
pub mod kernels;
#[allow(missing_docs)]
mod model;
mod pose;
mod pyramid;
#[allow(missing_docs)]
mod scan;
mod search;
mod settings;
mod tracker;

pub use detector::Detector;
pub use error::Error;
pub use face::Face;
pub use frame::GrayView;
pub use model::Model;
pub use pose::{Pose, Rect, wrap_degrees};
#[doc(hidden)]
pub use scan::Scan;
#[doc(hidden)]
pub use search::space::Space;
pub use settings::Settings;
pub use tracker::Tracker;

/// The network runtime, which the gallery shares.
#[doc(hidden)]
pub mod network {
    pub use crate::model::file::ModelFile;
    pub use crate::model::network::{Activations, Network, to_real};
}

/// The linear SVM's patch and file, for training and scoring it.
#[doc(hidden)]
pub mod svm {
    pub use crate::model::svm::{AREA, FULL_RANK, SIDE, SPAN, Svm};
}
