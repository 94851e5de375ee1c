//! The classifiers that score a pose, and the file that holds them.

pub(crate) mod cascade;
pub(crate) mod classifier;
mod gate;
mod loading;
pub(crate) mod stage;
pub(crate) mod svm;
pub(crate) mod verifier;

pub(crate) use loading::Kind;
pub use loading::Model;
