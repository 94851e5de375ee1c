//! What the user should hear of while the work goes on.

use std::path::PathBuf;

/// Each is given to the caller's `tell` as it happens.
#[derive(Debug, thiserror::Error)]
pub enum Note {
    #[error("dropped {0}")]
    StreamDropped(String),
    #[error("the video's reader has gone; finishing the other outputs")]
    ReaderGone,
    #[error("saved {0}")]
    Saved(PathBuf),
    #[error("{0:#}")]
    NotSaved(anyhow::Error),
}
