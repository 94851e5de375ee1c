//! The failures that a caller can name a cure for.

use std::path::PathBuf;

/// It travels in an [`anyhow::Error`], as the other failures do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no gallery at {0}")]
    NoGallery(PathBuf),
    #[error("{0} is not a faceswarm gallery")]
    NotAGallery(PathBuf),
    #[error("face {0} is damaged")]
    DamagedFace(i64),
    #[error("every class in the labels comes with faceswarm")]
    NoNewClass,
}
