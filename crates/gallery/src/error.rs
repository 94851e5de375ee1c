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
    #[error(
        "the gallery knows people by {stored}, and their vectors cannot be compared with those of {asked}"
    )]
    OtherModel { stored: String, asked: String },
    #[error("the gallery knows people by {0}, which cannot be used")]
    ModelGone(PathBuf),
    #[error("{0} is no longer the model that the gallery knows people by")]
    ModelChanged(PathBuf),
    #[error("{0} has moved or changed since it was added")]
    NotInPlace(PathBuf),
    #[error("nobody has the name or number {0}")]
    NoPerson(String),
    #[error("there is no face {0}")]
    NoFace(i64),
    #[error("{0}")]
    BadName(String),
    #[error("someone else is called {0}")]
    NameTaken(String),
    #[error("a merge takes two different people or more")]
    NobodyToMerge,
    #[error("that would leave them with no face and no name")]
    NoFaceLeft,
    #[error("every class in the labels comes with faceswarm")]
    NoNewClass,
}
