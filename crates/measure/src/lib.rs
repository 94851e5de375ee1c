//! Measuring the detector: the benchmark, accuracy on labelled sets, and training the linear SVM.
//!
//! It gives figures, and leaves flags and printing to the commands. It is a part of the `faceswarm`
//! program, with no stable interface.

pub mod benchmark;
mod error;
pub mod evaluate;
pub mod train;

pub use error::Error;
